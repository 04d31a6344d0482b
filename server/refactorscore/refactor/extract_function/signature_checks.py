"""Refuses an interface whose declarations would not compile cleanly, or would change a meaning."""

from __future__ import annotations

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.lifetimes import (
    may_be_array,
)
from refactorscore.refactor.extract_function.spelled_types import (
    check_visible,
    names_in,
)
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.syntax.tokens import is_spelled

_TAGS = ("struct ", "union ", "enum ")


def check_declarations(body: AnalysedBody, interface: Interface) -> None:
    span = interface.span
    declared = [*interface.parameters, *interface.locals]
    for type in (
        *interface.handed_types,
        *(each.type for each in (*interface.locals, *interface.redeclared)),
    ):
        check_visible(body, type, span.end)
    if not body.language.traits.has_pointers:
        return
    earlier: set[str] = set()
    for variable, type, _ in declared:
        if hidden := earlier.intersection(names_in(type)[type.base.startswith(_TAGS) * 2 :]):
            raise RefusedError(f"The variable `{hidden.pop()}` would hide the type of that name")
        earlier.add(variable.name)
    for out in interface.results.outs:
        if hidden := earlier.intersection(names_in(out.type)[out.type.base.startswith(_TAGS) * 2 :]):
            raise RefusedError(f"The variable `{hidden.pop()}` would hide the type of that name")
    for variable in body.declared_in(span):
        if variable.name in earlier and variable.scope.end > span.end:
            raise RefusedError(f"The code uses two variables named `{variable.name}`")
    if body.language.traits.has_references:
        _check_references(body, interface)


def _check_references(body: AnalysedBody, interface: Interface) -> None:
    """A reference acts as the variable does, but for its declared type and the move out of a local."""
    changed = {
        variable
        for variable, type, _ in interface.parameters
        if type.is_reference and type != body.types.of_variable(variable)
    }
    if changed and is_spelled("decltype", body.parsed.code, interface.span):
        raise RefusedError("`decltype` would give another type")
    leaving = (
        *(interface.exits.jumps if interface.exits else ()),
        *body.sites.nodes(interface.span, "throw_statement"),
    )
    for statement in leaving:
        for operand in statement.named_children:
            variable = body.scopes.lookup(body.parsed.text(operand).strip("( )"), operand.start_byte)
            if variable in changed and not body.c.is_scalar(variable):
                raise RefusedError(f"`{variable.name}` would be copied where it is now moved")


def check_no_dead_copy(body: AnalysedBody, interface: Interface) -> None:
    """A C or C++ compiler warns of a variable that the new function has for itself, and never reads."""
    if not body.language.traits.has_pointers:
        return
    span = interface.span
    copies = [
        each
        for each in interface.parameters
        if not (each.by_pointer or each.type.is_reference or may_be_array(body, each.variable))
        and any(access.writes for access in body.accesses_of[each.variable] if span.touches(access.offset))
    ]
    for variable, _, _ in (*interface.locals, *interface.redeclared, *copies):
        reads = [each.offset for each in body.accesses_of[variable] if each.reads]
        is_new = bool(reads) or variable not in interface.moved
        is_unread = not any(map(span.touches, reads)) and variable is not interface.result
        if is_new and is_unread:
            raise RefusedError(
                f"The new function would have a variable `{variable.name}` that it never reads"
            )
