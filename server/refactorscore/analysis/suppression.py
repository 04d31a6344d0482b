"""`refactorscore: ignore[rule, …]` and `refactorscore: ignore-file` comments."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import attrgetter

from refactorscore.analysis.config_format import suggestion
from refactorscore.analysis.rules import ALL_RULES, DECAY, REFACTOR_PRONE
from refactorscore.smells.finding import Finding, Related
from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import SUPPRESSION_MARK
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.statements import statement_after, statement_at
from refactorscore.text.snapshot import Edit, Span

_DIRECTIVE = re.compile(
    SUPPRESSION_MARK.pattern + rb"(?P<file>-file)?(?![\w-])(?:[ \t]*\[(?P<rules>[^\]\r\n]*)(?P<closed>\])?)?"
)
_DOC_COMMENT = re.compile(rb"/\*[*!]|//[/!]")


@dataclass(frozen=True)
class Suppression:
    comment: Span
    covers: Span
    rules: tuple[str, ...] | None
    """None stands for every rule."""

    def hides(self, finding: Finding) -> bool:
        if self.rules is not None and finding.rule not in self.rules:
            return False
        # The model's span can start a statement earlier after any edit nearby.
        if finding.rule == REFACTOR_PRONE.id:
            return self.covers.overlaps(finding.span)
        return self.covers.start <= finding.span.start < self.covers.end

    def mistakes(self) -> Iterator[Related]:
        if self.rules == ():
            yield Related(
                self.comment, "This comment hides nothing. Write `ignore[rule, …]`, or `ignore` alone."
            )
        for rule in self.rules or ():
            if rule not in ALL_RULES and rule != DECAY.id:
                yield Related(self.comment, f"There is no rule {rule!r}{suggestion(rule, ALL_RULES) or '.'}")


def find_suppressions(parsed: ParsedFile) -> list[Suppression]:
    found = []
    # A plain search is twice as fast as a pattern's, and most files have none.
    first = parsed.lexed.source.find(b"refactorscore:")
    for match in _DIRECTIVE.finditer(parsed.lexed.source, first) if first >= 0 else ():
        if not parsed.lexed.uncommented[match.start() : match.end()].isspace():
            continue
        rules = None
        if match["rules"] is not None:
            listed = match["rules"].decode().lower().replace(",", " ").split()
            rules = tuple(listed) if match["closed"] else ()
        covers = Span(0, len(parsed.snapshot.data)) if match["file"] else _covered(parsed, match.start())
        found.append(Suppression(Span(*match.span()), covers, rules))
    return found


def unsuppressed(findings: list[Finding], suppressions: Sequence[Suppression]) -> list[Finding]:
    if not suppressions:
        return findings
    findings = sorted(findings, key=attrgetter("span"))
    furthest_ends = list(accumulate((each.span.end for each in findings), max))
    hidden: set[int] = set()
    for suppression in suppressions:
        first = bisect_left(furthest_ends, suppression.covers.start)
        end = bisect_left(findings, suppression.covers.end, key=attrgetter("span.start"))
        hidden.update(place for place in range(first, end) if suppression.hides(findings[place]))
    return [each for place, each in enumerate(findings) if place not in hidden]


def _covered(parsed: ParsedFile, comment: int) -> Span:
    """A comment at the end of a line covers that line's statement; any other, the statement that follows."""
    line = parsed.snapshot.line_span(parsed.snapshot.line_of(comment))
    code_before = parsed.lexed.uncommented[line.start : comment].lstrip()
    if code_before and parsed.lexed.uncommented[comment : line.end].isspace():
        statement = statement_at(parsed, comment - len(code_before)) or line
    else:
        statement = statement_after(parsed, comment) or statement_at(parsed, comment) or line
    return Span(min(statement.start, line.start), max(statement.end, line.end))


def suppression_edit(parsed: ParsedFile, finding: Finding) -> Edit:
    """Names the rule in a comment above the finding's statement, which it adds if there is none.

    For the model, whose spans move, that is the comment above its function.
    """
    snapshot, offset = parsed.snapshot, finding.span.start
    function = parsed.function_at(offset) if finding.rule == REFACTOR_PRONE.id else None
    start = (function.span if function else statement_at(parsed, offset) or finding.span).start
    lead = _start_of_comments_above(parsed, start)
    for directive in _DIRECTIVE.finditer(parsed.lexed.source, lead, start):
        if directive["closed"] and directive["rules"].strip() and not directive["file"]:
            end = directive.start("rules") + len(directive["rules"].rstrip(b", \t"))
            return Edit(Span(end, end), f", {finding.rule}")
    # Between a doc comment and its declaration, it would part them for Doxygen and for the reader.
    is_declaration = any(each.span.start == start for each in parsed.units)
    start = lead if is_declaration or _DOC_COMMENT.match(snapshot.data, lead) else start
    line_start = snapshot.line_starts[snapshot.line_of(start)]
    text = f"refactorscore: ignore[{finding.rule}]"
    before = snapshot.data[line_start:start]
    continues_line = snapshot.data[:line_start].rstrip(b"\r\n").endswith(b"\\")
    if before.strip() or continues_line:
        return Edit(Span(start, start), f"/* {text} */ ")
    # C89 has no line comments.
    comment = f"/* {text} */" if parsed.language is Language.C else f"// {text}"
    return Edit(Span(line_start, line_start), before.decode() + comment + snapshot.newline)


def _start_of_comments_above(parsed: ParsedFile, start: int) -> int:
    """Of those that lead up to `start` with no blank line, and that end no earlier line of code."""
    source, comments = parsed.lexed.source, parsed.lexed.comments
    lead = start
    for comment in reversed(comments[: bisect_left(comments, (start, start))]):
        gap = source[comment.end : lead]
        line_start = source.rfind(b"\n", 0, comment.start) + 1
        ends_code = b"\n" in gap and parsed.lexed.uncommented[line_start : comment.start].strip()
        if gap.strip() or gap.count(b"\n") > 1 or ends_code:
            break
        lead = comment.start
    return lead
