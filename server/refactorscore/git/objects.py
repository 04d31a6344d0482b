"""Trees and blobs, many per process."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from refactorscore.git.process import GitError, as_lines, git

FILE, LINK = b"100", b"120"
"""How git's modes for them begin."""


def list_files(repository: Path, commit: str, mode: bytes = FILE) -> dict[str, str]:
    """The blob of each regular file, or each link, by its path from the top. `commit` is an id."""
    rows = git(repository, "ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")
    entries = (row.partition(b"\t") for row in rows if row.startswith(mode))
    return {os.fsdecode(path): details.split()[2].decode() for details, _, path in entries}


def files_with_line(repository: Path, texts: Sequence[bytes]) -> Counter[str]:
    """For each tracked file that has any of these texts, the number of its lines that do."""
    options = (
        "--count",
        "-z",
        "-I",
        "--no-color",
        "--no-textconv",
        "--no-recurse-submodules",
        "--fixed-strings",
    )
    try:
        found = git(repository, "grep", *options, "-f", "-", stdin=b"\n".join(texts)) if texts else b""
    except GitError:
        # Git fails when nothing matches.
        return Counter()
    return Counter(
        {os.fsdecode(name): int(count) for name, count in re.findall(rb"([^\0]+)\0(\d+)\n", found)}
    )


def sparse_files(repository: Path) -> dict[str, str]:
    """The blob of each file that a sparse checkout leaves out. Empty for any other folder."""
    try:
        rows = git(repository, "ls-files", "-t", "--stage", "-z").split(b"\0")
    except GitError:
        return {}
    entries = (row.partition(b"\t") for row in rows if row.startswith(b"S " + FILE))
    files = {os.fsdecode(path): details.split()[2].decode() for details, _, path in entries}
    return {name: blob for name, blob in files.items() if not os.path.lexists(repository / name)}


def unignored_files(folder: Path) -> list[str]:
    """The tracked files below `folder`, and the others that git does not ignore. A nested checkout is one."""
    listed = git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return os.fsdecode(listed).split("\0")[:-1]


def blob_sizes(repository: Path, blobs: Iterable[str]) -> dict[str, int]:
    """Blobs that the repository lacks are left out."""
    listing = git(repository, "cat-file", "--batch-check", stdin=as_lines(blobs))
    return {row[0]: int(row[2]) for row in map(str.split, listing.decode().splitlines()) if row[1] == "blob"}


def read_blobs(repository: Path, blobs: Sequence[str]) -> Iterator[bytes]:
    """All must exist, and fit in memory together: see `blob_sizes`."""
    output = git(repository, "cat-file", "--batch", stdin=as_lines(blobs))
    offset = 0
    for _ in blobs:
        start = output.index(b"\n", offset) + 1
        end = start + int(output[offset:start].split()[2])
        yield output[start:end]
        offset = end + 1
