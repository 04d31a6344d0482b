"""What a helper's signature and call cost a reader, in the grade's unit of one plain line of code."""

from __future__ import annotations

import re
from collections.abc import Sequence

from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.results import Signal
from refactorscore.refactor.extract_function.together import Extraction
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.variables import Variable
from refactorscore.syntax.languages import Language
from refactorscore.syntax.tokens import is_spelled

MOST_PARAMETERS = 6
_PARAMETER_COSTS = (0, 0, 0, 1, 3, 8, 18, 45, 80)
_OUTPUT_COSTS = (0, 1, 12, 30, 60)
_EXIT_COSTS = (0, 7, 34, 70)
_NEW_TYPE_COST = 12
_POINTER_COST = 5
_PROTOTYPE_COST = 12
_SHORTEST_WITH_A_SIGNAL = 10


def estimated_cost(length: float, parameters: int, outputs: int, exits: int) -> float:
    """`outputs` are the variables that it hands back, and `exits` the jumps that its caller makes for it."""
    return (
        _rising(_PARAMETER_COSTS, parameters)
        + _rising(_OUTPUT_COSTS, outputs + bool(exits and outputs))
        + _rising(_EXIT_COSTS, exits)
        + 3 * max(2 * parameters + 1 - length, 0)
        + (4 * max(_SHORTEST_WITH_A_SIGNAL - length, 0) if exits or outputs > 1 else 0)
    )


def outputs_of(body: AnalysedBody, interface: Interface) -> int:
    """The variables to which it gives a new value for its caller. An object that it works on is none."""
    code = body.parsed.lexed.skeleton[slice(*interface.span)]
    scalars = shared_scalars(body, interface)
    changed = {each.variable for each in body.accesses_in(interface.span) if each.writes}
    shared = sum(
        variable in changed
        and (variable in scalars or bool(re.search(rb"(?<![\w.>])%b ?=[^=]" % variable.name.encode(), code)))
        for variable, type, by_pointer in interface.parameters
        if by_pointer or type.is_reference
    )
    results = interface.results
    made = len(results.outs) + len(results.members) + bool(results.variable)
    return shared + made - (results.signal is Signal.VALUE and results.variable is not None)


def shared_scalars(body: AnalysedBody, interface: Interface) -> list[Variable]:
    """The numbers and pointers that it takes by address, where the old function had their value."""
    return [
        variable
        for variable, type, by_pointer in interface.parameters
        if (by_pointer or type.is_reference)
        and type != body.types.of_variable(variable)
        and body.c.is_scalar(variable)
    ]


def further_cost(extraction: Extraction) -> float:
    """What only shows once the engine has worked the helper out."""
    body, interface = extraction.body, extraction.interface
    results = interface.results
    needs_prototype = body.language is Language.C and is_spelled(
        body.function.name, body.parsed.code, interface.span
    )
    return (
        _NEW_TYPE_COST * (bool(results.members) + (results.signal is Signal.OUTCOME))
        + (_PROTOTYPE_COST if needs_prototype else 0)
        + _POINTER_COST * len(shared_scalars(body, interface))
    )


def _rising(costs: Sequence[int], count: int) -> float:
    beyond = count - len(costs) + 1
    return costs[count] if beyond <= 0 else costs[-1] + 40 * beyond
