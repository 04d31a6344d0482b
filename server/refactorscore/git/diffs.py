"""What commits changed in source files, ignoring whitespace."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from refactorscore.git.commits import Commit
from refactorscore.git.objects import blob_sizes
from refactorscore.git.process import as_lines, git
from refactorscore.syntax.languages import SOURCE_SUFFIXES, language_of_name

_COMMIT_LINE = re.compile(rb"^([0-9a-f]{40,64})$", re.M)
_BLOBS = re.compile(rb"\nindex ([0-9a-f]+)\.\.([0-9a-f]+)")
_NEW_PATH = re.compile(rb'\n\+\+\+ (?:"b/(.*)"|b/([^\t\n]*))')
_PATHSPECS = [f":(icase)*{suffix}" for suffix in SOURCE_SUFFIXES]
_PATCH = ("-p", "-w", "--full-index", "--no-ext-diff", "--no-textconv", "--ignore-submodules")


@dataclass(frozen=True)
class Hunk:
    """One run of changed lines."""

    first_line: int
    """Of the deleted lines, from 0."""
    deleted: list[bytes]
    added: list[bytes]
    before: Sequence[bytes] = ()
    after: Sequence[bytes] = ()
    """Unchanged lines on either side, as far as the diff shows them."""


@dataclass(frozen=True)
class Section:
    """A part of a unified diff."""

    header: bytes
    """Its `@@` line."""
    lines: list[bytes]
    """Each starts with a space, a minus or a plus."""

    def marked(self, mark: bytes) -> list[bytes]:
        return _marked(self.lines, mark)

    def hunks(self) -> Iterator[Hunk]:
        line = int(self.header.split()[1][1:].partition(b",")[0]) - 1
        runs = [list(run) for _, run in groupby(self.lines, lambda each: each.startswith(b" "))]
        for before, run, after in zip([[], *runs], runs, [*runs[1:], []], strict=False):
            deleted, added, unchanged = (_marked(run, mark) for mark in (b"-", b"+", b" "))
            if not unchanged:
                yield Hunk(line, deleted, added, _marked(before, b" "), _marked(after, b" "))
            line += len(deleted) + len(unchanged)


@dataclass(frozen=True)
class FileDiff:
    commit: Commit
    path: str
    """After the commit."""
    old_blob: str
    old_size: int
    sections: list[Section]

    def hunks(self) -> list[Hunk]:
        return [hunk for section in self.sections for hunk in section.hunks()]


def read_diffs(
    repository: Path,
    commits: Sequence[Commit],
    most_files: int,
    context: int = 0,
    new_files: bool = False,
    *,
    wants_sizes: Callable[[list[tuple[int, int]]], bool] = bool,
    wants_patch: Callable[[bytes], bool] = bool,
) -> Iterator[FileDiff]:
    """In the order of `commits`, whose diffs must fit in memory together.

    Leaves out commits of more than `most_files` files, and those whose blobs the repository lacks.
    Added and renamed files count only with `new_files`. To save time, `wants_sizes` may turn down a commit
    by the old and new sizes of its source files, and `wants_patch` one file's patch before it is parsed.
    """
    blobs = _source_blobs(repository, commits, most_files, "AMD" if new_files else "M")
    needed = {
        commit: {blob for pair in pairs for blob in pair if blob.strip("0")}
        for commit, pairs in blobs.items()
    }
    sizes = blob_sizes(repository, set().union(*needed.values()))
    readable = {
        each.id: each
        for each in commits
        # One missing blob would end the whole stream.
        if needed.get(each.id)
        and needed[each.id] <= sizes.keys()
        and wants_sizes([(sizes.get(old, 0), sizes.get(new, 0)) for old, new in blobs[each.id]])
    }
    kinds = ("-M", "--diff-filter=AMR") if new_files else ("--no-renames", "--diff-filter=M")
    arguments = ("diff-tree", "--stdin", *_PATCH, f"-U{context}", *kinds, "--", *_PATHSPECS)
    patch = git(repository, *arguments, stdin=as_lines(readable), variables={"GIT_LITERAL_PATHSPECS": "0"})
    parts = _COMMIT_LINE.split(patch)
    for commit, text in zip(parts[1::2], parts[2::2], strict=True):
        for file in filter(wants_patch, text.split(b"\ndiff --git ")[1:]):
            head = file.partition(b"\n@@ ")[0]
            ids, path = _BLOBS.search(head), _NEW_PATH.search(head)
            if ids and path and b" 120000\n" not in head:
                name = path[2] or path[1].decode("unicode_escape").encode("latin-1")
                old = ids[1].decode()
                yield FileDiff(
                    readable[commit.decode()], os.fsdecode(name), old, sizes.get(old, 0), parse_sections(file)
                )


def parse_sections(patch: bytes) -> list[Section]:
    """Of one file's diff."""
    parts = (part.split(b"\n") for part in patch.split(b"\n@@ ")[1:])
    return [
        Section(b"@@ " + header, [line for line in lines if line.startswith((b" ", b"-", b"+"))])
        for header, *lines in parts
    ]


def _source_blobs(
    repository: Path, commits: Sequence[Commit], most_files: int, statuses: str
) -> dict[str, list[list[str]]]:
    """The old and new blob of each source file, for each small enough commit."""
    ids = as_lines(commit.id for commit in commits)
    output = git(repository, "diff-tree", "--stdin", "-r", "-z", "--no-renames", stdin=ids)
    fields = iter(os.fsdecode(output).split("\0")[:-1])
    changes: dict[str, list[list[str]]] = {}
    current: list[list[str]] = []
    for field in fields:
        if field.startswith(":"):
            *_, old, new, status = field.split()
            current.append([old, new] if language_of_name(next(fields)) and status in statuses else [])
        else:
            current = changes.setdefault(field, [])
    return {
        commit: [blobs for blobs in files if blobs]
        for commit, files in changes.items()
        if len(files) <= most_files
    }


def _marked(lines: Sequence[bytes], mark: bytes) -> list[bytes]:
    return [line[1:] for line in lines if line.startswith(mark)]
