"""Reviews a change."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from refactorscore.api.checks import open_change
from refactorscore.errors import UsageError
from refactorscore.project.checker import Checker
from refactorscore.project.gates.changes import checkout_of
from refactorscore.project.review.comparing import compare
from refactorscore.project.review.copies import CopyFinder
from refactorscore.project.review.limits import can_fail_by_other_files
from refactorscore.project.review.results import Review


def review(paths: Sequence[Path], checker: Checker, ref: str = "HEAD", *, until: str | None = None) -> Review:
    """What the files under `paths` gained and lost since HEAD left `ref`, saved and untracked work included.

    No `paths` stand for the whole checkout. With `until`, that commit replaces HEAD and the work tree.
    """
    if checker.bundle is None:
        raise UsageError("a review compares grades, so it needs the model")
    change = open_change(paths or [Path(os.path.relpath(checkout_of(Path.cwd(), ref)))], ref, until)
    # Reading the whole project takes longer than all the rest, so it is not done for mere advice.
    alone = not any(can_fail_by_other_files(source.settings) for source in change.sources)
    befores = list(change.befores(checker, change.sources, alone))
    after = change.after(checker, change.sources, alone)
    return compare(ref, befores, after, checker.model_digest, CopyFinder(change.top, change.sources))
