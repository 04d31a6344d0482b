"""The grades of one version of one file: its functions', its classes' and its own."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from refactorscore.analysis.grading.formula import FORMULA, Points, Signals, needs_model
from refactorscore.analysis.grading.grade import Grade
from refactorscore.analysis.grading.measures import Measures, measure
from refactorscore.smells.body import words_of
from refactorscore.smells.file import FileView
from refactorscore.smells.fitted import MODELS
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.repairs import overlapping
from refactorscore.syntax.units import Class, Function
from refactorscore.text.snapshot import Span

if TYPE_CHECKING:
    from refactorscore.model.scorer import Scorer
    from refactorscore.model.scores import FileScores

NOTHING_TO_GRADE = "it has no functions"
_BLOB = MODELS["blob"]


class _Reading(NamedTuple):
    """The model's count for one function, which lasts as long as the function's text."""

    bundle_digest: str
    expected: float
    chances: tuple[float, ...]


class GroupSignals(NamedTuple):
    """All that the score of a file or class rests on."""

    functions: Sequence[tuple[Signals, float]]
    """Each with its weight."""
    times_blob_limit: float
    """Of its largest class."""


@lru_cache(maxsize=8192)
def _function_score(signals: Signals) -> float:
    """An edit leaves the signals of most functions as they were."""
    # `FORMULA.function_score` may round differently, and a grade must equal the sum of its points.
    return math.fsum(FORMULA.function_points(signals).values())


class FileGrades:
    """A unit is a function, a class or, as None, the whole file. Grades are worked out when asked for."""

    def __init__(self, parsed: ParsedFile, scorer: Scorer, by_density: bool) -> None:
        self._parsed, self._scorer, self.by_density = parsed, scorer, by_density
        file = FileView(parsed)
        self.measures = {each: file.fact(each, measure) for each in parsed.functions}
        self._expected: dict[Function, float] = {}
        self._grades: dict[Function | Class | None, Grade | None] = {}

    @cached_property
    def scores(self) -> FileScores:
        """A second pass of the model, over every line. Ask for it only on the thread that owns the scorer."""
        return self._scorer.score(self._parsed.snapshot, self._parsed.lexed)

    def ask_model(self, check_stale: Callable[[], None] = lambda: None, seconds: float = math.inf) -> None:
        """The model reads each function by itself. Those that it does not reach in time stay ungraded."""
        scorer, digest, unread = self._scorer, self._scorer.bundle.digest, []
        if self.by_density:
            self.scores = scorer.score(self._parsed.snapshot, self._parsed.lexed, check_stale, seconds)
        for function, measures in self.measures.items():
            reading = function.shape.facts.get(_Reading)
            if self.by_density or not needs_model(measures.length):
                self._expected[function] = 0
            elif reading and reading.bundle_digest == digest:
                self._expected[function] = reading.expected
            else:
                unread.append(function)
        chances = scorer.score_functions([self.measures[each].text for each in unread], check_stale, seconds)
        # Bundles differ in how high their chances run, and each one's threshold says how high.
        high_chance = scorer.bundle.manifest.thresholds.extract or 1
        for function, by_step in zip(unread, chances, strict=True):
            if by_step is not None:
                expected = float(by_step @ self.measures[function].step_lengths) / high_chance
                function.shape.facts[_Reading] = _Reading(
                    digest, expected, tuple((by_step / high_chance).tolist())
                )
                self._expected[function] = expected

    @property
    def pending(self) -> int:
        """How many lines and functions a slow model has yet to read."""
        lines = int(self.scores.pending.sum()) if self.by_density else 0
        return lines + len(self.measures) - len(self._expected)

    def of(self, unit: Function | Class | None = None) -> Grade | None:
        if unit not in self._grades:
            self._grades[unit] = self.density_of(unit) if self.by_density else self._grade(unit)
        return self._grades[unit]

    def why_not(self, unit: Function | Class | None = None) -> str:
        """For a unit that has no grade."""
        if self.pending:
            return "the model is still reading the file"
        return NOTHING_TO_GRADE if self._parses(unit) else "most of it does not parse"

    def density_of(self, unit: Function | Class | None = None) -> Grade | None:
        """The paper's grade."""
        snapshot, scores = self._parsed.snapshot, self.scores
        first, last = (
            (snapshot.line_of(unit.span.start), snapshot.last_line_of(unit.span)) if unit else (0, -1)
        )
        if not scores.is_complete and (not unit or scores.pending[first : last + 1].any()):
            return None
        counts = scores.subtoken_counts(first, last)
        return Grade.of_density(*counts, scores.manifest.cutoffs) if self._parses(unit) else None

    def points_of(self, unit: Function | Class | None = None) -> Points:
        """Where a graded unit's score comes from."""
        if isinstance(unit, Function):
            return FORMULA.function_points(self.signals_of(unit))
        functions = self._weighty(unit)
        scored = [(grade.exact, grade.weight) for each in functions if (grade := self.of(each))]
        return FORMULA.group_points(scored, self._times_blob_limit(functions))

    def signals_of(self, function: Function) -> Signals:
        measures = self.measures[function]
        repeated = math.fsum(measures.step_lengths[place] for place in self.repeated_steps(function))
        return Signals(
            measures.length,
            measures.complexity,
            measures.nesting,
            measures.parameters,
            repeated,
            self._expected[function],
        )

    def chances_of(self, function: Function) -> Sequence[float]:
        """For each step, its chance to be extracted as a multiple of a high one. Empty if it was not read."""
        reading = function.shape.facts.get(_Reading)
        return reading.chances if reading and self._expected.get(function) else ()

    def group_signals_of(self, unit: Class | None = None) -> GroupSignals:
        functions = self._weighty(unit)
        weighted = [(self.signals_of(each), self.measures[each].weight) for each in functions]
        return GroupSignals(weighted, self._times_blob_limit(functions))

    def repeated_steps(self, function: Function) -> set[int]:
        repeated = self._repeated_runs
        return {place for run, places in self.measures[function].runs if run in repeated for place in places}

    def functions_of(self, unit: Class | None = None) -> Sequence[Function]:
        """A C++ class also has the methods that this file defines outside it."""
        if unit is None:
            return self._parsed.functions
        span = unit.span
        return [
            each
            for each in self._parsed.functions
            if span.contains(each.span) or (each.signature.scope and each.owner == unit.name)
        ]

    def _grade(self, unit: Function | Class | None) -> Grade | None:
        cutoffs = self._scorer.bundle.manifest.cutoffs
        if isinstance(unit, Function):
            if unit not in self._expected or not self._parses(unit):
                return None
            return Grade(_function_score(self.signals_of(unit)), self.measures[unit].weight, cutoffs)
        functions = self.functions_of(unit)
        if not functions or not all(each in self._expected for each in functions) or not self._parses(unit):
            return None
        weight = math.fsum(self.measures[each].weight for each in functions if self._parses(each))
        return Grade(math.fsum(self.points_of(unit).values()), weight, cutoffs)

    def _weighty(self, unit: Class | None) -> list[Function]:
        return [each for each in self.functions_of(unit) if self.measures[each].weight and self._parses(each)]

    @cached_property
    def _repeated_runs(self) -> set[int]:
        counts = Counter(run for measures in self.measures.values() for run, _ in measures.runs)
        return {run for run, count in counts.items() if count > 1}

    def _times_blob_limit(self, functions: Iterable[Function]) -> float:
        """Blob's own measure, but over function code alone, so that tables and accessors add nothing."""
        by_class: dict[str, list[Measures]] = defaultdict(list)
        for function in functions:
            if function.owner:
                by_class[function.owner].append(self.measures[function])
        return max(map(_blob_lines, by_class.values()), default=0) / _BLOB.limit

    def _parses(self, unit: Function | Class | None) -> bool:
        """Text that is mostly not code must not pass for an A."""
        if not self._parsed.unparsed:
            return True
        span = unit.span if unit else Span(0, len(self._parsed.code))
        inside = overlapping(self._parsed.unparsed, span)
        unparsed = [Span(max(each.start, span.start), min(each.end, span.end)) for each in inside]
        needed = 2 * sum(map(self._code_size, unparsed))
        # Nearly always, the span's start has enough.
        start = Span(span.start, min(span.start + 16 * needed + 4096, span.end))
        return not needed or needed <= self._code_size(start) or needed <= self._code_size(span)

    def _code_size(self, span: Span) -> int:
        return len(self._parsed.lexed.uncommented[span.start : span.end].translate(None, b" \t\r\n"))


def _blob_lines(methods: Sequence[Measures]) -> float:
    code = b"".join(each.text for each in methods)
    return _BLOB.exact_weighted_lines(
        {
            "characters": len(code.translate(None, b" \n")),
            "vocabulary": len(set(words_of(code))),
            "behaviour": sum(each.length for each in methods),
        }
    )
