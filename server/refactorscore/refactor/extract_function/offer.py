"""Extract Function, on a selection or on the best ranges for a finding."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice

from tree_sitter import Node

from refactorscore.model.ranges.ranked import Ranking
from refactorscore.refactor.action import Action, Example, FileEdits, RefactoringKind, RefusedError
from refactorscore.refactor.extract_function import expressions
from refactorscore.refactor.extract_function.deduced_types import NeedsTemplateError
from refactorscore.refactor.extract_function.destinations import Destination, FileDestination, JavaDestination
from refactorscore.refactor.extract_function.exits import JUMPS, ends_program, is_bare_jump
from refactorscore.refactor.extract_function.free_lambdas import declaration_around
from refactorscore.refactor.extract_function.inference import expression_interface
from refactorscore.refactor.extract_function.initial_values import single_interface
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.layout import (
    FunctionLayout,
    end_with_comment,
    start_with_comments,
)
from refactorscore.refactor.extract_function.member_destination import MemberDestination
from refactorscore.refactor.extract_function.naming import names_for_expression, names_for_statements
from refactorscore.refactor.extract_function.new_types import NewTypes
from refactorscore.refactor.extract_function.ranking import plain_ranges, ranges_for
from refactorscore.refactor.extract_function.rewrite import Rewrite
from refactorscore.refactor.naming.checks import check_function_name, first_free
from refactorscore.semantic.flow.body import AnalysedBody, analysed_body, is_statement_variable
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.expressions import without_parentheses
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import FunctionKind, span_of
from refactorscore.text.snapshot import Edit, Span

_MOST_ATTEMPTS = 40
_MOST_OVERLAP = 0.7
_FALLS_THROUGH = re.compile(r"fall(?:s|ing)?\W?thr", re.I)


def body_around(parsed: ParsedFile, span: Span, workspace: Workspace) -> AnalysedBody | None:
    function = parsed.function_at(span.start)
    if function is None or not function.body_span.contains(span):
        return None
    if function.has_error:
        raise RefusedError("The function has a syntax error")
    is_nested = function.kind is FunctionKind.LAMBDA and declaration_around(parsed, function) is None
    if is_nested or function.kind is FunctionKind.MACRO or function.body.type not in parsed.grammar.blocks:
        raise RefusedError("There is no place for a new function beside this one")
    return analysed_body(parsed, function, workspace)


def extract_function(parsed: ParsedFile, selection: Span, workspace: Workspace) -> Action | None:
    span = selection.trimmed(parsed.code)
    node = parsed.tree.root_node.named_descendant_for_byte_range(*span) if span.start < span.end else None
    if node is None or (node.named_child_count == 0 and node.type not in JUMPS):
        return None
    body = body_around(parsed, span, workspace)
    if body is None:
        return None
    if statements := selected_statements(body, span, node):
        first_comment = next((each.start for each in body.comments if selection.contains(each)), span.start)
        start = statements[0].start_byte
        has_only_comments = not parsed.lexed.uncommented[first_comment:start].strip()
        return extract_statements(
            body,
            statements,
            min(first_comment, start) if has_only_comments else start,
            workspace,
            may_deduce=True,
        )
    if span_of(node) == span:
        inner = without_parentheses(node)
        if inner.type in expressions.EXTRACTABLE:
            return extract_expression(body, inner, EXTRACT_FUNCTION, workspace)
    if node.type in parsed.grammar.blocks or node.type.endswith("_statement"):
        if body.sites.parent(node):
            raise RefusedError("The code lies in a lambda or another expression")
        raise RefusedError("The selection is neither whole statements nor a whole expression")
    return None


def best_extractions(
    parsed: ParsedFile,
    rule: str,
    finding: Span,
    ranking: Ranking,
    workspace: Workspace,
    count: int = 3,
) -> list[Action]:
    """Extractions from the function of a finding, best first."""
    function = parsed.function_at(finding.start)
    try:
        body = body_around(parsed, function.body_span, workspace) if function else None
    except RefusedError:
        return []
    if body is None:
        return []
    generic: list[Span] = []
    actions = _first_extractions(body, ranges_for(body, rule, finding, ranking), count, generic)
    # An underline of the ranker's promises its own range, and no other.
    if not actions and rule != "refactor-prone":
        actions = _first_extractions(body, plain_ranges(body, rule, finding), 1, generic)
    return actions or _first_extractions(body, generic, count)


def _first_extractions(
    body: AnalysedBody, spans: Iterable[Span], count: int, generic: list[Span] | None = None
) -> list[Action]:
    """Given the list `generic`, the spans that need a template are only added to it."""
    parsed, workspace = body.parsed, body.workspace
    actions: list[Action] = []
    attempts = 0
    for span in spans:
        if any(_is_alike(span, each.span) for each in actions):
            continue
        statements = statements_between(body, span)
        try:
            start = start_with_comments(parsed, statements[0].start_byte)
            taken = [each.default_name for each in actions]
            actions.append(extract_statements(body, statements, start, workspace, taken, generic is None))
        except NeedsTemplateError:
            attempts += 1
            if generic is not None:
                generic.append(span)
        except RefusedError:
            attempts += 1
        if len(actions) == count or attempts == _MOST_ATTEMPTS:
            break
    return actions


def why_no_extraction(
    parsed: ParsedFile, rule: str, finding: Span, ranking: Ranking, workspace: Workspace
) -> str:
    """The reason for which the best range is refused."""
    function = parsed.function_at(finding.start)
    try:
        body = body_around(parsed, function.body_span, workspace) if function else None
        for span in (
            islice(ranges_for(body, rule, finding, ranking, skips_obstacles=False), 1) if body else ()
        ):
            assert body is not None
            extract_statements(body, statements_between(body, span), span.start, workspace, may_deduce=True)
    except RefusedError as error:
        return str(error)
    return "No run of statements here makes a step of its own"


def _is_alike(one: Span, other: Span) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return shared > _MOST_OVERLAP * (max(one.end, other.end) - min(one.start, other.start))


def selected_statements(body: AnalysedBody, span: Span, node: Node) -> Sequence[Node]:
    is_block = node.type in body.parsed.grammar.blocks and span_of(node) == span
    if is_block and node.named_children and not any(node in run for run in body.flow.runs):
        span = Span(node.named_children[0].start_byte, node.named_children[-1].end_byte)
    return statements_between(body, span)


def statements_between(body: AnalysedBody, span: Span) -> Sequence[Node]:
    # A statement is often selected without its semicolon.
    ends = (span.end, span.end + body.parsed.code.startswith(b";", span.end))
    for run in body.flow.runs:
        if run[0].start_byte <= span.start < run[-1].end_byte:
            chosen = [each for each in run if span.start <= each.start_byte < span.end]
            if chosen and chosen[0].start_byte == span.start and chosen[-1].end_byte in ends:
                return chosen
    return ()


def _only_declares_for_later(body: AnalysedBody, statement: Node, end: int) -> bool:
    declared = [each for each in body.declared_in(span_of(statement)) if each.declaration == statement]
    is_blank = (
        is_statement_variable(declared[0]) and not any(each.value for each in declared) if declared else False
    )
    return is_blank and any(body.is_used_after(each, end) for each in declared)


def moving_part(body: AnalysedBody, statements: Sequence[Node]) -> Sequence[Node]:
    """A jump at the end stays, as do declarations at the start."""
    while statements and is_bare_jump(statements[-1]):
        statements = statements[:-1]
    if not statements:
        raise RefusedError("A jump alone cannot be extracted")
    whole = Span(statements[0].start_byte, statements[-1].end_byte)
    is_throw = statements[-1].type == "throw_statement" and not body.flow.jumps_out_of(whole)
    if len(statements) > 1 and (is_throw or ends_program(statements[-1])):
        statements = statements[:-1]  # The compiler has to see that the caller goes no further.
    while len(statements) > 1 and _only_declares_for_later(body, statements[0], statements[-1].end_byte):
        statements = statements[1:]
    return statements


def moved_end(parsed: ParsedFile, last: Node) -> int:
    """A comment behind the last statement goes along, unless it marks a case that falls through."""
    end = end_with_comment(parsed, last.end_byte)
    return last.end_byte if _FALLS_THROUGH.search(parsed.text(Span(last.end_byte, end))) else end


def extract_statements(
    body: AnalysedBody,
    chosen: Sequence[Node],
    start: int,
    workspace: Workspace,
    taken: Collection[str] = (),
    may_deduce: bool = False,
) -> Action:
    """The comments from `start` on go along. `taken` holds the names that other offers propose.

    With `may_deduce`, a new C++ function may be a template.
    """
    body = body.compiled_at(chosen[0].start_byte) if chosen else body
    statements = moving_part(body, chosen)
    if statements[0] != chosen[0]:
        start = start_with_comments(body.parsed, statements[0].start_byte)
    parsed, interface = body.parsed, single_interface(body, statements, may_deduce)
    moved = Span(start, moved_end(parsed, statements[-1]))

    def rewrite(layout: FunctionLayout, callee: str) -> tuple[str, list[Edit]]:
        assert interface.exits is not None
        return Rewrite(body, interface, moved, layout).statements(callee, statements, interface.exits)

    first, last = parsed.snapshot.line_of(start) + 1, parsed.snapshot.last_line_of(interface.span) + 1
    lines = f"line {first}" if first == last else f"lines {first}–{last}"
    names = names_for_statements(body, interface, statements)
    span = Span(start, interface.span.end)
    return _action(
        body, interface, EXTRACT_FUNCTION, f"Extract {lines} into", span, names, rewrite, workspace, taken
    )


def extract_expression(body: AnalysedBody, node: Node, kind: RefactoringKind, workspace: Workspace) -> Action:
    body = body.compiled_at(node.start_byte)
    interface = expression_interface(body, node, expressions.value_type(body, node))
    is_truth = expressions.is_truth(node) or expressions.is_condition(node)
    names = names_for_expression(body, interface, node, is_truth)

    def rewrite(layout: FunctionLayout, callee: str) -> tuple[str, list[Edit]]:
        lines, edits = Rewrite(body, interface, interface.span, layout).expression(callee)
        return lines, [_over_spare_parentheses(body, node, edit) for edit in edits]

    title = f"Extract the {'condition' if is_truth else 'expression'} into"
    return _action(body, interface, kind, title, interface.span, names, rewrite, workspace)


def _over_spare_parentheses(body: AnalysedBody, node: Node, call: Edit) -> Edit:
    outer = node.parent
    if outer is None or outer.parent is None or body.parsed.text(outer) != f"({body.parsed.text(node)})":
        return call
    is_spare = outer.type == "parenthesized_expression" and outer.parent.type in (
        "binary_expression",
        "unary_expression",
    )
    return (
        Edit(span_of(outer), call.text)
        if is_spare and not body.parsed.code[outer.start_byte - 1 : outer.start_byte].isalpha()
        else call
    )


def _action(
    body: AnalysedBody,
    interface: Interface,
    kind: RefactoringKind,
    title: str,
    span: Span,
    names: Sequence[str],
    rewrite: Callable[[FunctionLayout, str], tuple[str, list[Edit]]],
    workspace: Workspace,
    taken: Collection[str] = (),
) -> Action:
    destination = destination_for(body, interface)

    def build(name: str) -> list[FileEdits]:
        # A default name avoids even the static functions of other files, for the sake of unity builds.
        check_name(body, interface, name, may_repeat_static=True)
        layout = FunctionLayout(body)
        lines, edits = rewrite(layout, destination.callee(name))
        additions, other_files = destination.add(name, lines, layout)
        return [FileEdits(workspace.path, body.parsed, tuple(sorted((*edits, *additions)))), *other_files]

    def check_default(name: str) -> None:
        if name in taken:
            raise RefusedError(f"Another offer proposes `{name}`")
        check_name(body, interface, name)

    name = first_free(names, check_default)
    return Action(
        kind, f"{title} {name}", span, name, build, note_on(body, interface.span), interface.parameter_count
    )


def check_name(body: AnalysedBody, interface: Interface, name: str, may_repeat_static: bool = False) -> None:
    """Checks the name of the new function, and those of the new types that are made from it."""
    check_function_name(name, body.parsed, _owner(body), body.workspace, may_repeat_static)
    if (types := NewTypes(body, interface, name)).is_returned:
        types.definitions(FunctionLayout(body), "")


def destination_for(body: AnalysedBody, interface: Interface) -> Destination:
    return _DESTINATIONS[body.language](body, interface, body.workspace)


def note_on(body: AnalysedBody, span: Span) -> str:
    is_reported = any(span.start <= each < span.end for each in body.hazards.reports)
    return "messages will name the new function" if is_reported else ""


def _c_destination(body: AnalysedBody, interface: Interface, workspace: Workspace) -> Destination:
    return (MemberDestination if body.function.owner else FileDestination)(body, interface, workspace)


_DESTINATIONS: dict[Language, Callable[[AnalysedBody, Interface, Workspace], Destination]] = {
    Language.C: _c_destination,
    Language.CPP: _c_destination,
    Language.JAVA: JavaDestination,
}


def _owner(body: AnalysedBody) -> str | None:
    """For an anonymous class, the type that it extends."""
    around = body.parsed.class_at(body.function.span.start)
    if around is not None and not around.name and around.bases:
        return around.bases[0].rpartition(".")[2]
    return body.function.owner


EXTRACT_FUNCTION = RefactoringKind(
    id="extract-function",
    lsp_kind="refactor.extract.function",
    offer=extract_function,
    takes_name=True,
    fixes=("refactor-prone", "long-method", "complex-method", "deep-nesting"),
    search=best_extractions,
    explain=why_no_extraction,
    what="""
        Moves whole statements, or an expression, into a new function. On a finding it offers the best three
        ranges, as the [ranker](model.md#ranges) orders them. The first is the one that `refactor-prone`
        underlines, unless that one cannot be extracted safely. In C++, a variable declared with `auto` whose
        type is not known is passed by reference to a function template; a finding gets such a fix only
        when it has no other.
    """,
    refuses="""
        a `goto` jumps into the range, or an `#if` crosses it; an object would be destroyed earlier, or a
        pointer would dangle; a type is local or unknown; the function has an attribute that is not known;
        or the code uses a macro that hides a jump or is not found.
    """,
    example=Example(
        Language.C,
        name="total",
        before="""
            int mean(const int *values, int count) {
                «int sum = 0;
                for (int i = 0; i < count; i++)
                    sum += values[i];»
                return sum / count;
            }
        """,
        after="""
            static int total(const int *values, int count) {
                int sum = 0;
                for (int i = 0; i < count; i++)
                    sum += values[i];
                return sum;
            }

            int mean(const int *values, int count) {
                int sum = total(values, count);
                return sum / count;
            }
        """,
    ),
)
