"""From text to a network's inputs. Training and serving both come through here."""

from __future__ import annotations

from array import array
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from refactorscore.model.features import FEATURES, line_features
from refactorscore.model.lines import Lines, LineTokenizer, RawLineTokenizer
from refactorscore.model.outline import find_blocks
from refactorscore.model.sections import section_starts
from refactorscore.model.windows import (
    WINDOW_TOKENS,
    EncodedFile,
    Window,
    cut_windows,
    padded,
    places_in_runs,
    token_rows,
)
from refactorscore.syntax.lexer import Lexed
from refactorscore.text.snapshot import Snapshot

PLACES = 16
Inputs = dict[str, NDArray[np.int64]]

_DEPTH = FEATURES.index("depth")


class Reader:
    """For this project's encoder: normalised lines, each with its features. Use it from one thread."""

    preprocessing: ClassVar[str] = "lines-2"
    """Names everything that decides the input. A bundle trained on an unknown one is refused."""
    inputs: ClassVar[tuple[str, ...]] = ("input_ids", "token_rows", "token_places", "row_features")

    def __init__(self, definition: str, window_tokens: int = WINDOW_TOKENS) -> None:
        self.definition = definition
        self.window_tokens = window_tokens
        self.tokenizer = self._load(definition)
        self._last_sections: dict[bytes, tuple[bytes, EncodedFile]] = {}

    def __reduce__(self) -> tuple[type[Reader], tuple[str, int]]:
        return type(self), (self.definition, self.window_tokens)

    def _load(self, definition: str) -> LineTokenizer:
        return LineTokenizer(definition)

    def encode(self, snapshot: Snapshot, lexed: Lexed) -> EncodedFile:
        lines, sections = self.encode_sections(snapshot, lexed)
        firsts = accumulate((len(each.lines.kinds) for each in sections), initial=0)
        row_lines = [each.row_lines + first for each, first in zip(sections, firsts, strict=False)]
        return EncodedFile(
            lines, np.concatenate(row_lines), [one for each in sections for one in each.windows]
        )

    def encode_sections(self, snapshot: Snapshot, lexed: Lexed) -> tuple[Lines, list[EncodedFile]]:
        """A section that the last file had too is the same object as then."""
        offsets, skeleton = snapshot.line_starts, lexed.skeleton
        lines = self.tokenizer.tokenize(lexed, offsets)
        last, self._last_sections = self._last_sections, {}
        sections = []
        for first, end in pairwise((*section_starts(lines, skeleton, offsets), len(offsets))):
            part, start = lines.part(first, end), offsets[first]
            stop = offsets[end] - 1 if end < len(offsets) else len(skeleton)
            key = part.text_hashes.tobytes() + part.kinds.tobytes()
            text, section = last.get(key, (b"", None))
            is_same = len(text) == stop - start and skeleton.startswith(text, start)
            if not (section and is_same and np.array_equal(section.lines.token_ids, part.token_ids)):
                text = skeleton[start:stop]
                blocks = find_blocks(text, [each - start for each in offsets[first:end]])
                # A copy, since a view would keep this version of the whole file alive.
                section = self._cut(Lines.joined([part]), line_features(part, blocks))
            self._last_sections[key] = text, section
            sections.append(section)
        return lines, sections

    def encode_function(self, text: bytes) -> EncodedFile:
        """One function by itself, as `standard_text` wrote it."""
        return self._encode_together([text])[0]

    def encode_functions(self, texts: Sequence[bytes]) -> list[EncodedFile]:
        """As `encode_function` of each, but several times faster."""
        return self._encode_together(texts) if texts else []

    def _encode_together(self, texts: Sequence[bytes]) -> list[EncodedFile]:
        whole = b"\n\n".join(texts)
        lines = self.tokenizer.tokenize_apart(Lexed(whole, whole, whole, array("I")))
        *starts, end = accumulate((text.count(b"\n") + 2 for text in texts), initial=0)
        blocks = [
            block.moved_down(start)
            for text, start in zip(texts, starts, strict=True)
            for block in find_blocks(text, Snapshot(text).line_starts)
        ]
        features = line_features(lines, blocks, starts)
        return [
            self._cut(lines.part(start, following - 1), features[start : following - 1])
            for start, following in pairwise((*starts, end))
        ]

    def _cut(self, lines: Lines, features: NDArray[np.uint8]) -> EncodedFile:
        return cut_windows(lines, features, features[:, _DEPTH] > 0, self.window_tokens)

    def batch(self, windows: Sequence[Window]) -> Inputs:
        token_counts = np.array([len(window.token_ids) for window in windows])
        row_counts = np.array([len(window.row_lengths) for window in windows])
        lengths = np.concatenate([window.row_lengths for window in windows]).astype(np.int64)
        places = np.minimum(places_in_runs(lengths), PLACES - 2)
        places[np.cumsum(lengths) - 1] = PLACES - 1
        arrays = (
            padded(np.concatenate([window.token_ids for window in windows]), token_counts, 0),
            token_rows(windows),
            padded(places, token_counts, 0),
            padded(np.concatenate([window.row_features for window in windows]), row_counts, 0),
        )
        return dict(zip(self.inputs, arrays, strict=True))


class RawReader(Reader):
    """For a RoBERTa-family encoder: raw text between its two special tokens, and no features."""

    preprocessing = "raw-1"
    inputs = ("input_ids", "attention_mask")
    tokenizer: RawLineTokenizer

    def _load(self, definition: str) -> LineTokenizer:
        return RawLineTokenizer(definition)

    def encode_functions(self, texts: Sequence[bytes]) -> list[EncodedFile]:
        """One at a time, since a line's subtokens here include the white space before it."""
        return [self.encode_function(text) for text in texts]

    def _cut(self, lines: Lines, features: NDArray[np.uint8]) -> EncodedFile:
        return cut_windows(lines, features[:, :0], features[:, _DEPTH] > 0, self.window_tokens - 2)

    def batch(self, windows: Sequence[Window]) -> Inputs:
        opening, closing = [self.tokenizer.opening], [self.tokenizer.closing]
        ids = np.concatenate([part for window in windows for part in (opening, window.token_ids, closing)])
        counts = np.array([len(window.token_ids) + 2 for window in windows])
        arrays = padded(ids, counts, 0), padded(np.ones_like(ids), counts, 0)
        return dict(zip(self.inputs, arrays, strict=True))


READERS: Mapping[str, type[Reader]] = {each.preprocessing: each for each in (Reader, RawReader)}
