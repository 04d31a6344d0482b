"""The code that the grade is fitted and measured on, reduced to the signals that a formula needs."""

from __future__ import annotations

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.config import Config
from refactorscore.analysis.grading.file_grades import GroupSignals
from refactorscore.analysis.grading.formula import Signals
from refactorscore.analysis.report import FileReport
from refactorscore.git.process import GitError, git
from refactorscore.model.outline import find_directives
from refactorscore.model.scorer import Scorer
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import parse
from refactorscore.syntax.units import Class, Function
from refactorscore.text.files import UnreadableSourceError, decode_source
from refactorscore.text.snapshot import Snapshot
from refactorscore_model.dataset import Example
from refactorscore_model.smells.measure import rated_unit
from refactorscore_model.smells.samples import Sample

_SETTINGS = replace(Config().settings_for(""), rules={})
_OTHER_CHANGES = 10
"""An extraction changed little else if the lines that are new or gone are this few, or fewer than moved."""
_FILES_PER_RELAYOUT = 6


class FunctionCase(NamedTuple):
    signals: Signals
    lines: int
    cyclomatic: int
    density: float


class GroupCase(NamedTuple):
    signals: GroupSignals
    lines: int
    density: float


@dataclass
class Cases:
    functions: list[tuple[str, FunctionCase, bool]] = field(default_factory=list)
    """Each with its project, and whether the next commit split it."""
    split_functions: list[tuple[FunctionCase, FunctionCase]] = field(default_factory=list)
    split_files: list[tuple[GroupCase, GroupCase]] = field(default_factory=list)
    """Both before and after an extraction that changed little else."""
    laid_out_again: list[tuple[FunctionCase, FunctionCase]] = field(default_factory=list)
    rated_methods: list[tuple[FunctionCase, int]] = field(default_factory=list)
    rated_classes: list[tuple[GroupCase, int]] = field(default_factory=list)
    """The ratings are MLCQ's: 0 for none, 1 for minor, and 2 for major or worse."""

    def add_extractions(self, scorer: Scorer, examples: Iterable[tuple[str, Example]], clones: Path) -> None:
        for number, (project, example) in enumerate(examples):
            before = graded(scorer, Snapshot.of(example.text), Language(example.language))
            if before is None:
                continue
            starts, cases = before.parsed.snapshot.line_starts, _function_cases(before)
            split = {before.parsed.function_at(starts[line + 1] - 1) for line in example.extract}
            self.functions += ((project, case, each in split) for each, case in cases.items())
            if after := _after_plain_extraction(scorer, before, example, clones / project.replace("/", "+")):
                self.split_files.append((_group_case(before, None), _group_case(after, None)))
                self.split_functions += _pairs({each: cases[each] for each in cases if each in split}, after)
            if number % _FILES_PER_RELAYOUT == 0:
                for text in _other_layouts(before):
                    if other := graded(scorer, Snapshot(text), before.parsed.language):
                        self.laid_out_again += _pairs(cases, other)

    def add_ratings(self, scorer: Scorer, samples: Iterable[Sample]) -> None:
        for sample in (each for each in samples if each.rule in ("long-method", "blob")):
            report = graded(scorer, sample.snapshot, Language.JAVA)
            rating = sample.positive + sample.is_major
            if report and sample.rule == "long-method":
                method = rated_unit(sample, report.parsed.functions)
                if method and (case := _function_cases(report).get(method)):
                    self.rated_methods.append((case, rating))
            elif report and (rated := rated_unit(sample, report.parsed.classes)) and report.grade_of(rated):
                self.rated_classes.append((_group_case(report, rated), rating))


def is_held_out(sample: Sample) -> bool:
    """Half of MLCQ's projects are kept from the fit."""
    return zlib.crc32(sample.project.encode()) % 2 == 1


def graded(scorer: Scorer, snapshot: Snapshot, language: Language) -> FileReport | None:
    try:
        report = analyse(parse(snapshot, language), _SETTINGS, scorer)
    except UnreadableSourceError:
        return None
    return report if report.grade else None


def _function_cases(report: FileReport) -> dict[Function, FunctionCase]:
    return {
        each: FunctionCase(report.grades.signals_of(each), _lines(report, each), each.complexity, paper.score)
        for each in report.parsed.functions
        if report.grades and (paper := report.paper_grade_of(each))
    }


def _group_case(report: FileReport, unit: Class | None) -> GroupCase:
    paper = report.paper_grade_of(unit)
    assert report.grades and paper
    return GroupCase(report.grades.group_signals_of(unit), _lines(report, unit), paper.score)


def _lines(report: FileReport, unit: Function | Class | None) -> int:
    first, last = report.lines_of(unit.span) if unit else (1, report.parsed.snapshot.line_count)
    return last - first + 1


def _pairs(
    before: dict[Function, FunctionCase], after: FileReport
) -> Iterator[tuple[FunctionCase, FunctionCase]]:
    """Overloads are left out, since their name does not say which is which."""
    counts = Counter(each.qualified_name for each in after.parsed.functions)
    later = {each.qualified_name: case for each, case in _function_cases(after).items()}
    for function, case in before.items():
        if counts[function.qualified_name] == 1 and function.qualified_name in later:
            yield case, later[function.qualified_name]


def _after_plain_extraction(
    scorer: Scorer, before: FileReport, example: Example, clone: Path
) -> FileReport | None:
    try:
        snapshot = decode_source(git(clone, "cat-file", "blob", f"{example.commit}:{example.path}")).snapshot
    except (GitError, UnreadableSourceError):
        return None
    old, new = (
        Counter(b"".join(line.split()) for line in each.data.splitlines() if re.search(rb"\w", line))
        for each in (before.parsed.snapshot, snapshot)
    )
    changes = (old - new).total() + (new - old).total()
    if changes > max(_OTHER_CHANGES, len(example.extract)):
        return None
    after = graded(scorer, snapshot, before.parsed.language)
    # The mined label also takes code that only moved about, so the new function must really be there.
    defined = {each.name for each in after.parsed.functions} if after else set()
    return (
        after if example.extractions and all(each.name in defined for each in example.extractions) else None
    )


def _other_layouts(report: FileReport) -> Iterator[bytes]:
    """Without comments and blank lines; and wrapped after every comma and before every brace."""
    lexed = report.parsed.lexed
    yield b"\n".join(line for line in lexed.uncommented.split(b"\n") if line.strip())
    code = bytearray(lexed.skeleton)
    for start, end, _ in find_directives(lexed.skeleton):
        code[start:end] = b" " * (end - start)
    cuts = [0, *(found.start() for found in re.finditer(rb"(?<=,)|(?=\{)", code)), len(code)]
    yield b"\n".join(lexed.source[start:end] for start, end in pairwise(cuts))
