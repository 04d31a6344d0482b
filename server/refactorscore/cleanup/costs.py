"""What a helper's signature and call cost a reader, in the grade's unit of one plain line of code."""

from __future__ import annotations

from collections.abc import Sequence

from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.results import Signal
from refactorscore.refactor.extract_function.together import Extraction
from refactorscore.semantic.flow.body import AnalysedBody

MOST_PARAMETERS = 6
_PARAMETER_COSTS = (0, 0, 0, 1, 3, 6, 11, 45, 80)
_OUTPUT_COSTS = (0, 1, 12, 30, 60)
_EXIT_COSTS = (0, 7, 34, 70)
_NEW_TYPE_COST = 12
_NULL_SIGNAL_COST = 18
_POINTER_COST = 3
_NEEDLESS_POINTER_COST = 14
_CONSTANT_COST = 10
_LONG = 60
_SHORTEST_WITH_A_SIGNAL = 10


def estimated_cost(length: float, parameters: int, outputs: int, exits: int) -> float:
    """`outputs` are the variables that it hands back, and `exits` the jumps that its caller makes for it."""
    return (
        _rising(_PARAMETER_COSTS, parameters)
        + _rising(_OUTPUT_COSTS, outputs + bool(exits and outputs))
        + _rising(_EXIT_COSTS, exits)
        + 3 * max(parameters + 2 - length, 0)
        + (4 * max(_SHORTEST_WITH_A_SIGNAL - length, 0) if exits or outputs > 1 else 0)
    )


def outputs_of(body: AnalysedBody, interface: Interface) -> int:
    written = {each.variable for each in body.accesses_in(interface.span) if each.kills}
    shared = sum(
        each.variable in written and (each.by_pointer or each.type.is_reference)
        for each in interface.parameters
    )
    results = interface.results
    made = len(results.outs) + len(results.members) + bool(results.variable)
    return shared + made - (results.signal is Signal.VALUE and results.variable is not None)


def objection(body: AnalysedBody, interface: Interface, length: float) -> str:
    """Why a reviewer would turn the helper down, though it is safe. A long one may have a clumsier call."""
    results, exits, count = interface.results, interface.exits, interface.parameter_count
    is_long = length >= _LONG
    outputs, ways = outputs_of(body, interface), exits.ways if exits else ()
    if count > MOST_PARAMETERS + 2 * is_long:
        return f"A function for it would need {count} parameters"
    if outputs > 2 + is_long:
        return f"A function for it would have {outputs} results"
    if len(ways) > 1 + is_long:
        return f"A function for it would have to report {len(ways)} kinds of jump"
    hands_on_value = any(each.variable is None for each in (*results.outs, *results.members))
    if ways and not is_long and (hands_on_value or results.members or outputs > 1):
        return "A function for it would have to hand back both a value and whether to leave"
    labels = body.flow.labels
    targets = (labels.get(each.text.removeprefix("goto").strip(" ;")) for each in ways)
    if any(each and each.offset < interface.span.start for each in targets):
        return "A `goto` in it jumps back, which a call would hide"
    return ""


def is_within_reach(length: float, parameters: int, outputs: int, exits: int) -> bool:
    """Whether the estimates leave hope that there is no `objection`."""
    is_long = length >= _LONG
    return parameters <= MOST_PARAMETERS + 1 + 2 * is_long and outputs <= 3 and exits <= 1 + is_long


def further_cost(extraction: Extraction) -> float:
    """What only shows once the engine has worked the helper out."""
    body, interface = extraction.body, extraction.interface
    results, parameters = interface.results, interface.parameters
    shared = {
        each.variable
        for each in parameters
        if (each.by_pointer or each.type.is_reference)
        and each.type != body.types.of_variable(each.variable)
        and body.c.is_scalar(each.variable)
    }
    changed = {each.variable for each in body.accesses_in(interface.span) if each.writes}
    constants = sum(len(each.variable.name) > 2 and each.variable.name.isupper() for each in parameters)
    is_boxed = results.type.is_java and results.signal in (Signal.NULL, Signal.VALUE)
    return (
        _NEW_TYPE_COST * (bool(results.members) + (results.signal is Signal.OUTCOME))
        + (_NULL_SIGNAL_COST if is_boxed else 0)
        + _POINTER_COST * len(shared)
        + _NEEDLESS_POINTER_COST * len(shared - changed)
        + _CONSTANT_COST * constants
    )


def _rising(costs: Sequence[int], count: int) -> float:
    beyond = count - len(costs) + 1
    return costs[count] if beyond <= 0 else costs[-1] + 40 * beyond
