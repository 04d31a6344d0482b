"""What gives a helper away as the work of a tool: plumbing that a person would have arranged otherwise."""

from __future__ import annotations

import re
from collections.abc import Iterator

from refactorscore.cleanup.costs import shared_scalars
from refactorscore.refactor.extract_function.exits import Ending, is_fixed_value
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.results import Signal
from refactorscore.semantic.flow.accesses import VariableAccess
from refactorscore.semantic.flow.body import AnalysedBody, lasts
from refactorscore.semantic.flow.graph import Step
from refactorscore.semantic.names.variables import Variable
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import operator_of, without_parentheses
from refactorscore.syntax.languages import Language

_LITERALS = ("number_literal", "decimal_integer_literal", "true", "false", "null", "null_literal", "nullptr")
_CONSTANT = re.compile(r"(?:\w+(?:\.|::))*(?:[A-Z][A-Z\d_]+|k[A-Z]\w+)")
_BOXES = ("Boolean", "Byte", "Character", "Double", "Float", "Integer", "Long", "Short")
_LOCKING = re.compile(rb"(?i)(?:\b|_|try)(un)?lock ?\(")
_GIVES_UP = re.compile(r"goto |return \(?(?:-\d|0\b|false|FALSE|null|NULL|\w*(?:ERR|FAIL|INVAL))")
_FILLS = re.compile(r"(?:s?n?printf\w*|strl?n?cpy|memset|memcpy|strftime|fgets|fread)\($|&$")
_CHANGING_PREFIXES = (b"&", b"++", b"--")
_CHANGE = re.compile(
    rb"(?i)\s*(?:\[|<<|>>|\+\+|--|[-+*/|&^]?=[^=]|\.[\w.]+\s*[-+|&]?=[^=]|\.(?:add|append|assign|clear|emplace|erase|insert"
    rb"|pop|push|put|read|remove|reserve|reset|resize|set|swap|write))"
)


def flaws_of(body: AnalysedBody, interface: Interface) -> list[str]:
    return [
        *_in_the_parameters(body, interface),
        *_in_the_result(body, interface),
        *_in_the_signal(body, interface),
        *_in_the_locking(body, interface),
    ]


def _accesses(body: AnalysedBody, interface: Interface, variable: Variable) -> list[VariableAccess]:
    return [each for each in body.accesses_of[variable] if interface.span.touches(each.offset)]


def _in_the_parameters(body: AnalysedBody, interface: Interface) -> Iterator[str]:
    scalars, code = shared_scalars(body, interface), body.parsed.code
    for variable, type, by_pointer in interface.parameters:
        name, accesses = variable.name, _accesses(body, interface, variable)
        own = body.types.of_variable(variable)
        is_changed = any(
            _CHANGE.match(code, each.offset + len(name.encode()))
            or code.endswith(_CHANGING_PREFIXES, 0, each.offset)
            for each in accesses
        )
        is_new_reference = (
            type.is_reference and not type.is_const and own is not None and not own.is_reference
        )
        if variable in scalars and not is_changed:
            yield f"`{name}` would need a pointer, as other code may hold its address"
        elif _has_first_value(body, variable, interface) or (lasts(variable) and type.is_const):
            yield f"The parameter `{name}` would always have the same value"
        elif (by_pointer or is_new_reference or (own and own.is_array)) and _is_scratch(
            body, interface, variable
        ):
            yield f"The scratch variable `{name}` would have to be passed in"
        elif own and body.c.is_status(own) and variable.name_node.start_byte > body.function.body_span.start:
            yield f"The status `{name}` would have to be passed in"
        elif is_new_reference and not is_changed:
            yield f"`{name}` would have to be passed as a reference that can change it"
    if len(scalars) + len(interface.results.outs) > 1:
        yield "A function for it would have to hand back its results through its parameters"
    for each in interface.redeclared:
        yield f"`{each.variable.name}` would have to be declared twice"


def _is_scratch(body: AnalysedBody, interface: Interface, variable: Variable) -> bool:
    """Whether the code fills a local variable for its own use."""

    def fills(access: VariableAccess) -> bool:
        before = body.parsed.code[max(access.offset - 20, 0) : access.offset].decode(errors="replace")
        return access.kills or _FILLS.search(before) is not None

    if variable.name_node.start_byte < body.function.body_span.start or lasts(variable):
        return False
    accesses, own = body.accesses_of[variable], _accesses(body, interface, variable)
    type = body.types.of_variable(variable)
    is_object = not (type and type.is_array) and not body.c.is_scalar(variable)
    if is_object and accesses[0].offset < interface.span.start:
        return False  # Earlier code has set it up, so it carries state.
    later = [each for each in accesses if each.offset >= interface.span.end]
    is_its_alone = len(own) == len(accesses) and not body.is_repeated(variable, interface.span)
    return is_its_alone or (
        fills(own[0]) and not any(each.kills for each in own) and all(map(fills, later[:1]))
    )


def _in_the_result(body: AnalysedBody, interface: Interface) -> Iterator[str]:
    result = interface.result
    exits = interface.exits
    if exits and exits.ending is Ending.RETURNS and len(exits.jumps) == 1 and not exits.final_return:
        (value,) = exits.jumps[0].named_children
        if is_fixed_value(body, text_of(value)):
            yield f"A function for it would always return `{text_of(value)}`"
    if interface.results.members and body.language is Language.JAVA:
        yield "A function for it would need a class of its own for its results"
    if result is None or interface.results.signal is not Signal.NONE:
        return
    accesses = _accesses(body, interface, result)
    changes = [each.node.parent for each in accesses if each.writes and each.node and each.node.parent]
    if any(each.variable is result for each in interface.parameters):
        is_summed = all(each.writes for each in accesses) and all(
            each.type != "update_expression" for each in changes
        )
        if is_summed or (interface.exits and not body.bit[result] & interface.exits.exposed):
            yield f"`{result.name}` would be passed in only to be handed back"
        return
    values = [each.children[-1] for each in changes if operator_of(each) == "="]
    if interface.span.touches(result.name_node.start_byte) and result.value is not None:
        values.append(result.value)
        changes.append(result.value)
    if len(values) == len(changes) and len(set(map(text_of, values))) == 1:
        value = without_parentheses(values[0])
        source = body.scopes.variable_of(value)
        is_known = value.type in _LITERALS or any(each.variable is source for each in interface.parameters)
        is_object = any(not each.writes for each in accesses) and value.type not in _LITERALS
        if is_known and not is_object:
            yield f"Its caller knows beforehand what `{result.name}` will be"


def _in_the_signal(body: AnalysedBody, interface: Interface) -> Iterator[str]:
    results, ways = interface.results, interface.exits.ways if interface.exits else ()
    is_boxed = results.type.base in _BOXES or bool(results.members)
    if results.type.is_java and results.signal in (Signal.NULL, Signal.VALUE) and is_boxed:
        yield "A function for it would have to return null to mean something else"
    elif results.signal is Signal.FLAG and not _GIVES_UP.match(ways[0].text):
        yield "A function for it would have to tell its caller whether to jump"


def _in_the_locking(body: AnalysedBody, interface: Interface) -> Iterator[str]:
    releases = [bool(each[1]) for each in _LOCKING.finditer(body.parsed.lexed.skeleton, *interface.span)]
    if releases and (releases[0] or not releases[-1]):
        yield "A call would hide that it takes or gives up a lock"


def _has_first_value(body: AnalysedBody, variable: Variable, interface: Interface) -> bool:
    """Whether it starts as a constant, and no change to it can come before the code."""
    value = variable.value
    if value is None or not (value.type in _LITERALS or _CONSTANT.fullmatch(text_of(value))):
        return False
    declaration = body.sites.step_at(variable.name_node.start_byte)
    writes = [each.offset for each in body.accesses_of[variable] if each.writes]
    if not body.is_looped(variable, interface.span):
        writes = [each for each in writes if not interface.span.touches(each)]
    changes = [step for step in map(body.sites.step_at, writes) if step and step is not declaration]
    pending: list[Step] = [following for step in changes for following in step.next]
    seen = {declaration, *pending}
    first = body.sites.step_at(interface.span.start)
    while pending:
        step = pending.pop()
        if step is first:
            return False
        if step is not declaration:
            new = [each for each in (*step.next, *step.handlers) if each not in seen]
            seen.update(new)
            pending += new
    return True
