"""What the new function takes, declares and returns. `inference` works it out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from refactorscore.refactor.extract_function.exits import Exits
from refactorscore.refactor.extract_function.results import (
    Results,
)
from refactorscore.semantic.names.variables import Variable
from refactorscore.semantic.types.written import Type
from refactorscore.text.snapshot import Span


class Declared(NamedTuple):
    variable: Variable
    type: Type
    by_pointer: bool = False
    """The caller passes `&x`, and the moved code says `*x`."""


class Constant(NamedTuple):
    """A literal or named constant of the moved code that becomes a parameter."""

    name: str
    type: Type
    places: tuple[Span, ...]


class Demands(NamedTuple):
    """What other callers of the new function need it to do with the variables of this code."""

    passed: frozenset[Variable] = frozenset()
    shared: frozenset[Variable] = frozenset()
    returned: frozenset[Variable] = frozenset()


@dataclass
class Interface:
    span: Span
    results: Results
    exits: Exits | None = None
    """None for an expression."""
    parameters: list[Declared] = field(default_factory=list)
    locals: list[Declared] = field(default_factory=list)
    """Variables of the old function that the new one declares for itself."""
    moved: list[Variable] = field(default_factory=list)
    """Those among them that the old function no longer needs."""
    initialised: list[Variable] = field(default_factory=list)
    """Those among them that start with the same value in both functions."""
    redeclared: list[Declared] = field(default_factory=list)
    """Declared in the moved code, and given another value after it."""
    constants: list[Constant] = field(default_factory=list)
    aliases: list[Variable] = field(default_factory=list)
    """The old function's type aliases that the new one repeats."""
    deduced: list[str] = field(default_factory=list)
    """The template parameters that stand for the types of some `parameters`."""
    ignored: frozenset[Variable] = frozenset()
    """The results that only other callers need."""
    error_position: int | None = None
    """Among the parameters, that of one such as `GError **error`, which is written last by convention."""

    def keeps_value(self, variable: Variable) -> bool:
        """Whether the new function declares one of its `locals` with the old initialiser."""
        is_whole = variable in self.moved and variable is not self.result
        return variable.value is not None and (is_whole or variable in self.initialised)

    def in_order(self, items: Sequence[str]) -> list[str]:
        """Takes a text for each parameter, constant and out-parameter."""
        at = self.error_position
        return list(items) if at is None else [*items[:at], *items[at + 1 :], items[at]]

    @property
    def result(self) -> Variable | None:
        return self.results.variable

    @property
    def result_type(self) -> Type:
        return self.results.type

    @property
    def parameter_count(self) -> int:
        return len(self.parameters) + len(self.constants) + len(self.results.outs)

    @property
    def handed_types(self) -> list[Type]:
        """Those that the new function's head and its new types spell."""
        return [
            self.result_type,
            *(each.type for each in self.parameters),
            *(each.type for each in self.constants),
            *(each.type for each in (*self.results.members, *self.results.outs)),
        ]
