"""Fit Long Method, Blob, Data Class and Feature Envy to MLCQ's labels, and print their agreement."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from refactorscore.errors import UsageError
from refactorscore.smells.fitted import FORMAT_VERSION
from refactorscore.text.files import write_atomically
from refactorscore_model.smells.fit import FOLDS, RECIPES, agreement, cross_validate, fit, with_minor_limit
from refactorscore_model.smells.measure import BASELINES, Measured, measure
from refactorscore_model.smells.samples import load_samples

_REPEATS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", type=Path, help="MLCQ's labels, as CSV")
    parser.add_argument("repositories", type=Path, help="a folder of git clones, each named OWNER+NAME")
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the fitted models here, as JSON")


def run(arguments: argparse.Namespace) -> int:
    if not arguments.repositories.is_dir():
        raise UsageError(f"{arguments.repositories} is not a folder")
    samples, missing = load_samples(arguments.labels, arguments.repositories)
    print(f"{len(samples)} labels have their source, {missing} do not", file=sys.stderr)
    measured = measure(each for each in samples if each.rule in RECIPES)
    models = {}
    rows: list[str] = []
    for rule, recipe in RECIPES.items():
        try:
            model = fit(recipe, measured[rule])
            models[rule] = asdict(
                with_minor_limit(recipe, model, measured[rule]) if rule == "long-method" else model
            )
            rows += _report(rule, measured[rule])
        except ValueError as error:
            raise UsageError(
                f"too few samples of {rule} under {arguments.repositories} ({len(measured[rule])}): "
                f"{FOLDS} folds by project need both labels in each"
            ) from error
    print(
        "| Rule | Detector | Samples | Positive | Precision | Recall | F1 | MCC |",
        "|---" * 8 + "|",
        *rows,
        sep="\n",
    )
    if arguments.output:
        text = json.dumps({"version": FORMAT_VERSION, "models": models}, indent=2) + "\n"
        try:
            write_atomically(arguments.output, text.encode())
        except OSError as error:
            raise UsageError(f"cannot write {arguments.output}: {error.strerror}") from error
    return 0


def _report(rule: str, samples: Sequence[Measured]) -> Iterator[str]:
    truth = np.array([each.positive for each in samples])
    whole = np.array([each.whole_file for each in samples])
    runs = [cross_validate(RECIPES[rule], samples, seed) for seed in range(_REPEATS)]
    yield _row(rule, "fitted, cross-validated", runs, truth)
    if whole.any() and not whole.all():
        yield _row(rule, "the same, whole files only", (each[whole] for each in runs), truth[whole])
    yield _row(rule, BASELINES[rule], [np.array([each.baseline for each in samples])], truth)


def _row(rule: str, detector: str, runs: Iterable[NDArray[np.bool_]], truth: NDArray[np.bool_]) -> str:
    results = np.array([agreement(each, truth) for each in runs])
    figures = " | ".join(f"{each:.3f}" for each in results.mean(axis=0))
    spread = f" ± {results[:, -1].std():.3f}" if len(results) > 1 else ""
    return f"| {rule} | {detector} | {len(truth)} | {truth.sum()} | {figures}{spread} |"
