"""Scores a function's candidates with the bundle's ranker, and gives them best first."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from refactorscore.model.bundle import DEFAULT_BUNDLE, Bundle, BundleError, load_bundle
from refactorscore.model.predictor import cpu_session
from refactorscore.model.ranges.candidates import Candidates
from refactorscore.model.ranges.features import FEATURE_SET, Evidence, Floats, describe, exits_of
from refactorscore.model.ranges.ranked import RankedRange
from refactorscore.model.ranges.variables import VariableFlow
from refactorscore.model.repeats import Numbers
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function
from refactorscore.text.snapshot import Span

MATCHING_OVERLAP = 0.7
"""Two ranges are much the same from this share of their code lines on."""
_POOLED = 64
_MOST_INPUTS = 6


class Described(NamedTuple):
    """A function's candidates, ready to be scored."""

    candidates: Candidates
    flow: VariableFlow
    features: Floats
    lines: Numbers
    """The first and the end of each, counted in the function's code lines."""
    is_simple: NDArray[np.bool_]

    @classmethod
    def of(cls, parsed: ParsedFile, function: Function, evidence: Evidence | None) -> Described | None:
        """None for a function without candidates."""
        if function.body.type not in parsed.grammar.blocks or not (
            candidates := Candidates(parsed, function)
        ):
            return None
        flow, exits = VariableFlow(candidates), exits_of(candidates)
        results, ends_run = (
            (flow.outputs | flow.handed_back).sum(1),
            np.isin(candidates.last, candidates.run_last),
        )
        # A call can pass on one way of leaving, or the results of a branch that always returns.
        leaves_simply = ~flow.handed_back.any(1) & (
            (exits.different == 1) | (ends_run & (exits.loop_jumps == 0))
        )
        is_simple = (
            (exits.gotos + exits.landings == 0)
            & ((exits.different == 0) | leaves_simply)
            & (flow.handed_back.sum(1) <= 1)
            & (results <= (1 if parsed.language is Language.JAVA else 2))
            & (flow.inputs.sum(1) <= _MOST_INPUTS)
        )
        lines = np.searchsorted(candidates.words.lines, np.stack((candidates.starts, candidates.ends), 1))
        return cls(candidates, flow, describe(candidates, flow, exits, evidence), lines, is_simple)


class Ranker:
    """It may be used from several threads."""

    def __init__(self, bundle: Bundle) -> None:
        stated = bundle.manifest.ranker
        if stated is None or bundle.ranker is None or stated.features != FEATURE_SET:
            raise BundleError(bundle.folder, "this release does not know its ranker's features")
        self.limits = stated.limits
        try:
            self._session = cpu_session(bundle.ranker)
        except Exception as error:
            raise BundleError(bundle.folder, f"its ranker does not load ({str(error).strip()})") from error

    def rank(
        self, parsed: ParsedFile, function: Function, evidence: Evidence | None = None
    ) -> Iterator[RankedRange]:
        """Every candidate, best first. Neighbours in the order often differ by one statement only."""
        described = Described.of(parsed, function, evidence)
        if described is None:
            return
        candidates, flow = described.candidates, described.flow
        (logits,) = self._session.run(None, {"features": described.features})
        for place, chance in zip(
            *(each.tolist() for each in best_first(logits, described.lines)), strict=True
        ):
            yield RankedRange(
                Span(int(candidates.starts[place]), int(candidates.ends[place])),
                chance,
                flow.names(flow.inputs[place]),
                flow.names(flow.outputs[place] | flow.handed_back[place]),
                bool(described.is_simple[place]),
            )


@cache
def shipped_ranker() -> Ranker:
    """For a bundle that has none of its own, and for work without a model. It needs no encoder."""
    return Ranker(load_bundle(DEFAULT_BUNDLE))


def overlaps(ranges: Numbers, others: Numbers) -> NDArray[np.float64]:
    """Intersection over union, for each of `ranges` with each of `others`."""
    starts, ends = ranges[:, :1], ranges[:, 1:]
    shared = np.minimum(ends, others[:, 1]) - np.maximum(starts, others[:, 0])
    whole = np.maximum(ends, others[:, 1]) - np.minimum(starts, others[:, 0])
    return np.asarray(np.maximum(shared, 0) / np.maximum(whole, 1))


def best_first(logits: Floats, lines: Numbers) -> tuple[Numbers, NDArray[np.float64]]:
    """The candidates' places, and for each the chance that the real range is much the same as it.

    Near copies split their chance between them, so each is credited with the chances of all of them.
    """
    own = np.exp(logits - logits.max(), dtype=np.float64)
    own /= own.sum()
    chances, best = own.copy(), np.argsort(-own, kind="stable")[:_POOLED]
    chances[best] = (overlaps(lines[best], lines[best]) >= MATCHING_OVERLAP) @ own[best]
    order = np.argsort(-(chances + own), kind="stable")
    return order, chances[order]
