"""The text of one function as the model reads it, which does not depend on the function's formatting."""

from __future__ import annotations

from refactorscore.syntax.standard_lines import StandardLine

_HEAD = b"void f() {"
_INDENT = b"    "


def steps_of(lines: list[StandardLine]) -> list[StandardLine]:
    """The lines that the model reads: all but those of `if` and `else`, which are measured instead.

    So the model cannot come to like a function better because someone put one more `if` into it.
    """
    return [line for line in lines if not line.is_branching]


def standard_text(steps: list[StandardLine]) -> bytes:
    """A whole function under a neutral head. `steps[i]` is its line `i + 1`."""
    text, depth = [_HEAD], 1
    for step in steps:
        depth -= step.text.startswith(b"}")
        text.append(_INDENT * depth + step.text)
        depth += step.text.endswith(b"{")
    return b"\n".join((*text, b"}"))
