"""What the model knows about a line beyond its subtokens.

Every feature is a coarse bucket. Most edits move no distant line into another bucket, so the other
windows keep their inputs and their cached scores.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from refactorscore.model.lines import LineKind, Lines, name_hash
from refactorscore.model.outline import Block, BlockKind
from refactorscore.model.repeats import (
    Numbers,
    copies,
    most_of_runs,
    repeats,
    run_repeats,
    stretch_lengths,
    sums_before,
)

_EXACT = tuple(range(1, len(BlockKind)))
_SIZES = (1, 3, 5, 8, 13, 21, 34, 55, 90, 150, 300)
_DISTANCES = (1, 2, 3, 4, 6, 9)
_USES = (1, 2, 3, 4, 6, 10, 20)
_PERCENTS = (1, 20, 40, 60, 80, 99)
_EDGES: Mapping[str, Sequence[int]] = {
    "kind": _EXACT[: LineKind.CODE],
    "length": (2, 3, 4, 5, 6, 8, 10, 12, 14, 17, 20, 25, 32, 64),
    "blank_neighbours": _EXACT[:3],
    "depth": _EXACT[:8],
    "block_kind": _EXACT,
    "block_size": _SIZES,
    "opened_kind": _EXACT,
    "opened_size": _SIZES,
    "function_size": _SIZES,
    "function_branches": (1, 2, 4, 7, 12, 20, 40),
    "from_function_start": _DISTANCES,
    "to_function_end": _DISTANCES,
    "copies": (1, 2, 3, 6),
    "run_copies": (1, 2, 3),
    "similar_runs": (1, 2, 5),
    "characters": (3, 8, 12, 16, 20, 25, 30, 36, 43, 50, 58, 68, 80, 100),
    "paragraph_size": _SIZES[:8],
    "statement_size": _SIZES,
    "function_place": (1, 25, 50, 75),
    "file_place": (10, 25, 50, 75, 90),
    "function_rank": (1, 2, 3, 5, 9, 17),
    "copy_length": (1, 4, 6, 9, 14, 25),
    "copy_distance": (1, 8, 30, 120),
    "names": _EXACT[:6],
    "rarest_name": _USES,
    "commonest_name": (1, 2, 4, 8, 16, 40),
    "call_uses": _USES,
    "own_call_uses": _USES,
    "function_uses": _USES,
    "function_own_calls": (1, 2, 4, 8),
    "file_first_names": _EXACT[:3],
    "first_names": _EXACT[:4],
    "last_names": _EXACT[:3],
    "open_names": (1, 2, 3, 5, 7, 10, 14, 20, 30),
    "pair_copies": _USES,
    "line_echo": _PERCENTS,
    "near_echo": _PERCENTS,
    "function_echo": _PERCENTS,
    "function_novelty": (1, 10, 20, 30, 45, 60),
}
FEATURES = tuple(_EDGES)
TOP_BUCKETS = tuple(map(len, _EDGES.values()))
_TABLES = {
    name: np.searchsorted(edges, np.arange(edges[-1] + 1), side="right").astype(np.uint8)
    for name, edges in _EDGES.items()
}
_RUN_LINES = 3
_RUN_NAMES = 4
_NEAR_LINES = 4


def line_features(lines: Lines, blocks: Sequence[Block], starts: Sequence[int] = (0,)) -> NDArray[np.uint8]:
    """One row a line, one column for each of FEATURES.

    The lines may be of several texts, with a blank line between them; `starts` has the first of each. They
    get what each text would get alone, but NumPy's cost for a call is paid once.
    """
    structure = _Structure(lines, blocks, starts)
    columns: dict[str, NDArray[np.integer]] = {
        "kind": lines.kinds,
        "length": lines.token_counts,
        "characters": lines.characters,
        "blank_neighbours": lines.blank_neighbours,
        **structure.columns(),
        **_repetition(lines, structure.text),
        **_names(lines, structure),
    }
    return np.stack([table.take(columns[name], mode="clip") for name, table in _TABLES.items()], axis=1)


class _Structure:
    """Block 0 stands for "none". Outside functions, sizes would tie every window to the whole file."""

    def __init__(self, lines: Lines, blocks: Sequence[Block], starts: Sequence[int]) -> None:
        table = [(BlockKind.FILE, 0, 0, 0), *((b.kind, b.first_line, b.last_line, b.depth) for b in blocks)]
        self.kind, self.first, self.last, self.depth = np.array(table, np.int64).T
        self.inner, self.opened, self.function, self.statement = np.zeros((4, len(lines.kinds)), np.int64)
        self.names = np.zeros(len(table), np.uint32)
        for number, block in enumerate(blocks, 1):
            if block.depth:
                self.inner[block.open_line + 1 : block.last_line + 1] = number
            if block.depth == 2:
                self.statement[block.first_line : block.last_line + 1] = number
            if block.kind is BlockKind.FUNCTION:
                self.function[block.first_line : block.last_line + 1] = number
                self.names[number] = name_hash(block.name)
            if not self.opened[block.first_line]:
                self.opened[block.first_line : block.open_line + 1] = number
        self.lines = lines
        self.bounds = np.array([*starts, len(lines.kinds)])
        self.text = np.repeat(np.arange(len(starts)), np.diff(self.bounds))
        self.text_of_block = np.searchsorted(starts, self.first, "right") - 1

    def function_sums(self, values: NDArray[np.integer]) -> Numbers:
        """For each line, the sum over its function."""
        sums: Numbers = np.bincount(self.function, values).astype(np.int64)
        sums[0] = 0
        return sums[self.function]

    def columns(self) -> dict[str, Numbers]:
        lines, function, in_function = self.lines, self.function, self.function > 0
        code_before = sums_before(lines.kinds > LineKind.COMMENT)
        size = (code_before[self.last + 1] - code_before[self.first]) * (self.depth > 0)
        start = code_before[self.first[function]]
        done = (code_before[:-1] - start + 1) * in_function
        keys = _within(self.text_of_block, size)
        sizes = np.sort(keys[self.kind == BlockKind.FUNCTION])
        larger = np.searchsorted(sizes, _within(self.text_of_block + 1, 0)) - np.searchsorted(
            sizes, keys, "right"
        )
        text_start, text_end = code_before[self.bounds][np.stack((self.text, self.text + 1))]
        place = np.where(in_function, start, code_before[:-1]) - text_start
        visible = lines.kinds != LineKind.SUPPRESSION
        paragraph = np.zeros_like(function)
        paragraph[visible] = stretch_lengths(lines.kinds[visible] != LineKind.BLANK, self.text[visible])
        return {
            "depth": self.depth[self.inner],
            "block_kind": self.kind[self.inner],
            "block_size": size[self.inner],
            "opened_kind": self.kind[self.opened],
            "opened_size": size[self.opened],
            "statement_size": size[self.statement],
            "paragraph_size": paragraph,
            "function_size": size[function],
            "function_branches": self.function_sums(lines.branches) + in_function,
            "from_function_start": done,
            "to_function_end": (code_before[self.last[function] + 1] - code_before[1:] + 1) * in_function,
            "function_place": 100 * done // np.maximum(size[function], 1) + in_function,
            "file_place": 100 * place // np.maximum(text_end - text_start, 1),
            "function_rank": (larger + 1)[function] * in_function,
        }


def _repetition(lines: Lines, text_of_line: Numbers) -> dict[str, Numbers]:
    worded = lines.kinds > LineKind.PUNCTUATION
    hashes, texts = lines.text_hashes[worded], text_of_line[worded]
    runs = run_repeats(hashes, _RUN_LINES, texts)
    run_copies = most_of_runs(runs.counts, _RUN_LINES, len(texts))
    gaps = np.abs(np.stack((runs.previous, runs.following)) - np.arange(len(runs.counts)))
    nearest = np.where(gaps.min(0) > 0, gaps.min(0), gaps.max(0))
    columns = {
        "copies": repeats(hashes, texts).counts,
        "run_copies": run_copies,
        "similar_runs": copies(lines.shape_hashes[worded], _RUN_LINES, texts),
        "copy_length": stretch_lengths(run_copies > 1, texts),
        "copy_distance": most_of_runs(nearest, _RUN_LINES, len(texts)),
    }
    return {name: _spread(values, worded) for name, values in columns.items()}


def _names(lines: Lines, structure: _Structure) -> dict[str, Numbers]:
    names, is_call = lines.names & ~np.uint32(1), lines.names & 1 == 1
    texts = np.repeat(structure.text, lines.name_counts)
    uses, previous, following = repeats(names, texts)
    named, before = lines.name_counts > 0, sums_before(lines.name_counts)
    function = np.repeat(structure.function, lines.name_counts)
    places = np.arange(len(names))

    def by_line(combine: np.ufunc, values: NDArray[np.integer | np.bool_]) -> Numbers:
        return _spread(combine.reduceat(values, before[:-1][named], dtype=np.int64), named)

    seen = (previous < places) & (function[previous] == function) & (function > 0)
    used_again = (following > places) & (function[following] == function) & (function > 0)
    opened, closed = by_line(np.add, used_again & ~seen), by_line(np.add, seen & ~used_again)
    keys, function_keys = _within(texts, names), _within(structure.text_of_block, structure.names)
    defined, ordered = np.sort(function_keys), np.sort(keys)
    own_call = is_call & (defined.take(np.searchsorted(defined, keys), mode="clip") == keys)
    function_uses = np.searchsorted(ordered, function_keys, "right") - np.searchsorted(ordered, function_keys)
    echoed = by_line(np.add, copies(names, _RUN_NAMES, texts) > 1)
    function_names = np.maximum(structure.function_sums(lines.name_counts), 1)
    near_echoed, near_names = (
        _spread(_near_sums(each[named], structure.text[named]), named) for each in (echoed, lines.name_counts)
    )
    return {
        "names": lines.name_counts,
        "rarest_name": by_line(np.minimum, uses),
        "commonest_name": by_line(np.maximum, uses),
        "call_uses": by_line(np.maximum, uses * is_call),
        "own_call_uses": by_line(np.maximum, uses * own_call),
        "function_uses": function_uses[structure.function],
        "function_own_calls": structure.function_sums(by_line(np.add, own_call)),
        "file_first_names": by_line(np.add, previous == places),
        "first_names": opened,
        "last_names": closed,
        "open_names": sums_before(opened - closed)[:-1],
        "pair_copies": by_line(np.maximum, copies(names, 2, texts)),
        "line_echo": 100 * echoed // np.maximum(lines.name_counts, 1),
        "near_echo": 100 * near_echoed // np.maximum(near_names, 1),
        "function_echo": 100 * structure.function_sums(echoed) // function_names,
        "function_novelty": 100 * structure.function_sums(by_line(np.add, uses <= 2)) // function_names,
    }


def _within(texts: Numbers, values: NDArray[np.integer] | int) -> Numbers:
    """Keys that order values by their text first."""
    keys: Numbers = (texts << 32) + values
    return keys


def _near_sums(values: Numbers, texts: Numbers) -> Numbers:
    sums, places = sums_before(values), np.arange(len(values))
    start = np.maximum(places - _NEAR_LINES, np.searchsorted(texts, texts))
    end = np.minimum(places + _NEAR_LINES + 1, np.searchsorted(texts, texts, "right"))
    near: Numbers = sums[end] - sums[start]
    return near


def _spread(values: Numbers, where: NDArray[np.bool_]) -> Numbers:
    spread = np.zeros(len(where), np.int64)
    spread[where] = values
    return spread
