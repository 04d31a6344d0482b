"""Which repositories to mine, and the split that each belongs to."""

from __future__ import annotations

import csv
import re
import shutil
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from refactorscore.git.process import GitError, git, repository_of

_CORPUS = Path(__file__).with_name("corpus.tsv")
_URL = re.compile(r"\w+://|[\w.-]+@[\w.-]+:")
_ONLINE = {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}


@dataclass(frozen=True)
class Project:
    name: str
    source: str
    """A folder or a URL."""
    split: str
    revision: str = "HEAD"
    round: int = 1
    """The shipped encoder was trained in rounds, each on further projects."""

    @property
    def file_stem(self) -> str:
        return re.sub(r"[^\w.-]", "+", self.name)

    def repository(self, clones: Path) -> Path:
        if not _URL.match(self.source):
            folder = Path(self.source).resolve()
            if not folder.is_dir():
                raise GitError("no such folder")
            # A plain folder inside some checkout is not that checkout.
            if repository_of(folder) != folder:
                raise GitError("not a git repository")
            return folder
        clone = clones / self.file_stem
        if not clone.exists():
            clones.mkdir(exist_ok=True)
            unfinished = clones / f"{self.file_stem}.part"
            shutil.rmtree(unfinished, ignore_errors=True)
            git(clones, "clone", "--bare", "--quiet", "--", self.source, unfinished.name, variables=_ONLINE)
            unfinished.rename(clone)
        return clone


@cache
def corpus() -> dict[str, Project]:
    """The repositories behind the shipped model, by lower-case name."""
    with _CORPUS.open(encoding="utf-8", newline="") as file:
        return {
            row["repository"].lower(): Project(
                row["repository"],
                f"https://github.com/{row['repository']}.git",
                row["split"],
                row["revision"],
                int(row["round"]),
            )
            for row in csv.DictReader(file, delimiter="\t")
        }


def project_for(source: str, split: str | None) -> Project:
    """A corpus project keeps its recorded split; any other gets one from its name, so it never moves."""
    location = source if _URL.match(source) else Path(source).resolve().as_posix()
    parts = re.split(r"[/:]", re.sub(r"(?:/?\.git)?/*$", "", location))
    # Mirrors often flatten owner/name into one folder.
    names = ["/".join(parts[-2:]), *(part.replace("+", "/") for part in parts[-2:])]
    known = next((corpus()[name.lower()] for name in names if name.lower() in corpus()), None)
    name = known.name if known else names[0].rpartition("@")[2]
    by_name = {0: "test", 1: "validation"}.get(zlib.crc32(name.encode(errors="replace")) % 8, "train")
    return Project(name, source, split or (known.split if known else by_name))
