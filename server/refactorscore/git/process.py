"""Finds repositories, and runs git so that a repository's own settings start no program."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from refactorscore.errors import UsageError

# Git sets most of these for its hooks, and they would override the folder or the options that we name.
_OVERRIDING_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_DIFF_OPTS"),
    *("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)
_VARIABLES = {
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    # A partial clone would fetch what it lacks, through any command that its settings name.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
}
_SETTINGS = ("-c", "core.fsmonitor=", "-c", "log.showSignature=false", "-c", "diff.suppressBlankEmpty=false")

# Otherwise Windows looks for a program in the current folder first, where a repository may have a git.exe.
os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


class GitError(UsageError):
    pass


def work_tree(folder: Path) -> Path | None:
    """The top of the checkout that holds `folder`, which is absolute."""
    return next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)


def repository_of(folder: Path) -> Path | None:
    """`folder` itself if it is a bare repository, else the top of its checkout."""
    is_bare = all(os.path.lexists(folder / name) for name in ("HEAD", "objects", "refs"))
    return folder if is_bare else work_tree(folder)


def git(folder: Path, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] = {}) -> bytes:
    """Paths are literal and the network is off, unless `variables` say otherwise."""
    inherited = {name: value for name, value in os.environ.items() if name not in _OVERRIDING_VARIABLES}
    command = ["git", "-C", str(folder), *_SETTINGS, *arguments]
    try:
        done = subprocess.run(
            command, input=stdin, capture_output=True, env={**inherited, **_VARIABLES, **variables}
        )
    except (OSError, ValueError) as error:
        raise GitError(f"cannot run git: {error}") from error
    if done.returncode:
        raise GitError(f"git {arguments[0]} failed in {folder}: {_problem(done)}")
    return done.stdout


def as_lines(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()


def _problem(done: subprocess.CompletedProcess[bytes]) -> str:
    complaints = done.stderr.decode(errors="replace").strip()
    if "promisor remote" in complaints or "lazy fetching" in complaints:
        return "this partial clone lacks old versions of files; clone it without --filter"
    if "safe.directory" in complaints:
        # The remedy is on the later lines.
        return " ".join(complaints.removeprefix("fatal: ").split())
    return complaints.partition("\n")[0].removeprefix("fatal: ") or f"exit status {done.returncode}"
