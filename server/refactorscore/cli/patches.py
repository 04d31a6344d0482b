"""A diff as the bytes that `patch` and `git apply` compare with the files on disk."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from refactorscore.project.workspace.roots import encoding_for
from refactorscore.text.files import decode_source, read_bytes

_FILE_HEADER = re.compile(r"^(--- a/(.*)\n\+\+\+ b/\2\n)", re.M)


def as_saved(diff: str) -> bytes:
    """Each file's hunks get that file's encoding. The diff's paths are relative to the current folder."""
    parts = _FILE_HEADER.split(diff)
    return b"".join(
        os.fsencode(header) + _encoded(hunks, Path(name))
        for header, name, hunks in zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
    )


def _encoded(hunks: str, path: Path) -> bytes:
    source = decode_source(read_bytes(path), encoding_for(path))
    if source.encoding.startswith(("utf-16", "utf-32")):
        return hunks.encode()  # No patch applies to such a file, so the diff is only for reading.
    if source.has_bom and hunks.startswith("@@ -1,"):
        hunks = "\n".join(_with_mark(hunks.split("\n")))
    return hunks.encode(source.encoding, "backslashreplace")


def _with_mark(lines: Sequence[str]) -> list[str]:
    """The byte order mark is part of the first line, before the change and after it."""
    firsts = {next(at for at, line in enumerate(lines) if line.startswith((" ", sign))) for sign in "-+"}
    return [f"{line[0]}\ufeff{line[1:]}" if at in firsts else line for at, line in enumerate(lines)]
