"""Finds the runs of statements that stand twice in a file, and keeps them across edits."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, count, pairwise
from operator import is_not
from typing import NamedTuple

from refactorscore.smells.body import Body
from refactorscore.smells.file import FileView
from refactorscore.syntax.tokens import WORD
from refactorscore.syntax.units import Function, FunctionShape, shifted
from refactorscore.text.snapshot import Span

_BOUNDARY = re.compile(rb"[;{}]")
_ASSIGNED = re.compile(rb"(?<![.>])(?<!%s)(%s++)\s*+(?:=(?!=)|:(?!:))" % (WORD, WORD))
_SEED = 4
"""Copies are found by this many equal pieces in a row, and then extended."""
CONTROL = (b" if ", b" for ", b" while ", b" switch ", b" try ")
_LEAST_STATEMENTS = 4
_LEAST_STRAIGHT_STATEMENTS = 7


class Copy(NamedTuple):
    """Places count a function's pieces."""

    home: FunctionShape
    original: int
    """Where the run first stands, in `home`."""
    place: int
    length: int
    tokens: int


Copies = dict[FunctionShape, list[Copy]]
"""By the function that holds them."""


class _Kept(NamedTuple):
    limit: int
    shapes: list[FunctionShape]
    copies: Copies


def find_copies(file: FileView, limit: int) -> Copies:
    """Those of over `limit` tokens."""
    if file.memo is None:
        return _copies_among(file, file.functions, limit)
    kept = file.memo.kept.get(_Kept)
    shapes = [each.shape for each in file.functions]
    seeds = [_seeds(file, each) for each in file.functions]
    if kept and kept.limit == limit:
        affected, homes = _reached_by_edit(kept.shapes, shapes, seeds)
        found = _copies_among(file, [file.functions[each] for each in sorted(affected | homes)], limit)
        unaffected = set(shapes).difference(shapes[each] for each in affected)
        copies = {shape: each for shape, each in kept.copies.items() if shape in unaffected}
        copies |= {shape: each for shape, each in found.items() if shape not in unaffected}
    else:
        copies = _copies_among(file, file.functions, limit)
    file.memo.kept[_Kept] = _Kept(limit, shapes, copies)
    return copies


def span_of_run(file: FileView, function: Function, place: int, length: int) -> Span:
    starts, ends = file.fact(function, _piece_offsets)
    return shifted(Span(starts[place], ends[place + length - 1]), function.body_span.start)


def _reached_by_edit(
    before: list[FunctionShape], shapes: list[FunctionShape], seeds: Sequence[Sequence[int]]
) -> tuple[set[int], set[int]]:
    """The functions whose copies may have changed, and those in which their seeds first stand."""
    shared = min(len(before), len(shapes))
    first = next(compress(count(), map(is_not, before, shapes)), shared)
    behind = min(next(compress(count(), map(is_not, before[::-1], shapes[::-1])), shared), shared - first)
    end = len(shapes) - behind
    gone = (each.facts[_seeds] for each in before[first : len(before) - behind])
    disputed = set[int]().union(*seeds[first:end], *gone)
    disputed.difference_update(*seeds[:first])
    affected = {*range(first, end)}
    affected.update(each for each in range(end, len(shapes)) if not disputed.isdisjoint(seeds[each]))
    wanted, homes = set[int]().union(*(seeds[each] for each in affected)), set()
    for number, its_seeds in enumerate(seeds[: max(affected, default=0)]):
        if not wanted.isdisjoint(its_seeds):
            homes.add(number)
            wanted.difference_update(its_seeds)
    return affected, homes


def _copies_among(file: FileView, functions: Sequence[Function], limit: int) -> Copies:
    pieces: list[bytes] = []
    starts = []
    for number, function in enumerate(functions):
        starts.append(len(pieces))
        pieces += file.fact(function, function_pieces)
        # It equals no other piece, so no run crosses it.
        pieces.append(b"#%d" % number)
    copies: Copies = {}
    for original, copy, length in _repeats(pieces):
        run = pieces[copy : copy + length]
        if (tokens := sum(piece.count(b" ") for piece in run)) > limit and is_logic(run):
            home, own = (bisect_right(starts, each) - 1 for each in (original, copy))
            found = Copy(functions[home].shape, original - starts[home], copy - starts[own], length, tokens)
            copies.setdefault(functions[own].shape, []).append(found)
    return copies


def function_pieces(body: Body) -> list[bytes]:
    """The tokens between one `;`, `{` or `}` and the next, with every variable spelled alike."""
    names = [
        *_ASSIGNED.findall(body.own),
        *(each.name.encode() for each in body.function.signature.parameters),
    ]
    spelling = {name: b"$" for name in names if not name[:1].isupper()}
    text = b" ".join(map(spelling.get, body.tokens, body.tokens))
    return text.replace(b";", b";\n").replace(b"{", b"{\n").replace(b"}", b"}\n").split(b"\n")[1:-2]


def _seeds(file: FileView, function: Function) -> tuple[int, ...]:
    facts = function.shape.facts
    if _seeds not in facts:
        facts[_seeds] = tuple(map(hash, _runs(file.fact(function, function_pieces))))
    return facts[_seeds]


def _runs(pieces: list[bytes]) -> Iterator[tuple[bytes, ...]]:
    return zip(*(pieces[skip:] for skip in range(_SEED)), strict=False)


def _piece_offsets(body: Body) -> tuple[list[int], list[int]]:
    ends = [each.end() for each in _BOUNDARY.finditer(body.own)]
    starts = [body.statement_start(*piece) for piece in pairwise(ends)]
    return starts, ends[1:]


def _repeats(pieces: list[bytes]) -> Iterator[tuple[int, int, int]]:
    """The position of an original, that of a later copy, and their length."""
    first_seen: dict[tuple[bytes, ...], int] = {}
    done = 0
    for position, seed in enumerate(_runs(pieces)):
        original = first_seen.setdefault(seed, position)
        if position >= done and position - original >= _SEED and _starts_cleanly(seed):
            length = _SEED
            while original + length < position and pieces[original + length] == pieces[position + length]:
                length += 1
            done = position + length
            yield original, position, length


def _starts_cleanly(seed: tuple[bytes, ...]) -> bool:
    """The middle of a `for` head and the last lines of a block are poor places to point at."""
    depths = accumulate(piece.count(b"(") - piece.count(b")") for piece in seed)
    if min(depths) < 0:
        return False
    return next((piece[-1:] for piece in seed if not piece.endswith(b";")), None) != b"}"


def is_logic(pieces: list[bytes]) -> bool:
    """Rather than a list of like statements."""
    distinct = set(pieces) - {b" }"}
    branches = any(piece.startswith(CONTROL) for piece in distinct)
    return len(distinct) >= (_LEAST_STATEMENTS if branches else _LEAST_STRAIGHT_STATEMENTS)
