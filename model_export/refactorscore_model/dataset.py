"""The mined data set: a folder of gzipped JSON Lines files, each a header and then one example a line."""

from __future__ import annotations

import gzip
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import msgspec

from refactorscore.errors import UsageError
from refactorscore.text.files import write_atomically

FORMAT_VERSION = 1
SUFFIX = ".jsonl.gz"
SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Extraction:
    name: str
    """Of the function that the lines went to."""
    lines: list[int]


@dataclass(frozen=True)
class Example:
    """A file as it was before a commit. An empty label means unknown, not clean."""

    commit: str
    time: int
    path: str
    language: str
    refactor: list[int]
    extract: list[int]
    text: str
    mechanical: list[int] = field(default_factory=list)
    """The `refactor` lines in which only names or line breaks changed."""
    extractions: list[Extraction] = field(default_factory=list)
    """The runs of `extract` lines whose new function's name is certain."""


@dataclass(frozen=True)
class ShardHeader:
    project: str
    split: str
    revision: str
    group: str
    commits: int
    selection: str
    """A digest of the commits read and the limits, to tell whether mining again would add anything."""
    examples: int
    version: int = FORMAT_VERSION


@dataclass(frozen=True)
class Shard:
    path: Path
    header: ShardHeader

    @classmethod
    def open(cls, path: Path) -> Shard:
        with _reading(path) as file:
            line = file.readline()
            if (version := msgspec.json.decode(line, type=dict).get("version")) != FORMAT_VERSION:
                raise UsageError(f"{path} has format version {version}; this release reads {FORMAT_VERSION}")
            return cls(path, msgspec.json.decode(line, type=ShardHeader))

    def examples(self) -> Iterator[Example]:
        with _reading(self.path) as file:
            yield from (msgspec.json.decode(line, type=Example) for line in islice(file, 1, None))


def write_shard(path: Path, header: ShardHeader, examples: Iterable[Example]) -> None:
    content = msgspec.json.Encoder().encode_lines([header, *examples])
    write_atomically(path, gzip.compress(content, compresslevel=1, mtime=0))


def open_split(folder: Path, split: str) -> list[Shard]:
    shards = [Shard.open(path) for path in sorted(folder.glob(f"*{SUFFIX}"))]
    chosen = [shard for shard in shards if shard.header.split == split and shard.header.examples]
    if not chosen:
        raise UsageError(
            f"{folder} has no {split} examples; `mine --split {split}` adds a repository to that split"
        )
    return chosen


@contextmanager
def _reading(path: Path) -> Iterator[gzip.GzipFile]:
    try:
        with gzip.open(path, "rb") as file:
            yield file
    except (OSError, EOFError, zlib.error, msgspec.DecodeError) as error:
        raise UsageError(f"{path} is damaged ({error}); delete it and run `mine` again") from error
