"""The small models behind the rules that have human labels. `refactorscore-model fit-smells` makes them."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

FORMAT_VERSION = 1
Features = Mapping[str, float]


@dataclass(frozen=True)
class Model:
    """A logistic regression on log(1 + feature), rescaled so that its output means something to a reader."""

    weights: Mapping[str, float]
    intercept: float
    limit: int
    """The highest value that is not reported."""
    minor_limit: int = 0
    """The highest value that reviewers would call no more than minor, where that was fitted."""

    def _sum(self, features: Features) -> float:
        return self.intercept + sum(
            weight * math.log1p(features[name]) for name, weight in self.weights.items()
        )

    def weighted_lines(self, features: Features) -> int:
        """For a model whose weights add up to 1: the length of ordinary code that is as likely to smell."""
        return round(self.exact_weighted_lines(features))

    def exact_weighted_lines(self, features: Features) -> float:
        return math.exp(self._sum(features))

    def score(self, features: Features) -> int:
        """The chance, in percent, that reviewers would see the smell."""
        return round(100 / (1 + math.exp(-self._sum(features))))


def _load() -> dict[str, Model]:
    stored = json.loads(files(__package__).joinpath("fitted.json").read_text("utf-8"))
    if stored["version"] != FORMAT_VERSION:
        raise ValueError(f"fitted.json has format {stored['version']}, not {FORMAT_VERSION}")
    return {rule: Model(**model) for rule, model in stored["models"].items()}


MODELS: Mapping[str, Model] = _load()
