"""Sets a bundle's thresholds on validation projects."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from refactorscore.model.bundle import Bundle, Thresholds
from refactorscore.model.lines import LineKind
from refactorscore.model.predictor import Prediction
from refactorscore.model.scorer import Scorer
from refactorscore.model.windows import EncodedFile
from refactorscore_model.dataset import Example
from refactorscore_model.encoding import encode_example

FLAGGED_SHARE = 0.04
GATED_SHARE = 0.3
"""The share of code subtokens whose window passes the window head."""
HIGH_EXTRACT_SHARE = 0.08
"""The share of code subtokens whose extract score counts as high."""

_Predicted = tuple[EncodedFile, list[Prediction]]


def calibrate(bundle: Bundle, examples: Sequence[Example]) -> Bundle:
    scorer, files = Scorer(bundle), []
    for example in tqdm(examples, "calibrating", unit="file", disable=None):
        encoded = encode_example(scorer.reader, example)
        files.append((encoded, [scorer.predictor.predict([window])[0] for window in encoded.windows]))
    return replace(bundle, manifest=replace(bundle.manifest, thresholds=_flag_thresholds(files)))


def _flag_thresholds(files: Sequence[_Predicted]) -> Thresholds:
    columns = []
    for encoded, predictions in files:
        is_code = np.repeat(encoded.lines.kinds > LineKind.IMPORT, encoded.lines.token_counts)
        heads = [
            np.stack((np.full_like(each.refactor, each.window), each.refactor, each.extract))
            for each in predictions
        ]
        columns.append(np.concatenate(heads, 1)[:, is_code])
    window, token, extract = np.concatenate(columns, 1)
    gate = float(np.quantile(window, 1 - GATED_SHARE))
    return Thresholds(
        window=gate,
        token=float(np.quantile(token * (window >= gate), 1 - FLAGGED_SHARE)),
        extract=float(np.quantile(extract, 1 - HIGH_EXTRACT_SHARE)),
    )
