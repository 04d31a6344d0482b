"""Which local variables each candidate needs, and which it leaves for the rest of its function.

This follows the order of the text and knows no types, so that thousands of ranges take milliseconds.
Extract Function does the exact analysis for the few that it is asked about.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from refactorscore.model.ranges.candidates import Candidates
from refactorscore.model.ranges.words import offsets_of
from refactorscore.model.repeats import sums_before
from refactorscore.semantic.names.scopes import scopes_of
from refactorscore.semantic.names.variables import Variable, VariableKind

Table = NDArray[np.bool_]
"""A row for each candidate, and a column for each variable."""

_STORED = (VariableKind.PARAMETER, VariableKind.LOCAL, VariableKind.PATTERN)
_FOLLOWING = re.compile(
    rb"\s*+(?:(=)(?!=)|([-+*/%&|^]=|<<=|>>>?=|\+\+|--)|((?>(?:(?:\.|->)\w++|\[[^\];]*+\])+)\s*+(?:[-+|&]?=(?!=)|\()))?"
)
_PART = re.compile(rb"[.[]|->")
_ADDRESS = re.compile(rb"[(,=]\s?&$")


class _Use(IntEnum):
    READS = 0
    CHANGES_PART = 1
    """It sets a member or an element, or calls a method."""
    UPDATES = 2
    REPLACES = 3
    DECLARES = 4
    """Without a value."""


class VariableFlow:
    def __init__(self, candidates: Candidates) -> None:
        parsed, function = candidates.parsed, candidates.function
        outermost = parsed.outermost_function_at(function.span.start) or function
        self.variables = [
            each for each in scopes_of(parsed, outermost.node).variables if each.kind in _STORED
        ]
        # Each variable has a stretch of its own on one axis, so that one search serves them all.
        stretch = outermost.span.end + 1
        origins = np.arange(len(self.variables)) * stretch
        events = sorted(
            (origin + offset, use)
            for origin, variable in zip(origins.tolist(), self.variables, strict=True)
            for offset, use in _uses(variable, parsed.code)
        )
        places = offsets_of(place for place, _ in events)
        uses = offsets_of((*(use for _, use in events), _Use.READS))

        def next_events(offsets: NDArray[np.int64]) -> NDArray[np.int32]:
            return np.searchsorted(places, offsets[:, None] + origins).astype(np.int32)

        starts, ends = candidates.statement_starts, candidates.statement_ends
        entry, leaving = next_events(starts)[candidates.first], next_events(ends)[candidates.last]
        declaration, final = np.searchsorted(places, origins), np.searchsorted(places, origins + stretch)

        def holds(marked: NDArray[np.bool_]) -> Table:
            before = sums_before(marked).astype(np.int32)
            return before[leaving] > before[entry]

        self.used: Table = leaving > entry
        self.declared: Table = self.used & (entry == declaration)
        reads, writes = uses < _Use.REPLACES, (uses == _Use.UPDATES) | (uses == _Use.REPLACES)
        self.inputs: Table = ~self.declared & holds(reads) & reads[entry]
        self.changed: Table = ~self.declared & holds(uses == _Use.CHANGES_PART)
        self.is_used_later: Table = leaving < final
        reads_before = sums_before(reads).astype(np.int32)
        is_read_later = (reads_before[final] > reads_before[leaving]) & (reads[leaving] | self.declared)
        # In a loop, what stands before the range also comes after it.
        loop = next_events(_loop_starts(candidates))[candidates.first]
        comes_round = (declaration < loop) & (reads_before[leaving] > reads_before[loop]) & reads[loop]
        is_looped = (_loop_starts(candidates) < starts)[candidates.first, None]
        self.outputs: Table = holds(writes) & (is_read_later | (comes_round & is_looped))
        self.handed_back: Table = self.declared & self.is_used_later
        self.is_parameter = np.array(
            [each.kind is VariableKind.PARAMETER for each in self.variables], np.bool_
        )
        previous = next_events(starts)[np.maximum(candidates.first - 1, 0)]
        is_first = candidates.first == candidates.run_first[candidates.run_of[candidates.first]]
        self.just_declared: Table = ~is_first[:, None] & (previous == declaration) & (entry > previous)
        """By the statement before the candidate."""

    def names(self, row: NDArray[np.bool_]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.variables[place].name for place in np.flatnonzero(row)))


def _uses(variable: Variable, code: bytes) -> Iterator[tuple[int, _Use]]:
    in_statement = variable.declaration.type in ("declaration", "local_variable_declaration")
    is_blank = in_statement and variable.value is None
    yield variable.name_node.start_byte, _Use.DECLARES if is_blank else _Use.REPLACES
    for node in variable.uses:
        start, end = node.byte_range
        following = _FOLLOWING.match(code, end)
        kind, before = following and following.lastindex, code[max(start - 3, 0) : start]
        is_addressed = _ADDRESS.search(before)
        if kind == 1 and not before.endswith(b"*"):
            # The value is worked out first, so in `x = x + 1` the read comes before the write.
            yield max((node.parent or node).end_byte - 1, start), _Use.REPLACES
        elif kind == 3 or (kind and before.endswith(b"*")) or (is_addressed and _PART.match(code, end)):
            yield start, _Use.CHANGES_PART
        elif is_addressed:
            yield start, _Use.REPLACES if is_blank else _Use.UPDATES
        else:
            yield start, _Use.UPDATES if kind or before.endswith((b"++", b"--")) else _Use.READS
        is_blank = False


def _loop_starts(candidates: Candidates) -> NDArray[np.int64]:
    """For each statement, where the innermost loop around it starts, or else where it starts itself."""
    starts = candidates.statement_starts
    found = starts.copy()
    for start, end in sorted(candidates.flow.loops):
        found[(start < starts) & (starts < end)] = start
    return found
