"""The paper's smell levels, and the refactorings that it advises for each (section 3.4)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import IntEnum, StrEnum

from refactorscore.refactor.action import RefactoringKind
from refactorscore.refactor.catalog import REFACTORINGS
from refactorscore.refactor.decompose_conditional import DECOMPOSE_CONDITIONAL
from refactorscore.refactor.extract_class.offer import EXTRACT_CLASS
from refactorscore.refactor.extract_constant.offer import EXTRACT_CONSTANT
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from refactorscore.refactor.extract_variable.offer import EXTRACT_VARIABLE
from refactorscore.refactor.rename_local.offer import RENAME_PARAMETER, RENAME_VARIABLE
from refactorscore.refactor.rename_method.offer import RENAME_METHOD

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
PAPER_NAMES: Mapping[RefactoringKind, Refactoring] = {
    EXTRACT_FUNCTION: Refactoring.EXTRACT_METHOD,
    DECOMPOSE_CONDITIONAL: Refactoring.EXTRACT_METHOD,
    EXTRACT_VARIABLE: Refactoring.EXTRACT_VARIABLE,
    EXTRACT_CONSTANT: Refactoring.EXTRACT_VARIABLE,
    EXTRACT_CLASS: Refactoring.EXTRACT_CLASS,
    RENAME_VARIABLE: Refactoring.RENAME_VARIABLE,
    RENAME_PARAMETER: Refactoring.RENAME_PARAMETER,
    RENAME_METHOD: Refactoring.RENAME_METHOD,
}
OTHER_KINDS: Mapping[str, RefactoringKind] = {
    each.label.lower(): each for each in REFACTORINGS.values() if each not in PAPER_NAMES
}
"""The engine's refactorings that the paper lacks, by their labels in lower case."""


def level_of(smells: Iterable[str]) -> Level:
    return max(
        (Level.CLASS if smell in CLASS_SMELLS else Level.METHOD for smell in smells), default=Level.CLEAN
    )
