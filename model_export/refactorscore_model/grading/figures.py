"""The grade's figures, each beside its baselines."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from refactorscore.analysis.grading.formula import Formula
from refactorscore.model.bundle import PAPER_CUTOFFS
from refactorscore_model.evaluation.metrics import area_under_curve
from refactorscore_model.grading.cases import Cases, FunctionCase, GroupCase
from refactorscore_model.tables import Cell, Table

_B, _C, _D = 1, 2, 3
_FEWEST_LINES_TO_LAY_OUT = 20
_RESAMPLES = 200


@dataclass(frozen=True)
class Scoring:
    """One way to score code. Only those on the grade's scale have letters."""

    of_function: Callable[[FunctionCase], float]
    of_group: Callable[[GroupCase], float]
    has_letters: bool

    @classmethod
    def by_formula(cls, formula: Formula, has_letters: bool = True) -> Scoring:
        def of_group(case: GroupCase) -> float:
            scored = [(formula.function_score(each), weight) for each, weight in case.signals.functions]
            return sum(formula.group_points(scored, case.signals.times_blob_limit).values())

        return cls(lambda case: formula.function_score(case.signals), of_group, has_letters)

    def functions(self, cases: Iterable[FunctionCase]) -> NDArray[np.float64]:
        return np.array([self.of_function(each) for each in cases], np.float64)

    def groups(self, cases: Iterable[GroupCase]) -> NDArray[np.float64]:
        return np.array([self.of_group(each) for each in cases], np.float64)

    def letters(self, cases: Iterable[FunctionCase]) -> NDArray[np.intp]:
        return np.searchsorted(PAPER_CUTOFFS, self.functions(cases), "right")


def tables(cases: Cases, formula: Formula) -> list[Table]:
    scorings = {
        "The paper's density": Scoring(lambda case: case.density, lambda case: case.density, True),
        "Lines": Scoring(lambda case: case.lines, lambda case: case.lines, False),
        "The model alone": Scoring(lambda case: case.signals.expected, _mean_expected, False),
        "The measures alone": Scoring.by_formula(replace(formula, model=0), has_letters=False),
        "The grade": Scoring.by_formula(formula),
    }
    columns = [{**_rankings(cases, each), **_shares(cases, each)} for each in scorings.values()]
    rows: list[Sequence[Cell]] = [
        (name, count, *(column[name][1] for column in columns)) for name, (count, _) in columns[0].items()
    ]
    return [
        Table("The grade beside its baselines", ("Figure", "Cases", *scorings), rows),
        Table(
            "The grade's lead over lines at telling the function that was split next",
            ("AUC", "From (95%, resampling projects)", "To"),
            [_lead(cases, scorings["The grade"], scorings["Lines"])],
        ),
    ]


def is_giant(case: FunctionCase) -> bool:
    return case.lines >= 150 and case.cyclomatic >= 40


def is_small(case: FunctionCase) -> bool:
    return case.lines <= 25 and case.cyclomatic <= 3


def auc(labels: Sequence[bool], scores: NDArray[np.float64]) -> float | None:
    return area_under_curve(np.array(labels), scores) if len(set(labels)) == 2 else None


def _rankings(cases: Cases, scoring: Scoring) -> dict[str, tuple[int, float | None]]:
    def better(
        scores: Callable[..., NDArray[np.float64]], pairs: Sequence[tuple[object, object]]
    ) -> float | None:
        return _share(scores(after for _, after in pairs) < scores(before for before, _ in pairs))

    split = [label for _, _, label in cases.functions]
    methods, classes = cases.rated_methods, cases.rated_classes
    return {
        "AUC for the function that was split next": (
            sum(split),
            auc(split, scoring.functions(case for _, case, _ in cases.functions)),
        ),
        "Functions that an extraction made better": (
            len(cases.split_functions),
            better(scoring.functions, cases.split_functions),
        ),
        "Files that an extraction made better": (
            len(cases.split_files),
            better(scoring.groups, cases.split_files),
        ),
        "MLCQ Long Method AUC": (
            len(methods),
            auc([rating > 0 for _, rating in methods], scoring.functions(case for case, _ in methods)),
        ),
        "MLCQ Blob AUC": (
            len(classes),
            auc([rating > 0 for _, rating in classes], scoring.groups(case for case, _ in classes)),
        ),
    }


def _shares(cases: Cases, scoring: Scoring) -> dict[str, tuple[int, float | None]]:
    functions = [case for _, case, _ in cases.functions]
    pairs = [pair for pair in cases.laid_out_again if pair[0].lines >= _FEWEST_LINES_TO_LAY_OUT]
    outcomes = {
        "150+ lines and complexity 40+: D or F": scoring.letters(filter(is_giant, functions)) >= _D,
        "Up to 25 lines and complexity 3: A or B": scoring.letters(filter(is_small, functions)) <= _B,
        'MLCQ "major" or worse: C or worse': (
            scoring.letters(case for case, rating in cases.rated_methods if rating == 2) >= _C
        ),
        'MLCQ "none": A or B': scoring.letters(case for case, rating in cases.rated_methods if not rating)
        <= _B,
        "Letters that another layout changed": (
            scoring.letters(before for before, _ in pairs) != scoring.letters(after for _, after in pairs)
        ),
    }
    return {
        name: (len(each), _share(each) if scoring.has_letters else None) for name, each in outcomes.items()
    }


def _share(outcomes: NDArray[np.bool_]) -> float | None:
    return float(outcomes.mean()) if len(outcomes) else None


def _mean_expected(case: GroupCase) -> float:
    functions = case.signals.functions
    return sum(each.expected * weight for each, weight in functions) / (
        sum(weight for _, weight in functions) or 1
    )


def _lead(cases: Cases, grade: Scoring, baseline: Scoring) -> list[Cell]:
    projects, functions, split = zip(*cases.functions, strict=True)
    labels, scores = np.array(split), (grade.functions(functions), baseline.functions(functions))
    members = [np.flatnonzero(np.array(projects) == project) for project in sorted(set(projects))]

    def lead(places: NDArray[np.intp]) -> float:
        ours, theirs = (auc(labels[places].tolist(), each[places]) or 0 for each in scores)
        return ours - theirs

    draws = np.random.default_rng(0).integers(len(members), size=(_RESAMPLES, len(members)))
    leads = [lead(np.concatenate([members[each] for each in draw])) for draw in draws]
    return [lead(np.arange(len(labels))), *np.quantile(leads, (0.025, 0.975)).tolist()]
