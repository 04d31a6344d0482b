"""A score from 0 to 512 with its letter, and how several combine into one."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from refactorscore.model.bundle import SCALE

GRADES = "ABCDF"
_ROUNDING_ERROR = 1e-9


@dataclass(frozen=True, slots=True)
class Grade:
    exact: float
    """The score before it is cut to one decimal. Lower is better."""
    weight: float
    """How much code it stands for."""
    cutoffs: tuple[float, ...]
    least_weight: float = 0
    """Less code than this is graded as if clean code filled it up. Only the paper's density does that."""

    @classmethod
    def of_density(cls, flagged: int, subtokens: int, cutoffs: tuple[float, ...]) -> Grade:
        """The paper's grade: the flagged subtokens in each 512."""
        return cls(SCALE * flagged / max(SCALE, subtokens), subtokens, cutoffs, SCALE)

    @property
    def score(self) -> float:
        """Cut to one decimal, so that the number shown never lies in another band than the letter."""
        return math.floor(10 * self.exact + _ROUNDING_ERROR) / 10

    @property
    def rank(self) -> int:
        """0 for an A, up to 4 for an F."""
        return bisect_right(self.cutoffs, self.score)

    @property
    def letter(self) -> str:
        return GRADES[self.rank]

    @property
    def band(self) -> str:
        """The whole scores that have this letter."""
        edges = (0, *map(math.ceil, self.cutoffs), SCALE + 1)
        return f"{edges[self.rank]}–{edges[self.rank + 1] - 1}"

    def __str__(self) -> str:
        return f"{self.letter} ({int(self.score)})"


def combine(grades: Iterable[Grade | None]) -> Grade | None:
    """The mean, weighted by code. None where nothing was graded."""
    graded = [grade for grade in grades if grade]
    if not graded:
        return None
    weight = math.fsum(grade.weight for grade in graded)
    least = min(grade.least_weight for grade in graded)
    points = math.fsum(grade.exact * max(grade.weight, grade.least_weight) for grade in graded)
    return Grade(points / (max(weight, least) or 1), weight, graded[0].cutoffs, least)
