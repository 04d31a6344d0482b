"""Finds the repeated parts of a function. Extracted one by one, they would become twin helpers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from refactorscore.cleanup.draft import Draft
from refactorscore.cleanup.flaws import flaws_of
from refactorscore.cleanup.objections import objection
from refactorscore.cleanup.ranges import Candidate
from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.share_duplicates.offer import Sharing, sharing_at
from refactorscore.syntax.units import Function

_WORDS_AND_SPACE = re.compile(rb"[\w\s]+")
_MOST_SHAPE_COST = 5
_MOST_ATTEMPTS = 4
_FEWEST_TOKENS_SAVED = 10


def sharings_in(draft: Draft, function: Function, candidates: Sequence[Candidate]) -> Iterator[Sharing]:
    """Those that save most first. Clean Up changes no other function, so all the copies lie in this one."""
    skeleton, alike = draft.current.lexed.skeleton, defaultdict(list)
    for each in candidates:
        if each.shape_cost <= _MOST_SHAPE_COST:
            alike[_WORDS_AND_SPACE.sub(b"", skeleton[slice(*each.span)])].append(each)
    groups = sorted((each for each in alike.values() if len(each) > 1), key=_lines_saved, reverse=True)
    for first, *_ in groups[:_MOST_ATTEMPTS]:
        with suppress(RefusedError):
            sharing = sharing_at(draft.current, first.span, draft)
            if (
                sharing
                and sharing.saving >= _FEWEST_TOKENS_SAVED
                and all(function.span.contains(each.span) for each in sharing.copies)
                and not flaws_of(sharing.copies[0].body, sharing.interfaces[0])
                and not objection(sharing.copies[0].body, sharing.interfaces[0], first.part.length)
            ):
                yield sharing


def _lines_saved(alike: Sequence[Candidate]) -> float:
    return (len(alike) - 1) * alike[0].part.length
