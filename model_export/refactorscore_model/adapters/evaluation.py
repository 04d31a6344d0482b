"""Measure an adapter beside its untuned base model and baselines, as the paper's tables 5 and 7 do."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from tqdm import tqdm

from refactorscore.errors import UsageError
from refactorscore.llm.adapter import SHIPPED_ADAPTER, read_manifest
from refactorscore.llm.advice import ADVISED, Refactoring, level_of
from refactorscore.llm.answers import read_choice, read_name, read_review
from refactorscore.llm.backend import Question, Style, Task
from refactorscore.llm.worker.causal import CausalModel
from refactorscore.refactor.naming.spelling import words_of
from refactorscore.smells.registry import RULES
from refactorscore_model.adapters.labelling import PAPER_SMELLS
from refactorscore_model.adapters.records import DataSet, Record, read_records
from refactorscore_model.dataset import SPLITS
from refactorscore_model.evaluation.metrics import classification, project_interval, ratio, subtoken_f1
from refactorscore_model.tables import Cell, Table, print_tables

_BATCH = 12
_CLEAN = "clean"
_CHOICE_TOKENS, _BRIEF_REVIEW_TOKENS = 12, 48

_Classes = Sequence[set[str]]
"""For each record, its classes."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder that `adapter-data` wrote")
    parser.add_argument(
        "--adapter",
        type=Path,
        default=SHIPPED_ADAPTER,
        help="a folder from `train-adapter` (default: the shipped one)",
    )
    parser.add_argument("--base", metavar="NAME_OR_FOLDER", help="default: the one that the adapter names")
    parser.add_argument("--split", choices=SPLITS, default="validation", help="default: validation")
    parser.add_argument("--records", type=int, default=200, metavar="N", help="for each table (default: 200)")
    parser.add_argument("--jobs", type=int, help="cores to use (default: all)")
    parser.add_argument("--format", choices=("text", "json"), default="text")


@dataclass(frozen=True)
class _Trial:
    model: CausalModel
    style: Style
    arguments: argparse.Namespace

    def records(self, task: DataSet, keep: Callable[[Record], bool]) -> tuple[list[Record], list[Record]]:
        """Those trained on, and those to measure on."""
        training, held_out = (
            list(filter(keep, read_records(self.arguments.data, task, split)))
            for split in ("train", self.arguments.split)
        )
        if not (training and held_out):
            raise UsageError(
                f"{self.arguments.data} has no {task} records to measure in the {self.arguments.split} split"
            )
        return training, held_out[: self.arguments.records]

    def answers(self, questions: Sequence[Question], tuned: bool) -> list[str]:
        prompts = [self.model.prompt_ids(each.system, each.prompt) for each in questions]
        order = sorted(range(len(prompts)), key=lambda place: len(prompts[place]))
        adapter = str(self.arguments.adapter) if tuned else ""
        texts: dict[int, str] = {}
        for first in tqdm(range(0, len(order), _BATCH), unit="batch", disable=None):
            places = order[first : first + _BATCH]
            written = self.model.generate(
                [prompts[place] for place in places], adapter, questions[0].most_tokens
            )
            texts.update(zip(places, (text for text, _ in written), strict=True))
        return [texts[place] for place in range(len(prompts))]


def run(arguments: argparse.Namespace) -> int:
    if not (manifest := read_manifest(arguments.adapter)):
        raise UsageError(f"{arguments.adapter} holds no adapter from `train-adapter`")
    torch.set_num_threads(arguments.jobs or torch.get_num_threads())
    trial = _Trial(
        CausalModel(arguments.base or manifest.base, [str(arguments.adapter)]), manifest.style, arguments
    )
    if manifest.task is Task.DETECTION:
        tables = list(_detection(trial))
    else:
        tables = [_choosing(trial), *([_naming(trial)] if manifest.style is Style.BRIEF else [])]
    print_tables(tables, arguments.format)
    return 0


def _detection(trial: _Trial) -> Iterator[Table]:
    """The smells of each record's own class or method."""

    def own(record: Record) -> set[str]:
        return {
            each.smell for each in record.labels if each.present and each.declaration == record.declaration
        } or {_CLEAN}

    def claimed(record: Record, answer: str) -> set[str]:
        claims = read_review(answer)
        return (
            set()
            if claims is None
            else {each.smell for each in claims if each.declaration == record.declaration} or {_CLEAN}
        )

    training, records = trial.records("detection", lambda each: each.is_shown_whole(trial.style))
    questions = [each.question(trial.style) for each in records]
    if trial.style is Style.BRIEF:
        questions = [replace(each, most_tokens=_BRIEF_REVIEW_TOKENS) for each in questions]
    guesses = {
        name: list(map(claimed, records, trial.answers(questions, tuned)))
        for name, tuned in (("Adapter", True), ("Untuned", False))
    }
    guesses["Majority"] = [{_commonest([own(each) for each in training])}] * len(records)
    classes = {**{smell: RULES[smell].title for smell in PAPER_SMELLS}, _CLEAN: _CLEAN}
    table = _per_class(
        f"Table 5: smells, in {len(records)} records", classes, list(map(own, records)), guesses
    )
    rated = Counter(
        each.smell for record in records for each in record.labels if each.present and each.origin == "people"
    )
    by_people = {RULES[smell].title: count for smell, count in rated.items()}
    yield Table(
        table.title,
        (*table.columns, "Labelled by people"),
        [(*row, by_people.get(str(row[0]))) for row in table.rows],
    )


def _choosing(trial: _Trial) -> Table:
    """On the oracle alone: every mined record is an Extract Method."""
    training, records = trial.records("refactoring", lambda each: each.source == "refactoringminer")

    def chosen(answer: str) -> set[str]:
        return {str(read_choice(answer))}

    def asked(advice: bool, tuned: bool) -> list[set[str]]:
        questions = [
            replace(each.question(trial.style, advice), most_tokens=_CHOICE_TOKENS) for each in records
        ]
        return list(map(chosen, trial.answers(questions, tuned)))

    base = asked(advice=False, tuned=True)
    agrees = [
        bool(guess & {*ADVISED[level_of(record.smells)]}) for record, guess in zip(records, base, strict=True)
    ]
    guesses: dict[str, Sequence[set[str] | None]] = {
        "Adapter": base,
        "With advice": asked(advice=True, tuned=True),
        f"Strict filter, {sum(agrees)} kept": [
            guess if kept else None for guess, kept in zip(base, agrees, strict=True)
        ],
        "Untuned": asked(advice=False, tuned=False),
        "Majority": [{_commonest([chosen(each.answer) for each in training])}] * len(records),
    }
    truth = [chosen(each.answer) for each in records]
    return _per_class(
        f"Table 7: refactorings, in {len(records)} records",
        {each: each for each in Refactoring},
        truth,
        guesses,
    )


def _naming(trial: _Trial) -> Table:
    training, records = trial.records("naming", lambda each: bool(each.default_name))
    questions = [each.question(trial.style) for each in records]
    commonest = Counter(word for each in training for word in words_of(each.answer)).most_common(2)
    names = {
        "Adapter": list(map(read_name, trial.answers(questions, tuned=True))),
        "The engine's default": [each.default_name for each in records],
        "The enclosing function's name": [each.declaration for each in records],
        "Untuned": list(map(read_name, trial.answers(questions, tuned=False))),
        "Majority": ["_".join(word for word, _ in commonest)] * len(records),
    }
    rows = []
    for source, guesses in names.items():
        scores = np.array(
            [subtoken_f1(record.answer, guess) for record, guess in zip(records, guesses, strict=True)]
        )
        sums = np.stack((scores, np.ones(len(scores))), 1)
        low, high = project_interval([each.project for each in records], sums, lambda totals: ratio(*totals))
        is_new = fmean(
            bool(guess) and guess != record.declaration
            for record, guess in zip(records, guesses, strict=True)
        )
        rows.append(
            (source, float(scores.mean()), f"{low:.3f}–{high:.3f}", float((scores == 1).mean()), is_new)
        )
    columns = "Names from", "Subtoken F1", "95% interval", "Exact", "A new name"
    return Table(f"Naming {len(records)} extracted functions", columns, rows)


def _commonest(truth: _Classes) -> str:
    return Counter(name for classes in truth for name in classes).most_common(1)[0][0]


def _per_class(
    title: str, classes: Mapping[str, str], truth: _Classes, guesses: Mapping[str, Sequence[set[str] | None]]
) -> Table:
    """Precision and recall are given for the first of `guesses`. A guess of None leaves its record out."""
    rows: list[list[Cell]] = []
    figures = []
    for name, shown in classes.items():
        if support := sum(name in each for each in truth):
            measured = []
            for own in guesses.values():
                pairs = [
                    (name in true, name in guess)
                    for true, guess in zip(truth, own, strict=True)
                    if guess is not None
                ]
                measured.append(classification(*np.array(pairs, np.bool_).reshape(-1, 2).T))
            figures.append([*measured[0][:2], *(each[2] for each in measured)])
            rows.append([shown, support, *figures[-1]])
    rows.append(["Mean", None, *np.mean(figures, 0).tolist()])
    return Table(title, ("Class", "Cases", "Precision", "Recall", *(f"F1: {name}" for name in guesses)), rows)
