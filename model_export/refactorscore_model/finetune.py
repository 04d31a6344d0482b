"""Tune a model to one repository's history, and keep it only if that clearly helps."""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from refactorscore.errors import UsageError
from refactorscore.model.bundle import DEFAULT_BUNDLE, TOKEN_HEADS, load_bundle
from refactorscore.model.scorer import Scorer
from refactorscore_model.corpus import Project, project_for
from refactorscore_model.dataset import Example, open_split
from refactorscore_model.evaluation.metrics import project_interval, ratio
from refactorscore_model.evaluation.protocol import line_areas
from refactorscore_model.export.bundling import make_bundle
from refactorscore_model.export.compact import starting_from
from refactorscore_model.mining.miner import COMMIT_LIMITS, MiningOptions, mine_project
from refactorscore_model.split_functions import split_functions_of
from refactorscore_model.tables import Cell, Table, print_tables
from refactorscore_model.training.samples import function_samples_of, samples_of
from refactorscore_model.training.settings import Settings
from refactorscore_model.training.trainer import Budget, start_processes, train

_NEWEST_SHARE = 0.2
_FEWEST_FILES = 10
_MOST_COMPARED_FILES = 400
_CALIBRATION_FILES = 300
_PASSES = 8
_FEWEST_STEPS, _MOST_STEPS = 40, 600
_FEWEST_COMMITS = 5


class Comparison(NamedTuple):
    """The AUC on one set of lines of one file."""

    commit: str
    lines: str
    before: float
    after: float
    by_length: float


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repository", metavar="REPO", help="a git folder or URL")
    parser.add_argument("--out", type=Path, help="the bundle's folder (default: NAME-bundle)")
    parser.add_argument(
        "--model",
        type=Path,
        default=DEFAULT_BUNDLE,
        help="the bundle to start from (default: the shipped one)",
    )
    parser.add_argument("--steps", type=int, help=f"default: about {_PASSES} passes over the history")
    parser.add_argument("--learning-rate", type=float, default=0.0005, metavar="N", help="default: 0.0005")
    parser.add_argument("--device", choices=("cpu", "cuda"), help="default: cuda where it is available")


def run(arguments: argparse.Namespace) -> int:
    if arguments.steps is not None and arguments.steps <= 0:
        raise UsageError("--steps must be above 0")
    start, settings = load_bundle(arguments.model), Settings(learning_rate=arguments.learning_rate)
    checkpoint = starting_from(start, settings)
    project = replace(project_for(arguments.repository, "train"), revision="HEAD")
    name = project.name.rpartition("/")[2]
    older, newest = _split_by_time(_mine(project), name)
    print(f"Tuning on {len(older)} file versions; comparing on the newest {len(newest)}", file=sys.stderr)
    reader = checkpoint.reader()
    samples = [*samples_of(older, reader), *function_samples_of(split_functions_of(older), reader)]
    steps = min(max(_PASSES * len(samples) // settings.files_per_step, _FEWEST_STEPS), _MOST_STEPS)
    train(
        checkpoint,
        None,
        [samples],
        [],
        Budget(float("inf"), arguments.steps or steps),
        start_processes(arguments.device),
    )
    checkpoint.data = {"init": start.manifest.name, "projects": [name], "examples": len(older)}
    folder = arguments.out or Path(f"{name}-bundle")
    tuned, optional_files = make_bundle(checkpoint, folder, name, older[-_CALIBRATION_FILES:])

    # The ranker takes the encoder's scores as multiples of their threshold, so it fits the tuned one too.
    tuned = replace(
        tuned, manifest=replace(tuned.manifest, ranker=start.manifest.ranker), ranker=start.ranker
    )
    comparisons = list(_compare(Scorer(start), Scorer(tuned), newest))
    if not comparisons:
        raise UsageError(f"the newest commits of {name} have no file with both changed and unchanged lines")
    print_tables([_table(comparisons)])
    gain, low, high = gain_with_interval(comparisons)
    change = f"Tuning changed the mean AUC by {gain:+.3f} (95% interval {low:+.3f} to {high:+.3f})"
    if low <= 0:
        print(f"{change}. That is no gain beyond noise, so nothing was written.")
        return 1
    metrics = {**tuned.manifest.metrics, "gain_on_newest_commits": round(gain, 4)}
    replace(tuned, manifest=replace(tuned.manifest, metrics=metrics)).save(optional_files)
    print(f"{change}. Wrote {folder}; use it with --model or the model setting.")
    return 0


def _mine(project: Project) -> list[Example]:
    with tempfile.TemporaryDirectory() as scratch:
        if not mine_project(project, MiningOptions(Path(scratch), COMMIT_LIMITS, frozenset())):
            return []
        return [example for shard in open_split(Path(scratch), "train") for example in shard.examples()]


def _split_by_time(examples: Sequence[Example], name: str) -> tuple[list[Example], list[Example]]:
    """No commit lies on both sides."""
    ordered = sorted(examples, key=lambda example: (example.time, example.commit))
    commits = list(dict.fromkeys(example.commit for example in ordered))
    newest = set(commits[int(len(commits) * (1 - _NEWEST_SHARE)) :])
    older = [example for example in ordered if example.commit not in newest]
    if min(len(older), len(ordered) - len(older)) < _FEWEST_FILES:
        raise UsageError(
            f"{name} has too little history: extractions and commits that say “refactor” changed "
            f"{len(older)} older and {len(ordered) - len(older)} newer files; each side needs {_FEWEST_FILES}"
        )
    return older, ordered[len(older) :]


def _compare(before: Scorer, after: Scorer, examples: Sequence[Example]) -> Iterator[Comparison]:
    for head in TOKEN_HEADS:
        for example in [each for each in examples if getattr(each, head)][-_MOST_COMPARED_FILES:]:
            areas = zip(line_areas(before, example, head), line_areas(after, example, head), strict=True)
            for (lines, old), (_, new) in areas:
                yield Comparison(example.commit, f"{head}, {lines}", old[0], new[0], old[1])


def gain_with_interval(comparisons: Sequence[Comparison]) -> tuple[float, float, float]:
    """Whole commits are resampled, since the files of one are alike. Too few cannot bound the gain."""
    commits = [each.commit for each in comparisons]
    gains = np.array([(each.after - each.before, 1) for each in comparisons])
    is_enough = len(set(commits)) >= _FEWEST_COMMITS
    low, high = project_interval(commits, gains, lambda totals: ratio(*totals)) if is_enough else (-1, 1)
    return float(gains[:, 0].mean()), low, high


def _table(comparisons: Sequence[Comparison]) -> Table:
    rows: list[Sequence[Cell]] = []
    for lines in dict.fromkeys(each.lines for each in comparisons):
        areas = np.array(
            [(each.before, each.after, each.by_length) for each in comparisons if each.lines == lines]
        )
        rows.append((lines, len(areas), *areas.mean(0).tolist()))
    return Table(
        "On the newest commits", ("Label, lines", "Files", "AUC before", "AUC after", "Line length"), rows
    )
