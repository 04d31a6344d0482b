"""Picks, from a function's ranked ranges, those that answer a finding."""

from __future__ import annotations

import re
from collections.abc import Iterator

from refactorscore.model.ranges.ranked import Ranking
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.text.snapshot import Span

_BRANCH = re.compile(rb"\b(?:if|for|while|switch|catch)\b|\?|&&|\|\|")


def ranges_for(
    body: AnalysedBody, rule: str, finding: Span, ranking: Ranking, skips_obstacles: bool = True
) -> Iterator[Span]:
    """Best first. Those that a plain call could replace go before the others, as they do for an underline."""
    awkward = []
    for each in ranking(body.parsed, body.function):
        if _answers(body, each.span, rule, finding) and not (
            skips_obstacles and body.hazards.first_obstacle(each.span)
        ):
            if each.is_simple:
                yield each.span
            else:
                awkward.append(each.span)
    yield from awkward


def _answers(body: AnalysedBody, span: Span, rule: str, finding: Span) -> bool:
    if rule == "deep-nesting":
        # One of the function's own statements would be just as deep in a function by itself.
        is_nested = all(each.start_byte != span.start for each in body.function.body.named_children)
        return is_nested and span.contains(finding)
    if rule == "complex-method":
        return _BRANCH.search(body.parsed.lexed.skeleton, *span) is not None
    return rule != "refactor-prone" or span.overlaps(finding)
