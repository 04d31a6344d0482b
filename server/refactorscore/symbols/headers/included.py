"""The headers outside the workspace that a file includes, directly or by way of others."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Protocol, TypeVar

from refactorscore.symbols.declarations import (
    FileSymbols,
    FunctionSymbol,
    MacroSymbol,
    TypedefSymbol,
    TypeSymbol,
    VariableSymbol,
)
from refactorscore.symbols.headers.header import Header, read_header
from refactorscore.symbols.headers.search_path import SearchPath, is_remote, search_path
from refactorscore.symbols.index import Found, WorkspaceIndex
from refactorscore.syntax.languages import Language

_INCLUDE = re.compile(r'[<"]([^>"\0]+)[>"]')
_C_IN_CPP = re.compile(
    r"c(assert|ctype|errno|fenv|inttypes|locale|math|setjmp|signal|std\w+|string|time|w\w+)"
)
# These come with the compiler, as does the C++ library, whose headers have no folder and no suffix.
_BUILT_IN = re.compile(r"[a-z_]+|(?:std\w+|float|limits|iso646|\w*intrin|cpuid|arm_\w+)\.h")
_MOST_HEADERS = 1500
_SECONDS_UNTIL_STALE = 30


class _Named(Protocol):
    @property
    def name(self) -> str: ...


_Symbol = TypeVar("_Symbol", bound=_Named)


class IncludedHeaders:
    """Answers as `WorkspaceIndex` does. Every `#if` branch counts, so a name may have several meanings."""

    def __init__(self, includes: Sequence[tuple[str, str]], search: SearchPath, language: Language) -> None:
        """Each include is as it is written, with the folder of the file that holds it."""
        self._includes = includes
        self._search = search
        self._language = language
        self._answers: dict[tuple[str, str], tuple[Found[Any], ...]] = {}

    @cached_property
    def missing(self) -> tuple[str, ...]:
        """What the workspace includes and no folder holds. Such a header may define any name as a macro."""
        unfound = (_INCLUDE.match(text) for text, folder in self._includes if not self._locate(text, folder))
        names = (each[1] for each in unfound if each)
        return tuple(sorted({name for name in names if not _BUILT_IN.fullmatch(name)}))

    def macros(self, name: str) -> tuple[Found[MacroSymbol], ...]:
        if name not in self._macro_names:
            return ()
        return tuple(Found(each.path, macro) for each in self._headers for macro in each.macros.get(name, ()))

    def typedefs(self, name: str) -> tuple[Found[TypedefSymbol], ...]:
        return self._find("typedefs", name, lambda each: each.possible_types, lambda file: file.typedefs)

    def types(self, name: str) -> tuple[Found[TypeSymbol], ...]:
        return self._find("types", name, lambda each: each.possible_types, lambda file: file.types)

    def functions(self, name: str) -> tuple[Found[FunctionSymbol], ...]:
        return self._find(
            "functions", name, lambda each: each.possible_functions, lambda file: file.functions
        )

    def methods(self, name: str) -> tuple[Found[FunctionSymbol], ...]:
        """Of any class."""
        return self._find(
            "methods",
            name,
            lambda each: each.possible_functions,
            lambda file: [method for each in file.types for method in each.methods],
        )

    def mentions(self, name: str) -> bool:
        return any(name in each.words for each in self._headers)

    def globals(self, name: str) -> tuple[Found[VariableSymbol], ...]:
        """Only those that are declared `extern`."""
        return self._find("globals", name, lambda each: each.possible_globals, lambda file: file.globals)

    def declares(self, name: str) -> bool:
        """Whether the name is a function, a type or a variable there. Macros do not count."""
        return any(find(name) for find in (self.functions, self.typedefs, self.types, self.globals))

    def _find(
        self,
        table: str,
        name: str,
        possible: Callable[[Header], frozenset[str]],
        symbols: Callable[[FileSymbols], Sequence[_Symbol]],
    ) -> tuple[Found[_Symbol], ...]:
        if (table, name) not in self._answers:
            self._answers[table, name] = tuple(
                Found(header.path, each)
                for header in self._headers
                if name in possible(header)
                for each in symbols(header.symbols)
                if each.name == name
            )
        return self._answers[table, name]

    @cached_property
    def _macro_names(self) -> set[str]:
        return set[str]().union(*(each.macros for each in self._headers))

    @cached_property
    def _headers(self) -> list[Header]:
        found: dict[str, Header | None] = {}
        pending = list(self._includes)
        for text, folder in pending:
            path = self._locate(text, folder) if len(found) < _MOST_HEADERS else None
            if path and path not in found:
                found[path] = header = read_header(path, self._language)
                pending += header.includes if header else ()
        return [each for each in found.values() if each]

    def _locate(self, text: str, folder: str) -> str | None:
        written = _INCLUDE.match(text)
        if written is None or is_remote(written[1]):
            return None
        name = f"{wrapped[1]}.h" if (wrapped := _C_IN_CPP.fullmatch(written[1])) else written[1]
        beside = folder if text.startswith('"') else ""
        return _first_holding(name, beside, self._search.folders, _epoch())


def included_headers(index: WorkspaceIndex, path: str) -> IncludedHeaders:
    """Those of the file at `path`. There are none in Java, or for a file that the index lacks."""
    return _of_revision(index, path, index.revision, _epoch())


def _epoch() -> int:
    """Nothing reports changes outside the workspace, so what is known of them expires."""
    return int(time.monotonic() / _SECONDS_UNTIL_STALE)


@lru_cache(maxsize=16)
def _of_revision(index: WorkspaceIndex, path: str, revision: int, epoch: int) -> IncludedHeaders:
    own = index.file(path)
    if own is None or not own.language.traits.has_preprocessor:
        return IncludedHeaders((), SearchPath(()), Language.C)
    search = _search_path(path, epoch)
    return _shared(_leaving_includes(index, path, search.forced), search, own.language, epoch)


@lru_cache(maxsize=256)
def _search_path(path: str, epoch: int) -> SearchPath:
    return search_path(path)


@lru_cache(maxsize=64)
def _shared(
    includes: tuple[tuple[str, str], ...], search: SearchPath, language: Language, epoch: int
) -> IncludedHeaders:
    """Most edits change no include, so the answers outlive the index's revision."""
    return IncludedHeaders(includes, search, language)


@lru_cache(maxsize=8192)
def _first_holding(name: str, beside: str, folders: tuple[str, ...], epoch: int) -> str | None:
    candidates = (os.path.join(each, name) for each in (beside, *folders) if each)  # noqa: PTH118
    # `pathlib` is several times slower, and its `is_file` raises where a folder may not be entered.
    return next(map(os.path.normpath, filter(os.path.isfile, candidates)), None)


def _leaving_includes(
    index: WorkspaceIndex, start: str, forced: Sequence[str]
) -> tuple[tuple[str, str], ...]:
    """Follows the includes within the workspace, and gives those that lead out of it."""
    leaving: dict[tuple[str, str], None] = {}
    paths, seen = [start], {start}
    for path in paths:
        file = index.file(path)
        for text in (*(f"<{each}>" for each in forced if path == start), *(file.imports if file else ())):
            written = _INCLUDE.match(text)
            inside = index.files_named(written[1]) if written else []
            if not inside:
                leaving[text, str(Path(path).parent) if text.startswith('"') else ""] = None
            paths += (each for each in inside if each not in seen)
            seen.update(inside)
    return tuple(sorted(leaving))
