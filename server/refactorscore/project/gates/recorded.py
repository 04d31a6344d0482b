"""Tells which of today's code a baseline has seen, whether or not it had a finding then."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import cached_property

from refactorscore.project.gates.baseline import Baseline, FileRecord, share_kept
from refactorscore.project.results import Analysis, FunctionResult

_LEAST_SHARE_KEPT = 0.5
_NO_RECORD = FileRecord((), "")


class RecordedCode:
    """A baseline's digests, arranged for look-up."""

    def __init__(self, baseline: Baseline, exists: Callable[[str], bool]) -> None:
        self.files = baseline.files
        self.exists = exists
        self.is_of_this_release = baseline.is_of_this_release
        self.known_unchanged: Collection[str] = ()
        """Files that count as unchanged whatever their records say; see `upgrades`."""
        self.paths_by_function: dict[str, list[str]] = defaultdict(list)
        for path, record in baseline.files.items():
            for digest in record.functions.split():
                self.paths_by_function[digest].append(path)


class CodeComparison:
    def __init__(self, recorded: RecordedCode, files: Mapping[str, Analysis]) -> None:
        self._recorded = recorded
        self._files = files
        self._digests = {path: {each.digest for each in file.functions} for path, file in files.items()}
        self._in_view = dict.fromkeys(files, True)

    def is_in_view(self, path: str) -> bool:
        """What a file outside this run has accepted may still be there, so it excuses nothing."""
        if path not in self._in_view:
            self._in_view[path] = not self._recorded.exists(path)
        return self._in_view[path]

    def is_untouched(self, path: str, function: FunctionResult) -> bool:
        """Whether the function's text was in this file, or has left another."""
        return any(
            old == path or (self.is_in_view(old) and function.digest not in self._digests.get(old, ()))
            for old in self._recorded.paths_by_function.get(function.digest, ())
        )

    def is_restyled(self, function: FunctionResult) -> bool:
        """Whether its text changed, but only in names and braces. A copy makes one of its shape too many."""
        is_rewritten = function.digest not in self._recorded.paths_by_function
        return is_rewritten and function.trace.shape not in self._added_shapes

    def is_file_unchanged(self, path: str) -> bool:
        if path in self._recorded.known_unchanged:
            return True
        return self._record(path).rest == self._files[path].rest and self._has_same_functions(path)

    def may_be_unchanged(self, path: str) -> bool:
        """The first release recorded nothing but functions, so they must speak for the whole file."""
        return path in self._recorded.files and not self._record(path).rest and self._has_same_functions(path)

    def is_file_restyled(self, path: str) -> bool:
        record, file = self._record(path), self._files[path]
        return (
            record.rest_shape == file.rest_shape
            and record.shapes.split() == sorted(each.trace.shape for each in file.functions)
            and not self.is_file_unchanged(path)
        )

    def former_names(self, path: str, function: FunctionResult) -> list[tuple[str, str]]:
        """The paths and names of flagged functions that are gone and mostly live on in this new one."""
        if function.qualified_name in self._record(path).samples or self.is_untouched(path, function):
            return []
        shares = {name: share_kept(sample, function.trace) for name, sample in self._vanished.items()}
        return sorted(
            (name for name in shares if shares[name] >= _LEAST_SHARE_KEPT), key=lambda name: -shares[name]
        )

    def _record(self, path: str) -> FileRecord:
        return self._recorded.files.get(path, _NO_RECORD)

    def _has_same_functions(self, path: str) -> bool:
        return set(self._record(path).functions.split()) == self._digests[path]

    @cached_property
    def _records_in_view(self) -> dict[str, FileRecord]:
        return {path: each for path, each in self._recorded.files.items() if self.is_in_view(path)}

    @cached_property
    def _added_shapes(self) -> Counter[str]:
        own = (file for file in self._files.values() if file.origin == "own")
        now = Counter(each.trace.shape for file in own for each in file.functions)
        return now - Counter(
            shape for each in self._records_in_view.values() for shape in each.shapes.split()
        )

    @cached_property
    def _vanished(self) -> dict[tuple[str, str], str]:
        names = {(path, each.qualified_name) for path, file in self._files.items() for each in file.functions}
        return {
            (path, name): sample
            for path, record in self._records_in_view.items()
            for name, sample in record.samples.items()
            if (path, name) not in names
        }
