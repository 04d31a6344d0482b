"""Checks that nothing which the moved code declares or uses loses its meaning by the move."""

from __future__ import annotations

import re

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_function.spelled_types import has_hidden_specifier
from refactorscore.semantic.flow.accesses_c import is_plain_value
from refactorscore.semantic.flow.body import AnalysedBody, lasts
from refactorscore.semantic.flow.sites import CAPTURED, CONSTANT
from refactorscore.semantic.names.variables import Variable, VariableKind
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

_END_OF_BLOCK = re.compile(rb"\s*(?:(?:break|continue|return)\s*;\s*)?\}")
_STANDARD_ITERATOR = re.compile(r"std::.*::(?:const_)?(?:reverse_)?iterator")
_RUN_TIME_VALUES = frozenset(("call_expression", "method_invocation", "object_creation_expression"))


def check_local_names(body: AnalysedBody, span: Span) -> None:
    """A local type, enumerator or prototype has to be on one side of the cut with all its uses."""
    for each in body.scopes.variables:
        declared = each.name_node.start_byte
        if each.kind in (
            VariableKind.TYPE,
            VariableKind.CONSTANT,
            VariableKind.FUNCTION,
        ) and body.function.span.touches(declared):
            is_inside = span.start <= declared < span.end
            if any(span.contains(span_of(use)) != is_inside for use in each.uses):
                raise RefusedError(f"`{each.name}` is declared inside the function, and cannot be shared")


def check_constant(body: AnalysedBody, variable: Variable, uses: Span) -> None:
    """A constant that passes through a call is no longer known at compile time."""
    value = variable.value
    if value is None or variable.specifiers.isdisjoint(("const", "constexpr", "final")):
        return
    if "constexpr" not in variable.specifiers and body.parsed.nodes(value, _RUN_TIME_VALUES):
        return
    needs_constant = CONSTANT | CAPTURED * (body.language is Language.CPP)
    for access in body.accesses_of[variable]:
        code = access.step.code if access.step else None
        is_label = code is not None and code.parent is not None and code.parent.type == "case_statement"
        if uses.touches(access.offset) and (access.setting & needs_constant or is_label):
            raise RefusedError(f"`{variable.name}` has to stay a compile-time constant")


def check_lifetimes(body: AnalysedBody, span: Span) -> None:
    """What is declared at the top of the moved code now ends with the call, not with the block."""
    if not body.language.traits.has_pointers:
        return
    ends_block = _END_OF_BLOCK.match(body.parsed.code, span.end)
    if ends_block is None and body.sites.nodes(span, "compound_literal_expression"):
        raise RefusedError("A compound literal would end its life early")
    for variable in body.declared_in(span):
        if variable.scope.end > (ends_block.end() if ends_block else span.end) and not lasts(variable):
            if has_destructor(body, variable):
                raise RefusedError(f"`{variable.name}` would be destroyed earlier")
            if may_be_pointed_to(body, variable, span):
                raise RefusedError(f"A pointer to `{variable.name}` may be used after its new end of life")


def has_destructor(body: AnalysedBody, variable: Variable) -> bool:
    declaration = span_of(variable.declaration)
    head = Span(declaration.start, variable.value.start_byte if variable.value else declaration.end)
    if b"cleanup" in body.parsed.code[head.start : head.end] or has_hidden_specifier(body, head):
        return True
    if not body.language.traits.has_destructors:
        return False
    type = body.c.type_of(variable)
    if type is None:
        return True
    if type.is_reference:
        return _binds_temporary(body, variable)
    while type.is_array:
        type = type.element() or type
    return not (body.types.is_scalar(type) or is_plain_value(type) or _STANDARD_ITERATOR.fullmatch(type.base))


def _binds_temporary(body: AnalysedBody, reference: Variable) -> bool:
    type = body.c.type_of(reference)
    return type is None or type.is_const or type.layers[0].kind == "&&"


def may_be_pointed_to(body: AnalysedBody, variable: Variable, span: Span) -> bool:
    type = body.c.type_of(variable)
    if type is not None and type.is_reference:
        return False
    accesses = [each for each in body.accesses_of[variable] if each.offset < span.end]
    # An unknown type that is never assigned may be an array, such as `jmp_buf`.
    may_decay = body.c.is_scalar(variable) is None and variable.value is None and body.language is Language.C
    return any(each.escapes for each in accesses) or (
        may_decay and bool(accesses) and all(each.reads and not each.is_addressed for each in accesses)
    )
