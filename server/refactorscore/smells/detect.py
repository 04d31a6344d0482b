"""Runs the enabled rules on one file."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from refactorscore.smells.classes import ClassView
from refactorscore.smells.file import FileView, SharedRun, SmellMemo
from refactorscore.smells.finding import Finding
from refactorscore.smells.registry import RULES
from refactorscore.smells.rule import Options, Rule
from refactorscore.symbols.index import TypeIndex
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Class, Function

_log = logging.getLogger(__name__)


def find_smells(
    parsed: ParsedFile,
    options: Mapping[str, Options],
    *,
    index: TypeIndex | None,
    is_test: bool,
    memo: SmellMemo | None = None,
    shared: Sequence[SharedRun] = (),
) -> list[Finding]:
    """The findings of the rules in `options`, in source order."""
    file = FileView(parsed, index, memo, shared)
    rules = [
        rule
        for rule in RULES.values()
        if rule.id in options and parsed.language in rule.languages and (rule.in_tests or not is_test)
    ]
    checks = _Checks(file, rules, options)
    findings = list(checks.of_functions())
    for rule in rules:
        findings += checks.run(rule, rule.check_file, file)
    if any(rule.check_class for rule in rules):
        findings += checks.of_classes()
    return sorted(findings, key=attrgetter("span", "rule"))


class _FunctionResult(NamedTuple):
    choices: int
    findings: tuple[Finding, ...]
    """With offsets from the function's start."""


class _ClassResult(NamedTuple):
    basis: tuple[object, ...]
    """All that it rests on, beside the class's first part."""
    findings: list[tuple[int, Finding]]
    """Each with the number of the part that its offsets count from."""
    open_rules: list[Rule]
    """Those that look beyond the class, and so must run each time."""


class _Checks:
    """Findings are kept with the function or class, so an edit costs only those that it touched."""

    def __init__(self, file: FileView, rules: Sequence[Rule], options: Mapping[str, Options]) -> None:
        self._file = file
        self._rules = rules
        self._class_rules = [rule for rule in rules if rule.check_class]
        self._options = options
        self._failed: set[str] = set()

    def run(
        self, rule: Rule, check: Callable[..., Iterable[Finding]] | None, *subject: object
    ) -> list[Finding]:
        try:
            return list(check(*subject, self._options[rule.id])) if check else []
        except Exception:
            if rule.id not in self._failed:
                _log.exception("The rule %s failed, so some of its findings are left out", rule.id)
            self._failed.add(rule.id)
            return []

    def _choices(self, rules: Sequence[Rule]) -> int:
        """Differs whenever these rules could find something else in the same code."""
        return hash(tuple((rule.id, repr(self._options[rule.id])) for rule in rules))

    def of_functions(self) -> Iterator[Finding]:
        rules = [rule for rule in self._rules if rule.check_function]
        choices = self._choices(rules)
        for function in self._file.functions:
            result = function.shape.facts.get(_FunctionResult)
            if result is None or result.choices != choices:
                body = self._file.body(function)
                found = (each for rule in rules for each in self.run(rule, rule.check_function, body))
                result = _FunctionResult(choices, tuple(each.shifted(-function.start) for each in found))
                function.shape.facts[_FunctionResult] = result
            for finding in result.findings:
                yield finding.shifted(function.start)

    def of_classes(self) -> Iterator[Finding]:
        """A class's parts are its definition and its C++ methods outside that. The first keeps the result."""
        choices = self._choices(self._class_rules)
        try:
            views = self._file.classes
        except Exception:
            _log.exception("The classes could not be read, so their findings are left out")
            return
        for view in views:
            definition = view.definition
            parts: Sequence[Class | Function] = (definition, *view.outside) if definition else view.outside
            basis: tuple[object, ...] = (choices,)
            if view.outside:
                basis += (not definition and view.source, [each.shape.key for each in view.outside])
            result = parts[0].shape.facts.get(_ClassResult)
            if result is None or result.basis != basis:
                result = _ClassResult(basis, [], [])
                yield from self._fill(result, view, parts)
                parts[0].shape.facts[_ClassResult] = result
            else:
                for rule in result.open_rules:
                    yield from self.run(rule, rule.check_class, view, self._file)
            for number, finding in result.findings:
                yield finding.shifted(parts[number].start)

    def _fill(
        self, result: _ClassResult, view: ClassView, parts: Sequence[Class | Function]
    ) -> Iterator[Finding]:
        """Yields the findings that cannot be kept."""
        for rule in () if view.has_error else self._class_rules:
            lookups = self._file.type_lookups
            found = self.run(rule, rule.check_class, view, self._file)
            numbers = [_part_holding(each, parts) for each in found]
            if self._file.type_lookups > lookups or -1 in numbers:
                result.open_rules.append(rule)
                yield from found
            else:
                result.findings.extend(
                    (number, each.shifted(-parts[number].start))
                    for number, each in zip(numbers, found, strict=True)
                )


def _part_holding(finding: Finding, parts: Sequence[Class | Function]) -> int:
    """-1 if no one part holds all its places."""
    spans = finding.span, *(each.span for each in finding.related)
    return next((number for number, part in enumerate(parts) if all(map(part.span.contains, spans))), -1)
