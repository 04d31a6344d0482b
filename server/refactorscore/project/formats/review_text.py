"""A review for people: `--format text` and `--format markdown`. The layout of both may change."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from refactorscore.analysis.settings import Severity
from refactorscore.project.formats.text import as_page, printable
from refactorscore.project.review.results import CLEAN, NewFinding, NotAnalysed, Review, UnitChange
from refactorscore.text.plurals import counted

_MOST_FAILURES, _MOST_OTHERS = 25, 5
"""Of each section in Markdown, so that a comment stays short and within a host's limit on size."""
_LONGEST_CODE = 300
_VERDICT_COLOURS = {"passed": "1;32", "failed": "1;31", "nothing-checked": "1;33"}
_Quote = Callable[[str], str]
"""Makes a name, a path or other text of the repository safe to show."""


class _Item(NamedTuple):
    text: str
    reason: str | None = None
    fix: str | None = None


class _Section(NamedTuple):
    title: str
    items: list[_Item]
    is_folded: bool = False


def is_concern(change: UnitChange) -> bool:
    """Worth a remark, though it passes."""
    if change.is_test or change.direction not in ("new", "worse"):
        return False
    grade = change.latest.grade
    return grade.rank > 1 or (change.before is not None and change.before.grade.rank < grade.rank)


def worth_telling(review: Review) -> list[NewFinding]:
    """Leaves out hints, and advice that leads to a clean-up which is listed already."""
    listed = [each.latest for each in review.changes if each.fix and (each.decay or is_concern(each))]
    fixes = {(each.file, each.name) for each in listed}
    return [
        each
        for each in review.findings
        if each.fails
        or not (
            each.severity is Severity.HINT
            or (each.fix.endswith(CLEAN) and (each.file, each.finding.fingerprint.scope) in fixes)
        )
    ]


def grades_of(change: UnitChange) -> str:
    grade = change.latest.grade
    if change.direction in ("better", "worse") and change.before:
        return f"{change.before.grade} to {grade}"
    return f"removed, was {grade}" if change.direction == "removed" else f"{change.direction}, {grade}"


def _sections(review: Review, quote: _Quote, sentence: _Quote) -> Iterator[_Section]:
    def changes(wanted: Callable[[UnitChange], object]) -> list[_Item]:
        return [_change(each, quote) for each in review.changes if wanted(each)]

    def findings(fails: bool) -> list[_Item]:
        return [_finding(each, quote, sentence) for each in worth_telling(review) if each.fails == fails]

    failing = [
        each._replace(reason=each.reason and sentence(each.reason))
        for each in changes(lambda each: each.decay)
    ]
    sections = (
        _Section("To fix", failing + findings(fails=True)),
        _Section("Better", changes(lambda each: each.direction in ("better", "removed"))),
        _Section("Extracted", changes(lambda each: each.direction == "extracted" and not each.decay)),
        _Section("Worse, within the limits", changes(lambda each: is_concern(each) and not each.decay)),
        _Section("Not analysed", [_gap(each, quote, sentence) for each in review.not_analysed]),
        _Section("Advice", findings(fails=False), is_folded=True),
    )
    return (each for each in sections if each.items)


def _change(change: UnitChange, quote: _Quote) -> _Item:
    version, before = change.latest, change.before
    place = f"{version.path}:{version.range.start_line}" if change.after else version.path
    text = (
        f"{'class ' * (change.kind == 'class')}{quote(version.name)} in {quote(place)}: {grades_of(change)}"
    )
    if before and change.direction == "extracted":
        text += f", from {quote(before.name)}"
    elif before and (before.name, before.path) != (version.name, version.path):
        text += f", was {quote(before.name if before.name != version.name else before.path)}"
    return _Item(f"{text}{'; ' * bool(change.detail)}{change.detail}", change.decay, change.fix)


def _finding(new: NewFinding, quote: _Quote, sentence: _Quote) -> _Item:
    finding = new.finding
    text = f"{quote(f'{new.path}:{finding.range.start_line}')}: {sentence(finding.message)} ({finding.rule})"
    return _Item(text, fix=new.fix if new.fails else None)


def _gap(gap: NotAnalysed, quote: _Quote, sentence: _Quote) -> _Item:
    return _Item(
        f"{quote(f'{gap.path}:{gap.range.start_line}' if gap.range else gap.path)}: {sentence(gap.reason)}"
    )


def render_review_text(review: Review, colour: bool = False) -> str:
    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    lines = []
    for section in _sections(review, printable, printable):
        lines.append(paint(section.title, "1"))
        shown = section.items[: 2 * _MOST_OTHERS] if section.is_folded else section.items
        for item in shown:
            lines.append(f"  {item.text}")
            lines += (
                f"    {each}" for each in (item.reason, item.fix and paint(printable(item.fix), "2")) if each
            )
        if rest := len(section.items) - len(shown):
            lines.append(f"  and {rest:,} more, which --format json lists")
        lines.append("")
    return as_page([*lines, paint(review.summary, _VERDICT_COLOURS[review.verdict])])


def render_review_markdown(review: Review) -> str:
    verdict, _, rest = review.summary.partition(":")
    lines = [f"**{verdict}:**{rest}"]
    for section in _sections(review, _code, _sentence):
        shown = section.items[: _MOST_FAILURES if section.title == "To fix" else _MOST_OTHERS]
        items = [_bullet(item) for item in shown]
        if more := len(section.items) - len(shown):
            items.append(f"- and {more:,} more")
        if section.is_folded:
            summary = f"{section.title}: {counted(len(section.items), 'new finding')}"
            lines += ["", f"<details><summary>{summary}</summary>", "", *items, "", "</details>"]
        else:
            lines += ["", f"#### {section.title}", "", *items]
    return as_page(lines)


def _bullet(item: _Item) -> str:
    parts = (
        item.text + "." * (not item.text.endswith(")")),
        item.reason,
        item.fix and f"Try {_code(item.fix)}.",
    )
    return f"- {' '.join(filter(None, parts))}"


def _code(text: str) -> str:
    """In a code span nothing is a link, a tag, a mention or an emoji."""
    text = printable(text if len(text) <= _LONGEST_CODE else f"{text[:_LONGEST_CODE]}...")
    fence = "`" * (max(map(len, re.findall(r"`+", text)), default=0) + 1)
    padding = " " * ("`" in text)
    return f"{fence}{padding}{text or ' '}{padding}{fence}"


def _sentence(message: str) -> str:
    """A message quotes names between backticks, but a name may hold one. So every odd word is code too."""
    parts = re.findall(r"`[^`]+`|\s+|[^\s`]+|`", message)
    words = (
        part
        if re.fullmatch(r" +|\(?[A-Za-z0-9][A-Za-z0-9'-]*(?:[.,]\d+)*%?\)?[.,:;]?|[.,:;()]+", part)
        else _code(part.removeprefix("`").removesuffix("`") or part)
        for part in parts
    )
    # Two spans that touched would share their backticks.
    text = ""
    for word in words:
        text += " " * (text.endswith("`") and word.startswith("`")) + word
    return text
