"""What the ranker knows of each candidate. A change here needs a new `FEATURE_SET` and a new ranker."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tree_sitter import Node

from refactorscore.model.ranges.candidates import Candidates
from refactorscore.model.ranges.variables import VariableFlow
from refactorscore.model.ranges.words import KEYWORDS, count_within, offsets_of
from refactorscore.model.repeats import Numbers
from refactorscore.syntax.languages import Language

FEATURE_SET = "ranges-1"
EVIDENCE_COLUMNS = 23
"""The last columns. They are all 0 for a function that the encoder has not read."""

Floats = NDArray[np.float32]

_KINDS = (
    "declaration",
    "blank",
    "assignment",
    "call",
    "if",
    "if-else",
    "guard",
    "loop",
    "switch",
    "try",
    "jump",
)
_HOLDERS = ("function", "if", "else", "loop", "case", "try", "catch")
_ASSIGNMENT = re.compile(rb"[^(=]*+=")
_ENDS_IN_JUMP = re.compile(rb"\b(?:return|throw|goto|break|continue)\b[^;]*+;\s*+\}?$")
_JUMPS = ("return_statement", "throw_statement", "goto_statement", "break_statement", "continue_statement")
_LEAST_CHANCE = 0.02


class Evidence(NamedTuple):
    """What grading found out about a function. Each array has an entry for each step of its standard text."""

    offsets: Sequence[int]
    """From the body's opening brace."""
    chances: NDArray[np.float64]
    """Of being extracted, as multiples of the bundle's threshold."""
    repeated: frozenset[int]
    """The places of the steps that stand elsewhere in the file too."""


class Exits(NamedTuple):
    """For each candidate, the jumps that leave it."""

    returns: Numbers
    loop_jumps: Numbers
    gotos: Numbers
    different: Numbers
    """How many different texts they have."""
    landings: Numbers
    """The labels in it that are reached from outside."""


def exits_of(candidates: Candidates) -> Exits:
    starts, ends = candidates.starts, candidates.ends
    totals = {kind: np.zeros(len(candidates), np.int64) for kind in ("return", "loop", "goto", "landing")}
    by_text: dict[bytes, NDArray[np.bool_]] = defaultdict(lambda: np.zeros(len(candidates), np.bool_))

    def holds(offset: int) -> NDArray[np.bool_]:
        return np.asarray((starts <= offset) & (offset < ends))

    for jump in candidates.flow.jumps:
        start, end = jump.statement.byte_range
        leaves, keyword = holds(start) & ~holds(jump.scope), jump.statement.type.partition("_")[0]
        totals[keyword if keyword in totals else "loop"] += leaves
        by_text[candidates.parsed.code[start:end]] |= leaves
    for origin, label in candidates.flow.landings if candidates.flow.labels else ():
        totals["landing"] += holds(label) & ~holds(origin) & (label != starts)
    different = np.sum([np.zeros(len(candidates), np.int64), *by_text.values()], axis=0)
    return Exits(totals["return"], totals["loop"], totals["goto"], different, totals["landing"])


def describe(candidates: Candidates, flow: VariableFlow, exits: Exits, evidence: Evidence | None) -> Floats:
    """A row for each candidate."""
    statements = _statement_columns(candidates)
    return np.hstack(
        (
            _stacked([*_sizes(candidates), *_data_flow(flow), *map(np.log1p, exits)], len(candidates)),
            _holder_columns(candidates)[candidates.run_of[candidates.first]],
            *_at_edges(candidates, statements),
            _inside(candidates, statements),
            evidence_columns(candidates, evidence),
        )
    )


def _stacked(columns: Sequence[ArrayLike], rows: int) -> Floats:
    table = np.empty((len(columns), rows), np.float32)
    for place, column in enumerate(columns):
        table[place] = column
    return table.T


def _sizes(candidates: Candidates) -> Iterator[ArrayLike]:
    words, first, last = candidates.words, candidates.first, candidates.last
    lines, whole, run = candidates.count(words.lines), len(words.lines), candidates.run_of[first]
    run_start, run_end = (
        candidates.statement_starts[candidates.run_first],
        candidates.statement_ends[candidates.run_last],
    )
    run_lines, lines_before = (
        count_within(words.lines, run_start, run_end)[run],
        np.searchsorted(words.lines, candidates.starts),
    )
    branches = words.keywords(b"if", b"for", b"while", b"case", b"catch")
    marks = (
        *(words.offsets, offsets_of(offset for offset, _ in words.calls), words.characters(b'"')),
        *map(words.keywords, (b"if", b"else", b"case", b"throw", b"new")),
        words.keywords(b"for", b"while"),
    )
    depth = np.searchsorted(np.sort(run_start), run_start, "right") - np.searchsorted(
        np.sort(run_end), run_start, "right"
    )
    counts = (
        *(
            lines,
            whole,
            whole - lines,
            run_lines,
            run_lines - lines,
            lines_before,
            whole - lines - lines_before,
        ),
        *(last - first + 1, first - candidates.run_first[run], candidates.run_last[run] - last, depth[run]),
        candidates.statements_within(candidates.starts, candidates.ends),
        *map(candidates.count, marks),
    )
    yield from (np.log1p(np.asarray(each)) for each in counts)
    yield from (lines / whole, lines / np.maximum(run_lines, 1), lines_before / whole, 4 / lines)
    yield candidates.count(branches) / max(len(branches), 1)
    yield from (candidates.parsed.language is each for each in Language)


def _data_flow(flow: VariableFlow) -> Iterator[ArrayLike]:
    tables = (
        *(flow.used, flow.inputs, flow.inputs & flow.is_parameter, flow.changed, flow.handed_back),
        flow.inputs & ~flow.is_parameter & ~flow.is_used_later,
        flow.declared & ~flow.is_used_later,
        flow.used & ~flow.declared & ~flow.inputs & ~flow.outputs,
        flow.just_declared & flow.used & ~flow.is_used_later,
        flow.just_declared & (flow.outputs | flow.changed),
        flow.changed & flow.is_used_later,
        flow.handed_back & ~flow.outputs,
    )
    yield from (np.log1p(table.sum(1)) for table in tables)
    outputs = (flow.outputs | flow.handed_back).sum(1)
    yield from (np.log1p(outputs), outputs == 0, outputs == 1, np.log1p(len(flow.variables)))


def _holder_columns(candidates: Candidates) -> Floats:
    """For each run, what it is the body of."""
    grammar, holders = candidates.parsed.grammar, []
    for run in candidates.runs:
        inner, outer = run[0], run[0].parent
        if outer and outer.type in grammar.blocks:
            inner, outer = outer, outer.parent
        kind = outer.type if outer else ""
        is_else = kind == "else_clause" or bool(outer and outer.child_by_field_name("alternative") == inner)
        is_if, is_function = kind == "if_statement" and not is_else, inner == candidates.function.body
        kinds = (grammar.loops, grammar.cases, grammar.tries, ("catch_clause",))
        holders.append((is_function, is_if, is_else, *(kind in each for each in kinds)))
    return np.array(holders, np.float32).reshape(-1, len(_HOLDERS))


def _kind(candidates: Candidates, node: Node) -> str:
    kind, grammar, (start, end) = node.type, candidates.parsed.grammar, node.byte_range
    code = candidates.words.code
    if kind == "if_statement":
        if node.child_by_field_name("alternative"):
            return "if-else"
        return "guard" if _ENDS_IN_JUMP.search(code, max(start, end - 200), end) else "if"
    if kind.endswith("declaration"):
        return "declaration" if code.find(b"(", start, end) >= 0 else "blank"
    if kind == "expression_statement":
        return "assignment" if _ASSIGNMENT.match(code, start, end) else "call"
    groups = {"loop": grammar.loops, "switch": grammar.switches, "jump": _JUMPS}
    return next((name for name, kinds in groups.items() if kind in kinds), "try")


def _statement_columns(candidates: Candidates) -> Floats:
    """For each statement. The first four columns tell how it is set off from the one before it."""
    words, count = candidates.words, len(candidates.nodes)
    starts, ends = candidates.statement_starts, candidates.statement_ends
    firsts, stops = (np.searchsorted(words.offsets, each).tolist() for each in (starts, ends))
    names = [set(words.texts[first:stop]) - KEYWORDS for first, stop in zip(firsts, stops, strict=True)]
    openings = [words.texts[first : first + 1] for first in firsts]
    continues = np.diff(candidates.run_of, prepend=-1) == 0
    shared = [
        len(one & other) / (min(len(one), len(other)) + 1)
        for one, other in zip([set(), *names], names, strict=False)
    ]
    alike = [one == other for one, other in zip([[], *openings], openings, strict=False)]
    kinds = np.array([_KINDS.index(_kind(candidates, node)) for node in candidates.nodes])
    columns = (
        *(candidates.follows_blank_line, candidates.follows_comment, shared * continues, alike * continues),
        np.log1p(count_within(words.lines, starts, ends)),
        np.log1p(np.subtract(stops, firsts)),
        *(kinds == place for place in range(len(_KINDS))),
    )
    return _stacked(columns, count)


def _at_edges(candidates: Candidates, statements: Floats) -> list[Floats]:
    """The rows of the statement before a candidate, of its first and last, and of the one after it."""
    first, last, run = candidates.first, candidates.last, candidates.run_of[candidates.first]
    rows = np.vstack((statements, np.zeros_like(statements[:1])))
    before = np.where(first > candidates.run_first[run], first - 1, -1)
    after = np.where(last < candidates.run_last[run], last + 1, -1)
    return [rows[places] for places in (before, first, last, after)]


def _inside(candidates: Candidates, statements: Floats) -> Floats:
    """How the statements behind a candidate's first are set off: in sum, on average, and the second alone."""
    first, last, gaps = candidates.first, candidates.last, statements[:, :4]
    sums = np.cumsum(gaps, axis=0)
    inside = np.maximum(sums[last] - sums[first], 0)
    second = gaps[np.minimum(first + 1, last)] * (first < last)[:, None]
    return np.hstack(
        (np.log1p(inside), inside / np.maximum(last - first, 1)[:, None], second), dtype=np.float32
    )


def evidence_columns(candidates: Candidates, evidence: Evidence | None) -> Floats:
    if evidence is None or not len(evidence.chances):
        return np.zeros((len(candidates), EVIDENCE_COLUMNS), np.float32)
    offsets = np.maximum.accumulate(offsets_of(evidence.offsets)) + candidates.function.body_span.start
    levels = np.log(np.maximum(evidence.chances, _LEAST_CHANCE))
    repeated = np.isin(np.arange(len(levels)), list(evidence.repeated))
    values = np.stack((levels - levels.mean(), repeated, evidence.chances, np.ones(len(levels))), 1)
    before = np.vstack((np.zeros(4), np.cumsum(values, axis=0)))

    def sums(starts: Numbers, ends: Numbers) -> NDArray[np.float64]:
        return np.asarray(before[np.searchsorted(offsets, ends)] - before[np.searchsorted(offsets, starts)])

    def means(totals: NDArray[np.float64]) -> Floats:
        return (totals[:, :2] / np.maximum(totals[:, 3:], 1)).astype(np.float32)

    inside, whole = sums(candidates.starts, candidates.ends), before[-1]
    _, copies, mass, steps = inside.T
    share = mass / max(whole[2], _LEAST_CHANCE)
    columns = (
        *(1, levels.mean(), levels.std(), whole[1] / whole[3]),
        *(share, share - steps / whole[3], np.log1p(mass), np.arcsinh(inside[:, 0])),
        *(np.log1p(copies), copies / max(whole[1], 1), np.log1p(whole[1] - copies)),
    )
    statements = means(sums(candidates.statement_starts, candidates.statement_ends))
    return np.hstack(
        (
            _stacked(columns, len(candidates)),
            means(inside),
            means(whole - inside),
            *_at_edges(candidates, statements),
        )
    )
