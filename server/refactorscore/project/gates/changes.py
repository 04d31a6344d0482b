"""What changed in a checkout since a git ref. The past is read straight from git's objects."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

from refactorscore.errors import UsageError
from refactorscore.git.commits import is_shallow, merging, resolve
from refactorscore.git.objects import LINK, list_files, sparse_files
from refactorscore.git.process import GitError, git, work_tree
from refactorscore.project.checker import Checker
from refactorscore.project.gates.baseline import Baseline
from refactorscore.project.gates.ratchet import Ratchet
from refactorscore.project.paths import Spellings, absolute, relative_path
from refactorscore.project.results import ProjectResult
from refactorscore.project.workspace.discovery import discover
from refactorscore.project.workspace.indexing import indexed_sources
from refactorscore.project.workspace.roots import Root, find_root
from refactorscore.project.workspace.sources import Skipped, Source
from refactorscore.syntax.languages import language_of_name
from refactorscore.text.files import UnreadableSourceError

_SHA1_DIGITS = 40
_SHALLOW = "; the clone is shallow, so fetch more history (git fetch --unshallow)"


def checkout_of(folder: Path, ref: str) -> Path:
    """The top of the work tree that holds `folder`. `ref` serves only the error message."""
    top = work_tree(folder)
    if top is None:
        raise UsageError(f"cannot compare with {ref!r}: {folder} is not in a git repository")
    return top


def through_links(path: Path) -> Path:
    """The path as git knows it, where the user's leads through a symbolic link to a checkout."""
    named, real = absolute(path), Path(os.path.realpath(path))
    top = work_tree(named)
    if not work_tree(real) or (top and Path(os.path.realpath(top)) / named.relative_to(top) == real):
        return path
    return real if path.is_absolute() else Path(relative_path(real, Path.cwd()))


def fork_point(top: Path, ref: str, tips: Sequence[str] = ("HEAD",)) -> str | None:
    """The last commit that `ref` shares with the tips. None for HEAD itself before the first commit."""
    commit = resolve(top, ref)
    if commit is None:
        if ref == "HEAD":
            return None
        hint = "; name a ref, such as HEAD, before any path" if os.path.lexists(ref) else _hint(top)
        raise UsageError(f"cannot compare with {ref!r}: {top} has no such commit{hint}")
    try:
        return git(top, "merge-base", commit, *tips).decode().strip()
    except GitError as error:
        raise UsageError(
            f"cannot compare with {ref!r}: it shares no history with HEAD{_hint(top)}"
        ) from error


def _hint(top: Path) -> str:
    return _SHALLOW if is_shallow(top) else ""


@dataclass(frozen=True, eq=False)
class Past:
    """The source files of one commit."""

    top: Path
    blobs: dict[Path, str]

    @classmethod
    def at(cls, top: Path, commit: str | None) -> Past:
        return cls.of(top, list_files(top, commit) if commit else {})

    @classmethod
    def of(cls, top: Path, files: dict[str, str]) -> Past:
        return cls(top, {top / name: blob for name, blob in files.items() if language_of_name(name)})

    def read(self, path: Path) -> bytes:
        return git(self.top, "cat-file", "blob", self.blobs[path])

    def spelling_of(self, path: Path) -> Path:
        """Git's name for a file or folder."""
        return path if path in self.blobs else self._spellings.of(path)

    @cached_property
    def _spellings(self) -> Spellings:
        folders = {path.parent for path in self.blobs}
        return Spellings({*self.blobs, *folders, *(above for each in folders for above in each.parents)})

    def has_changed(self, source: Source) -> bool:
        blob = self.blobs.get(self.spelling_of(source.path))
        if blob is None:
            # A submodule's files have a history of their own.
            return work_tree(source.path.parent) == self.top
        try:
            content = source.read()
        except UnreadableSourceError:
            return True
        algorithm = "sha1" if len(blob) == _SHA1_DIGITS else "sha256"
        # Git may have turned LF into CRLF on checkout.
        return all(
            hashlib.new(algorithm, b"blob %d\0%s" % (len(each), each), usedforsecurity=False).hexdigest()
            != blob
            for each in (content, content.replace(b"\r\n", b"\n"))
        )

    def sources(self, paths: Iterable[Path]) -> list[Source]:
        """These files as the commit has them, under today's settings."""
        found = (Source(path, find_root(path.parent), relative_path(path, Path.cwd())) for path in paths)
        return self.versions_of(source for source in found if not source.settings.excluded)

    def versions_of(self, sources: Iterable[Source]) -> list[Source]:
        """Leaves out those that the commit lacks."""
        return [
            replace(source, load=cache(partial(self.read, path)))
            for source in sources
            if (path := self.spelling_of(source.path)) in self.blobs
        ]

    def context(self, root: Root, others: Sequence[Source]) -> list[Source] | None:
        """The project's files as they were: those on disk, and the `others`, which are already old."""
        current = indexed_sources(root)
        if current is None:
            return None
        changed = dict.fromkeys(source for source in current if self.has_changed(source))
        unchanged = (source for source in current if source not in changed)
        inside = (source for source in others if source.path.is_relative_to(root.folder))
        return [*unchanged, *self.versions_of(changed), *inside]


@dataclass(frozen=True, eq=False)
class Before:
    """The old versions of the changed and removed files, as today's rules and model see them."""

    result: ProjectResult
    ratchet: Ratchet


class Change:
    """From the commit where HEAD left `ref` to the work tree, or else to the commit `until`."""

    def __init__(self, top: Path, paths: Sequence[Path], ref: str, until: str | None = None) -> None:
        self.top = top
        self._is_on_disk = until is None
        end = None if until is None else resolve(top, until)
        if until is not None and end is None:
            raise UsageError(f"cannot compare with {until!r}: {top} has no such commit{_hint(top)}")
        self._starts = [fork_point(top, ref, [end])] if end else _starts(top, ref)
        self._pasts = [Past.at(top, start) for start in self._starts]
        self._stored = Past.at(top, end) if end else Past.of(top, sparse_files(top))
        """The present files that are read from git: a commit's, or those that a sparse checkout lacks."""
        named = [self._stored.spelling_of(absolute(path)) for path in paths]
        on_disk, self.skipped = ([], []) if end else self._discover(paths)
        stored = [
            path
            for path, blob in self._stored.blobs.items()
            if all(past.blobs.get(path) != blob for past in self._pasts) and _is_under(path, named)
        ]
        self.sources = [
            *(source for source in on_disk if all(past.has_changed(source) for past in self._pasts)),
            *self._stored.sources(stored),
        ]

    def _discover(self, paths: Sequence[Path]) -> tuple[list[Source], list[Skipped]]:
        """What was skipped counts only if it may be part of the change, as an old link to a folder is not."""
        sources, skipped = discover(path for path in paths if absolute(path) not in self._stored.blobs)
        links = self._old_links() if skipped else ()
        return sources, [each for each in skipped if absolute(Path(each.name)) not in links]

    def _old_links(self) -> set[Path]:
        return {
            self.top / name
            for start in filter(None, self._starts)
            for name in list_files(self.top, start, LINK)
        }

    def befores(self, checker: Checker, sources: Sequence[Source], alone: bool = False) -> Iterator[Before]:
        """One for each parent of an unfinished merge, else one. `sources` are those to judge.

        With `alone`, here and in `after`, the rules see one file at a time, so no unchanged file is parsed.
        """
        for past in self._pasts:
            yield self._before(past, checker, sources, alone)

    def _before(self, past: Past, checker: Checker, sources: Sequence[Source], alone: bool) -> Before:
        removed = past.sources(path for path in past.blobs if not self._exists(path))
        own = [source for source in (*past.versions_of(sources), *removed) if not source.settings.vendored]
        context = _no_context if alone else partial(past.context, others=removed)
        old = checker.check(own, context=context) if sources else None
        result = old or ProjectResult([], [])
        baseline = Baseline.of(result.files, self.top, checker.model_digest)
        gone = {relative_path(source.path, self.top) for source in removed}
        return Before(result, Ratchet(baseline, self.top, lambda name: name not in gone))

    def after(self, checker: Checker, sources: Sequence[Source], alone: bool = False) -> ProjectResult:
        if alone:
            return checker.check(sources, self.skipped, _no_context)
        if self._is_on_disk:
            return checker.check(sources, self.skipped)
        return checker.check(sources, context=partial(self._stored.context, others=sources))

    def _exists(self, path: Path) -> bool:
        return path in self._stored.blobs or (self._is_on_disk and os.path.lexists(path))


def _no_context(root: Root) -> None:
    return None


def _starts(top: Path, ref: str) -> list[str | None]:
    """What a merge brings in from the other branch is not the work of whoever concludes it."""
    others = merging(top)
    if others and resolve(top, ref) == (head := resolve(top, "HEAD")):
        return [head, *others]
    return [fork_point(top, ref, ["HEAD", *others])]


def _is_under(path: Path, named: Sequence[Path]) -> bool:
    """As on disk, hidden folders count only where they are named."""
    return any(
        not any(part.startswith(".") for part in path.relative_to(each).parent.parts)
        for each in named
        if path.is_relative_to(each)
    )
