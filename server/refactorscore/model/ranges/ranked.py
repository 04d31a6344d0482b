"""What the ranker gives. This module loads neither NumPy nor the network."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function
from refactorscore.text.snapshot import Span


class RankedRange(NamedTuple):
    span: Span
    """Whole sibling statements."""
    chance: float
    """That a maintainer who splits the function takes much the same lines."""
    inputs: tuple[str, ...]
    """The local variables whose values it needs."""
    outputs: tuple[str, ...]
    """Those that it sets for the rest of the function."""
    is_simple: bool
    """Whether a plain call could replace it: it has few inputs and results, and no awkward jump."""


Ranking = Callable[[ParsedFile, Function], Iterable[RankedRange]]
"""Gives a function's ranges, best first."""


def rank_without_model(parsed: ParsedFile, function: Function) -> Iterable[RankedRange]:
    # Imported late, so that only a run which ranks loads NumPy.
    from refactorscore.model.ranges.ranker import shipped_ranker

    return shipped_ranker().rank(parsed, function)
