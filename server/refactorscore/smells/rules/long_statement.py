"""Long Statement."""

from __future__ import annotations

import re
from collections.abc import Iterator

from refactorscore.smells.body import Body
from refactorscore.smells.finding import Finding
from refactorscore.smells.rule import Example, Option, Options, Rule
from refactorscore.syntax.languages import Language
from refactorscore.text.snapshot import Span


def _check(body: Body, options: Options) -> Iterator[Finding]:
    limit = options["max-length"]
    if limit > len(body.own):
        return
    # A run that ends in `}` is the inside of a table.
    for run in re.finditer(rb"[;{}]([^;{}]{%d,}+)(?=[;{])" % max(limit - 1, 0), body.own):
        start = body.statement_start(*run.span(1))
        end = start + len(body.own[start : run.end() + 1].rstrip(b"{").rstrip())
        span = Span(body.start + start, body.start + end)
        text = body.parsed.code[span.start : span.end] if options["count-strings"] else body.own[start:end]
        length = len(b" ".join(text.split()).decode(errors="replace"))
        if length > limit:
            yield Finding(
                RULE.id,
                span,
                f"This statement is {length} characters long (limit {limit}). "
                "Name its parts with Extract Variable.",
                length,
            )


RULE = Rule(
    id="long-statement",
    title="Long Statement",
    what="""
        A statement, or the head of an `if` or a loop, that is very long however it is wrapped. Each run of
        white space counts as one character. Comments, the text of strings, tables and the bodies of
        lambdas do not count.
    """,
    why="It does many things without naming any, and a debugger cannot stop between them.",
    example=Example(
        Language.C,
        before="""
            double due(const struct order *order) {
                return order->quantity * order->price - fmax(0, order->quantity - order->bulk) * order->rebate
                       + fmin(order->quantity * order->freight, order->freight_cap);
            }
        """,
        after="""
            double due(const struct order *order) {
                double discount = fmax(0, order->quantity - order->bulk) * order->rebate;
                double shipping = fmin(order->quantity * order->freight, order->freight_cap);
                return order->quantity * order->price - discount + shipping;
            }
        """,
        options={"max-length": 120},
    ),
    settings=(
        Option("max-length", 200, "The most characters that a statement may have."),
        Option("count-strings", False, "Count the text of strings too."),
    ),
    off_because="most of what it finds are format calls, message streams and builder chains that read well.",
    designite={"max-length": 120, "count-strings": True},
    check_function=_check,
)
