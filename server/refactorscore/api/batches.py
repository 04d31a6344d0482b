"""Makes several requested refactorings of one file, all of them or none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from refactorscore.api.choosing import RefusedRequestError, choose, kind_named, target_at, with_nearest
from refactorscore.api.files import SavedFile
from refactorscore.api.results import Refused
from refactorscore.cleanup.series import Series, inner_first
from refactorscore.errors import UsageError
from refactorscore.fixes import Proposal
from refactorscore.refactor import catalog
from refactorscore.refactor.action import RefactoringKind, Refusal, RefusedError
from refactorscore.text.places import Place
from refactorscore.text.snapshot import Span


@dataclass(frozen=True)
class Step:
    """One refactoring. Its range refers to the file as it is before any step."""

    range: str
    """`40` for the best refactoring on a line, `44-52` for whole lines, or `44:9-44:31`."""
    kind: str | None = None
    """Such as `extract-function`. Without one, the first that fits."""
    name: str | None = None
    select: str | None = None
    """A name or an expression within the range, which spares counting columns."""


class _Located(NamedTuple):
    number: int
    kind: RefactoringKind
    span: Span
    name: str | None


def propose_batch(file: SavedFile, steps: Sequence[Step]) -> Proposal:
    """Raises RefusedRequestError, with the reason for each step that is refused."""
    if not steps:
        raise UsageError("there is no step to make")
    located, refusals = [], []
    for number, step in enumerate(steps, 1):
        try:
            located.append(_locate(file, number, step))
        except RefusedRequestError as error:
            refusals.append(replace(error.refused, step=number))
    series = Series.on(file.parsed, file.workspace)
    for number, kind, span, name in sorted(located, key=lambda each: inner_first(file.parsed, each.span)):
        try:
            series = series.then(kind, span, name)
        except RefusedError as reason:
            refused = _explained(file, Refusal(kind, str(reason)), span)
            refusals.append(replace(refused, step=number))
    if refusals:
        first, *others = sorted(refusals, key=lambda each: each.step or 0)
        raise RefusedRequestError(first, *others)
    return series.proposal


def _locate(file: SavedFile, number: int, step: Step) -> _Located:
    kind, target = kind_named(step.kind), target_at(file, Place.parse(step.range), step.select)
    if kind and target.is_selection:
        return _Located(number, kind, target.span, step.name)
    plan = choose(file, target, kind, step.name).plan
    assert plan is not None
    return _Located(number, plan.kind, plan.span, step.name)


def _explained(file: SavedFile, refusal: Refusal, span: Span) -> Refused:
    """Another range is no help where the name, or an earlier step, is to blame."""
    if isinstance(catalog.plan(file.parsed, refusal.kind, span, file.workspace), Refusal):
        return with_nearest(file.parsed, span, file.workspace, refusal)
    return Refused(refusal.kind.id, refusal.reason)
