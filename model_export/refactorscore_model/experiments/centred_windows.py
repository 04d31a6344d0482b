"""The paper's windows: centred on a deleted span, or drawn from the same file's unchanged parts."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from refactorscore.model.readers import Reader
from refactorscore.model.windows import Window
from refactorscore_model.dataset import Example
from refactorscore_model.encoding import encode_example

POSITIVE_SHARE = 0.22
_SPANS_PER_FILE = 2
_TRIES_PER_FILE = 24


@dataclass(frozen=True)
class Labelled:
    window: Window
    changed: NDArray[np.bool_]
    """One a subtoken."""


def draw_windows(examples: Iterable[Example], reader: Reader) -> list[Labelled]:
    chance = random.Random(0)
    drawn = [each for example in examples for each in _of_file(example, reader, chance)]
    positive, negative = (
        [each for each in drawn if each.changed.any() == wanted] for wanted in (True, False)
    )
    total = min(len(positive) / POSITIVE_SHARE, len(negative) / (1 - POSITIVE_SHARE))
    chosen = chance.sample(positive, int(total * POSITIVE_SHARE))
    return chosen + chance.sample(negative, int(total * (1 - POSITIVE_SHARE)))


def _of_file(example: Example, reader: Reader, chance: random.Random) -> Iterator[Labelled]:
    encoded = encode_example(reader, example)
    ids, lengths, features = map(np.concatenate, zip(*encoded.windows, strict=True))
    changed = np.isin(encoded.row_lines, example.refactor)
    before = np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))
    half = (reader.window_tokens - 2) // 2

    def around(middle: int) -> Labelled:
        rows = slice(
            np.searchsorted(before, middle - half), np.searchsorted(before, middle + half, "right") - 1
        )
        window = Window(ids[before[rows.start] : before[rows.stop]], lengths[rows], features[rows])
        return Labelled(window, np.repeat(changed[rows], lengths[rows]))

    spans = np.flatnonzero(np.diff(changed, prepend=False, append=False)).reshape(-1, 2).tolist()
    positive = chance.sample(spans, min(len(spans), _SPANS_PER_FILE))
    yield from (around((before[start] + before[end]) // 2) for start, end in positive)
    tries = min(_TRIES_PER_FILE, before[-1] // half)
    candidates = (around(chance.randrange(before[-1])) for _ in range(tries))
    yield from (each for each in candidates if not each.changed.any())
