"""Results as plain data, which can be cached and sent between processes."""

from __future__ import annotations

import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import PurePosixPath

from refactorscore.analysis.grading.formula import FORMULA
from refactorscore.analysis.grading.grade import Grade, combine
from refactorscore.analysis.report import FileReport, Origin
from refactorscore.analysis.rules import DECAY
from refactorscore.analysis.suppression import Suppression, find_suppressions
from refactorscore.project.fingerprints import Fingerprint, fingerprints, text_digest
from refactorscore.project.traces import Trace, rest_digests, trace_of
from refactorscore.project.workspace.sources import Skipped, Source
from refactorscore.smells.file import FileView
from refactorscore.smells.finding import Finding, Related
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function
from refactorscore.text.origin import generator_notice
from refactorscore.text.snapshot import Snapshot, Span

_DECIMALS = 6


class Detail(IntEnum):
    """How much of the model's output a result holds. All but the first take a second pass over each file."""

    GRADES = 0
    PAPER_SCORES = 1
    LINE_SCORES = 2


@dataclass(frozen=True, slots=True)
class Range:
    """Lines and columns count from 1. Columns are code points, and the end column is just past the end."""

    start_line: int
    start_column: int
    end_line: int
    end_column: int

    @classmethod
    def of(cls, snapshot: Snapshot, span: Span) -> Range:
        return cls(*(number + 1 for offset in span for number in snapshot.position(offset)))


@dataclass(frozen=True, slots=True)
class Note:
    range: Range
    message: str


@dataclass(frozen=True, slots=True)
class FunctionResult:
    name: str
    qualified_name: str
    name_range: Range
    start_line: int
    end_line: int
    grade: Grade | None
    paper_grade: Grade | None
    complexity: int
    """Cyclomatic."""
    cognitive_complexity: int | None
    """None without a model."""
    max_depth: int
    digest: str
    """Of its text without layout and comments."""
    trace: Trace
    burden: float
    """The measured part of what its grade rests on, in plain lines of code. 0 without a model."""
    is_exempt: bool
    """Whether a comment keeps it from failing a review."""


@dataclass(frozen=True, slots=True)
class ClassResult:
    name: str
    qualified_name: str
    name_range: Range
    grade: Grade | None
    functions: tuple[int, ...]
    """Its methods' places in the file's `functions`."""


@dataclass(frozen=True, slots=True)
class FindingResult:
    rule: str
    range: Range
    message: str
    related: tuple[Note, ...]
    fingerprints: tuple[Fingerprint, ...]
    """Its own, then those of `related` where each is a fault of its own."""
    function: int | None
    """Its innermost function's place in the file's `functions`."""
    is_minor: bool = False

    @property
    def fingerprint(self) -> Fingerprint:
        return self.fingerprints[0]


@dataclass(frozen=True, slots=True)
class LineScores:
    """One entry a line; see FileScores."""

    refactor: tuple[float, ...]
    extract: tuple[float, ...]
    flagged: tuple[int, ...]
    subtokens: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Analysis:
    """What follows from a file's content and settings, wherever it lies."""

    language: Language
    origin: Origin
    generator_notice: str | None
    """The line in the file that made it count as generated."""
    line_count: int
    grade: Grade | None
    paper_grade: Grade | None
    has_nothing_to_grade: bool
    """It has no grade because it has no functions, and for no other reason."""
    window_scores: tuple[float, ...]
    functions: tuple[FunctionResult, ...]
    findings: tuple[FindingResult, ...]
    unparsed: tuple[Range, ...]
    mistakes: tuple[Note, ...]
    line_scores: LineScores | None
    classes: tuple[ClassResult, ...]
    """Empty without a model."""
    rest: str
    rest_shape: str
    """Digests of the code outside functions, with and without its names."""


@dataclass(frozen=True)
class FileResult:
    source: Source
    analysis: Analysis


@dataclass(frozen=True)
class Totals:
    """Of a group of files."""

    grade: Grade | None
    paper_grade: Grade | None
    has_nothing_to_grade: bool
    median_window: float | None
    files: int
    lines: int

    @classmethod
    def of(cls, files: Iterable[FileResult]) -> Totals:
        analyses = [file.analysis for file in files]
        windows = [score for each in analyses if each.paper_grade for score in each.window_scores]
        return cls(
            combine(each.grade for each in analyses),
            combine(each.paper_grade for each in analyses),
            bool(analyses) and all(each.has_nothing_to_grade for each in analyses),
            statistics.median(windows) if windows else None,
            len(analyses),
            sum(each.line_count for each in analyses),
        )


@dataclass(frozen=True)
class ProjectResult:
    files: Sequence[FileResult]
    skipped: Sequence[Skipped]
    """Both are sorted by name."""

    def of_origin(self, origin: Origin) -> list[FileResult]:
        return [file for file in self.files if file.analysis.origin == origin]

    def listed_as_worst(self, with_tests: bool = False) -> list[FileResult]:
        """The files that lists of the worst code draw on. To check nothing but tests is to ask for them."""
        own = self.of_origin("own")
        return [file for file in own if with_tests or not file.source.settings.test] or own

    def totals(self, origin: Origin = "own") -> Totals:
        return Totals.of(self.of_origin(origin))

    def folders(self) -> dict[str, Totals]:
        """Own code in and below each folder, from the one that holds all files downwards."""
        below: dict[PurePosixPath, list[FileResult]] = defaultdict(list)
        own = self.of_origin("own")
        for file in own:
            for folder in PurePosixPath(file.source.name).parents:
                below[folder].append(file)
        holding_all = [folder for folder, files in below.items() if len(files) == len(own)]
        return {
            str(folder): Totals.of(below[folder]) for folder in sorted(below) if folder not in holding_all[1:]
        }


def summarise(report: FileReport, detail: Detail = Detail.GRADES) -> Analysis:
    parsed, scores = report.parsed, report.scores if detail >= Detail.PAPER_SCORES else None
    count = parsed.snapshot.line_count
    places = {function: place for place, function in enumerate(parsed.functions)}
    lines = None
    if scores and detail is Detail.LINE_SCORES:
        arrays = (scores.refactor, scores.extract, scores.flagged, scores.subtokens)
        lines = LineScores(*(tuple(array[:count].round(_DECIMALS).tolist()) for array in arrays))
    rest, rest_shape = rest_digests(parsed)
    file, suppressions = FileView(parsed), find_suppressions(parsed)
    return Analysis(
        language=parsed.language,
        origin=report.origin,
        generator_notice=generator_notice(parsed.lexed.source) if report.origin == "generated" else None,
        line_count=count,
        grade=report.grade,
        paper_grade=report.paper_grade_of(None) if scores else None,
        has_nothing_to_grade=report.has_nothing_to_grade(),
        window_scores=scores.window_scores if scores else (),
        functions=tuple(_function(report, file, each, suppressions, detail) for each in parsed.functions),
        findings=finding_results(parsed, report.findings),
        unparsed=tuple(Range.of(parsed.snapshot, span) for span in parsed.unparsed),
        mistakes=_notes(parsed, report.mistakes),
        line_scores=lines,
        classes=tuple(_classes(report, places)),
        rest=rest,
        rest_shape=rest_shape,
    )


def _function(
    report: FileReport,
    file: FileView,
    function: Function,
    suppressions: Sequence[Suppression],
    detail: Detail,
) -> FunctionResult:
    first, last = report.lines_of(function.span)
    grades, decay = report.grades, Finding(DECAY.id, function.name_span, "")
    return FunctionResult(
        function.name,
        function.qualified_name,
        Range.of(report.parsed.snapshot, function.name_span),
        first + 1,
        last + 1,
        report.grade_of(function),
        report.paper_grade_of(function) if detail >= Detail.PAPER_SCORES else None,
        function.complexity,
        report.grades.measures[function].complexity if report.grades else None,
        function.max_depth,
        text_digest(report.parsed, function.span),
        file.fact(function, trace_of),
        FORMULA.burden(grades.signals_of(function)._replace(expected=0))
        if grades and report.grade_of(function)
        else 0,
        any(each.hides(decay) for each in suppressions),
    )


def _classes(report: FileReport, places: dict[Function, int]) -> Iterator[ClassResult]:
    for each in report.parsed.classes:
        if each.name and report.grades and (methods := report.grades.functions_of(each)):
            yield ClassResult(
                each.name,
                each.qualified_name,
                Range.of(report.parsed.snapshot, each.name_span),
                report.grade_of(each),
                tuple(places[method] for method in methods),
            )


def finding_results(parsed: ParsedFile, findings: Iterable[Finding]) -> tuple[FindingResult, ...]:
    places = {function: place for place, function in enumerate(parsed.functions)}
    return tuple(_finding(parsed, finding, places) for finding in findings)


def _finding(parsed: ParsedFile, finding: Finding, places: dict[Function, int]) -> FindingResult:
    function = parsed.function_at(finding.span.start)
    return FindingResult(
        finding.rule,
        Range.of(parsed.snapshot, finding.span),
        finding.message,
        _notes(parsed, finding.related),
        fingerprints(parsed, finding),
        places[function] if function else None,
        finding.is_minor,
    )


def _notes(parsed: ParsedFile, related: Iterable[Related]) -> tuple[Note, ...]:
    return tuple(Note(Range.of(parsed.snapshot, each.span), each.message) for each in related)
