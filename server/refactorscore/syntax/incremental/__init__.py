"""Shortcuts after an edit, each with the result of a cold parse.

`relexing` finds the comments and literals of the changed lines. `in_function` and `between_functions` then
parse one of the file's `stretches` again. Where either is in doubt, the long way is taken.
"""
