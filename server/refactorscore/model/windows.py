"""Cuts a file's subtokens into the windows that the model reads."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from refactorscore.model.lines import LineKind, Lines
from refactorscore.model.repeats import sums_before

WINDOW_TOKENS = 512
WINDOW_ROWS = 96
ROW_TOKENS = 64
"""A row is a non-blank line, or a piece of this size of a longer one."""


class Window(NamedTuple):
    token_ids: NDArray[np.unsignedinteger]
    row_lengths: NDArray[np.uint8]
    row_features: NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class EncodedFile:
    """Or one section of a file."""

    lines: Lines
    row_lines: NDArray[np.int64]
    """The line of each row, over all windows in order."""
    windows: list[Window]


def cut_windows(
    lines: Lines, features: NDArray[np.uint8], in_function: NDArray[np.bool_], most_tokens: int
) -> EncodedFile:
    rows_per_line = -(-lines.token_counts // ROW_TOKENS)
    row_lines = np.repeat(np.arange(len(rows_per_line)), rows_per_line)
    piece = places_in_runs(rows_per_line)
    lengths = np.minimum(lines.token_counts[row_lines] - piece * ROW_TOKENS, ROW_TOKENS).astype(np.uint8)
    features = features[row_lines]
    tokens_before = [0, *np.cumsum(lengths, dtype=np.int64).tolist()]

    if 0 < len(lengths) <= WINDOW_ROWS and tokens_before[-1] <= most_tokens:
        cuts = [0, len(lengths)]
    else:
        after_blank = (lines.blank_neighbours[row_lines] % 2 == 1) & (piece == 0)
        hashes = lines.text_hashes[row_lines]
        awkwardness = np.where(after_blank, in_function[row_lines], 2).astype(np.int64) << 32
        cuts = _cuts(tokens_before, awkwardness + (hashes ^ (np.roll(hashes, 1) >> 1)), most_tokens)
    windows = [
        Window(
            lines.token_ids[tokens_before[start] : tokens_before[end]],
            lengths[start:end],
            features[start:end],
        )
        for start, end in pairwise(cuts)
    ]
    return EncodedFile(lines, row_lines, windows)


def _cuts(tokens_before: Sequence[int], cost: NDArray[np.int64], most_tokens: int) -> list[int]:
    """Each cut is the cheapest in reach. Costs follow content, so cuts line up again after an edit."""
    cuts = [0]
    while (start := cuts[-1]) < len(cost):
        last = min(bisect_right(tokens_before, tokens_before[start] + most_tokens) - 1, start + WINDOW_ROWS)
        first = min(
            bisect_left(tokens_before, tokens_before[start] + most_tokens // 2), start + WINDOW_ROWS // 2
        )
        cuts.append(last if last == len(cost) else first + int(cost[first : last + 1].argmin()))
    return cuts


def data_windows(encoded: EncodedFile) -> NDArray[np.bool_]:
    """Which windows lie wholly inside a table of numbers or strings. There is nothing to refactor there."""
    lines, rows = encoded.lines, encoded.row_lines
    is_data = (lines.kinds[rows] == LineKind.CODE) & (lines.name_counts[rows] == 0)
    bounds = sums_before(np.array([len(window.row_lengths) for window in encoded.windows], np.int64))
    others: NDArray[np.bool_] = np.diff(sums_before(~is_data)[bounds]) > 0
    return ~others


def token_rows(windows: Sequence[Window]) -> NDArray[np.int64]:
    """A padded batch of each subtoken's row. Padding has row -1."""
    row_counts = np.array([len(window.row_lengths) for window in windows])
    rows = np.repeat(places_in_runs(row_counts), np.concatenate([window.row_lengths for window in windows]))
    return padded(rows, np.array([len(window.token_ids) for window in windows]), -1)


def places_in_runs(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """[2, 3] gives [0, 1, 0, 1, 2]."""
    places: NDArray[np.int64] = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return places


def padded(values: NDArray[np.integer], counts: NDArray[np.int64], padding: int) -> NDArray[np.int64]:
    if len(counts) == 1:
        return values[None].astype(np.int64)
    batch = np.full((len(counts), counts.max(), *values.shape[1:]), padding, np.int64)
    batch[np.arange(counts.max()) < counts[:, None]] = values
    return batch
