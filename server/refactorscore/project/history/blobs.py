"""Grades blobs, each once, by the same analysis as `check` but without its rules."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.grading.grade import Grade
from refactorscore.analysis.settings import FileSettings
from refactorscore.git.objects import blob_sizes, read_blobs
from refactorscore.model.bundle import Bundle
from refactorscore.project.checker import Checker
from refactorscore.project.checking import scorer_for
from refactorscore.project.runner.batches import batches
from refactorscore.project.runner.cache import content_key
from refactorscore.project.runner.workers import Failed
from refactorscore.project.workspace.sources import parse_content
from refactorscore.text.files import UnreadableSourceError, check_size
from refactorscore.text.origin import is_generated

_BYTES_PER_BATCH = 500_000


@dataclass(frozen=True, eq=False)
class OwnFile:
    """A path of the project's own code, with today's settings for it."""

    path: str
    settings: FileSettings


@dataclass(frozen=True, slots=True)
class BlobScore:
    grade: Grade | None
    paper_grade: Grade | None
    lines: int
    says_generated: bool


_Batch = list[tuple[str, OwnFile, bytes]]


def score_blobs(
    repository: Path, blobs: Mapping[str, OwnFile], checker: Checker
) -> dict[str, BlobScore | Failed]:
    """List the versions of a file together: a worker then reads the code that they share once."""
    bundle, cache = checker.bundle, checker.cache
    if bundle is None:
        raise ValueError("grades need a model")
    keys = {
        blob: content_key(
            "blob",
            bundle.digest,
            str(repository),
            blob,
            Path(file.path).suffix,
            repr((file.settings.grade, file.settings.encoding)),
        )
        for blob, file in blobs.items()
    }
    scores: dict[str, BlobScore | Failed] = {
        blob: found for blob in blobs if (found := cache.get(keys[blob], BlobScore))
    }
    missing = [blob for blob in blobs if blob not in scores]
    sizes = blob_sizes(repository, missing)
    scores |= {blob: Failed(why) for blob in missing if (why := _obstacle(sizes.get(blob)))}
    groups = batches([blob for blob in missing if blob not in scores], sizes.__getitem__, _BYTES_PER_BATCH)
    work = (
        [(blob, blobs[blob], raw) for blob, raw in zip(group, read_blobs(repository, group), strict=True)]
        for group in groups
    )
    for batch, outcome in checker.workers.map(_score_batch, bundle, work):
        for blob, _, _ in batch:
            scores[blob] = outcome if isinstance(outcome, Failed) else outcome[blob]
            if isinstance(scores[blob], BlobScore):
                cache.put(keys[blob], scores[blob])
        checker.progress("Grading the past", len(scores), len(blobs))
    return scores


def _obstacle(size: int | None) -> str | None:
    if size is None:
        return "missing from the repository"
    try:
        check_size(size)
    except UnreadableSourceError as error:
        return str(error)
    return None


def _score_batch(bundle: Bundle, batch: _Batch) -> dict[str, BlobScore | Failed]:
    return {blob: _score_blob(bundle, file, raw) for blob, file, raw in batch}


def _score_blob(bundle: Bundle, file: OwnFile, raw: bytes) -> BlobScore | Failed:
    try:
        parsed = parse_content(Path(file.path).suffix, raw, file.settings.encoding)
    except UnreadableSourceError as error:
        return Failed(str(error))
    report = analyse(parsed, replace(file.settings, rules={}), scorer_for(bundle))
    says_generated = is_generated("", parsed.lexed.source)
    if not (report.grade or report.has_nothing_to_grade() or says_generated):
        return Failed(report.why_not_graded())
    return BlobScore(report.grade, report.paper_grade_of(None), parsed.snapshot.line_count, says_generated)
