"""A file to check, on disk or in memory."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from refactorscore.analysis.settings import FileSettings, Sensitivity
from refactorscore.project.workspace.roots import Root, encoding_for
from refactorscore.syntax.detect import detect_language
from refactorscore.syntax.parse import ParsedFile, parse
from refactorscore.text.files import UnreadableSourceError, decode_source, read_bytes
from refactorscore.text.snapshot import Snapshot

UNSUPPORTED = "not a C, C++ or Java file"
CANNOT_READ = "cannot be read"


@dataclass(frozen=True, eq=False)
class Source:
    path: Path
    """An absolute path inside the root's folder. With `load`, nothing needs to exist there."""
    root: Root
    name: str
    """The path as results show it."""
    load: Callable[[], bytes] | None = None
    """Gives the content instead of the disk. It may be called twice, and may raise UnreadableSourceError."""
    sensitivity: Sensitivity | None = None
    """The user's own choice, which replaces the project's."""

    @cached_property
    def settings(self) -> FileSettings:
        settings = self.root.settings_for(self.path)
        return replace(settings, sensitivity=self.sensitivity) if self.sensitivity else settings

    @property
    def project_path(self) -> str:
        """From the project's root, so it is the same wherever a command runs."""
        return self.path.relative_to(self.root.folder).as_posix()

    def read(self) -> bytes:
        """Gives raw bytes, since a file whose result is cached never needs decoding."""
        return self.load() if self.load else read_bytes(self.path)

    def snapshot(self) -> Snapshot:
        return decode_source(self.read(), self.settings.encoding).snapshot


@dataclass(frozen=True, order=True)
class Skipped:
    name: str
    reason: str


def parse_content(suffix: str, raw: bytes, encoding: str | None = None) -> ParsedFile:
    """Raises UnreadableSourceError with the reason."""
    snapshot = decode_source(raw, encoding).snapshot
    language = detect_language(f"file{suffix}", snapshot.data)
    if language is None:
        raise UnreadableSourceError(UNSUPPORTED)
    return parse(snapshot, language)


_parse_once = lru_cache(maxsize=8)(parse_content)
"""Every request in a C++ method needs the header of its class, which seldom changes."""


def parse_saved(path: str) -> ParsedFile | None:
    """The file as it is on disk. None if it cannot be read or parsed."""
    try:
        return _parse_once(Path(path).suffix, read_bytes(Path(path)), encoding_for(Path(path)))
    except UnreadableSourceError:
        return None
