"""Finds the source files under a path."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from refactorscore.errors import UsageError
from refactorscore.git.objects import unignored_files
from refactorscore.git.process import GitError, work_tree
from refactorscore.project.paths import absolute, folded, shown_path
from refactorscore.project.workspace.roots import CONFIG_NAME, Root, find_root
from refactorscore.project.workspace.sources import CANNOT_READ, UNSUPPORTED, Skipped, Source
from refactorscore.syntax.languages import language_of_name
from refactorscore.text.files import UnreadableSourceError, read_source

EXCLUDED = f"excluded by {CONFIG_NAME}"


class TooManyEntriesError(Exception):
    pass


def discover(paths: Iterable[Path]) -> tuple[list[Source], list[Skipped]]:
    """Each file once, sorted by name. Raises UsageError for a missing path or a bad configuration."""
    sources: dict[Path, Source] = {}
    skipped: set[Skipped] = set()
    for path in paths:
        for found in _named(path):
            if isinstance(found, Source):
                sources.setdefault(found.path, found)
            else:
                skipped.add(found)
    return sorted(sources.values(), key=lambda source: source.name), sorted(skipped)


def root_of(path: Path) -> Root:
    """The project of a path that the user named. Outside any, the current folder stands for one."""
    if path.is_dir():
        return find_root(path, path)
    return find_root(absolute(path).parent, None if path.is_absolute() else Path.cwd())


def _named(path: Path) -> Iterable[Source | Skipped]:
    """What is named outright is checked even if git ignores it, but not if the project excludes it."""
    name = shown_path(os.path.normpath(path))
    try:
        path.lstat()
    except OSError as error:
        raise UsageError(f"{name}: {error.strerror}") from error
    root = root_of(path)
    if path.is_dir():
        if absolute(path) != root.folder and root.config.excludes(f"{root.relative(path)}/"):
            return [Skipped(name, EXCLUDED)]
        return walk(absolute(path), root, Path(os.path.normpath(path)))
    if not language_of_name(path):
        return [Skipped(name, UNSUPPORTED)]
    source = Source(absolute(path), root, name)
    return [Skipped(name, EXCLUDED) if source.settings.excluded else source]


def walk(
    folder: Path, root: Root, shown_as: Path, most_entries: float = float("inf")
) -> Iterator[Source | Skipped]:
    """Leaves out what is ignored or excluded, and hidden folders. Follows no link."""
    pending = [(folder, root, _ask_git(folder) or _ignores_above(folder, root))]
    while pending:
        current, root, ignores = pending.pop()
        shown = shown_as / current.relative_to(folder)
        try:
            with os.scandir(current) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            yield Skipped(shown_path(shown), f"{CANNOT_READ}: {error.strerror}")
            continue
        if (most_entries := most_entries - len(entries)) < 0:
            raise TooManyEntriesError
        if current != root.folder and (CONFIG_NAME in entries or ".git" in entries):
            root = find_root(current, root.folder)
        if ".git" in entries and current != folder:
            ignores = _ask_git(current) or _Ignores().adding(current, current / ".git/info/exclude")
        if ".gitignore" in entries and isinstance(ignores, _Ignores):
            ignores = ignores.adding(current, current / ".gitignore")
        for name, entry in entries.items():
            is_folder, problem = _inspect(entry)
            if name.startswith(".") if is_folder else not language_of_name(name):
                continue
            path, slash = current / name, "/" if is_folder else ""
            if ignores.match(path.as_posix() + slash) or root.config.excludes(root.relative(path) + slash):
                continue
            if problem:
                yield Skipped(shown_path(shown / name), problem)
            elif is_folder:
                pending.append((path, root, ignores))
            else:
                yield Source(path, root, shown_path(shown / name))


def _inspect(entry: os.DirEntry[str]) -> tuple[bool, str | None]:
    """Whether it is or may be a folder, and why it is skipped."""
    try:
        return entry.is_dir(), "symbolic link; name it to check it" if entry.is_symlink() else None
    except OSError as error:
        return (
            True,
            "symbolic link loop" if error.errno == errno.ELOOP else f"{CANNOT_READ}: {error.strerror}",
        )


@dataclass(frozen=True)
class _GitListing:
    """The files that git tracks or would add, and their folders. All else is ignored."""

    paths: set[str]

    def match(self, path: str) -> bool:
        return folded(path.removesuffix("/")) not in self.paths


def _ask_git(folder: Path) -> _GitListing | None:
    """None outside a checkout, without git, and for an ignored folder that the user named."""
    top = work_tree(folder)
    try:
        names = unignored_files(folder) if top else []
    except GitError:
        return None
    paths: set[str] = set()
    prefix = folded(folder.as_posix()).rstrip("/")
    for name in names:
        path = f"{prefix}/{folded(name).removesuffix('/')}"
        while path != prefix and path not in paths:
            paths.add(path)
            path = path.rpartition("/")[0]
    return _GitListing(paths) if paths or folder == top else None


@dataclass(frozen=True)
class _Ignores:
    """Where git cannot be asked: a folder's ignore files, the nearest first, each with its own prefix."""

    files: tuple[tuple[str, GitIgnoreSpec], ...] = ()

    def adding(self, folder: Path, file: Path) -> _Ignores:
        try:
            lines = read_source(file).snapshot.data.splitlines()
        except UnreadableSourceError:
            return self
        spec = GitIgnoreSpec.from_lines(filter(_is_pattern, map(bytes.decode, lines)))
        prefix = folder.as_posix().rstrip("/") + "/"
        return _Ignores(((prefix, spec), *self.files))

    def match(self, path: str) -> bool:
        verdicts = (spec.check_file(path.removeprefix(prefix)).include for prefix, spec in self.files)
        return next((verdict for verdict in verdicts if verdict is not None), False)


def _is_pattern(line: str) -> bool:
    """Git passes over a line that makes no sense, too."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _ignores_above(folder: Path, root: Root) -> _Ignores:
    top = work_tree(folder) or root.folder
    ignores = _Ignores().adding(top, top / ".git/info/exclude")
    for parent in reversed(folder.parents):
        if parent.is_relative_to(top):
            ignores = ignores.adding(parent, parent / ".gitignore")
            step = parent / folder.relative_to(parent).parts[0]
            if ignores.match(f"{step.as_posix()}/"):
                # The user named an ignored folder, so the rules that ignore it do not count.
                ignores = _Ignores()
    return ignores
