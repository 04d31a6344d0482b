"""Refs and commits."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from refactorscore.git.process import GitError, git

_LATEST_TIME = 2**35
_FIX = re.compile(r"\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|crash(?:es)?|regression|leaks?|CVE)\b", re.I)


@dataclass(frozen=True)
class Commit:
    id: str
    time: int
    """When it was committed, in seconds since 1970."""
    message: str

    @property
    def date(self) -> date:
        return datetime.fromtimestamp(min(max(self.time, 0), _LATEST_TIME), UTC).date()

    @property
    def subject(self) -> str:
        return self.message.strip().partition("\n")[0]

    @property
    def is_refactoring(self) -> bool:
        """The RefactorScore paper's test."""
        return "refactor" in self.message.lower()

    @property
    def is_fix(self) -> bool:
        return _FIX.search(self.subject) is not None


def resolve(repository: Path, ref: str) -> str | None:
    """The id of the commit that `ref` names. It travels as data, so it can never be taken for an option."""
    if not ref.isprintable():
        return None
    answer = git(repository, "cat-file", "--batch-check", stdin=os.fsencode(f"{ref}^{{commit}}\n"))
    found = re.fullmatch(rb"([0-9a-f]+) commit \d+\n", answer)
    return found[1].decode() if found else None


def require(repository: Path, ref: str) -> str:
    if commit := resolve(repository, ref):
        return commit
    raise GitError(f"{repository} has no commit" + (" yet" if ref == "HEAD" else f" called {ref!r}"))


def merging(repository: Path) -> list[str]:
    """The commits that an unfinished merge is bringing in."""
    path = git(repository, "rev-parse", "--git-path", "MERGE_HEAD").removesuffix(b"\n")
    try:
        names = (repository / os.fsdecode(path)).read_text(errors="replace").split()
    except OSError:
        return []
    return [commit for name in names if (commit := resolve(repository, name))]


def is_shallow(repository: Path) -> bool:
    return git(repository, "rev-parse", "--is-shallow-repository").strip() == b"true"


def list_commits(repository: Path, *selection: str) -> list[Commit]:
    """Newest first. `selection` holds options of `git rev-list` and commit ids, never a user's text."""
    output = git(repository, "rev-list", "--encoding=UTF-8", "--format=%x00%H %ct %B%x00", *selection, "--")
    fields = (entry.split(" ", 2) for entry in output.decode(errors="replace").split("\0")[1::2])
    return [Commit(commit, int(time or 0), message) for commit, time, message in fields]


def list_edits(repository: Path, *selection: str) -> list[Commit]:
    """The commits with one parent. The first of a repository or of a shallow clone would add every line."""
    return list_commits(repository, "--no-merges", "--min-parents=1", *selection)


def list_tags(repository: Path, head: str) -> dict[str, Commit]:
    """The tags in the history of `head`, by name."""
    commits = {commit.id: commit for commit in list_commits(repository, head)}
    names = git(repository, "for-each-ref", "--format=%(refname)", "refs/tags").splitlines()
    asked = b"".join(name + b"^{}\n" for name in names)
    targets = git(repository, "cat-file", "--batch-check=%(objectname)", stdin=asked).splitlines()
    return {
        name.removeprefix(b"refs/tags/").decode(errors="replace"): commit
        for name, target in zip(names, targets, strict=True)
        if (commit := commits.get(target.decode(errors="replace")))
    }
