"""Finds calls whose result is always the same, such as that of an error reporter which returns false."""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.types.written import return_type
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import CALLS, without_parentheses
from refactorscore.syntax.tokens import distinct_words
from refactorscore.syntax.units import Function

_RETURN = re.compile(rb"\breturn\b([^;]*);")
_SMALL = re.compile(r"\(?\s*(true|false|TRUE|FALSE|-?\d)\s*\)?")
_CALL = re.compile(r"(\w+)\s*\((?:[^()]|\([^()]*\))*\)")
_DEEPEST = 3


def fixed_result(body: AnalysedBody, value: Node) -> str | None:
    """`true`, `false` or a digit, for such a literal or for a call within the file that always gives it."""
    value = without_parentheses(value)
    if value.type in CALLS and body.scopes.variable_of(value.children[0]):
        return None
    is_plain_call = value.type in CALLS and value.children[0].type == "identifier" and value.child_count == 2
    return _of_text(body, text_of(value.children[0]) + "()" if is_plain_call else text_of(value), 0)


def _of_text(body: AnalysedBody, text: str, depth: int) -> str | None:
    if literal := _SMALL.fullmatch(text):
        return literal[1]
    call = _CALL.fullmatch(text)
    if call is None or depth == _DEEPEST or body.macros.effects(call[1]):
        return None
    definitions = [each for each in body.parsed.functions if each.name == call[1]]
    if len(definitions) != 1 or not _is_only_callee(body, definitions[0]):
        return None
    code = body.parsed.lexed.skeleton[slice(*definitions[0].body_span)]
    macros = (body.macros.effects(each.decode(errors="replace")) for each in distinct_words(code))
    if any(each and each.jumps for each in macros):
        return None
    values = (each.decode(errors="replace").strip() for each in _RETURN.findall(code))
    results = {_of_text(body, each, depth + 1) for each in values}
    return results.pop() if len(results) == 1 else None


def _is_only_callee(body: AnalysedBody, callee: Function) -> bool:
    """It has the caller's result type, and no overload or override can take its place."""
    parsed, own, lookup = body.parsed, body.function, body.types.lookup
    if return_type(parsed, callee.node) != return_type(parsed, own.node) or callee.has_error:
        return False
    if callee.owner is None:
        signatures = {each.symbol.parameter_types for each in lookup.functions(callee.name)}
        return own.owner is None and len(signatures) == 1 and "static" in callee.modifiers
    declared = list(lookup.possible_methods(callee.owner, callee.name))
    if callee.owner != own.owner or len({each.parameter_types for each in declared}) != 1:
        return False
    if not body.language.traits.has_pointers:
        return not callee.modifiers.isdisjoint(("private", "static", "final"))
    has_bases = any(each.bases for _, each in lookup.possible_lineage(callee.owner))
    return not has_bases and not any("virtual" in each.modifiers for each in declared)
