"""Paths as they are compared and shown."""

import os
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path


def absolute(path: Path) -> Path:
    """Makes a path absolute and removes `..`, but keeps links as the user named them."""
    return Path(os.path.normpath(path.absolute()))


def folded(path: str) -> str:
    """The same for all spellings that macOS and Windows take for one name."""
    return unicodedata.normalize("NFC", path).casefold()


class Spellings:
    """Paths as git or a baseline spells them. On macOS and Windows, a file has other names too."""

    def __init__(self, known: Collection[Path]) -> None:
        self._known = known

    def of(self, path: Path) -> Path:
        """The known path that differs at most in case or Unicode form, and is the same file. Else `path`."""
        for other in self._by_folded_name.get(folded(str(path)), ()) if path not in self._known else ():
            with suppress(OSError):
                if other.samefile(path):
                    return other
        return path

    @cached_property
    def _by_folded_name(self) -> dict[str, list[Path]]:
        by_name: dict[str, list[Path]] = {}
        for path in self._known:
            by_name.setdefault(folded(str(path)), []).append(path)
        return by_name


def shown_path(path: str | Path) -> str:
    """The path with forward slashes, and with `\\xNN` for bytes that are not UTF-8, which no format holds."""
    return os.fsencode(Path(path).as_posix()).decode(errors="backslashreplace")


def relative_path(path: Path, base: Path) -> str:
    try:
        return shown_path(os.path.relpath(path, base))
    except ValueError:
        # On Windows, no relative path leads to another drive.
        return shown_path(path)
