"""Long Method, fitted to reviewers' labels."""

from __future__ import annotations

import re
from collections.abc import Iterator

from refactorscore.smells.body import Body, own_lines
from refactorscore.smells.finding import Finding
from refactorscore.smells.fitted import MODELS, Features
from refactorscore.smells.rule import Example, Option, Options, Rule
from refactorscore.syntax.languages import Language
from refactorscore.syntax.standard_lines import standard_lines
from refactorscore.text.plurals import counted

_MODEL = MODELS["long-method"]
_IF = re.compile(rb"\bif\b")
ADVICE = " Give one of its steps a name with Extract Function."


def features(body: Body) -> Features:
    """None of them depends on line breaks or optional braces."""
    lines = standard_lines(body.whole) if body.function.nested else own_lines(body)
    return {
        "lines": sum(line.tokens > 0 for line in lines),
        "tokens": sum(line.tokens for line in lines),
        "branches": len(_IF.findall(body.whole)),
    }


def _check(body: Body, options: Options) -> Iterator[Finding]:
    measured = features(body)
    lines, limit = int(measured["lines"]), options["max-lines"]
    value = _MODEL.weighted_lines(measured) if options["weighted"] else lines
    if value > limit:
        size = f"has {counted(lines, 'line')} of code"
        if options["weighted"]:
            size += f", {value} weighted by density and branches"
        yield Finding(
            RULE.id,
            body.function.name_span,
            f"`{body.name}` {size} (limit {limit}).{ADVICE}",
            value,
            is_minor=value <= options["max-minor-lines"],
        )


RULE = Rule(
    id="long-method",
    title="Long Method",
    what="""
        A function that professional reviewers would likely call too long. Its lines of code are weighted
        by its tokens and its `if` statements, so that a dense, branching function counts as longer than a
        flat list of calls. Each statement, label and head of a branch or loop is one line, however it is
        wrapped. Comments, braces and the rows of a table do not count. The weights and the limit are
        fitted to reviewers' labels.

        At a length that reviewers call minor, the finding is a hint, which `check` only counts in its text
        output. `--all` lists it, and so does a severity set for this rule.
    """,
    why="A reader must hold all of it in mind at once, and no step can be reused or tested alone.",
    example=Example(
        Language.C,
        before="""
            void report(const struct order *order) {
                int total = 0;
                for (int i = 0; i < order->count; i++)
                    if (!order->items[i].free)
                        total += order->items[i].price;
                print_header(order->customer);
                print_amount(total);
                print_footer(order->date);
            }
        """,
        after="""
            static int total_of(const struct order *order) {
                int total = 0;
                for (int i = 0; i < order->count; i++)
                    if (!order->items[i].free)
                        total += order->items[i].price;
                return total;
            }

            void report(const struct order *order) {
                print_header(order->customer);
                print_amount(total_of(order));
                print_footer(order->date);
            }
        """,
        options={"max-lines": 6, "weighted": False},
    ),
    settings=(
        Option("max-lines", _MODEL.limit, "The most lines that a function may have."),
        Option("max-minor-lines", _MODEL.minor_limit, "Up to this many lines, the finding is only a hint."),
        Option("weighted", True, "Weight the lines. If false, lines of code are simply counted."),
    ),
    designite={"max-lines": 99, "weighted": False},
    check_function=_check,
)
