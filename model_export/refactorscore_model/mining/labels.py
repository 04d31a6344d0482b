"""The two labels, from one file's diff. Lines count from 0 in the file before the commit."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from refactorscore.git.diffs import Hunk
from refactorscore.model.outline import BlockKind, find_blocks
from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import lex
from refactorscore.text.snapshot import Snapshot
from refactorscore_model.dataset import Extraction

_SHORTEST_EXTRACTION = 4
# A diff keeps a brace or blank line in place where it can, which splits one moved run into several hunks.
_LONGEST_GAP = 2
_CALLED = re.compile(rb"\b([A-Za-z_]\w*+)\s*\(")
_ADDED = re.compile(rb"\n\+(.*)")
_DELETED = re.compile(rb"\n-(.*)")
_WORD = re.compile(rb"\w")
_NAME = re.compile(rb"\b[A-Za-z_]\w*+")


@dataclass(frozen=True)
class Move:
    """Deleted lines that mostly reappear elsewhere, with the names called in their place."""

    lines: list[int]
    calls: set[bytes]


def deleted_lines(hunks: Iterable[Hunk]) -> list[int]:
    return [
        number for hunk in hunks for number, line in enumerate(hunk.deleted, hunk.first_line) if line.strip()
    ]


def mechanical_lines(hunks: Iterable[Hunk]) -> list[int]:
    """Renames and reformatting: what was added differs only in names and white space."""

    def shape(lines: Sequence[bytes]) -> bytes:
        return b"".join(_NAME.sub(b"x", b"\n".join(lines)).split())

    return deleted_lines(hunk for hunk in hunks if shape(hunk.deleted) == shape(hunk.added))


def may_hold_move(patch: bytes) -> bool:
    """Rules out most patches before they are parsed: at least two deleted lines must reappear."""
    if patch.count(b"\n-") < _SHORTEST_EXTRACTION:
        return False
    squeezed = patch.translate(None, b" \t\r\f\v")
    added = set(_ADDED.findall(squeezed))
    return (
        sum(bool(_WORD.search(line)) for line in filter(added.__contains__, _DELETED.findall(squeezed))) >= 2
    )


def find_moves(hunks: Sequence[Hunk]) -> list[Move]:
    """Needs only the diff, so most files are ruled out without being read."""
    runs: list[list[Hunk]] = []
    for hunk in hunks:
        previous = runs[-1][-1] if runs else None
        if previous and hunk.first_line - previous.first_line - len(previous.deleted) <= _LONGEST_GAP:
            runs[-1].append(hunk)
        else:
            runs.append([hunk])
    runs = [
        run
        for run in runs
        if sum(len(hunk.deleted) for hunk in run) >= _SHORTEST_EXTRACTION
        and any(b"(" in line for hunk in run for line in hunk.added)
        and len(deleted_lines(run)) >= _SHORTEST_EXTRACTION
    ]
    all_added = Counter(_squeezed(line for hunk in hunks for line in hunk.added)) if runs else Counter()
    moves = []
    for run in runs:
        added = [line for hunk in run for line in hunk.added]
        deleted = _squeezed(line for hunk in run for line in hunk.deleted)
        in_place = Counter(_squeezed(added))
        reappearing = sum(all_added[line] > in_place[line] for line in deleted)
        calls = set(_CALLED.findall(b"\n".join(added)))
        if calls and reappearing >= max(2, len(deleted) / 2):
            moves.append(Move(deleted_lines(run), calls))
    return moves


def find_extractions(before: Snapshot, language: Language, hunks: Sequence[Hunk]) -> list[Move]:
    """Moves out of a function that survives, each with its calls to names that are new to the file."""

    def is_new(name: bytes) -> bool:
        return not re.search(rb"%s\b(?<!\w%s)" % (name, name), before.data)

    candidates = (replace(move, calls=set(filter(is_new, move.calls))) for move in find_moves(hunks))
    moves = [move for move in candidates if move.calls]
    if not moves:
        return []
    blocks = find_blocks(lex(before.data, language).skeleton, before.line_starts)
    gone = set(_CALLED.findall(b"\n".join(line for hunk in hunks for line in hunk.deleted)))
    gone -= set(_CALLED.findall(b"\n".join(line for hunk in hunks for line in hunk.added)))
    survivors = [block for block in blocks if block.kind is BlockKind.FUNCTION and block.name not in gone]
    return [
        move
        for move in moves
        if any(block.open_line < move.lines[0] and move.lines[-1] <= block.last_line for block in survivors)
    ]


def named(moves: Iterable[Move], hunks: Sequence[Hunk]) -> list[Extraction]:
    """A new name that the diff both calls and defines stands in it twice."""
    mentions = Counter(_CALLED.findall(b"\n".join(line for hunk in hunks for line in hunk.added)))
    candidates = (([name for name in move.calls if mentions[name] > 1], move) for move in moves)
    return [Extraction(names[0].decode(), move.lines) for names, move in candidates if len(names) == 1]


def _squeezed(lines: Iterable[bytes]) -> list[bytes]:
    """Without whitespace, and without lines of punctuation, which reappear everywhere."""
    return [b"".join(line.split()) for line in lines if _WORD.search(line)]
