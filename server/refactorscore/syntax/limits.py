"""Limits on a text's shape and parse time. They lie far above real code, and keep every later step quick."""

from __future__ import annotations

from array import array
from itertools import accumulate
from time import monotonic, thread_time

from refactorscore.text.files import UnreadableSourceError
from refactorscore.text.snapshot import Snapshot

LONGEST_LINE = 2**20
DEEPEST_NESTING = 2000
BASE_SECONDS = 10.0
SECONDS_PER_MIB = 10.0

_STEPS = bytes.maketrans(b"({[)}]", b"\1\1\1\xff\xff\xff")
_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"({[)}]")


class ParseLimitError(UnreadableSourceError):
    """The message is the reason, worded to follow the file's name."""


class Budget:
    """It counts this thread's CPU time, so load does not use it up."""

    def __init__(self, size: int) -> None:
        self._seconds = BASE_SECONDS + SECONDS_PER_MIB * size / 2**20
        self._deadline = thread_time() + self._seconds
        self._earliest = monotonic() + self._seconds

    def is_spent(self) -> bool:
        # The wall clock is far cheaper to read, and never runs slower.
        return monotonic() > self._earliest and thread_time() > self._deadline

    def check(self) -> None:
        if self.is_spent():
            raise ParseLimitError(f"parsing took over the limit of {self._seconds:.0f} s of CPU time")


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
