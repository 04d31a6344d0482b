"""Finds what a name outside any function stands for, in the file and then in the workspace."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from refactorscore.semantic.names.classes import ClassResolver, FoundType
from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.declarations import (
    FileSymbols,
    FunctionSymbol,
    MacroSymbol,
    TypedefSymbol,
    TypeSymbol,
    VariableSymbol,
)
from refactorscore.symbols.headers.included import IncludedHeaders, included_headers
from refactorscore.symbols.index import Found
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Class, ClassKind

_Symbol = TypeVar("_Symbol")
_OVERLOADED_IN_CPP = re.compile(r"\b_?(?:math\w*|stdlib|strings?|wchar|complex)\.h$")


class Lookup(ClassResolver):
    """Each answer lists every declaration that the file might mean."""

    def __init__(self, parsed: ParsedFile, workspace: Workspace) -> None:
        own = workspace.index.file(workspace.path) or FileSymbols(parsed.language)
        super().__init__(workspace.path, own, workspace.index)
        self.parsed = parsed
        self._index = workspace.index

    @cached_property
    def headers(self) -> IncludedHeaders:
        """What the file includes from outside the workspace. Only `typedefs` asks them by itself."""
        return included_headers(self._index, self.path)

    def types(self, name: str) -> Sequence[Found[TypeSymbol]]:
        return self._visible(self._index.types(name))

    def typedefs(self, name: str) -> Sequence[Found[TypedefSymbol]]:
        own = self._visible(self._index.typedefs(name))
        return own if own or self.types(name) else self.headers.typedefs(name)

    def macros(self, name: str) -> Sequence[Found[MacroSymbol]]:
        return self._visible(self._index.macros(name))

    def globals(self, name: str) -> Sequence[Found[VariableSymbol]]:
        return self._visible(self._index.globals(name))

    def functions(self, name: str) -> Sequence[Found[FunctionSymbol]]:
        """Free functions. In C++, overloads in headers count beside those in the file."""
        found = [each for each in self._index.functions(name) if each.symbol.owner is None]
        return self.reachable(found) if self.parsed.language.traits.has_overloads else self._visible(found)

    def free_functions(self, name: str) -> Sequence[Found[FunctionSymbol]]:
        """Those of the workspace and of included headers. There are none if the signature is not certain."""
        own = self.functions(name)
        if (own and not self.parsed.language.traits.has_overloads) or self.headers.macros(name):
            return own
        outside = [each for each in self.headers.functions(name) if each.symbol.owner is None]
        if self.parsed.language.traits.has_overloads:
            # C++ overloads the functions of the C library, in headers that are not read.
            outside = [each for each in outside if not _OVERLOADED_IN_CPP.search(each.path)]
        # A library's private type, such as `__pid_t`, is not for the user's code to spell.
        return [] if any("__" in each.symbol.return_type for each in outside) else [*own, *outside]

    def methods_named(self, name: str) -> list[FunctionSymbol]:
        """Those of any class, for a receiver whose type is not known."""
        word = "operator" if name.startswith("operator") and not name.isidentifier() else name
        types = (each for path in self._index.files_mentioning(word) for each in self.file(path).types)
        own = [method for each in types for method in each.methods if method.name == name]
        return own + [each.symbol for each in self.headers.methods(name)]

    def lineage(self, found: FoundType) -> tuple[list[FoundType], list[str]]:
        """The body of an enum constant extends its enum, although it names no base."""
        enum = next(
            (each for each in self._enums_around(found) if found in self._constant_bodies(each)), None
        )
        known, unknown = super().lineage(enum or found)
        return [found, *known] if enum else known, unknown

    def family(self, found: FoundType) -> list[FoundType]:
        named = super().family(found)
        return named + [body for each in named for body in self._constant_bodies(each)]

    def _enums_around(self, found: FoundType) -> list[FoundType]:
        is_constant = found.symbol.kind is ClassKind.ANONYMOUS and not found.symbol.bases
        types = self.file(found.path).types if is_constant else ()
        return [Found(found.path, each) for each in types if each.kind is ClassKind.ENUM]

    def _constant_bodies(self, enum: FoundType) -> list[FoundType]:
        types = self.file(enum.path).types if enum.symbol.kind is ClassKind.ENUM else ()
        return [
            Found(enum.path, each)
            for each in types
            if each.kind is ClassKind.ANONYMOUS
            and each.qualified_name == f"{enum.symbol.qualified_name}.{each.name}"
        ]

    def _visible(self, found: Iterable[Found[_Symbol]]) -> list[Found[_Symbol]]:
        return self.nearest(self.reachable(found), self.path)

    def own_type(self, declared: Class) -> Found[TypeSymbol] | None:
        key = (declared.qualified_name, declared.bases)
        twins = [each for each in self.parsed.classes if (each.qualified_name, each.bases) == key]
        symbols = [each for each in self.own.types if (each.qualified_name, each.bases) == key]
        return Found(self.path, symbols[twins.index(declared)]) if len(symbols) == len(twins) else None

    def classes_around(self, offset: int) -> list[Found[TypeSymbol] | None]:
        """The classes whose members need no qualifier at `offset`, innermost first. None is unknown."""
        around = [each for each in self.parsed.classes if each.span.start < offset < each.span.end]
        found = [self.own_type(each) for each in reversed(around)]
        function = next((each for each in self.parsed.functions if each.span.touches(offset)), None)
        if function and function.owner and function.signature.scope:
            found.append(self.owner_of(function))
        return found


def accepts(function: FunctionSymbol, arguments: int) -> bool:
    most = arguments if function.is_variadic else len(function.parameter_types)
    return function.required_parameters <= arguments <= most
