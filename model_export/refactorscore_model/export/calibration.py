"""Sets a bundle's thresholds on validation projects."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from refactorscore.model.bundle import Bundle, Manifest, Thresholds
from refactorscore.model.lines import LineKind
from refactorscore.model.predictor import Prediction
from refactorscore.model.scorer import Scorer
from refactorscore.model.scores import file_scores, row_sums
from refactorscore.model.spans import prone_spans
from refactorscore.model.windows import EncodedFile
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParseLimitError, parse
from refactorscore.text.snapshot import Snapshot
from refactorscore_model.dataset import Example
from refactorscore_model.encoding import encode_example

FLAGGED_SHARE = 0.04
GATED_SHARE = 0.3
"""The share of code subtokens whose window passes the window head."""
JOINING_SHARE = 0.08
"""The share of code subtokens whose extract score lets them join a span."""
LINES_PER_SPAN = {"span_low": 600, "span_medium": 300, "span_high": 100}

_Predicted = tuple[Example, EncodedFile, list[Prediction]]


def calibrate(bundle: Bundle, examples: Sequence[Example]) -> Bundle:
    scorer, files = Scorer(bundle), []
    for example in tqdm(examples, "calibrating", unit="file", disable=None):
        encoded = encode_example(scorer.reader, example)
        files.append(
            (example, encoded, [scorer.predictor.predict([window])[0] for window in encoded.windows])
        )
    manifest = replace(bundle.manifest, thresholds=_flag_thresholds(bundle.manifest.thresholds, files))
    return replace(bundle, manifest=replace(manifest, thresholds=_span_thresholds(manifest, files)))


def _flag_thresholds(thresholds: Thresholds, files: Sequence[_Predicted]) -> Thresholds:
    columns = []
    for _, encoded, predictions in files:
        is_code = np.repeat(encoded.lines.kinds > LineKind.IMPORT, encoded.lines.token_counts)
        heads = [
            np.stack((np.full_like(each.refactor, each.window), each.refactor, each.extract))
            for each in predictions
        ]
        columns.append(np.concatenate(heads, 1)[:, is_code])
    window, token, extract = np.concatenate(columns, 1)
    gate = float(np.quantile(window, 1 - GATED_SHARE))
    return replace(
        thresholds,
        window=gate,
        token=float(np.quantile(token * (window >= gate), 1 - FLAGGED_SHARE)),
        extract=float(np.quantile(extract, 1 - JOINING_SHARE)),
    )


def _span_thresholds(manifest: Manifest, files: Sequence[_Predicted]) -> Thresholds:
    strengths: list[float] = []
    lines = 0
    for example, encoded, predictions in files:
        sums = [
            row_sums(*each, manifest.thresholds) for each in zip(encoded.windows, predictions, strict=True)
        ]
        with suppress(ParseLimitError):
            parsed = parse(Snapshot.of(example.text), Language(example.language))
            strengths += (
                span.strength for span in prone_spans(parsed, file_scores(encoded, sums, manifest), 0)
            )
            lines += parsed.snapshot.line_count
    ranked = sorted(strengths, reverse=True) or [0]
    chosen = {
        name: ranked[min(lines // spacing, len(ranked) - 1)] for name, spacing in LINES_PER_SPAN.items()
    }
    return replace(manifest.thresholds, **chosen)
