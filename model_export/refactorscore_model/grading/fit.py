"""Chooses the grade's weights and band edges."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import product

import numpy as np

from refactorscore.analysis.grading.formula import Formula
from refactorscore.errors import UsageError
from refactorscore_model.grading.cases import Cases
from refactorscore_model.grading.figures import auc

# Length explains so much of the labels that they barely tell any weights apart. So branching and nesting keep
# the weights that a reader would give them, and the others are fitted within ranges set by judgement.
_CANDIDATES = {"duplication": (1.0, 1.5, 2.0), "model": (1.0, 1.5, 2.0)}
_BAND_EDGES = (0.65, 1, 2, 3.7)
_PARAMETERS = 0.85
"""Both are multiples of the burden at which C begins."""


def fit(cases: Cases, start: Formula) -> Formula:
    """The weights for branching, nesting, files and classes stay as they are in `start`."""
    split = [label for _, _, label in cases.functions]
    ratings = np.array([rating for _, rating in cases.rated_methods])
    if len(set(split)) < 2 or not {0, 2} <= {*ratings.tolist()}:
        raise UsageError('fitting needs extractions, and methods that are rated "none" and "major"')

    def agreement(formula: Formula) -> float:
        of_split = np.array([formula.burden(case.signals) for _, case, _ in cases.functions])
        of_rated = np.array([formula.burden(case.signals) for case, _ in cases.rated_methods])
        return (auc(split, of_split) or 0) + (auc((ratings > 0).tolist(), of_rated) or 0)

    candidates = (
        replace(start, duplication=duplication, model=model)
        for duplication, model in product(*_CANDIDATES.values())
    )
    best = max(candidates, key=agreement)
    burdens = np.array([best.burden(case.signals) for case, _ in cases.rated_methods])
    # C begins midway between nearly all that reviewers accept and most that they call major.
    c_begins = math.sqrt(np.quantile(burdens[ratings == 0], 0.95) * np.quantile(burdens[ratings == 2], 0.2))
    edges = tuple(round(c_begins * each, 1) for each in _BAND_EDGES)
    return replace(best, band_edges=edges, parameters=round(c_begins * _PARAMETERS, 1))
