"""What a clean-up does, and what it achieves."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from refactorscore.analysis.grading.file_grades import FileGrades
from refactorscore.analysis.grading.grade import Grade
from refactorscore.cleanup.draft import Draft, FunctionKey
from refactorscore.cleanup.steps import Step, carry_out, with_names
from refactorscore.fixes import Proposal
from refactorscore.refactor.action import FileEdits, RefusedError
from refactorscore.syntax.parsed import ParsedFile

if TYPE_CHECKING:
    from refactorscore.model.scorer import Scorer

Grader = Callable[[ParsedFile, bool], FileGrades]
"""Grades a draft of the file, by the paper's density if the flag is set."""


def grader_for(scorer: Scorer) -> Grader:
    def grade(parsed: ParsedFile, by_density: bool) -> FileGrades:
        grades = FileGrades(parsed, scorer, by_density)
        grades.ask_model()
        return grades

    return grade


class Graded(NamedTuple):
    name: str
    grade: Grade
    complexity: int
    """Cyclomatic."""
    parameters: int


class Obstacle(NamedTuple):
    """Why a function is left worse than B."""

    function: str
    code: str
    """The first line of the part that could not move. Empty if it is about no one part."""
    reason: str

    def __str__(self) -> str:
        where = f"`{self.function}`, at `{self.code}`" if self.code else f"`{self.function}`"
        return f"In {where}: {self.reason}"


@dataclass(frozen=True)
class Subject:
    """The function as it is, and the means to grade what becomes of it."""

    start: Draft
    key: FunctionKey
    grader: Grader
    by_density: bool

    def graded(self, draft: Draft, steps: Sequence[Step]) -> tuple[Graded, ...]:
        """The function, then its helpers."""
        parsed, grades = draft.current, self.grader(draft.current, self.by_density)
        by_name = {each.name: each for each in parsed.functions}
        functions = [self.key.find(parsed), *(by_name[each.name] for each in steps if each.name)]
        if not all(map(grades.of, functions)):
            raise RefusedError(f"`{functions[0].name}` has no grade: {grades.why_not(functions[0])}")
        return tuple(
            Graded(each.name, grade, each.complexity, len(each.parameters))
            for each in functions
            if (grade := grades.of(each))
        )


@dataclass(frozen=True)
class CleanUp:
    """With no steps it changes nothing, and `obstacles` says why."""

    before: Graded
    results: tuple[Graded, ...]
    """The function, then each of its new helpers."""
    steps: tuple[Step, ...]
    obstacles: tuple[Obstacle, ...]
    files: tuple[FileEdits, ...]
    """All the steps as one edit of each file."""
    subject: Subject = field(repr=False)

    @property
    def after(self) -> Grade:
        """The worst grade among the function and its helpers."""
        return max((each.grade for each in self.results), key=lambda each: each.exact)

    @property
    def title(self) -> str:
        before, after = self.before.grade, self.after
        change = f"{before.letter} → {after.letter}"
        if before.letter == after.letter:
            change = f"{before.letter} {int(before.score)} → {after.letter} {int(after.score)}"
        return f"Clean up `{self.before.name}` ({change})"

    @property
    def proposal(self) -> Proposal:
        return Proposal(self.title, self.files, None, has_verified_steps=True)

    def renamed(self, names: Mapping[str, str]) -> CleanUp:
        """`names` maps the present names of helpers to new ones. Raises RefusedError for a bad one."""
        steps = with_names(self.steps, names)
        draft = carry_out(self.subject.start, steps)
        obstacles = (
            each._replace(function=names.get(each.function, each.function)) for each in self.obstacles
        )
        results = self.subject.graded(draft, steps)
        return replace(self, results=results, steps=steps, obstacles=tuple(obstacles), files=draft.edits())
