"""Makes new code look like the old.

`style` reads a file's habits, `placement` finds a declaration's extent, and `edits` cuts and inserts text.
"""
