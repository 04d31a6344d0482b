"""Reviews an editor's unsaved text. Both filters are cheap enough to call on every edit."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.report import FileReport
from refactorscore.project.gates.baseline import Baseline, FileRecord, base_folder, read_baseline
from refactorscore.project.gates.changes import Past, checkout_of, fork_point
from refactorscore.project.gates.ratchet import Ratchet
from refactorscore.project.paths import absolute, relative_path
from refactorscore.project.results import summarise
from refactorscore.project.workspace.sources import parse_content
from refactorscore.smells.finding import Finding
from refactorscore.symbols.index import TypeIndex
from refactorscore.text.files import UnreadableSourceError

if TYPE_CHECKING:
    from refactorscore.model.scorer import Scorer

_MOST_REMOVED_FILES = 20


@dataclass
class ChangeFilter:
    """Keeps those of one file's findings that `check --diff` would report. Make a new one after a commit.

    It compares with the file's old version, and with removed files, from which it may have been renamed.
    """

    path: Path
    ref: str
    _known: tuple[object, Ratchet] | None = field(default=None, init=False)

    def new_findings(
        self, report: FileReport, scorer: Scorer | None = None, index: TypeIndex | None = None
    ) -> tuple[Finding, ...]:
        model = scorer.bundle.digest if scorer else None
        basis = report.settings, model, index is None
        if self._known is None or self._known[0] != basis:
            self._known = basis, self._ratchet(report, scorer, index)
        return _new_findings(self._known[1], report, self.path, model)

    def _ratchet(self, report: FileReport, scorer: Scorer | None, index: TypeIndex | None) -> Ratchet:
        path = absolute(self.path)
        top = checkout_of(path.parent, self.ref)
        past = _past(top, fork_point(top, self.ref))
        path = past.spelling_of(path)
        removed = [each for each in past.blobs if each != path and not os.path.lexists(each)]
        removed.sort(key=lambda each: (each.name != path.name, each.parent != path.parent))
        records = {}
        for old in past.blobs.keys() & {path, *removed[:_MOST_REMOVED_FILES]}:
            with suppress(UnreadableSourceError):
                parsed = parse_content(old.suffix, past.read(old), report.settings.encoding)
                before = analyse(parsed, report.settings, scorer, index)
                records[relative_path(old, top)] = FileRecord.of(summarise(before))
        return Ratchet(Baseline(scorer.bundle.digest if scorer else None, records), top)


_past = lru_cache(maxsize=4)(Past.at)


def _new_findings(ratchet: Ratchet, report: FileReport, path: Path, model: str | None) -> tuple[Finding, ...]:
    if not report.findings:
        return ()
    name = ratchet.name_of(absolute(path))
    new = ratchet.new_findings({name: summarise(report)}, model)[name]
    return tuple(report.findings[place]._replace(message=each.message) for place, each in new.items())


def findings_beyond_baseline(
    report: FileReport, path: Path, baseline: Path, model: str | None, workspace: Path | None = None
) -> tuple[Finding, ...]:
    """The findings that `check --baseline` would report for this file. `model` is the bundle's digest."""
    path = absolute(path)
    base = base_folder(path.parent, workspace)
    try:
        status = baseline.stat()
        version = (status.st_ino, status.st_size, status.st_mtime_ns)
    except OSError:
        version = None
    return _new_findings(_ratchet(baseline, base, version), report, path, model)


@lru_cache(maxsize=4)
def _ratchet(baseline: Path, base: Path, version: object) -> Ratchet:
    return Ratchet(read_baseline(baseline), base)
