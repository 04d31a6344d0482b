"""Results on disk, each in a file that is named after everything that decides it."""

from __future__ import annotations

import hashlib
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from refactorscore.git.process import GitError, git
from refactorscore.project.paths import absolute
from refactorscore.project.user import cache_folder
from refactorscore.release import code_digest
from refactorscore.text.files import write_atomically

_Value = TypeVar("_Value")

_FOLDER = "results-v1"
_DAY = 24 * 3600
_UNUSED_DAYS = 30


def content_key(*parts: bytes | str) -> str:
    digest = hashlib.sha256(code_digest().encode())
    for part in parts:
        digest.update(hashlib.sha256(part if isinstance(part, bytes) else os.fsencode(part)).digest())
    return digest.hexdigest()


class Cache:
    """Never fails: what cannot be read is a miss, and what cannot be written is dropped.

    Entries are typed data, never pickles, and appear by rename, so runs and threads need no lock.
    """

    def __init__(self, folder: Path | None = None) -> None:
        """Without a folder it keeps nothing."""
        self.folder = folder

    def get(self, key: str, kind: type[_Value]) -> _Value | None:
        if self.folder is None:
            return None
        path = self.folder / key[:2] / key
        try:
            # zlib's checksum catches damage, and the key inside catches a misplaced file.
            content = zlib.decompress(path.read_bytes())
            if not content.startswith(key.encode()):
                return None
            value = msgspec.msgpack.decode(content[len(key) :], type=kind)
        except (OSError, ValueError, zlib.error, msgspec.MsgspecError):
            return None
        with suppress(OSError):
            if _age(path) > _DAY:
                path.touch()
        return value

    def put(self, key: str, value: object) -> None:
        if self.folder is None:
            return
        with suppress(OSError):
            (self.folder / key[:2]).mkdir(parents=True, exist_ok=True)
            content = zlib.compress(key.encode() + msgspec.msgpack.encode(value), 1)
            write_atomically(self.folder / key[:2] / key, content)

    def prune(self) -> None:
        """At most once a day, removes the entries that no run has used for a month."""
        if self.folder is None:
            return
        stamp = self.folder / "pruned"
        with suppress(OSError):
            if stamp.exists() and _age(stamp) < _DAY:
                return
            stamp.touch()
            for path in self.folder.glob("??/*"):
                if _age(path) > _UNUSED_DAYS * _DAY:
                    path.unlink(missing_ok=True)


def open_cache() -> Cache:
    """The user's cache. One that came with a checkout could hold forged results, so it is not used."""
    folder = absolute(cache_folder()) / _FOLDER
    return Cache(None if _came_with_a_checkout(folder) else folder)


def _came_with_a_checkout(folder: Path) -> bool:
    """A committed link or submodule on the way to it counts too."""
    if not folder.exists():
        return False
    for top in (each for each in folder.parents if os.path.lexists(each / ".git")):
        way = f"{folder.relative_to(top).as_posix()}/".casefold()
        try:
            tracked = os.fsdecode(git(top, "ls-files", "-z")).casefold().split("\0")
        except GitError:
            return True
        if any(name.startswith(way) or way.startswith(f"{name}/") for name in tracked):
            return True
    return False


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime
