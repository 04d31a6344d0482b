"""Missing Default."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from refactorscore.smells.body import Body
from refactorscore.smells.finding import Finding
from refactorscore.smells.rule import Example, Option, Options, Rule
from refactorscore.syntax.languages import Language
from refactorscore.syntax.repairs import RepairKind
from refactorscore.syntax.units import span_of
from refactorscore.text.plurals import counted
from refactorscore.text.snapshot import Span

_JUMPS = ("return_statement", "throw_statement")
_HIDING = (RepairKind.MACRO, RepairKind.INACTIVE, RepairKind.DIRECTIVE)
_LABEL = re.compile(rb"\b(?:case|default)\b(?:(?!->)[^:;{}])*")
_PATTERN_LABEL = re.compile(rb"case\s+(?:final\s+)?[A-Za-z][\w.<>?\[\]]*(?:\s+\w|\s*\()")
_LITERAL_LABEL = re.compile(rb"case\s*[-\d'\"]")
_DEFAULT_LABEL = re.compile(rb"(?:case\s+null\s*,\s*)?default\b")
_STATEMENT_HOLDERS = frozenset((
    *("block", "constructor_body", "switch_block_statement_group", "labeled_statement"),
    *("if_statement", "for_statement", "enhanced_for_statement", "while_statement", "do_statement"),
))  # fmt: skip


def _labels(body: Body, block: Node) -> list[bytes]:
    """The text of each `case` and `default` of this switch, but not of one nested in it."""
    labels = []
    for keyword in _LABEL.finditer(body.own, block.start_byte - body.start, block.end_byte - body.start):
        owner: Node | None = body.node_at(keyword.start())
        while owner is not None and owner.type not in body.parsed.grammar.switches:
            owner = owner.parent
        if owner == block.parent:
            labels.append(keyword[0])
    return labels


def _is_exhaustive_by_law(switch: Node, labels: list[bytes]) -> bool:
    """Java does not compile a switch expression, or a switch on patterns, that misses a case."""
    if switch.type != "switch_expression":
        return False
    is_statement = switch.parent is not None and switch.parent.type in _STATEMENT_HOLDERS
    return not is_statement or any(map(_PATTERN_LABEL.match, labels))


def _is_handled(switch: Node, labels: list[bytes]) -> bool:
    following = switch.next_named_sibling
    falls_back = following is not None and following.type in _JUMPS
    return falls_back or not any(map(_LITERAL_LABEL.match, labels))


def _check(body: Body, options: Options) -> Iterator[Finding]:
    for switch in body.statements(b"switch"):
        block = switch.child_by_field_name("body")
        if block is None:
            continue
        labels = _labels(body, block)
        # A macro or an inactive branch may hold the `default`.
        is_hidden = any(each.kind in _HIDING for each in body.parsed.repairs_in(span_of(block)))
        if is_hidden or any(map(_DEFAULT_LABEL.match, labels)) or _is_exhaustive_by_law(switch, labels):
            continue
        if options["check-all"] or not _is_handled(switch, labels):
            yield Finding(
                RULE.id,
                Span(switch.start_byte, (block.prev_sibling or block).end_byte),
                f"This switch has {counted(len(labels), 'case')} and no default (1 expected), so other "
                "values pass unnoticed. Add a default that handles or rejects them.",
            )


RULE = Rule(
    id="missing-default",
    title="Missing Default",
    what="""
        A `switch` on numbers, characters or strings with no `default`, and no `return` or `throw` right
        behind it. A switch on named constants is left alone: for an enum, the compiler can only warn of a
        missing case while there is no `default`. Java's switch expressions and pattern switches are never
        reported, since the compiler checks them.
    """,
    why="A value that nobody thought of does nothing, silently.",
    example=Example(
        Language.C,
        before="""
            void press(struct player *player, char key) {
                switch (key) {
                case 'w': forward(player); break;
                case 's': back(player); break;
                }
            }
        """,
        after="""
            void press(struct player *player, char key) {
                switch (key) {
                case 'w': forward(player); break;
                case 's': back(player); break;
                default: beep(); break;
                }
            }
        """,
    ),
    settings=(
        Option("check-all", False, "Also report switches on named constants, and those that a jump follows."),
    ),
    off_because="most of what it finds switches on a value whose range the code around it has settled.",
    designite={"check-all": True},
    check_function=_check,
)
