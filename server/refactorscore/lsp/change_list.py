"""Lists what the uncommitted change made better or worse. It is `refactorscore review`, for an editor."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types

from refactorscore.api.checks import open_checker
from refactorscore.api.reviews import review
from refactorscore.git.process import work_tree
from refactorscore.lsp.client import Client
from refactorscore.lsp.connection import Json, RequestFailedError
from refactorscore.lsp.session import Session
from refactorscore.lsp.summaries import grade_fields, saved_place
from refactorscore.lsp.workers import Worker
from refactorscore.project.review.results import Review, UnitChange
from refactorscore.project.workspace.tasks import Progress
from refactorscore.text.plurals import counted
from refactorscore.text.quotes import with_plain_quotes


async def review_changes(session: Session, params: types.ExecuteCommandParams) -> Json:
    folders = [each for each in session.projects.folders if each.is_dir() and work_tree(each)]
    if not folders:
        raise RequestFailedError("Open a folder of a git repository to see what your change does.")

    def work(progress: Progress) -> Json:
        with open_checker(model=session.settings.model, progress=progress) as checker:
            reviews = [review([folder], checker) for folder in folders]
        worse = [entry for each in reviews for entry in _worse(session.client, each)]
        better = [entry for each in reviews for entry in _better(session.client, each)]
        return {"summary": _summary(reviews, len(worse), len(better)), "worse": worse, "better": better}

    return await Worker("reviewer").run_with_progress(
        session.client, "Reviewing the change", params.work_done_token, work
    )


def _summary(reviews: list[Review], worse: int, better: int) -> str:
    missed = {gap.file for each in reviews for gap in each.not_analysed}
    if not missed and not any(each.files for each in reviews):
        return "No C, C++ or Java file has changed since the last commit."
    counts = [f"{count} {word}" for count, word in ((worse, "worse"), (better, "better")) if count]
    sentences = [f"Since the last commit: {', '.join(counts) or 'nothing got better or worse'}."]
    if not all(each.passed for each in reviews):
        sentences.append("It would fail the review.")
    if missed:
        sentences.append(f"Some code in {counted(len(missed), 'file')} was not analysed.")
    return " ".join(sentences)


def _worse(client: Client, result: Review) -> Iterator[Json]:
    for change in result.changes:
        is_poor_and_new = change.direction == "new" and change.latest.grade.rank > 1 and not change.is_test
        if change.decay or change.direction == "worse" or is_poor_and_new:
            yield _entry(client, change)
    for new in result.findings:
        if new.fails:
            yield {
                **grade_fields(None),
                "label": "new",
                "name": new.finding.rule,
                "detail": with_plain_quotes(new.finding.message),
                **saved_place(client, Path(new.file), new.finding.range),
            }


def _better(client: Client, result: Review) -> Iterator[Json]:
    """The functions that improved come before the helpers that were taken out of them."""
    for direction in ("better", "extracted"):
        for change in result.changes:
            if change.direction == direction and not change.decay:
                yield _entry(client, change)


def _entry(client: Client, change: UnitChange) -> Json:
    now, before = change.latest, change.before
    label, detail = f"new {now.grade}", change.decay or change.detail
    if before and change.direction == "extracted":
        detail = change.decay or f"extracted from {before.name}"
    elif before:
        label = f"{before.grade} → {now.grade}"
    return {
        **grade_fields(now.grade),
        "label": label,
        "name": now.name,
        "detail": with_plain_quotes(detail),
        **saved_place(client, Path(now.file), now.range),
    }
