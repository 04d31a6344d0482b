"""Checks files as they are saved, or reviews what changed in them."""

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
from refactorscore.project.gates.changes import Past, checkout_of, fork_point
from refactorscore.project.gates.conditions import CheckResult, findings_gate, grade_gate
from refactorscore.project.gates.ratchet import Ratchet
from refactorscore.project.paths import absolute
from refactorscore.project.runner.cache import Cache, open_cache
from refactorscore.project.runner.launch import open_workers
from refactorscore.project.user import bundle_folder
from refactorscore.project.workspace.discovery import discover
from refactorscore.project.workspace.tasks import Progress, no_progress


@contextmanager
def open_checker(
    *,
    model: str | Path | None = None,
    use_model: bool = True,
    use_cache: bool = True,
    jobs: int | None = 1,
    scheduler: str | None = None,
    line_scores: bool = False,
    progress: Progress = no_progress,
) -> Iterator[Checker]:
    """The model, cache and workers for any number of checks. With `jobs=None`, it uses every core."""
    bundle = load_bundle(bundle_folder(model)) if use_model else None
    cache = open_cache() if use_cache else Cache()
    with open_workers(jobs, scheduler) as workers:
        yield Checker(bundle, cache, workers, line_scores, progress)
    cache.prune()


def check(
    paths: Sequence[Path],
    checker: Checker,
    *,
    fail_under: str | None = None,
    baseline: Path | None = None,
    since: str | None = None,
    sensitivity: Sensitivity | None = None,
    vendored: bool = True,
) -> CheckResult:
    """Grades the files under `paths`. With `since`, it is a `review`.

    `sensitivity` replaces the one that their projects set. Without `vendored`, third-party code is left out.
    """
    sources, skipped = discover(paths)
    if not vendored:
        sources = [source for source in sources if not source.settings.vendored]
    if sensitivity:
        sources = [replace(source, sensitivity=sensitivity) for source in sources]
    model = checker.model_digest
    ratchets = []
    if baseline:
        ratchets.append(("baseline", "the baseline", Ratchet(read_baseline(baseline), _base(paths))))
    if since is not None:
        top = checkout_of(_common_folder(paths), since)
        past = Past.at(top, fork_point(top, since))
        sources = [source for source in sources if past.has_changed(source)]
        ratchets.append(("diff", since, past.ratchet(sources, checker, model)))
    result = everything = checker.check(sources, skipped)
    for _, _, ratchet in ratchets:
        result = ratchet.keep_new(result, model)
    gates = [findings_gate(name, result, origin) for name, origin, _ in ratchets]
    if fail_under:
        gates.append(grade_gate(result, fail_under, since is not None and not sources))
    return CheckResult(
        result, gates, has_model=model is not None, unfiltered=everything if ratchets else None
    )


def review(paths: Sequence[Path], checker: Checker, ref: str = "HEAD") -> CheckResult:
    """Grades the files that changed since HEAD left `ref`, and keeps only new or worsened findings."""
    return check(paths, checker, since=ref)


def write_baseline(destination: Path, paths: Sequence[Path], checker: Checker, checked: CheckResult) -> int:
    """Accepts every finding of a `check` of these paths, and gives their number."""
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
