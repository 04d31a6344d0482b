"""The points of the past that a report shows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from refactorscore.errors import UsageError
from refactorscore.git.commits import is_shallow
from refactorscore.git.process import work_tree
from refactorscore.project.checker import Checker
from refactorscore.project.history.points import SHALLOW, Interval, choose_points
from refactorscore.project.history.trend import GradedPoint, grade_points

_FEWEST_YEARS = 4
_MOST_YEARS = 10
_MOST_MONTHS = 24


@dataclass(frozen=True)
class Trend:
    points: Sequence[GradedPoint]
    note: str | None = None
    """Why there are none."""


def recent_trend(path: Path, checker: Checker) -> Trend:
    """By year or, for a young project, by month."""
    repository = work_tree(path)
    if repository is None:
        return Trend((), "There is no trend, because this is not a git repository.")
    try:
        if is_shallow(repository):
            return Trend((), f"There is no trend: {SHALLOW}.")
        points = choose_points(repository, Interval.YEAR)[-_MOST_YEARS:]
        if len(points) < _FEWEST_YEARS:
            points = choose_points(repository, Interval.MONTH)[-_MOST_MONTHS:]
        return Trend(grade_points(repository, path, points, checker))
    except UsageError as error:
        return Trend((), f"There is no trend: {error}.")
