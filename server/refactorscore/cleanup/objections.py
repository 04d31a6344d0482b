"""Why a reviewer would turn a helper down, although it is safe.

The longer a part is, the more its removal is worth, so a long one may have a clumsier call.
"""

from __future__ import annotations

from collections.abc import Iterator

from refactorscore.cleanup.costs import MOST_PARAMETERS, outputs_of
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.graph import destination

WORTH_A_FLAW, MIDDLING, LONG = 6, 25, 60
"""In standard lines."""
_SHORT = 10


def is_within_reach(length: float, parameters: int, outputs: int, exits: int) -> bool:
    """Whether the estimates leave hope that there is no objection."""
    is_long = length >= LONG
    return parameters <= MOST_PARAMETERS + 1 + 2 * is_long and outputs <= 3 and exits <= 1 + is_long


def objection(body: AnalysedBody, interface: Interface, length: float) -> str:
    """Empty if there is none."""
    found = (*_to_the_size(body, interface, length), *_to_the_jumps(body, interface, length))
    return next(iter(found), "")


def _to_the_size(body: AnalysedBody, interface: Interface, length: float) -> Iterator[str]:
    count, outputs = interface.parameter_count, outputs_of(body, interface)
    if count > MOST_PARAMETERS + 2 * (length >= LONG) or (count == MOST_PARAMETERS and length < _SHORT):
        yield f"A function for it would need {count} parameters"
    most_results = 1 + (length >= _SHORT and not interface.results.members) + (length >= MIDDLING)
    if outputs > min(most_results, 2) + (length >= LONG):
        yield f"A function for it would have {outputs} results"


def _to_the_jumps(body: AnalysedBody, interface: Interface, length: float) -> Iterator[str]:
    results, ways = interface.results, interface.exits.ways if interface.exits else ()
    if len(ways) > 1 + (length >= LONG):
        yield f"A function for it would have to report {len(ways)} kinds of jump"
    hands_on_value = any(each.variable is None for each in (*results.outs, *results.members))
    if ways and length < LONG and (hands_on_value or results.members or outputs_of(body, interface) > 1):
        yield "A function for it would have to hand back both a value and whether to leave"
    for way in ways:
        label = body.flow.labels.get(way.text.removeprefix("goto").strip(" ;"))
        following = body.sites.step_at(interface.span.end)
        if label and label.offset < interface.span.start:
            yield "A `goto` in it jumps back, which a call would hide"
        elif label and (following is None or following.offset >= destination(label).offset):
            yield "A `goto` in it leads to the end of the code, and would leave a pointless test"
