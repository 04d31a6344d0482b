"""Extract Function and Decompose Conditional on a selection."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial

from tree_sitter import Node

from refactorscore.refactor.action import Action, FileEdits, Kind, RefusedError, Workspace
from refactorscore.refactor.extract_function import expressions
from refactorscore.refactor.extract_function.exits import returns_value
from refactorscore.refactor.extract_function.homes import FileHome, Home, JavaHome
from refactorscore.refactor.extract_function.interface import (
    Interface,
    expression_interface,
    statement_interface,
)
from refactorscore.refactor.extract_function.layout import Layout, end_with_comment, start_with_comments
from refactorscore.refactor.extract_function.member_home import MemberHome
from refactorscore.refactor.extract_function.naming import names_for_expression, names_for_statements
from refactorscore.refactor.extract_function.rewrite import Rewrite
from refactorscore.refactor.naming.checks import check_function_name, first_free
from refactorscore.semantic.flow.body import Body, body_of, is_statement_variable
from refactorscore.semantic.types.inference_base import operator_of
from refactorscore.syntax.expressions import without_parentheses
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import FunctionKind, span_of
from refactorscore.text.snapshot import Edit, Span

_JUMPS = ("break_statement", "continue_statement", "goto_statement", "return_statement")
_LOGICAL = ("&&", "||", "and", "or")
_FALLS_THROUGH = re.compile(r"fall(?:s|ing)?\W?thr", re.I)


def body_around(parsed: ParsedFile, span: Span, workspace: Workspace) -> Body | None:
    function = parsed.function_at(span.start)
    if function is None or not function.body_span.contains(span):
        return None
    if function.has_error:
        raise RefusedError("The function has a syntax error")
    if (
        function.kind in (FunctionKind.LAMBDA, FunctionKind.MACRO)
        or function.body.type not in parsed.grammar.blocks
    ):
        raise RefusedError("There is no place for a new function beside this one")
    return body_of(parsed, function, workspace)


def extract_function(parsed: ParsedFile, selection: Span, workspace: Workspace) -> Action | None:
    span = selection.trimmed(parsed.code)
    node = parsed.tree.root_node.named_descendant_for_byte_range(*span) if span.start < span.end else None
    if node is None or (node.named_child_count == 0 and node.type not in _JUMPS):
        return None
    body = body_around(parsed, span, workspace)
    if body is None:
        return None
    if statements := _selected_statements(body, span, node):
        first_comment = next((each.start for each in body.comments if selection.contains(each)), span.start)
        start = statements[0].start_byte
        has_only_comments = not parsed.lexed.uncommented[first_comment:start].strip()
        return extract_statements(
            body, statements, min(first_comment, start) if has_only_comments else start, workspace
        )
    if span_of(node) == span:
        inner = without_parentheses(node)
        if inner.type in expressions.EXTRACTABLE:
            return _extract_expression(body, inner, Kind.EXTRACT_FUNCTION, workspace)
    if node.type in parsed.grammar.blocks or node.type.endswith("_statement"):
        if body.sites.parent(node):
            raise RefusedError("The code lies in a lambda or another expression")
        raise RefusedError("The selection is neither whole statements nor a whole expression")
    return None


def decompose_conditional(parsed: ParsedFile, selection: Span, workspace: Workspace) -> Action | None:
    node = parsed.tree.root_node.named_descendant_for_byte_range(*selection)
    while node is not None and not node.type.endswith("_statement") and not expressions.is_condition(node):
        node = node.parent
    if node is None or node.type.endswith("_statement"):
        return None
    condition = inner = without_parentheses(node)
    while operator_of(inner) == "!":
        inner = without_parentheses(inner.named_children[0])
    is_selected = selection.start == selection.end or selection.contains(span_of(condition))
    if operator_of(inner) not in _LOGICAL or not is_selected:
        return None
    body = body_around(parsed, span_of(condition), workspace)
    return _extract_expression(body, condition, Kind.DECOMPOSE_CONDITIONAL, workspace) if body else None


def _selected_statements(body: Body, span: Span, node: Node) -> Sequence[Node]:
    is_block = node.type in body.parsed.grammar.blocks and span_of(node) == span
    if is_block and node.named_children and not any(node in run for run in body.flow.runs):
        span = Span(node.named_children[0].start_byte, node.named_children[-1].end_byte)
    # A statement is often selected without its semicolon.
    ends = (span.end, span.end + body.parsed.code.startswith(b";", span.end))
    for run in body.flow.runs:
        if run[0].start_byte <= span.start < run[-1].end_byte:
            chosen = [each for each in run if span.start <= each.start_byte < span.end]
            if chosen and chosen[0].start_byte == span.start and chosen[-1].end_byte in ends:
                return chosen
    return ()


def is_bare_jump(statement: Node) -> bool:
    return statement.type in _JUMPS and not returns_value(statement)


def _only_declares_for_later(body: Body, statement: Node, end: int) -> bool:
    declared = [each for each in body.declared_in(span_of(statement)) if each.declaration == statement]
    is_blank = (
        is_statement_variable(declared[0]) and not any(each.value for each in declared) if declared else False
    )
    return is_blank and any(body.is_used_after(each, end) for each in declared)


def extract_statements(body: Body, statements: Sequence[Node], start: int, workspace: Workspace) -> Action:
    """The comments from `start` on go along. A jump at the end stays, as do declarations at the start."""
    while statements and is_bare_jump(statements[-1]):
        statements = statements[:-1]
    if not statements:
        raise RefusedError("A jump alone cannot be extracted")
    while len(statements) > 1 and _only_declares_for_later(body, statements[0], statements[-1].end_byte):
        statements = statements[1:]
        start = start_with_comments(body.parsed, statements[0].start_byte)
    parsed, interface = body.parsed, statement_interface(body, statements)
    end = end_with_comment(parsed, interface.span.end)
    if _FALLS_THROUGH.search(parsed.text(Span(interface.span.end, end))):
        end = interface.span.end
    moved = Span(start, end)

    def rewrite(layout: Layout, callee: str) -> tuple[str, list[Edit]]:
        assert interface.exits is not None
        return Rewrite(body, interface, moved, layout).statements(callee, statements, interface.exits)

    first, last = parsed.snapshot.line_of(start) + 1, parsed.snapshot.last_line_of(interface.span) + 1
    lines = f"line {first}" if first == last else f"lines {first}–{last}"
    names = names_for_statements(body, interface, statements)
    span = Span(start, interface.span.end)
    return _action(
        body, interface, Kind.EXTRACT_FUNCTION, f"Extract {lines} into", span, names, rewrite, workspace
    )


def _extract_expression(body: Body, node: Node, kind: Kind, workspace: Workspace) -> Action:
    interface = expression_interface(body, node, expressions.value_type(body, node))
    is_truth = expressions.is_truth(node) or expressions.is_condition(node)
    names = names_for_expression(body, interface, node, is_truth)

    def rewrite(layout: Layout, callee: str) -> tuple[str, list[Edit]]:
        lines, edits = Rewrite(body, interface, interface.span, layout).expression(callee)
        return lines, [_over_spare_parentheses(body, node, edit) for edit in edits]

    title = f"Extract the {'condition' if is_truth else 'expression'} into"
    return _action(body, interface, kind, title, interface.span, names, rewrite, workspace)


def _over_spare_parentheses(body: Body, node: Node, call: Edit) -> Edit:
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
    body: Body,
    interface: Interface,
    kind: Kind,
    title: str,
    span: Span,
    names: Sequence[str],
    rewrite: Callable[[Layout, str], tuple[str, list[Edit]]],
    workspace: Workspace,
) -> Action:
    home = _home(body, interface, workspace)
    check = partial(check_function_name, parsed=body.parsed, owner=_owner(body), workspace=workspace)

    def build(name: str) -> list[FileEdits]:
        check(name)
        layout = Layout(body)
        lines, edits = rewrite(layout, home.callee(name))
        additions, other_files = home.add(name, lines, layout)
        return [FileEdits(workspace.path, body.parsed, tuple(sorted((*edits, *additions)))), *other_files]

    name = first_free(names, check)
    return Action(kind, f"{title} {name}", span, name, build)


def _home(body: Body, interface: Interface, workspace: Workspace) -> Home:
    if body.language is Language.JAVA:
        return JavaHome(body, interface, workspace)
    return (MemberHome if body.function.owner else FileHome)(body, interface, workspace)


def _owner(body: Body) -> str | None:
    """For an anonymous class, the type that it extends."""
    around = body.parsed.class_at(body.function.span.start)
    if around is not None and not around.name and around.bases:
        return around.bases[0].rpartition(".")[2]
    return body.function.owner
