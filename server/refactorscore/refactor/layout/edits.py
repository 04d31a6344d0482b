"""Small edits that several refactorings make."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from tree_sitter import Node

from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import shifted
from refactorscore.text.snapshot import Edit, Snapshot, Span


def insertion(offset: int, text: str) -> Edit:
    return Edit(Span(offset, offset), text)


def edited_text(parsed: ParsedFile, span: Span, edits: Iterable[Edit]) -> str:
    inside = (Edit(shifted(each.span, -span.start), each.text) for each in edits if span.contains(each.span))
    return Snapshot(parsed.snapshot.data[span.start : span.end]).apply(inside).data.decode()


def list_removals(items: Sequence[Node], gone: Collection[Node]) -> Iterator[Edit]:
    """Takes some items, but not all, out of a list together with their commas."""
    last_kept = max(at for at, each in enumerate(items) if each not in gone)
    for at, each in enumerate(items):
        if each in gone and at < last_kept:
            yield Edit(Span(each.start_byte, items[at + 1].start_byte), "")
        elif each in gone:
            yield Edit(Span(items[at - 1].end_byte, each.end_byte), "")
