"""`--format text`: for people, so its layout may change."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from refactorscore.analysis.grading.grade import Grade
from refactorscore.project.gates.conditions import CheckResult
from refactorscore.project.results import FileResult, ProjectResult, Range, Totals
from refactorscore.text.plurals import counted

_TOP = 10
_MOST_RANGES = 5
GRADE_COLOURS = {"A": "32", "B": "32", "C": "33", "D": "31", "F": "1;31"}
_BOLD, _DIM, _RED, _GREEN = "1", "2", "1;31", "32"
_APART = {"vendored": "Third-party code", "generated": "Generated code"}
# Control characters and changes of direction drive a terminal; `::` at the start and `##[` drive CI logs.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]|#(?=#\w*\[)")
_LEADING_COMMAND = re.compile(r"^(\s*):(?=:)")


def printable(text: str) -> str:
    """One line that shows the text and does nothing else."""
    return _UNSAFE.sub(lambda match: _escaped(ord(match[0])), text)


def _escaped(code: int) -> str:
    return f"\\x{code:02x}" if code <= 0xFF else f"\\u{code:04x}"


def as_page(lines: Iterable[str]) -> str:
    """A line that starts with a file's name must not become a command to a CI runner."""
    return "".join(_LEADING_COMMAND.sub(r"\1./:", line) + "\n" for line in lines)


def headline(outcome: CheckResult) -> str:
    result, own = outcome.result, outcome.result.totals()
    changed = "changed " * any(gate.name == "diff" for gate in outcome.gates)
    if not own.files:
        if result.files:
            return "Not graded: only third-party or generated code"
        return (
            "Not analysed: every file was skipped" if result.skipped else f"No {changed}C, C++ or Java files"
        )
    grade = f"Grade {own.grade}" if own.grade else _why_no_grade(outcome, own)
    findings = sum(len(file.analysis.findings) for file in result.files)
    noun = "new or worsened finding" if outcome.only_new else "finding"
    return f"{grade}: {_size(own, changed)}, {counted(findings, noun)}"


def _why_no_grade(outcome: CheckResult, own: Totals) -> str:
    if not outcome.has_model:
        return "Not graded (no model)"
    return "Nothing to grade (no functions)" if own.has_nothing_to_grade else "Not analysed"


def _size(totals: Totals, kind: str = "") -> str:
    return f"{counted(totals.files, kind + 'file')}, {counted(totals.lines, 'line')}"


def render_text(outcome: CheckResult, colour: bool = False) -> str:
    return _Page(outcome, colour).render()


class _Row(NamedTuple):
    grade: Grade
    sizes: tuple[str, ...]
    name: str


def _worst_first(rows: Iterable[_Row]) -> list[_Row]:
    return sorted(rows, key=lambda row: -row.grade.exact)


class _Page:
    def __init__(self, outcome: CheckResult, colour: bool) -> None:
        self._outcome = outcome
        self._result: ProjectResult = outcome.result
        self._own = outcome.result.of_origin("own")
        self._listed = outcome.result.listed_as_worst(outcome.lists_all)
        self._least_rank = 0 if outcome.lists_all else 1
        self._colour = colour

    def render(self) -> str:
        overview = not self._outcome.only_new
        sections = [
            list(self._summary()),
            self._section("Worst functions", self._worst_functions()),
            self._section("Worst files", self._worst_files() if overview else ()),
            self._section("Folders", self._folders() if overview else ()),
            self._section("Findings", self._findings(), indent=""),
            self._section(
                "Set aside as generated; `generated = false` in refactorscore.toml overrules that",
                self._generated(),
            ),
            self._section("Not analysed, because the code does not parse", self._unparsed()),
            self._section(
                "Skipped", (printable(f"{each.name}: {each.reason}") for each in self._result.skipped)
            ),
        ]
        # After a long list, the end is all that is on the screen.
        sections.append([*(self._recap() if sum(map(len, sections)) > 4 * _TOP else ()), *self._gates()])
        lines = "\n\n".join("\n".join(section) for section in sections if section).split("\n")
        return as_page(lines)

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self._colour else text

    def _section(self, title: str, lines: Iterable[str], indent: str = "  ") -> list[str]:
        body = [indent + line for line in lines]
        return [self._paint(title, _BOLD), *body] if body else []

    def _table(self, rows: Sequence[_Row]) -> Iterator[str]:
        """Names go last, where their length disturbs nothing."""
        widths = [max(map(len, column)) for column in zip(*(row.sizes for row in rows), strict=True)]
        for row in rows:
            grade = self._paint(f"{row.grade!s:7}", GRADE_COLOURS[row.grade.letter])
            sizes = "  ".join(map(str.rjust, row.sizes, widths))
            yield f"{grade}  {self._paint(sizes, _DIM)}  {printable(row.name)}"

    def _summary(self) -> Iterator[str]:
        yield self._paint(headline(self._outcome), _BOLD)
        for origin in ("vendored", "generated"):
            if (totals := self._result.totals(origin)).files:
                grade = f", graded apart: {totals.grade}," if totals.grade else ", left out:"
                yield f"{_APART[origin]}{grade} {_size(totals)}"

    def _worst_functions(self) -> Iterator[str]:
        rows = (
            _Row(
                each.grade,
                (
                    counted(each.end_line - each.start_line + 1, "line"),
                    f"complexity {each.cognitive_complexity:<3}",
                ),
                f"{each.qualified_name}  {file.source.name}:{each.name_range.start_line}",
            )
            for file in self._listed
            for each in file.analysis.functions
            if each.grade and each.grade.rank >= self._least_rank
        )
        return self._table(_worst_first(rows)[:_TOP])

    def _worst_files(self) -> Iterator[str]:
        rows = (
            _Row(file.analysis.grade, (counted(file.analysis.line_count, "line"),), file.source.name)
            for file in self._listed
            if file.analysis.grade and file.analysis.grade.rank >= self._least_rank and len(self._own) > 1
        )
        return self._table(_worst_first(rows)[:_TOP])

    def _folders(self) -> Iterator[str]:
        """The parts that the project splits into; the JSON has every level."""
        folders = self._result.folders()
        top = PurePosixPath(min(folders, key=lambda name: len(PurePosixPath(name).parts), default=""))
        rows = [
            _Row(totals.grade, (counted(totals.files, "file"), counted(totals.lines, "line")), f"{name}/")
            for name, totals in folders.items()
            if totals.grade and PurePosixPath(name).parent == top != PurePosixPath(name)
        ]
        return self._table(_worst_first(rows) if len(rows) > 1 else [])

    def _findings(self) -> Iterator[str]:
        hints: Counter[str] = Counter()
        # What fails a gate must be there to read.
        lists_hints = self._outcome.lists_all or self._outcome.only_new
        for file in self._own:
            for finding in file.analysis.findings:
                if (
                    finding.is_minor
                    and not lists_hints
                    and finding.rule not in file.source.settings.severities
                ):
                    hints[finding.rule] += 1
                    continue
                rule = self._paint(f"[{finding.rule}]", _DIM)
                yield f"{self._place(file, finding.range)} {printable(finding.message)} {rule}"
            for mistake in file.analysis.mistakes:
                yield f"{self._place(file, mistake.range)} warning: {printable(mistake.message)}"
        for rule, count in hints.items():
            yield self._paint(
                f"{counted(count, f'minor {rule} finding')} not listed; --all lists them.", _DIM
            )

    def _place(self, file: FileResult, where: Range) -> str:
        return self._paint(printable(f"{file.source.name}:{where.start_line}:{where.start_column}:"), _BOLD)

    def _generated(self) -> Iterator[str]:
        files = self._result.of_origin("generated")
        # A notice can be misread, and a path hardly, so those come first.
        for file in sorted(files, key=lambda each: not each.analysis.generator_notice)[: 2 * _TOP]:
            notice = file.analysis.generator_notice
            reason = f'it says "{notice}"' if notice else "by its path"
            yield printable(f"{file.source.name}: {reason}")
        if len(files) > 2 * _TOP:
            yield f"and {len(files) - 2 * _TOP:,} more, which --format json lists"

    def _unparsed(self) -> Iterator[str]:
        for file in self._own:
            spans = dict.fromkeys((each.start_line, each.end_line) for each in file.analysis.unparsed)
            ranges = [str(first) if first == last else f"{first}-{last}" for first, last in spans]
            if ranges:
                more = f" and {len(ranges) - _MOST_RANGES} more" * (len(ranges) > _MOST_RANGES)
                yield f"{printable(file.source.name)}:{', '.join(ranges[:_MOST_RANGES])}{more}"

    def _recap(self) -> Iterator[str]:
        yield self._paint(headline(self._outcome), _BOLD)
        rules = Counter(finding.rule for file in self._own for finding in file.analysis.findings)
        if rules:
            yield ", ".join(f"{count:,} {rule}" for rule, count in rules.most_common())
            yield self._paint("`refactorscore rule ID` explains a rule.", _DIM)

    def _gates(self) -> Iterator[str]:
        for gate in self._outcome.gates:
            verdict = (
                self._paint("Gate passed:", _GREEN) if gate.passed else self._paint("Gate failed:", _RED)
            )
            yield f"{verdict} {printable(gate.message)}"
