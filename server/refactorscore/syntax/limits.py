"""Limits on the shape of a text. They lie far above real code, and keep every later step quick."""

from __future__ import annotations

from array import array
from itertools import accumulate

from refactorscore.syntax.trees import ParseLimitError
from refactorscore.text.snapshot import Snapshot

LONGEST_LINE = 2**20
DEEPEST_NESTING = 2000

_STEPS = bytes.maketrans(b"({[)}]", b"\1\1\1\xff\xff\xff")
_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"({[)}]")


def check_lines(snapshot: Snapshot) -> None:
    data = snapshot.data
    # A line over the limit covers one of these offsets.
    for offset in range(LONGEST_LINE, len(data), LONGEST_LINE):
        line = snapshot.line_of(offset)
        start, end = snapshot.line_span(line)
        if end - start > LONGEST_LINE:
            raise ParseLimitError(
                f"line {line + 1} has {end - start:,} bytes, over the limit of {LONGEST_LINE:,}"
            )


def count_brackets(skeleton: bytes) -> int:
    return len(skeleton.translate(None, _NOT_BRACKETS))


def check_nesting(skeleton: bytes) -> int:
    """Gives a depth that no bracket exceeds."""
    steps = skeleton.translate(_STEPS, _NOT_BRACKETS)
    # Taking out the innermost pairs lowers the depth by one at most, and leaves far less to add up.
    bound = max(accumulate(array("b", steps.replace(b"\1\xff", b"")), initial=0)) + 1
    if bound <= DEEPEST_NESTING:
        return bound
    if (depth := max(accumulate(array("b", steps)))) > DEEPEST_NESTING:
        raise ParseLimitError(f"brackets nest {depth:,} deep, over the limit of {DEEPEST_NESTING:,}")
    return depth
