"""The interface that maps a function over items, and what its implementations share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol, TypeVar

from refactorscore.errors import UsageError

_Shared = TypeVar("_Shared")
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Failed:
    """Stands for the result of an item that raised, or that killed its worker."""

    reason: str


DIED = Failed("its worker process died, perhaps out of memory")


class Workers(Protocol):
    def map(
        self, function: Callable[[_Shared, _Item], _Result], shared: _Shared, items: Iterable[_Item]
    ) -> Iterator[tuple[_Item, _Result | Failed]]:
        """Yields in any order, and takes items only as workers come free.

        `shared` travels to each worker once. A UsageError ends the run; any other error loses one item.
        """


def attempt(
    function: Callable[[_Shared, _Item], _Result], shared: _Shared, item: _Item
) -> _Result | Failed | UsageError:
    """What a worker runs. Errors come back as values, since not every exception survives pickling."""
    try:
        return function(shared, item)
    except UsageError as error:
        return UsageError(str(error))
    except Exception as error:
        return Failed(f"internal error: {type(error).__name__}: {error}")


def settled(outcome: _Result | Failed | UsageError) -> _Result | Failed:
    """Raises the usage error that a worker sent back."""
    if isinstance(outcome, UsageError):
        raise outcome
    return outcome


class InProcess:
    def map(
        self, function: Callable[[_Shared, _Item], _Result], shared: _Shared, items: Iterable[_Item]
    ) -> Iterator[tuple[_Item, _Result | Failed]]:
        return ((item, settled(attempt(function, shared, item))) for item in items)
