"""The editor protocol: score whole files as the server does, and rank each file's lines."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from refactorscore.analysis.grading.grade import GRADES, Grade
from refactorscore.analysis.report import FileReport
from refactorscore.model.scorer import Scorer
from refactorscore.model.scores import FileScores
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.text.snapshot import Span
from refactorscore_model.dataset import Example
from refactorscore_model.encoding import line_sets
from refactorscore_model.evaluation.metrics import area_under_curve, project_interval, ratio, recall_in_top
from refactorscore_model.ranges.limits import underlined
from refactorscore_model.split_functions import parse_example

PREDICTORS = ("model", "line length", "function length")
_LINE_SETS = {"refactor": ("non-blank", "code"), "extract": ("indented code",)}

_Measured = list[tuple[str, list[float]]]
"""For each file, its project and its figures."""


@dataclass(frozen=True)
class RankingRow:
    label: str
    lines: str
    language: str
    files: int
    projects: int
    auc: dict[str, float]
    model_interval: tuple[float, float]
    recall_at_20: dict[str, float]


@dataclass(frozen=True)
class RateRow:
    """How often the lines of one group were changed."""

    group: str
    language: str
    lines: int
    rate: float
    interval: tuple[float, float]
    against_own_files: float
    """Changed lines ÷ those expected if each file's changes fell evenly. It is free of the files' sizes."""


@dataclass(frozen=True)
class LiftRow:
    language: str
    lift: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Evaluation:
    rankings: list[RankingRow]
    refactored_by_grade: list[RateRow]
    """Code lines, by the paper's grade of their function."""
    extracted_by_span: list[RateRow]
    """Indented code lines, inside and outside refactor-prone spans."""
    span_lifts: list[LiftRow]


@dataclass(frozen=True)
class _ScoredFile:
    parsed: ParsedFile
    scores: FileScores
    changed: NDArray[np.bool_]
    line_sets: dict[str, NDArray[np.bool_]]
    predictions: NDArray[np.float64]
    """One row for each of PREDICTORS."""


def evaluate(scorer: Scorer, labelled: Mapping[str, Iterable[tuple[str, Example]]]) -> Evaluation:
    """`labelled` gives each head's examples, with their projects."""
    measured: defaultdict[tuple[str, str, str], _Measured] = defaultdict(list)
    for head, names in _LINE_SETS.items():
        for project, example in tqdm(labelled[head], head, unit="file", disable=None):
            if not (file := _score(scorer, example, head)):
                continue
            figures = {name: _rank(file, file.line_sets[name]) for name in names}
            figures["groups"] = (
                _count_by_grade(file)
                if head == "refactor"
                else _count_by_span(file, underlined(scorer, file.parsed, example.path))
            )
            for name, values in figures.items():
                for language in ("all", example.language) if values else ():
                    measured[head, name, language].append((project, values))

    def by_language(head: str, name: str) -> Iterator[tuple[str, _Measured]]:
        return ((str(each), files) for each in ("all", *Language) if (files := measured[head, name, each]))

    return Evaluation(
        [
            _ranking(head, name, *each)
            for head, names in _LINE_SETS.items()
            for name in names
            for each in by_language(head, name)
        ],
        [row for each in by_language("refactor", "groups") for row in _rates(GRADES, *each)],
        [row for each in by_language("extract", "groups") for row in _rates(("inside", "outside"), *each)],
        [_lift(*each) for each in by_language("extract", "groups")],
    )


def line_slice(parsed: ParsedFile, span: Span) -> slice:
    return slice(parsed.snapshot.line_of(span.start), parsed.snapshot.last_line_of(span) + 1)


def paper_grade(scores: FileScores, lines: slice) -> Grade:
    return Grade.of_density(*scores.subtoken_counts(lines.start, lines.stop - 1), scores.manifest.cutoffs)


def line_areas(scorer: Scorer, example: Example, head: str) -> Iterator[tuple[str, list[float]]]:
    """For each set of lines that holds both changed and unchanged ones, the AUC of each of PREDICTORS."""
    if file := _score(scorer, example, head):
        for name in _LINE_SETS[head]:
            if figures := _rank(file, file.line_sets[name]):
                yield name, figures[: len(PREDICTORS)]


def _score(scorer: Scorer, example: Example, head: str) -> _ScoredFile | None:
    if not (parsed := parse_example(example)):
        return None
    scores = scorer.score(parsed.snapshot, parsed.lexed)
    texts = parsed.lexed.source.split(b"\n")
    function_length = np.zeros(len(texts))
    for function in parsed.functions:
        lines = line_slice(parsed, function.span)
        function_length[lines] = lines.stop - lines.start
    changed = np.isin(np.arange(len(texts)), getattr(example, head))
    predictions = np.stack((getattr(scores, head), [len(text.strip()) for text in texts], function_length))
    return _ScoredFile(parsed, scores, changed, line_sets(scores.lines, example), predictions)


def _rank(file: _ScoredFile, lines: NDArray[np.bool_]) -> list[float]:
    changed = file.changed[lines]
    if changed.all() or not changed.any():
        return []
    return [
        metric(changed, row)
        for metric in (area_under_curve, recall_in_top)
        for row in file.predictions[:, lines]
    ]


def _count_by_grade(file: _ScoredFile) -> list[float]:
    letters = np.full(len(file.changed), "")
    for function in file.parsed.functions:
        lines = line_slice(file.parsed, function.span)
        letters[lines] = paper_grade(file.scores, lines).letter
    return _count(file, [file.line_sets["code"] & (letters == letter) for letter in GRADES])


def _count_by_span(file: _ScoredFile, report: FileReport) -> list[float]:
    inside = np.zeros(len(file.changed), np.bool_)
    for finding in report.findings:
        inside[line_slice(file.parsed, finding.span)] = True
    return _count(file, [file.line_sets["indented code"] & chosen for chosen in (inside, ~inside)])


def _count(file: _ScoredFile, groups: Sequence[NDArray[np.bool_]]) -> list[float]:
    """For each group: its changed lines, its lines, and the changed lines that the file's rate predicts."""
    counts = np.array([(file.changed[lines].sum(), lines.sum()) for lines in groups])
    return [float(each) for row in counts for each in (*row, row[1] * ratio(*counts.sum(0)))]


def _columns(files: _Measured) -> tuple[Sequence[str], NDArray[np.float64]]:
    projects, rows = zip(*files, strict=True)
    return projects, np.array(rows)


def _ranking(label: str, lines: str, language: str, files: _Measured) -> RankingRow:
    projects, figures = _columns(files)
    auc, recall = (
        dict(zip(PREDICTORS, means, strict=True))
        for means in figures.mean(0).reshape(2, -1).round(4).tolist()
    )
    sums = np.stack((figures[:, 0], np.ones(len(files))), 1)
    interval = project_interval(projects, sums, lambda totals: ratio(*totals))
    return RankingRow(label, lines, language, len(files), len(set(projects)), auc, interval, recall)


def _rates(groups: Sequence[str], language: str, files: _Measured) -> Iterator[RateRow]:
    projects, figures = _columns(files)
    for group, counts in zip(groups, np.split(figures, len(groups), 1), strict=True):
        changed, lines, expected = counts.sum(0)
        interval = project_interval(projects, counts[:, :2], lambda totals: ratio(*totals))
        rate, against_own = ratio(changed, [lines, expected]).round(4).tolist()
        yield RateRow(group, language, int(lines), rate, interval, against_own)


def _lift(language: str, files: _Measured) -> LiftRow:
    def lift(totals: NDArray[np.float64]) -> NDArray[np.float64]:
        return ratio(ratio(*totals[:2]), ratio(*totals[3:5]))

    projects, figures = _columns(files)
    return LiftRow(language, round(float(lift(figures.sum(0))), 2), project_interval(projects, figures, lift))
