"""Table 6's task: fine-tune the window head to tell defective functions, from CodeXGLUE-format files."""

from __future__ import annotations

import argparse
from codecs import BOM_UTF8
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn import functional

from refactorscore.errors import UsageError
from refactorscore.model.bundle import Bundle
from refactorscore.model.readers import Reader
from refactorscore.model.windows import Window
from refactorscore.syntax.languages import Language
from refactorscore_model.encoding import encode_text
from refactorscore_model.evaluation.metrics import area_under_curve, best_threshold, classification
from refactorscore_model.experiments.short_runs import fit, predict
from refactorscore_model.export.compact import starting_from
from refactorscore_model.tables import Table
from refactorscore_model.training.network import Encoder, Shape
from refactorscore_model.training.objective import tensors
from refactorscore_model.training.settings import Settings

_ACCURACY = 3
_TUNING = Settings(learning_rate=0.0005)


@dataclass(frozen=True)
class _Record:
    func: str
    target: int | bool


class _Function(NamedTuple):
    window: Window
    """Its first, as the benchmark's models cut a function to 512 subtokens."""
    subtokens: int
    defective: bool


def run(bundle: Bundle, arguments: argparse.Namespace) -> list[Table]:
    start = starting_from(bundle, _TUNING)
    reader = start.reader()
    training, *held_out = (
        _read(arguments.data / f"{name}.jsonl", reader) for name in ("train", "valid", "test")
    )
    windows = [[each.window for each in split] for split in held_out]
    tuning_truth, truth = map(_truth, held_out)

    terms = TfidfVectorizer(analyzer=lambda each: each.window.token_ids.tolist(), sublinear_tf=True)
    linear = LogisticRegression(max_iter=500).fit(terms.fit_transform(training), _truth(training))
    scores = {
        "Function length": [np.array([float(each.subtokens) for each in split]) for split in held_out],
        "Logistic regression": [linear.decision_function(terms.transform(split)) for split in held_out],
        "The bundle, untuned": [predict(start.encoder(), reader, each).windows for each in windows],
    }
    torch.manual_seed(0)
    for name, network, settings in (
        ("The same network from scratch", Encoder(Shape(**start.shape), _TUNING.token_dropout), Settings()),
        ("The bundle, fine-tuned", start.encoder(), _TUNING),
    ):
        _tune(network, reader, training, settings, arguments.seconds)
        scores[name] = [predict(network, reader, each).windows for each in windows]

    majority = np.full_like(truth, _truth(training).mean() > 0.5)
    rows = [("Majority", classification(truth, majority)[_ACCURACY], 0.5)]
    for name, (tuning, test) in scores.items():
        guess = test >= best_threshold(tuning_truth, tuning, _ACCURACY)
        rows.append((name, classification(truth, guess)[_ACCURACY], area_under_curve(truth, test)))
    title = (
        f"Defects: {len(truth):,} test functions, {truth.mean():.0%} defective; {len(training):,} to train on"
    )
    return [Table(title, ("Model", "Accuracy", "AUC"), rows)]


def _truth(functions: list[_Function]) -> NDArray[np.bool_]:
    return np.array([each.defective for each in functions])


def _tune(
    network: nn.Module, reader: Reader, training: list[_Function], settings: Settings, seconds: float
) -> None:
    def loss(batch: list[_Function]) -> Tensor:
        logits, _ = network(**tensors(reader, [each.window for each in batch]))
        return functional.binary_cross_entropy_with_logits(logits, torch.from_numpy(_truth(batch)).float())

    fit(network, training, loss, settings, seconds)


def _read(path: Path, reader: Reader) -> list[_Function]:
    functions = []
    for number, line in enumerate(path.read_bytes().removeprefix(BOM_UTF8).splitlines(), 1):
        if not line.strip():
            continue
        try:
            record = msgspec.json.decode(line, type=_Record)
        except msgspec.DecodeError as error:
            raise UsageError(f"{path}:{number}: {error}") from error
        if (encoded := encode_text(reader, record.func, Language.C)).windows:
            functions.append(_Function(encoded.windows[0], len(encoded.lines.token_ids), bool(record.target)))
    if len({each.defective for each in functions}) < 2:
        raise UsageError(f"{path} needs functions with target 0 and with target 1")
    return functions
