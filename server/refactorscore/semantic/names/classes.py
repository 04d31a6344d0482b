"""The relatives of a class. Classes are matched by simple name, so namesakes count as relatives too."""

from __future__ import annotations

from refactorscore.symbols.declarations import FunctionSymbol, TypeSymbol
from refactorscore.symbols.index import Found, WorkspaceIndex, simple_name


def ancestors(index: WorkspaceIndex, name: str) -> list[Found[TypeSymbol]]:
    """The class itself, then its bases as far as the index knows them."""
    found: list[Found[TypeSymbol]] = []
    names = [name]
    for current in names:
        for each in index.types(current):
            found.append(each)
            names += [base for base in map(simple_name, each.symbol.bases) if base not in names]
    return found


def descendants(index: WorkspaceIndex, name: str) -> list[Found[TypeSymbol]]:
    found: list[Found[TypeSymbol]] = []
    names = [name]
    for current in names:
        for each in index.subtypes(current):
            found.append(each)
            if each.symbol.name not in names:
                names.append(each.symbol.name)
    return found


def methods_named(index: WorkspaceIndex, class_name: str, name: str) -> list[FunctionSymbol]:
    """Inherited ones included."""
    return [
        method for _, each in ancestors(index, class_name) for method in each.methods if method.name == name
    ]
