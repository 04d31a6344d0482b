"""Reads and writes files on disk."""

from __future__ import annotations

import os
import stat
import sys
import tempfile
from pathlib import Path

from refactorscore.text.encodings import SourceFile, detect_encoding, has_many_nuls
from refactorscore.text.snapshot import Snapshot

MAX_SOURCE_BYTES = 16 * 2**20

_BINARY = "binary file"


class UnreadableSourceError(Exception):
    """The message is the reason, worded to follow the file's name."""


def check_size(size: int) -> None:
    if size > MAX_SOURCE_BYTES:
        raise UnreadableSourceError(f"{size / 2**20:.1f} MiB, over the limit of {MAX_SOURCE_BYTES >> 20} MiB")


def check_text(snapshot: Snapshot) -> None:
    """The limits on decoded text, whether it came from the disk or from an editor."""
    check_size(len(snapshot.data))
    if has_many_nuls(snapshot.data):
        raise UnreadableSourceError(_BINARY)


def decode_source(raw: bytes, encoding: str | None = None) -> SourceFile:
    """Without `encoding`, it is detected."""
    check_size(len(raw))
    encoding = encoding or detect_encoding(raw)
    if encoding is None:
        raise UnreadableSourceError(_BINARY)
    try:
        source = SourceFile.decode(raw, encoding)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        problem = f"line {line} is not valid {encoding}; set `encoding` for this path in refactorscore.toml"
        raise UnreadableSourceError(problem) from error
    check_text(source.snapshot)
    # Almost any bytes are valid UTF-16, but source code is mostly ASCII.
    if has_many_nuls(raw) and 4 * len(source.snapshot.data.decode("ascii", "ignore")) < len(
        source.snapshot.data.decode()
    ):
        raise UnreadableSourceError(_BINARY)
    return source


def read_source(path: Path) -> SourceFile:
    return decode_source(read_bytes(path))


def read_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableSourceError("not a regular file")
        check_size(status.st_size)
        return path.read_bytes()
    except OSError as error:
        raise UnreadableSourceError(f"cannot be read: {error.strerror}") from error


def write_atomically(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, never a part. Links, the owner and the mode are kept.

    A file with a second hard link, or whose owner a new file cannot get, is written in place instead.
    """
    target = path.resolve()
    old = target.stat() if target.exists() else None
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    temporary = Path(name)
    try:
        # Even for a write in place, this shows first that the disk has room.
        with os.fdopen(handle, "wb") as file:
            file.write(content)
        if old and (old.st_nlink > 1 or not _takes_owner(temporary, old)):
            temporary.unlink()
            target.write_bytes(content)
        else:
            temporary.chmod(stat.S_IMODE(old.st_mode) if old else 0o644)
            temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _takes_owner(path: Path, old: os.stat_result) -> bool:
    new = path.stat()
    if sys.platform != "win32" and (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        try:
            os.chown(path, old.st_uid, old.st_gid)
        except PermissionError:
            return False
    return True
