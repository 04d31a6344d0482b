"""The public Python API, which docs/python.md describes, and the facade behind it.

The names in `__all__` are public, and later releases keep them working:

    worst = review("src").functions[0]
    change = clean_up(worst.path, worst.name, write=True)

The modules of this package are internal. They are the facade: all that a front end asks for. They take and
give plain data, and print nothing. `checks` grades a project, and `reviews` says what a change did to it.
`refactorings` lists what can be done at a place, and applies one:

    file = SavedFile(Path("src/main.c"))
    offers = list_refactorings(file.parsed, selection, file.workspace, file.report)
    apply(propose(file.parsed, offers[0].plan, file.workspace))

An editor passes its own parse, report and workspace, which know the unsaved text, and applies the edits
itself. `focus` reviews such text. Bad input raises UsageError, and an unsafe refactoring RefusedError.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from refactorscore.api.batches import Step
    from refactorscore.api.choosing import RefusedRequestError
    from refactorscore.api.public import (
        clean_up,
        hotspots,
        list_refactorings,
        refactor,
        review,
        review_changes,
    )
    from refactorscore.api.results import Change, ChangeReview, Hotspot, Listing, Overview
    from refactorscore.errors import UsageError

__all__ = [
    "Change",
    "ChangeReview",
    "Hotspot",
    "Listing",
    "Overview",
    "RefusedRequestError",
    "Step",
    "UsageError",
    "clean_up",
    "hotspots",
    "list_refactorings",
    "refactor",
    "review",
    "review_changes",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports on first use, so that a cached `check` never loads the refactoring engine."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("refactorscore.api.public"), name)
