"""Identifies functions and findings without line numbers, layout or comments."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass

from refactorscore.analysis.rules import ALL_RULES, REFACTOR_PRONE
from refactorscore.smells.finding import Finding
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.statements import statement_at
from refactorscore.syntax.units import Class, Function
from refactorscore.text.snapshot import Span

_RULES_ABOUT_A_WORD = ("magic-number", "long-identifier")
_CLASS_RULES_ABOUT_A_METHOD = ("feature-envy", "rebellious-hierarchy")
_RULE_ABOUT_A_FILE = "duplicated-code"
MOST_LISTED = 6
"""A finding lists no more magic numbers than this, though its function may have more."""
_LONGEST_SUBJECT = 80
_LONGEST_STATEMENT = 2000
_WORD_GAP = re.compile(rb"(?<=\w)\s+(?=\w)")


@dataclass(frozen=True, slots=True, order=True)
class Fingerprint:
    """Baselines store these, so a change to how they are made needs a new baseline version."""

    scope: str
    """The qualified name of the function or class; empty for a finding about neither."""
    rule: str
    subject: str
    """The number or name, for a rule that is about one."""
    code: str
    """A digest of the statement or, for a finding about a whole function or class, of its body."""
    value: float


def text_digest(parsed: ParsedFile, span: Span) -> str:
    return digest(squeezed(parsed.lexed.uncommented[span.start : span.end]))


def squeezed(code: bytes) -> bytes:
    """Without white space, but for a mark between two words."""
    return _WORD_GAP.sub(b"\0", code).translate(None, b" \t\r\n\f\v")


def digest(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:10]


def unit_at(parsed: ParsedFile, offset: int) -> Function | Class | None:
    """The innermost function or class."""
    function, owner = parsed.function_at(offset), parsed.class_at(offset)
    return owner if not function or (owner and owner.span.start > function.span.start) else function


def fingerprints(parsed: ParsedFile, finding: Finding) -> tuple[Fingerprint, ...]:
    """One finding lists all of a function's magic numbers, but each is accepted or fixed by itself."""
    further = finding.related if finding.rule in _RULES_ABOUT_A_WORD else ()
    parts = (finding, *(finding._replace(span=each.span) for each in further))
    return tuple(_fingerprint(parsed, each) for each in parts)


def _fingerprint(parsed: ParsedFile, finding: Finding) -> Fingerprint:
    unit = unit_at(parsed, finding.span.start)
    scope = unit.qualified_name if unit else ""
    if isinstance(unit, Function) and _is_about_a_class(finding.rule):
        # A C++ class that is defined elsewhere is reported at whichever of its methods comes first.
        scope = scope.removesuffix(f"::{unit.name}")
        code = digest(scope.encode())
    elif unit and (finding.rule == REFACTOR_PRONE.id or finding.span == unit.name_span):
        code = text_digest(parsed, unit.body_span)
    elif finding.rule == _RULE_ABOUT_A_FILE:
        # It stands at whichever copy comes first.
        copies = (finding.span, *(each.span for each in finding.related))
        scope, code = "", min(_statement_digest(parsed, each) for each in copies)
    else:
        code = _statement_digest(parsed, finding.span)
    subject = parsed.text(finding.span)[:_LONGEST_SUBJECT] if finding.rule in _RULES_ABOUT_A_WORD else ""
    return Fingerprint(scope, finding.rule, subject, code, float(finding.value))


def _statement_digest(parsed: ParsedFile, span: Span) -> str:
    statement = statement_at(parsed, span.start) or span
    # A table of numbers is one statement, and hashing it for each would take quadratic time.
    return text_digest(parsed, statement if statement.end - statement.start <= _LONGEST_STATEMENT else span)


def _is_about_a_class(rule_id: str) -> bool:
    rule = ALL_RULES[rule_id]
    return bool(rule.check_class) and not rule.check_function and rule_id not in _CLASS_RULES_ABOUT_A_METHOD
