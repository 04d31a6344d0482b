"""Whether control can run off the end of a statement, by the rules that Java's compiler applies."""

from __future__ import annotations

from collections.abc import Iterable

from tree_sitter import Node

from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.syntax.repairs import FROM_DIRECTIVES
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

JUMPS = tuple(f"{name}_statement" for name in ("return", "throw", "break", "continue", "goto", "yield"))
_ALWAYS_COMPLETE = (
    *("expression_statement", "local_variable_declaration", "declaration"),
    *("enhanced_for_statement", "assert_statement"),
)
_NEVER_CONSTANT = ("method_invocation", "array_access", "null_literal", "assignment_expression")


def completes(body: AnalysedBody, statement: Node) -> bool | None:
    """False if it always jumps away, and None if that is not certain either way."""
    parsed, kind, field = body.parsed, statement.type, statement.child_by_field_name
    if kind in parsed.grammar.blocks:
        if not statement.named_children:
            return True
        last = statement.named_children[-1]
        before = Span((last.prev_sibling or last).end_byte, last.start_byte)
        is_hidden = parsed.repairs_in(before) or parsed.repairs_in(Span(last.end_byte, statement.end_byte))
        return None if is_hidden else completes(body, last)
    if any(each.kind in FROM_DIRECTIVES for each in parsed.repairs_in(span_of(statement))):
        return None
    if kind in JUMPS or kind in _ALWAYS_COMPLETE:
        return kind not in JUMPS
    if kind in ("else_clause", "synchronized_statement", "catch_clause", "finally_clause"):
        return completes(body, statement.named_children[-1])
    if kind == "if_statement":
        branches = field("consequence"), field("alternative")
        return _any(completes(body, each) if each else True for each in branches)
    if kind in ("try_statement", "try_with_resources_statement"):
        parts = [each for each in statement.named_children if each.type != "resource_specification"]
        if parts[-1].type == "finally_clause" and not (ending := completes(body, parts.pop())):
            return ending
        return _any(completes(body, each) for each in parts)
    if kind in ("while_statement", "for_statement") and (condition := field("condition")):
        return _varies(body, condition) or None
    return None


def _any(answers: Iterable[bool | None]) -> bool | None:
    distinct = set(answers)
    return True if True in distinct else None if None in distinct else False


def _varies(body: AnalysedBody, condition: Node) -> bool:
    variables = map(body.scopes.variable_of, body.parsed.nodes(condition, ("identifier",)))
    return bool(body.parsed.nodes(condition, _NEVER_CONSTANT)) or any(
        each and "final" not in each.specifiers for each in variables
    )
