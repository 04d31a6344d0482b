"""The declarations of a whole workspace, by name."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import PurePath
from threading import Lock
from typing import Any, Generic, NamedTuple, Protocol, TypeVar, cast

from refactorscore.symbols.declarations import (
    FileSymbols,
    FunctionSymbol,
    MacroSymbol,
    TypedefSymbol,
    TypeSymbol,
    VariableSymbol,
)

_Symbol = TypeVar("_Symbol")


class Found(NamedTuple, Generic[_Symbol]):
    path: str
    symbol: _Symbol


def simple_name(name: str) -> str:
    """`Base` for `ns::Base` and `pkg.Base`."""
    return name.rpartition("::")[2].rpartition(".")[2]


class TypeIndex(Protocol):
    """The part of `WorkspaceIndex` that class resolution uses, and so all that a finding can depend on."""

    def types(self, name: str) -> tuple[Found[TypeSymbol], ...]: ...

    def subtypes(self, name: str) -> tuple[Found[TypeSymbol], ...]: ...

    def file(self, path: str) -> FileSymbols | None: ...


def _own_name(symbol: Any) -> tuple[str, ...]:
    return (symbol.name,) if symbol.name else ()


class _Table(Generic[_Symbol]):
    def __init__(
        self,
        symbols_of: Callable[[FileSymbols], tuple[_Symbol, ...]],
        names_of: Callable[[_Symbol], Iterable[str]] = _own_name,
    ) -> None:
        self._symbols_of, self._names_of = symbols_of, names_of
        self._by_name: dict[str, list[Found[_Symbol]]] = {}

    def replace(self, path: str, before: FileSymbols | None, after: FileSymbols | None) -> None:
        old, new = (self._symbols_of(each) if each else () for each in (before, after))
        if old == new:
            return
        for name in {name for symbol in old for name in self._names_of(symbol)}:
            if others := [each for each in self._by_name.pop(name) if each.path != path]:
                self._by_name[name] = others
        for symbol in new:
            for name in self._names_of(symbol):
                self._by_name.setdefault(name, []).append(Found(path, symbol))

    def get(self, name: str) -> tuple[Found[_Symbol], ...]:
        return tuple(sorted(self._by_name.get(name, ()), key=lambda each: each.path))


class WorkspaceIndex:
    """Safe to read from one thread while another updates it.

    Lookups take a simple name, and answer in order of path, whatever order the files arrived in.
    """

    def __init__(self) -> None:
        self.revision = 0
        """Grows whenever a declaration changes; an edit inside a function leaves it alone."""
        self.complete = False
        """Set by whoever fills the index, once every file of the workspace is in it."""
        self._lock = Lock()
        self._files: dict[str, FileSymbols] = {}
        self._paths_named: dict[str, set[str]] = {}
        self._types = _Table(lambda file: file.types)
        self._subtypes = _Table(lambda file: file.types, lambda each: map(simple_name, each.bases))
        self._typedefs = _Table(lambda file: file.typedefs)
        self._macros = _Table(lambda file: file.macros)
        self._functions = _Table(lambda file: file.functions)
        self._definitions = _Table(lambda file: file.functions, lambda each: filter(None, [each.owner]))
        self._globals = _Table(lambda file: file.globals)
        self._tables = (
            *(self._types, self._subtypes, self._typedefs, self._macros),
            *(self._functions, self._definitions, self._globals),
        )

    def update(self, path: str, symbols: FileSymbols) -> None:
        with self._lock:
            if (known := self._files.get(path)) != symbols:
                for table in self._tables:
                    table.replace(path, known, symbols)
                self.revision += 1
            self._files[path] = symbols
            self._paths_named.setdefault(PurePath(path).name, set()).add(path)

    def remove(self, path: str) -> None:
        with self._lock:
            if known := self._files.pop(path, None):
                for table in self._tables:
                    table.replace(path, known, None)
                self.revision += 1
            self._paths_named.get(PurePath(path).name, set()).discard(path)

    def _get(self, table: _Table[_Symbol], name: str) -> tuple[Found[_Symbol], ...]:
        with self._lock:
            return table.get(name)

    def types(self, name: str) -> tuple[Found[TypeSymbol], ...]:
        return self._get(self._types, name)

    def subtypes(self, name: str) -> tuple[Found[TypeSymbol], ...]:
        """The types, anonymous ones too, that list a base of this simple name."""
        return self._get(self._subtypes, name)

    def typedefs(self, name: str) -> tuple[Found[TypedefSymbol], ...]:
        return self._get(self._typedefs, name)

    def macros(self, name: str) -> tuple[Found[MacroSymbol], ...]:
        """Every definition, in whichever `#if` branch."""
        return self._get(self._macros, name)

    def functions(self, name: str) -> tuple[Found[FunctionSymbol], ...]:
        return self._get(self._functions, name)

    def methods_defined_outside(self, class_name: str) -> tuple[Found[FunctionSymbol], ...]:
        return self._get(self._definitions, class_name)

    def globals(self, name: str) -> tuple[Found[VariableSymbol], ...]:
        return self._get(self._globals, name)

    def file(self, path: str) -> FileSymbols | None:
        with self._lock:
            return self._files.get(path)

    def files(self) -> list[Found[FileSymbols]]:
        with self._lock:
            return [Found(path, self._files[path]) for path in sorted(self._files)]

    def files_named(self, included: str) -> list[str]:
        """The files that `#include "included"` may mean."""
        ending = os.sep + os.path.normpath(included).rpartition(os.pardir + os.sep)[2].lstrip(os.sep)
        with self._lock:
            namesakes = self._paths_named.get(PurePath(ending).name, ())
            return sorted(each for each in namesakes if (os.sep + each).endswith(ending))

    def files_mentioning(self, name: str) -> list[str]:
        return [path for path, symbols in self.files() if symbols.mentions(name)]


class OverlayIndex(WorkspaceIndex):
    """Shows `base` with some files replaced, and leaves it untouched. It serves for trying edits out."""

    def __init__(self, base: WorkspaceIndex) -> None:
        super().__init__()
        self._base = base
        self.complete = base.complete

    def _get(self, table: _Table[_Symbol], name: str) -> tuple[Found[_Symbol], ...]:
        below = cast("_Table[_Symbol]", self._base._tables[self._tables.index(table)])
        kept = [each for each in self._base._get(below, name) if each.path not in self._files]
        return tuple(sorted((*kept, *table.get(name)), key=lambda each: each.path))

    def file(self, path: str) -> FileSymbols | None:
        return super().file(path) or self._base.file(path)

    def files(self) -> list[Found[FileSymbols]]:
        merged = dict(self._base.files()) | self._files
        return [Found(path, merged[path]) for path in sorted(merged)]

    def files_named(self, included: str) -> list[str]:
        return sorted({*self._base.files_named(included), *super().files_named(included)})
