"""Lists the refactorings at a written place, and makes the one that is asked for by kind and name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from refactorscore.analysis.report import FileReport
from refactorscore.api.describing import function_grades
from refactorscore.api.files import SavedFile
from refactorscore.api.refactorings import Offer, best_refactoring, fixes_on, function_on, merged
from refactorscore.api.results import Choice, Listing, Refused
from refactorscore.errors import UsageError
from refactorscore.fixes import Proposal, select_fixes
from refactorscore.refactor import catalog
from refactorscore.refactor.action import Action, RefactoringKind, Refusal, RefusedError
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from refactorscore.refactor.nearby import nearest_action
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.statements import snap_to_statements
from refactorscore.text.places import Place
from refactorscore.text.snapshot import Span, to_utf8

_WORD = re.compile(rb"\w+")
_MOST_WORDS = 40


class RefusedRequestError(RefusedError):
    """A refactoring is not safe or does not fit. `refusals` say why, and where it would work."""

    def __init__(self, *refusals: Refused) -> None:
        reasons = (f"Step {each.step}: {each}" if each.step else str(each) for each in refusals)
        super().__init__(" ".join(reasons).removesuffix("."))
        self.refusals = refusals

    @property
    def refused(self) -> Refused:
        return self.refusals[0]


@dataclass(frozen=True)
class Target:
    span: Span
    is_selection: bool
    """A selection is refactored as it is. Otherwise the span is a line, and the engine picks the range."""
    cursor: int | None = None


def kind_named(name: str | None) -> RefactoringKind | None:
    if name is not None and name not in catalog.REFACTORINGS:
        raise UsageError(f"{name!r} is no kind of refactoring. There are: {', '.join(catalog.REFACTORINGS)}")
    return catalog.REFACTORINGS[name] if name else None


def target_at(file: SavedFile, place: Place, text: str | None = None) -> Target:
    """With `text`, the target is its first occurrence within the place, however that is spaced."""
    span, parsed = file.span(place), file.parsed
    if text is None:
        cursor = parsed.snapshot.offset(place.line - 1, place.column - 1) if place.column else None
        return Target(span, place.is_range, cursor)
    words = re.findall(rb"\w+|\S", to_utf8(text))
    pattern = re.compile(
        rb"\s*".join(rb"\b%b\b" % each if _WORD.match(each) else re.escape(each) for each in words)
    )
    for match in pattern.finditer(parsed.snapshot.data, span.start, span.end) if words else ():
        # The skeleton blanks comments and the insides of strings.
        if parsed.code[match.start()] == match[0][0]:
            return Target(Span(*match.span()), True)
    raise UsageError(f"{text!r} is not in the code at {file.path}:{place}")


def listing(file: SavedFile, target: Target, kind: RefactoringKind | None = None) -> Listing:
    """Each refactoring there with its effect on the grades, best first, and each refusal."""
    parsed, workspace = file.parsed, file.workspace
    choices, refusals = [], []
    for offer in merged(_offers(file.report, target, workspace, kind)):
        action = offer.action
        if isinstance(action, Refusal):
            refusals.append(with_nearest(parsed, target.span, workspace, action))
            continue
        try:
            after = file.report_after(Proposal.of(action, action.default_name))
        except RefusedError as reason:
            refusals.append(Refused(action.kind.id, str(reason)))
            continue
        where, rules = (
            Place.of(parsed.snapshot, action.span),
            [*dict.fromkeys(each.rule for each in offer.fixes)],
        )
        # A new name for a function is not a new function.
        grades = [] if action.kind.searches_workspace else function_grades(file.report, after)
        grades = [each for each in grades if each.before != each.after]
        choices.append(
            Choice(action.kind.id, str(where), action.title, action.default_name or None, rules, None, grades)
        )
    told = {each.kind for each in choices} | {each.kind for each in refusals}
    if not target.is_selection and kind in (None, EXTRACT_FUNCTION) and EXTRACT_FUNCTION.id not in told:
        refusals[:0] = _why_no_extraction(file, target.span)
    return Listing(choices, refusals)


def _why_no_extraction(file: SavedFile, line: Span) -> list[Refused]:
    """A search keeps quiet about the ranges that it drops, but whoever asks for a list wants the reason."""
    try:
        if function_on(file.parsed, line):
            best_refactoring(file.report, line, file.workspace)
    except RefusedError as reason:
        return [Refused(EXTRACT_FUNCTION.id, f"No range is offered. {reason}")]
    return []


def choose(
    file: SavedFile, target: Target, kind: RefactoringKind | None = None, name: str | None = None
) -> Proposal:
    """Makes the edits and changes no file. Raises RefusedRequestError."""
    if name is not None and kind and not kind.takes_name:
        raise UsageError(f"{kind.id} takes no name")
    try:
        if not target.is_selection and kind is None and name is None:
            return best_refactoring(file.report, target.span, file.workspace)
        if target.is_selection:
            action = selected_action(file.parsed, target, file.workspace, kind, needs_name=name is not None)
        else:
            action = _action_on_line(file, target, kind, needs_name=name is not None)
        return Proposal.of(action, action.default_name if name is None else name)
    except RefusedRequestError:
        raise
    except RefusedError as reason:
        raise RefusedRequestError(Refused(kind.id if kind else None, str(reason))) from reason


def selected_action(
    parsed: ParsedFile, target: Target, workspace: Workspace, kind: RefactoringKind | None, needs_name: bool
) -> Action:
    offers = [
        each
        for each in _selected(parsed, target.span, workspace, kind)
        if each.kind.takes_name or not needs_name
    ]
    for offer in offers:
        if isinstance(offer, Action):
            return offer
    refusal = offers[0] if offers else None
    assert not isinstance(refusal, Action)
    raise RefusedRequestError(with_nearest(parsed, target.span, workspace, refusal))


def _action_on_line(
    file: SavedFile, target: Target, kind: RefactoringKind | None, needs_name: bool
) -> Action:
    offers = (
        each
        for each in _offers(file.report, target, file.workspace, kind)
        if each.action.kind.takes_name or not needs_name
    )
    actions: dict[Span, Action] = {}
    refusals = []
    for offer in offers:
        if isinstance(offer.action, Refusal):
            refusals.append(offer.action)
        elif not actions and (offer.fixes or offer.action.kind.search):
            return offer.action
        else:
            actions.setdefault(offer.action.span, offer.action)
    if len(actions) > 1:
        # Guessing which of a line's names or values was meant would make an edit that nobody asked for.
        options = (f"{Place.of(file.parsed.snapshot, span)} ({each.title})" for span, each in actions.items())
        raise RefusedError(
            f"The line has several places for it, so give one as the range: {', '.join(options)}"
        )
    if actions:
        return next(iter(actions.values()))
    if kind and not refusals:
        refusals.append(Refusal(kind, f"{kind.label} does not apply to this line"))
    refusal = next(iter(refusals), None)
    raise RefusedRequestError(with_nearest(file.parsed, target.span, file.workspace, refusal))


def _offers(
    report: FileReport, target: Target, workspace: Workspace, kind: RefactoringKind | None
) -> Iterator[Offer]:
    """Best first, with repeats. What was pointed at comes before what we suggest."""
    parsed, span = report.parsed, target.span
    if target.is_selection:
        yield from map(Offer, _selected(parsed, span, workspace, kind))
        fixes = select_fixes(
            report, [each for each in report.findings if span.contains(each.span)], workspace
        )
    else:
        fixes = fixes_on(report, span, workspace)
    suggested = (Offer(action, [finding] if finding else []) for action, finding in fixes)
    pointed = () if target.is_selection else map(Offer, _on_line(parsed, target, workspace))
    is_precise = target.cursor is not None and kind is not None and not kind.search
    for offers in (pointed, suggested) if is_precise else (suggested, pointed):
        for offer in offers:
            if kind in (None, offer.action.kind):
                yield offer
                if is_precise:
                    return


def _selected(
    parsed: ParsedFile, span: Span, workspace: Workspace, kind: RefactoringKind | None
) -> list[Action | Refusal]:
    return (
        [catalog.plan(parsed, kind, span, workspace)] if kind else catalog.actions_at(parsed, span, workspace)
    )


def _on_line(parsed: ParsedFile, target: Target, workspace: Workspace) -> Iterator[Action | Refusal]:
    """What the cursor offers, or else each word of the line; and then the line's statements."""
    words = [match.start() for match in _WORD.finditer(parsed.code, *target.span)][:_MOST_WORDS]
    seen = set()
    for offset in words if target.cursor is None else [target.cursor]:
        for offer in catalog.actions_at(parsed, Span(offset, offset), workspace):
            # Two uses of one variable are one rename.
            if (key := (offer.kind, offer.title if isinstance(offer, Action) else offer.reason)) not in seen:
                seen.add(key)
                yield offer
    function = function_on(parsed, target.span)
    statements = snap_to_statements(parsed, target.span)
    if function and function.body_span.contains(statements):
        yield from catalog.actions_at(parsed, statements, workspace)


def with_nearest(parsed: ParsedFile, span: Span, workspace: Workspace, refusal: Refusal | None) -> Refused:
    if refusal is None:
        refusal = Refusal(EXTRACT_FUNCTION, "No refactoring applies here")
    nearest = nearest_action(parsed, refusal.kind, span, workspace)
    where = str(Place.of(parsed.snapshot, nearest.span)) if nearest else None
    return Refused(refusal.kind.id, refusal.reason, where)
