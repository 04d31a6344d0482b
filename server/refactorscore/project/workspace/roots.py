"""Finds the project that a file belongs to, and that project's configuration."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from refactorscore.analysis.config import Config
from refactorscore.analysis.config_format import ConfigError, parse_config
from refactorscore.analysis.settings import FileSettings
from refactorscore.errors import UsageError
from refactorscore.project.paths import absolute
from refactorscore.text.files import UnreadableSourceError, read_source

CONFIG_NAME = "refactorscore.toml"


@dataclass(frozen=True)
class Root:
    """The folder that path patterns are relative to."""

    folder: Path
    config: Config

    def relative(self, path: Path) -> str:
        return absolute(path).relative_to(self.folder).as_posix()

    def settings_for(self, path: Path) -> FileSettings:
        return self.config.settings_for(self.relative(path))


def root_folder(folder: Path, fallback: Path | None = None) -> Path:
    """The nearest folder with a configuration; else with `.git`; else `fallback`, if it holds `folder`."""
    folder = absolute(folder)
    opened = absolute(fallback) if fallback and folder.is_relative_to(absolute(fallback)) else None
    root = _marked_folder(folder)
    if root is None:
        return opened or folder
    # A library in `third_party` stays third-party code as a submodule too, unless it is what the user opened.
    if not (opened and opened.is_relative_to(root)) and (outer := _marked_folder(root.parent)):
        with suppress(UsageError):
            if load_root(outer).settings_for(root / "file").vendored:
                return outer
    return root


def _marked_folder(folder: Path) -> Path | None:
    places = (folder, *folder.parents)
    return next(
        (each for marker in (CONFIG_NAME, ".git") for each in places if os.path.lexists(each / marker)), None
    )


def find_root(folder: Path, fallback: Path | None = None) -> Root:
    """The project of the files in `folder`. A bad configuration raises UsageError with its file and line."""
    return load_root(root_folder(folder, fallback))


def encoding_for(path: Path) -> str | None:
    """The one that a file's project states. A bad configuration is reported where a command starts."""
    try:
        return find_root(absolute(path).parent).settings_for(path).encoding
    except UsageError:
        return None


def load_root(folder: Path) -> Root:
    path = folder / CONFIG_NAME
    if not os.path.lexists(path):
        return Root(folder, Config())
    try:
        return Root(folder, _parse(read_source(path).snapshot.data))
    except UnreadableSourceError as error:
        raise UsageError(f"{path}: {error}") from error
    except ConfigError as error:
        raise UsageError(f"{path}:{error.line}: {error.problem}") from error


@lru_cache(maxsize=64)
def _parse(data: bytes) -> Config:
    return parse_config(data.decode())
