"""Passes a C++ variable whose type cannot be spelled, such as a lambda, by a reference of deduced type.

The reference means the very variable, with its exact type, so the code keeps its meaning.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_function.spelled_types import omits_template_arguments
from refactorscore.refactor.naming.spelling import Case, words_of
from refactorscore.semantic.flow.accesses import VariableAccess
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.sites import CONSTANT
from refactorscore.semantic.names.variables import Variable
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.languages import Language
from refactorscore.syntax.tokens import is_spelled
from refactorscore.text.snapshot import Span

# In a template, such a member needs the keyword `template` before it.
_MEMBER_TEMPLATE = re.compile(rb"(?:\.|->)\s*\w+\s*<[^;{}]*>\s*\(")


class NeedsTemplateError(RefusedError):
    """The code could move if the new function were a template, which is a last resort."""


def is_unspellable(body: AnalysedBody, variable: Variable) -> bool:
    """Whether it is declared with `auto` or the bare name of a template, and its type is not known."""
    if body.language is not Language.CPP:
        return False
    written, type = body.types.declared(variable), body.types.of_variable(variable)
    if type is not None and omits_template_arguments(body, type):
        return True
    is_auto = written is None or written.base == "auto"
    return (
        is_auto and (type is None or type.is_deduced) and is_spelled("auto", variable.declaration.text or b"")
    )


def deduced_type(
    body: AnalysedBody, variable: Variable, accesses: Sequence[VariableAccess], span: Span
) -> Type:
    """A reference to a new template parameter. Raises RefusedError."""
    name = Case.PASCAL.join([*words_of(variable.name), "type"])
    hidden = (each.effects.names for each in body.hazards.hidden)
    is_taken = (
        is_spelled(name, body.parsed.lexed.skeleton)
        or body.macros.definitions(name)
        or any(name in each for each in hidden)
    )
    if (
        is_taken
        or not name.isidentifier()
        or body.decoration(variable)
        or body.hazards.is_conditional(variable.name_node.start_byte)
        or any(each.setting & CONSTANT for each in accesses)
        or _may_call_member_template(body, span)
        or _has_c_linkage(body)
    ):
        raise RefusedError(f"The type of `{variable.name}` is not known")
    return Type(name).reference()


def _may_call_member_template(body: AnalysedBody, span: Span) -> bool:
    code = body.parsed.lexed.skeleton[slice(*span)]
    words = {each.decode() for each in re.findall(rb"\w+", code)}
    words.update(
        name for each in body.hazards.hidden if span.touches(each.offset) for name in each.effects.names
    )
    expansions = (each.body.encode() for word in words for each in body.macros.definitions(word))
    return any(map(_MEMBER_TEMPLATE.search, (code, *expansions)))


def _has_c_linkage(body: AnalysedBody) -> bool:
    node = body.function.node.parent
    while node is not None and node.type != "linkage_specification":
        node = node.parent
    # An `extern "C" {` under an `#if` is kept from the tree.
    opening = re.compile(rb'extern\s*"C"\s*\{').search(
        body.parsed.lexed.uncommented, 0, body.function.span.start
    )
    return node is not None or opening is not None
