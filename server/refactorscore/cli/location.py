"""The `FILE:LINE` argument, and its forms with a range."""

from __future__ import annotations

import re
from pathlib import Path

from refactorscore.api.files import SavedFile
from refactorscore.errors import UsageError
from refactorscore.text.places import PLACE, Place

# A column and a colon may follow, so that a place can be pasted from the output of `check`.
_LOCATION = re.compile(rf"(.+?):({PLACE}):?", re.S)


def open_location(text: str, model: str | None) -> tuple[SavedFile, Place]:
    match = _LOCATION.fullmatch(text)
    if not match or re.search(r":[0-9-]+$", match[1]):
        raise UsageError(
            f"{text!r} is not FILE:LINE, FILE:FIRST-LAST or FILE:LINE:COLUMN-LINE:COLUMN, "
            "such as src/main.c:40"
        )
    return SavedFile(Path(match[1]), model), Place.parse(match[2])
