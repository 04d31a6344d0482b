"""Parsing without a build: `parse.parse` turns a snapshot into a `parsed.ParsedFile`.

1. `lexer` finds comments and literals, and `directives` chooses the `#if` branches to read.
2. `recovery` hides what the grammar would reject, as `repairs` that keep every offset.
3. `trees` runs tree-sitter within the `limits`.
4. `outline` finds the functions and classes (`units`), and `metrics` measures them.

`incremental` redoes only part of this after an edit. `languages`, `detect` and `grammars` hold what differs
between the languages. `tokens`, `statements`, `expressions` and `declarators` help to read the result.
"""
