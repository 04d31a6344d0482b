"""Grades a repository at points in its past.

`points` chooses the commits, `blobs` grades each version of a file once, and `trend` sums them by commit.
"""
