"""Puts a model's rewritten code in the place of its subject, and nowhere else."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from refactorscore.llm.subject import Subject
from refactorscore.llm.tokens import Tokens, tokens_of
from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.layout.placement import with_leading_comments, with_trailing_comments
from refactorscore.refactor.layout.style import indent_at, reindent_text
from refactorscore.refactor.naming.checks import check_fresh, check_function_name
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Class, Function, span_of
from refactorscore.text.snapshot import Edit, Span

_NAME_ENDS = (b"=", b";", b"(", b"{", b"[", b":", b"extends", b"implements")


def splice(subject: Subject, rewrite: ParsedFile, workspace: Workspace) -> Edit:
    """What the answer repeats from the rest of the file is left out. Raises RefusedError."""
    parsed, unit = subject.parsed, subject.unit
    units: tuple[Function | Class, ...] = rewrite.functions if isinstance(unit, Function) else rewrite.classes
    file_tokens, own = tokens_of(parsed.lexed), tokens_of(parsed.lexed, subject.span).texts
    namesakes = [each for each in units if each.name == unit.name]
    # Other overloads may be repeated beside it.
    successor = min(namesakes, key=lambda each: _is_repeated(rewrite, each.span, file_tokens), default=None)
    if successor is None:
        raise RefusedError(f"`{unit.name}` is missing from the rewrite")
    if tokens_of(rewrite.lexed, successor.span).texts == own:
        raise RefusedError(f"The rewrite leaves `{unit.name}` as it is")
    replaced, pieces = subject.span, []
    spans = list(_declarations(rewrite, rewrite.tree.root_node, successor.span))
    spans += [each.span for each in rewrite.directives if not any(span.contains(each.span) for span in spans)]
    for span in sorted(spans):
        start = with_leading_comments(rewrite, span.start)
        if span.overlaps(successor.span):
            span = successor.span
            if start < span.start:
                replaced = Span(with_leading_comments(parsed, replaced.start), replaced.end)
            piece = Span(min(start, span.start), span.end)
        elif _is_repeated(rewrite, span, file_tokens):
            continue
        else:
            _check_is_new(subject, rewrite, span, workspace)
            piece = Span(start, with_trailing_comments(rewrite, span.end))
        indents = indent_at(rewrite, piece.start), indent_at(parsed, subject.span.start)
        pieces.append((span == successor.span, reindent_text(rewrite.text(piece), parsed.language, *indents)))
    return _edit(subject, replaced, pieces)


def _edit(subject: Subject, replaced: Span, pieces: list[tuple[bool, str]]) -> Edit:
    parsed = subject.parsed
    # New declarations go above the subject's comment, not between the two.
    start = with_leading_comments(parsed, replaced.start)
    comment = parsed.text(Span(start, replaced.start))
    # A C++ class's span ends before its semicolon, which stays behind the last piece.
    if isinstance(subject.unit, Class) and parsed.code.startswith(b";", replaced.end):
        pieces.sort(key=lambda piece: piece[0])
    text = f"\n\n{indent_at(parsed, subject.span.start)}".join(
        comment * is_own + code for is_own, code in pieces
    )
    return Edit(Span(start, replaced.end), re.sub(r"\r\n?|\n", parsed.snapshot.newline, text))


def _is_repeated(rewrite: ParsedFile, span: Span, file_tokens: Tokens) -> bool:
    return any(file_tokens.find(tokens_of(rewrite.lexed, span).texts))


def _declarations(rewrite: ParsedFile, holder: Node, successor: Span) -> Iterator[Span]:
    """Opens the classes and namespaces that the answer puts around the subject."""
    for node in holder.named_children:
        span = span_of(node).trimmed(rewrite.code)
        body = node.child_by_field_name("body")
        if body and span != successor and span_of(body).contains(successor):
            yield from _declarations(rewrite, body, successor)
        else:
            yield Span(span.start, span.end + rewrite.code.startswith(b";", span.end))


def _check_is_new(subject: Subject, rewrite: ParsedFile, span: Span, workspace: Workspace) -> None:
    parsed, texts = subject.parsed, tokens_of(rewrite.lexed, span).texts
    function = next((each for each in rewrite.functions if span.contains(each.span)), None)
    end = next((place for place, text in enumerate(texts) if text in _NAME_ENDS), 0)
    name = texts[2] if texts[:2] == [b"#", b"define"] and texts[2:] else texts[end - 1] if end else b""
    try:
        if function and not any(span.contains(each.span) for each in rewrite.classes):
            owner = subject.unit.owner if isinstance(subject.unit, Function) else None
            check_function_name(function.name, parsed, owner, workspace)
        elif not name or texts[0] in (b"import", b"package", b"using"):
            raise RefusedError(f"it adds `{rewrite.text(span)[:40]}`")
        else:
            check_fresh(name.decode(), parsed, workspace)
    except RefusedError as error:
        raise RefusedError(f"The rewrite reaches outside `{subject.unit.name}`: {error}") from None
