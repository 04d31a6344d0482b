"""Runs work on many files, and remembers its results.

`workers` defines the interface, which `pool` (local processes) and `cluster` (Dask) implement. `launch`
chooses among them. `cache` keeps results on disk. Nothing here knows what the work is.
"""
