"""Works through a function and the helpers that it gets, one round of edits at a time."""

from __future__ import annotations

import logging
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from refactorscore.analysis.grading.formula import FORMULA
from refactorscore.analysis.report import FileReport
from refactorscore.cleanup.choice import Chooser, is_hard, trouble
from refactorscore.cleanup.costs import MOST_PARAMETERS
from refactorscore.cleanup.draft import Draft, FunctionKey
from refactorscore.cleanup.loads import Load, Loads
from refactorscore.cleanup.polish import flattenings, long_conditions
from refactorscore.cleanup.ranges import Candidate, candidates_in
from refactorscore.cleanup.result import CleanUp, Grader, Obstacle, Subject
from refactorscore.cleanup.shapes import Shape
from refactorscore.cleanup.sharing import sharings_in
from refactorscore.cleanup.steps import Step, after_extracting, tokens_at
from refactorscore.model.ranges.ranked import Ranking
from refactorscore.refactor.action import Action, RefusedError
from refactorscore.refactor.extract_function.arms import most_cases
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION, body_around
from refactorscore.refactor.extract_function.together import Extraction, distinct_names, without_clashes
from refactorscore.refactor.share_duplicates.offer import action_for
from refactorscore.semantic.workspace import Workspace
from refactorscore.smells.body import Body
from refactorscore.syntax.tokens import is_spelled
from refactorscore.syntax.units import Function
from refactorscore.text.plurals import counted

Progress = Callable[[str, int, int], None]
"""Called with the function at hand, the functions done and those known so far. It cancels by raising."""

_MOST_ROUNDS = 40
_MOST_ROUNDS_ON_A_FUNCTION = 3
_LEAST_TROUBLE = 8
_MOST_LEFT, _MOST_DECISIONS_LEFT = 0.85, 0.6
_CLEAR_GAIN = 70
_FEWEST_DECISIONS, _MOST_DECISIONS = 6, 20
_DECISIONS_OF_A_PLAIN_FUNCTION = 10
_SPARE_DECISIONS = 4
_MOST_SMALL_STEPS_IN_A_FUNCTION = 4
_MOST_PARAMETERS_OF_A_CONDITION = 3
_MOST_OBSTACLES_IN_A_FUNCTION = 3
_LONGEST_QUOTE = 60
_log = logging.getLogger(__name__)


def plan_clean_up(
    report: FileReport,
    function: Function,
    workspace: Workspace,
    grader: Grader,
    progress: Progress = lambda function, done, total: None,
) -> CleanUp:
    """Changes no file. Raises RefusedError if the function has no grade."""
    start, key = Draft(workspace, report.parsed), FunctionKey.of(report.parsed, function)
    subject = Subject(start, key, grader, bool(report.grades and report.grades.by_density))
    (before,) = subject.graded(start, ())
    if not before.grade.rank:
        fine = Obstacle(function.name, "", "No part of it is worth a function of its own, as it is an A")
        return CleanUp(before, (before,), (), (fine,), (), subject)
    search = _Search(subject, report.ranking, progress)
    search.take_apart()
    obstacles = tuple(search.obstacles())
    if not search.is_a_clear_gain():
        obstacles = search.first_obstacles
        search = _Search(subject, report.ranking, progress)
    search.polish()
    results = subject.graded(search.draft, search.steps)
    if search.steps and max(each.grade.exact for each in results) < before.grade.exact:
        left = {each.name for each in results if each.grade.rank > 1}
        obstacles = tuple(each for each in obstacles if each.function in left)
        return CleanUp(before, results, tuple(search.steps), obstacles, search.draft.edits(), subject)
    nothing = Obstacle(function.name, "", "No step would make it clearly easier to read")
    return CleanUp(before, (before,), (), obstacles or (nothing,), (), subject)


class _Search:
    def __init__(self, subject: Subject, ranking: Ranking, progress: Progress) -> None:
        self._subject, self._ranking, self._progress = subject, ranking, progress
        self.draft, self.steps = subject.start, list[Step]()
        self._grades = subject.grader(self.draft.current, False)
        self._functions = [subject.key]
        self.first_obstacles: tuple[Obstacle, ...] = ()
        """Those in the function as it was, for when no step is kept."""
        self._done = 0
        self._rounds: Counter[FunctionKey] = Counter()
        self._in_the_way: dict[FunctionKey, list[Obstacle]] = {}
        self._half = subject.key.find(self.draft.current).complexity // 2
        self._most_decisions = min(max(self._half, _FEWEST_DECISIONS), _MOST_DECISIONS)
        self._load_before = self._load(subject.key)

    def is_a_clear_gain(self) -> bool:
        """A helper or two around a function that stays as hard as it was are not worth a review."""
        loads, before = [self._load(each) for each in self._functions], self._load_before
        burden, decisions = (max(each) for each in zip(*loads, strict=True))
        if decisions <= _MOST_DECISIONS_LEFT * before.decisions and len(loads) > 2:
            return True
        gains_a_letter = bisect(FORMULA.band_edges, burden) < bisect(FORMULA.band_edges, before.burden)
        is_lighter = burden <= _MOST_LEFT * before.burden or before.burden - burden >= _CLEAR_GAIN
        return is_lighter and (len(loads) > 2 or gains_a_letter)

    def polish(self) -> None:
        for key in list(self._functions):
            self._polish(key)

    def take_apart(self) -> None:
        """The worst function goes first, since the worst one left is the result's grade."""
        for _ in range(_MOST_ROUNDS):
            pending = [
                each
                for each in self._functions
                if self._rounds[each] < _MOST_ROUNDS_ON_A_FUNCTION
                and each not in self._in_the_way
                and self._is_worth_a_round(each)
            ]
            if not pending:
                return
            key = max(pending, key=self._trouble)
            self._done = len(self._functions) - len(pending)
            self._improve(key)

    def obstacles(self) -> Iterator[Obstacle]:
        for key in self._functions:
            function = key.find(self.draft.current)
            grade = self._grades.of(function)
            if grade and (grade.rank > 1 or not self.steps):
                yield from self._in_the_way.get(key) or [self._what_is_left(function)]

    def _what_is_left(self, function: Function) -> Obstacle:
        cases = most_cases(self.draft.current, function)
        reason = "What is left is in parts too small to be worth a function"
        if 2 * cases > function.complexity:
            reason = f"What is left is a `switch` with {cases} short cases, which reads best in one piece"
        return Obstacle(function.name, "", reason)

    def _decisions_allowed(self, function: Function) -> int:
        """No step takes the labels out of a `switch`, so a wide one is no reason to cut up the rest."""
        cases = most_cases(self.draft.current, function)
        return self._most_decisions if cases < self._half else cases + _SPARE_DECISIONS

    def _load(self, key: FunctionKey) -> Load:
        function = key.find(self.draft.current)
        burden = FORMULA.burden(self._grades.signals_of(function)._replace(parameters=0))
        return Load(burden, function.complexity)

    def _is_worth_a_round(self, key: FunctionKey) -> bool:
        """A function that is already a result is left at a B. Helpers of helpers scatter one thought."""
        allowed = self._decisions_allowed(key.find(self.draft.current))
        if not self.steps:
            return self._trouble(key) > _LEAST_TROUBLE
        return is_hard(self._load(key), max(allowed, _DECISIONS_OF_A_PLAIN_FUNCTION))

    def _trouble(self, key: FunctionKey) -> float:
        return trouble(self._load(key), self._decisions_allowed(key.find(self.draft.current)))

    def _polish(self, key: FunctionKey) -> None:
        for _ in range(_MOST_SMALL_STEPS_IN_A_FUNCTION):
            function = key.find(self.draft.current)
            self._progress(function.name, len(self._functions), len(self._functions))
            if not self._flatten(key, function) and not self._name_a_condition(key, function):
                return

    def _flatten(self, key: FunctionKey, function: Function) -> bool:
        actions = flattenings(self.draft, function)
        return any(self._take(key, each, each.title) for each in actions)

    def _name_a_condition(self, key: FunctionKey, function: Function) -> bool:
        excess = function.complexity - self._decisions_allowed(function)
        # On its own, naming a condition is worth a review only if the condition is most of the trouble.
        wanted = excess if len(self._functions) > 1 else None
        return excess > 0 and any(
            self._take(key, each, "Extract a condition", _MOST_PARAMETERS_OF_A_CONDITION)
            for each in long_conditions(self.draft, function, wanted)
        )

    def _take(
        self, key: FunctionKey, action: Action, subject: str, most_parameters: int = MOST_PARAMETERS
    ) -> bool:
        parsed, name = self.draft.current, action.default_name
        with suppress(RefusedError):
            draft = self.draft.after(action.edits())
            helpers = (each for each in draft.current.functions if each.name == name)
            if all(len(each.parameters) <= most_parameters for each in helpers):
                tokens, code = tokens_at(parsed, action.span), parsed.text(action.span) if name else ""
                step = Step(action.kind, self._next_round, tokens, key.find(parsed).name, subject, name, code)
                return self._keep_if_better(key, draft, [step])
        return False

    @property
    def _next_round(self) -> int:
        return self.steps[-1].round + 1 if self.steps else 1

    def _improve(self, key: FunctionKey) -> None:
        function = key.find(self.draft.current)
        self._progress(function.name, self._done, len(self._functions))
        try:
            body = body_around(self.draft.current, function.body_span, self.draft)
        except RefusedError as reason:
            self._in_the_way[key] = [Obstacle(function.name, "", str(reason))]
            self.first_obstacles = self.first_obstacles or tuple(self._in_the_way[key])
            return
        assert body is not None

        def confirm(candidate: Candidate) -> Extraction:
            self._progress(function.name, self._done, len(self._functions))
            try:
                return Extraction.of(body, candidate.statements, self.draft)
            except RefusedError:
                raise
            except Exception as error:
                _log.exception("Extract Function failed, so Clean Up leaves this range")
                raise RefusedError(f"An internal error ({type(error).__name__}); see the log") from error

        loads = Loads(Body(self.draft.current, function), self._grades.signals_of(function))
        candidates = candidates_in(body, loads, self._ranking)
        for each in filter(self._is_shell, candidates):
            each.demote()
        for sharing in sharings_in(self.draft, function, candidates):
            if self._take(key, action_for(sharing), f"Share {len(sharing.copies)} repeated parts"):
                return
        self._rounds[key] += 1
        chooser = Chooser(loads.whole, self._decisions_allowed(function), candidates, confirm)
        chosen = without_clashes([each.extraction for each in chooser.choose() if each.extraction])
        if not self.steps:
            self.first_obstacles = tuple(self._reasons(function, chooser)) or (self._what_is_left(function),)
        # If the ranges cannot move together, the largest goes alone, and the next round sees to the rest.
        largest = sorted(chosen, key=lambda each: each.span.start - each.span.end)[:1]
        if not (chosen and (self._extract(key, chosen) or (len(chosen) > 1 and self._extract(key, largest)))):
            self._in_the_way[key] = list(self._reasons(function, chooser))

    def _is_shell(self, candidate: Candidate) -> bool:
        """Whether it would only wrap new helpers, and give a reader two calls to follow."""
        code = self.draft.current.code
        helpers = (each.name for each in self.steps if each.kind is EXTRACT_FUNCTION)
        return candidate.shape is not Shape.BRANCH and any(
            is_spelled(each, code, candidate.span) for each in helpers
        )

    def _extract(self, key: FunctionKey, extractions: Sequence[Extraction]) -> bool:
        parsed, function = self.draft.current, key.find(self.draft.current)
        with suppress(RefusedError):
            names = distinct_names(extractions, self.draft)
            draft = after_extracting(self.draft, extractions, names)
            steps = [
                Step(
                    EXTRACT_FUNCTION,
                    self._next_round,
                    tokens_at(parsed, each.interface.span),
                    function.name,
                    f"Extract {self._lines(each)}",
                    name,
                    parsed.text(each.span),
                )
                for each, name in zip(extractions, names, strict=True)
            ]
            return self._keep_if_better(key, draft, steps)
        return False

    def _lines(self, extraction: Extraction) -> str:
        """Only in the first round do line numbers mean what the user sees."""
        snapshot = self.draft.current.snapshot
        first, last = snapshot.line_of(extraction.span.start), snapshot.last_line_of(extraction.span)
        return counted(last - first + 1, "line") if self.steps else f"lines {first + 1}–{last + 1}"

    def _keep_if_better(self, key: FunctionKey, draft: Draft, steps: Sequence[Step]) -> bool:
        """The estimates chose the steps, and the real grades decide on them."""
        grades, names = self._subject.grader(draft.current, False), {each.name for each in steps}
        helpers = [each for each in draft.current.functions if each.name in names]
        before = self._grades.of(key.find(self.draft.current))
        after = [grades.of(each) for each in (key.find(draft.current), *helpers)]
        if len(helpers) != len(names - {""}) or not all(
            before and each and each.exact < before.exact for each in after
        ):
            return False
        self.draft, self._grades = draft, grades
        self.steps += steps
        self._functions += (FunctionKey.of(draft.current, each) for each in helpers)
        return True

    def _reasons(self, function: Function, chooser: Chooser) -> Iterator[Obstacle]:
        """For the largest parts that stay."""
        blocked = [*chooser.refused]
        for each in chooser.candidates:
            if each.shape_cost <= 0 and each.parameters > MOST_PARAMETERS:
                blocked.append((each, f"A function for it would need {each.parameters} parameters"))
            elif each.shape_cost <= 0 and each.outputs > 2:
                blocked.append((each, f"A function for it would have {each.outputs} results"))
            elif each.shape_cost <= 0 and each.exits > 1:
                blocked.append((each, f"A function for it would have to report {each.exits} kinds of jump"))
        told: list[Candidate] = []
        for candidate, reason in sorted(blocked, key=lambda each: -each[0].part.length):
            if len(told) < _MOST_OBSTACLES_IN_A_FUNCTION and not any(
                each.span.overlaps(candidate.span) for each in told
            ):
                told.append(candidate)
                line = " ".join(self.draft.current.text(candidate.span).splitlines()[0].split())
                quote = line if len(line) <= _LONGEST_QUOTE else line[: _LONGEST_QUOTE - 1] + "…"
                yield Obstacle(function.name, quote, reason)
