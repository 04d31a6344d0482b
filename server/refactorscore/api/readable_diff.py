"""A diff for people, in which code that moves to a new function is removed in one place and added in another.

An ordinary diff keeps the longest run of lines still. If that is the moved code, all around it seems to move.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from refactorscore.refactor.action import FileEdits
from refactorscore.syntax.parse import parse
from refactorscore.syntax.parsed import ParsedFile

_Key = tuple[str, int]
"""A function's qualified name, and its place among its overloads."""


def readable_diff(file: FileEdits, name: str) -> str:
    """In the unified format, without the lines' own ends."""
    before, after = file.before, parse(file.after, file.before.language, file.before)
    old_rows, new_rows = _rows_of_functions(before), _rows_of_functions(after)
    kept = old_rows.keys() & new_rows.keys()
    old, new = _tagged_lines(before, old_rows, kept), _tagged_lines(after, new_rows, kept)
    return "".join(f"{line}\n" for line in (f"--- a/{name}", f"+++ b/{name}", *_hunks(old, new)))


def _rows_of_functions(parsed: ParsedFile) -> dict[_Key, range]:
    """Of those that lie in no other function."""
    rows: dict[_Key, range] = {}
    overloads: Counter[str] = Counter()
    end = 0
    for function in parsed.functions:
        if function.span.start >= end:
            end, name = function.span.end, function.qualified_name
            overloads[name] += 1
            first, last = (
                parsed.snapshot.line_of(function.span.start),
                parsed.snapshot.last_line_of(function.span),
            )
            rows[name, overloads[name]] = range(first, last + 1)
    return rows


def _tagged_lines(
    parsed: ParsedFile, rows: dict[_Key, range], kept: set[_Key]
) -> list[tuple[str, _Key | None]]:
    """A line of a function that is on both sides can match only a line of that same function."""
    owners = {row: key for key in kept for row in rows[key]}
    return [(line.decode(), owners.get(row)) for row, line in enumerate(parsed.snapshot.data.splitlines())]


def _hunks(old: list[tuple[str, _Key | None]], new: list[tuple[str, _Key | None]]) -> Iterator[str]:
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes():
        (_, first, _, new_first, _), (_, _, end, _, new_end) = group[0], group[-1]
        yield f"@@ -{first + 1},{end - first} +{new_first + 1},{new_end - new_first} @@"
        for tag, first, end, new_first, new_end in group:
            yield from (f"{' ' if tag == 'equal' else '-'}{line}" for line, _ in old[first:end])
            if tag != "equal":
                yield from (f"+{line}" for line, _ in new[new_first:new_end])
