"""Measure the grade on real extractions and on reviewers' ratings, or fit its weights first."""

from __future__ import annotations

import argparse
from pathlib import Path

import msgspec

from refactorscore.analysis.grading.formula import FORMULA
from refactorscore.cli.options import positive
from refactorscore.errors import UsageError
from refactorscore.model.bundle import DEFAULT_BUNDLE, load_bundle
from refactorscore.model.scorer import Scorer
from refactorscore.text.files import write_atomically
from refactorscore_model.dataset import SPLITS, open_split
from refactorscore_model.evaluation.sampling import sample_examples
from refactorscore_model.grading.cases import Cases, is_held_out
from refactorscore_model.grading.figures import tables
from refactorscore_model.grading.fit import fit
from refactorscore_model.smells.samples import load_samples
from refactorscore_model.tables import print_tables


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder that `mine` wrote")
    parser.add_argument(
        "--clones",
        type=Path,
        metavar="DIR",
        help="git clones named OWNER+NAME, of the mined projects and of MLCQ's code (default: DATA/clones)",
    )
    parser.add_argument("--labels", type=Path, metavar="CSV", help="MLCQ's labels")
    parser.add_argument(
        "--model", type=Path, default=DEFAULT_BUNDLE, help="a bundle (default: the shipped one)"
    )
    parser.add_argument("--split", choices=SPLITS, default="validation", help="default: validation")
    parser.add_argument("--per-project", type=positive, default=40, metavar="N", help="files (default: 40)")
    parser.add_argument("--fit", type=Path, metavar="FILE", help="fit the weights first, and write them here")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(arguments: argparse.Namespace) -> int:
    is_test = arguments.split == "test"
    if arguments.fit and (is_test or not arguments.labels):
        raise UsageError("--fit needs --labels, and never reads the test split")
    shards, clones = (
        open_split(arguments.data, arguments.split),
        arguments.clones or arguments.data / "clones",
    )
    if arguments.clones and not clones.is_dir():
        raise UsageError(f"{clones} is not a folder")
    samples = load_samples(arguments.labels, clones)[0] if arguments.labels else []
    scorer, cases = Scorer(load_bundle(arguments.model)), Cases()
    cases.add_extractions(scorer, sample_examples(shards, "extract", arguments.per_project), clones)
    if not cases.functions:
        raise UsageError(f"{arguments.data} has no extractions in its {arguments.split} split")
    cases.add_ratings(scorer, (each for each in samples if is_held_out(each) == is_test))
    formula = FORMULA
    if arguments.fit:
        formula = fit(cases, FORMULA)
        write_atomically(arguments.fit, msgspec.json.format(msgspec.json.encode(formula), indent=2) + b"\n")
    print_tables(tables(cases, formula), arguments.format)
    return 0
