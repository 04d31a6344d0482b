"""Label functions that bug fixes changed, in CodeXGLUE's defect detection format."""

from __future__ import annotations

import argparse
import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from refactorscore.errors import UsageError
from refactorscore.git.commits import Commit, list_edits, require
from refactorscore.git.diffs import FileDiff, read_diffs
from refactorscore.git.objects import read_blobs
from refactorscore.git.process import GitError
from refactorscore.project.workspace.sources import parse_content
from refactorscore.text.files import UnreadableSourceError, write_atomically
from refactorscore.text.origin import is_vendored
from refactorscore_model.corpus import project_for
from refactorscore_model.dataset import SPLITS
from refactorscore_model.mining.miner import LARGEST_FILE

_FILE_NAMES = dict(zip(SPLITS, ("train", "valid", "test"), strict=True))
_MOST_FILES_PER_FIX = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repositories", nargs="+", metavar="REPOSITORY", help="a git folder or URL")
    parser.add_argument("--out", type=Path, required=True, help="for train.jsonl, valid.jsonl and test.jsonl")
    parser.add_argument(
        "--commits",
        type=int,
        default=300,
        metavar="N",
        help="fixes to read from each repository (default: 300)",
    )


def run(arguments: argparse.Namespace) -> int:
    """Each repository goes to one split, as in `mine`."""
    arguments.out.mkdir(parents=True, exist_ok=True)
    records: dict[str, list[dict[str, object]]] = {split: [] for split in SPLITS}
    seen: set[str] = set()
    for project in (project_for(source, None) for source in arguments.repositories):
        try:
            repository = project.repository(arguments.out / "clones")
            commits = list_edits(repository, require(repository, project.revision))
            fixes = sorted(
                (each for each in commits if each.is_fix and not each.is_refactoring),
                key=lambda each: each.id,
            )
            for commit, pair in _pairs(repository, fixes[: arguments.commits]):
                if seen.isdisjoint(pair):
                    seen.update(pair)
                    records[project.split] += (
                        {
                            "project": project.name,
                            "commit_id": commit.id,
                            "target": target,
                            "func": text,
                            "idx": len(seen) - 2 + target,
                        }
                        for target, text in enumerate(pair)
                    )
        except GitError as error:
            print(f"skipped {project.name}: {error}", file=sys.stderr)
    if not seen:
        raise UsageError("no bug fix that changed exactly one function was found")
    for split, name in _FILE_NAMES.items():
        write_atomically(arguments.out / f"{name}.jsonl", msgspec.json.Encoder().encode_lines(records[split]))
    counts = ", ".join(f"{len(records[split])} {name}" for split, name in _FILE_NAMES.items())
    print(f"{counts} functions are in {arguments.out}")
    return 0


def _pairs(repository: Path, fixes: Sequence[Commit]) -> Iterator[tuple[Commit, tuple[str, str]]]:
    diffs = [
        diff
        for diff in read_diffs(repository, fixes, _MOST_FILES_PER_FIX)
        if diff.old_size <= LARGEST_FILE and not is_vendored(diff.path)
    ]
    for diff, raw in zip(diffs, read_blobs(repository, [diff.old_blob for diff in diffs]), strict=True):
        if pair := _pair(diff, raw):
            yield diff.commit, pair


def _pair(diff: FileDiff, raw: bytes) -> tuple[str, str] | None:
    """An untouched function of the file, and the only one that the fix changed, both from before it."""
    try:
        parsed = parse_content(Path(diff.path).suffix, raw)
    except UnreadableSourceError:
        return None
    ends = (parsed.snapshot.offset(max(hunk.first_line, 0), len(raw)) for hunk in diff.hunks())
    fixed = {function for end in ends if (function := parsed.function_at(end))}
    if len(fixed) != 1:
        return None
    span = fixed.pop().span
    others = [each.span for each in parsed.functions if not each.span.overlaps(span)]
    return (parsed.text(random.Random(diff.old_blob).choice(others)), parsed.text(span)) if others else None
