"""Finds the runs of statements that a file shares with others, in time linear in the project.

Each file is reduced to windows: short runs that start at a function's first statement or at a branch. A hash
table joins equal windows, and overlapping ones that one other file also holds make a run.
"""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Iterator
from hashlib import blake2b
from itertools import accumulate
from threading import Lock
from typing import NamedTuple

from refactorscore.smells.copies import CONTROL, function_pieces, is_logic
from refactorscore.smells.file import FileView, SharedRun
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function

_WINDOW_TOKENS = 60
_LEAST_WINDOW_PIECES = 6
_MOST_HOLDERS = 16
"""No more of a window's files are compared, so that code which stands everywhere takes no quadratic time."""


class Window(NamedTuple):
    digest: bytes
    place: int
    """Among its function's pieces."""
    first_token: int
    end_token: int
    word: bytes
    """Its longest token that is no variable. A file that never spells it holds no copy."""


class FunctionWindows(NamedTuple):
    number: int
    """Among the file's functions that parse."""
    name: str
    windows: tuple[Window, ...]


FileWindows = tuple[FunctionWindows, ...]


def file_windows(parsed: ParsedFile) -> FileWindows:
    file = FileView(parsed)
    found = (
        FunctionWindows(number, each.name, _function_windows(file, each))
        for number, each in enumerate(file.functions)
    )
    return tuple(each for each in found if each.windows)


def _function_windows(file: FileView, function: Function) -> tuple[Window, ...]:
    facts = function.shape.facts
    if _function_windows not in facts:
        facts[_function_windows] = tuple(_windows(file.fact(function, function_pieces)))
    return facts[_function_windows]


def _windows(pieces: list[bytes]) -> Iterator[Window]:
    tokens = [0, *accumulate(piece.count(b" ") for piece in pieces)]
    for place, piece in enumerate(pieces):
        if place and not piece.startswith(CONTROL):
            continue
        end = max(bisect_left(tokens, tokens[place] + _WINDOW_TOKENS), place + _LEAST_WINDOW_PIECES)
        if end > len(pieces):
            return
        if is_logic(pieces[place:end]):
            text = b"".join(pieces[place:end])
            digest = blake2b(text, digest_size=8).digest()
            yield Window(digest, place, tokens[place], tokens[end], max(text.split(), key=len))


class WindowIndex:
    """The windows of a project's files, by their path from its root. Any thread may use it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._files: dict[str, dict[bytes, str]] = {}
        """For each digest, the first function that holds it."""
        self._holders: dict[bytes, list[str]] = {}

    def update(self, path: str, functions: FileWindows) -> bool:
        """Says whether another file's runs may have changed. No windows remove the file."""
        names = {window.digest: each.name for each in reversed(functions) for window in each.windows}
        with self._lock:
            before = self._files.pop(path, {})
            if names:
                self._files[path] = names
            for digest in before.keys() - names.keys():
                self._holders[digest].remove(path)
                if not self._holders[digest]:
                    del self._holders[digest]
            for digest in names.keys() - before.keys():
                insort(self._holders.setdefault(digest, []), path)
            changed = (digest for digest, _ in before.items() ^ names.items())
            return any(self._holders.get(digest, [path]) != [path] for digest in changed)

    def runs(self, path: str, functions: FileWindows) -> tuple[SharedRun, ...]:
        """What the file at `path`, which has these windows, shares with the others."""
        with self._lock:
            return tuple(run for each in functions for run in self._runs_in(path, each))

    def _runs_in(self, path: str, function: FunctionWindows) -> Iterator[SharedRun]:
        alone = [path]
        shared = [
            (window, others)
            for window in function.windows
            if (holders := self._holders.get(window.digest, alone)) != alone
            and (others := set(holders[:_MOST_HOLDERS]) - {path})
        ]
        at = 0
        while at < len(shared):
            first, others = shared[at]
            end, at = first.end_token, at + 1
            while at < len(shared) and shared[at][0].first_token <= end and others & shared[at][1]:
                end, others, at = shared[at][0].end_token, others & shared[at][1], at + 1
            other = min(others)
            name = self._files[other][first.digest]
            yield SharedRun(
                function.number, first.place, end - first.first_token, other, name, len(others) - 1
            )
