"""Chooses the ranges to extract from one function.

A choice is judged by the trouble that a reader has left: that of the function, that of each helper, and
the cost of there being a helper at all. So it stops by itself where a further helper would not pay.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tree_sitter import Node

from refactorscore.analysis.grading.formula import FORMULA
from refactorscore.cleanup.costs import MOST_PARAMETERS
from refactorscore.cleanup.loads import Load
from refactorscore.cleanup.objections import WORTH_A_FLAW, is_within_reach, objection
from refactorscore.cleanup.ranges import Candidate
from refactorscore.cleanup.shapes import Shape
from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_function.together import Extraction
from refactorscore.text.snapshot import Span

_EASY, _FINE, _BAD, _WORST = FORMULA.band_edges
_SLOPES = ((0.7 * _EASY, 0.3), (_EASY, 0.4), (0.9 * _FINE, 0.5))
"""From each of these burdens on, one more line troubles a reader by that much more."""
_PER_DECISION = 4.0
_FOR_ANY_EXCESS = 12.0
_PRICES = (
    (0.3, 0),
    (0.7, 0),
    (1.2, 0),
    (0.3, _PER_DECISION),
    (0.7, _PER_DECISION),
    (1.2, _PER_DECISION),
    (0.5, 2 * _PER_DECISION),
    (0.5, 4 * _PER_DECISION),
)
"""What a line and a decision of the function may be worth. Each pair gives one choice to compare."""
_LEFT_AFTER_SPLITTING = 0.35
"""A large helper is taken apart in its turn, so only this share of its trouble counts."""
_LEFT_OF_A_SHELL = 0.9
"""The same for one that would be an empty shell afterwards, or would pass a clumsy signature on."""
_LONGEST_SHORT_ARM = 11
_CLEARLY_LONGER = 1.25
_ARMS_OF_A_TABLE = 3
_LEAST_SHARE_OF_A_SIBLING = 0.45
_MOST_RETRIES = 40
_MOST_FOR_THE_CALL_OF_A_SIBLING = 14


def is_hard(load: Load, most_decisions: int) -> bool:
    """Whether it is a C or worse, or has too many decisions."""
    return load.burden >= _FINE or load.decisions > most_decisions


def trouble(load: Load, most_decisions: int) -> float:
    for_length = sum(slope * (load.burden - start) for start, slope in _SLOPES if load.burden > start)
    excess = load.decisions - most_decisions
    return for_length + (_FOR_ANY_EXCESS + _PER_DECISION * excess if excess > 0 else 0)


def _is_alike(one: Span, other: Span) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return shared > 0.8 * (one.end - one.start)


def _is_like_siblings(arm: Candidate, lengths: Sequence[float]) -> bool:
    """`lengths` are those of the arms that move. Once several do, the choice is a table of calls."""
    if len(lengths) >= _ARMS_OF_A_TABLE and arm.part.in_place.decisions:
        return True
    return bool(lengths) and not arm.is_slight and arm.part.length >= _LEAST_SHARE_OF_A_SIBLING * min(lengths)


@dataclass
class Chooser:
    whole: Load
    most_decisions: int
    candidates: list[Candidate]
    confirm: Callable[[Candidate], Extraction]
    """Asks the engine, and raises RefusedError."""
    refused: list[tuple[Candidate, str]] = field(default_factory=list)
    _costs: dict[Candidate, float] = field(default_factory=dict)
    _is_lenient: bool = False

    def choose(self) -> list[Candidate]:
        """In source order, and each confirmed."""
        chosen = self._choose()
        is_uneven, is_far_short = self._leaves_the_long_arms(chosen), self._falls_far_short(chosen)
        if not (is_uneven or is_far_short):
            return chosen
        self._is_lenient = True
        if not is_far_short:
            self.candidates = [each for each in self.candidates if each.arm or each in chosen]
        self.refused = [each for each in self.refused if not each[0].extraction]
        return self._choose()

    def _falls_far_short(self, chosen: Sequence[Candidate]) -> bool:
        """Whether the function would stay so bad that flawed helpers are the lesser evil."""
        left = self._left_after(chosen)
        return left.burden >= _BAD or left.decisions > self.most_decisions

    def _leaves_the_long_arms(self, chosen: Sequence[Candidate]) -> bool:
        """Whether many arms would move, while a longer one stays for a flaw."""
        moved = Counter(each.arm.choice for each in chosen if each.arm)
        stuck = (each for each, _ in self.refused if each.flaws and each.part.length >= WORTH_A_FLAW)
        return any(each.arm and moved[each.arm.choice] > _ARMS_OF_A_TABLE for each in stuck)

    def _choose(self) -> list[Candidate]:
        """What the engine says of one choice improves the next."""
        refused = {each for each, _ in self.refused}
        self._costs = {
            each: self._cost(each)
            for each in sorted(self.candidates, key=lambda each: each.span.end)
            if is_within_reach(self._weight(each), each.parameters, each.outputs, each.exits)
            and each not in refused
            and (self._is_lenient or not each.is_last_resort)
        }
        for each in [each for each in self._costs if each.extraction]:
            self._ask_engine(each)
        for _ in range(_MOST_RETRIES):
            chosen = self._best(list(self._costs))
            unconfirmed = [each for each in chosen if not each.extraction]
            for each in unconfirmed:
                self._ask_engine(each)
            if not unconfirmed:
                chosen = self._with_siblings(chosen)
                if not (uneven := self._uneven(chosen)):
                    return chosen
                for each in uneven:
                    del self._costs[each]
        chosen = self._with_siblings(self._best([each for each in self._costs if each.extraction]))
        uneven = self._uneven(chosen)
        return [each for each in chosen if each not in uneven]

    def _uneven(self, chosen: Sequence[Candidate]) -> list[Candidate]:
        """The short arms whose longer sibling stays as it is. Moving those makes a `switch` no simpler."""
        longest_left: dict[Node, float] = {}
        for each in self.candidates:
            is_catch_all = each.arm and not each.arm.labels and each.arm.condition is None
            if each.arm and not is_catch_all and not any(each.span.overlaps(other.span) for other in chosen):
                longest_left[each.arm.choice] = max(longest_left.get(each.arm.choice, 0), each.part.length)
        moved = Counter(each.arm.choice for each in chosen if each.arm)
        return [
            each
            for each in chosen
            if each.arm
            and moved[each.arm.choice] <= 2 * _ARMS_OF_A_TABLE
            and each.part.length <= _LONGEST_SHORT_ARM
            and _CLEARLY_LONGER * each.part.length < longest_left.get(each.arm.choice, 0)
        ]

    def _with_siblings(self, chosen: list[Candidate]) -> list[Candidate]:
        """Splits the branches evenly: where one arm becomes a helper, so does each that is like it."""
        lengths: dict[Node, list[float]] = defaultdict(list)
        for each in chosen:
            if each.arm:
                lengths[each.arm.choice].append(each.part.length)
        for each in list(self._costs):
            is_due = each.arm and _is_like_siblings(each, lengths[each.arm.choice])
            if is_due and not any(each.span.overlaps(other.span) for other in chosen):
                if not each.extraction:
                    self._ask_engine(each)
                if each in self._costs and each.call_cost <= _MOST_FOR_THE_CALL_OF_A_SIBLING:
                    chosen.append(each)
        return sorted(chosen, key=lambda each: each.span)

    def _ask_engine(self, candidate: Candidate) -> None:
        try:
            extraction = candidate.extraction or self.confirm(candidate)
            candidate.confirm(extraction)
            if reason := objection(extraction.body, extraction.interface, self._weight(candidate)):
                raise RefusedError(reason)
            if candidate.flaws and not (self._is_lenient and candidate.part.length >= WORTH_A_FLAW):
                raise RefusedError(candidate.flaws[0])
            self._costs[candidate] = self._cost(candidate)
        except RefusedError as reason:
            self.refused.append((candidate, str(reason)))
            del self._costs[candidate]
            # The ranges that nearly equal this one tend to be refused for the same reason.
            for other in self._costs:
                if not other.extraction and _is_alike(candidate.span, other.span):
                    self._costs[other] += 0.1 * other.part.in_place.burden

    def _weight(self, candidate: Candidate) -> float:
        """The length by which its call is judged."""
        return candidate.part.length * (
            2 if self._is_lenient and candidate.parameters <= MOST_PARAMETERS else 1
        )

    def _cost(self, candidate: Candidate) -> float:
        part = candidate.part
        alone = Load(FORMULA.burden(part.alone), part.in_place.decisions + 1)
        is_clumsy = candidate.outputs + candidate.exits > 1 or candidate.parameters > MOST_PARAMETERS
        is_whole = candidate.shape in (Shape.BRANCH, Shape.SECTION) or alone.burden > _WORST
        left = _LEFT_AFTER_SPLITTING if is_whole and not is_clumsy else _LEFT_OF_A_SHELL
        return candidate.cost + left * trouble(alone, self.most_decisions)

    def _best(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        candidates = [each for each in candidates if not each.is_slight]
        choices = (self._pruned(self._most_valuable(candidates, *prices)) for prices in _PRICES)
        return min(choices, key=self._trouble_after)

    def _most_valuable(
        self, candidates: Sequence[Candidate], per_line: float, per_decision: float
    ) -> list[Candidate]:
        """Weighted interval scheduling, over candidates in the order of their ends."""
        ends: list[int] = []
        totals = [0.0]
        taken: list[tuple[Candidate, int]] = []
        for each in candidates:
            burden, decisions = each.part.in_place
            value = per_line * burden + per_decision * (decisions - each.exits) - self._costs[each]
            if value > 0:
                earlier = bisect_right(ends, each.span.start)
                if totals[earlier] + value > totals[-1]:
                    ends.append(each.span.end)
                    totals.append(totals[earlier] + value)
                    taken.append((each, earlier))
        chosen, place = [], len(taken)
        while place:
            candidate, place = taken[place - 1]
            chosen.append(candidate)
        return chosen[::-1]

    def _pruned(self, chosen: list[Candidate]) -> list[Candidate]:
        """Fixed prices overshoot, since the last lines to leave a function are worth less than the first."""
        while chosen:
            burden, decisions = left = self._left_after(chosen)
            now = trouble(left, self.most_decisions)

            def worth(each: Candidate, burden: float = burden, decisions: int = decisions) -> float:
                load = each.part.in_place
                with_it = Load(burden + load.burden, decisions + load.decisions - each.exits)
                return trouble(with_it, self.most_decisions) - self._costs[each]

            weakest = min(chosen, key=worth)
            if worth(weakest) > now:
                break
            chosen.remove(weakest)
        return chosen

    def _left_after(self, chosen: Sequence[Candidate]) -> Load:
        return Load(
            self.whole.burden - sum(each.part.in_place.burden for each in chosen),
            self.whole.decisions - sum(each.part.in_place.decisions - each.exits for each in chosen),
        )

    def _trouble_after(self, chosen: Sequence[Candidate]) -> float:
        return trouble(self._left_after(chosen), self.most_decisions) + sum(
            self._costs[each] for each in chosen
        )
