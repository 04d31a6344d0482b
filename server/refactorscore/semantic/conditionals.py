"""The branches of the `#if` directives in a function."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from refactorscore.syntax.directives import Directive
from refactorscore.syntax.parse import ParsedFile
from refactorscore.text.snapshot import Span

_DEFINED = re.compile(r"(!?) ?defined ?(?:\( ?(\w+) ?\)|\b(\w+))")
_OPERAND = re.compile(r"!?\w+(?:\([^()]*\))?")


class Branch(NamedTuple):
    span: Span
    """From its directive to the next one of the same `#if`."""
    whole: Span
    """From the `#if` to the end of the `#endif`."""
    tests: tuple[str, ...]
    """All of these hold where the branch is compiled."""


def branches_in(parsed: ParsedFile, span: Span) -> list[Branch] | None:
    """Outer ones first. None if an `#if` lies only partly in `span`."""
    first, last = (bisect_left(parsed.directives, at, key=lambda each: each.span.start) for at in span)
    opened: list[list[Directive]] = []
    branches = []
    for directive in parsed.directives[first:last]:
        if directive.name.startswith("if"):
            opened.append([directive])
        elif directive.name.startswith(("el", "endif")):
            if not opened:
                return None
            opened[-1].append(directive)
            if directive.name == "endif":
                branches += _branches(parsed, opened.pop())
    return None if opened else sorted(branches)


def _branches(parsed: ParsedFile, chain: Sequence[Directive]) -> list[Branch]:
    whole = Span(chain[0].span.start, chain[-1].span.end)
    failed: list[str] = []
    branches = []
    for directive, following in pairwise(chain):
        own = [] if directive.name == "else" else [_test(parsed, directive)]
        branches.append(Branch(Span(directive.span.start, following.span.start), whole, (*failed, *own)))
        failed += map(_negated, own)
    return branches


def _test(parsed: ParsedFile, directive: Directive) -> str:
    written = parsed.lexed.uncommented[slice(*directive.argument)].decode(errors="replace")
    text = " ".join(written.replace("\\\r\n", " ").replace("\\\n", " ").split())
    if directive.name.endswith("def"):
        return f"{'!' if directive.name.endswith('ndef') else ''}defined({text})"
    return text


def _negated(test: str) -> str:
    if not _OPERAND.fullmatch(test):
        return f"!({test})"
    return test[1:] if test.startswith("!") else "!" + test


def directive_for(branches: Sequence[Branch]) -> str:
    """One `#if` line that holds where all these branches are compiled."""
    tests = list(dict.fromkeys(test for each in branches for test in each.tests))
    if len(tests) > 1:
        return "#if " + " && ".join(f"({each})" if "||" in each or "?" in each else each for each in tests)
    match = _DEFINED.fullmatch(tests[0])
    return f"#if{'n' if match[1] else ''}def {match[2] or match[3]}" if match else f"#if {tests[0]}"
