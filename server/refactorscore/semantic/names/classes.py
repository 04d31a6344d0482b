"""Resolves a class name, and follows inheritance. Rules and refactorings share these answers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePath
from typing import TypeVar

from refactorscore.symbols.declarations import FileSymbols, FunctionSymbol, TypeSymbol
from refactorscore.symbols.index import Found, TypeIndex, simple_name
from refactorscore.syntax.grammars import grammar_of
from refactorscore.syntax.languages import Language, is_header
from refactorscore.syntax.units import Function

_Symbol = TypeVar("_Symbol")
FoundType = Found[TypeSymbol]


class ClassResolver:
    """The classes that one file can see. An ambiguous name resolves to None, so nothing rests on a guess.

    The `possible_` methods match by simple name instead, for checks that must not miss a relative.
    """

    def __init__(self, path: str, own: FileSymbols, index: TypeIndex) -> None:
        """`own` overrides the index's version of this file. `path` is empty if it is not known."""
        self.path = path
        self.own = own
        self._type_index = index
        self._visibility = _VISIBILITY[own.language](self)
        self._separator = grammar_of(own.language).scope_separator

    def file(self, path: str) -> FileSymbols:
        return (
            self.own if path == self.path else self._type_index.file(path) or FileSymbols(self.own.language)
        )

    def full_name(self, found: FoundType) -> str:
        package = self.file(found.path).package
        return f"{package}.{found.symbol.qualified_name}" if package else found.symbol.qualified_name

    def reachable(self, found: Iterable[Found[_Symbol]]) -> list[Found[_Symbol]]:
        return [each for each in found if each.path == self.path or self._visibility.reaches(each.path)]

    def nearest(self, found: list[Found[_Symbol]], origin: str) -> list[Found[_Symbol]]:
        """Those in the file `origin`, or else those in the files that it includes, or else all."""
        if len(found) < 2:
            return found
        if own := [each for each in found if each.path == origin]:
            return own
        included = {PurePath(name.strip('<>"')).name for name in self.file(origin).imports}
        return [each for each in found if PurePath(each.path).name in included] or found

    def type_named(self, name: str, origin: str | None = None, scope: str = "") -> FoundType | None:
        """The one class that `name`, which may be qualified, means in the file `origin`, inside `scope`."""
        origin, simple = self.path if origin is None else origin, simple_name(name)
        own = self._own_named.get(simple, [])
        # Not asking the index keeps a cached result independent of other files.
        found = self._matching(own, name, origin) if origin == self.path else []
        found = found or self._matching(self.reachable(self._named(simple)), name, origin)
        found = self._visibility.innermost(self.nearest(found, origin), name, scope)
        is_one = len(found) == 1 or len({(self.full_name(each), each.symbol) for each in found}) == 1
        return found[0] if is_one else None

    def owner_of(self, function: Function) -> FoundType | None:
        """The class of a C++ method that is defined outside it."""
        qualified = function.qualified_name.removesuffix(f"::{function.name}")
        return self.type_named(qualified) or self.type_named("::".join(function.signature.scope))

    def lineage(self, found: FoundType) -> tuple[list[FoundType], list[str]]:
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

    def family(self, found: FoundType) -> list[FoundType]:
        """The type, and all that may descend from it."""
        return [found, *self.possible_descendants(found.symbol.name)]

    def possible_lineage(self, name: str) -> list[FoundType]:
        """Every class of this simple name, then every namesake of their bases."""
        found: list[FoundType] = []
        names = [name]
        for current in names:
            for each in self._named(current):
                found.append(each)
                names += [base for base in map(simple_name, each.symbol.bases) if base not in names]
        return found

    def possible_descendants(self, name: str) -> list[FoundType]:
        found: list[FoundType] = []
        names = [name]
        for current in names:
            for each in self._merged(self._own_subtypes.get(current, []), self._type_index.subtypes(current)):
                found.append(each)
                if each.symbol.name not in names:
                    names.append(each.symbol.name)
        return found

    def possible_methods(self, class_name: str, name: str) -> list[FunctionSymbol]:
        """The methods of this name that the class may declare or inherit."""
        lineage = self.possible_lineage(class_name)
        return [method for _, each in lineage for method in each.methods if method.name == name]

    def _named(self, simple: str) -> list[FoundType]:
        return self._merged(self._own_named.get(simple, []), self._type_index.types(simple))

    def _merged(self, own: list[FoundType], indexed: Iterable[FoundType]) -> list[FoundType]:
        """Without a path, the index's copies of this file's classes are known only by their names."""
        others = [each for each in indexed if each.path != self.path]
        if own and not self.path:
            names = set(map(self.full_name, own))
            others = [each for each in others if self.full_name(each) not in names]
        return sorted((*own, *others), key=lambda each: each.path)

    def _matching(self, found: list[FoundType], name: str, origin: str) -> list[FoundType]:
        ending = self._separator + name.removeprefix(self._separator)
        return [
            each
            for each in found
            if (self._separator + self.full_name(each)).endswith(ending)
            and self._visibility.allows(each, name, origin)
        ]

    @cached_property
    def _own_named(self) -> dict[str, list[FoundType]]:
        return self._grouped((each.name, each) for each in self.own.types if each.name)

    @cached_property
    def _own_subtypes(self) -> dict[str, list[FoundType]]:
        return self._grouped((simple_name(base), each) for each in self.own.types for base in each.bases)

    def _grouped(self, entries: Iterable[tuple[str, TypeSymbol]]) -> dict[str, list[FoundType]]:
        groups = defaultdict(list)
        for name, symbol in entries:
            groups[name].append(Found(self.path, symbol))
        return groups


class _CVisibility:
    """Any header may be included by way of another, and any namespace opened by `using`."""

    def __init__(self, resolver: ClassResolver) -> None:
        self._resolver = resolver

    def reaches(self, path: str) -> bool:
        return is_header(path)

    def allows(self, found: FoundType, name: str, origin: str) -> bool:
        return True

    def innermost(self, found: list[FoundType], name: str, scope: str) -> list[FoundType]:
        """Of several namesakes, those in the closest namespace or class around `scope`."""
        if len(found) < 2 or not scope:
            return found
        holders = [each.symbol.qualified_name.removesuffix(name) for each in found]
        closest = max(filter(scope.startswith, holders), key=len, default=None)
        return [each for each, holder in zip(found, holders, strict=True) if holder == closest]


class _JavaVisibility:
    """A class from another file needs an import, the same package, or its full name."""

    def __init__(self, resolver: ClassResolver) -> None:
        self._resolver = resolver

    def reaches(self, path: str) -> bool:
        return self._resolver.file(path).language is Language.JAVA

    def allows(self, found: FoundType, name: str, origin: str) -> bool:
        starts_with_package = name[:1].islower()
        if found.path == origin or starts_with_package:
            return True
        first = name.partition(".")[0]
        container = self._resolver.full_name(found).removesuffix(name).rstrip(".")
        file = self._resolver.file(origin)
        imports = [each.removeprefix("static ") for each in file.imports]
        if exact := [each for each in imports if each.endswith("." + first)]:
            return f"{container}.{first}" in exact
        return container == file.package or f"{container}.*" in imports

    def innermost(self, found: list[FoundType], name: str, scope: str) -> list[FoundType]:
        """An inherited member class may hide one in an enclosing class, so the scope decides nothing."""
        return found


_VISIBILITY: dict[Language, type[_CVisibility | _JavaVisibility]] = {
    Language.C: _CVisibility,
    Language.CPP: _CVisibility,
    Language.JAVA: _JavaVisibility,
}
