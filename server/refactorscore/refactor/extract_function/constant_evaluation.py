"""A part of a `constexpr` function becomes `constexpr` too, so it must be able to run at compile time."""

from __future__ import annotations

import re

from refactorscore.refactor.action import RefusedError
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.standard_names import KEYWORDS
from refactorscore.text.snapshot import Span

_BRANCH = re.compile(rb"\b(?:if|switch|for|while)\b|\?|&&|\|\|")
_CALLEE = re.compile(rb"\b(throw|new|delete)\b|\b(\w+)\s*\(")


def check_constant_evaluation(body: AnalysedBody, span: Span) -> None:
    """Before C++23, only code behind a branch may call what is not `constexpr`. Templates are not checked."""
    function, skeleton = body.function, body.parsed.lexed.skeleton
    is_template = function.node.parent is not None and function.node.parent.type == "template_declaration"
    is_behind_branch = _BRANCH.search(skeleton, function.body_span.start, span.start)
    if "constexpr" not in function.modifiers or is_template or not is_behind_branch:
        return
    for match in _CALLEE.finditer(skeleton, *span):
        name = (match[1] or match[2]).decode()
        found = [each for _, each in body.index.functions(name)]
        is_constant = found and all("constexpr" in each.modifiers for each in found)
        if match[1] or not (is_constant or name in KEYWORDS[body.language]):
            raise RefusedError(f"The new function would be `constexpr`, and `{name}` may not be")
