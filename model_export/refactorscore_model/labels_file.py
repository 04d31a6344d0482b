"""Reads a table of published labels."""

from __future__ import annotations

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from refactorscore.errors import UsageError
from refactorscore.text.files import UnreadableSourceError, read_source


def read_rows(path: Path, columns: Sequence[str]) -> list[dict[str, str]]:
    """The separator is the commonest in the header."""
    try:
        text = read_source(path).snapshot.data.decode()
    except UnreadableSourceError as error:
        raise UsageError(f"cannot read the labels in {path}: {error}") from error
    separator = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.DictReader(io.StringIO(text, newline=""), delimiter=separator, restval="")
    if missing := [column for column in columns if column not in (reader.fieldnames or ())]:
        raise UsageError(f"{path} lacks the columns {', '.join(missing)}")
    return [row for row in reader if any(row[column] for column in columns)]
