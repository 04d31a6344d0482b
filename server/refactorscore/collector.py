"""Tunes Python's garbage collector for a process that parses."""

import gc

_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


def collect_less_often() -> None:
    """Call it after the imports. A parse makes many objects and few cycles, so most collections are idle."""
    gc.freeze()
    # The older generations would otherwise wait for hours, and one dead cycle can hold many parses.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS, 0, 0)
