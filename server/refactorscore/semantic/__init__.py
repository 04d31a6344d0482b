"""What the code means, for smells and refactorings alike. It needs no build, so an answer may be "unknown".

Each part builds on those before it:

- `workspace` is what the others need to know of the project around a file.
- `names` finds the declaration that a name refers to.
- `macros` says what a C or C++ macro can do to the code around it.
- `types` infers the type of an expression.
- `flow` follows control and data through one function.

Nothing here makes an edit, reports a finding or refuses a request.
"""
