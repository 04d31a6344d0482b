"""Finds the ranges that would part an open from its close, such as a lock from its unlock."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from refactorscore.model.outline import find_directives
from refactorscore.model.ranges.words import Words, count_within, offsets_of
from refactorscore.model.repeats import Numbers

_PARTS = re.compile(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_OPENS_FILE = re.compile(rb"(?:f|fd|p|gz|dl)?open(?:at|dir)?")
_CLOSES_FILE = re.compile(rb"(?:f|p|gz|dl)?close(?:dir)?")
_TAKES = re.compile(rb"(?:try|rd|wr)?lock|acquire")
_GIVES = re.compile(rb"(?:rd|wr)?unlock|release")
_BEGINS = frozenset(b"begin start enter push save".split())
_ENDS = frozenset(b"end stop leave exit pop restore".split())
_CONTAINER_ENDS: tuple[list[bytes], ...] = ([], [b"back"], [b"front"])
_RECEIVER = re.compile(rb"[\w.>()-]*$")
_FIRST_ARGUMENT = re.compile(rb"\w+\s*\(([^,;()]*)")
_GUARDS = frozenset(b"lock locker guard scoped scope defer".split())
_DECLARED = re.compile(rb"[^(={;]*+")
_FILE, _LOCK = b"file", b"lock"


def parts_a_pair(words: Words, starts: Numbers, ends: Numbers) -> NDArray[np.bool_]:
    parted = _branch_at(words, starts) != _branch_at(words, ends - 1)
    for calls in _paired_calls(words):
        offsets = offsets_of(offset for offset, _ in calls)
        # The extra entry stands for "no further call".
        closes = np.array([*(not opens for _, opens in calls), False])
        openings = offsets[~closes[:-1]]
        if len(openings):
            first, following = np.searchsorted(offsets, starts), np.searchsorted(offsets, ends)
            parted |= (first < following) & closes[first] & (openings[0] < starts)
            parted |= closes[following] & (count_within(openings, starts, ends) > 0)
    return np.asarray(parted)


def declares_guard(code: bytes, start: int) -> bool:
    """Whether the C++ declaration at `start` opens something that the end of its block closes."""
    declared = _DECLARED.match(code, start)
    return bool(declared and _GUARDS & {part.lower() for part in _PARTS.findall(declared[0])})


def _paired_calls(words: Words) -> list[list[tuple[int, bool]]]:
    """For each thing that is opened or closed: the offset of each call, and whether it opens."""
    calls: dict[bytes, list[tuple[int, bool]]] = defaultdict(list)
    for offset, name in words.calls:
        if role := _role(name):
            subject, opens = role
            if subject == _LOCK:
                receiver = _RECEIVER.search(words.code, max(offset - 80, 0), offset)
                argument = _FIRST_ARGUMENT.match(words.code, offset)
                subject += (receiver[0].rpartition(b"(")[2] if receiver else b"") + (
                    argument[1] if argument else b""
                )
            calls[subject].append((offset, opens))
    return list(calls.values())


@lru_cache(maxsize=1 << 14)
def _role(name: bytes) -> tuple[bytes, bool] | None:
    """What a call with this name opens or closes, and whether it opens."""
    parts = [part.lower() for part in _PARTS.findall(name)]
    if parts[:1] in ([b"is"], [b"get"]):
        return None
    for place, part in enumerate(parts):
        for subject, opening, closing in ((_FILE, _OPENS_FILE, _CLOSES_FILE), (_LOCK, _TAKES, _GIVES)):
            if opening.fullmatch(part) or closing.fullmatch(part):
                return subject, bool(opening.fullmatch(part))
        rest = parts[:place] + parts[place + 1 :]
        # A bare `begin` or `push_back` belongs to a container, and needs no partner.
        if (part in _BEGINS or part in _ENDS) and rest not in _CONTAINER_ENDS:
            return b" ".join((b"", *rest)), part in _BEGINS
    return None


def _branch_at(words: Words, offsets: Numbers) -> Numbers:
    """A number for the innermost branch of an `#if` around each offset."""
    start, end = words.body
    edges, branches, around = [], [0], [0]
    for offset, _, keyword in find_directives(words.code[start:end]):
        if keyword.startswith((b"el", b"endif")) and len(around) > 1:
            around.pop()
        if keyword.startswith((b"if", b"el")):
            around.append(len(branches))
        edges.append(start + offset)
        branches.append(around[-1])
    return offsets_of(branches)[np.searchsorted(edges, offsets)]
