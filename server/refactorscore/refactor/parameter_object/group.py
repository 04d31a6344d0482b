"""Chooses the parameters that become an object, and checks that the function's body can do without them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.uses.occurrences import check_spelling_is_free, words_in
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.variables import Variable, VariableKind
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

_FEWEST_BY_DEFAULT = 3
_PLAIN_PARAMETERS = ("parameter_declaration", "formal_parameter")
_DECORATIONS = ("annotation", "marker_annotation", "attribute_specifier", "attribute_declaration")


class Member(NamedTuple):
    """A parameter that becomes a field."""

    position: int
    variable: Variable
    type: Type
    is_number: bool


def selected_group(body: AnalysedBody, selection: Span) -> list[Member]:
    parameters = enumerate(body.function.parameters)
    return [_member(body, position) for position, each in parameters if each.span.overlaps(selection)]


def default_group(body: AnalysedBody) -> list[Member]:
    """The longest run that another function of the file takes too, or else the longest that can move."""
    runs: list[list[Member]] = [[]]
    for position in range(len(body.function.parameters)):
        member = None
        with suppress(RefusedError):
            member = _member(body, position)
        # A leading pointer or object is usually what the function works on, not a part of its input.
        if member and (position or member.is_number):
            runs[-1].append(member)
        else:
            runs.append([])
    others = [
        {parameter.name for parameter in each.parameters}
        for each in body.parsed.functions
        if each.name != body.function.name
    ]
    shared = [part for run in runs for names in others for part in _parts_among(run, names)]
    for candidates in (shared, runs):
        if len(best := max(candidates, key=len, default=[])) >= _FEWEST_BY_DEFAULT:
            return best
    raise RefusedError(f"No {_FEWEST_BY_DEFAULT} neighbouring parameters can become fields")


def _parts_among(run: Sequence[Member], names: set[str]) -> list[list[Member]]:
    parts: list[list[Member]] = [[]]
    for member in run:
        if member.variable.name in names:
            parts[-1].append(member)
        else:
            parts.append([])
    return parts


def _member(body: AnalysedBody, position: int) -> Member:
    parsed, parameter = body.parsed, body.function.parameters[position]
    found = [each for each in body.declared_in(parameter.span) if each.kind is VariableKind.PARAMETER]
    type = body.types.declared(found[0]) if found else None
    if type is None or found[0].declaration.type not in _PLAIN_PARAMETERS or type.is_deduced:
        raise RefusedError(f"`{parsed.text(parameter.span)}` is not a plain parameter")
    variable, name = found[0], parameter.name
    if parsed.nodes(variable.declaration, _DECORATIONS) or "restrict" in str(type):
        raise RefusedError(f"`{name}` has an annotation or an attribute")
    meaning = body.types.resolved(type)
    if body.language is Language.JAVA:
        if any(each.writes for each in body.accesses_of[variable]):
            raise RefusedError(f"`{name}` is assigned, and the object's fields are final")
        if _type_variables(body) & words_in(parsed, parameter.span):
            raise RefusedError(f"The type of `{name}` has a type variable")
    elif not body.types.is_scalar(type) or meaning.is_reference or meaning.is_array or meaning.is_volatile:
        raise RefusedError(f"`{name}` is not a number, an enum or a pointer")
    if any(each.node is None for each in body.accesses_of[variable]):
        raise RefusedError(f"A macro uses `{name}` by its name")
    for use in variable.uses:
        if not body.function.body_span.contains(span_of(use)) or _is_in_inner_function(body, use):
            raise RefusedError(f"`{name}` is used in the signature, a C++ lambda or an inner class")
        check_spelling_is_free(body.macros, body.parsed, use)
    return Member(position, variable, type.unqualified(), meaning.is_arithmetic)


def _is_in_inner_function(body: AnalysedBody, use: Node) -> bool:
    inner = "class_body" if body.language is Language.JAVA else "lambda_expression"
    node: Node | None = use
    while node is not None and node != body.function.node and node.type != inner:
        node = node.parent
    return node != body.function.node or use.type != "identifier"


def _type_variables(body: AnalysedBody) -> set[str]:
    names: set[str] = set()
    node: Node | None = body.function.node
    while node is not None:
        declared = node.child_by_field_name("type_parameters")
        for each in declared.named_children if declared else ():
            names.update(body.parsed.text(part) for part in each.children if part.type == "type_identifier")
        node = node.parent
    return names
