"""From text to a `ParsedFile`."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from refactorscore.syntax.directives import directive_repairs, find_directives
from refactorscore.syntax.grammars import grammar_of
from refactorscore.syntax.incremental.between_functions import reparse_declarations
from refactorscore.syntax.incremental.in_function import reparse_function
from refactorscore.syntax.incremental.relexing import relex
from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import Lexed, lex
from refactorscore.syntax.limits import ParseLimitError, check_lines, check_nesting
from refactorscore.syntax.outline.finder import Text, find_outline
from refactorscore.syntax.parsed import ParsedFile, Reusable
from refactorscore.syntax.recovery.braces import balance_braces, pair_braces
from refactorscore.syntax.recovery.mending import mend
from refactorscore.syntax.repairs import Repair, RepairKind, Views, for_parser, recorded, unparsed_spans
from refactorscore.syntax.trees import BoundedParser
from refactorscore.syntax.units import Code, Scope, span_of
from refactorscore.text.snapshot import Snapshot

__all__ = ["ParseLimitError", "ParsedFile", "parse"]


def parse(snapshot: Snapshot, language: Language, previous: ParsedFile | None = None) -> ParsedFile:
    """`previous` only saves time: the result is the same without it, and it is left untouched."""
    if previous and previous.language is not language:
        previous = None
    check_lines(snapshot)
    parser = BoundedParser(grammar_of(language), len(snapshot.data))
    if previous is None:
        return _parse_all(parser, snapshot, lex(snapshot.data, language), None)
    lexed = relex(previous.lexed, snapshot.data, language)
    if previous.reusable.is_balanced and not previous.tree.root_node.has_error:
        for short_way in (reparse_function, reparse_declarations):
            if parsed := short_way(parser, snapshot, lexed, previous):
                return parsed
    return _parse_all(parser, snapshot, lexed, previous)


def _parse_all(
    parser: BoundedParser, snapshot: Snapshot, lexed: Lexed, previous: ParsedFile | None
) -> ParsedFile:
    language = parser.grammar.language
    directives = find_directives(lexed) if language.traits.has_preprocessor else ()
    repairs = directive_repairs(lexed.skeleton, directives, parser.budget)
    text = for_parser(lexed.uncommented, lexed.skeleton).repaired(repairs)
    active = text.skeleton
    deepest = check_nesting(active)

    block_ends = pair_braces(active)
    is_balanced = block_ends is not None
    if block_ends is None:
        brace_repairs, tail = balance_braces(active, language)
        repairs += brace_repairs
        text = Views(*(view + tail for view in text.repaired(brace_repairs)))
        block_ends = pair_braces(text.skeleton) or {}

    mended, mends = mend(parser, text, block_ends, previous.reusable.mended if previous else None)
    root = mended.tree.root_node
    errors = (Repair(span_of(error), RepairKind.UNPARSED) for error in _errors(root))
    repairs = recorded((*repairs, *mends, *errors), lexed.skeleton)
    code, unparsed = Code(parser.grammar, mended.code, root), unparsed_spans(repairs)
    known = (unit.shape for unit in previous.units) if previous else ()
    outline = find_outline(Text(code, lexed.source, active, unparsed), root, Scope(), known)
    return ParsedFile(
        snapshot,
        language,
        lexed,
        *outline.units(code),
        directives,
        tuple(repairs),
        unparsed,
        Reusable(mended, is_balanced, deepest),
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
