"""A project on disk, as a refactoring reads and changes it."""

from __future__ import annotations

import difflib
import re
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from refactorscore.errors import UsageError
from refactorscore.project.paths import relative_path
from refactorscore.project.workspace.roots import encoding_for
from refactorscore.project.workspace.sources import parse_saved
from refactorscore.refactor.action import FileEdits
from refactorscore.symbols.extract import file_symbols
from refactorscore.symbols.index import WorkspaceIndex
from refactorscore.syntax.parse import ParsedFile
from refactorscore.text.files import UnreadableSourceError, decode_source, read_bytes, write_atomically

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


@dataclass(frozen=True)
class DiskWorkspace:
    """Parses each file on first use and keeps it, so a refactoring sees one version of it."""

    index: WorkspaceIndex
    path: str = ""
    _files: dict[str, ParsedFile | None] = field(default_factory=dict)

    def parsed(self, path: str) -> ParsedFile | None:
        if path not in self._files:
            self._files[path] = parse_saved(path)
        return self._files[path]

    def around(self, path: str, parsed: ParsedFile) -> DiskWorkspace:
        """The workspace for refactoring this version of a file."""
        if self._files.get(path) is not parsed or self.index.file(path) is None:
            self._files[path] = parsed
            self.index.update(path, file_symbols(parsed))
        return replace(self, path=path)


def unified_diff(file: FileEdits, base: Path) -> str:
    """With paths relative to `base`, for `patch -p1` and `git apply`."""
    name = relative_path(Path(file.path), base)
    before, after = (_LINE.findall(each.data.decode()) for each in (file.before.snapshot, file.after))
    lines = difflib.unified_diff(before, after, f"a/{name}", f"b/{name}")
    return "".join(
        line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines
    )


def write_together(files: Sequence[FileEdits]) -> None:
    """Saves all the files, each as it was encoded, or raises UsageError and leaves them all as they were."""
    contents = {Path(file.path): _contents(file) for file in files}
    written: list[Path] = []
    for path, (_, new) in contents.items():
        try:
            write_atomically(path, new)
        except OSError as error:
            for each in written:
                write_atomically(each, contents[each][0])
            raise UsageError(f"{path}: cannot be written: {error.strerror}") from error
        written.append(path)


def _contents(file: FileEdits) -> tuple[bytes, bytes]:
    """The file's bytes before and after the edits. Raises UsageError if it cannot be saved safely."""
    try:
        old = read_bytes(Path(file.path))
        source = decode_source(old, encoding_for(Path(file.path)))
    except UnreadableSourceError as error:
        raise UsageError(f"{file.path}: {error}") from error
    if source.snapshot != file.before.snapshot:
        raise UsageError(f"{file.path} has changed since it was read")
    if not Path(file.path).stat().st_mode & stat.S_IWUSR:
        raise UsageError(f"{file.path} is read-only")
    if source.encode(source.snapshot) != old:
        raise UsageError(f"{file.path} cannot be saved as {source.encoding} without changing other bytes")
    try:
        return old, source.encode(file.after)
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        raise UsageError(f"{file.path} is saved as {source.encoding}, which has no {character!r}") from error
