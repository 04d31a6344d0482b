"""Decides which findings are new or worse than those of a baseline."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from refactorscore.analysis.rules import REFACTOR_PRONE
from refactorscore.project.fingerprints import MOST_LISTED, Fingerprint
from refactorscore.project.gates.baseline import Baseline, existence_test, namer
from refactorscore.project.gates.recorded import CodeComparison, RecordedCode
from refactorscore.project.results import Analysis, FindingResult, FunctionResult, ProjectResult

_MODEL_NOISE = 1.1
"""A harmless edit, such as a rename, moves the model's part of a range's value a little."""

_Likeness = Callable[[str, Fingerprint], Hashable]


def _edited_in_place(path: str, fingerprint: Fingerprint) -> Hashable:
    return path, fingerprint.scope


# What a finding must share with an accepted one, the surest sign first.
_LIKENESSES: tuple[_Likeness, ...] = (
    lambda path, each: (path, each.scope, each.code),
    # The function was renamed, or the statement moved to another function.
    lambda path, each: (path, each.code),
    # The function moved to another file, or the file was renamed.
    lambda path, each: (each.scope, each.code),
    _edited_in_place,
    # It was moved and renamed, or moved and edited.
    lambda path, each: each.code,
    lambda path, each: each.scope or PurePosixPath(path).name,
)


@dataclass(frozen=True, eq=False)
class _Accepted:
    path: str
    fingerprint: Fingerprint


class _Found(NamedTuple):
    path: str
    place: int
    finding: FindingResult
    fingerprint: Fingerprint


class Ratchet:
    """A baseline, arranged for look-up. It never changes, so an editor can keep one."""

    def __init__(self, baseline: Baseline, base: Path, exists: Callable[[str], bool] | None = None) -> None:
        """`exists` tells whether the project still has a file. By default the checkout decides."""
        self.model = baseline.model
        self.name_of = namer(baseline, base)
        self.recorded = RecordedCode(baseline, exists or existence_test(base))
        self._accepted: dict[Hashable, list[_Accepted]] = defaultdict(list)
        self.cut_short: set[tuple[str, str]] = set()
        """The scopes and rules whose list of numbers may be incomplete."""
        for path, record in baseline.files.items():
            listed = Counter((each.scope, each.rule) for each in record.findings if each.subject)
            self.cut_short.update(key for key, count in listed.items() if count >= MOST_LISTED)
            for accepted in (_Accepted(path, each) for each in record.findings):
                for likeness in _LIKENESSES:
                    self._accepted[_key(likeness, path, accepted.fingerprint)].append(accepted)
        for alike in self._accepted.values():
            alike.sort(key=lambda each: each.fingerprint.value)

    def alike(self, likeness: _Likeness, path: str, fingerprint: Fingerprint) -> Sequence[_Accepted]:
        """The accepted findings that resemble this one in the given way, the mildest first."""
        return self._accepted.get(_key(likeness, path, fingerprint), ())

    def keep_new(self, result: ProjectResult, model: str | None, worsened: bool = True) -> ProjectResult:
        """Without `worsened`, a finding that was there before is left out however much it grew."""
        files = {self.name_of(file.source.path): file for file in result.files}
        new = self.new_findings({path: file.analysis for path, file in files.items()}, model, worsened)
        kept = [
            replace(file, analysis=replace(file.analysis, findings=tuple(new[path].values())))
            for path, file in files.items()
        ]
        return replace(result, files=kept)

    def new_findings(
        self, files: Mapping[str, Analysis], model: str | None, worsened: bool = True
    ) -> dict[str, dict[int, FindingResult]]:
        """Each path's new findings, keyed by their index. A worsened one says what it was before."""
        return _Comparison(self, files, model == self.model, worsened).new_findings()


class _Comparison:
    """Each accepted finding excuses one finding at most, so a copy of accepted code is new."""

    def __init__(
        self, ratchet: Ratchet, files: Mapping[str, Analysis], same_model: bool, worsened: bool
    ) -> None:
        self._ratchet = ratchet
        self._files = files
        self._same_model = same_model
        self._worsened = worsened
        self._code = CodeComparison(ratchet.recorded, files)
        self._used: set[_Accepted] = set()

    def new_findings(self) -> dict[str, dict[int, FindingResult]]:
        unmatched = [
            _Found(path, place, finding, fingerprint)
            for path, file in self._files.items()
            for place, finding in enumerate(file.findings)
            for fingerprint in finding.fingerprints
        ]
        unmatched.sort(key=lambda found: -found.fingerprint.value)
        for likeness in _LIKENESSES:
            unmatched = [found for found in unmatched if not self._match(likeness, found)]
        unmatched = [found for found in unmatched if not self._match_former_self(found)]
        new: dict[str, dict[int, FindingResult]] = {path: {} for path in self._files}
        for found in sorted(unmatched, key=lambda found: found.place):
            if not self._may_have_been_there(found):
                new[found.path].setdefault(found.place, self._explained(found))
        return new

    def _match(self, likeness: _Likeness, found: _Found) -> bool:
        for accepted in self._ratchet.alike(likeness, found.path, found.fingerprint):
            if accepted in self._used or not self._code.is_in_view(accepted.path):
                continue
            # Layout or a new release can change the value of a function that nobody touched.
            is_same = accepted.fingerprint.scope == found.fingerprint.scope and self._is_untouched(found)
            if is_same or self._is_no_worse(found.fingerprint, accepted.fingerprint):
                self._used.add(accepted)
                return True
        return False

    def _match_former_self(self, found: _Found) -> bool:
        """For a function that was renamed and edited at once."""
        function = self._function_of(found)
        for path, scope in self._code.former_names(found.path, function) if function else ():
            for accepted in self._ratchet.alike(
                _edited_in_place, path, replace(found.fingerprint, scope=scope)
            ):
                if accepted not in self._used and self._is_no_worse(found.fingerprint, accepted.fingerprint):
                    self._used.add(accepted)
                    return True
        return False

    def _may_have_been_there(self, found: _Found) -> bool:
        """Whether the finding may be old, although the baseline does not list it."""
        if found.finding.rule == REFACTOR_PRONE.id and self._is_untouched(found):
            return True
        if not self._ratchet.recorded.is_of_this_release and self._is_about_unchanged_code(found):
            return True
        if not found.fingerprint.subject and self._is_only_renamed_or_laid_out(found):
            return True
        is_further = found.fingerprint is not found.finding.fingerprint
        return is_further and (found.fingerprint.scope, found.finding.rule) in self._ratchet.cut_short

    def _function_of(self, found: _Found) -> FunctionResult | None:
        """The function that the finding is about. A class can be reported at one of its methods."""
        finding = found.finding
        if finding.function is None:
            return None
        function = self._files[found.path].functions[finding.function]
        is_about_it = (
            finding.rule == REFACTOR_PRONE.id or finding.fingerprint.scope == function.qualified_name
        )
        return function if is_about_it else None

    def _is_untouched(self, found: _Found) -> bool:
        function = self._function_of(found)
        return function is not None and self._code.is_untouched(found.path, function)

    def _is_about_unchanged_code(self, found: _Found) -> bool:
        path, finding = found.path, found.finding
        if self._code.is_file_unchanged(path):
            return True
        if finding.function is None:
            # Where a finding was accepted here, its digest shows whether the code changed.
            if in_place := self._ratchet.alike(_edited_in_place, path, found.fingerprint):
                return any(each.fingerprint.code == found.fingerprint.code for each in in_place)
            return self._code.may_be_unchanged(path)
        if found.fingerprint.scope and not self._function_of(found):
            return self._code.may_be_unchanged(path)
        # Pasting a copy of untouched code can put the finding on the original.
        lines = [each.start_line for each in (finding.range, *(note.range for note in finding.related))]
        return all(
            self._code.is_untouched(path, function)
            for function in self._files[path].functions
            if any(function.start_line <= line <= function.end_line for line in lines)
        )

    def _is_only_renamed_or_laid_out(self, found: _Found) -> bool:
        function = self._function_of(found)
        if function and self._code.is_restyled(function):
            return True
        return self._code.is_file_restyled(found.path)

    def _is_no_worse(self, found: Fingerprint, accepted: Fingerprint) -> bool:
        if not self._worsened:
            return True
        if found.rule != REFACTOR_PRONE.id:
            return found.value <= accepted.value
        # The values of two models cannot be compared.
        return found.code == accepted.code or (
            self._same_model and found.value <= accepted.value * _MODEL_NOISE
        )

    def _explained(self, found: _Found) -> FindingResult:
        finding = found.finding
        if found.fingerprint is not finding.fingerprint:
            return replace(
                finding, message=f"{finding.message} New in this function: {found.fingerprint.subject}."
            )
        in_place = self._ratchet.alike(_edited_in_place, found.path, finding.fingerprint)
        before = [each.fingerprint.value for each in in_place if each not in self._used]
        if not before or (finding.rule == REFACTOR_PRONE.id and not self._same_model):
            return finding
        change = f"Worse than before: {finding.fingerprint.value:g}, was {max(before):g}."
        return replace(finding, message=f"{finding.message} {change}")


def _key(likeness: _Likeness, path: str, fingerprint: Fingerprint) -> Hashable:
    return likeness, fingerprint.rule, fingerprint.subject, likeness(path, fingerprint)
