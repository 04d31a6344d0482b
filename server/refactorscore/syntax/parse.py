"""From text to a `ParsedFile`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from refactorscore.syntax.braces import balance_braces, pair_braces
from refactorscore.syntax.directives import directive_repairs, find_directives
from refactorscore.syntax.grammars import grammar_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import lex
from refactorscore.syntax.limits import check_lines, check_nesting
from refactorscore.syntax.mending import mend
from refactorscore.syntax.outline import find_outline
from refactorscore.syntax.parsed import ParsedFile, Reusable
from refactorscore.syntax.relexing import relex
from refactorscore.syntax.repairs import Repair, RepairKind, Views, merged_spans
from refactorscore.syntax.trees import BoundedParser, ParseLimitError
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Snapshot, Span

__all__ = ["ParseLimitError", "ParsedFile", "parse"]


def parse(snapshot: Snapshot, language: Language, previous: ParsedFile | None = None) -> ParsedFile:
    """`previous` only saves time: the result is the same without it, and it is left untouched."""
    if previous and previous.language is not language:
        previous = None
    check_lines(snapshot)
    reusable = previous.reusable if previous else None
    parser = BoundedParser(grammar_of(language), len(snapshot.data))
    lexed = relex(previous.lexed, snapshot.data, language) if previous else lex(snapshot.data, language)
    directives = () if language is Language.JAVA else find_directives(lexed)
    repairs = directive_repairs(lexed.skeleton, directives)
    # The grammars continue a string after a backslash and LF, but not after a backslash and CRLF.
    text = Views(lexed.uncommented.replace(b"\\\r\n", b"\\\n "), lexed.skeleton).repaired(repairs)
    active = text.skeleton
    check_nesting(active)

    block_ends = pair_braces(active)
    if block_ends is None:
        brace_repairs, tail = balance_braces(active, language)
        repairs += brace_repairs
        text = Views(*(view + tail for view in text.repaired(brace_repairs)))
        block_ends = pair_braces(text.skeleton) or {}

    mended = mend(parser, text, block_ends, reusable.mended if reusable else None)
    root = mended.tree.root_node
    repairs += mended.repairs
    repairs += (Repair(span_of(error), RepairKind.UNPARSED) for error in _errors(root))
    repairs = sorted(set(_within_code(repairs, lexed.skeleton)))
    unparsed = tuple(merged_spans(each.span for each in repairs if each.kind is RepairKind.UNPARSED))
    outline = find_outline(
        parser.grammar, root, mended.code, active, unparsed, reusable.facts if reusable else {}
    )
    return ParsedFile(
        snapshot=snapshot,
        language=language,
        lexed=lexed,
        code=mended.code,
        tree=mended.tree,
        functions=outline.functions,
        classes=outline.classes,
        directives=directives,
        repairs=tuple(repairs),
        unparsed=unparsed,
        reusable=Reusable(mended, outline.facts),
    )


def _errors(root: Node) -> Iterator[Node]:
    """Pieces that parse alone may, rarely, fail together."""
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        broken = [child for child in node.children if child.has_error]
        if node.is_error or not broken or any(child.is_missing for child in broken):
            yield node
        else:
            pending += broken


def _within_code(repairs: Iterable[Repair], skeleton: bytes) -> Iterator[Repair]:
    """A repair may borrow the white space behind it, but its record must not."""
    for repair in repairs:
        start, end = repair.span
        if skeleton[end - 1 : end].strip():
            yield repair
        elif length := len(skeleton[start:end].rstrip()):
            yield repair._replace(span=Span(start, start + length))
