"""Same-length changes that make a text parse, and the record that they leave."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

from refactorscore.syntax.units import shifted
from refactorscore.text.snapshot import Span

_TO_SPACES = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))


class RepairKind(StrEnum):
    DIRECTIVE = "directive"
    """A preprocessor line other than a conditional."""
    CONDITIONAL = "conditional"
    """An `#if`, `#elif`, `#else` or `#endif` line."""
    INACTIVE = "inactive"
    """A `#if 0` branch, or a later branch of a conditional that splits a construct."""
    MACRO = "macro"
    """A macro, its arguments, or other valid code that the grammar lacks."""
    LOOP_MACRO = "loop macro"
    """A macro that heads a statement. The tree shows a loop."""
    UNPARSED = "unparsed"


FROM_DIRECTIVES = frozenset((RepairKind.DIRECTIVE, RepairKind.CONDITIONAL, RepairKind.INACTIVE))


class Repair(NamedTuple):
    """The parser sees `replacement` and then blanks in place of `span`."""

    span: Span
    kind: RepairKind
    replacement: bytes = b""

    def shifted(self, distance: int) -> Repair:
        return Repair(shifted(self.span, distance), self.kind, self.replacement)


def repaired(text: bytes, repairs: Iterable[Repair]) -> bytes:
    """Where repairs overlap, the later one wins."""
    result = bytearray(text)
    for (start, end), _, replacement in repairs:
        result[start:end] = replacement + text[start + len(replacement) : end].translate(_TO_SPACES)
    return bytes(result)


class Views(NamedTuple):
    """One text twice, with the same offsets and without comments."""

    code: bytes
    """For the parser."""
    skeleton: bytes
    """For regular expressions: the insides of literals are blank."""

    def part(self, span: Span) -> Views:
        return Views(self.code[span.start : span.end], self.skeleton[span.start : span.end])

    def repaired(self, repairs: Sequence[Repair]) -> Views:
        return Views(repaired(self.code, repairs), repaired(self.skeleton, repairs)) if repairs else self


def for_parser(code: bytes, skeleton: bytes) -> Views:
    # The grammars continue a string after a backslash and LF, but not after a backslash and CRLF.
    return Views(code.replace(b"\\\r\n", b"\\\n "), skeleton)


def recorded(repairs: Iterable[Repair], skeleton: bytes) -> list[Repair]:
    """In source order. A repair may borrow the white space behind it, but its record must not."""
    records = set()
    for repair in repairs:
        start, end = repair.span
        if skeleton[end - 1 : end].strip():
            records.add(repair)
        elif length := len(skeleton[start:end].rstrip()):
            records.add(repair._replace(span=Span(start, start + length)))
    return sorted(records)


def unparsed_spans(repairs: Iterable[Repair]) -> tuple[Span, ...]:
    return tuple(merged_spans(each.span for each in repairs if each.kind is RepairKind.UNPARSED))


def overlapping(spans: Sequence[Span], span: Span) -> Sequence[Span]:
    """`spans` are in source order, and do not overlap each other."""
    return spans[bisect_right(spans, span.start, key=attrgetter("end")) : bisect_left(spans, (span.end,))]


def merged_spans(spans: Iterable[Span]) -> list[Span]:
    """In source order, with those that overlap or touch made one."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start <= merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged
