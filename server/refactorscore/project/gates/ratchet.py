"""Decides which findings are new or worse than those of a baseline."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from refactorscore.analysis.rules import REFACTOR_PRONE
from refactorscore.project.fingerprints import MOST_LISTED, Fingerprint
from refactorscore.project.gates.baseline import Baseline
from refactorscore.project.paths import relative_path
from refactorscore.project.results import Analysis, FindingResult, ProjectResult

_MODEL_NOISE = 1.1
"""A harmless edit, such as a rename, moves a span's strength a little."""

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

    def __init__(self, baseline: Baseline, base: Path) -> None:
        self.model = baseline.model
        self.base = base
        self.paths_by_function: dict[str, list[str]] = defaultdict(list)
        self._accepted: dict[Hashable, list[_Accepted]] = defaultdict(list)
        self.cut_short: set[tuple[str, str]] = set()
        """The scopes and rules whose list of numbers may be incomplete."""
        for path, record in baseline.files.items():
            listed = Counter((each.scope, each.rule) for each in record.findings if each.subject)
            self.cut_short.update(key for key, count in listed.items() if count >= MOST_LISTED)
            for digest in record.functions.split():
                self.paths_by_function[digest].append(path)
            for accepted in (_Accepted(path, each) for each in record.findings):
                for likeness in _LIKENESSES:
                    self._accepted[_key(likeness, path, accepted.fingerprint)].append(accepted)
        for alike in self._accepted.values():
            alike.sort(key=lambda each: each.fingerprint.value)

    def alike(self, likeness: _Likeness, path: str, fingerprint: Fingerprint) -> Sequence[_Accepted]:
        """The accepted findings that resemble this one in the given way, the mildest first."""
        return self._accepted.get(_key(likeness, path, fingerprint), ())

    def keep_new(self, result: ProjectResult, model: str | None) -> ProjectResult:
        files = {relative_path(file.source.path, self.base): file for file in result.files}
        new = self.new_findings({path: file.analysis for path, file in files.items()}, model)
        kept = [
            replace(file, analysis=replace(file.analysis, findings=tuple(new[path].values())))
            for path, file in files.items()
        ]
        return replace(result, files=kept)

    def new_findings(
        self, files: Mapping[str, Analysis], model: str | None
    ) -> dict[str, dict[int, FindingResult]]:
        """Each path's new findings, keyed by their index. A worsened one says what it was before."""
        return _Comparison(self, files, same_model=model == self.model).new_findings()


class _Comparison:
    """Each accepted finding excuses one finding at most, so a copy of accepted code is new."""

    def __init__(self, ratchet: Ratchet, files: Mapping[str, Analysis], same_model: bool) -> None:
        self._ratchet = ratchet
        self._files = files
        self._same_model = same_model
        self._digests = {path: {each.digest for each in file.functions} for path, file in files.items()}
        self._in_view = dict.fromkeys(files, True)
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
        new: dict[str, dict[int, FindingResult]] = {path: {} for path in self._files}
        for found in sorted(unmatched, key=lambda found: found.place):
            if not self._may_have_been_there(found):
                new[found.path].setdefault(found.place, self._explained(found))
        return new

    def _match(self, likeness: _Likeness, found: _Found) -> bool:
        for accepted in self._ratchet.alike(likeness, found.path, found.fingerprint):
            if accepted in self._used or not self._is_in_view(accepted.path):
                continue
            # Layout or a new release can change the value of a function that nobody touched.
            is_same = accepted.fingerprint.scope == found.fingerprint.scope and self._is_untouched(found)
            if is_same or self._is_no_worse(found.fingerprint, accepted.fingerprint):
                self._used.add(accepted)
                return True
        return False

    def _may_have_been_there(self, found: _Found) -> bool:
        """Whether the finding may be old, although the baseline does not list it."""
        if found.finding.rule == REFACTOR_PRONE.id:
            return self._is_untouched(found)
        is_further = found.fingerprint is not found.finding.fingerprint
        return is_further and (found.fingerprint.scope, found.finding.rule) in self._ratchet.cut_short

    def _is_in_view(self, path: str) -> bool:
        """What a file outside this run has accepted may still be there, so it excuses nothing."""
        if path not in self._in_view:
            self._in_view[path] = not os.path.lexists(self._ratchet.base / path)
        return self._in_view[path]

    def _is_untouched(self, found: _Found) -> bool:
        """Whether it is about a function whose text was in this file, or has left another."""
        path, finding = found.path, found.finding
        if finding.function is None:
            return False
        function = self._files[path].functions[finding.function]
        if finding.rule != REFACTOR_PRONE.id and finding.fingerprint.scope != function.qualified_name:
            return False
        return any(
            old == path or (self._is_in_view(old) and function.digest not in self._digests.get(old, ()))
            for old in self._ratchet.paths_by_function.get(function.digest, ())
        )

    def _is_no_worse(self, found: Fingerprint, accepted: Fingerprint) -> bool:
        if found.rule != REFACTOR_PRONE.id:
            return found.value <= accepted.value
        # The strengths of two models cannot be compared.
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
