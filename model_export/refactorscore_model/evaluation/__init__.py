"""Measures a bundle on held-out projects.

`sampling` picks the files, `protocol` scores them as the server does, and `metrics` gives the figures.
"""
