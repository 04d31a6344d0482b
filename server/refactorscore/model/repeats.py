"""Which items of a sequence stand in it more than once, alone or in runs.

`texts` numbers the text that each item is from, in rising order. Items of different texts are never equal.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
_MIXER = np.uint32(0x9E3779B1)


class Repeats(NamedTuple):
    """One entry an item."""

    counts: Numbers
    previous: Numbers
    """Where the nearest equal item before it is; its own place if there is none."""
    following: Numbers


def repeats(hashes: NDArray[np.uint32], texts: Numbers) -> Repeats:
    places = np.arange(len(hashes))
    # Sorting values is several times faster than a stable argsort.
    ordered = np.sort(hashes.astype(np.int64) << 31 | places)
    order, keys = ordered & (1 << 31) - 1, ordered >> 31
    ordered_texts = texts[order]
    continues = (keys[1:] == keys[:-1]) & (ordered_texts[1:] == ordered_texts[:-1])
    sizes = np.diff(np.flatnonzero(np.concatenate(([True], ~continues, [True]))))
    counts, previous, following = np.empty_like(places), places.copy(), places.copy()
    counts[order] = np.repeat(sizes, sizes)[: len(order)]
    earlier, later = order[:-1][continues], order[1:][continues]
    previous[later], following[earlier] = earlier, later
    return Repeats(counts, previous, following)


def run_hashes(hashes: NDArray[np.uint32], run: int) -> NDArray[np.uint32]:
    """Of the run that starts at each item. The last items start none."""
    starts = max(len(hashes) - run + 1, 0)
    keys = np.zeros(starts, np.uint32)
    for step in range(run):
        keys = (keys ^ keys >> 15) * _MIXER + hashes[step : step + starts]
    return keys


def run_repeats(hashes: NDArray[np.uint32], run: int, texts: Numbers) -> Repeats:
    """Of the run that starts at each item. One that reaches into the next text has a count of 0."""
    keys = run_hashes(hashes, run)
    is_whole = texts[: len(keys)] == texts[run - 1 :]
    found = repeats(keys, np.where(is_whole, texts[: len(keys)], -1 - np.arange(len(keys))))
    return found._replace(counts=found.counts * is_whole)


def most_of_runs(values: Numbers, run: int, items: int) -> Numbers:
    """For each item, the largest value of the runs that hold it."""
    most = np.zeros(items, np.int64)
    for step in range(run):
        covered = most[step : step + len(values)]
        np.maximum(covered, values, out=covered)
    return most


def copies(hashes: NDArray[np.uint32], run: int, texts: Numbers) -> Numbers:
    """For each item, how often the most repeated run around it stands in its text."""
    return most_of_runs(run_repeats(hashes, run, texts).counts, run, len(hashes))


def stretch_lengths(marked: NDArray[np.bool_], texts: Numbers) -> Numbers:
    """[1, 1, 0, 1] gives [2, 2, 0, 1]."""
    stretch = np.cumsum(~marked) + texts
    lengths: Numbers = np.bincount(stretch, marked).astype(np.int64)[stretch] * marked
    return lengths


def sums_before(values: NDArray[np.integer | np.bool_]) -> Numbers:
    """[2, 3] gives [0, 2, 5]."""
    sums = np.zeros(len(values) + 1, np.int64)
    np.cumsum(values, out=sums[1:], dtype=np.int64)
    return sums
