"""The paper's smell levels, and the refactorings that it advises for each (section 3.4)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import IntEnum, StrEnum

from refactorscore.refactor.action import Kind

CLASS_SMELLS = frozenset(
    (
        *("blob", "broken-modularization", "cyclic-hierarchy", "data-class", "deficient-encapsulation"),
        *("feature-envy", "insufficient-modularization", "missing-hierarchy", "multifaceted-abstraction"),
        *("rebellious-hierarchy", "unnecessary-abstraction"),
    )
)


class Refactoring(StrEnum):
    """As the paper names them."""

    RENAME_PARAMETER = "Rename Parameter"
    RENAME_VARIABLE = "Rename Variable"
    RENAME_METHOD = "Rename Method"
    EXTRACT_VARIABLE = "Extract Variable"
    EXTRACT_METHOD = "Extract Method"
    EXTRACT_CLASS = "Extract Class"
    NONE = "none"


class Level(IntEnum):
    CLEAN = 0
    METHOD = 1
    CLASS = 2


ADVISED: Mapping[Level, tuple[Refactoring, ...]] = {
    Level.CLEAN: (
        Refactoring.RENAME_PARAMETER,
        Refactoring.RENAME_VARIABLE,
        Refactoring.RENAME_METHOD,
        Refactoring.NONE,
    ),
    Level.METHOD: (Refactoring.EXTRACT_METHOD, Refactoring.EXTRACT_VARIABLE),
    Level.CLASS: (Refactoring.EXTRACT_CLASS, Refactoring.EXTRACT_METHOD),
}
PAPER_NAMES: Mapping[Kind, Refactoring] = {
    Kind.EXTRACT_FUNCTION: Refactoring.EXTRACT_METHOD,
    Kind.DECOMPOSE_CONDITIONAL: Refactoring.EXTRACT_METHOD,
    Kind.EXTRACT_VARIABLE: Refactoring.EXTRACT_VARIABLE,
    Kind.EXTRACT_CONSTANT: Refactoring.EXTRACT_VARIABLE,
    Kind.EXTRACT_CLASS: Refactoring.EXTRACT_CLASS,
    Kind.RENAME_VARIABLE: Refactoring.RENAME_VARIABLE,
    Kind.RENAME_PARAMETER: Refactoring.RENAME_PARAMETER,
    Kind.RENAME_METHOD: Refactoring.RENAME_METHOD,
}


def level_of(smells: Iterable[str]) -> Level:
    return max(
        (Level.CLASS if smell in CLASS_SMELLS else Level.METHOD for smell in smells), default=Level.CLEAN
    )
