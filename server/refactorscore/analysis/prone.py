"""The `refactor-prone` rule: underlines the step that is most worth extracting, and says why."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from refactorscore.analysis.grading.advice import signals_after_split
from refactorscore.analysis.grading.file_grades import FileGrades
from refactorscore.analysis.grading.formula import FORMULA
from refactorscore.analysis.grading.grade import Grade
from refactorscore.analysis.rules import REFACTOR_PRONE
from refactorscore.model.ranges.features import Evidence
from refactorscore.model.ranges.ranked import RankedRange
from refactorscore.model.ranges.ranker import shipped_ranker
from refactorscore.model.scorer import Scorer
from refactorscore.smells.body import count_lines
from refactorscore.smells.finding import Finding
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function, FunctionKind, shifted

_LEAST_GAIN = 12
"""Below this, the call and the new function cost a reader about as much as they save."""
_CLEAR_SCORE, _CLEAR_GAIN = 65, 24
"""Below either, a reader mostly prefers the function as it is."""
_CLEAR_CHANCE = 0.15
"""Below this, a maintainer who splits the function nearly always cuts elsewhere."""


class Step(NamedTuple):
    range: RankedRange
    relief: float
    """How far the function's burden would fall."""
    gain: float
    """How far below it the heavier of the two functions would be. Moving all the trouble gains nothing."""
    score_after: float

    @property
    def strength(self) -> float:
        return self.range.chance * self.gain

    @property
    def is_clear(self) -> bool:
        return self.gain >= _CLEAR_GAIN and self.range.chance >= _CLEAR_CHANCE


class _Remembered(NamedTuple):
    """A function's step lasts as long as its text, and as the copies of its code in the file."""

    basis: tuple[object, ...]
    step: Step | None
    """With offsets from the function's start."""


class FileSteps:
    def __init__(self, parsed: ParsedFile, grades: FileGrades, scorer: Scorer) -> None:
        self._parsed, self._grades, self._digest = parsed, grades, scorer.bundle.digest
        self._own_ranker = scorer.ranker
        self.ranker = scorer.ranker or shipped_ranker()

    def rank(self, parsed: ParsedFile, function: Function) -> Iterable[RankedRange]:
        """A `Ranking`. A ranker can use only what the encoder that it was trained on made of a function."""
        grades, evidence = self._grades, None
        if self._own_ranker and parsed is self._parsed and (chances := grades.chances_of(function)):
            offsets, repeated = grades.measures[function].step_offsets, grades.repeated_steps(function)
            evidence = Evidence(offsets, np.array(chances), frozenset(repeated))
        return self.ranker.rank(parsed, function, evidence)

    def findings(
        self, least_strength: float, check_stale: Callable[[], None] = lambda: None
    ) -> Iterator[Finding]:
        """Only a limit of 0 shows the steps of milder functions, and those that gain little."""
        least_score = _CLEAR_SCORE if least_strength else 0
        for function in self._parsed.functions:
            grade = self._grades.of(function)
            if grade and grade.rank and grade.score >= least_score and _can_be_split(function):
                check_stale()
                step = self.step_of(function)
                if step and step.strength >= least_strength and (step.is_clear or not least_strength):
                    message = self._message(function, grade, step)
                    yield Finding(REFACTOR_PRONE.id, step.range.span, message, round(step.relief, 1))

    def step_of(self, function: Function) -> Step | None:
        """The best range that a plain call could replace, if that would gain anything."""
        basis = self._digest, self._grades.by_density, self._grades.repeated_steps(function)
        known = function.shape.facts.get(_Remembered)
        if known is None or known.basis != basis:
            known = _Remembered(basis, _moved(self._find_step(function), -function.start))
            function.shape.facts[_Remembered] = known
        return _moved(known.step, function.start)

    def _find_step(self, function: Function) -> Step | None:
        best = next((each for each in self.rank(self._parsed, function) if each.is_simple), None)
        if best is None:
            return None
        before = self._grades.signals_of(function)
        after, part = signals_after_split(self._parsed, self._grades, function, best.span)
        whole, rest, helper = map(FORMULA.burden, (before, after, part))
        step = Step(best, whole - rest, whole - max(rest, helper), FORMULA.function_score(after))
        shows = int(step.score_after) < int(FORMULA.function_score(before))
        return step if step.gain >= _LEAST_GAIN and shows else None

    def _message(self, function: Function, grade: Grade, step: Step) -> str:
        snapshot, (span, _, inputs, outputs, _) = self._parsed.snapshot, step.range
        if self._grades.by_density:
            whole, part = (
                count_lines(self._parsed.lexed.skeleton[slice(*each)]) for each in (function.body_span, span)
            )
            change = f"{whole} lines of code to {whole - part + 1}"
        else:
            after = replace(grade, exact=step.score_after)
            change = (
                f"{grade} to about {after}"
                if after.letter == grade.letter
                else f"{grade.letter} to {after.letter}"
            )
        lines = f"{snapshot.line_of(span.start) + 1}–{snapshot.last_line_of(span) + 1}"
        return (
            f"Lines {lines} are a step of their own: they {_facts(inputs, outputs)}. "
            f"Extracting them takes `{function.name}` from {change}."
        )


def _can_be_split(function: Function) -> bool:
    return not function.has_error and function.kind not in (FunctionKind.LAMBDA, FunctionKind.MACRO)


def _moved(step: Step | None, distance: int) -> Step | None:
    return step and step._replace(range=step.range._replace(span=shifted(step.range.span, distance)))


def _facts(inputs: Sequence[str], outputs: Sequence[str]) -> str:
    roles = {
        "read": [name for name in inputs if name not in outputs],
        "update": [name for name in inputs if name in outputs],
        "produce": [name for name in outputs if name not in inputs],
    }
    facts = [f"{verb} {_listed(names)}" for verb, names in roles.items() if names]
    *others, last = facts or ["need no local variable"]
    return f"{', '.join(others)}, and {last}" if others else last


def _listed(names: Sequence[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last
