"""Functions that are declared never to return."""

from __future__ import annotations

import re

from refactorscore.refactor.layout.placement import declaration_start
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.text.snapshot import Span

_NEVER_RETURNS = re.compile(rb"no_?ret", re.I)


def never_returns(body: AnalysedBody) -> bool:
    """A compiler warns if such a function gains a way to its end, or a `return`."""
    parsed, function = body.parsed, body.function
    head = Span(declaration_start(parsed, function.span.start), function.body_span.start)
    declared = (each.symbol.modifiers for each in body.index.functions(function.name))
    is_marked = _NEVER_RETURNS.search(parsed.lexed.skeleton, *head) is not None
    return is_marked or any("noreturn" in each for each in declared)
