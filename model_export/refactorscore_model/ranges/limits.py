"""Sets how strong a range must be to be underlined, from how often that happens on validation projects."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.config import Config
from refactorscore.analysis.prone import FileSteps
from refactorscore.analysis.report import FileReport
from refactorscore.analysis.rules import REFACTOR_PRONE
from refactorscore.analysis.settings import Sensitivity
from refactorscore.model.bundle import Limits
from refactorscore.model.scorer import Scorer
from refactorscore.syntax.parsed import ParsedFile
from refactorscore_model.dataset import Example
from refactorscore_model.split_functions import parse_example

NO_LIMITS = Limits(0.1, 0.1, 0)
"""They are above 0 where mild functions stay unmarked."""
_LINES_PER_FINDING = {Sensitivity.LOW: 1500, Sensitivity.MEDIUM: 450}
"""Medium must stay under one in 300 lines on other projects too, which takes a margin."""


def underlined(scorer: Scorer, parsed: ParsedFile, path: str) -> FileReport:
    """A report with the default settings, but with no other rule than `refactor-prone`."""
    settings = replace(Config().settings_for(path), rules={REFACTOR_PRONE.id: {}})
    return analyse(parsed, settings, scorer)


def fit_limits(scorer: Scorer, examples: Iterable[tuple[str, Example]]) -> Limits:
    """The scorer has `NO_LIMITS`. Each rate holds in every project, and high sensitivity shows all."""
    strengths: dict[str, list[float]] = defaultdict(list)
    lines: Counter[str] = Counter()
    for project, example in tqdm(examples, "calibrating", unit="file", disable=None):
        parsed = parse_example(example)
        if parsed and not (report := underlined(scorer, parsed, example.path)).settings.test:
            strengths[project] += _strengths(scorer, report)
            lines[project] += report.parsed.snapshot.line_count

    def limit(spacing: int) -> float:
        allowed = {project: math.ceil(count / spacing) for project, count in lines.items()}
        edges = [
            np.sort(found)[-allowed[name]] for name, found in strengths.items() if len(found) > allowed[name]
        ]
        return math.ceil(10 * max(edges, default=NO_LIMITS.medium)) / 10

    return replace(NO_LIMITS, **{str(name): limit(spacing) for name, spacing in _LINES_PER_FINDING.items()})


def _strengths(scorer: Scorer, report: FileReport) -> list[float]:
    assert report.grades
    steps = FileSteps(report.parsed, report.grades, scorer)
    functions = filter(None, (report.parsed.function_at(each.span.start) for each in report.findings))
    return [step.strength for step in map(steps.step_of, functions) if step]
