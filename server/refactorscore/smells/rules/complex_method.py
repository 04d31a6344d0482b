"""Complex Method."""

from __future__ import annotations

from collections.abc import Iterator

from refactorscore.smells.body import Body, logical_operator
from refactorscore.smells.finding import Finding
from refactorscore.smells.rule import Example, Option, Options, Rule
from refactorscore.syntax.languages import Language

ADVICE = " Move a branch or a loop out with Extract Function."
_NESTING = frozenset((b"if", b"for", b"while", b"do", b"switch", b"catch"))
_FLAT = frozenset((b"else", b"goto", b"break", b"continue"))
_LAMBDA_PARTS = ("lambda_expression", "lambda_capture_specifier")
_BRANCH_KEYWORDS = (b"if", b"case", b"for", b"while")


def cognitive_complexity(body: Body) -> int:
    return sum(increment for _, increment in complexity_increments(body))


def complexity_increments(body: Body) -> Iterator[tuple[int, int]]:
    """The offset and the cost of each token that adds to the cognitive complexity."""
    open_ends: list[int] = []
    after_else = -1
    conditionals = body.parsed.grammar.conditionals
    for token, offset, node in body.marks:
        while open_ends and open_ends[-1] <= offset:
            open_ends.pop()
        if token == b"if" and after_else >= 0 and body.own[after_else : offset - body.start].isspace():
            pass  # `else if` costs what its `else` did.
        elif (token in _NESTING and node.start_byte == offset) or node.type in conditionals:
            yield offset, 1 + len(open_ends)
            open_ends.append(node.end_byte)
        elif token in _FLAT:
            yield offset, 1
        elif node.type in _LAMBDA_PARTS:
            open_ends.append((node if token == b"->" else node.parent or node).end_byte)
        elif operator := logical_operator(node):
            yield offset, int(operator != logical_operator(node.child_by_field_name("left")))
        after_else = offset - body.start + len(token) if token == b"else" else -1


def _cyclomatic_complexity(body: Body, options: Options) -> int:
    if options["statements-only"]:
        return 1 + sum(map(body.tokens.count, _BRANCH_KEYWORDS))
    return body.function.complexity


def _check(body: Body, options: Options) -> Iterator[Finding]:
    if (limit := options["max-cognitive"]) and (value := cognitive_complexity(body)) > limit:
        yield _finding(body, "cognitive", value, limit)
    elif (limit := options["max-cyclomatic"]) and (value := _cyclomatic_complexity(body, options)) > limit:
        yield _finding(body, "cyclomatic", value, limit)


def _finding(body: Body, metric: str, value: int, limit: int) -> Finding:
    return Finding(
        RULE.id,
        body.function.name_span,
        f"`{body.name}` has a {metric} complexity of {value} (limit {limit}).{ADVICE}",
        value,
    )


RULE = Rule(
    id="complex-method",
    title="Complex Method",
    what="""
        A function with tangled control flow, measured by cognitive complexity. Each `if`, loop, `switch`,
        `catch` and `?:` costs 1, plus 1 for each of those or lambda around it. Each `else`, `goto`,
        labelled jump and run of one logical operator costs 1. A flat `switch` costs 1, whatever its length.
    """,
    why="Every branch is one more case to think through and to test, and nested branches multiply.",
    example=Example(
        Language.JAVA,
        before="""
            class Stock {
                void restock(List<Shelf> shelves) {
                    for (Shelf shelf : shelves) {
                        for (Slot slot : shelf.slots()) {
                            if (slot.isEmpty() && slot.isActive()) order(slot);
                        }
                    }
                }
            }
        """,
        after="""
            class Stock {
                void restock(List<Shelf> shelves) {
                    for (Shelf shelf : shelves) restock(shelf);
                }

                void restock(Shelf shelf) {
                    for (Slot slot : shelf.slots()) {
                        if (slot.isEmpty() && slot.isActive()) order(slot);
                    }
                }
            }
        """,
        options={"max-cognitive": 5},
    ),
    settings=(
        Option("max-cognitive", 20, "The highest cognitive complexity allowed; 0 for no limit."),
        Option("max-cyclomatic", 0, "The highest cyclomatic complexity allowed; 0 for no limit."),
        Option("statements-only", False, "Count only `if`, `case` and loops to the cyclomatic complexity."),
    ),
    designite={"max-cognitive": 0, "max-cyclomatic": 7, "statements-only": True},
    check_function=_check,
)
