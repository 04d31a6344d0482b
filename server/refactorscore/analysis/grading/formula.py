"""From what was measured to a score, and to the share that each cause has in it.

Each cause adds to a function's *burden*, whose unit is one plain line of code. A rising curve then maps
the burden to the scale of 0 to 512. `refactorscore-model evaluate-grade --fit` makes weights.json.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from importlib.resources import files
from typing import NamedTuple

import msgspec

from refactorscore.model.bundle import PAPER_CUTOFFS, SCALE

FREE_PARAMETERS = 4
_SHORTEST_READ, _SHORTEST_TRUSTED = 7, 14
"""The model's count fades in between these lengths. A shorter function has nothing to extract."""


class Cause(StrEnum):
    LENGTH = "length"
    COMPLEXITY = "complexity"
    NESTING = "nesting"
    DUPLICATION = "duplication"
    MODEL = "model"
    PARAMETERS = "parameters"
    FUNCTIONS = "functions"
    SIZE = "size"
    BLOB = "blob"


Points = dict[Cause, float]
"""They add up to the score."""


class Signals(NamedTuple):
    """All that a function's score rests on. The first three are those of `Measures`."""

    length: float
    complexity: float
    nesting: float
    parameters: int
    repeated: float
    """The length of its statements that stand elsewhere in the file too."""
    expected: float
    """The model's count: the lines' lengths, each weighted by how likely it is to be extracted."""


@dataclass(frozen=True)
class Formula:
    complexity: float
    nesting: float
    duplication: float
    model: float
    parameters: float
    """The burden that ever more parameters approach."""
    band_edges: tuple[float, ...]
    """The burdens at which B, C, D and F begin."""
    size_points: float
    """For each doubling of a file's or class's function code, well above `size_scale` lines."""
    size_scale: float
    blob_points: float
    """For each doubling of a class beyond Blob's limit."""

    def function_points(self, signals: Signals) -> Points:
        burdens = self._burdens(signals)
        burden = math.fsum(burdens.values())
        per_burden = self._on_scale(burden) / (burden or 1)
        return {cause: each * per_burden for cause, each in burdens.items()}

    def burden(self, signals: Signals) -> float:
        return math.fsum(self._burdens(signals).values())

    def function_score(self, signals: Signals) -> float:
        return self._on_scale(self.burden(signals))

    def group_points(self, functions: Sequence[tuple[float, float]], times_blob_limit: float) -> Points:
        """For a file or class, from the score and the weight of each of its functions."""
        length = math.fsum(weight for _, weight in functions)
        mean_score = math.fsum(score * weight for score, weight in functions) / (length or 1)
        size = self.size_points * math.log2(1 + length / self.size_scale)
        blob = self.blob_points * math.log2(max(times_blob_limit, 1))
        # The extra points shrink toward the top of the scale, so that it is never passed.
        room = (SCALE - mean_score) / (SCALE + size + blob)
        return {Cause.FUNCTIONS: mean_score, Cause.SIZE: size * room, Cause.BLOB: blob * room}

    def _burdens(self, signals: Signals) -> dict[Cause, float]:
        trust = (signals.length - _SHORTEST_READ) / (_SHORTEST_TRUSTED - _SHORTEST_READ)
        burdens = {
            Cause.LENGTH: signals.length,
            Cause.COMPLEXITY: self.complexity * signals.complexity,
            Cause.NESTING: self.nesting * signals.nesting,
        }
        # The model likes to extract flat runs of statements, which are easy to read. So its part levels
        # off below what was measured, and it cannot make a plain function bad by itself.
        measured, predicted = sum(burdens.values()), self.model * signals.expected * min(max(trust, 0), 1)
        burdens[Cause.MODEL] = measured * math.tanh(predicted / (measured or 1))
        burdens[Cause.DUPLICATION] = self.duplication * signals.repeated
        body = sum(burdens.values())
        # Many parameters keep even a scrap from an A, but add little to a function that is bad anyway.
        extra = max(signals.parameters - FREE_PARAMETERS, 0)
        burden = math.hypot(body, self.parameters * extra**3 / (extra**3 + 2))
        return burdens | {Cause.PARAMETERS: burden - body}

    def _on_scale(self, burden: float) -> float:
        """Straight within each band. In F it bends toward 512 and never gets there, so every gain shows."""
        burdens, scores = (0, *self.band_edges), (0, *PAPER_CUTOFFS)
        band = min(bisect_right(burdens, burden), len(self.band_edges))
        slope = (scores[band] - scores[band - 1]) / (burdens[band] - burdens[band - 1])
        if burden < burdens[-1]:
            return scores[band - 1] + slope * (burden - burdens[band - 1])
        beyond, room = slope * (burden - burdens[-1]), SCALE - scores[-1]
        return scores[-1] + room * beyond / (beyond + room)


def needs_model(length: float) -> bool:
    return length > _SHORTEST_READ


FORMULA = msgspec.json.decode(files(__package__).joinpath("weights.json").read_bytes(), type=Formula)
