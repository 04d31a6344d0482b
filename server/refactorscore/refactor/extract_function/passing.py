"""Decides whether a variable is passed by value, by reference or by pointer."""

from __future__ import annotations

from collections.abc import Sequence

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_function.array_sizes import size_places
from refactorscore.refactor.extract_function.interface import Declared
from refactorscore.refactor.extract_function.lifetimes import (
    check_constant,
    may_be_array,
)
from refactorscore.refactor.extract_function.spelled_types import (
    variable_type,
)
from refactorscore.semantic.attributes import Decoration
from refactorscore.semantic.flow.accesses import VariableAccess
from refactorscore.semantic.flow.body import AnalysedBody, lasts
from refactorscore.semantic.flow.readers_cpp import only_reads
from refactorscore.semantic.flow.sites import MEASURED, SPELLED
from refactorscore.semantic.names.variables import Variable
from refactorscore.syntax.languages import Language
from refactorscore.text.snapshot import Span


def parameter_for(
    body: AnalysedBody, variable: Variable, accesses: Sequence[VariableAccess], is_shared: bool
) -> Declared:
    type, name = variable_type(body, variable), variable.name
    check_constant(body, variable, Span(accesses[0].offset, accesses[-1].offset))
    if not is_shared:
        if body.c.is_status(type) and not any(each.writes for each in accesses):
            return Declared(variable, type.with_const().reference())
        is_copy = body.language is Language.C and not may_be_array(body, variable)
        return Declared(variable, type.unqualified() if is_copy else type)
    if type.is_array:
        needs_size = any(
            each.setting & MEASURED or (body.language.traits.has_references and each.escapes)
            for each in accesses
        )
        if not needs_size or (body.language is Language.C and size_places(body, accesses) is not None):
            return Declared(variable, type.decayed())
        if body.language is Language.C or not type.layers[0].text:
            raise RefusedError(f"The code needs the size of the array `{name}`")
    if body.language.traits.has_references:
        is_read = all(only_reads(body, each) for each in accesses)
        return Declared(variable, (type.without_reference().with_const() if is_read else type).reference())
    if "register" in variable.specifiers:
        raise RefusedError(f"`{name}` is a register variable, and has no address")
    if any(each.setting & SPELLED for each in accesses):
        raise RefusedError(f"A macro uses `{name}` by name, so it cannot be passed as a pointer")
    is_struct = body.c.is_scalar(variable) is False and not body.types.resolved(type).is_array
    if is_struct and not any(each.writes or each.setting & MEASURED for each in accesses):
        type = type.with_const()
    return Declared(variable, type.pointer(), by_pointer=True)


def must_be_shared(body: AnalysedBody, variable: Variable, span: Span) -> bool:
    """Whether the new function has to work on the variable itself, not on a copy."""
    type, is_scalar = body.c.type_of(variable), body.c.is_scalar(variable)
    if type is None or type.is_array or type.is_reference or type.is_volatile or lasts(variable):
        return True
    if is_scalar is False or (is_scalar is None and body.language.traits.has_destructors):
        return True
    accesses = body.accesses_of[variable]
    if body.decoration(variable) >= Decoration.PINNING and any(
        each.writes and span.touches(each.offset) for each in accesses
    ):
        return True
    if is_scalar is None and any(each.setting & MEASURED for each in accesses):
        return True
    is_repeated = body.is_repeated(variable, span)
    return any(each.escapes for each in accesses if is_repeated or each.offset < span.end)
