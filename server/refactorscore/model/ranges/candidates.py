"""The runs of sibling statements in a function that could be a step of their own."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from tree_sitter import Node

from refactorscore.model.ranges.pairs import declares_guard, parts_a_pair
from refactorscore.model.ranges.words import Words, count_within, offsets_of
from refactorscore.model.repeats import Numbers, sums_before
from refactorscore.semantic.flow.graph import Flow
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function

FEWEST_STATEMENTS = 3
"""Those inside a branch or loop count too."""
_FEWEST_LINES = 3
_LARGEST_SHARE = 0.9
"""Moving more of a function than this only renames it."""
_MOST_CUTS_IN_A_RUN = 40
"""This keeps a ranking within a keystroke's time, however long the function is."""
_BLANK_LINE = re.compile(rb"\n[ \t\r]*\n")
_BARE_JUMP = re.compile(rb"(?:break|continue|goto)\b|return\s*;")
_ELSE = re.compile(rb"\belse\s*$")


class Candidates:
    """The statements of all runs stand in one list. A candidate is a `first` and a `last` place in it."""

    def __init__(self, parsed: ParsedFile, function: Function) -> None:
        self.parsed, self.function = parsed, function
        self.flow = Flow(parsed, function.body)
        self.words = Words(parsed, function.body_span)
        self.runs = self.flow.runs
        self.nodes = [node for run in self.runs for node in run]
        self.statement_starts = offsets_of(node.start_byte for node in self.nodes)
        self.statement_ends = offsets_of(node.end_byte for node in self.nodes)
        lengths = offsets_of(map(len, self.runs))
        self.run_of = np.repeat(np.arange(len(lengths)), lengths)
        self.run_last = np.cumsum(lengths) - 1
        self.run_first = self.run_last - lengths + 1
        gaps = [gap for run in self.runs for gap in self._gaps_before(run)]
        self.follows_blank_line = np.array([bool(_BLANK_LINE.search(gap)) for gap in gaps], np.bool_)
        self.follows_comment = np.array([b"/" in gap.partition(b"\n")[2] for gap in gaps], np.bool_)
        first, last = np.concatenate([np.zeros((2, 0), np.int64), *self._pairs()], axis=1)
        kept = self._are_steps(first, last)
        self.first: Numbers = first[kept]
        self.last: Numbers = last[kept]
        self.starts, self.ends = self.statement_starts[self.first], self.statement_ends[self.last]

    def __len__(self) -> int:
        return len(self.first)

    def count(self, offsets: Numbers) -> Numbers:
        """How many of the sorted `offsets` lie in each candidate."""
        return count_within(offsets, self.starts, self.ends)

    def statements_within(self, starts: Numbers, ends: Numbers) -> Numbers:
        listed = count_within(np.sort(self.statement_starts), starts, ends)
        # The statements in a lambda are not listed, but their semicolons tell of them.
        semicolons, loops = self.words.characters(b";"), self.words.keywords(b"for")
        counts: Numbers = np.maximum(
            listed, count_within(semicolons, starts, ends) - 2 * count_within(loops, starts, ends)
        )
        return counts

    def _gaps_before(self, run: Sequence[Node]) -> Iterator[bytes]:
        before = run[0].prev_sibling
        previous_end = before.end_byte if before else run[0].start_byte
        for node in run:
            yield self.parsed.lexed.source[previous_end : node.start_byte]
            previous_end = node.end_byte

    def _pairs(self) -> Iterator[Numbers]:
        code, opens_paragraph = self.parsed.code, self.follows_blank_line | self.follows_comment
        for run, first in zip(self.runs, self.run_first.tolist(), strict=True):
            start, count = run[0].start_byte, len(run)
            # Half a chain of alternatives is no step of its own.
            if run[0].type == "if_statement" and _ELSE.search(code, max(start - 80, 0), start):
                continue
            while count and _BARE_JUMP.match(code, run[count - 1].start_byte):
                count -= 1
            if count <= _MOST_CUTS_IN_A_RUN:
                yield first + _all_runs(count)
                continue
            inner = np.arange(1, count)
            order = np.lexsort((inner % (count // _MOST_CUTS_IN_A_RUN + 1), ~opens_paragraph[first + inner]))
            cuts = np.sort(np.append(inner[order[: _MOST_CUTS_IN_A_RUN - 1]], (0, count)))
            opening, closing = _all_runs(len(cuts) - 1)
            yield first + np.stack((cuts[opening], cuts[closing + 1] - 1))

    def _are_steps(self, first: Numbers, last: Numbers) -> Numbers:
        starts, ends = self.statement_starts[first], self.statement_ends[last]
        lines = count_within(self.words.lines, starts, ends)
        return np.flatnonzero(
            (self.statements_within(starts, ends) >= FEWEST_STATEMENTS)
            & (lines >= _FEWEST_LINES)
            & (lines <= _LARGEST_SHARE * len(self.words.lines))
            & ~parts_a_pair(self.words, starts, ends)
            & ~self._ends_guard_early(first, last)
        )

    def _ends_guard_early(self, first: Numbers, last: Numbers) -> NDArray[np.bool_]:
        is_cpp, code = self.parsed.language is Language.CPP, self.words.code
        guards = [
            is_cpp and node.type == "declaration" and declares_guard(code, node.start_byte)
            for node in self.nodes
        ]
        before = sums_before(np.array(guards, np.bool_))
        return np.asarray((before[last + 1] > before[first]) & (last < self.run_last[self.run_of[last]]))


@lru_cache(maxsize=_MOST_CUTS_IN_A_RUN + 1)
def _all_runs(count: int) -> Numbers:
    """The first and last place of every run among `count` items."""
    return np.stack(np.triu_indices(count))
