"""Whether a variable's declaration can move into a new function without anything noticing."""

from __future__ import annotations

import re

from refactorscore.refactor.extract_function.lifetimes import may_be_array
from refactorscore.refactor.extract_function.spelled_types import names_in
from refactorscore.semantic.flow.accesses_c import is_plain_value
from refactorscore.semantic.flow.body import AnalysedBody, is_statement_variable, lasts
from refactorscore.semantic.names.variables import Variable
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import span_of

_LITERAL = re.compile(r"""-?\d[\w.]*|NULL|null|nullptr|true|false|"[^"]*"|'[^']*'|\{ ?0? ?\}""")


def is_removable(body: AnalysedBody, variable: Variable) -> bool:
    return only_provides(body, variable) and not any(each.escapes for each in body.accesses_of[variable])


def only_provides(body: AnalysedBody, variable: Variable) -> bool:
    """Whether the declaration does nothing but provide the variable."""
    value = variable.value
    if not is_statement_variable(variable):
        return False
    if body.decoration(variable) or body.hazards.is_conditional(variable.name_node.start_byte):
        return False
    if lasts(variable) or "constexpr" in variable.specifiers:
        return False
    if value is not None and not _LITERAL.fullmatch(body.parsed.text(value)):
        return False
    declaration = span_of(variable.declaration)
    if variable.declaration not in body.flow.entry or body.parsed.repairs_in(declaration):
        return False
    if any(declaration.overlaps(comment) for comment in body.comments):
        return False
    if body.language.traits.has_pointers:
        type = body.c.type_of(variable)
        element = (type.element() if type.is_array else type) if type else None
        if type is None or element is None or element.is_reference or _has_local_size(body, type):
            return False
        if not body.types.is_scalar(element) and not _is_plain_object(body, variable, element):
            return False
    return True


def _is_plain_object(body: AnalysedBody, variable: Variable, type: Type) -> bool:
    """Whether nothing can tell when the object begins and ends its life."""
    if body.language is Language.CPP:
        return is_plain_value(type) or body.c.is_status(type)
    return not may_be_array(body, variable)


def _has_local_size(body: AnalysedBody, type: Type) -> bool:
    return type.is_array and not {each.name for each in body.variables}.isdisjoint(names_in(type))
