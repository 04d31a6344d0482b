"""Finds one interface that serves every copy."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_function.inference import statement_interface
from refactorscore.refactor.extract_function.interface import Demands, Interface
from refactorscore.refactor.extract_function.movable_declarations import is_removable
from refactorscore.refactor.extract_function.results import Signal, Slot
from refactorscore.refactor.extract_function.truth import truth_of
from refactorscore.refactor.share_duplicates.matching import Copy
from refactorscore.semantic.names.variables import Variable
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.languages import Language


class _Role(NamedTuple):
    """What the new function does with a variable from outside the code."""

    is_parameter: bool
    is_shared: bool
    initial_value: str


def joint_interfaces(copies: Sequence[Copy]) -> list[Interface]:
    """One for each copy. They describe the same function, with the parameters in the same order."""
    positions: dict[str, set[int]] = {field: set() for field in Demands._fields}
    while True:
        interfaces = [
            statement_interface(
                copy.body,
                copy.statements,
                Demands(*(frozenset(copy.variables[at] for at in each) for each in positions.values())),
            )
            for copy in copies
        ]
        new = [(field, at) for field, at in _demands(copies, interfaces) if at not in positions[field]]
        if not new:
            break
        # Results settle first, since they decide which variables have to be passed at all.
        for field, at in [each for each in new if each[0] == "returned"] or new:
            positions[field].add(at)
    is_flagged = all(each.results.signal is Signal.FLAG for each in interfaces)
    if is_flagged and len({each.results.jump_value for each in interfaces}) > 1:
        # The callers return different values, so the new function only says whether they go on.
        for interface in interfaces:
            plain = truth_of(copies[0].body).type
            interface.results = replace(interface.results, type=plain, mark="", jump_value="")
    for copy, interface in zip(copies, interfaces, strict=True):
        _check_same(copies[0], interfaces[0], copy, interface)
        _align(copies[0], interfaces[0], copy, interface)
    _remove_unused(copies, interfaces)
    return interfaces


def _demands(copies: Sequence[Copy], interfaces: Sequence[Interface]) -> Iterator[tuple[str, int]]:
    has_pointers = copies[0].body.language.traits.has_pointers
    is_plain = all(each.results.signal is Signal.NONE for each in interfaces)
    for at in range(len(copies[0].variables)):
        own = [(copy.variables[at], interface) for copy, interface in zip(copies, interfaces, strict=True)]
        is_result = {variable in _results(interface) for variable, interface in own}
        roles = {_role(copy, *each) for copy, each in zip(copies, own, strict=True)}
        if is_plain and len(is_result) > 1:
            yield "returned", at
        if len(roles) > 1:
            yield "shared" if any(each and each.is_shared for each in roles) else "passed", at
        elif has_pointers and any(_is_left_unread(variable, copies, interfaces) for variable, _ in own):
            yield "passed", at


def _results(interface: Interface) -> list[Variable | None]:
    results = interface.results
    return [results.variable, *(each.variable for each in (*results.members, *results.outs))]


def _role(copy: Copy, variable: Variable, interface: Interface) -> _Role | None:
    for each in interface.parameters:
        if each.variable is variable:
            return _Role(True, each.by_pointer or each.type.is_reference, "")
    if not any(each.variable is variable for each in interface.locals):
        return None
    exits = interface.exits
    is_needed = exits is not None and bool(copy.body.bit[variable] & exits.exposed)
    return _Role(False, False, copy.body.parsed.text(variable.value) if is_needed and variable.value else "")


def _has_own_version(
    variable: Variable, copies: Sequence[Copy], interfaces: Sequence[Interface]
) -> list[bool]:
    """For each use, whether it lies in a copy whose call will no longer mention the variable."""
    spans = [
        interface.span
        for interface in interfaces
        if any(each.variable is variable for each in interface.locals)
        and (variable not in _results(interface) or variable in interface.ignored)
    ]
    accesses = _owner(variable, copies).body.accesses_of[variable]
    return [any(span.touches(each.offset) for span in spans) for each in accesses]


def _owner(variable: Variable, copies: Sequence[Copy]) -> Copy:
    return next(each for each in copies if variable in each.variables)


def _is_left_unread(variable: Variable, copies: Sequence[Copy], interfaces: Sequence[Interface]) -> bool:
    """The compiler would warn of such a variable, unless its declaration can go."""
    body, is_gone = _owner(variable, copies).body, _has_own_version(variable, copies, interfaces)
    is_read = any(
        each.reads and not gone for each, gone in zip(body.accesses_of[variable], is_gone, strict=True)
    )
    return any(is_gone) and not is_read and not (all(is_gone) and is_removable(body, variable))


def _remove_unused(copies: Sequence[Copy], interfaces: Sequence[Interface]) -> None:
    for copy, interface in zip(copies, interfaces, strict=True):
        interface.moved = [
            variable
            for variable, _, _ in interface.locals
            if all(_has_own_version(variable, copies, interfaces)) and is_removable(copy.body, variable)
        ]


def _check_same(first: Copy, model: Interface, copy: Copy, interface: Interface) -> None:
    if _ways(model) != _ways(interface):
        raise RefusedError("The jumps out of the copies lead to different places")
    if _returned(first, model) != _returned(copy, interface):
        raise RefusedError("The copies have different results")
    if _sizes(first, model) != _sizes(copy, interface) or model.aliases or interface.aliases:
        raise RefusedError("The copies depend on local types")
    types = {each.variable: each.type for each in (*interface.parameters, *interface.locals)}
    for declared in (model.parameters, model.locals):
        for at, (variable, type, _) in enumerate(declared):
            twin = copy.variables[first.variables.index(variable)]
            if _role(first, variable, model) != _role(copy, twin, interface):
                raise RefusedError(f"The copies use `{variable.name}` in different ways")
            if _meaning(first, type) == _meaning(copy, types[twin]):
                continue
            if declared is model.locals or not (wider := _pointer_to_const(first, type, types[twin])):
                raise RefusedError(f"`{variable.name}` has different types in the copies")
            declared[at] = declared[at]._replace(type=wider)


def _sizes(copy: Copy, interface: Interface) -> list[list[int]]:
    """Where the size of an array becomes a parameter, by the number of the token."""
    starts = [each.node.start_byte for each in copy.tokens]
    return [[starts.index(place.start) for place in each.places] for each in interface.constants]


def _meaning(copy: Copy, type: Type) -> Type:
    return copy.body.types.resolved(type)


def _pointer_to_const(copy: Copy, one: Type, other: Type) -> Type | None:
    """C has no overloads, so code that compiles with a pointer to const means the same with any pointer."""
    elements = [each.element() for each in (one, other) if each.is_pointer and len(each.layers) == 1]
    bare = {
        _meaning(copy, replace(each, qualifiers=())) for each in elements if each and not each.is_volatile
    }
    if copy.body.language is not Language.C or len(elements) != 2 or len(bare) != 1:
        return None
    is_plain = not any(each.is_volatile for each in elements if each) and not bare.pop().layers
    return (one if "const" in one.qualifiers else other) if is_plain else None


def _ways(interface: Interface) -> tuple[object, ...]:
    exits = interface.exits
    assert exits is not None
    ways = [(way.has_value, [exits.jumps.index(each) for each in way.jumps]) for way in exits.ways]
    return exits.ending, exits.completes, len(exits.jumps), ways


def _returned(copy: Copy, interface: Interface) -> tuple[object, ...]:
    results, exits = interface.results, interface.exits
    assert exits is not None

    def described(slot: Slot) -> tuple[int, Type, tuple[bool, ...]]:
        """A record holds a variable's value only on the ways out where it is needed."""
        bit = copy.body.bit[slot.variable] if slot.variable and slot in results.members else 0
        needs = (exits.live_on_completion, *(way.live for way in exits.ways))
        return (
            _position(copy, slot.variable),
            _meaning(copy, slot.type),
            tuple(bool(bit & each) for each in needs),
        )

    return (
        *(_meaning(copy, results.type), _position(copy, results.variable), results.signal),
        *(results.mark, results.jump_value),
        {described(each) for each in results.members},
        [described(each) for each in results.outs],
    )


def _position(copy: Copy, variable: Variable | None) -> int:
    return copy.variables.index(variable) if variable else -1


def _align(first: Copy, model: Interface, copy: Copy, interface: Interface) -> None:
    """Gives the parameters the order, and the members the names, that they have in the new function."""
    twins = dict(zip(first.variables, copy.variables, strict=True))
    order = [twins[each.variable] for each in model.parameters]
    interface.parameters.sort(key=lambda each: order.index(each.variable))
    interface.error_position = model.error_position
    interface.results.members = [
        each._replace(variable=each.variable and twins[each.variable]) for each in model.results.members
    ]
