"""The attributes and annotations of the old function that its moved code still needs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.layout.placement import declaration_start
from refactorscore.semantic.attributes import ATTRIBUTE_NODES, annotations_of, attribute_words, is_harmless
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.completion import completes
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import operator_of
from refactorscore.syntax.patterns import word_set
from refactorscore.syntax.repairs import RepairKind
from refactorscore.syntax.tokens import is_spelled
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

# These change how the body is compiled or checked.
_ABOUT_THE_BODY = re.compile(
    r"target|target_clones|optimize|optnone|section|device|host|flatten|no_(?:sanitize|instrument|stack)\w*"
    r"|no_(?:address|thread)_safety_analysis|\w+_locks_required|requires_\w*capability"
)
_ABOUT_CALLERS = word_set(
    """access alias alloc_align alloc_size always_inline artificial availability cdecl cold const constexpr
    constructor deprecated destructor dllexport dllimport explicit export_name extern externally_visible
    fastcall final forceinline format format_arg global gnu_inline hidden hot inline leaf malloc noalias
    noclone nodiscard noexcept noinline noipa noreturn Noreturn nothrow override printf pure regparm
    returns_nonnull sentinel static stdcall throw virtual visibility warn_unused_result weak"""
)
_LINKAGE_MACRO = re.compile(
    r"(?i)api|export|import|extern|public|private|internal|local|static|inline|dll|decl|call|link|const|pure"
    r"|no_?(?:except|throw|return|discard)|override|final|deprecated|printf|format|warn|must|weak|visib|malloc"
)
_CALLERS_ONLY = word_set(
    "static extern inline forceinline visibility dllexport dllimport weak noreturn global"
)
_COPIED_ANNOTATION = re.compile(
    r"@(?:\w+\.)*(?:Suppress\w+|SneakyThrows|GuardedBy|Holding|Requires\w+|TargetApi|Deprecated)\b"
)


def inherited_annotations(body: AnalysedBody, span: Span) -> list[str]:
    """Those that let the code compile, or keep it free of warnings. Others act on calls of the old method."""
    written = map(text_of, annotations_of(body.function.node))
    return [each for each in written if _COPIED_ANNOTATION.match(each) and not _is_spare(body, span, each)]


def _is_spare(body: AnalysedBody, span: Span, annotation: str) -> bool:
    """Whether it suppresses a warning that the code plainly cannot cause."""
    around = body.function.body.descendant_for_byte_range(*span) or body.function.body

    def inside(kind: str) -> list[Node]:
        return [each for each in body.parsed.nodes(around, (kind,)) if span.contains(span_of(each))]

    if annotation == '@SuppressWarnings("fallthrough")':
        ends = (
            each.named_children[-1]
            for each in inside("switch_block_statement_group")
            if each.next_named_sibling
        )
        return all(each.type == "switch_label" or completes(body, each) is False for each in ends)
    if annotation == '@SuppressWarnings("ReferenceEquality")':
        tests = (each for each in inside("binary_expression") if operator_of(each) in ("==", "!="))
        return all(any(side.type.endswith("_literal") for side in each.named_children) for each in tests)
    return False


def inherited_attributes(body: AnalysedBody) -> str:
    """As a prefix for the new function's head. Refuses what it does not know."""
    head = Span(declaration_start(body.parsed, body.function.span.start), body.function.name_span.start)
    if is_spelled("consteval", body.parsed.lexed.skeleton, head):
        raise RefusedError("A `consteval` function cannot hand its parameters to another one")
    copied = []
    for text in dict.fromkeys(_written_attributes(body)):
        words = attribute_words(text, body.macros)
        needed = {each for each in words if _ABOUT_THE_BODY.fullmatch(each)}
        unknown = [
            each
            for each in words - needed - _ABOUT_CALLERS
            if not is_harmless(each) and not _LINKAGE_MACRO.search(each)
        ]
        if unknown or (needed and words & _CALLERS_ONLY):
            raise RefusedError(f"The function's `{text}` may matter to the code, and cannot be copied")
        if needed:
            copied.append(text + " ")
    return "".join(copied)


def _written_attributes(body: AnalysedBody) -> Iterator[str]:
    parsed, function = body.parsed, body.function
    heads = [function.node]
    holder = function.node.parent
    name = re.escape(function.name).encode()
    declared = re.compile(rb"%b(?<!\w%b)\s*\(" % (name, name))
    for mention in declared.finditer(parsed.code, 0, function.span.start) if holder else ():
        node = holder.first_named_child_for_byte(mention.start()) if holder else None
        if node is not None and node.type == "declaration" and node.start_byte <= mention.start():
            heads.append(node)
    for head in heads:
        end = function.body.start_byte if head == function.node else head.end_byte
        skipped = []
        pending = [each for each in head.named_children if each.start_byte < end]
        for node in pending:
            if node.type in ATTRIBUTE_NODES:
                yield text_of(node)
            elif node.type in (
                "parameter_list",
                "field_initializer_list",
                "declaration",
                "template_argument_list",
            ):
                skipped.append(span_of(node))
            else:
                pending += node.named_children
        for repair in parsed.repairs_in(Span(declaration_start(parsed, head.start_byte), end)):
            if repair.kind is RepairKind.MACRO and not any(each.overlaps(repair.span) for each in skipped):
                text = " ".join(parsed.text(repair.span).split())
                yield from [text] if text != "*" else []
