"""Compares the two sides of a change."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from refactorscore.analysis.rules import REFACTOR_PRONE
from refactorscore.analysis.settings import Severity
from refactorscore.project.gates.changes import Before
from refactorscore.project.paths import absolute
from refactorscore.project.results import (
    ClassResult,
    FileResult,
    FindingResult,
    FunctionResult,
    ProjectResult,
)
from refactorscore.project.review.copies import CopyFinder
from refactorscore.project.review.limits import decay_of, is_near_bad
from refactorscore.project.review.matching import Placed, functions_in, match
from refactorscore.project.review.results import (
    CLEAN,
    Direction,
    FileChange,
    NewFinding,
    NotAnalysed,
    Review,
    UnitChange,
    Verdict,
    Version,
)
from refactorscore.text.plurals import counted

_NOTICEABLE_LINES = 5
"""A smaller gain or loss of burden is not worth a reader's time."""
_FUNCTION_RULES = ("long-method", "complex-method", "deep-nesting", REFACTOR_PRONE.id)
"""Their findings are about a whole function, so cleaning it up is their fix."""
_NOT_OWN = {"vendored": "third-party code", "generated": "generated code"}


def compare(
    ref: str, befores: Sequence[Before], after: ProjectResult, model: str | None, copies: CopyFinder
) -> Review:
    """With several `befores`, the parents of a merge, only what is true against each of them counts."""
    first, *others = (_Comparison(before, after, model, copies) for before in befores)
    changes, findings = first.changes(), first.findings()
    for other in others:
        theirs = {(each.after, each.direction): each for each in other.changes()}
        changes = [
            each if theirs[each.after, each.direction].decay else replace(each, decay=None)
            for each in changes
            if (each.after, each.direction) in theirs
        ]
        places = {(each.file, each.finding.rule, each.finding.range) for each in other.findings()}
        findings = [each for each in findings if (each.file, each.finding.rule, each.finding.range) in places]
    changes.sort(key=lambda each: (not each.decay, each.kind != "function", -_importance(each)))
    findings.sort(key=lambda each: (not each.fails, each.finding.rule == REFACTOR_PRONE.id))
    not_analysed = tuple(first.not_analysed())
    failures = sum(bool(each.decay) for each in changes) + sum(each.fails for each in findings)
    verdict, summary = _verdict(first, changes, failures, not_analysed)
    files = tuple(first.files())
    return Review(ref, verdict, summary, first.graded, files, tuple(changes), tuple(findings), not_analysed)


def _importance(change: UnitChange) -> float:
    if change.before and change.after and change.direction != "extracted":
        return abs(change.after.grade.exact - change.before.grade.exact)
    return change.latest.grade.exact


def _verdict(
    comparison: _Comparison, changes: Sequence[UnitChange], failures: int, missed: Sequence[NotAnalysed]
) -> tuple[Verdict, str]:
    extent = f"{counted(comparison.graded, 'changed function')} in {counted(len(comparison.own), 'file')}"
    if missed:
        extent += "; some code was not analysed"
    if failures:
        return "failed", f"Review failed: {counted(failures, 'thing')} to fix ({extent})."
    if not comparison.own or (missed and not comparison.graded):
        why = "the changed code was not analysed" if missed else "no C, C++ or Java file was added or edited"
        return "nothing-checked", f"Nothing was checked: {why}."
    is_worse = any(each.direction == "worse" for each in changes)
    return "passed", f"Review passed: nothing got {'clearly ' * is_worse}worse ({extent})."


class _Comparison:
    def __init__(self, before: Before, after: ProjectResult, model: str | None, copies: CopyFinder) -> None:
        self._before, self._after, self._model, self._copies = before, after, model, copies
        self.own = after.of_origin("own")
        self._old, self._new = functions_in(before.result.files), functions_in(self.own)
        self._matches = match(self._old, self._new)
        former = self._matches.former
        self._edited = [
            each
            for each in self._new
            if each not in former or former[each].function.digest != each.function.digest
        ]
        self.graded = sum(each.function.grade is not None for each in self._edited)

    def changes(self) -> list[UnitChange]:
        changes = [change for each in self._edited if (change := self._function_change(each))]
        donors = {donor for origins in self._matches.origins.values() for donor in origins}
        # The functions of a file that can no longer be analysed may all be there still.
        unseen = {Path(each.file) for each in self.not_analysed() if each.range is None}
        for each in self._matches.removed:
            version = _version(each.file, each.function)
            if (
                version
                and version.grade.rank > 1
                and each not in donors
                and each.file.analysis.origin == "own"
                and each.file.source.path not in unseen
            ):
                changes.append(UnitChange("function", "removed", version, None))
        return [*changes, *self._class_changes()]

    def _formers(self, placed: Placed) -> list[Placed]:
        former = self._matches.former.get(placed)
        return [*filter(None, [former]), *self._matches.origins.get(placed, ())]

    def _function_change(self, placed: Placed) -> UnitChange | None:
        function, formers = placed.function, self._formers(placed)
        after = _version(placed.file, function)
        before = _version(formers[0].file, formers[0].function) if formers else None
        if after is None or (formers and before is None):
            return None
        decay = self._decay(placed, formers)
        direction: Direction = "extracted" if formers else "new"
        detail = _measures(function)
        if before and placed in self._matches.former:
            old = formers[0].function
            growth, rise = function.burden - old.burden, after.grade.score - before.grade.score
            is_noticeable = abs(growth) >= _NOTICEABLE_LINES and growth * rise > 0
            if old.trace.shape == function.trace.shape or not (decay or is_noticeable):
                return None
            if not (decay or before.grade.rank or after.grade.rank):
                return None
            direction, detail = "worse" if decay or growth > 0 else "better", _measures(function, old)
        elif not formers and not after.grade.rank:
            return None
        needs_fix = direction != "better" and after.grade.rank > 1
        fix = _command(after.path, after.range.start_line, True) if needs_fix or decay else None
        return UnitChange(
            "function", direction, before, after, detail, decay, fix, placed.file.source.settings.test
        )

    def _decay(self, placed: Placed, formers: Sequence[Placed]) -> str | None:
        settings, function = placed.file.source.settings, placed.function
        limits = settings.review
        if function.is_exempt or not limits.enabled or (settings.test and not limits.tests):
            return None
        decay = decay_of(function, [each.function for each in formers], limits)
        if not decay and not formers and is_near_bad(function, limits):
            original = self._copies.original_of(placed, self._matches.former)
            return original and f"It is new, and mostly a copy of `{original}`."
        return decay

    def _class_changes(self) -> Iterator[UnitChange]:
        """A class was whichever one had most of its methods. It never fails: its functions do that."""
        owners = {
            id(file.analysis.functions[place]): (file, each)
            for file in self._before.result.files
            for each in sorted(file.analysis.classes, key=lambda each: -len(each.functions))
            for place in each.functions
        }
        former = {id(new.function): id(old.function) for new, old in self._matches.former.items()}
        for file in self.own:
            for each in file.analysis.classes:
                olds = (former.get(id(file.analysis.functions[place])) for place in each.functions)
                candidates = [owners[old] for old in olds if old in owners]
                if change := _class_change(file, each, candidates):
                    yield replace(change, is_test=file.source.settings.test)

    def findings(self) -> list[NewFinding]:
        new = self._before.ratchet.keep_new(self._after, self._model, worsened=False)
        return [
            _new_finding(file, finding)
            for file in new.files
            for finding in file.analysis.findings
            if not self._came_along(file, finding)
        ]

    def _came_along(self, file: FileResult, finding: FindingResult) -> bool:
        """A part of a split function may still have what the whole had."""
        if finding.function is None:
            return False
        inherited = self._inherited.get(
            (file.source.path, file.analysis.functions[finding.function].name_range)
        )
        return all((each.rule, each.subject) in (inherited or ()) for each in finding.fingerprints)

    @cached_property
    def _inherited(self) -> dict[tuple[Path, object], set[tuple[str, str]]]:
        return {
            (placed.file.source.path, placed.function.name_range): {
                (each.rule, each.subject)
                for donor in donors
                for finding in donor.file.analysis.findings
                if finding.function is not None
                and donor.file.analysis.functions[finding.function] is donor.function
                for each in finding.fingerprints
            }
            for placed, donors in self._matches.origins.items()
        }

    def files(self) -> Iterator[FileChange]:
        """A renamed file is known by its functions."""
        old = {file.source.path: file for file in self._before.result.files}
        now = {file.source.path for file in self._after.files}
        for new, former in self._matches.former.items():
            if former.file.source.path not in now:
                old.setdefault(new.file.source.path, former.file)
        for file in self.own:
            before = old.get(file.source.path)
            yield FileChange(file.source.name, before.analysis.grade if before else None, file.analysis.grade)

    def not_analysed(self) -> Iterator[NotAnalysed]:
        """Code that did not parse before either is mentioned only where the change touched it."""
        for each in self._after.skipped:
            yield NotAnalysed(each.name, str(absolute(Path(each.name))), each.reason)
        old = {file.source.path: file.analysis for file in self._before.result.files}
        for file in self._after.files:
            name, path, analysis = file.source.name, file.source.path, file.analysis
            if analysis.origin != "own":
                yield NotAnalysed(name, str(path), _NOT_OWN[analysis.origin])
                continue
            edited = (
                [each.function for each in self._edited if each.file is file] if analysis.unparsed else []
            )
            is_same_outside = path in old and old[path].rest == analysis.rest
            for where in analysis.unparsed:
                around = [
                    each
                    for each in analysis.functions
                    if each.start_line <= where.start_line <= each.end_line
                ]
                if any(each in edited for each in around) if around else not is_same_outside:
                    yield NotAnalysed(name, str(path), "this code does not parse", where)


def _class_change(
    file: FileResult, unit: ClassResult, candidates: Sequence[tuple[FileResult, ClassResult]]
) -> UnitChange | None:
    after = _version(file, unit)
    if not candidates:
        return UnitChange("class", "new", None, after) if after and after.grade.rank > 1 else None
    votes = Counter(id(each) for _, each in candidates)
    old_file, old = max(candidates, key=lambda each: (each[1].name == unit.name, votes[id(each[1])]))
    before = _version(old_file, old)
    if not (before and after) or before.grade.rank == after.grade.rank:
        return None
    if old.name != unit.name and 2 * votes[id(old)] < len(old.functions):
        return UnitChange("class", "extracted", before, after)
    if abs(after.grade.score - before.grade.score) < 1:
        return None
    return UnitChange("class", "worse" if after.grade.rank > before.grade.rank else "better", before, after)


def _version(file: FileResult, unit: FunctionResult | ClassResult) -> Version | None:
    source = file.source
    if unit.grade is None:
        return None
    return Version(unit.qualified_name, source.name, str(source.path), unit.name_range, unit.grade)


def _measures(function: FunctionResult, old: FunctionResult | None = None) -> str:
    """For an edited function, only those that changed."""

    def of(each: FunctionResult) -> dict[str, int | None]:
        return {
            "lines": len(each.trace.statements),
            "complexity": each.cognitive_complexity,
            "nesting": each.max_depth,
        }

    if old is None:
        return ", ".join(f"{name} {value}" for name, value in of(function).items())
    return ", ".join(
        f"{name} {of(old)[name]} to {value}" for name, value in of(function).items() if value != of(old)[name]
    )


def _new_finding(file: FileResult, finding: FindingResult) -> NewFinding:
    source = file.source
    severity = source.settings.severity(finding.rule, is_minor=finding.is_minor)
    fails = (
        severity is Severity.WARNING and finding.rule != REFACTOR_PRONE.id and source.settings.review.enabled
    )
    fix = _command(source.name, finding.range.start_line, finding.rule in _FUNCTION_RULES)
    return NewFinding(source.name, str(source.path), finding, severity, fails, fix)


def _command(path: str, line: int, is_whole_function: bool) -> str:
    # A name that starts with a dash would be taken for an option.
    place = shlex.quote(f"{'./' * path.startswith('-')}{path}:{line}")
    return f"refactorscore refactor {place}{CLEAN * is_whole_function}"
