"""Turns what is known about each function into its priority."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from refactorscore.analysis.rules import REFACTOR_PRONE
from refactorscore.git.commits import Commit
from refactorscore.project.hotspots.activity import DAY, Activity, FileActivity
from refactorscore.project.hotspots.lines import code_lines
from refactorscore.project.results import FileResult, FunctionResult

# A priority is the product of its signals, each raised to its exponent. They were chosen on validation
# projects; docs/reports.md has the method.
EXPONENTS = {
    "probability": 0.8,
    "score": 1,
    "length": 1,
    "smells": 0.1,
    "commits": 0.8,
    "fixes": 0.1,
    "refactorings": 0.3,
    "file commits": 0.4,
    "folder commits": 0.8,
}
_TEST_FACTOR = 0.45
_LINES_WORTH_REFACTORING = 10
_HALF_LIFE = 365 * DAY
_HIGHEST = 100


@dataclass(frozen=True)
class Hotspot:
    file: FileResult
    function: FunctionResult
    lines: Sequence[int]
    """Its code lines, from 0, without those of functions inside it."""
    probability: float
    """The model's mean over those lines."""
    smells: Sequence[str]
    commits: Sequence[Commit]
    """Those that changed it, newest first."""
    file_commits: Sequence[Commit]
    signals: Mapping[str, float] = field(default_factory=dict)
    priority: float = 0


def rank(files: Sequence[FileResult], activity: Activity | None) -> list[Hotspot]:
    """Every graded function with a weight above 0, highest first. The files need their line scores."""
    now, changes = (activity.head.time, activity.files) if activity else (0, {})
    in_folder: dict[Path, set[str]] = defaultdict(set)
    found: list[Hotspot] = []
    for file in files:
        own = changes.get(file.source.name, FileActivity((), {}))
        in_folder[file.source.path.parent].update(commit.id for commit in own.commits)
        found += _candidates(file, own) if file.source.settings.weight else ()
    found = [
        replace(each, signals=_signals(each, len(in_folder[each.file.source.path.parent]), now))
        for each in found
    ]
    values = [_unscaled_priority(each) for each in found]
    highest = max(values, default=0) or 1
    ranked = (
        replace(each, priority=_HIGHEST * (value / highest))
        for each, value in zip(found, values, strict=True)
    )
    return sorted(ranked, key=lambda hotspot: -hotspot.priority)


def _candidates(file: FileResult, activity: FileActivity) -> Iterator[Hotspot]:
    analysis, scores = file.analysis, file.analysis.line_scores
    smells: dict[int | None, set[str]] = defaultdict(set)
    for finding in analysis.findings:
        smells[finding.function].add(finding.rule)
    for position, lines in code_lines(analysis).items():
        function = analysis.functions[position]
        if scores and function.grade:
            probability = sum(scores.refactor[line] for line in lines) / len(lines)
            rules = sorted(smells[position] - {REFACTOR_PRONE.id})
            commits = activity.by_function.get(position, ())
            yield Hotspot(file, function, lines, probability, rules, commits, activity.commits)


def _unscaled_priority(hotspot: Hotspot) -> float:
    settings = hotspot.file.source.settings
    product = math.prod(math.pow(hotspot.signals[name], exponent) for name, exponent in EXPONENTS.items())
    return product * settings.weight * (_TEST_FACTOR if settings.test else 1)


def _signals(hotspot: Hotspot, folder_commits: int, now: int) -> dict[str, float]:
    grade = hotspot.function.grade
    return {
        "probability": hotspot.probability,
        "score": 1 + (grade.score if grade else 0),
        "length": min(len(hotspot.lines), _LINES_WORTH_REFACTORING),
        "smells": 1 + len(hotspot.smells),
        "commits": 1 + _by_recency(hotspot.commits, now),
        "fixes": 1 + sum(commit.is_fix for commit in hotspot.commits),
        "refactorings": 1 + sum(commit.is_refactoring for commit in hotspot.commits),
        "file commits": 1 + _by_recency(hotspot.file_commits, now),
        "folder commits": 1 + folder_commits,
    }


def _by_recency(commits: Sequence[Commit], now: int) -> float:
    return sum(math.pow(0.5, max(now - commit.time, 0) / _HALF_LIFE) for commit in commits)
