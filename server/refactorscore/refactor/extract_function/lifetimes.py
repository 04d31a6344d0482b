"""Checks that nothing which the moved code declares or uses loses its meaning by the move."""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_function.aliases import is_repeatable
from refactorscore.semantic.attributes import Decoration
from refactorscore.semantic.flow.accesses import VariableAccess, enclosing
from refactorscore.semantic.flow.accesses_c import is_plain_value
from refactorscore.semantic.flow.body import AnalysedBody, lasts
from refactorscore.semantic.flow.sites import CAPTURED, CONSTANT
from refactorscore.semantic.names.variables import Variable, VariableKind
from refactorscore.semantic.types.written import return_type
from refactorscore.syntax.expressions import operator_of, with_parentheses
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

_END_OF_BLOCK = re.compile(rb"\s*(?:(?:break|continue|return)\s*;\s*)?\}")
_STANDARD_ITERATOR = re.compile(r"std::.*::(?:const_)?(?:reverse_)?iterator")
_FOLDED = ("parenthesized_expression", "unary_expression", "binary_expression")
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
            is_cut = any(span.contains(span_of(use)) != is_inside for use in each.uses)
            if is_cut and (is_inside or not is_repeatable(body, each)):
                raise RefusedError(f"`{each.name}` is declared inside the function, and cannot be shared")


def check_constant(body: AnalysedBody, variable: Variable, uses: Span) -> None:
    """A constant that passes through a call is no longer known at compile time."""
    value = variable.value
    if value is None or variable.specifiers.isdisjoint(("const", "constexpr", "final")):
        return
    if "constexpr" not in variable.specifiers and _is_known_only_at_run_time(body, value):
        return
    needs_constant = CONSTANT | CAPTURED * (body.language is Language.CPP)
    for access in body.accesses_of[variable]:
        code = access.step.code if access.step else None
        is_label = code is not None and code.parent is not None and code.parent.type == "case_statement"
        if uses.touches(access.offset) and (access.setting & needs_constant or is_label):
            raise RefusedError(f"`{variable.name}` has to stay a compile-time constant")
        if body.language is Language.JAVA and uses.touches(access.offset) and _is_folded(body, access):
            raise RefusedError(f"`{variable.name}` has to stay a compile-time constant")
        if body.language is Language.CPP and uses.touches(access.offset) and _is_narrowed(body, access):
            raise RefusedError(f"`{variable.name}` has to stay a compile-time constant")
        if uses.touches(access.offset) and code is not None:
            # A constant that is computed from this one would be lost as well.
            for derived in body.declared_in(span_of(code)):
                if (
                    derived is not variable
                    and derived.value
                    and span_of(derived.value).touches(access.offset)
                ):
                    check_constant(body, derived, derived.scope)


def _is_narrowed(body: AnalysedBody, access: VariableAccess) -> bool:
    """Braces accept a constant that fits a smaller type, but not a variable."""
    node = access.node
    while node is not None and (node := body.sites.parent(node)) is not None and node.type in _FOLDED:
        pass
    is_listed = node is not None and node.type in ("initializer_list", "initializer_pair")
    return is_listed and bool((type := body.c.type_of(access.variable)) and type.is_arithmetic)


def _is_known_only_at_run_time(body: AnalysedBody, value: Node) -> bool:
    if body.parsed.nodes(value, _RUN_TIME_VALUES):
        return True
    # A constant expression may name a parameter in an operand that it does not evaluate.
    return any(
        each.variable.kind is VariableKind.PARAMETER
        and each.node is not None
        and not each.setting
        and body.language is Language.CPP
        and _is_number(body, each.variable)
        for each in body.accesses_in(span_of(value))
    )


def _is_number(body: AnalysedBody, variable: Variable) -> bool:
    type = body.c.type_of(variable)
    return type is not None and not type.layers and body.types.is_scalar(type) is True


def _is_folded(body: AnalysedBody, access: VariableAccess) -> bool:
    """Java interns a constant string that `+` makes, and narrows a constant number without a cast."""
    node, type = access.node, body.types.of_variable(access.variable)
    if node is None or type is None:
        return False
    is_joined = False
    while (parent := body.sites.parent(node)) is not None and parent.type in _FOLDED:
        node, is_joined = parent, is_joined or str(body.types.of(parent)) == "String"
    if is_joined:
        comparisons = body.parsed.nodes(body.function.body, frozenset(("binary_expression",)))
        return any(
            operator_of(each) in ("==", "!=")
            and all(
                str(body.types.of(side) or "Object") in ("String", "Object") for side in each.named_children
            )
            and all(side.type != "null_literal" for side in each.named_children)
            for each in comparisons
        )
    if type.base == "boolean":
        return getattr(with_parentheses(node).parent, "type", "") in body.parsed.grammar.loops
    if type.base not in ("int", "short", "char", "byte"):
        return False
    if parent is None:
        targets = (
            [return_type(body.parsed, body.function.node)]
            if node.parent and node.parent.type == "return_statement"
            else []
        )
    elif parent.type == "ternary_expression":
        targets = [body.types.of(each) for each in parent.named_children[1:] if parent.children[0] != node]
    elif parent.type in ("assignment_expression", "variable_declarator"):
        targets = [body.types.of(parent.children[0])]
    else:
        targets = [None] if parent.type == "array_initializer" else []
    return any(
        each is None or each.base.lower() in ("byte", "short", "char", "character") for each in targets
    )


def check_lifetimes(body: AnalysedBody, span: Span) -> None:
    """What is declared at the top of the moved code now ends with the call, not with the block."""
    ends_block = _END_OF_BLOCK.match(body.parsed.code, span.end)
    if ends_block is None and any(_block_end(body, at) > span.end for at in compound_literals(body, span)):
        raise RefusedError("A compound literal would end its life early")
    for variable in body.declared_in(span):
        if variable.scope.end > (ends_block.end() if ends_block else span.end) and not lasts(variable):
            if has_destructor(body, variable):
                raise RefusedError(f"`{variable.name}` would be destroyed earlier")
            if body.language.traits.has_pointers and may_be_pointed_to(body, variable, span):
                raise RefusedError(f"A pointer to `{variable.name}` may be used after its new end of life")


def compound_literals(body: AnalysedBody, span: Span) -> list[int]:
    """In C++ they are temporaries, which end with their statement."""
    if body.language is not Language.C:
        return []
    written = body.sites.nodes(span, "compound_literal_expression")
    return [*(each.start_byte for each in written), *filter(span.touches, body.hazards.literals)]


def _block_end(body: AnalysedBody, offset: int) -> int:
    node = body.function.body.descendant_for_byte_range(offset, offset + 1)
    while node is not None and node.type != "compound_statement":
        node = node.parent
    return (node or body.function.body).end_byte


def has_destructor(body: AnalysedBody, variable: Variable) -> bool:
    if body.decoration(variable) >= Decoration.PINNING:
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
    return not (
        body.types.is_scalar(type)
        or body.c.is_scalar(variable)
        or is_plain_value(type)
        or _STANDARD_ITERATOR.fullmatch(type.base)
    )


def _binds_temporary(body: AnalysedBody, reference: Variable) -> bool:
    type = body.c.type_of(reference)
    return type is None or type.is_const or type.layers[0].kind == "&&"


def may_be_array(body: AnalysedBody, variable: Variable) -> bool:
    """Whether the type is a name from elsewhere that could stand for an array, as `uuid_t` does."""
    if not body.language.traits.has_pointers or body.c.is_scalar(variable) is not None:
        return False
    if variable.value is not None and variable.value.type not in ("initializer_list", "string_literal"):
        return False
    for use in variable.uses:
        operand, parent = enclosing(body.sites, use)
        is_first = parent is not None and parent.children[0] == operand
        if parent and (
            parent.type == "update_expression" or (is_first and operator_of(parent) in ("=", "+=", "|=", "."))
        ):
            return False
    return True


def may_be_pointed_to(body: AnalysedBody, variable: Variable, span: Span) -> bool:
    type = body.c.type_of(variable)
    if type is not None and type.is_reference:
        return False
    accesses = [each for each in body.accesses_of[variable] if each.offset < span.end]
    may_decay = body.language is Language.C and may_be_array(body, variable)
    return any(each.escapes or (may_decay and not each.is_addressed) for each in accesses)


def check_twins(body: AnalysedBody, span: Span) -> None:
    """Where several `#if` branches declare a name, the uses after `#endif` are bound to only the last."""
    if not body.hazards.branches:
        return
    mentioned = {*body.declared_in(span), *(each.variable for each in body.accesses_in(span))}
    for variable in mentioned:
        branch = next(
            (each for each in reversed(body.hazards.compiled) if each.span.touches(variable.scope.start)),
            None,
        )
        for twin in body.variables if branch else ():
            is_twin = twin is not variable and (twin.name, twin.scope.end) == (
                variable.name,
                variable.scope.end,
            )
            if is_twin and branch and body.is_used_after(twin, branch.whole.end):
                raise RefusedError(f"`{variable.name}` is declared under an `#if`")
