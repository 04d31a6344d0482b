"""Leads a rule from a name or a class to other classes, in the file or in the workspace."""

from __future__ import annotations

import re
from collections.abc import Sequence

from refactorscore.semantic.names.classes import ClassResolver, FoundType
from refactorscore.smells.classes import ClassView
from refactorscore.symbols.extract import class_symbol, file_classes
from refactorscore.symbols.index import Found, TypeIndex, WorkspaceIndex, simple_name
from refactorscore.syntax.declarators import without_type_arguments
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function

_SMART_POINTER = re.compile(r"(?:const )?(?:std::)?(?:unique|shared)_ptr<(.*)>")
_DECORATION = re.compile(r"\b(?:const|volatile|struct|class|typename)\b|[*&]")


def class_name_in(written_type: str) -> str:
    """`ns::Box` for `const ns::Box<int> &` and for a smart pointer to it."""
    if pointer := _SMART_POINTER.match(written_type):
        written_type = pointer[1]
    return without_type_arguments(_DECORATION.sub("", written_type))


class TypeLookup:
    """Gives the resolver's answers as views. One class always has the same view."""

    def __init__(self, parsed: ParsedFile, local: Sequence[ClassView], index: TypeIndex | None) -> None:
        self.resolver = ClassResolver("", file_classes(parsed), index or WorkspaceIndex())
        self._found = {
            each: Found("", class_symbol(parsed, each.definition)) for each in local if each.definition
        }
        self._views = {id(found.symbol): view for view, found in self._found.items()}
        self._resolved: dict[str, ClassView | None] = {}

    def resolve(self, name: str) -> ClassView | None:
        if name not in self._resolved:
            found = self.resolver.type_named(name)
            self._resolved[name] = self._view(found) if found else None
        return self._resolved[name]

    def with_methods(self, name: str, methods: Sequence[Function]) -> ClassView:
        """The class of these C++ methods, which this file does not define."""
        found = self.resolver.owner_of(methods[0])
        view = ClassView(simple_name(name), self._view(found).source if found else None, methods)
        if found:
            self._found[view] = found
        return view

    def ancestors(self, view: ClassView) -> list[ClassView]:
        """Those that can be resolved, nearest first."""
        found = self._found.get(view)
        return [self._view(each) for each in self.resolver.lineage(found)[0][1:]] if found else []

    def subtype_names(self, name: str) -> set[str]:
        """The simple names of all types that may derive from one of this name, directly or not."""
        return {each.symbol.name for each in self.resolver.possible_descendants(name)} - {""}

    def _view(self, found: FoundType) -> ClassView:
        if id(found.symbol) not in self._views:
            view = self._views[id(found.symbol)] = ClassView(found.symbol.name, found.symbol)
            self._found[view] = found
        return self._views[id(found.symbol)]
