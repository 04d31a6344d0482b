"""Empty Catch Clause."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from refactorscore.smells.body import Body
from refactorscore.smells.finding import Finding
from refactorscore.smells.rule import OBJECT_ORIENTED, Example, Option, Options, Rule
from refactorscore.syntax.languages import Language
from refactorscore.text.snapshot import Span

_DELIBERATE = re.compile(rb"\b(?:ignore|expected|unused|tolerated|_\b)\w*\s*\)$", re.I)


def _is_explained(body: Body, clause: Node, head: Span) -> bool:
    lexed = body.parsed.lexed
    start, end = clause.byte_range
    if lexed.source[start:end] != lexed.uncommented[start:end]:
        return True
    return _DELIBERATE.search(lexed.skeleton, *head) is not None


def _check(body: Body, options: Options) -> Iterator[Finding]:
    skeleton = body.parsed.lexed.skeleton
    for clause in body.statements(b"catch"):
        block = clause.child_by_field_name("body")
        if block is None or skeleton[block.start_byte : block.end_byte].strip(b"{}; \t\r\n\f"):
            continue
        head = Span(clause.start_byte, (block.prev_sibling or block).end_byte)
        if not (options["allow-explained"] and _is_explained(body, clause, head)):
            yield Finding(
                RULE.id,
                head,
                "This catch clause has 0 statements (at least 1 expected), so the failure vanishes. "
                "Handle, log or rethrow it"
                + (", or say in a comment why it is safe to ignore." if options["allow-explained"] else "."),
            )


RULE = Rule(
    id="empty-catch-clause",
    title="Empty Catch Clause",
    what="""
        A `catch` that does nothing and does not say why. It counts as explained if it holds a comment, or if
        the exception is named `ignored`, `expected`, `unused` or `_`.
    """,
    why="The program carries on as if the operation had worked, and no trace of the cause is left.",
    example=Example(
        Language.JAVA,
        before="""
            class Store {
                void save(Path path) {
                    try {
                        write(path);
                    } catch (IOException e) {
                    }
                }
            }
        """,
        after="""
            class Store {
                void save(Path path) {
                    try {
                        write(path);
                    } catch (IOException e) {
                        throw new UncheckedIOException("cannot save " + path, e);
                    }
                }
            }
        """,
    ),
    settings=(Option("allow-explained", True, "Accept an empty clause that is explained."),),
    languages=OBJECT_ORIENTED,
    in_tests=False,
    designite={"allow-explained": False},
    check_function=_check,
)
