"""A file as the class-level and file-level rules see it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

from refactorscore.smells.body import Body
from refactorscore.smells.classes import ClassView
from refactorscore.smells.type_lookup import TypeLookup
from refactorscore.symbols.index import TypeIndex
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Class, Facts, Function, FunctionKind, no_facts

_Fact = TypeVar("_Fact")


@dataclass
class SmellMemo:
    """What file rules keep of a document's last version. For one thread at a time."""

    kept: Facts = field(default_factory=no_facts)


class SharedRun(NamedTuple):
    """Statements of this file that stand in another too."""

    function: int
    """Its place in `FileView.functions`."""
    place: int
    tokens: int
    other_path: str
    other_function: str
    more_files: int


class FileView:
    def __init__(
        self,
        parsed: ParsedFile,
        index: TypeIndex | None = None,
        memo: SmellMemo | None = None,
        shared: Sequence[SharedRun] = (),
    ) -> None:
        self.parsed = parsed
        self.memo = memo
        self.shared = shared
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
        return facts[read]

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
                view = self._types.with_methods(name, functions)
                # `a::f() {}` may as well define a function of the namespace `a`.
                if view.source or any(map(_must_be_member, functions)):
                    views.append(view)
        return views

    @cached_property
    def _defined_here(self) -> list[ClassView]:
        classes = self.parsed.classes if self.parsed.language.traits.has_methods else ()
        return [ClassView(each.name, each, self._outside_methods.get(each, ())) for each in classes]

    @cached_property
    def _outside_methods(self) -> dict[Class | str, list[Function]]:
        """By their class, or by its qualified name if it is not defined here."""
        by_name = defaultdict(list)
        for each in self.parsed.classes:
            by_name[each.name].append(each)
        methods: dict[Class | str, list[Function]] = defaultdict(list)
        owner_named: dict[str, Class | str] = {}
        for function in self.parsed.functions:
            if function.signature.scope and (owner := function.shape.owner):
                name = function.shape.qualified_name.removesuffix(f"::{function.signature.name}")
                if name not in owner_named:
                    owners = [each for each in by_name[owner] if _names_agree(each.qualified_name, name)]
                    exact = (each for each in owners if each.qualified_name == name)
                    owner_named[name] = next(exact, owners[0] if owners else name)
                methods[owner_named[name]].append(function)
        return methods


def _must_be_member(function: Function) -> bool:
    return (
        function.kind in (FunctionKind.CONSTRUCTOR, FunctionKind.DESTRUCTOR) or "const" in function.modifiers
    )


def _names_agree(one: str, other: str) -> bool:
    """Whether one of two qualified names is the other with leading qualifiers left out."""
    return f"::{one}".endswith(f"::{other}") or f"::{other}".endswith(f"::{one}")
