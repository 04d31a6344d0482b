"""How the rate of changed lines falls with a file's size.

Every mined file has a change, so a line of a small file is likelier to be in it. That says nothing about
the code. The loss adds it as a fixed offset, so that the encoder gains nothing from learning "small is bad".
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from refactorscore_model.training.samples import Mark, Sample, Task

_TYPICAL_ROWS = 400


def log_size(sample: Sample) -> float:
    return math.log(sample.rows_total / _TYPICAL_ROWS)


def size_slopes(samples: Sequence[Sample]) -> list[float]:
    """One for the lines of each task, and a last one for windows.

    They are measured before training. As weights of the network, they would share the effect with it.
    """
    by_task = [[each for each in samples if each.task == task] for task in Task]
    files = [each for each in samples if each.task != Task.FUNCTION]
    window_rates = [each.changed_total / (each.changed_total + each.unchanged_total) for each in files]
    return [*(_slope(group, list(map(_line_rate, group))) for group in by_task), _slope(files, window_rates)]


def _line_rate(sample: Sample) -> float:
    kept = sum(np.count_nonzero(window.marks & Mark.CHANGED.value) for window in sample.changed)
    return min(float(kept) * sample.changed_total / len(sample.changed) / sample.rows_total, 1)


def _slope(samples: Sequence[Sample], rates: Sequence[float]) -> float:
    if not samples or min(rates) == 1:
        return 0
    sizes = [[log_size(each)] for each in samples]
    labels, weights = [1] * len(sizes) + [0] * len(sizes), [*rates, *(1 - rate for rate in rates)]
    return float(LogisticRegression().fit(sizes + sizes, labels, weights).coef_[0, 0])
