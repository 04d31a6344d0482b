"""A class as a graph of members, and the choice of those that leave it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from math import inf, sqrt

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.naming.spelling import words_of
from refactorscore.syntax.units import Access, Field, FunctionKind, Method

_LARGEST_SHARE = 2 / 3
_MOST_MEMBERS = 100
"""A larger group would be a class that needs splitting itself. The limit keeps the search linear."""
_FEWEST_LINES = 8
_DELEGATE_LINES = 3
_EMPTY_WORDS = frozenset((
    *("get", "set", "is", "has", "add", "do", "to", "on", "of", "for", "new", "make", "create", "m"),
    *("num", "max", "min", "in", "from", "by", "and", "or", "as", "at", "no", "not", "with", "cur"),
))  # fmt: skip


@dataclass(eq=False)
class Part:
    """A field, or a method with all its overloads."""

    name: str
    fields: list[Field] = field(default_factory=list)
    methods: list[Method] = field(default_factory=list)
    lines: int = 0
    uses: set[Part] = field(default_factory=set)
    keeps_order: bool = False
    """Building or destroying this C++ field may run code, so it must not overtake another such field."""
    obstacle: str | None = None
    """Why it cannot move, worded to follow its name."""

    @property
    def declarations(self) -> Sequence[Field | Method]:
        return self.fields or self.methods

    @cached_property
    def is_static(self) -> bool:
        return all("static" in each.modifiers for each in self.declarations)

    @cached_property
    def is_private(self) -> bool:
        return all(each.access is Access.PRIVATE for each in self.declarations)

    @property
    def is_constructor(self) -> bool:
        return any(each.kind is FunctionKind.CONSTRUCTOR for each in self.methods)

    def block(self, reason: str) -> None:
        self.obstacle = self.obstacle or reason

    def check_uniform(self) -> None:
        if (
            len({("static" in each.modifiers, each.access is Access.PRIVATE) for each in self.declarations})
            > 1
        ):
            self.block("has overloads that differ in access or in being static")


def closure(seeds: Iterable[Part], most: float = inf) -> set[Part]:
    """With all that they need. Static members stay within reach of a nested class, and need not move.

    It stops once it has more than `most` members.
    """
    group: set[Part] = set()
    pending = list(seeds)
    while pending and len(group) <= most:
        part = pending.pop()
        if part not in group:
            group.add(part)
            pending += (each for each in part.uses if not each.is_static)
    return group


def _overtaken(parts: Sequence[Part], group: set[Part]) -> Part | None:
    """The moved fields will all be built where the first of them was."""
    fields = [part for part in parts if part.fields and not part.is_static]
    first = next((at for at, part in enumerate(fields) if part in group), 0)
    last = max((at for at, part in enumerate(fields) if part in group and part.keeps_order), default=0)
    return next((part for part in fields[first:last] if part.keeps_order and part not in group), None)


class _Graph:
    """Looks up a member's users, so that weighing a group takes time by its size and not by the class's."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts
        self.state = [part for part in parts if part.fields and not part.is_static]
        self.users: dict[Part, set[Part]] = defaultdict(set)
        for part in parts:
            for used in part.uses - {part}:
                self.users[used].add(part)
        closures = ((part, closure([part], _MOST_MEMBERS)) for part in parts)
        self.needs = {
            part: needed
            for part, needed in closures
            if len(needed) <= _MOST_MEMBERS and not any(each.obstacle for each in needed)
        }
        """For each member that is free to move, all that must move with it."""

    def with_own_helpers(self, group: set[Part]) -> set[Part]:
        """Private static methods that only the group calls go with it."""
        while True:
            wanted = {each for part in group for each in part.uses} - group
            free = (each for each in wanted if each.methods and each.is_private and not each.obstacle)
            own = {each for each in free if self.users[each] <= group}
            if not own:
                return group
            group = group | own

    def with_users(self, group: set[Part]) -> set[Part] | None:
        """With the methods that use its private members, and what those need. None if that is too many."""
        grown = set(group)
        for part in chain(group, *(self.users[each] for each in group if each.is_private)):
            grown.update(self.needs.get(part, ()) if part.methods else ())
            if len(grown) > _MOST_MEMBERS:
                return None
        return self.with_own_helpers(grown)


def selected_group(parts: Sequence[Part], selected: Collection[Part]) -> list[Part]:
    """Selected methods take along what they need; fields alone, the methods that need nothing else."""
    graph, group = _Graph(parts), closure(selected)
    if not any(part.methods for part in selected):
        for needed in (needed for part, needed in graph.needs.items() if part.methods):
            fields = {each for each in needed if each.fields}
            group |= needed if fields and fields <= set(selected) else set()
    for part in sorted(group, key=lambda each: (each not in selected, parts.index(each))):
        if part.obstacle:
            needed_by = "" if part in selected else "The selection needs "
            raise RefusedError(f"{needed_by}`{part.name}`{', which' * bool(needed_by)} {part.obstacle}")
    if overtaken := _overtaken(parts, group):
        raise RefusedError(f"A field would be built before `{overtaken.name}`, and the order may matter")
    group = graph.with_own_helpers(group)
    return [part for part in parts if part in group]


def cohesive_group(parts: Sequence[Part], needs_data: bool) -> list[Part]:
    """The members that use each other most and are used least by the rest, preferring more code."""
    graph = _Graph(parts)
    candidates = (each for each in _candidates(graph) if not needs_data or any(part.fields for part in each))
    best = max(candidates, key=lambda group: _worth(graph, group), default=set())
    if not best or not _worth(graph, best):
        raise RefusedError("No group of members is both cohesive and free to move")
    return [part for part in parts if part in best]


def _candidates(graph: _Graph) -> Iterator[set[Part]]:
    """All the users of one member, and then the users of whatever those use, for as long as that grows."""
    for seed, group in graph.needs.items():
        while seed.is_private and (grown := graph.with_users(group)):
            yield grown
            if grown == group:
                break
            group = grown


def _worth(graph: _Graph, group: set[Part]) -> float:
    """Nothing for a group that is slight, that is most of the class, or whose fields the rest lives on."""
    methods = [part for part in group if part.methods]
    lines = sum(part.lines - _DELEGATE_LINES * len(part.methods) * (not part.is_private) for part in methods)
    own_state = sum(1 for part in group if part.fields and not part.is_static)
    is_slight = len(methods) < 2 or len(group) < 4 or lines < _FEWEST_LINES
    is_most = len(group) > _LARGEST_SHARE * len(graph.parts) or own_state > _LARGEST_SHARE * len(graph.state)
    if is_slight or is_most:
        return 0
    inner = sum(len(part.uses & group - {part}) for part in group)
    outer = sum(
        each.is_private + len(each.fields)
        for each in group
        for user in graph.users[each] - group
        if not user.is_constructor
    )
    if inner < max(outer, 1) or _overtaken(graph.state, group):
        return 0
    return (inner / (inner + outer)) ** 2 * sqrt(lines)


def common_words(group: Sequence[Part], taken: Collection[str]) -> list[str]:
    """The word that most of the members' names share, with the next if it always follows."""
    nouns = (words_of(part.name)[bool(part.methods) :] for part in group)
    names = [[word for word in words if word not in _EMPTY_WORDS and word[1:]] for words in nouns]
    counts = Counter[str]()
    for part, words in zip(group, names, strict=True):
        counts.update(dict.fromkeys((word for word in words if word not in taken), 3 if part.fields else 2))
    if not counts:
        return list(taken)[-1:]
    word = counts.most_common(1)[0][0]
    pairs = [tuple(words[words.index(word) :][:2]) for words in names if word in words]
    return list(pairs[0]) if len(pairs) > 1 and len(set(pairs)) == 1 else [word]
