"""How much each statement adds to the length of its function."""

from __future__ import annotations

import string
from collections import Counter
from collections.abc import Sequence

from refactorscore.syntax.standard_lines import StandardLine

_TOKENS_PER_LINE = 8
_LONGEST_STATEMENT = 12
"""In lines. Beyond that a statement is a list of arguments, which is as easy to skip as a table."""
_LABEL_LENGTH = 0.5
_ROWS_READ = 4
_SHARE_OF_A_SKIMMED_ROW = 0.25
_WORD_BYTES = f"{string.ascii_letters}{string.digits}_$".encode() + bytes(range(0x80, 0x100))


def length_of(line: StandardLine) -> float:
    """By itself, in lines of ordinary density."""
    if not line.tokens:
        return 0
    if line.text.endswith(b":"):
        return _LABEL_LENGTH
    return min(max(line.tokens / _TOKENS_PER_LINE, 1), _LONGEST_STATEMENT)


def lengths_together(lines: Sequence[StandardLine]) -> list[float]:
    """Lines that differ only in their words are like a table: one reads a few rows, and skims the rest.

    The rows share that saving evenly, so it does not matter which of them come first.
    """
    if len(lines) <= _ROWS_READ:
        return list(map(length_of, lines))
    forms = [(line.text.translate(None, _WORD_BYTES), line.tokens) for line in lines]
    rows = Counter(form for form, line in zip(forms, lines, strict=True) if not line.is_branching)
    # An `if` always counts in full, or else one more of them would make its likes weigh less.
    return [
        length_of(line) * (1 if line.is_branching else _share(rows[form]))
        for form, line in zip(forms, lines, strict=True)
    ]


def _share(rows: int) -> float:
    return 1 if rows <= _ROWS_READ else (_ROWS_READ + _SHARE_OF_A_SKIMMED_ROW * (rows - _ROWS_READ)) / rows
