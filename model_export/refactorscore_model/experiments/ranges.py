"""How often the ranked ranges and the underlines are the lines that a developer went on to extract."""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from tqdm import tqdm

from refactorscore.analysis.report import FileReport
from refactorscore.model.bundle import Bundle
from refactorscore.model.ranges.ranked import rank_without_model
from refactorscore.model.ranges.ranker import MATCHING_OVERLAP, overlaps
from refactorscore.model.ranges.words import Words
from refactorscore.model.scorer import Scorer
from refactorscore.syntax.units import Function
from refactorscore.text.snapshot import Span
from refactorscore_model.dataset import open_split
from refactorscore_model.evaluation.metrics import project_interval, ratio
from refactorscore_model.evaluation.sampling import sample_examples
from refactorscore_model.ranges.limits import underlined
from refactorscore_model.ranges.lists import code_lines
from refactorscore_model.split_functions import parse_example, real_ranges
from refactorscore_model.tables import Cell, Table

_OFFERED = 3
_LONGEST_SHARE = 0.85

_Outcomes = list[tuple[str, bool]]
"""Each with its project."""


def run(bundle: Bundle, arguments: argparse.Namespace) -> list[Table]:
    scorer, shards = Scorer(bundle), open_split(arguments.data, arguments.split)
    figures: dict[str, _Outcomes] = defaultdict(list)
    examples = sample_examples(shards, "extract", arguments.per_project)
    for project, example in tqdm(examples, unit="file", disable=None):
        if parsed := parse_example(example):
            report = underlined(scorer, parsed, example.path)
            for function, real in real_ranges(report.parsed, example).items():
                for name, outcome in _outcomes(report, function, real):
                    figures[name].append((project, outcome))
                    if name.startswith("Ranker, first"):
                        figures[f"{name}, {example.language}"].append((project, outcome))
    rows = [_row(name, figures[name]) for name in sorted(figures)]
    return [Table("Functions that were split", ("Figure", "Cases", "Share (95% interval)"), rows)]


def _outcomes(report: FileReport, function: Function, real: Sequence[Span]) -> Iterator[tuple[str, bool]]:
    words = Words(report.parsed, function.body_span)

    def match(spans: Sequence[Span], others: Sequence[Span] = real) -> bool:
        return bool((overlaps(code_lines(words, spans), code_lines(words, others)) >= MATCHING_OVERLAP).any())

    def distinct(spans: Iterable[Span]) -> list[Span]:
        chosen: list[Span] = []
        for span in spans:
            if len(chosen) == _OFFERED:
                break
            if not match([span], chosen):
                chosen.append(span)
        return chosen

    ranked = list(report.ranking(report.parsed, function))
    spans = [each.span for each in ranked]
    lengths = np.diff(code_lines(words, spans))[:, 0]
    longest = sorted(zip(-lengths, spans, strict=True))
    orders = {
        "Ranker": spans,
        "Ranker, simple ranges first": [
            each.span for each in sorted(ranked, key=lambda each: not each.is_simple)
        ],
        "Ranker without the encoder": (each.span for each in rank_without_model(report.parsed, function)),
        "Longest run": (span for length, span in longest if -length < _LONGEST_SHARE * len(words.lines)),
    }
    yield "Any candidate matches", match(spans)
    for name, order in orders.items():
        offered = distinct(order)
        yield f"{name}, first", match(offered[:1])
        yield f"{name}, one of three", match(offered)
    marked = [each.span for each in report.findings if report.parsed.function_at(each.span.start) is function]
    yield "Underlined", bool(marked)
    if marked:
        yield "Underlines that match", match(marked)


def _row(name: str, outcomes: _Outcomes) -> Sequence[Cell]:
    values = np.array([(outcome, 1) for _, outcome in outcomes], np.float64)
    low, high = project_interval([project for project, _ in outcomes], values, lambda totals: ratio(*totals))
    return name, len(outcomes), f"{values[:, 0].mean():.1%} ({low:.1%}–{high:.1%})"
