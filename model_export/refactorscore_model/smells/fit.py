"""Fits one rule's model and limit, and cross-validates both by project."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from refactorscore.smells.fitted import Features, Model
from refactorscore.smells.rules.feature_envy import is_single_minded
from refactorscore_model.smells.measure import Measured

FOLDS = 5
_DIGITS = 3
_INVERSE_PENALTY = 3


class Recipe(NamedTuple):
    features: tuple[str, ...]
    in_lines: bool
    """The rule's value is `Model.weighted_lines`, not `Model.score`."""
    also: Callable[[Features], bool] | None = None
    """What the rule reports whatever its value."""

    def value(self, model: Model, features: Features | None) -> int:
        """As the shipped rule computes it; -1 where the rule is silent."""
        if features is None:
            return -1
        return model.weighted_lines(features) if self.in_lines else model.score(features)

    def reports(self, model: Model, features: Features | None) -> bool:
        return self.value(model, features) > model.limit or bool(
            features and self.also and self.also(features)
        )


RECIPES = {
    "long-method": Recipe(("lines", "tokens", "branches"), in_lines=True),
    "blob": Recipe(("characters", "vocabulary", "behaviour"), in_lines=True),
    "data-class": Recipe(("accessor_share", "accessors", "fields", "vocabulary"), in_lines=False),
    "feature-envy": Recipe(("members", "calls", "own_calls"), in_lines=False, also=is_single_minded),
}


class Agreement(NamedTuple):
    precision: float
    recall: float
    f1: float
    mcc: float


def agreement(reported: NDArray[np.bool_], truth: NDArray[np.bool_] | NDArray[np.float64]) -> Agreement:
    """`truth` may hold probabilities, which gives the agreement to expect."""
    hits, flagged, positives = float(truth[reported].sum()), int(reported.sum()), float(truth.sum())
    total = len(truth)
    spread = (flagged * positives * (total - flagged) * (total - positives)) ** 0.5
    return Agreement(
        hits / flagged if flagged else 0,
        hits / positives if positives else 0,
        2 * hits / (flagged + positives) if hits else 0,
        (hits * total - flagged * positives) / spread if spread else 0,
    )


def fit(recipe: Recipe, samples: Sequence[Measured]) -> Model:
    """Raises ValueError unless the samples that the rule can report have both labels."""
    rows = [each.features for each in samples if each.features]
    is_open = np.array([each.features is not None for each in samples], bool)
    labels = np.array([each.positive for each in samples])
    inputs = np.log1p([[row[name] for name in recipe.features] for row in rows])
    regression = LogisticRegression(C=_INVERSE_PENALTY, solver="newton-cholesky").fit(inputs, labels[is_open])
    chances = np.full(len(samples), labels[~is_open].mean() if not is_open.all() else 0.0)
    chances[is_open] = regression.predict_proba(inputs)[:, 1]

    weights, intercept = regression.coef_[0], regression.intercept_[0]
    if recipe.in_lines:
        # The same ranking, scaled so that the samples near the limit keep their own number of lines.
        weights = weights / weights.sum()
        gaps = np.log([max(row["lines"], 1) for row in rows]) - inputs @ weights
        intercept = np.average(gaps, weights=chances[is_open] * (1 - chances[is_open]))
    rounded = {name: round(float(each), _DIGITS) for name, each in zip(recipe.features, weights, strict=True)}
    model = Model(rounded, round(float(intercept), _DIGITS), limit=0)

    # The MCC that the model expects is smooth in the limit; the MCC on the labels jumps, and overfits.
    scored = np.array([recipe.value(model, each.features) for each in samples])
    limit = max(np.unique(scored[is_open]), key=lambda each: agreement(scored > each, chances).mcc)
    return replace(model, limit=int(limit))


def with_minor_limit(recipe: Recipe, model: Model, samples: Sequence[Measured]) -> Model:
    """Splits the reported samples where the reviewers' "major" begins. Without both kinds, none is minor."""
    reported = [each for each in samples if recipe.reports(model, each.features)]
    values = np.array([recipe.value(model, each.features) for each in reported])
    labels = [each.is_major for each in reported]
    if len(set(labels)) < 2:
        return model
    inputs = np.log1p(values)[:, None]
    chances = LogisticRegression(C=_INVERSE_PENALTY).fit(inputs, labels).predict_proba(inputs)[:, 1]
    limit = max(np.unique(values), key=lambda each: agreement(values > each, chances).mcc)
    return replace(model, minor_limit=int(limit))


def cross_validate(recipe: Recipe, samples: Sequence[Measured], seed: int) -> NDArray[np.bool_]:
    """Whether each sample is reported by the weights and the limit fitted without its project."""
    reported = np.zeros(len(samples), bool)
    folds = GroupKFold(FOLDS, shuffle=True, random_state=seed)
    for train, test in folds.split(reported, groups=[each.project for each in samples]):
        model = fit(recipe, [samples[at] for at in train])
        reported[test] = [recipe.reports(model, samples[at].features) for at in test]
    return reported
