"""The `FILE:LINE` argument."""

from __future__ import annotations

import re
from pathlib import Path

from refactorscore.api.files import SavedFile
from refactorscore.errors import UsageError

# A column may follow, so that a place can be pasted from the output of `check`.
_LOCATION = re.compile(r"(.+?):([1-9][0-9]{0,8})(?::[0-9]+)?:?", re.S)


def open_location(text: str, model: str | None) -> tuple[SavedFile, int]:
    """The line counts from 1."""
    match = _LOCATION.fullmatch(text)
    if not match:
        raise UsageError(f"{text!r} is not FILE:LINE, such as src/main.c:40")
    return SavedFile(Path(match[1]), model), int(match[2])
