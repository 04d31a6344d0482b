"""Checks files as they are saved, with the strict gates."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from refactorscore.analysis.settings import Sensitivity
from refactorscore.errors import UsageError
from refactorscore.model.bundle import load_bundle
from refactorscore.project.checker import Checker
from refactorscore.project.gates.baseline import Baseline, base_folder, read_baseline, update_baseline
from refactorscore.project.gates.changes import Change, checkout_of, through_links
from refactorscore.project.gates.conditions import CheckResult, findings_gate, grade_gate
from refactorscore.project.gates.ratchet import Ratchet
from refactorscore.project.gates.upgrades import taken_as_unchanged
from refactorscore.project.paths import absolute
from refactorscore.project.results import Detail
from refactorscore.project.runner.cache import Cache, open_cache
from refactorscore.project.runner.launch import open_workers
from refactorscore.project.user import bundle_folder
from refactorscore.project.workspace.discovery import discover
from refactorscore.project.workspace.sources import Source
from refactorscore.project.workspace.tasks import Progress, no_progress


@contextmanager
def open_checker(
    *,
    model: str | Path | None = None,
    use_model: bool = True,
    use_cache: bool = True,
    jobs: int | None = 1,
    scheduler: str | None = None,
    detail: Detail = Detail.GRADES,
    progress: Progress = no_progress,
) -> Iterator[Checker]:
    """The model, cache and workers for any number of checks. With `jobs=None`, it uses every core."""
    bundle = load_bundle(bundle_folder(model)) if use_model else None
    cache = open_cache() if use_cache else Cache()
    with open_workers(jobs, scheduler) as workers:
        yield Checker(bundle, cache, workers, detail, progress)
    cache.prune()


def check(
    paths: Sequence[Path],
    checker: Checker,
    *,
    fail_under: str | None = None,
    baseline: Path | None = None,
    since: str | None = None,
    until: str | None = None,
    sensitivity: Sensitivity | None = None,
    vendored: bool = True,
) -> CheckResult:
    """Grades the files under `paths`. With `since`, only those that changed since HEAD left that ref.

    With `since` or a `baseline`, only new and worsened findings are kept. `until` is a commit to check in
    place of the work tree, and needs `since`. `sensitivity` replaces the one that the files' projects set.
    Without `vendored`, third-party code is left out.
    """
    change = None if since is None else open_change(paths, since, until)
    if baseline:
        paths = [through_links(path) for path in paths]
    sources, skipped = (change.sources, change.skipped) if change else discover(paths)
    if not vendored:
        sources = [source for source in sources if not source.settings.vendored]
    if sensitivity:
        sources = [replace(source, sensitivity=sensitivity) for source in sources]
    model = checker.model_digest
    ratchets, origins = [], {}
    if baseline:
        ratchets.append(_accepted_by(baseline, _base(paths), sources))
        origins["baseline"] = "the baseline"
    if change and since is not None:
        ratchets += (before.ratchet for before in change.befores(checker, sources))
        origins["diff"] = since
    result = everything = change.after(checker, sources) if change else checker.check(sources, skipped)
    for ratchet in ratchets:
        result = ratchet.keep_new(result, model)
    gates = [findings_gate(name, result, origin) for name, origin in origins.items()]
    if fail_under:
        gates.append(grade_gate(result, fail_under, since is not None and not sources))
    return CheckResult(
        result, gates, has_model=model is not None, unfiltered=everything if ratchets else None
    )


def open_change(paths: Sequence[Path], ref: str, until: str | None = None) -> Change:
    paths = [through_links(path) for path in paths]
    return Change(checkout_of(_common_folder(paths), ref), paths, ref, until)


def _accepted_by(baseline: Path, base: Path, sources: Sequence[Source]) -> Ratchet:
    accepted = read_baseline(baseline)
    ratchet = Ratchet(accepted, base)
    if not accepted.is_of_this_release:
        ratchet.recorded.known_unchanged = taken_as_unchanged(accepted, baseline, base, sources)
    return ratchet


def write_baseline(destination: Path, paths: Sequence[Path], checker: Checker, checked: CheckResult) -> int:
    """Accepts every finding of a `check` of these paths, and gives their number."""
    paths = [through_links(path) for path in paths]
    files, base = (checked.unfiltered or checked.result).files, _base(paths)
    accepted = Baseline.of(files, base, checker.model_digest)
    update_baseline(destination, accepted, base, [absolute(path) for path in paths])
    return sum(len(file.analysis.findings) for file in files)


def _common_folder(paths: Sequence[Path]) -> Path:
    folders = [absolute(path) if path.is_dir() else absolute(path).parent for path in paths]
    try:
        return Path(os.path.commonpath(folders))
    except ValueError as error:
        raise UsageError("a gate needs all paths on one drive") from error


def _base(paths: Sequence[Path]) -> Path:
    return base_folder(_common_folder(paths), Path.cwd())
