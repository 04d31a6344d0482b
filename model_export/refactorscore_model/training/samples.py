"""Turns mined examples into labelled windows, and keeps them on disk between runs."""

from __future__ import annotations

import hashlib
import io
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntFlag
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from refactorscore.model.bundle import TOKEN_HEADS
from refactorscore.model.readers import Reader
from refactorscore.model.windows import Window
from refactorscore.text.files import write_atomically
from refactorscore_model.dataset import Example, Shard
from refactorscore_model.encoding import CODE_LINES, encode_example, line_sets

_KEPT_CHANGED_WINDOWS = 6
_KEPT_UNCHANGED_WINDOWS = 14


class Mark(IntFlag):
    CHANGED = 1
    CODE = 4
    """In the lines that this label's strictest figure counts."""


@dataclass(frozen=True, slots=True)
class LabelledWindow:
    window: Window
    marks: NDArray[np.uint8]
    """One a row."""

    @property
    def is_changed(self) -> bool:
        return bool((self.marks & Mark.CHANGED.value).any())


@dataclass(frozen=True, slots=True)
class Sample:
    """Some windows of one file under one label, with the counts that they were drawn from."""

    head: int
    """Its place in TOKEN_HEADS."""
    changed: list[LabelledWindow]
    unchanged: list[LabelledWindow]
    changed_total: int
    unchanged_total: int
    rows_total: int


def load_projects(shards: Sequence[Shard], reader: Reader, cache: Path, jobs: int) -> list[list[Sample]]:
    """One list a project."""
    cache.mkdir(parents=True, exist_ok=True)
    missing = [shard for shard in shards if not _cache_file(shard, reader, cache).exists()]
    if missing:
        with get_context("spawn").Pool(min(jobs, len(missing))) as pool:
            done = pool.imap_unordered(partial(_prepare, reader=reader, cache=cache), missing)
            list(tqdm(done, "cutting windows", len(missing), unit="shard", disable=None))
    projects: defaultdict[str, list[Sample]] = defaultdict(list)
    for shard in shards:
        projects[shard.header.project] += _read(_cache_file(shard, reader, cache))
    return list(projects.values())


def samples_of(examples: Iterable[Example], reader: Reader) -> Iterator[Sample]:
    chance = random.Random(0)
    # Versions of one file share most lines, which the tokenizer then still remembers.
    for example in sorted(examples, key=lambda example: example.path):
        encoded = encode_example(reader, example)
        sets = line_sets(encoded.lines, example)
        row_ends = np.cumsum([len(window.row_lengths) for window in encoded.windows])
        for number, head in enumerate(TOKEN_HEADS):
            marks = sets[CODE_LINES[head]] * np.uint8(Mark.CODE)
            marks[getattr(example, head)] |= Mark.CHANGED.value
            marks = marks[encoded.row_lines]
            if not (marks & Mark.CHANGED.value).any():
                continue
            windows = list(map(LabelledWindow, encoded.windows, np.split(marks, row_ends[:-1])))
            changed = [window for window in windows if window.is_changed]
            unchanged = [window for window in windows if not window.is_changed]
            yield Sample(
                number,
                chance.sample(changed, min(len(changed), _KEPT_CHANGED_WINDOWS)),
                chance.sample(unchanged, min(len(unchanged), _KEPT_UNCHANGED_WINDOWS)),
                len(changed),
                len(unchanged),
                len(marks),
            )


def _cache_file(shard: Shard, reader: Reader, cache: Path) -> Path:
    key = f"{reader.preprocessing} {reader.window_tokens} {shard.header.selection} {reader.definition}"
    return cache / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.npz"


def _prepare(shard: Shard, reader: Reader, cache: Path) -> None:
    samples = list(samples_of(shard.examples(), reader))
    kept = [window for sample in samples for window in (*sample.changed, *sample.unchanged)]
    headers = [
        (s.head, len(s.changed), len(s.unchanged), s.changed_total, s.unchanged_total, s.rows_total)
        for s in samples
    ]
    columns = zip(*((*each.window, each.marks) for each in kept), strict=True)
    content = io.BytesIO()
    sizes = [(len(each.window.token_ids), len(each.marks)) for each in kept]
    np.savez(content, headers, sizes, *map(np.concatenate, columns))
    write_atomically(_cache_file(shard, reader, cache), content.getvalue())


def _read(path: Path) -> Iterator[Sample]:
    with np.load(path) as file:
        headers, sizes, *columns = file.values()
    if not columns:
        return
    ids, lengths, features, marks = columns
    windows = []
    token = row = 0
    for tokens, rows in sizes.tolist():
        within = slice(row, row + rows)
        window = Window(ids[token : token + tokens], lengths[within], features[within])
        windows.append(LabelledWindow(window, marks[within]))
        token, row = token + tokens, row + rows
    start = 0
    for head, changed, unchanged, *totals in headers.tolist():
        middle, end = start + changed, start + changed + unchanged
        yield Sample(head, windows[start:middle], windows[middle:end], *totals)
        start = end
