"""Ranking measures for one file, and their uncertainty over projects."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from refactorscore.refactor.naming.spelling import words_of

_RESAMPLES = 2000


def area_under_curve(changed: NDArray[np.bool_], scores: NDArray[np.float64]) -> float:
    """The chance that a changed line outranks an unchanged one. A tie counts half."""
    others = np.sort(scores[~changed])
    beaten = np.searchsorted(others, scores[changed], "left") + np.searchsorted(
        others, scores[changed], "right"
    )
    return float(beaten.mean() / 2 / len(others))


def recall_in_top(changed: NDArray[np.bool_], scores: NDArray[np.float64], share: float = 0.2) -> float:
    """The share of changed lines among the top `share` of lines. Ties at the edge count in proportion."""
    ordered = np.sort(scores)
    below, up_to = (np.searchsorted(ordered, scores[changed], side) for side in ("left", "right"))
    room = share * len(scores) - (len(scores) - up_to)
    return float(np.clip(room / (up_to - below), 0, 1).mean())


def project_interval(
    projects: Sequence[str],
    values: NDArray[np.float64],
    figure: Callable[[NDArray[np.float64]], NDArray[np.float64]],
) -> tuple[float, float]:
    """A 95% interval, resampling whole projects, since one project's files are alike.

    `values` has a row a file. `figure` gets the sum of each of its columns.
    """
    _, project = np.unique(projects, return_inverse=True)
    sums = np.stack([np.bincount(project, column) for column in values.T])
    draws = np.random.default_rng(0).integers(sums.shape[1], size=(_RESAMPLES, sums.shape[1]))
    low, high = np.quantile(figure(sums[:, draws].sum(2)), (0.025, 0.975)).round(4).tolist()
    return low, high


def ratio(top: ArrayLike, bottom: ArrayLike) -> NDArray[np.float64]:
    """0 where there is nothing to divide by."""
    return np.asarray(np.divide(top, np.where(np.equal(bottom, 0), np.inf, bottom)), np.float64)


def classification(truth: NDArray[np.bool_], guess: NDArray[np.bool_]) -> list[float]:
    """Precision, recall, F1 and accuracy."""
    hits, guessed, true = int((truth & guess).sum()), int(guess.sum()), int(truth.sum())
    figures = ratio(
        [hits, hits, 2 * hits, (truth == guess).sum()], [guessed, true, guessed + true, truth.size]
    )
    return [float(each) for each in figures]


def best_threshold(truth: NDArray[np.bool_], scores: NDArray[np.float64], figure: int = 2) -> float:
    """The one with the highest of `classification`'s figures: by default, F1."""
    candidates = np.unique(np.quantile(scores, np.linspace(0, 1, 101)))
    return float(max(candidates, key=lambda each: classification(truth, scores >= each)[figure]))


def subtoken_f1(truth: str, guess: str) -> float:
    """How many of their words two names share."""
    wanted, given = set(words_of(truth)), set(words_of(guess))
    return float(ratio(2 * len(wanted & given), len(wanted) + len(given)))
