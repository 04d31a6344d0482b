"""Decides whether a check passes.

The `ratchet` keeps the findings that are new or worse than those of a `baseline`. That comes from a file, or
from the code at a git ref (`changes`). `conditions` turns what is left into a verdict.
"""
