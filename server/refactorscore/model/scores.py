"""The model's result for one file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from refactorscore.model.bundle import Manifest, Thresholds
from refactorscore.model.lines import LineKind, Lines
from refactorscore.model.predictor import Prediction
from refactorscore.model.repeats import Numbers, sums_before
from refactorscore.model.windows import EncodedFile, Window

RowSums = NDArray[np.float32]
"""For each row of a window: the sums of both heads' probabilities, and the count of flagged subtokens.

NaN while the window is pending.
"""


@dataclass(frozen=True, eq=False)
class FileScores:
    """Arrays have one entry a line. Comments and imports hold no code subtokens."""

    refactor: NDArray[np.float64]
    """The mean probability of the line's subtokens, before the window head's gate."""
    extract: NDArray[np.float64]
    subtokens: NDArray[np.int64]
    flagged: NDArray[np.int64]
    pending: NDArray[np.bool_]
    """Lines that a slow model has not reached yet. Their scores are 0."""
    lines: Lines
    window_scores: tuple[float, ...]
    manifest: Manifest

    @cached_property
    def is_complete(self) -> bool:
        return not self.pending.any()

    def subtoken_counts(self, first_line: int = 0, last_line: int = -1) -> tuple[int, int]:
        """The flagged code subtokens of these lines, and all of them."""
        end, (flagged, subtokens) = last_line + 1 or len(self.flagged), self._totals_before
        return flagged.item(end) - flagged.item(first_line), subtokens.item(end) - subtokens.item(first_line)

    @cached_property
    def _totals_before(self) -> tuple[Numbers, Numbers]:
        return sums_before(self.flagged), sums_before(self.subtokens)


def row_sums(window: Window, prediction: Prediction, thresholds: Thresholds) -> RowSums:
    flags = (prediction.refactor >= thresholds.token) & (prediction.window >= thresholds.window)
    row_starts = np.cumsum(window.row_lengths, dtype=np.int64) - window.row_lengths
    sums = np.add.reduceat(np.stack((prediction.refactor, prediction.extract, flags)), row_starts, 1)
    # A NaN from the network would leave its window pending for ever.
    return np.fmax(sums, 0)


def file_scores(encoded: EncodedFile, sums: Sequence[RowSums], manifest: Manifest) -> FileScores:
    rows = np.concatenate([np.zeros((3, 0), np.float32), *sums], axis=1)
    counts, is_code = encoded.lines.token_counts, encoded.lines.kinds > LineKind.IMPORT
    pending = np.zeros(len(counts), np.bool_)
    pending[encoded.row_lines[np.isnan(rows[0])]] = True
    rows = np.fmax(rows, 0)
    refactor, extract, flagged = (np.bincount(encoded.row_lines, row, len(counts)) for row in rows)
    window_of_row = np.repeat(np.arange(len(sums)), [each.shape[1] for each in sums])
    return FileScores(
        refactor=refactor / np.maximum(counts, 1),
        extract=extract / np.maximum(counts, 1),
        subtokens=counts * is_code,
        flagged=flagged.astype(np.int64) * is_code,
        pending=pending,
        lines=encoded.lines,
        window_scores=tuple(np.bincount(window_of_row, rows[2] * is_code[encoded.row_lines]).tolist()),
        manifest=manifest,
    )


def joined_scores(lines: Lines, sections: Sequence[FileScores]) -> FileScores:
    if len(sections) == 1:
        return sections[0]
    return FileScores(
        refactor=np.concatenate([each.refactor for each in sections]),
        extract=np.concatenate([each.extract for each in sections]),
        subtokens=np.concatenate([each.subtokens for each in sections]),
        flagged=np.concatenate([each.flagged for each in sections]),
        pending=np.concatenate([each.pending for each in sections]),
        lines=lines,
        window_scores=sum((each.window_scores for each in sections), ()),
        manifest=sections[0].manifest,
    )
