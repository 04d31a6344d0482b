"""Finds the code that each step of a clean-up moves, in the function as it is before any step."""

from __future__ import annotations

from difflib import SequenceMatcher

from refactorscore.cleanup.result import CleanUp
from refactorscore.text.snapshot import Span

_LONGEST_PUNCTUATION = 3


def spans_of_steps(clean_up: CleanUp) -> list[Span]:
    """Close enough to highlight. A later step works on edited text, so its lines are looked for.

    A step that moves no code gets the function's name.
    """
    parsed = clean_up.subject.start.current
    function, snapshot = clean_up.subject.key.find(parsed), parsed.snapshot
    rows = range(snapshot.line_of(function.span.start), snapshot.last_line_of(function.span) + 1)
    lines = [parsed.text(snapshot.line_span(row)).strip() for row in rows]
    spans = []
    for step in clean_up.steps:
        moved = [each.strip() for each in step.code.splitlines()]
        found = [
            row
            for start, _, size in SequenceMatcher(None, lines, moved, autojunk=False).get_matching_blocks()
            # A lone brace matches anywhere.
            if any(len(each) > _LONGEST_PUNCTUATION for each in lines[start : start + size])
            for row in rows[start : start + size]
        ]
        spans.append(
            Span(snapshot.line_span(found[0]).start, snapshot.line_span(found[-1]).end)
            if found
            else function.name_span
        )
    return spans
