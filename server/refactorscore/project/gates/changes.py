"""What changed in a checkout since a git ref. The past is read straight from git's objects."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from refactorscore.errors import UsageError
from refactorscore.git.commits import is_shallow, resolve
from refactorscore.git.objects import list_files
from refactorscore.git.process import GitError, git, work_tree
from refactorscore.project.checker import Checker
from refactorscore.project.gates.baseline import Baseline
from refactorscore.project.gates.ratchet import Ratchet
from refactorscore.project.paths import relative_path
from refactorscore.project.workspace.indexing import indexed_sources
from refactorscore.project.workspace.roots import Root, find_root
from refactorscore.project.workspace.sources import Source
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


def fork_point(top: Path, ref: str) -> str | None:
    """The last commit that `ref` and HEAD share. None for HEAD itself before the first commit."""
    hint = _SHALLOW if is_shallow(top) else ""
    commit = resolve(top, ref)
    if commit is None:
        if ref == "HEAD":
            return None
        raise UsageError(f"cannot compare with {ref!r}: {top} has no such commit{hint}")
    try:
        return git(top, "merge-base", commit, "HEAD").decode().strip()
    except GitError as error:
        raise UsageError(f"cannot compare with {ref!r}: it shares no history with HEAD{hint}") from error


@dataclass(frozen=True, eq=False)
class Past:
    """The source files of one commit."""

    top: Path
    blobs: dict[Path, str]

    @classmethod
    def at(cls, top: Path, commit: str | None) -> Past:
        files = list_files(top, commit) if commit else {}
        return cls(top, {top / name: blob for name, blob in files.items() if language_of_name(name)})

    def read(self, path: Path) -> bytes:
        return git(self.top, "cat-file", "blob", self.blobs[path])

    def has_changed(self, source: Source) -> bool:
        blob = self.blobs.get(source.path)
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

    def ratchet(self, changed: Sequence[Source], checker: Checker, model: str | None) -> Ratchet:
        """Accepts what today's rules and model find in the old versions of changed and removed files."""
        missing = (path for path in self.blobs if changed and not os.path.lexists(path))
        removed = [Source(path, find_root(path.parent), relative_path(path, self.top)) for path in missing]
        removed = [source for source in removed if not source.settings.excluded]

        def context(root: Root) -> list[Source] | None:
            current = indexed_sources(root)
            gone = [source for source in removed if source.path.is_relative_to(root.folder)]
            return None if current is None else self._as_they_were([*current, *gone])

        own = [source for source in (*changed, *removed) if not source.settings.vendored]
        before = checker.check(self._as_they_were(own), context=context)
        return Ratchet(Baseline.of(before.files, self.top, model), self.top)

    def _as_they_were(self, sources: Sequence[Source]) -> list[Source]:
        kept = []
        for source in sources:
            if not self.has_changed(source):
                kept.append(source)
            elif source.path in self.blobs:
                kept.append(replace(source, load=cache(partial(self.read, source.path))))
        return kept
