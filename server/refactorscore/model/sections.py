"""Cuts a very long file into sections, which the model reads as if each were a file.

A line's features look at its whole section, so this bounds the work for an edit.
"""

from __future__ import annotations

import zlib
from collections.abc import Sequence

import numpy as np

from refactorscore.model.lines import LineKind, Lines
from refactorscore.model.outline import function_follows

SECTION_TOKENS = 32_768
"""About 3,500 lines."""

_CLOSING_BRACE = zlib.crc32(b"}")
_PLACES_TO_TRY = 50


def section_starts(lines: Lines, skeleton: bytes, line_starts: Sequence[int]) -> list[int]:
    """Lines. Each cut is the cheapest in reach, and costs follow content, so an edit rarely moves one."""
    starts = [0]
    if len(lines.token_ids) <= SECTION_TOKENS:
        return starts
    code = np.flatnonzero(lines.kinds > LineKind.COMMENT)
    tokens_before, hashes = lines.tokens_before[code], lines.text_hashes[code]
    while (done := lines.tokens_before[starts[-1]]) + SECTION_TOKENS < len(lines.token_ids):
        # The last section must not be left a scrap.
        most = min(done + SECTION_TOKENS, len(lines.token_ids) - SECTION_TOKENS // 4)
        first, end = np.searchsorted(tokens_before, (done + SECTION_TOKENS // 2, most))
        places = first + np.flatnonzero(hashes[first : min(end, len(code) - 1)] == _CLOSING_BRACE)
        if not len(places):
            places = np.arange(first, min(max(end, first + 1), len(code) - 1))
        if not len(places):
            break
        costs = hashes[places - 1] ^ hashes[places + 1] >> 1
        behind = (code[places[np.argsort(costs, kind="stable")[:_PLACES_TO_TRY]]] + 1).tolist()
        starts.append(
            next((line for line in behind if function_follows(skeleton, line_starts[line])), behind[0])
        )
    return starts
