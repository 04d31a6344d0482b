"""Reviews an editor's unsaved text. Both functions are cheap enough to call on every edit."""

from __future__ import annotations

import time
from functools import cache, lru_cache
from pathlib import Path

from refactorscore.analysis.report import FileReport
from refactorscore.project.fingerprints import text_digest, unit_at
from refactorscore.project.gates.baseline import base_folder, read_baseline
from refactorscore.project.gates.changes import Past, checkout_of, fork_point
from refactorscore.project.gates.ratchet import Ratchet
from refactorscore.project.paths import absolute, relative_path
from refactorscore.project.results import summarise
from refactorscore.project.workspace.roots import encoding_for
from refactorscore.project.workspace.sources import parse_content
from refactorscore.smells.finding import Finding
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.statements import statement_at
from refactorscore.text.files import UnreadableSourceError
from refactorscore.text.snapshot import Span

_SECONDS_A_REF_STANDS = 3


def findings_in_changed_code(report: FileReport, path: Path, ref: str) -> tuple[Finding, ...]:
    """The findings whose function, else class, else statement, was not in the file when HEAD left `ref`."""
    path = absolute(path)
    top = checkout_of(path.parent, ref)
    past = _past(top, _recent_fork_point(top, ref, int(time.monotonic() // _SECONDS_A_REF_STANDS)))
    if path not in past.blobs:
        return report.findings
    units, lines = _old_code(past, path)
    parsed = report.parsed

    @cache
    def is_changed(span: Span, is_unit: bool) -> bool:
        return text_digest(parsed, span) not in units if is_unit else not _lines(parsed, span) <= lines

    return tuple(each for each in report.findings if is_changed(*_surroundings(parsed, each)))


def _surroundings(parsed: ParsedFile, finding: Finding) -> tuple[Span, bool]:
    unit = unit_at(parsed, finding.span.start)
    if unit and (finding.span == unit.name_span or parsed.function_at(finding.span.start)):
        return unit.span, True
    return statement_at(parsed, finding.span.start) or finding.span, False


def _lines(parsed: ParsedFile, span: Span) -> set[bytes]:
    snapshot = parsed.snapshot
    start = snapshot.line_starts[snapshot.line_of(span.start)]
    end = snapshot.line_span(snapshot.last_line_of(span)).end
    return {b"".join(line.split()) for line in parsed.lexed.uncommented[start:end].splitlines()}


@lru_cache(maxsize=8)
def _recent_fork_point(top: Path, ref: str, period: int) -> str | None:
    return fork_point(top, ref)


_past = lru_cache(maxsize=4)(Past.at)


@lru_cache(maxsize=64)
def _old_code(past: Past, path: Path) -> tuple[set[str], set[bytes]]:
    try:
        old = parse_content(path.suffix, past.read(path), encoding_for(path))
    except UnreadableSourceError:
        return set(), set()
    spans = [*(each.span for each in old.functions), *(each.span for each in old.classes)]
    return {text_digest(old, span) for span in spans}, _lines(old, Span(0, len(old.snapshot.data)))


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
    ratchet = _ratchet(baseline, base, version)
    if not report.findings:
        return ()
    name = relative_path(path, base)
    new = ratchet.new_findings({name: summarise(report)}, model)[name]
    return tuple(report.findings[place]._replace(message=each.message) for place, each in new.items())


@lru_cache(maxsize=4)
def _ratchet(baseline: Path, base: Path, version: object) -> Ratchet:
    return Ratchet(read_baseline(baseline), base)
