"""Writes a checked and calibrated bundle."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from refactorscore.model.bundle import HALF_NETWORK, PAPER_CUTOFFS, WEIGHTS, Bundle, Manifest, Thresholds
from refactorscore.model.readers import Reader
from refactorscore.model.windows import Window
from refactorscore.syntax.languages import Language
from refactorscore_model.dataset import Example
from refactorscore_model.encoding import encode_example, encode_text
from refactorscore_model.export.calibration import calibrate
from refactorscore_model.export.compact import compact_graphs, stored_weights
from refactorscore_model.export.graphs import check
from refactorscore_model.training.checkpoint import Checkpoint

PAPER_THRESHOLDS = Thresholds(window=0.5, token=0.5, extract=0.5)

_CHECKED_WINDOWS, _CHECKED_SLOW_WINDOWS = 300, 4
_PROBE = """
/* Returns the place of the {0}th entry that is in use. */
static int find_entry{0}(const struct table *table, const char *key) {{
    for (int place = {0}; place < table->count; place++) {{
        if (table->entries[place].used && strcmp(table->entries[place].key, key) == 0)
            return place;
    }}
    return -1;
}}
"""


def make_bundle(
    checkpoint: Checkpoint, folder: Path, name: str, examples: Sequence[Example], precision: str = "auto"
) -> tuple[Bundle, dict[str, bytes]]:
    """The bundle, unsaved, and its optional files. Without examples it gets the paper's thresholds."""
    reader = checkpoint.reader()
    most = _CHECKED_SLOW_WINDOWS if checkpoint.is_pretrained else _CHECKED_WINDOWS
    with tempfile.TemporaryDirectory() as scratch:
        if checkpoint.is_pretrained:
            # Imported late: transformers takes seconds to load.
            from refactorscore_model.pretrained.exporting import pretrained_graphs

            graphs, files = pretrained_graphs(checkpoint, Path(scratch)), {}
        else:
            graphs, files = compact_graphs(checkpoint), {WEIGHTS: stored_weights(checkpoint)}
        checked = check(graphs, reader, _sample_windows(reader, examples, most), precision)
    training: dict[str, Any] = dict(checkpoint.data)
    if checkpoint.steps:
        training = {
            "shape": checkpoint.shape,
            "settings": checkpoint.settings,
            "steps": checkpoint.steps,
            **training,
        }
    manifest = Manifest(
        name=name,
        inputs=[*reader.inputs],
        preprocessing=reader.preprocessing,
        heads=graphs.heads,
        thresholds=PAPER_THRESHOLDS,
        cutoffs=PAPER_CUTOFFS,
        training=training,
        metrics={"export": checked.metrics},
        window_tokens=reader.window_tokens,
    )
    bundle = Bundle(folder, manifest, checked.network, checkpoint.tokenizer.encode())
    files |= {HALF_NETWORK: checked.half} if checked.half else {}
    return calibrate(bundle, examples) if examples else bundle, files


def _sample_windows(reader: Reader, examples: Sequence[Example], most: int) -> list[Window]:
    if not examples:
        return encode_text(reader, "".join(map(_PROBE.format, range(4 * most))), Language.C).windows[:most]
    files = (encode_example(reader, example).windows for example in examples[:: len(examples) // most + 1])
    return [windows[len(windows) // 2] for windows in files]
