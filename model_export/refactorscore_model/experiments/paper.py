"""Tables 2 to 4, equation 7 and figure 8, under the paper's protocol."""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from torch import Tensor, nn
from torch.nn import functional

from refactorscore.analysis.grading.grade import GRADES
from refactorscore.errors import UsageError
from refactorscore.model.bundle import PAPER_CUTOFFS, Bundle
from refactorscore.model.readers import Reader
from refactorscore.model.scorer import Scorer
from refactorscore.model.windows import WINDOW_TOKENS, Window, padded, places_in_runs
from refactorscore_model.dataset import open_split
from refactorscore_model.evaluation.metrics import area_under_curve, best_threshold, classification
from refactorscore_model.evaluation.sampling import sample_examples
from refactorscore_model.experiments.centred_windows import Labelled, draw_windows
from refactorscore_model.experiments.short_runs import Scores, SubtokenNetwork, fit, predict
from refactorscore_model.tables import Cell, Table
from refactorscore_model.training.network import Encoder, Shape
from refactorscore_model.training.objective import tensors
from refactorscore_model.training.settings import Settings

_RP, _JOINT, _BUNDLE = "Compact encoder, RP", "Compact encoder, RP + RSP", "The bundle, not trained on these"
_PUBLISHED_WINDOW_F1 = {
    "Flag everything": 0.3624,
    "Naive Bayes": 0.3508,
    "Logistic regression": 0.4250,
    "LSTM": 0.3898,
    "GRU": 0.4898,
    "Transformer": 0.4455,
    _RP: 0.6932,
    _JOINT: 0.6560,
}
_FIGURES = "Precision", "Recall", "F1", "Accuracy"


@dataclass(frozen=True)
class _Split:
    items: Sequence[Labelled]

    @cached_property
    def windows(self) -> list[Window]:
        return [each.window for each in self.items]

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.array([len(each.changed) for each in self.items])

    @cached_property
    def tokens(self) -> NDArray[np.bool_]:
        return np.concatenate([each.changed for each in self.items])

    @cached_property
    def positive(self) -> NDArray[np.bool_]:
        return self.counts(self.tokens) > 0

    def counts(self, flags: NDArray[np.bool_]) -> NDArray[np.int64]:
        return np.add.reduceat(flags, np.cumsum(self.lengths) - self.lengths, dtype=np.int64)


def run(bundle: Bundle, arguments: argparse.Namespace) -> list[Table]:
    """Thresholds are those with the best F1 on the validation projects."""
    scorer = Scorer(bundle)
    reader = scorer.reader
    if reader.preprocessing != Reader.preprocessing:
        raise UsageError("this experiment needs a bundle of the compact encoder, whose vocabulary it uses")
    splits = {name: _split(arguments, name, reader) for name in {"train", "validation", arguments.split}}
    training, tuning, test = splits["train"], splits["validation"], splits[arguments.split]
    scores = dict(_linear_models(training, tuning, test))
    seen: dict[str, int] = {}
    for name, network in _networks(bundle.manifest.training["shape"]["vocabulary"]):
        seen[name] = _train(network, reader, training.items, name == _JOINT, arguments.seconds)
        scores[name] = [predict(network, reader, each.windows) for each in (tuning, test)]
    scores[_BUNDLE] = [_served(scorer, each.windows) for each in (tuning, test)]

    gates = {
        name: pair[1].windows >= best_threshold(tuning.positive, pair[0].windows)
        for name, pair in scores.items()
    }
    window_rows: list[Sequence[Cell]] = [
        (
            name,
            *classification(test.positive, gate),
            area_under_curve(test.positive, scores[name][1].windows) if name in scores else 0.5,
            seen.get(name),
            _PUBLISHED_WINDOW_F1.get(name),
        )
        for name, gate in {"Flag everything": np.ones_like(test.positive), **gates}.items()
    ]

    def flags(tuned_on: NDArray[np.float64], tested: NDArray[np.float64]) -> NDArray[np.bool_]:
        return tested >= best_threshold(tuning.tokens, tuned_on)

    places = places_in_runs(training.lengths)
    by_place = np.bincount(places, training.tokens, WINDOW_TOKENS) / np.maximum(
        np.bincount(places, None, WINDOW_TOKENS), 1
    )
    spans = flags(*(each.tokens for each in scores[_JOINT]))
    joint = spans & np.repeat(gates[_JOINT], test.lengths)
    token_flags = [
        ("Flag everything", np.ones_like(test.tokens), 0.0733),
        ("Position only", flags(*(by_place[places_in_runs(each.lengths)] for each in (tuning, test))), None),
        ("Compact encoder, RSP", spans, 0.5654),
        ("Compact encoder, RP × RSP", joint, 0.5693),
        (f"{_BUNDLE}, RSP", flags(*(each.tokens for each in scores[_BUNDLE])), None),
    ]
    inside = np.repeat(test.positive, test.lengths)
    token_rows: list[Sequence[Cell]] = [
        (
            name,
            *classification(test.tokens, guess),
            classification(test.tokens[inside], guess[inside])[2],
            published,
        )
        for name, guess, published in token_flags
    ]
    sizes = f"{len(test.items):,}, {test.positive.mean():.0%} positive; {len(training.items):,} to train on"
    return [
        Table(
            f"Tables 2 and 3: windows ({sizes})",
            ("Model", *_FIGURES, "AUC", "Windows seen", "Published F1"),
            window_rows,
        ),
        Table(
            "Table 4: subtokens", ("Model", *_FIGURES, "F1 in positive windows", "Published F1"), token_rows
        ),
        _quantiles(training),
        *_grades(test, joint),
    ]


def _split(arguments: argparse.Namespace, name: str, reader: Reader) -> _Split:
    examples = sample_examples(open_split(arguments.data, name), "refactor", arguments.per_project)
    split = _Split(draw_windows((example for _, example in examples), reader))
    if not split.items or not split.positive.any():
        raise UsageError(f"the {name} split has too few changed and unchanged windows for this experiment")
    return split


def _linear_models(training: _Split, *others: _Split) -> Iterator[tuple[str, list[Scores]]]:
    terms = TfidfVectorizer(analyzer=lambda window: window.token_ids.tolist(), sublinear_tf=True)
    known = terms.fit_transform(training.windows)
    unknown = [terms.transform(each.windows) for each in others]
    for name, model in (
        ("Naive Bayes", MultinomialNB()),
        ("Logistic regression", LogisticRegression(max_iter=500)),
    ):
        model.fit(known, training.positive)
        yield name, [Scores(model.predict_proba(each)[:, 1], np.zeros(0)) for each in unknown]


def _networks(vocabulary: int) -> Iterator[tuple[str, nn.Module]]:
    for name in ("LSTM", "GRU", "Transformer", _RP, _JOINT):
        torch.manual_seed(0)
        is_compact = name in (_RP, _JOINT)
        yield (
            name,
            Encoder(Shape(vocabulary), Settings.token_dropout)
            if is_compact
            else SubtokenNetwork(name, vocabulary),
        )


def _train(
    network: nn.Module, reader: Reader, items: Sequence[Labelled], with_spans: bool, seconds: float
) -> int:
    def loss(batch: list[Labelled]) -> Tensor:
        window_logits, token_logits = network(**tensors(reader, [each.window for each in batch]))
        lengths = np.array([len(each.changed) for each in batch])
        labels = torch.from_numpy(
            padded(np.concatenate([each.changed for each in batch]).astype(np.int8), lengths, -1)
        )
        total = functional.binary_cross_entropy_with_logits(window_logits, (labels > 0).any(1).float())
        if with_spans:
            real = labels >= 0
            total = total + functional.binary_cross_entropy_with_logits(
                token_logits[:, :, 0][real], labels[real].float()
            )
        return total

    return fit(network, items, loss, Settings(), seconds)


def _served(scorer: Scorer, windows: Sequence[Window]) -> Scores:
    predictions = [scorer.predictor.predict([window])[0] for window in windows]
    tokens = np.concatenate([each.refactor for each in predictions]).astype(np.float64)
    return Scores(np.array([each.window for each in predictions]), tokens)


def _quantiles(training: _Split) -> Table:
    counts = training.counts(training.tokens)[training.positive]
    ours = (*np.quantile(counts, (0.2, 0.4, 0.6, 0.8)), counts.mean(), np.median(counts))
    return Table(
        "Equation 7: changed subtokens in the positive training windows",
        ("Data", "20%", "40%", "60%", "80%", "Mean", "Median"),
        [("Here", *map(round, ours)), ("Published", *PAPER_CUTOFFS, 81, 73)],
    )


def _grades(test: _Split, flags: NDArray[np.bool_]) -> list[Table]:
    true, given = (
        np.searchsorted(PAPER_CUTOFFS, test.counts(each), "right") for each in (test.tokens, flags)
    )
    matrix = [
        (letter, *np.bincount(given[true == rank], minlength=len(GRADES)).tolist())
        for rank, letter in enumerate(GRADES)
    ]
    accuracy = [
        (name, float((true == given)[chosen].mean()), float((true == 0)[chosen].mean()), published)
        for name, chosen, published in (("All", slice(None), 0.7956), ("Positive", test.positive, 0.7118))
    ]
    return [
        Table("Figure 8: windows by true grade and by the grade from RP × RSP", ("True", *GRADES), matrix),
        Table("Grade accuracy", ("Windows", "RP × RSP", "Always A", "Published"), accuracy),
    ]
