"""Tunes Python's garbage collector for a process that parses."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """For imports, which make many objects and no garbage."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def collect_less_often() -> None:
    """Call it after the imports. A parse makes many objects and few cycles, so most collections are idle."""
    gc.freeze()
    # The older generations would otherwise wait for hours, and one dead cycle can hold many parses.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS, 0, 0)
