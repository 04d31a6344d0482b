"""Chooses how the new function tells its caller which way the code left, and hands back what it made."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import chain, count
from typing import NamedTuple

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_function.exits import Ending, Exits, returns_value
from refactorscore.refactor.extract_function.marks import mark_for
from refactorscore.refactor.extract_function.spelled_types import result_type, variable_type
from refactorscore.refactor.extract_function.truth import truth_of
from refactorscore.refactor.layout.style import file_style
from refactorscore.refactor.naming.spelling import words_of
from refactorscore.semantic.flow.accesses_c import is_plain_value
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.fixed_results import fixed_result
from refactorscore.semantic.flow.sites import CAPTURED, MEASURED, SPELLED
from refactorscore.semantic.levels import has_optional, shows_cpp_17
from refactorscore.semantic.names.variables import Variable
from refactorscore.semantic.types.written import Type, return_type
from refactorscore.syntax.languages import Language
from refactorscore.syntax.tokens import is_spelled
from refactorscore.text.snapshot import Span

_BOXES = {"int": "Integer", "char": "Character"}
NO_VALUE = "std::nullopt"


class Signal(Enum):
    """How the caller learns that it has to jump."""

    NONE = auto()
    FLAG = auto()
    """The new function returns false."""
    OUTCOME = auto()
    """It returns a member of a new enum, which has one for each way out."""
    VALUE = auto()
    """It returns an error code or the old function's result, and otherwise a mark such as 0 or null."""
    NULL = auto()
    """It returns null, and otherwise what it made."""


class Slot(NamedTuple):
    """An out-parameter, or a member of a new record or struct."""

    name: str
    type: Type
    variable: Variable | None = None
    """None for the value that the old function returns."""


@dataclass
class Results:
    type: Type
    """What the new function returns, unless that is a new type."""
    variable: Variable | None = None
    """The one variable that it returns."""
    signal: Signal = Signal.NONE
    mark: str = ""
    """What it returns to let the caller go on, unless that is true or a variable."""
    jump_value: str = ""
    """What it returns otherwise, where that is always the same and is what the caller returns too."""
    members: list[Slot] = field(default_factory=list)
    """It returns these in a new type, after the flag or the outcome if there is one."""
    outs: list[Slot] = field(default_factory=list)


def fresh_name(body: AnalysedBody, *words: str, taken: Container[str] = ()) -> str:
    """A variable's name that means nothing yet in the function, nor in the macros that it uses."""
    first = file_style(body.parsed).variable_case.join(words)
    return next(
        name
        for name in chain([first], (f"{first}{number}" for number in count(2)))
        if name not in taken
        and not is_spelled(name, body.parsed.lexed.skeleton, body.function.span)
        and not body.macros.definitions(name)
        and not any(name in each.effects.names for each in body.hazards.hidden)
        and body.types.field(name) is None
    )


def java_results(body: AnalysedBody, span: Span, exits: Exits, variables: Sequence[Variable]) -> Results:
    """`variables` are those that the code declares or changes for later use."""
    if variables and exits.jumps and is_spelled("finally", body.parsed.code, span):
        raise RefusedError(f"A `finally` may change `{variables[0].name}` after it is returned")
    slots = [Slot(each.name, variable_type(body, each), each) for each in variables]
    void = Type("void", is_java=True)
    if exits.ending is Ending.RETURNS:
        return Results(result_type(body))
    if exits.ending is Ending.CONTINUES:
        return Results(slots[0].type, variables[0]) if len(slots) == 1 else Results(void, members=slots)
    way, is_single = exits.ways[0], len(exits.ways) == 1
    if not slots and (passed_on := _passed_on(body, exits)):
        return passed_on
    if is_single and way.has_value and not slots:
        type = result_type(body)
        if type.is_arithmetic or mark_for(body, type, [(each, each.named_children[0]) for each in way.jumps]):
            return Results(_boxed(type), signal=Signal.VALUE, mark="null")
        return Results(void, signal=Signal.VALUE, mark="null", members=[Slot("value", type)])
    if is_single and slots and not way.has_value and not any(body.bit[each] & way.live for each in variables):
        if len(slots) == 1 and slots[0].type.is_arithmetic:
            return Results(_boxed(slots[0].type), variables[0], Signal.NULL)
        return Results(void, signal=Signal.NULL, members=slots)
    if any(each.has_value for each in exits.ways):
        slots.insert(0, Slot(fresh_name(body, "returned"), result_type(body)))
    return Results(truth_of(body).type, signal=Signal.FLAG if is_single else Signal.OUTCOME, members=slots)


def _passed_on(body: AnalysedBody, exits: Exits) -> Results | None:
    """Where the code always leaves with `false`, `true` or `-1`, its `return` statements stay as they are."""
    way, truth = exits.ways[0], truth_of(body)
    if len(exits.ways) > 1 or not all(map(returns_value, way.jumps)):
        return None
    values = {*way.hidden, *(fixed_result(body, each.named_children[0]) for each in way.jumps)}
    type, value = return_type(body.parsed, body.function.node), values.pop() or ""
    if type == truth.type and value in (truth.true, truth.false):
        mark = truth.of(value == truth.false)
    elif type == Type("int") and value in ("0", "-1"):
        mark = "0" if value == "-1" else "1"
    else:
        return None
    if values or (not way.has_value and value in (truth.false, "0", "1")):
        return None
    signal = Signal.VALUE if way.has_value else Signal.FLAG
    return Results(result_type(body), signal=signal, mark=mark, jump_value=value)


def passed_through(body: AnalysedBody, exits: Exits) -> Results | None:
    """The new function has the old one's result type, and a value that no `return` has means "go on"."""
    way, type = exits.ways[0], result_type(body).unqualified()
    if passed_on := _passed_on(body, exits):
        return passed_on
    values = [(each, each.named_children[0]) for each in way.jumps] if way.has_value else []
    mark = mark_for(body, type, values, way.hidden) if len(exits.ways) == 1 and way.has_value else None
    return Results(type, signal=Signal.VALUE, mark=mark) if mark else None


def _boxed(type: Type) -> Type:
    return Type(_BOXES.get(type.base, type.base.capitalize()), is_java=True) if type.is_arithmetic else type


def c_results(
    body: AnalysedBody, span: Span, exits: Exits, declared: Sequence[Variable], changed: Sequence[Variable]
) -> Results:
    """Any of the `changed` variables could be returned. The others are shared with the new function."""
    if exits.ending is Ending.RETURNS:
        return Results(result_type(body))
    if exits.ending is Ending.SIGNALS:
        results = _signalled(body, exits, changed)
    elif len(declared) > 1 and _can_bind(body, declared):
        members = [Slot(each.name, variable_type(body, each).unqualified(), each) for each in declared]
        return Results(Type("void"), members=members)
    else:
        spelled = [each.variable for each in body.accesses_in(span) if each.setting & SPELLED]
        preferred = [*declared, *(each for each in changed if each in spelled)]
        is_clear = len(declared) == 1 or (not declared and (preferred or len(changed) == 1))
        chosen = (preferred or changed)[0] if is_clear else None
        results = Results(variable_type(body, chosen).unqualified() if chosen else Type("void"), chosen)
    results.outs[:0] = (
        Slot(fresh_name(body, *words_of(each.name), "out"), _assignable(body, each), each)
        for each in declared
        if each is not results.variable
    )
    if len({each.name for each in results.outs}) < len(results.outs):
        raise RefusedError("Two of the code's results would have the same name")
    return results


def _assignable(body: AnalysedBody, variable: Variable) -> Type:
    type = variable_type(body, variable)
    # Without `const`, C++ might choose other overloads for the later uses.
    is_fixed = type.is_const and body.language is Language.CPP and not _is_only_computed_with(body, variable)
    if is_fixed or body.types.resolved(type.unqualified()).is_const:
        raise RefusedError(f"`{variable.name}` is a constant, so an out-parameter cannot set it")
    return type.unqualified()


def _is_only_computed_with(body: AnalysedBody, variable: Variable) -> bool:
    return not any(each.is_addressed or each.setting & MEASURED for each in body.accesses_of[variable])


def _can_bind(body: AnalysedBody, variables: Sequence[Variable]) -> bool:
    """Whether `auto [a, b] = …` can declare them. C++17 lets no lambda capture such a name."""
    function = body.function.node
    return (
        body.language is Language.CPP
        and shows_cpp_17(body.parsed)
        and not (function.parent and function.parent.type == "template_declaration")
        and len({variable_type(body, each).is_const for each in variables}) == 1
        and not any(
            use.setting & (CAPTURED | MEASURED) for each in variables for use in body.accesses_of[each]
        )
    )


def _signalled(body: AnalysedBody, exits: Exits, changed: Sequence[Variable]) -> Results:
    way, is_single = exits.ways[0], len(exits.ways) == 1
    results = Results(truth_of(body).type, signal=Signal.FLAG if is_single else Signal.OUTCOME)
    if passed_on := _passed_on(body, exits):
        return passed_on
    if not any(each.has_value for each in exits.ways):
        # In `error = -1; goto fail;` the error code itself can tell the caller to jump.
        for variable in changed if is_single else ():
            type = variable_type(body, variable).unqualified()
            is_code = not body.bit[variable] & exits.live_on_completion and not type.is_pointer
            if is_code and (mark := mark_for(body, type, [(each, variable) for each in way.jumps])):
                return Results(type, variable, Signal.VALUE, mark)
        return results
    type = result_type(body).unqualified()
    meaning = body.types.resolved(type)
    is_plain = body.language is Language.C or body.types.is_scalar(type) or is_plain_value(meaning)
    is_plain = is_plain or body.c.is_status(type)
    if meaning.is_void or meaning.is_reference or meaning.is_const or not is_plain:
        raise RefusedError(f"The code returns a `{type}` on some paths only, and that cannot be handed on")
    if passed := passed_through(body, exits):
        return passed
    values = [(each, each.named_children[0]) for each in way.jumps] if is_single else []
    if (
        values
        and not body.c.is_status(type)
        and _suits_optional(body, meaning)
        and all(each.type != "initializer_list" for _, each in values)
    ):
        return Results(Type(f"std::optional<{type}>"), signal=Signal.VALUE, mark=NO_VALUE)
    results.outs.append(Slot(fresh_name(body, "result"), type))
    return results


def _suits_optional(body: AnalysedBody, type: Type) -> bool:
    """The header of a method that is defined outside its class may not include `<optional>`."""
    return (
        body.language is Language.CPP
        and not type.is_pointer
        and not body.function.signature.scope
        and has_optional(body.parsed)
    )
