"""The functions that `refactorscore.api` offers to other programs. docs/python.md is their manual."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from refactorscore.api import checks, reviews
from refactorscore.api.batches import Step, propose_batch
from refactorscore.api.choosing import RefusedRequestError, kind_named, listing, target_at
from refactorscore.api.cleanup import clean_up_saved
from refactorscore.api.describing import describe, describe_clean_up
from refactorscore.api.files import SavedFile
from refactorscore.api.overviews import change_review, overview, ranked_hotspots
from refactorscore.api.refactorings import apply
from refactorscore.api.results import Change, ChangeReview, Hotspot, Listing, Overview, Refused
from refactorscore.errors import UsageError
from refactorscore.fixes import Proposal
from refactorscore.project.hotspots.survey import survey
from refactorscore.project.results import Detail
from refactorscore.refactor.action import RefusedError
from refactorscore.text.places import Place
from refactorscore.text.snapshot import Snapshot

_DIGEST_LENGTH = 12


def review(path: str | Path = ".") -> Overview:
    """The grade of a file or folder, and its functions with their findings, worst first."""
    path = Path(path)
    # Taken first, so that an edit during the check makes the digest stale and not the ranges.
    digest = _digest(SavedFile(path).parsed.snapshot) if path.is_file() else None
    with checks.open_checker() as checker:
        return overview(checks.check([path], checker).result, digest)


def review_changes(ref: str = "HEAD", path: str | Path = ".") -> ChangeReview:
    """What the saved files under `path` gained and lost since the branch left `ref`, with a verdict."""
    with checks.open_checker() as checker:
        return change_review(reviews.review([Path(path)], checker, ref))


def hotspots(path: str | Path = ".") -> list[Hotspot]:
    """The functions that are most worth refactoring first, by their grades and their git history."""
    with checks.open_checker(detail=Detail.LINE_SCORES) as checker:
        return ranked_hotspots(survey(Path(path), checker))


def list_refactorings(
    path: str | Path, range: str, *, kind: str | None = None, select: str | None = None
) -> Listing:
    """Every refactoring at a place, best first, and each refusal. The arguments are those of a `Step`."""
    file = SavedFile(Path(path))
    found = listing(file, target_at(file, Place.parse(range), select), kind_named(kind))
    return replace(found, digest=_digest(file.parsed.snapshot))


def refactor(
    path: str | Path,
    steps: Sequence[Step],
    *,
    write: bool = False,
    digest: str | None = None,
    within: str | Path | None = None,
) -> Change:
    """Makes all the steps, or raises RefusedRequestError. Files change only with `write`.

    With the `digest` of an earlier result, it raises UsageError if the file has changed since.
    With `within`, it does so if an edit would reach outside that folder.
    """
    file = _opened(path, digest)
    proposal = propose_batch(file, steps)
    return _finished(file, proposal, describe(file, proposal, Path.cwd()), write, within)


def clean_up(
    path: str | Path,
    function: str | int,
    *,
    names: Mapping[str, str] | None = None,
    write: bool = False,
    digest: str | None = None,
    within: str | Path | None = None,
) -> Change:
    """Takes a whole function apart, given its name or one of its lines. Otherwise like `refactor`.

    `names` maps the default names of the new functions, from an earlier call, to better ones.
    """
    file = _opened(path, digest)
    try:
        plan = clean_up_saved(file, function if isinstance(function, int) else _line_of(file, function))
        plan = plan.renamed(names) if names and plan.steps else plan
    except RefusedError as reason:
        raise RefusedRequestError(Refused(None, str(reason))) from reason
    if not plan.steps:
        reasons = [*map(str, plan.obstacles)] or ["There is nothing to clean up"]
        raise RefusedRequestError(*(Refused(None, each) for each in reasons))
    return _finished(file, plan.proposal, describe_clean_up(file, plan, Path.cwd()), write, within)


def _opened(path: str | Path, digest: str | None) -> SavedFile:
    file = SavedFile(Path(path))
    if digest is not None and digest != _digest(file.parsed.snapshot):
        raise UsageError(
            f"{path} has changed since it was read, so read it again for today's lines and digest"
        )
    return file


def _line_of(file: SavedFile, name: str) -> int:
    parsed = file.parsed
    named = [each for each in parsed.functions if name in (each.name, each.qualified_name)]
    lines = [parsed.snapshot.line_of(each.name_span.start) + 1 for each in named]
    if not lines:
        raise UsageError(f"{file.path} defines no function {name!r}")
    if len(lines) > 1:
        raise UsageError(f"{name!r} is defined on lines {', '.join(map(str, lines))}, so give one of those")
    return lines[0]


def _finished(
    file: SavedFile, proposal: Proposal, change: Change, write: bool, within: str | Path | None
) -> Change:
    if within is not None:
        for each in proposal.files:
            _check_inside(Path(each.path), Path(within), write)
    snapshot = file.parsed.snapshot
    if write:
        apply(proposal)
        snapshot = next((each.after for each in proposal.files if each.path == file.workspace.path), snapshot)
    return replace(change, written=write, digest=_digest(snapshot))


def _check_inside(path: Path, folder: Path, write: bool) -> None:
    if not path.resolve().is_relative_to(folder.resolve()):
        raise UsageError(f"the refactoring would change {path}, which lies outside {folder}")
    if write and path.stat().st_nlink > 1:
        raise UsageError(f"{path} has another hard link, which may lie outside {folder}")


def _digest(snapshot: Snapshot) -> str:
    return hashlib.sha256(snapshot.data).hexdigest()[:_DIGEST_LENGTH]
