"""Keeps the symbols of a document up to date while it is edited."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import replace

from refactorscore.symbols.declarations import FileSymbols
from refactorscore.symbols.extract import (
    DeclarationMemo,
    declared_symbols,
    spaced_words,
    words_in,
)
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.trees import changed_span
from refactorscore.syntax.units import FunctionKind
from refactorscore.text.snapshot import Span

_MOST_CHANGED_WORDS = 50
"""Each takes a pass over the text or the list, so more of them are quicker to list afresh."""


def symbols_after_edit(
    parsed: ParsedFile, before: ParsedFile, known: FileSymbols, memo: DeclarationMemo | None = None
) -> FileSymbols:
    """Equal to `file_symbols(parsed)`. `known` are those of `before`, and `memo` only saves time."""
    declared = known if _declares_the_same(parsed, before) else declared_symbols(parsed, memo)
    return replace(declared, words=_words(parsed, before, known.words))


def _declares_the_same(parsed: ParsedFile, before: ParsedFile) -> bool:
    """Whether the edit lies inside one function that holds no class."""
    changes = [
        changed_span(before.code, parsed.code),
        changed_span(before.lexed.uncommented, parsed.lexed.uncommented),
    ]
    changed = Span(min(changes).start, max(each.end for each in changes))
    was, now = (each.outermost_function_at(changed.start) for each in (before, parsed))
    if not (was and now) or FunctionKind.LAMBDA in (was.kind, now.kind) or was.nested or now.nested:
        return False
    old, new = was.body_span, now.body_span
    growth = len(parsed.snapshot.data) - len(before.snapshot.data)
    is_same_body = new == (old.start, old.end + growth) and parsed.language is before.language
    is_inside = is_same_body and new.start < changed.start and changed.end < new.end
    return is_inside and _directives_in(before, old) == _directives_in(parsed, new)


def _directives_in(parsed: ParsedFile, body: Span) -> list[bytes]:
    if parsed.lexed.skeleton.find(b"#", *body) < 0:
        return []
    inside = (each.span for each in parsed.directives if body.contains(each.span))
    return [parsed.lexed.uncommented[start:end] for start, end in inside]


def _words(parsed: ParsedFile, before: ParsedFile, words: bytes) -> bytes:
    old, new = before.lexed.uncommented, parsed.lexed.uncommented
    start, end = changed_span(old, new)
    # Whole lines are compared, so that no word is cut in two.
    start, end = new.rfind(b"\n", 0, start) + 1, new.find(b"\n", end) % (len(new) + 1)
    present = set(spaced_words(new[start:end]).split())
    past = set(spaced_words(old[start : end + len(old) - len(new)]).split())
    if len(present ^ past) > _MOST_CHANGED_WORDS:
        return words_in(new)
    if gone := past - present:
        text = spaced_words(new)
        for word in (b" %s " % each for each in gone):
            words = words if word in text else words.replace(word, b" ")
    for word in present - past:
        words = _with_word(words, word)
    return words


def _with_word(words: bytes, word: bytes) -> bytes:
    def word_at(offset: int) -> bytes:
        """A space counts as part of the word behind it."""
        return words[words.rfind(b" ", 0, offset + 1) + 1 : words.find(b" ", offset + 1)]

    place = bisect_left(range(len(words) - 1), word, key=word_at)
    return words if word_at(place) == word else b"%s %s%s" % (words[:place], word, words[place:])
