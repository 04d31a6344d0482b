"""Shortens a diff to what its reader does not know yet. Most of a refactoring's diff is code that moved."""

from __future__ import annotations

import re
from itertools import groupby


def outline(diff: str) -> str:
    """Keeps each new line, and the first of each run that moved or went. `git apply` cannot read it."""
    lines = diff.removesuffix("\n").split("\n")
    removed = {_words(line) for line in lines if line.startswith("-")}

    def fate(line: str) -> str | None:
        if line.startswith(("--- a/", "+++ b/")):
            return None
        if line.startswith("+"):
            return "moved" if _words(line) in removed else None
        return {"-": "removed", " ": "unchanged"}.get(line[:1])

    kept = []
    for kind, group in groupby((line for line in lines if line.strip() not in ("", "+")), fate):
        first, *rest = group
        if kind and len(rest) > 1:
            # The line above a change often says what it is for, as a `case` label does.
            rest = [" …", rest[-1]] if kind == "unchanged" else [f"{first[0]} … {len(rest)} more {kind}"]
        kept += [first, *rest]
    return "".join(f"{line}\n" for line in kept)


def _words(line: str) -> tuple[str, ...]:
    """A line still counts as moved when its variables have become pointers."""
    return tuple(re.findall(r"\w+", line))
