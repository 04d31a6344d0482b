"""Finds the code that each step of a clean-up moves, and the function that it ends up in."""

from __future__ import annotations

from difflib import SequenceMatcher

from refactorscore.cleanup.result import CleanUp
from refactorscore.syntax.parse import parse
from refactorscore.text.snapshot import Span

_LONGEST_PUNCTUATION = 3


def spans_of_steps(clean_up: CleanUp) -> list[Span]:
    """Close enough to highlight. A later step works on edited text, so its lines are looked for.

    A step that moves no code gets the whole function.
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
            else function.span
        )
    return spans


def helpers_of(clean_up: CleanUp) -> dict[str, tuple[int, list[str]]]:
    """By name, each new function's first line number and its lines, once all steps are done."""
    names, helpers = {each.name for each in clean_up.steps if each.name}, {}
    for file in clean_up.files:
        if file.path == clean_up.subject.start.path:
            parsed = parse(file.after, file.before.language, file.before)
            for function in parsed.functions:
                if function.name in names:
                    row = parsed.snapshot.line_of(function.span.start)
                    whole_lines = Span(parsed.snapshot.line_starts[row], function.span.end)
                    helpers[function.name] = row + 1, parsed.text(whole_lines).splitlines()
    return helpers
