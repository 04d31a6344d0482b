"""Notices a commit, a checkout or a new baseline. Editors report no changes inside `.git`."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NoReturn

from refactorscore.git.process import GitError, git, work_tree
from refactorscore.lsp.documents import Document
from refactorscore.lsp.session import Session

REPOSITORY_CHANGED = "refactorscore/repositoryChanged"
"""A notification for the editor's plug-in, whose lists compare with HEAD."""

_SECONDS_BETWEEN_CHECKS = 2
_FILES_OF_HEAD = ("HEAD", "logs/HEAD", "reftable/tables.list")
_FILES_OF_REFS = (*_FILES_OF_HEAD, "FETCH_HEAD", "packed-refs")

_Stamps = dict[Path, tuple[int, ...]]


async def watch_repositories(session: Session) -> NoReturn:
    """A round costs a few `stat` calls for each repository that has an open file."""
    known: _Stamps = {}
    while True:
        watched, known_before = await asyncio.to_thread(_watched, session, list(session.documents)), known
        known = {path: _stamp(path) for path in set().union(*watched.values())}
        for document, paths in watched.items():
            # A file that is new to the watch may have changed since the document was opened.
            has_changed = any(
                known[path] != known_before[path]
                if path in known_before
                else known[path][0] > document.opened_at
                for path in paths
            )
            if has_changed and session.documents.get(document.uri) is document:
                document.repository_version += 1
                document.change_filter = None
                session.schedule(document)
        await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)


async def watch_folders(session: Session) -> NoReturn:
    """A plug-in's lists cover the workspace, whichever files are open."""
    known: _Stamps = {}
    this_round = time.time_ns()
    while True:
        last_round, this_round = this_round, time.time_ns()
        paths = await asyncio.to_thread(_refs_of, list(session.projects.folders))
        known, known_before = {path: _stamp(path) for path in paths}, known
        # A folder that is new to the watch may have had a commit since it was added.
        if any(
            stamp != known_before[path] if path in known_before else stamp[0] > last_round
            for path, stamp in known.items()
        ):
            session.client.connection.protocol.notify_plainly(REPOSITORY_CHANGED, {})
        await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)


def _refs_of(folders: list[Path]) -> list[Path]:
    return [path for top in filter(None, map(work_tree, folders)) for path in _git_paths(top, _FILES_OF_HEAD)]


def _watched(session: Session, documents: list[Document]) -> dict[Document, set[Path]]:
    return {each: set(_files_of(session, each.path)) for each in documents if each.path}


def _files_of(session: Session, path: Path) -> Iterator[Path]:
    settings = session.settings
    if settings.baseline and (folder := session.projects.workspace_folder(path)):
        yield folder / settings.baseline
    if top := work_tree(path.parent):
        # The index says which files were moved or removed.
        yield from _git_paths(top, (*_FILES_OF_REFS, "index") if settings.changed_since else _FILES_OF_REFS)


@lru_cache(maxsize=32)
def _git_paths(top: Path, names: tuple[str, ...]) -> tuple[Path, ...]:
    """Git is asked, because a linked work tree and a submodule keep these files elsewhere."""
    try:
        found = git(top, "rev-parse", *(word for name in names for word in ("--git-path", name)))
    except GitError:
        return ()
    return tuple(top / line for line in found.decode(errors="surrogateescape").splitlines())


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return (0,)
    return status.st_mtime_ns, status.st_ino, status.st_size
