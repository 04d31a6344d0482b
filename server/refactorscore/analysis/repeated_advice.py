"""Keeps the three rules about a function's size from all saying "Extract Function"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from refactorscore.smells.finding import Finding
from refactorscore.smells.rules import complex_method, deep_nesting, long_method
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function

_ENDINGS = {
    complex_method.RULE.id: (complex_method.ADVICE, ""),
    long_method.RULE.id: (long_method.ADVICE, ""),
    deep_nesting.RULE.id: (deep_nesting.ADVICE, "."),
}
"""Each rule's advice, and what stands in for it. The first of these on a function keeps its own."""


def advised_once(parsed: ParsedFile, findings: Sequence[Finding]) -> Iterator[Finding]:
    functions = {each: parsed.function_at(each.span.start) for each in findings if each.rule in _ENDINGS}
    advisers: dict[Function | None, Finding] = {}
    # A minor finding may be hidden, so its advice cannot stand for that of another.
    for finding in sorted(functions, key=lambda each: (each.is_minor, list(_ENDINGS).index(each.rule))):
        advisers.setdefault(functions[finding], finding)
    for finding in findings:
        if finding.rule in _ENDINGS and advisers[functions[finding]] != finding:
            advice, ending = _ENDINGS[finding.rule]
            finding = finding._replace(message=finding.message.removesuffix(advice) + ending)
        yield finding
