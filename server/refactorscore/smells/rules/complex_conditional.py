"""Complex Conditional."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from refactorscore.smells.body import Body, logical_operator
from refactorscore.smells.finding import Finding
from refactorscore.smells.rule import Example, Option, Options, Rule
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import without_parentheses
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import span_of
from refactorscore.text.plurals import counted

_WRAPPERS = ("parenthesized_expression", "condition_clause", "unary_expression")


def _measure(condition: Node, count_repeats: bool) -> tuple[int, bool]:
    """The number of operands, and whether both `&&` and `||` join them."""
    operands, operators = [], set()
    pending = [condition]
    while pending:
        node = pending.pop()
        if operator := logical_operator(node):
            operators.add(operator)
            pending += node.named_children
        elif node.type in _WRAPPERS and node.named_children:
            pending.append(node.named_children[-1])
        else:
            operands.append(_subject(node))
    return len(operands if count_repeats else set(operands)), len(operators) > 1


def _subject(operand: Node) -> str:
    """What an equality test is about; any other operand is about itself."""
    operator = operand.child_by_field_name("operator")
    is_equality = operator is not None and operator.type in ("==", "!=")
    return text_of(operand.child_by_field_name("left") if is_equality else operand).replace(" ", "")


def _conditions(body: Body) -> Iterator[Node]:
    ternaries = (mark.node for mark in body.marks if mark.token == b"?")
    for node in (*body.statements(b"if", b"while", b"do", b"for"), *ternaries):
        if condition := node.child_by_field_name("condition"):
            yield without_parentheses(condition)


def _check(body: Body, options: Options) -> Iterator[Finding]:
    operators = sum(mark.token in (b"&&", b"||", b"and", b"or") for mark in body.marks)
    if operators < min(options["max-operands"], options["max-mixed-operands"]):
        return
    for condition in _conditions(body):
        operands, is_mixed = _measure(condition, options["count-repeats"])
        limit = (
            min(options["max-operands"], options["max-mixed-operands"])
            if is_mixed
            else options["max-operands"]
        )
        if operands > limit:
            verb = "mixes && and || over" if is_mixed else "has"
            yield Finding(
                RULE.id,
                span_of(condition),
                f"This condition {verb} {counted(operands, 'operand')} "
                f"(limit {limit}). Name its parts with Decompose Conditional.",
                operands,
            )


RULE = Rule(
    id="complex-conditional",
    title="Complex Conditional",
    what="""
        The condition of an `if`, a loop or a `?:` with many operands. One that mixes `&&` with `||` has
        a lower limit than a plain list. Tests of one value for equality, as in `c == 'a' || c == 'b'`,
        count as one operand. A function that returns such an expression has named it already.
    """,
    why="The condition says how to decide but not what is decided, and a misplaced operator is hard to see.",
    example=Example(
        Language.C,
        before="""
            void serve(struct user *user, struct page *page) {
                if (user->active && (user->admin || (page->owner == user->id && !page->locked) || page->open))
                    show(page);
            }
        """,
        after="""
            static bool may_see(struct user *user, struct page *page) {
                return user->admin || (page->owner == user->id && !page->locked) || page->open;
            }

            void serve(struct user *user, struct page *page) {
                if (user->active && may_see(user, page))
                    show(page);
            }
        """,
    ),
    settings=(
        Option("max-operands", 6, "The most operands that a condition may have."),
        Option("max-mixed-operands", 4, "The same, for one that uses both logical operators."),
        Option("count-repeats", False, "Count each test of the same value as an operand."),
    ),
    designite={"max-operands": 2, "max-mixed-operands": 2, "count-repeats": True},
    check_function=_check,
)
