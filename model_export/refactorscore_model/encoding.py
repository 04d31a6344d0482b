"""Mined examples as the model reads them, and the sets of lines that figures are given for."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from refactorscore.model.lines import LineKind, Lines
from refactorscore.model.readers import Reader
from refactorscore.model.windows import EncodedFile
from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import lex
from refactorscore.text.snapshot import Snapshot
from refactorscore_model.dataset import Example

CODE_LINES = {"refactor": "code", "extract": "indented code"}


def encode_text(reader: Reader, text: str, language: Language) -> EncodedFile:
    snapshot = Snapshot.of(text)
    return reader.encode(snapshot, lex(snapshot.data, language))


def encode_example(reader: Reader, example: Example) -> EncodedFile:
    return encode_text(reader, example.text, Language(example.language))


def line_sets(lines: Lines, example: Example) -> dict[str, NDArray[np.bool_]]:
    code = lines.kinds > LineKind.PUNCTUATION
    return {
        "non-blank": lines.kinds > LineKind.BLANK,
        "code": code,
        "indented code": code & np.array([text[:1].isspace() for text in example.text.split("\n")]),
    }
