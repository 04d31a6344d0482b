"""Each function that was split, as its candidates and how far they agree with what was really extracted."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from refactorscore.analysis.grading.measures import measure
from refactorscore.model.ranges.features import Evidence
from refactorscore.model.ranges.ranker import MATCHING_OVERLAP, Described, overlaps
from refactorscore.model.ranges.words import Words
from refactorscore.model.repeats import Numbers
from refactorscore.model.scorer import Scorer
from refactorscore.smells.body import Body
from refactorscore.text.snapshot import Span
from refactorscore_model.split_functions import SplitFunction


class CandidateList(NamedTuple):
    features: NDArray[np.float16]
    lines: Numbers
    overlaps: NDArray[np.float64]
    """With the nearest real range."""

    @property
    def has_match(self) -> bool:
        return bool(self.overlaps.max() >= MATCHING_OVERLAP)


def candidate_lists(functions: Iterable[SplitFunction], scorer: Scorer) -> Iterator[CandidateList]:
    for split in functions:
        if (alone := split.alone()) is None:
            continue
        parsed, function, ranges = alone
        measures = measure(Body(parsed, function))
        # Without its file's macros a function can parse otherwise, and its steps are then not the same.
        if measures.text != split.text:
            continue
        (chances,) = scorer.score_functions([split.text])
        assert chances is not None
        high_chance = scorer.bundle.manifest.thresholds.extract or 1
        evidence = Evidence(measures.step_offsets, chances / high_chance, frozenset(split.repeated_steps))
        if described := Described.of(parsed, function, evidence):
            agreement = overlaps(described.lines, code_lines(described.candidates.words, ranges)).max(1)
            yield CandidateList(described.features.astype(np.float16), described.lines, agreement)


def code_lines(words: Words, spans: Sequence[Span]) -> Numbers:
    """The first and the end of each span, counted in its function's code lines."""
    return np.searchsorted(words.lines, np.array(spans, np.int64).reshape(-1, 2))
