"""Where the words, lines and other marks of one function stand, to count them in many ranges at once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from refactorscore.model.repeats import Numbers
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.text.snapshot import Span

_WORD = re.compile(rb"([\w$\x80-\xff]++)(\s*+\()?")
KEYWORDS = frozenset(
    b"if else for while do switch case return throw new goto break continue try catch sizeof const auto int "
    b"void final null NULL nullptr true false this std struct".split()
)


class Words:
    """Offsets count from the start of the file. Comments and the text of literals hold no words."""

    def __init__(self, parsed: ParsedFile, body: Span) -> None:
        self.code, self.body = parsed.lexed.skeleton, body
        found = list(_WORD.finditer(self.code, *body))
        self.texts = [each[1] for each in found]
        self.offsets = offsets_of(each.start() for each in found)
        self.calls = [(each.start(), each[1]) for each in found if each[2] and each[1] not in KEYWORDS]
        self._keywords: dict[bytes, list[int]] = defaultdict(list)
        for each in found:
            if each[1] in KEYWORDS:
                self._keywords[each[1]].append(each.start())
        self._bytes = np.frombuffer(self.code, np.uint8, body.end - body.start, body.start)
        line_of_word = np.searchsorted(self.characters(b"\n"), self.offsets)
        self.lines = self.offsets[np.diff(line_of_word, prepend=-1) > 0]
        """The first word of each line that has one."""

    def keywords(self, *keywords: bytes) -> Numbers:
        return offsets_of(sorted(offset for each in keywords for offset in self._keywords[each]))

    def characters(self, character: bytes) -> Numbers:
        return np.flatnonzero(self._bytes == ord(character)) + self.body.start


def offsets_of(offsets: Iterable[int]) -> Numbers:
    return np.fromiter(offsets, np.int64)


def count_within(offsets: Numbers, starts: Numbers, ends: Numbers) -> Numbers:
    """How many of the sorted `offsets` lie in each range."""
    return np.searchsorted(offsets, ends) - np.searchsorted(offsets, starts)
