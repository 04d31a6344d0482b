"""Makes half-typed code and unexpanded macros parse, without moving any offset.

`braces` restores the balance of braces. `mending` then cuts each block into `pieces`, and applies the repairs
for common `macros`. A piece that still fails is parsed alone in one of the `contexts`, with its inner blocks
emptied (`shells`), under one of the `guesses` after another.
"""
