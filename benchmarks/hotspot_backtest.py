"""Ranks functions at a past date, and measures how much of the next two years' refactoring came first.

python benchmarks/hotspot_backtest.py REPOSITORY... [--split validation] [--model DIR] [--fit]

Give it clones of the corpus projects. It takes those of the split that qualify, by `choose_period`.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from refactored_lines import refactored_lines

from refactorscore.analysis.config import Config
from refactorscore.git.commits import Commit, list_commits, list_edits
from refactorscore.git.objects import blob_sizes, list_files, read_blobs
from refactorscore.model.bundle import load_bundle
from refactorscore.project.checker import Checker
from refactorscore.project.hotspots.activity import DAY, read_activity
from refactorscore.project.hotspots.ranking import EXPONENTS, Hotspot, rank
from refactorscore.project.results import Detail
from refactorscore.project.runner.cache import Cache, content_key, open_cache
from refactorscore.project.user import bundle_folder
from refactorscore.project.workspace.roots import Root
from refactorscore.project.workspace.sources import Source
from refactorscore.project.workspace.tasks import no_progress
from refactorscore.syntax.languages import language_of_name
from refactorscore.text.origin import is_generated, is_vendored
from refactorscore_model.corpus import corpus, project_for

_HORIZON = 730 * DAY
_PERIODS = 4
_FEWEST_REFACTORINGS = 20
_MOST_BYTES = 5_000_000
_FEWEST_REFACTORED_LINES = 100
_BUDGET = 0.1
_FITTED_BUDGETS = (0.05, 0.1, 0.15, 0.2, 0.3)
_LEAST_GAIN = 0.002
_ANY_EXPONENT = (0.1, 2)
# Left free, the fit lists every function of the busiest file first, even plain ones that nobody touched.
_BOUNDS = {"score": (1, 2), "commits": (0.8, 2), "file commits": (0.1, 0.4)}
_RANKINGS: dict[str, Callable[[Hotspot], float]] = {
    "Hotspots": lambda each: each.priority,
    "Size": lambda each: len(each.lines),
    "Churn": lambda each: len(each.commits),
    "File churn": lambda each: len(each.file_commits),
    "Score": lambda each: each.function.grade.score if each.function.grade else 0,
    "Probability": lambda each: each.probability,
}


@dataclass(frozen=True)
class Period:
    repository: Path
    base: Commit
    head: Commit
    blobs: dict[str, str]
    """The own source files at `base`."""


def choose_period(repository: Path, revision: str) -> Period | None:
    """The latest of the last four two-year periods with enough refactoring commits and little enough code."""
    mainline = list_commits(repository, "--first-parent", revision)
    head = mainline[0]
    for _ in range(_PERIODS):
        base = next((commit for commit in mainline if commit.time <= head.time - _HORIZON), None)
        if base is None:
            return None
        blobs = {
            path: blob
            for path, blob in list_files(repository, base.id).items()
            if language_of_name(path) and not is_vendored(path) and not is_generated(path)
        }
        sizes = blob_sizes(repository, blobs.values())
        refactorings = sum(commit.is_refactoring for commit in list_edits(repository, head.id, f"^{base.id}"))
        if refactorings >= _FEWEST_REFACTORINGS and sum(sizes.values()) <= _MOST_BYTES:
            return Period(
                repository, base, head, {path: blob for path, blob in blobs.items() if blob in sizes}
            )
        head = base
    return None


def rank_at_base(period: Period, checker: Checker) -> list[Hotspot]:
    """What `refactorscore hotspots` would have listed, with default settings and each file judged alone."""
    repository, root = period.repository, Root(period.repository, Config())
    contents = read_blobs(repository, [*period.blobs.values()])
    sources = [
        Source(repository / path, root, path, partial(bytes, content))
        for path, content in zip(period.blobs, contents, strict=True)
    ]
    files = checker.check(sources, context=lambda root: None).of_origin("own")
    return rank(files, read_activity(repository, period.base.id, files, checker.cache, no_progress))


def labels_of(period: Period, cache: Cache) -> dict[str, list[int]]:
    key = content_key("refactored lines", period.base.id, period.head.id)
    labels = cache.get(key, dict[str, list[int]])
    if labels is None:
        labels = refactored_lines(period.repository, period.base.id, period.head.id)
        cache.put(key, labels)
    return labels


def share_found(
    keys: ArrayLike, lines: ArrayLike, refactored: ArrayLike, budgets: ArrayLike = _BUDGET
) -> float:
    """Functions that tie, and the one that crosses the budget, count in proportion."""
    _, groups = np.unique(np.negative(keys), return_inverse=True)
    read, found = (np.r_[0, np.bincount(groups, each).cumsum()] for each in (lines, refactored))
    return float(np.mean(np.interp(np.multiply(budgets, read[-1]), read, found)) / found[-1])


def fit_exponents(projects: Sequence[tuple[list[Hotspot], list[int]]]) -> dict[str, float]:
    """Moves one exponent at a time from today's, for as long as that finds clearly more refactored lines."""
    tables = [
        (
            np.log([[max(each.signals[name], 1e-9) for name in EXPONENTS] for each in hotspots]),
            np.log([max(each.priority, 1e-30) for each in hotspots]),
            [len(each.lines) for each in hotspots],
            hits,
        )
        for hotspots, hits in projects
    ]
    start = np.array([*EXPONENTS.values()], float)
    lowest, highest = np.transpose([_BOUNDS.get(name, _ANY_EXPONENT) for name in EXPONENTS])

    def found(exponents: np.ndarray) -> float:
        # Several budgets give a smoother measure than one, which few projects would overfit.
        shares = (
            share_found(today + signals @ (exponents - start), lines, hits, _FITTED_BUDGETS)
            for signals, today, lines, hits in tables
        )
        return float(np.mean([*shares]))

    best = start.clip(lowest, highest)
    moves = np.concatenate([step * np.eye(len(start)) for step in (-0.2, -0.1, 0.1, 0.2)])
    while True:
        candidate = max((best + moves).round(1).clip(lowest, highest), key=found)
        if found(candidate) < found(best) + _LEAST_GAIN:
            print(f"Mean share found within the fitted budgets: {found(start):.3f}, then {found(best):.3f}")
            return dict(zip(EXPONENTS, best.tolist(), strict=True))
        best = candidate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--split", choices=("validation", "test"), default="test")
    parser.add_argument("--model")
    parser.add_argument("--fit", action="store_true", help="also print the exponents that fit these best")
    arguments = parser.parse_args()
    if arguments.fit and arguments.split == "test":
        parser.error("fit on --split validation, never on the test projects")
    checker = Checker(load_bundle(bundle_folder(arguments.model)), open_cache(), detail=Detail.LINE_SCORES)
    print("Project", "Ranked on", "Lines", "Refactored", *_RANKINGS, sep=" | ")
    rows, measured = [], []
    for repository in map(Path.resolve, arguments.repositories):
        project = corpus().get(project_for(str(repository), None).name.lower())
        if (
            project
            and project.split == arguments.split
            and (period := choose_period(repository, project.revision))
        ):
            hotspots = rank_at_base(period, checker)
            labels = {path: {*lines} for path, lines in labels_of(period, checker.cache).items()}
            lines = [len(each.lines) for each in hotspots]
            hits = [
                len(labels.get(each.file.source.name, set()).intersection(each.lines)) for each in hotspots
            ]
            if sum(hits) < _FEWEST_REFACTORED_LINES:
                print(f"{project.name} is left out: {sum(hits)} refactored lines", flush=True)
                continue
            measured.append((hotspots, hits))
            rows.append([share_found([*map(key, hotspots)], lines, hits) for key in _RANKINGS.values()])
            print(
                project.name,
                period.base.date,
                f"{sum(lines):,}",
                f"{sum(hits):,}",
                _cells(rows[-1]),
                sep=" | ",
                flush=True,
            )
    if len(rows) < 2:
        parser.error(f"{len(rows)} of these are {arguments.split} projects that qualify; a mean needs two")
    leads = np.array(rows)[:, :1] - rows
    print(f"Mean | | | | {_cells(np.mean(rows, 0))}")
    print(f"Lead of hotspots | | | | {_cells(leads.mean(0))}")
    print(f"Its standard error | | | | {_cells(leads.std(0, ddof=1) / len(rows) ** 0.5)}")
    print("Projects where hotspots lead | | |", *(leads > 0).sum(0), sep=" | ")
    if arguments.fit:
        print(fit_exponents(measured))


def _cells(shares: Iterable[float]) -> str:
    return " | ".join(f"{100 * share:.1f}" for share in shares)


if __name__ == "__main__":
    main()
