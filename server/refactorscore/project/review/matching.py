"""Finds what each function was before a change, across renames, moves and extractions."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from refactorscore.project.results import FileResult, FunctionResult

_LEAST_SHARE = 0.5
_FEWEST_STATEMENTS = 3
"""Functions with fewer in common are alike by chance."""


@dataclass(frozen=True, eq=False)
class Placed:
    file: FileResult
    function: FunctionResult

    @cached_property
    def statements(self) -> Counter[int]:
        return Counter(self.function.trace.statements)


@dataclass
class Matches:
    former: dict[Placed, Placed]
    """Each function's former self. An old function is that of one new function at most."""
    origins: dict[Placed, list[Placed]]
    """For a function that took over code: the old ones that lost it, the one that lost most first."""
    removed: list[Placed]


def functions_in(files: Iterable[FileResult]) -> list[Placed]:
    return [Placed(file, each) for file in files for each in file.analysis.functions]


def _shape(each: Placed) -> Hashable:
    trace = each.function.trace
    return trace.shape if len(trace.statements) >= _FEWEST_STATEMENTS else each


# What two versions of a function must share, the surest sign first.
_SAME_TEXT: tuple[Callable[[Placed], Hashable], ...] = (
    lambda each: (each.file.source.path, each.function.qualified_name, each.function.digest),
    lambda each: (each.file.source.path, each.function.qualified_name, each.function.trace.shape),
    lambda each: each.function.digest,
)
_SAME_CODE: tuple[Callable[[Placed], Hashable], ...] = (
    lambda each: (each.file.source.path, each.function.qualified_name),
    lambda each: each.function.qualified_name if each.function.name != "main" else each,
    _shape,
)


def match(old: Sequence[Placed], new: Sequence[Placed]) -> Matches:
    pairing = _Pairing(old, new)
    for sign in _SAME_TEXT:
        pairing.pair_in_order(sign)
    for sign in _SAME_CODE:
        pairing.pair_likest(sign)
    pairing.pair_similar()
    return Matches(pairing.former, _origins(old, new, pairing.former), list(pairing.old))


class _Pairing:
    def __init__(self, old: Sequence[Placed], new: Sequence[Placed]) -> None:
        # Dictionaries serve as ordered sets of what is still unpaired.
        self.old, self.new = dict.fromkeys(old), dict.fromkeys(new)
        self.former: dict[Placed, Placed] = {}

    def pair_in_order(self, sign: Callable[[Placed], Hashable]) -> None:
        for old, new in self._groups(sign):
            self._pair(zip(old, new, strict=False))

    def pair_likest(self, sign: Callable[[Placed], Hashable]) -> None:
        """Overloads share a name, so their statements decide."""
        for old, new in self._groups(sign):
            pairs = [(before, after) for before in old for after in new]
            self._pair(sorted(pairs, key=lambda pair: -_similarity(*pair)))

    def pair_similar(self) -> None:
        holders = _holders((each, each.statements) for each in self.old)
        pairs = [
            (before, after)
            for after in self.new
            for before, shared in _overlaps(after.statements, holders).items()
            if shared >= _FEWEST_STATEMENTS
            and (before.function.name == after.function.name or _similarity(before, after) >= _LEAST_SHARE)
        ]
        self._pair(sorted(pairs, key=lambda pair: -_similarity(*pair)))

    def _groups(self, sign: Callable[[Placed], Hashable]) -> list[tuple[list[Placed], list[Placed]]]:
        groups: dict[Hashable, tuple[list[Placed], list[Placed]]] = defaultdict(lambda: ([], []))
        for side, functions in enumerate((self.old, self.new)):
            for each in functions:
                groups[sign(each)][side].append(each)
        return list(groups.values())

    def _pair(self, pairs: Iterable[tuple[Placed, Placed]]) -> None:
        for before, after in pairs:
            if before in self.old and after in self.new:
                self.former[after] = before
                del self.old[before], self.new[after]


def _similarity(one: Placed, other: Placed) -> float:
    total = one.statements.total() + other.statements.total()
    return 2 * (one.statements & other.statements).total() / (total or 1)


_Holders = dict[int, dict[Placed, int]]
"""By a statement's hash: the functions that have it, and how often."""


def _holders(functions: Iterable[tuple[Placed, Counter[int]]]) -> _Holders:
    holders: _Holders = defaultdict(dict)
    for function, statements in functions:
        for statement, count in statements.items():
            holders[statement][function] = count
    return holders


def _overlaps(statements: Counter[int], holders: _Holders) -> Counter[Placed]:
    shared: Counter[Placed] = Counter()
    for statement, count in statements.items():
        for function, held in holders.get(statement, {}).items():
            shared[function] += min(count, held)
    return shared


def _origins(
    old: Sequence[Placed], new: Sequence[Placed], former: dict[Placed, Placed]
) -> dict[Placed, list[Placed]]:
    """Only statements that left a function count, and each of them once, so a copy has no origin."""
    left = {each: each.statements for each in old}
    left |= {before: before.statements - after.statements for after, before in former.items()}
    holders = _holders(left.items())
    gained = {
        each: each.statements - former[each].statements if each in former else each.statements for each in new
    }
    origins = {}
    for function in sorted(new, key=lambda each: -gained[each].total()):
        taken = list(_takings(gained[function], holders))
        count = sum(statements.total() for _, statements in taken)
        if taken and count >= _LEAST_SHARE * gained[function].total():
            origins[function] = [donor for donor, _ in taken]
            for donor, statements in taken:
                for statement, times in statements.items():
                    holders[statement][donor] -= times
    return origins


def _takings(wanted: Counter[int], holders: _Holders) -> Iterator[tuple[Placed, Counter[int]]]:
    """The old functions that can supply the wanted statements, and which each supplies."""
    while likest := _overlaps(wanted, holders).most_common(1):
        donor, shared = likest[0]
        if shared < _FEWEST_STATEMENTS:
            return
        supplied = wanted & Counter({each: holders.get(each, {}).get(donor, 0) for each in wanted})
        yield donor, supplied
        wanted = wanted - supplied
