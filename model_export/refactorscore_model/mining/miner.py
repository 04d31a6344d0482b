"""Turns one repository into data set shards."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from refactorscore.errors import UsageError
from refactorscore.git.commits import Commit, list_edits, require
from refactorscore.git.diffs import FileDiff, Hunk, read_diffs
from refactorscore.git.objects import read_blobs
from refactorscore.syntax.languages import language_of_name
from refactorscore.text.files import UnreadableSourceError, decode_source
from refactorscore.text.origin import is_generated, is_vendored
from refactorscore_model.corpus import Project
from refactorscore_model.dataset import SUFFIX, Example, Shard, ShardHeader, write_shard
from refactorscore_model.mining.labels import (
    deleted_lines,
    find_extractions,
    find_moves,
    may_hold_move,
    mechanical_lines,
    named,
)

COMMIT_LIMITS = {"refactor": 800, "hinted": 3000, "other": 10000}
MOST_FILES_PER_COMMIT = 20
LARGEST_FILE = 400_000
MOST_VERSIONS_PER_PATH = 12
_COMMITS_PER_PROCESS = 400
# Nine in ten extractions change their file's size by this many bytes.
_LEAST_SIZE_CHANGE = 150
_MOST_BYTES_PER_CANDIDATE = 100_000
_HINT = re.compile(
    r"extract|split|helper|duplicat|dedup|simplif|factor|reuse|common code|into a \w* ?(?:func|method)", re.I
)


@dataclass(frozen=True)
class MiningOptions:
    output: Path
    most_commits: Mapping[str, int]
    """For each group of commits: refactor, hinted and other."""
    excluded_commits: frozenset[str]
    quick: bool = False
    """Look for extractions only in the commits whose file sizes promise the most for the time."""


def group_of(commit: Commit) -> str:
    if commit.is_refactoring:
        return "refactor"
    return "hinted" if _HINT.search(commit.message) else "other"


def mine_project(project: Project, options: MiningOptions) -> int:
    """Returns the number of examples. Shards that are already complete are kept."""
    repository = project.repository(clones=options.output / "clones")
    revision = require(repository, project.revision)
    groups: dict[str, list[Commit]] = {group: [] for group in options.most_commits}
    # Ordered by id, any prefix is a fair and repeatable sample of the history.
    for commit in sorted(list_edits(repository, revision), key=lambda commit: commit.id):
        if commit.id not in options.excluded_commits:
            groups[group_of(commit)].append(commit)
    if options.quick:
        # Those beyond the limit for the refactor label are still the likeliest to hold an extraction.
        groups["hinted"] = groups["refactor"][options.most_commits["refactor"] :] + groups["hinted"]
    total = 0
    for group, limit in options.most_commits.items():
        commits = groups[group][:limit]
        if not commits:
            continue
        path = options.output / f"{project.file_stem}.{group}{SUFFIX}"
        described = repr((project.split, [commit.id for commit in commits])) + "quick" * options.quick
        selection = hashlib.sha256(described.encode()).hexdigest()
        with suppress(UsageError):
            if (header := Shard.open(path).header).selection == selection:
                total += header.examples
                continue
        examples = list(_mine_commits(repository, commits, group == "refactor", options.quick))
        header = ShardHeader(
            project.name, project.split, revision, group, len(commits), selection, len(examples)
        )
        write_shard(path, header, examples)
        total += len(examples)
    return total


def _is_promising(sizes: list[tuple[int, int]]) -> bool:
    """A diff costs time by the bytes of all the commit's files."""
    candidates = sum(abs(new - old) >= _LEAST_SIZE_CHANGE for old, new in sizes)
    return sum(old for old, _ in sizes) < candidates * _MOST_BYTES_PER_CANDIDATE


def _mine_commits(
    repository: Path, commits: Sequence[Commit], label_deletions: bool, quick: bool
) -> Iterator[Example]:
    versions: Counter[str] = Counter()
    if not label_deletions:
        # Neighbours in time share delta bases, which git then keeps unpacked.
        commits = sorted(commits, key=lambda commit: -commit.time)
    for first in range(0, len(commits), _COMMITS_PER_PROCESS):
        candidates = []
        for diff in read_diffs(
            repository,
            commits[first : first + _COMMITS_PER_PROCESS],
            MOST_FILES_PER_COMMIT,
            wants_sizes=_is_promising if quick and not label_deletions else bool,
            wants_patch=bool if label_deletions else may_hold_move,
        ):
            if diff.old_size > LARGEST_FILE or is_vendored(diff.path):
                continue
            hunks = diff.hunks()
            # One much-refactored file must not stand for its whole project.
            has_room = label_deletions and versions[diff.path] < MOST_VERSIONS_PER_PATH
            deleted = deleted_lines(hunks) if has_room else []
            versions[diff.path] += bool(deleted)
            if deleted or find_moves(hunks):
                candidates.append((diff, hunks, deleted))
        blobs = read_blobs(repository, [candidate[0].old_blob for candidate in candidates])
        for candidate, raw in zip(candidates, blobs, strict=True):
            if example := _example(raw, *candidate):
                yield example


def _example(raw: bytes, diff: FileDiff, hunks: list[Hunk], deleted: list[int]) -> Example | None:
    try:
        before = decode_source(raw).snapshot
    except UnreadableSourceError:
        return None
    language = language_of_name(diff.path)
    git_counts_lines_alike = raw.count(b"\r") == raw.count(b"\r\n")
    if not language or not git_counts_lines_alike or is_generated(diff.path, before.data):
        return None
    mostly_rewritten = 2 * len(deleted_lines(hunks)) > sum(map(bool, map(bytes.strip, raw.split(b"\n"))))
    extractions = find_extractions(before, language, hunks)
    if mostly_rewritten or not (deleted or extractions):
        return None
    return Example(
        diff.commit.id,
        diff.commit.time,
        diff.path,
        language,
        refactor=deleted,
        extract=[line for move in extractions for line in move.lines],
        text=before.data.decode(),
        mechanical=mechanical_lines(hunks) if deleted else [],
        extractions=named(extractions, hunks),
    )
