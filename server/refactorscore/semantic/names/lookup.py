"""Finds what a name outside any function stands for, in the file and then in the workspace."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import TypeVar

from refactorscore.refactor.action import Workspace
from refactorscore.semantic.names.classes import descendants
from refactorscore.symbols.declarations import (
    FileSymbols,
    FunctionSymbol,
    MacroSymbol,
    TypedefSymbol,
    TypeSymbol,
    VariableSymbol,
)
from refactorscore.symbols.index import Found, simple_name
from refactorscore.syntax.languages import Language, is_header
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Class

_Symbol = TypeVar("_Symbol")


class Lookup:
    """Each answer lists every declaration that the file might mean."""

    def __init__(self, parsed: ParsedFile, workspace: Workspace) -> None:
        self.parsed = parsed
        self.path = workspace.path
        self._index = workspace.index
        self._is_java = parsed.language is Language.JAVA

    def file(self, path: str) -> FileSymbols:
        return self._index.file(path) or FileSymbols(self.parsed.language)

    def types(self, name: str) -> Sequence[Found[TypeSymbol]]:
        return self._nearest(self._index.types(name))

    def typedefs(self, name: str) -> Sequence[Found[TypedefSymbol]]:
        return self._nearest(self._index.typedefs(name))

    def macros(self, name: str) -> Sequence[Found[MacroSymbol]]:
        return self._nearest(self._index.macros(name))

    def globals(self, name: str) -> Sequence[Found[VariableSymbol]]:
        return self._nearest(self._index.globals(name))

    def functions(self, name: str) -> Sequence[Found[FunctionSymbol]]:
        """Free functions. In C++, overloads in headers count beside those in the file."""
        found = [each for each in self._index.functions(name) if each.symbol.owner is None]
        return self._reachable(found) if self.parsed.language is Language.CPP else self._nearest(found)

    def _nearest(self, found: Iterable[Found[_Symbol]]) -> Sequence[Found[_Symbol]]:
        found = self._reachable(found)
        if own := [each for each in found if each.path == self.path]:
            return own
        return [each for each in found if PurePath(each.path).name in self._included] or found

    def _reachable(self, found: Iterable[Found[_Symbol]]) -> list[Found[_Symbol]]:
        if self._is_java:
            return [each for each in found if self.file(each.path).language is Language.JAVA]
        return [each for each in found if each.path == self.path or is_header(each.path)]

    @cached_property
    def _included(self) -> set[str]:
        return {PurePath(name.strip('<>"')).name for name in self.file(self.path).imports}

    def own_type(self, declared: Class) -> Found[TypeSymbol] | None:
        key = (declared.qualified_name, declared.bases)
        twins = [each for each in self.parsed.classes if (each.qualified_name, each.bases) == key]
        symbols = [each for each in self.file(self.path).types if (each.qualified_name, each.bases) == key]
        return Found(self.path, symbols[twins.index(declared)]) if len(symbols) == len(twins) else None

    def type_named(self, name: str, origin: str | None = None, scope: str = "") -> Found[TypeSymbol] | None:
        """The one class that `name`, which may be qualified, means in the file `origin`, inside `scope`."""
        separator = self.parsed.grammar.scope_separator
        simple, origin = simple_name(name), self.path if origin is None else origin
        found = self.types(simple)
        if origin != self.path:
            others = self._index.types(simple)
            found = [each for each in others if each.path == origin] or self._reachable(others)
        ending = separator + name.removeprefix(separator)
        found = [each for each in found if (separator + self.full_name(each)).endswith(ending)]
        if self._is_java and not name[:1].islower():
            found = [each for each in found if self._is_imported(each, name, origin)]
        if not self._is_java and len(found) > 1:
            homes = [(each.symbol.qualified_name.removesuffix(name), each) for each in found]
            nearest = max((home for home, _ in homes if scope.startswith(home)), key=len, default=None)
            found = [each for home, each in homes if home == nearest] if scope else found
        return found[0] if len({(self.full_name(each), each.symbol) for each in found}) == 1 else None

    def full_name(self, found: Found[TypeSymbol]) -> str:
        package = self.file(found.path).package
        return f"{package}.{found.symbol.qualified_name}" if package else found.symbol.qualified_name

    def _is_imported(self, found: Found[TypeSymbol], name: str, origin: str) -> bool:
        if found.path == origin:
            return True
        first = name.partition(".")[0]
        container = self.full_name(found).removesuffix(name).rstrip(".")
        file = self.file(origin)
        imports = [each.removeprefix("static ") for each in file.imports]
        if exact := [each for each in imports if each.endswith("." + first)]:
            return f"{container}.{first}" in exact
        return container == file.package or f"{container}.*" in imports

    def lineage(self, found: Found[TypeSymbol]) -> tuple[list[Found[TypeSymbol]], list[str]]:
        """The type with its ancestors, nearest first, and the names of the ancestors that are not known."""
        known, unknown = [found], []
        for each in known:
            for base in each.symbol.bases:
                ancestor = self.type_named(base, each.path, each.symbol.qualified_name)
                if ancestor is None or ancestor == each:
                    unknown.append(base)
                elif ancestor not in known:
                    known.append(ancestor)
        return known, unknown

    def family(self, found: Found[TypeSymbol]) -> list[Found[TypeSymbol]]:
        """The type, and all that may descend from it."""
        return [found, *descendants(self._index, found.symbol.name)]

    def classes_around(self, offset: int) -> list[Found[TypeSymbol] | None]:
        """The classes whose members need no qualifier at `offset`, innermost first. None is unknown."""
        around = [each for each in self.parsed.classes if each.span.start < offset < each.span.end]
        found = [self.own_type(each) for each in reversed(around)]
        function = next((each for each in self.parsed.functions if each.span.touches(offset)), None)
        if function and function.owner and function.signature.scope:
            qualified = function.qualified_name.rpartition("::")[0]
            found.append(self.type_named(qualified) or self.type_named("::".join(function.signature.scope)))
        return found


def accepts(function: FunctionSymbol, arguments: int) -> bool:
    most = arguments if function.is_variadic else len(function.parameter_types)
    return function.required_parameters <= arguments <= most
