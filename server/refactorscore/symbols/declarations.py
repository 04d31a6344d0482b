"""Plain, picklable descriptions of what a file declares.

They hold no offsets, so an edit that changes no declaration leaves them equal.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import Access, ClassKind, FunctionKind


@dataclass(frozen=True, slots=True)
class VariableSymbol:
    """A field, a global variable or an enumerator, whose modifiers are `const` and `enumerator`."""

    name: str
    type: str
    modifiers: frozenset[str]
    access: Access = Access.PUBLIC


@dataclass(frozen=True, slots=True)
class FunctionSymbol:
    name: str
    qualified_name: str
    owner: str | None
    kind: FunctionKind
    return_type: str
    parameter_types: tuple[str, ...]
    required_parameters: int
    """Those without a default value, and not variadic."""
    is_variadic: bool
    modifiers: frozenset[str]
    access: Access
    has_body: bool


@dataclass(frozen=True, slots=True)
class TypeSymbol:
    name: str
    qualified_name: str
    kind: ClassKind
    bases: tuple[str, ...]
    modifiers: frozenset[str]
    fields: tuple[VariableSymbol, ...]
    methods: tuple[FunctionSymbol, ...]
    borrowed: tuple[str, ...] = ()
    """The members that a C++ class takes from a base with `using`."""
    hidden_types: tuple[str, ...] = ()
    """The nested C++ types and aliases that are not public."""

    @property
    def members(self) -> tuple[VariableSymbol | FunctionSymbol, ...]:
        return (*self.fields, *self.methods)


@dataclass(frozen=True, slots=True)
class TypedefSymbol:
    """A `typedef` or a `using` alias."""

    name: str
    qualified_name: str
    type: str


@dataclass(frozen=True, slots=True)
class MacroSymbol:
    name: str
    parameters: tuple[str, ...] | None
    """None for an object-like macro."""
    body: str
    """On one line, without comments."""


@dataclass(frozen=True, slots=True)
class FileSymbols:
    language: Language
    package: str = ""
    imports: tuple[str, ...] = ()
    """Included paths as written, `<a.h>` or `"a.h"`; Java imports as `a.B`, `a.*` or `static a.B.c`."""
    types: tuple[TypeSymbol, ...] = ()
    typedefs: tuple[TypedefSymbol, ...] = ()
    macros: tuple[MacroSymbol, ...] = ()
    functions: tuple[FunctionSymbol, ...] = ()
    """Prototypes and definitions outside classes, C++ methods defined there included."""
    globals: tuple[VariableSymbol, ...] = ()
    words: bytes = field(default=b"", compare=False, repr=False)
    """Each distinct word outside comments, between spaces: far smaller than a set."""

    def mentions(self, name: str) -> bool:
        """In code, a directive, an inactive branch or a string."""
        return b" %s " % name.encode() in self.words
