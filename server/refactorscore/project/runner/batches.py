"""Groups items so that each group is a fair amount of work."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")


def batches(items: Iterable[_Item], size_of: Callable[[_Item], int], full: int) -> Iterator[list[_Item]]:
    """Keeps the items in order. A batch ends with the item that brings its size to `full`."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        if (size := size + size_of(item)) >= full:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
