"""Replays real commits and seeded edits through `review`, and through `check --diff` for comparison.

python benchmarks/review_replay.py REPOSITORY... --mined DATA --output rows.jsonl

A repository is a git folder named OWNER+NAME. DATA is the output of `refactorscore-model mine`, which names
the commits that extracted a function. The output has one row for each case.
"""

from __future__ import annotations

import argparse
import gzip
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import chdir
from pathlib import Path
from random import Random
from typing import Any

from review_seeds import seeds_for

from refactorscore.api.checks import open_change, open_checker
from refactorscore.api.reviews import review
from refactorscore.git.commits import Commit, list_edits
from refactorscore.git.process import git
from refactorscore.project.checker import Checker
from refactorscore.project.formats.review_json import review_document
from refactorscore.project.workspace.discovery import discover
from refactorscore.syntax.languages import SOURCE_SUFFIXES, language_of_name
from refactorscore.text.origin import is_test, is_vendored

Row = dict[str, Any]
_MOST_FILES = 30
"""Larger commits are left out, for time, and counted."""
_MANY_LINES = 40
_TIMED_EVERY = 10
_SUBJECTS = {
    "says that it reformats": re.compile(r"\b(?:reformat|clang.format|white.?space|(?:re-?)?indent)", re.I),
    "says that it renames": re.compile(r"^(?:\S+: )?renamed?\b", re.I),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--mined", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--commits", type=int, default=50, help="the latest of each project to replay")
    parser.add_argument("--drawn", type=int, default=30, help="the same, drawn from those that add much")
    parser.add_argument("--extractions", type=int, default=15, help="the same, of those that extract")
    parser.add_argument("--by-subject", type=int, default=3, help="the same, of reformats and of renames")
    parser.add_argument("--seeded-files", type=int, default=4)
    parser.add_argument("--clang-format", default="clang-format")
    arguments = parser.parse_args()
    if not shutil.which(arguments.clang_format):
        parser.error("clang-format 15 or later is needed")
    rows = []
    with open_checker() as checker, arguments.output.open("w") as output:
        for repository in arguments.repositories:
            for row in _replay(repository, checker, arguments):
                rows.append({"project": repository.name, **row})
                print(json.dumps(rows[-1]), file=output, flush=True)
    _summarise(rows)


def _replay(repository: Path, checker: Checker, arguments: argparse.Namespace) -> Iterator[Row]:
    revision, extractions = _mined(arguments.mined, repository.name)
    with tempfile.TemporaryDirectory() as folder:
        top = Path(folder)
        options = ("-q", "--shared", "--no-checkout")
        git(top, "clone", *options, str(repository.absolute()), ".", variables={"GIT_ALLOW_PROTOCOL": "file"})
        # Checking out only the source files saves time.
        git(top, "sparse-checkout", "set", "--no-cone", *(f"*{each}" for each in SOURCE_SUFFIXES))
        commits = list_edits(top, revision)
        with chdir(top):
            yield from _commits("ordinary", commits, arguments.commits, checker)
            shuffled = Random(0).sample(commits, len(commits))
            yield from _commits("adds much", filter(_adds_much, shuffled), arguments.drawn, checker)
            for kind, extracting in extractions.items():
                chosen = [each for each in commits if each.id in extracting]
                yield from _commits(kind, chosen, arguments.extractions, checker)
            for kind, words in _SUBJECTS.items():
                chosen = [each for each in commits if words.search(each.subject)]
                yield from _commits(kind, chosen, arguments.by_subject, checker)
            git(top, "checkout", "-qf", revision)
            yield from _seeded(checker, arguments.seeded_files, arguments.clang_format)


def _mined(folder: Path, project: str) -> tuple[str, dict[str, set[str]]]:
    """The mined revision, and the commits that extract. Those whose message says nothing of it are apart."""
    revision = ""
    commits: dict[str, set[str]] = defaultdict(set)
    for path in sorted(folder.glob(f"*{project}.*.jsonl.gz")):
        with gzip.open(path, "rt") as lines:
            head, *examples = map(json.loads, lines)
        revision = head["revision"]
        kind = "extraction among other work" if path.name.endswith(".other.jsonl.gz") else "extraction"
        commits[kind].update(each["commit"] for each in examples if each["extract"])
    if not revision:
        sys.exit(f"{folder} has no mined data of {project}")
    return revision, commits


def _adds_much(commit: Commit) -> bool:
    """To one file that is no test. Such commits fail more often, so they supply failures to read."""
    listed = git(Path(), "diff-tree", "-r", "-z", "--numstat", f"{commit.id}^", commit.id)
    return any(
        int(added) - int(removed) >= _MANY_LINES and language_of_name(name) and not is_test(name)
        for added, removed, name in re.findall(r"(\d+)\t(\d+)\t([^\0]+)", os.fsdecode(listed))
    )


def _commits(kind: str, commits: Iterable[Commit], wanted: int, checker: Checker) -> Iterator[Row]:
    """A commit counts if it adds or edits the project's own C, C++ or Java."""
    for commit in (each.id for each in commits):
        if not wanted:
            return
        listed = git(Path(), "diff-tree", "-r", "-z", "--name-only", "--diff-filter=AM", f"{commit}^", commit)
        names = [
            name
            for name in os.fsdecode(listed).split("\0")
            if language_of_name(name) and not is_vendored(name)
        ]
        if len(names) > _MOST_FILES:
            yield {"kind": f"{kind}, too large", "case": commit}
        elif names:
            git(Path(), "checkout", "-qf", commit)
            wanted -= 1
            is_timed = kind == "ordinary" and wanted % _TIMED_EVERY == 0
            timing = {"seconds": _cold_seconds()} if is_timed else {}
            yield {"kind": kind, "case": commit, **_judged(checker, "HEAD^"), **timing}


def _cold_seconds() -> float:
    """The CPU time of the whole command, git and workers included, with no cache."""
    start = os.times()
    subprocess.run(
        [sys.executable, "-m", "refactorscore", "review", "HEAD^", "--no-cache"], capture_output=True
    )
    end = os.times()
    return end.children_user + end.children_system - start.children_user - start.children_system


def _seeded(checker: Checker, wanted: int, clang_format: str) -> Iterator[Row]:
    chance = Random(0)
    sources = [each for each in discover([Path()])[0] if not is_test(each.name)]
    for source in chance.sample(sources, len(sources)):
        if not wanted:
            return
        seeds = [
            seed
            for file in checker.check([source]).of_origin("own")
            for seed in seeds_for(file, chance, clang_format)
        ]
        wanted -= bool(seeds)
        for kind, files in seeds:
            for path, content in files.items():
                path.write_bytes(content)
            yield {"kind": kind, "case": source.name, **_judged(checker, "HEAD")}
            git(Path(), "checkout", "-qf")
            git(Path(), "clean", "-qf")


def _judged(checker: Checker, ref: str) -> Row:
    """The strict gate reuses the review's results, so it lacks the findings that need other files."""
    document = review_document(review([Path()], checker, ref))
    change = open_change([Path()], ref)
    (before,) = change.befores(checker, change.sources, alone=True)
    new = before.ratchet.keep_new(change.after(checker, change.sources, alone=True), checker.model_digest)
    return {"review": document, "strict": not any(file.analysis.findings for file in new.files)}


def _summarise(rows: list[Row]) -> None:
    by_kind = defaultdict(list)
    for row in rows:
        by_kind[row["kind"]].append(row)
    print(
        "| Change | Cases | `review` passes | `check --diff` passes |",
        "|---" * 4 + "|",
        sep="\n",
    )
    for kind, group in by_kind.items():
        if "review" not in group[0]:
            print(f"| {kind} | {len(group)} | | |")
            continue
        passed, strict = sum(row["review"]["passed"] for row in group), sum(row["strict"] for row in group)
        shares = " | ".join(f"{count} ({count / len(group):.0%})" for count in (passed, strict))
        print(f"| {kind} | {len(group)} | {shares} |")
    if seconds := [row["seconds"] for row in rows if "seconds" in row]:
        median = statistics.median(seconds)
        print(f"CPU seconds of {len(seconds)} commits: median {median:.2f}, most {max(seconds):.2f}")


if __name__ == "__main__":
    main()
