"""The folders in which a file's includes are looked for."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from refactorscore.text.files import UnreadableSourceError, read_source

_DATABASES = ("compile_commands.json", "*build*/compile_commands.json", "out/compile_commands.json")
_LARGEST_DATABASE = 256 * 2**20
_FOLDER_OPTION = re.compile(r"(?:[-/]I|-isystem|-iquote|-idirafter|[-/]external:I|-imsvc)(.*)", re.S)
_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "INCLUDE")
_PREFIXES = (
    *("/usr/local", "/opt/homebrew", "/opt/local", "/usr"),
    "/Library/Developer/CommandLineTools/SDKs/MacOSX.sdk/usr",
    "/Applications/Xcode.app/Contents/Developer/Platforms/MacOSX.platform/Developer/SDKs/MacOSX.sdk/usr",
)
_PACKAGE_FILES = ("lib*/pkgconfig/*.pc", "lib/*-linux-*/pkgconfig/*.pc", "share/pkgconfig/*.pc")
_PACKAGE_LINE = re.compile(r"^(\w+)[ \t]*([=:])[ \t]*(.*)", re.M)
_PACKAGE_VARIABLE = re.compile(r"\$\{(\w+)\}")


class SearchPath(NamedTuple):
    folders: tuple[str, ...]
    forced: tuple[str, ...] = ()
    """The headers that `-include` puts in front of the file."""


class _Entry(msgspec.Struct):
    directory: str
    file: str
    command: str = ""
    arguments: list[str] = []


def search_path(source: str) -> SearchPath:
    """The build's own folders come first, then those of the environment and of the system."""
    own = _from_build(Path(source)) if Path(source).is_absolute() else SearchPath(())
    stated = (each for name in _VARIABLES for each in os.environ.get(name, "").split(os.pathsep) if each)
    return SearchPath(tuple(dict.fromkeys((*own.folders, *stated, *_system_folders()))), own.forced)


def is_remote(path: str) -> bool:
    """Merely looking at `\\\\host\\share` makes Windows connect to that host."""
    return path.replace("\\", "/").startswith("//")


def _from_build(source: Path) -> SearchPath:
    for folder in source.parents:
        for database in (each for pattern in _DATABASES for each in sorted(folder.glob(pattern))):
            with suppress(OSError, ValueError, msgspec.DecodeError):
                status = database.stat()
                if database.is_file() and status.st_size <= _LARGEST_DATABASE:
                    entries = _entries(database, status.st_mtime_ns)
                    if entry := entries.get(str(source)) or _nearest(entries, source):
                        words = entry.arguments or _split(entry.command)
                        return _from_options(words, str(database.parent / entry.directory))
        with suppress(UnreadableSourceError):
            return _from_options(_text(folder / "compile_flags.txt").splitlines(), str(folder))
        if (folder / ".git").exists():
            break
    return SearchPath(())


@lru_cache(maxsize=2)
def _entries(database: Path, modified: int) -> dict[str, _Entry]:
    entries = msgspec.json.decode(database.read_bytes().decode("utf-8-sig"), type=list[_Entry])
    return {os.path.normpath(database.parent / each.directory / each.file): each for each in entries}


def _nearest(entries: dict[str, _Entry], source: Path) -> _Entry | None:
    """A header has no entry, so it borrows that of its source file, or else of the nearest one."""
    for start in (
        str(source.with_suffix(".c")),
        *(str(each).rstrip(os.sep) + os.sep for each in source.parents),
    ):
        if found := next((entry for path, entry in entries.items() if path.startswith(start)), None):
            return found
    return None


def _split(command: str) -> list[str]:
    return [word.replace('"', "") for word in shlex.split(command, posix=os.name != "nt")]


def _from_options(words: Iterable[str], directory: str) -> SearchPath:
    """Only the options that name a folder or a header are read. The compiler's name is not even looked at."""
    folders, forced, remaining = [], [], iter(words)
    for word in remaining:
        if option := _FOLDER_OPTION.fullmatch(word.strip()):
            folders.append(str(Path(directory, option[1].strip() or next(remaining, ""))))
        elif word == "-include":
            forced.append(next(remaining, ""))
    local = (
        os.path.normpath(each) for each in (*folders, *[directory] * bool(forced)) if not is_remote(each)
    )
    return SearchPath(tuple(local), tuple(forced))


@cache
def _system_folders() -> Sequence[str]:
    """Libraries such as GLib keep their headers in a folder that only their pkg-config file names."""
    folders = [str(each) for each in _installed("include", "include/*-linux-*")]
    for package in _installed(*_PACKAGE_FILES):
        with suppress(UnreadableSourceError, ValueError):
            folders += _package_folders(package)
    return list(filter(os.path.isdir, dict.fromkeys(folders)))


def _installed(*patterns: str) -> list[Path]:
    return [each for prefix in _PREFIXES for name in patterns for each in sorted(Path(prefix).glob(name))]


def _package_folders(package: Path) -> Iterator[str]:
    values = {"pcfiledir": str(package.parent)}
    for name, sign, written in _PACKAGE_LINE.findall(_text(package)):
        values[name] = _PACKAGE_VARIABLE.sub(lambda variable: values.get(variable[1], ""), written)
        if sign == ":" and name.lower() == "cflags":
            yield from _from_options(_split(values[name]), str(package.parent)).folders


def _text(path: Path) -> str:
    return read_source(path).snapshot.data.decode()
