"""Share Duplicates, on a selection or on a finding of Duplicated Code."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, islice, pairwise
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.refactor.action import Action, Example, FileEdits, RefactoringKind, RefusedError
from refactorscore.refactor.extract_function.destinations import Destination
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.naming import names_for_copies
from refactorscore.refactor.extract_function.offer import (
    body_around,
    check_name,
    destination_for,
    moving_part,
    note_on,
    selected_statements,
)
from refactorscore.refactor.naming.checks import first_free
from refactorscore.refactor.share_duplicates.constants import add_constants
from refactorscore.refactor.share_duplicates.joint import joint_interfaces
from refactorscore.refactor.share_duplicates.matching import BodyAt, Copy, copies_of
from refactorscore.refactor.share_duplicates.rewrite import shared_edits
from refactorscore.refactor.share_duplicates.surroundings import check_surroundings, joint_destination
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.workspace import Workspace
from refactorscore.smells.copies import find_copies, span_of_run
from refactorscore.smells.file import FileView
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.tokens import tokens_of
from refactorscore.syntax.units import Function, FunctionKind
from refactorscore.text.snapshot import Span

_FEWEST_TOKENS = 16
"""Below this, a call is no shorter than the code."""
_FEWEST_FOUND_TOKENS = 30
_MOST_ATTEMPTS = 20
_MOST_PARAMETERS = 7
_MOST_RESULTS = 3
_MOST_CUTS = 6
_LEAST_SAVING = 10


class Sharing(NamedTuple):
    """Copies that one function can replace."""

    chosen: Copy
    copies: Sequence[Copy]
    interfaces: Sequence[Interface]
    destination: Destination
    left: Sequence[Copy] = ()
    """The copies that cannot join them."""

    @property
    def saving(self) -> int:
        """The tokens that go, less what a reader pays for the head, the calls and each extra result."""
        interface, count = self.interfaces[0], len(self.copies)
        call = 4 + 3 * interface.parameter_count + 6 * len(interface.exits.ways if interface.exits else ())
        gain = (count - 1) * len(self.copies[0].tokens) - (count + 1) * call
        return gain // (1 + max(self.extra_results - 1, 0))

    @property
    def extra_results(self) -> int:
        """Those that come back through a parameter or a record."""
        body, interface = self.copies[0].body, self.interfaces[0]
        changed = {
            each.variable
            for each in body.accesses_in(interface.span)
            if each.writes and not each.is_addressed
        }
        shared = (each for each in interface.parameters if each.by_pointer or each.type.is_reference)
        results = interface.results
        return sum(each.variable in changed for each in shared) + len(results.outs) + len(results.members)


def share_duplicates(parsed: ParsedFile, selection: Span, workspace: Workspace) -> Action | None:
    sharing = sharing_at(parsed, selection, workspace)
    return action_for(sharing) if sharing else None


def sharing_at(parsed: ParsedFile, selection: Span, workspace: Workspace) -> Sharing | None:
    """None if the selected statements have no copy. Raises RefusedError."""
    span = selection.trimmed(parsed.code)
    node = parsed.tree.root_node.named_descendant_for_byte_range(*span)
    if node is None or len(tokens_of(parsed.lexed.skeleton[slice(*span)])) < _FEWEST_TOKENS:
        return None
    body_at = _bodies(parsed, workspace)
    body = body_at(span)
    chosen = _chosen(body, selected_statements(body, span, node)) if body else None
    copies = copies_of(chosen, body_at) if chosen else []
    return _sharing(chosen, copies) if chosen and len(copies) > 1 else None


def best_sharing(
    parsed: ParsedFile, rule: str, finding: Span, _: object, workspace: Workspace
) -> list[Action]:
    best = max(
        (each for each in _attempts(parsed, finding, workspace) if isinstance(each, Sharing)),
        key=lambda each: each.saving,
        default=None,
    )
    return [action_for(best)] if best else []


def why_no_sharing(parsed: ParsedFile, rule: str, finding: Span, _: object, workspace: Workspace) -> str:
    refusals = (each for each in _attempts(parsed, finding, workspace) if isinstance(each, RefusedError))
    return str(next(refusals, "The copies are no run of whole statements that differ only in local names"))


def _attempts(parsed: ParsedFile, finding: Span, workspace: Workspace) -> Iterator[Sharing | RefusedError]:
    """The repeated code may start or end within a statement, or hold a part that cannot be shared."""
    body_at, repeated = _bodies(parsed, workspace), _repeated_run(parsed, finding)
    body = body_at(repeated) if repeated else None
    if body is None or repeated is None:
        return
    best = _LEAST_SAVING
    for statements in islice(_ranges_in(body, repeated), _MOST_ATTEMPTS):
        chosen = _chosen(body, statements)
        copies = copies_of(chosen, body_at) if chosen else []
        # A shorter range is tried only if it might save clearly more.
        if chosen is None or 0.8 * (len(copies) - 1) * len(chosen.tokens) <= best:
            continue
        try:
            sharing = _sharing(chosen, copies)
        except RefusedError as error:
            yield error
            continue
        if sharing.interfaces[0].parameter_count > _MOST_PARAMETERS or sharing.extra_results > _MOST_RESULTS:
            yield RefusedError("The copies share too many variables with the code around them")
        elif sharing.saving <= best:
            yield RefusedError("The calls would be about as long as the copies")
        else:
            best = sharing.saving
            yield sharing


def _bodies(parsed: ParsedFile, workspace: Workspace) -> BodyAt:
    known: dict[Function | None, AnalysedBody | None] = {}

    def body_at(span: Span) -> AnalysedBody | None:
        function = parsed.function_at(span.start)
        if function not in known:
            known[function] = None
            with suppress(RefusedError):
                if function and function.kind is not FunctionKind.LAMBDA:
                    known[function] = body_around(parsed, function.body_span, workspace)
        return known[function]

    return body_at


def _chosen(body: AnalysedBody, statements: Sequence[Node]) -> Copy | None:
    with suppress(RefusedError):
        body = body.compiled_at(statements[0].start_byte) if statements else body
        return Copy(body, moving_part(body, statements))
    return None


def _repeated_run(parsed: ParsedFile, finding: Span) -> Span | None:
    """The finding marks only the first statement of what is repeated."""
    file = FileView(parsed)
    homes = {each.shape: each for each in file.functions}
    runs = [
        span_of_run(file, homes[each.home], each.original, each.length)
        for copies in find_copies(file, _FEWEST_FOUND_TOKENS).values()
        for each in copies
    ]
    return max(
        (each for each in runs if each.touches(finding.start)), key=lambda each: each.end, default=None
    )


def _ranges_in(body: AnalysedBody, repeated: Span) -> Iterator[Sequence[Node]]:
    """Longest first."""
    ranges: list[Sequence[Node]] = []
    for run in body.flow.runs:
        inside = [each for each in run if repeated.start <= each.start_byte and each.end_byte <= repeated.end]
        # A long run is cut in only a few places, between paragraphs where it has any.
        gaps = [body.parsed.lexed.source[one.end_byte : other.start_byte] for one, other in pairwise(inside)]
        inner = sorted(
            range(1, len(inside)), key=lambda at: (gaps[at - 1].count(b"\n") < 2, min(at, len(inside) - at))
        )
        cuts = sorted({0, len(inside), *inner[:_MOST_CUTS]})
        ranges += (inside[first:last] for first, last in combinations(cuts, 2))
    for each in sorted(ranges, key=lambda each: each[0].start_byte - each[-1].end_byte):
        code = body.parsed.lexed.skeleton[each[0].start_byte : each[-1].end_byte]
        if len(tokens_of(code)) >= _FEWEST_FOUND_TOKENS:
            yield each


def _sharing(chosen: Copy, copies: Sequence[Copy]) -> Sharing:
    """Of all the copies, or else of as many as go with the chosen one."""
    try:
        return _sharing_of(chosen, copies)
    except RefusedError:
        best = None
        for other in copies if len(copies) > 2 else ():
            group = {*(best.copies if best else [chosen]), other}
            with suppress(RefusedError):
                if other is not chosen:
                    best = _sharing_of(chosen, [each for each in copies if each in group])
        if best is None:
            raise
        return best._replace(left=[each for each in copies if each not in best.copies])


def _sharing_of(chosen: Copy, copies: Sequence[Copy]) -> Sharing:
    for later in copies[1:]:
        check_surroundings(copies[0], later)
    interfaces = joint_interfaces(copies)
    add_constants(copies, interfaces)
    destinations = [destination_for(copy.body, each) for copy, each in zip(copies, interfaces, strict=True)]
    return Sharing(chosen, copies, interfaces, joint_destination(destinations))


def action_for(sharing: Sharing) -> Action:
    chosen, first, interface = sharing.chosen, sharing.copies[0], sharing.interfaces[0]
    check = partial(check_name, first.body, interface)
    copies = zip(sharing.copies, sharing.interfaces, strict=True)
    name = first_free(names_for_copies([(copy.body, each, copy.statements) for copy, each in copies]), check)

    def build(name: str) -> list[FileEdits]:
        check(name)
        return shared_edits(sharing.copies, sharing.interfaces, sharing.destination, name)

    line_of = first.body.parsed.snapshot.line_of
    left = [str(line_of(each.span.start) + 1) for each in sharing.left]
    notes = [note_on(first.body, first.span)]
    if left:
        notes.append(
            f"the copy at line {left[0]} stays" if len(left) == 1 else f"{len(left)} other copies stay"
        )
    lines = f"{line_of(chosen.span.start) + 1}–{line_of(chosen.span.end) + 1}"
    title = f"Share the {len(sharing.copies)} copies of lines {lines} as {name}"
    return Action(SHARE_DUPLICATES, title, chosen.span, name, build, ", and ".join(filter(None, notes)))


SHARE_DUPLICATES = RefactoringKind(
    id="share-duplicates",
    lsp_kind="refactor.extract.duplicates",
    offer=share_duplicates,
    takes_name=True,
    fixes=("duplicated-code",),
    search=best_sharing,
    explain=why_no_sharing,
    merges_copies=True,
    what="""
        Moves statements into a new function, and replaces every copy of them in the file with a call. The
        copies may differ in the names of their variables and in up to four constants, which become
        parameters. A comment that the first copy lacks moves above its call. Copies that cannot join the
        others stay, and the action says so.
    """,
    refuses="""
        Extract Function would be refused on a copy; the copies lie in different classes, or differ in a
        variable's type or in where their jumps lead; a constant that differs is a format, a case label, an
        array's size or a macro's argument; the code has a static variable; or a directive or an overload
        between the copies may change their meaning.
    """,
    example=Example(
        Language.C,
        name="count_above",
        before="""
            int hot_days(const int *degrees, int days) {
                «int hot = 0;
                for (int i = 0; i < days; i++)
                    hot += degrees[i] > 30;»
                return hot;
            }

            int loud_share(const int *levels, int count) {
                int loud = 0;
                for (int k = 0; k < count; k++)
                    loud += levels[k] > 85;
                return 100 * loud / count;
            }
        """,
        after="""
            static int count_above(const int *degrees, int days, int limit) {
                int hot = 0;
                for (int i = 0; i < days; i++)
                    hot += degrees[i] > limit;
                return hot;
            }

            int hot_days(const int *degrees, int days) {
                int hot = count_above(degrees, days, 30);
                return hot;
            }

            int loud_share(const int *levels, int count) {
                int loud = count_above(levels, count, 85);
                return 100 * loud / count;
            }
        """,
    ),
)
