"""A file as the class-level and file-level rules see it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from refactorscore.smells.body import Body
from refactorscore.smells.classes import ClassView
from refactorscore.smells.type_lookup import TypeLookup, names_agree
from refactorscore.symbols.index import WorkspaceIndex, simple_name
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Class, Function, FunctionKind

_Fact = TypeVar("_Fact")


@dataclass
class SmellMemo:
    """What file rules keep of a document's last version, by rule. For one thread at a time."""

    kept: dict[str, Any] = field(default_factory=dict)


class FileView:
    def __init__(
        self, parsed: ParsedFile, index: WorkspaceIndex | None = None, memo: SmellMemo | None = None
    ) -> None:
        self.parsed = parsed
        self.memo = memo
        self.type_lookups = 0
        """Grows when a rule looks beyond the class that it was given."""
        self._index = index
        self._bodies: dict[Function, Body] = {}

    @cached_property
    def functions(self) -> list[Function]:
        """Those that parse."""
        return [each for each in self.parsed.functions if not each.shape.has_error]

    def fact(self, function: Function, read: Callable[[Body], _Fact]) -> _Fact:
        """`read`'s result, kept across edits while the function is unchanged.

        So it must be plain data that depends on the function alone, with no absolute offsets.
        """
        facts = function.shape.facts
        if read not in facts:
            facts[read] = read(self.body(function))
        result: _Fact = facts[read]
        return result

    def body(self, function: Function) -> Body:
        if function not in self._bodies:
            self._bodies[function] = Body(self.parsed, function)
        return self._bodies[function]

    @property
    def types(self) -> TypeLookup:
        self.type_lookups += 1
        return self._types

    @cached_property
    def _types(self) -> TypeLookup:
        return TypeLookup(self.parsed, self._defined_here, self._index)

    @cached_property
    def classes(self) -> list[ClassView]:
        """The classes defined here, and the C++ classes that have only methods here."""
        views = list(self._defined_here)
        for name, functions in self._outside_methods.items():
            if isinstance(name, str):
                known = self._types.resolve(name)
                # `a::f() {}` may as well define a function of the namespace `a`.
                if known or any(map(_must_be_member, functions)):
                    views.append(ClassView(simple_name(name), known.source if known else None, functions))
        return views

    @cached_property
    def _defined_here(self) -> list[ClassView]:
        classes = () if self.parsed.language is Language.C else self.parsed.classes
        return [ClassView(each.name, each, self._outside_methods.get(each, ())) for each in classes]

    @cached_property
    def _outside_methods(self) -> dict[Class | str, list[Function]]:
        """By their class, or by its qualified name if it is not defined here."""
        by_name = defaultdict(list)
        for each in self.parsed.classes:
            by_name[each.name].append(each)
        methods: dict[Class | str, list[Function]] = defaultdict(list)
        homes: dict[str, Class | str] = {}
        for function in self.parsed.functions:
            if function.signature.scope and (owner := function.shape.owner):
                name = function.shape.qualified_name.removesuffix(f"::{function.signature.name}")
                if name not in homes:
                    owners = [each for each in by_name[owner] if names_agree(each.qualified_name, name)]
                    exact = (each for each in owners if each.qualified_name == name)
                    homes[name] = next(exact, owners[0] if owners else name)
                methods[homes[name]].append(function)
        return methods


def _must_be_member(function: Function) -> bool:
    return (
        function.kind in (FunctionKind.CONSTRUCTOR, FunctionKind.DESTRUCTOR) or "const" in function.modifiers
    )
