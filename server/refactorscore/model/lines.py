"""Normalises and tokenizes a file line by line, so an edit costs only the lines that it touched."""

from __future__ import annotations

import os
import re
import struct
import unicodedata
import zlib
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from refactorscore.model.repeats import Numbers, sums_before
from refactorscore.syntax.lexer import SUPPRESSION_MARK, Lexed
from refactorscore.syntax.trees import changed_span

# The editor gets one core, and a batch run has a process on each already.
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")

from tokenizers import Tokenizer

COMMENT_TOKENS = 8
"""A comment line is cut to this many subtokens, which leaves the window to code."""

_REMEMBERED_LINES = 30_000
_COMMENT_MARK = b"\0"
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
_IMPORT = re.compile(rb"# ?(?:include|import)\b|(?:import|package) [\w.* ]+;|using namespace ")
_STRING = re.compile(rb'"(?>(?:[^"\\]++|\\.)*)"')
_NAME = re.compile(rb"\w+")
_BRANCH = re.compile(rb"\b(?:if|for|while|case|catch)\b|&&|\|\|| \? ")
_MENTION = re.compile(rb"\b[A-Za-z_]\w*+(?: ?\()?")
_KEYWORDS = frozenset(
    b"assert auto bool boolean break byte case catch char class const constexpr continue default define "
    b"defined delete do double else endif enum extends extern false final finally float for goto if ifdef "
    b"ifndef implements inline instanceof int interface long namespace new noexcept null NULL nullptr "
    b"override Override private protected public return short signed size_t sizeof static std struct super "
    b"switch template this throw throws true try typedef typename union unsigned using virtual void "
    b"volatile while".split()
)
_FACTS = np.dtype(
    [
        *((name, "<u4") for name in ("text", "shape", "characters", "tokens", "names")),
        ("kind", "i1"),
        ("branches", "u1"),
    ]
)
_PACK_FACTS = struct.Struct("<IIIIIbB").pack


class LineKind(IntEnum):
    """The values are model inputs."""

    SUPPRESSION = -1
    """The model never sees these lines, so adding one cannot change a grade."""
    BLANK = 0
    COMMENT = 1
    IMPORT = 2
    PUNCTUATION = 3
    DIRECTIVE = 4
    CODE = 5


@dataclass(frozen=True)
class Lines:
    """One entry a line in each array but `token_ids` and `names`, which hold those of all lines in order."""

    token_ids: NDArray[np.unsignedinteger]
    token_counts: NDArray[np.int64]
    names: NDArray[np.uint32]
    """A hash of each identifier. Its lowest bit says that a parenthesis follows."""
    name_counts: NDArray[np.int64]
    characters: NDArray[np.uint32]
    kinds: NDArray[np.int8]
    text_hashes: NDArray[np.uint32]
    shape_hashes: NDArray[np.uint32]
    """Alike for lines that differ only in names and literals."""
    branches: NDArray[np.uint8]

    @classmethod
    def joined(cls, parts: Sequence[Lines]) -> Lines:
        """The arrays are new, even for one part."""
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))

    def part(self, first: int, end: int) -> Lines:
        return Lines(
            self.token_ids[self.tokens_before[first] : self.tokens_before[end]],
            self.token_counts[first:end],
            self.names[self._names_before[first] : self._names_before[end]],
            self.name_counts[first:end],
            self.characters[first:end],
            self.kinds[first:end],
            self.text_hashes[first:end],
            self.shape_hashes[first:end],
            self.branches[first:end],
        )

    @cached_property
    def tokens_before(self) -> Numbers:
        return sums_before(self.token_counts)

    @cached_property
    def _names_before(self) -> Numbers:
        return sums_before(self.name_counts)

    @cached_property
    def blank_neighbours(self) -> NDArray[np.int64]:
        """1 for a blank line above, plus 2 for one below."""
        visible = self.kinds != LineKind.SUPPRESSION
        blank = np.concatenate(([True], self.kinds[visible] == LineKind.BLANK, [True]))
        neighbours = np.zeros(len(self.kinds), np.int64)
        neighbours[visible] = blank[:-2] + 2 * blank[2:]
        return neighbours


def line_keys(uncommented: bytes, source: bytes) -> list[bytes]:
    """Each line's code, or its marked comment if it has no code."""
    pairs = zip(uncommented.split(b"\n"), source.split(b"\n"), strict=True)
    return [code.strip() or _COMMENT_MARK + line.strip() for code, line in pairs]


def normalise(key: bytes) -> bytes:
    """Hides spacing, and the characters that depend on how a file was encoded."""
    text = key.removeprefix(_COMMENT_MARK)
    if not text.isascii():
        composed = unicodedata.normalize("NFC", text.decode(errors="replace"))
        text = _NOT_ASCII.sub(b"?", composed.replace("\N{NO-BREAK SPACE}", " ").encode())
    return b" ".join(text.split())


def name_hash(name: bytes) -> int:
    return zlib.crc32(name) & ~1


@lru_cache(maxsize=1 << 15)
def _packed_mention(mention: bytes) -> bytes:
    name = mention.rstrip(b" (")
    return b"" if name in _KEYWORDS else struct.pack("=I", name_hash(name) | (name != mention))


class LineTokenizer:
    """Remembers the lines that it has seen. Use it from one thread at a time."""

    def __init__(self, definition: str) -> None:
        self._tokenizer = Tokenizer.from_str(definition)
        self._seen: dict[bytes, tuple[bytes, bytes, bytes]] = {}
        self._words: dict[bytes, bytes] = {}
        self._last: tuple[Lexed, Lines] | None = None
        self.lines_tokenized = 0

    def tokenize(self, lexed: Lexed, line_starts: Sequence[int]) -> Lines:
        last = self._last
        lines = self._spliced(lexed, line_starts, *last) if last else self._read(lexed, 0, len(lexed.source))
        self._last = lexed, lines
        return lines

    def tokenize_apart(self, lexed: Lexed) -> Lines:
        """For a short text that is no version of the file, which `tokenize` then still remembers."""
        return self._read(lexed, 0, len(lexed.source))

    def _spliced(self, lexed: Lexed, line_starts: Sequence[int], last: Lexed, known: Lines) -> Lines:
        """Takes over the lines that the last text starts and ends with."""
        source = lexed.source
        changes = changed_span(last.source, source), changed_span(last.uncommented, lexed.uncommented)
        start = source.rfind(b"\n", 0, min(each.start for each in changes)) + 1
        end = source.find(b"\n", max(each.end for each in changes))
        end = len(source) if end < 0 else end
        head, tail = bisect_left(line_starts, start), len(line_starts) - bisect_right(line_starts, end)
        total = len(known.kinds)
        return Lines.joined(
            (known.part(0, head), self._read(lexed, start, end), known.part(total - tail, total))
        )

    def _read(self, lexed: Lexed, start: int, end: int) -> Lines:
        keys = line_keys(lexed.uncommented[start:end], lexed.source[start:end])
        if len(self._seen) > _REMEMBERED_LINES + 2 * len(keys):
            self._seen = {key: self._seen[key] for key in keys if key in self._seen}
        self._learn([key for key in set(keys) if key not in self._seen])
        ids, names, packed_facts = zip(*map(self._seen.__getitem__, keys), strict=True)
        facts = np.frombuffer(b"".join(packed_facts), _FACTS)
        return Lines(
            np.frombuffer(b"".join(ids), np.uint16),
            facts["tokens"].astype(np.int64),
            np.frombuffer(b"".join(names), np.uint32),
            facts["names"].astype(np.int64),
            facts["characters"],
            facts["kind"],
            facts["text"],
            facts["shape"],
            facts["branches"],
        )

    def _learn(self, keys: Sequence[bytes]) -> None:
        texts = [normalise(key) for key in keys]
        for key, text, ids in zip(keys, texts, self._normalised_ids(texts), strict=True):
            if key.startswith(_COMMENT_MARK):
                ids, bare = ids[: 2 * COMMENT_TOKENS], b""
                kind = LineKind.COMMENT if text else LineKind.BLANK
                if SUPPRESSION_MARK.search(text):
                    ids, kind = b"", LineKind.SUPPRESSION
            else:
                bare = _STRING.sub(b'""', text) if b'"' in text else text
                kind = _kind_of_code(text)
            shape = zlib.crc32(_NAME.sub(b"x", bare))
            names = b"".join(map(_packed_mention, _MENTION.findall(bare))) if kind > LineKind.IMPORT else b""
            branches = min(len(_BRANCH.findall(bare)), 255)
            facts = _PACK_FACTS(
                zlib.crc32(text), shape, len(text), len(ids) // 2, len(names) // 4, kind, branches
            )
            self._seen[key] = ids, names, facts
        self.lines_tokenized += len(keys)

    def _normalised_ids(self, texts: Sequence[bytes]) -> list[bytes]:
        """Two bytes an id. No subtoken crosses a space, and words repeat far more often than lines."""
        lines = [text.replace(b" ", b"\n ").split(b"\n") for text in texts]
        if len(self._words) > _REMEMBERED_LINES:
            self._words.clear()
        new = list(set().union(*lines).difference(self._words))
        self._words.update(zip(new, (array("H", ids).tobytes() for ids in self._ids(new)), strict=True))
        return [b"".join(map(self._words.__getitem__, words)) for words in lines]

    def _ids(self, texts: Sequence[bytes]) -> list[list[int]]:
        decoded = [text.decode() for text in texts]
        return [each.ids for each in self._tokenizer.encode_batch_fast(decoded, add_special_tokens=False)]


class RawLineTokenizer(LineTokenizer):
    """For a pretrained encoder: the text as it stands, with only its line ends made alike.

    A line takes the white space before it. Cut there, the pieces give the same ids as the whole text.
    """

    def __init__(self, definition: str) -> None:
        super().__init__(definition)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # Otherwise `List<s>` would hold the special token `<s>`.
        self._tokenizer.encode_special_tokens = True
        self.opening, self.closing = self._tokenizer.encode("").ids
        self._pieces: dict[bytes, bytes] = {}

    def tokenize(self, lexed: Lexed, line_starts: Sequence[int]) -> Lines:
        return self._with_raw_ids(super().tokenize(lexed, line_starts), lexed)

    def tokenize_apart(self, lexed: Lexed) -> Lines:
        return self._with_raw_ids(super().tokenize_apart(lexed), lexed)

    def _with_raw_ids(self, lines: Lines, lexed: Lexed) -> Lines:
        pieces, space = [], b""
        for text, kind in zip(lexed.source.replace(b"\r\n", b"\n").split(b"\n"), lines.kinds, strict=True):
            body = text.rstrip() if kind != LineKind.SUPPRESSION else b""
            pieces.append(body and space + body)
            if body:
                space = text[len(body) :] + b"\n"
            elif kind != LineKind.SUPPRESSION:
                space += text + b"\n"
        if len(self._pieces) > _REMEMBERED_LINES + 2 * len(pieces):
            self._pieces.clear()
        new = list(set(pieces) - self._pieces.keys())
        self._pieces.update(zip(new, (array("I", ids).tobytes() for ids in self._ids(new)), strict=True))
        packed = [self._pieces[piece] for piece in pieces]
        return replace(
            lines,
            token_ids=np.frombuffer(b"".join(packed), np.uint32),
            token_counts=np.array([len(each) // 4 for each in packed]),
        )

    def _normalised_ids(self, texts: Sequence[bytes]) -> list[bytes]:
        return [b""] * len(texts)


def _kind_of_code(text: bytes) -> LineKind:
    if _IMPORT.match(text):
        return LineKind.IMPORT
    if text.startswith(b"#"):
        return LineKind.DIRECTIVE
    return LineKind.CODE if _NAME.search(text) else LineKind.PUNCTUATION
