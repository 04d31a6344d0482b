"""Trains and measures the ranker of ranges.

`lists` turns each function that was split into a list of candidates, `network` learns to put the real range
first, `limits` decides how strong a range must be to be underlined, and `figures` measures the result.
"""
