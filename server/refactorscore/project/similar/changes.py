"""Cuts refactoring commits into the pieces that a search returns."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from refactorscore.git.commits import Commit, list_edits, require
from refactorscore.git.diffs import FileDiff, Section, read_diffs
from refactorscore.project.paths import shown_path
from refactorscore.project.similar.terms import terms_of
from refactorscore.syntax.languages import language_of_name
from refactorscore.text.origin import is_generated, is_vendored

# Many projects, in C above all, seldom write the word "refactor".
_REFACTORING_SUBJECT = re.compile(
    r"\b(?:simplif|de-?dup|restructur|factor(?:ed|ing)? .*\bout\b"
    r"|(?:remov|reduc|avoid)\w* (?:code )?duplication"
    r"|(?:extract|split|move)\w* .*\b(?:function|method|helper|class)(?:e?s)?\b)",
    re.I,
)
_MOST_FILES = 50
_CONTEXT = 3
_FEWEST_TERMS = 12
_FEWEST_MOVED_LINES = 2
_SHORTEST_TELLING_LINE = 8
_LONGEST_DIFF = 200
_LONGEST_LINE = 400


@dataclass(frozen=True)
class Change:
    """One place that a commit rewrote."""

    commit: Commit
    path: str
    terms: set[str]
    """Of the code as it was before."""
    diff: str


def refactoring_commits(repository: Path) -> list[Commit]:
    commits = list_edits(repository, require(repository, "HEAD"))
    return [each for each in commits if each.is_refactoring or _REFACTORING_SUBJECT.search(each.subject)]


def read_changes(repository: Path, commits: Sequence[Commit]) -> Iterator[Change]:
    for diff in read_diffs(repository, commits, _MOST_FILES, _CONTEXT):
        if not is_vendored(diff.path) and not is_generated(diff.path):
            yield from _changes(diff)


def _changes(diff: FileDiff) -> Iterator[Change]:
    language = language_of_name(diff.path)
    if language is None:
        return
    added = [_telling(section.marked(b"+")) for section in diff.sections]
    for section in diff.sections:
        deleted = section.marked(b"-")
        terms, gone = terms_of(deleted, language), _telling(deleted)
        if len(terms) >= _FEWEST_TERMS:
            # An extraction makes sense only beside the place where its code went.
            shown = [
                other
                for other, lines in zip(diff.sections, added, strict=True)
                if other is section or len(lines & gone) >= max(_FEWEST_MOVED_LINES, len(gone) / 4)
            ]
            yield Change(diff.commit, shown_path(diff.path), terms, _text(shown, section))


def _telling(lines: Sequence[bytes]) -> set[bytes]:
    return {line for line in map(bytes.strip, lines) if len(line) >= _SHORTEST_TELLING_LINE}


def _text(sections: Sequence[Section], main: Section) -> str:
    room = _LONGEST_DIFF - len(main.lines)
    lines = []
    for section in sections:
        if section is main:
            lines += [section.header, *section.lines[:_LONGEST_DIFF]]
            lines += [b"\\ %d more lines" % -room] * (room < 0)
        elif len(section.lines) <= room:
            lines += [section.header, *section.lines]
            room -= len(section.lines)
    return "\n".join(line[:_LONGEST_LINE].rstrip(b"\r").decode(errors="replace") for line in lines)
