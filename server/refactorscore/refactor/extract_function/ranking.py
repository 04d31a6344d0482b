"""Picks, from a function's ranked ranges, those that answer a finding."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, islice
from threading import get_ident

from refactorscore.model.ranges.ranked import RankedRange, Ranking
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function, span_of
from refactorscore.text.snapshot import Span

_LARGEST_SHARE = 0.7
_BRANCH = re.compile(rb"\b(?:if|for|while|switch|catch)\b|\?|&&|\|\|")


def ranges_for(
    body: AnalysedBody, rule: str, finding: Span, ranking: Ranking, skips_obstacles: bool = True
) -> Iterator[Span]:
    """Best first. Those that a plain call could replace go before the others, as they do for an underline."""
    awkward = []
    for each in _ranked(ranking, body.parsed, body.function):
        if _answers(body, each.span, rule, finding) and not (
            skips_obstacles and body.hazards.first_obstacle(each.span, allows_returns=True)
        ):
            if each.is_simple:
                yield each.span
            else:
                awkward.append(each.span)
    yield from awkward


def _ranked(ranking: Ranking, parsed: ParsedFile, function: Function) -> Iterator[RankedRange]:
    """A listing asks once for each of a function's findings, and the function is ranked only once."""
    seen, rest = _progress(ranking, parsed, function, get_ident())
    for at in count():
        if at == len(seen):
            seen.extend(islice(rest, 1))
        if at == len(seen):
            return
        yield seen[at]


@lru_cache(maxsize=2)
def _progress(
    ranking: Ranking, parsed: ParsedFile, function: Function, thread: int
) -> tuple[list[RankedRange], Iterator[RankedRange]]:
    """The ranges that were read so far, and the others. Two threads cannot share an iterator."""
    return [], iter(ranking(parsed, function))


def plain_ranges(body: AnalysedBody, rule: str, finding: Span) -> list[Span]:
    """Whole blocks and branching statements, longest first, for where no ranked range can move.

    What they declare ends with them, so they are seldom refused.
    """
    code, whole = body.parsed.lexed.skeleton, body.function.body_span
    spans = {Span(run[0].start_byte, run[-1].end_byte) for run in body.flow.runs}
    spans |= {span_of(each) for run in body.flow.runs for each in run}
    usable = (
        each
        for each in spans
        if code.count(b";", *each) >= 2
        and b"\n" in code[slice(*each)]
        and each.end - each.start < _LARGEST_SHARE * (whole.end - whole.start)
        and not code.endswith(b"else ", 0, each.start)
        and _answers(body, each, rule, finding)
        and body.hazards.first_obstacle(each, allows_returns=True) is None
    )
    return sorted(usable, key=lambda each: (each.start - each.end, each.start))


def _answers(body: AnalysedBody, span: Span, rule: str, finding: Span) -> bool:
    if rule == "deep-nesting":
        # One of the function's own statements would be just as deep in a function by itself.
        is_nested = all(each.start_byte != span.start for each in body.function.body.named_children)
        return is_nested and span.contains(finding)
    if rule == "complex-method":
        return _BRANCH.search(body.parsed.lexed.skeleton, *span) is not None
    return rule != "refactor-prone" or span.overlaps(finding)
