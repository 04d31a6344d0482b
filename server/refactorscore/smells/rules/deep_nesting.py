"""Deep Nesting."""

from __future__ import annotations

import re
from collections.abc import Iterator

from refactorscore.smells.body import Body
from refactorscore.smells.finding import Finding
from refactorscore.smells.rule import Example, Option, Options, Rule
from refactorscore.syntax.languages import Language
from refactorscore.text.snapshot import Span

ADVICE = ", or move the inner levels out with Extract Function."
_KEYWORD = re.compile(rb"\w+")


def _check(body: Body, options: Options) -> Iterator[Finding]:
    function, limit = body.function, options["max-depth"]
    if function.max_depth > limit and (deepest := function.deepest):
        keyword = _KEYWORD.match(body.parsed.lexed.source, deepest.start)
        yield Finding(
            RULE.id,
            Span(*keyword.span()) if keyword else function.name_span,
            f"`{body.name}` nests statements {function.max_depth} deep here (limit {limit}). "
            f"Leave early with a guard clause{ADVICE}",
            function.max_depth,
        )


RULE = Rule(
    id="deep-nesting",
    title="Deep Nesting",
    what="""
        An `if`, loop, `switch` or `try` inside too many others. `else if` adds no level. A function is
        reported once, at its deepest statement.
    """,
    why="To know when the innermost line runs, a reader must remember every condition around it.",
    example=Example(
        Language.C,
        before="""
            void flush(struct queue *queue) {
                if (queue) {
                    for (struct job *job = queue->first; job; job = job->next) {
                        if (job->ready) {
                            while (job->pending) {
                                if (!send(job)) return;
                            }
                        }
                    }
                }
            }
        """,
        after="""
            void flush(struct queue *queue) {
                if (!queue) return;
                for (struct job *job = queue->first; job; job = job->next) {
                    if (!job->ready) continue;
                    while (job->pending) {
                        if (!send(job)) return;
                    }
                }
            }
        """,
    ),
    settings=(Option("max-depth", 4, "The most levels allowed."),),
    check_function=_check,
)
