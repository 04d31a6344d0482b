"""Searches a repository's past refactorings for code like a given span.

`changes` cuts commits into pieces, `index` stores them by their `terms`, and `search` ranks them.
"""
