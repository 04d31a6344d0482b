"""Paths as they are compared and shown."""

import os
import unicodedata
from pathlib import Path


def absolute(path: Path) -> Path:
    """Makes a path absolute and removes `..`, but keeps links as the user named them."""
    return Path(os.path.normpath(path.absolute()))


def folded(path: str) -> str:
    """The same for all spellings that macOS and Windows take for one name."""
    return unicodedata.normalize("NFC", path).casefold()


def shown_path(path: str | Path) -> str:
    """The path with forward slashes, and with `\\xNN` for bytes that are not UTF-8, which no format holds."""
    return os.fsencode(Path(path).as_posix()).decode(errors="backslashreplace")


def relative_path(path: Path, base: Path) -> str:
    try:
        return shown_path(os.path.relpath(path, base))
    except ValueError:
        # On Windows, no relative path leads to another drive.
        return shown_path(path)
