"""Measure a bundle beside simple baselines, or repeat one of the paper's experiments."""

from __future__ import annotations

import argparse
import importlib
import json
from dataclasses import asdict, replace
from pathlib import Path

from refactorscore.errors import UsageError
from refactorscore.model.bundle import DEFAULT_BUNDLE, TOKEN_HEADS, Bundle, load_bundle
from refactorscore.model.scorer import Scorer
from refactorscore_model.dataset import SPLITS, open_split
from refactorscore_model.evaluation.protocol import Evaluation, RateRow, evaluate
from refactorscore_model.evaluation.sampling import sample_examples
from refactorscore_model.tables import Table, print_tables

_EXPERIMENTS = {
    "editor": "the folder that `mine` wrote",
    "ranges": "the same",
    "paper": "the same",
    "refdiff": "a folder of git repositories",
    "maintainability": "the folder of the rated sources",
    "defects": "a folder with train.jsonl, valid.jsonl and test.jsonl",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", type=Path, help="; ".join(f"for {name}, {data}" for name, data in _EXPERIMENTS.items())
    )
    parser.add_argument("--experiment", choices=list(_EXPERIMENTS), default="editor", help="default: editor")
    parser.add_argument(
        "--model", type=Path, default=DEFAULT_BUNDLE, help="a bundle (default: the shipped one)"
    )
    parser.add_argument("--split", choices=SPLITS, default="validation", help="default: validation")
    parser.add_argument(
        "--per-project", type=int, default=80, metavar="N", help="files for each label (default: 80)"
    )
    parser.add_argument(
        "--labels",
        type=Path,
        action="append",
        default=[],
        metavar="CSV",
        help="for refdiff and maintainability",
    )
    parser.add_argument(
        "--seconds",
        type=float,
        default=60,
        metavar="N",
        help="CPU time for each network trained (default: 60)",
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument(
        "--record", action="store_true", help="also store the editor figures in the bundle's manifest"
    )


def run(arguments: argparse.Namespace) -> int:
    if min(arguments.per_project, arguments.seconds) <= 0:
        raise UsageError("--per-project and --seconds must be above 0")
    bundle = load_bundle(arguments.model)
    if arguments.experiment == "editor":
        _editor(bundle, arguments)
    else:
        experiment = importlib.import_module(f"refactorscore_model.experiments.{arguments.experiment}")
        print_tables(experiment.run(bundle, arguments), arguments.format)
    return 0


def _editor(bundle: Bundle, arguments: argparse.Namespace) -> None:
    shards = open_split(arguments.data, arguments.split)
    labelled = {head: sample_examples(shards, head, arguments.per_project) for head in TOKEN_HEADS}
    evaluation = evaluate(Scorer(bundle), labelled)
    if arguments.record:
        overall = [asdict(row) for row in evaluation.rankings if row.language == "all"]
        metrics = {**bundle.manifest.metrics, arguments.split: overall}
        replace(bundle, manifest=replace(bundle.manifest, metrics=metrics)).save()
    if arguments.format == "json":
        print(json.dumps({"version": 1, "split": arguments.split, **asdict(evaluation)}, indent=1))
    else:
        print_tables(_tables(evaluation))


def _tables(evaluation: Evaluation) -> list[Table]:
    columns = "Label, lines", "Language", "Files", "AUC (95% interval)", "Line length", "Function length"
    rankings = [
        (
            f"{row.label}, {row.lines}",
            row.language,
            row.files,
            "{:.3f} ({:.3f}–{:.3f})".format(row.auc["model"], *row.model_interval),
            row.auc["line length"],
            row.auc["function length"],
            "{:.2f} ({:.2f}, {:.2f})".format(*row.recall_at_20.values()),
        )
        for row in evaluation.rankings
    ]
    lifts = [
        (row.language, "{:.1f} ({:.1f}–{:.1f})".format(row.lift, *row.interval))
        for row in evaluation.span_lifts
    ]
    return [
        Table("Ranking the lines of each file", (*columns, "Recall at 20% (baselines)"), rankings),
        _rates(
            "Code lines refactored, by the paper's grade of their function", evaluation.refactored_by_grade
        ),
        _rates("Indented code lines extracted, by refactor-prone span", evaluation.extracted_by_span),
        Table("Inside ÷ outside", ("Language", "Lift (95% interval)"), lifts),
    ]


def _rates(title: str, rates: list[RateRow]) -> Table:
    rows = [
        (
            row.language,
            row.group,
            row.lines,
            "{:.2%} ({:.2%}–{:.2%})".format(row.rate, *row.interval),
            row.against_own_files,
        )
        for row in rates
    ]
    return Table(
        title, ("Language", "Group", "Lines", "Rate (95% interval)", "Against their own files"), rows
    )
