"""Keeps findings in view while their code does not parse. No rule runs on a half-typed function."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from refactorscore.analysis.report import FileReport
from refactorscore.smells.finding import Finding, Related
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.text.snapshot import Span


class Change(NamedTuple):
    """One edit, in the offsets of the text just before it."""

    replaced: Span
    length: int


def held_findings(
    before: FileReport, held: Sequence[Finding], changes: Sequence[Change], after: FileReport
) -> tuple[Finding, ...]:
    """The findings shown with `before` that `after` lacks only for a syntax error, at their new places."""
    parsed = after.parsed
    if not (parsed.unparsed or any(each.has_error for each in parsed.functions)):
        return ()
    if before.settings != after.settings or after.origin != "own":
        return ()
    # A rule that reports on broken code has not been stopped by it.
    stopped = [*held, *(each for each in before.findings if not _is_broken(before.parsed, each))]
    lost = [each for each in _moved(stopped, changes) if _is_broken(parsed, each)]
    still_run = {_place(parsed, each) for each in after.findings} if lost else set()
    return tuple(each for each in lost if _place(parsed, each) not in still_run)


def _place(parsed: ParsedFile, finding: Finding) -> tuple[str, int]:
    function = parsed.function_at(finding.span.start)
    return finding.rule, (function or finding).span.start


def _is_broken(parsed: ParsedFile, finding: Finding) -> bool:
    for span in (finding.span, *(each.span for each in finding.related)):
        unit = parsed.function_at(span.start) or parsed.class_at(span.start)
        if (unit and unit.has_error) or any(each.overlaps(span) for each in parsed.unparsed):
            return True
    return False


def _moved(findings: Iterable[Finding], changes: Sequence[Change]) -> Iterator[Finding]:
    for finding in findings:
        if span := _moved_span(finding.span, changes):
            places = ((_moved_span(each.span, changes), each.message) for each in finding.related)
            yield finding._replace(span=span, related=tuple(Related(at, text) for at, text in places if at))


def _moved_span(span: Span, changes: Sequence[Change]) -> Span | None:
    """None if an edit replaced its start."""
    start, end = span
    for replaced, length in changes:
        growth = length - (replaced.end - replaced.start)
        if replaced.end <= start:
            start, end = start + growth, end + growth
        elif replaced.start <= start:
            return None
        elif replaced.start < end:
            end = max(end, replaced.end) + growth
    return Span(start, end)
