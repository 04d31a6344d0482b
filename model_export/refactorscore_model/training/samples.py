"""Turns mined examples into labelled windows, and keeps them on disk between runs."""

from __future__ import annotations

import hashlib
import io
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from refactorscore.model.bundle import TOKEN_HEADS
from refactorscore.model.lines import LineKind
from refactorscore.model.readers import Reader
from refactorscore.model.windows import EncodedFile, Window
from refactorscore.text.files import write_atomically
from refactorscore_model.dataset import Example, Shard
from refactorscore_model.encoding import CODE_LINES, encode_example, line_sets
from refactorscore_model.split_functions import SplitFunction, load_split_functions

_KEPT_CHANGED_WINDOWS = 6
_KEPT_UNCHANGED_WINDOWS = 14
_MOST_WINDOWS_IN_A_FUNCTION = 10
_LAYOUT = 2
"""Part of the cache's key. Raise it when samples change."""


class Task(IntEnum):
    REFACTOR = 0
    EXTRACT = 1
    FUNCTION = 2
    """The `extract` label again, on functions that are read one by one, as the grade reads them."""

    @property
    def head(self) -> int:
        """Its place in TOKEN_HEADS."""
        return min(self, Task.EXTRACT)


class Mark(IntFlag):
    CHANGED = 1
    CODE = 4
    """In the lines that this label's strictest figure counts."""
    OPENS_FUNCTION = 8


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
    """Some windows of one file under one label, with the counts that they were drawn from.

    For `Task.FUNCTION`, `changed` is all of the function that was split, `unchanged` holds other whole
    functions, and `unchanged_total` counts functions.
    """

    task: Task
    changed: list[LabelledWindow]
    unchanged: list[LabelledWindow]
    changed_total: int
    unchanged_total: int
    rows_total: int


def load_projects(
    shards: Sequence[Shard], reader: Reader, cache: Path, jobs: int, most_files: int
) -> list[list[Sample]]:
    """One list a project. `most_files` of each shard are read whole; every split function is read alone."""
    cache.mkdir(parents=True, exist_ok=True)
    missing = [shard for shard in shards if not _cache_file(shard, reader, cache, most_files).exists()]
    if missing:
        with get_context("spawn").Pool(min(jobs, len(missing))) as pool:
            done = pool.imap_unordered(
                partial(_prepare, reader=reader, cache=cache, most_files=most_files), missing
            )
            list(tqdm(done, "cutting windows", len(missing), unit="shard", disable=None))
    projects: defaultdict[str, list[Sample]] = defaultdict(list)
    for shard in shards:
        projects[shard.header.project] += _read(_cache_file(shard, reader, cache, most_files))
    return list(projects.values())


def samples_of(examples: Iterable[Example], reader: Reader) -> Iterator[Sample]:
    chance = random.Random(0)
    # Versions of one file share most lines, which the tokenizer then still remembers.
    for example in sorted(examples, key=lambda example: example.path):
        encoded = encode_example(reader, example)
        sets = line_sets(encoded.lines, example)
        for number, head in enumerate(TOKEN_HEADS):
            marks = sets[CODE_LINES[head]] * np.uint8(Mark.CODE)
            marks[getattr(example, head)] |= Mark.CHANGED.value
            if not (marks[encoded.row_lines] & Mark.CHANGED.value).any():
                continue
            windows = _labelled(encoded, marks)
            changed = [window for window in windows if window.is_changed]
            unchanged = [window for window in windows if not window.is_changed]
            yield Sample(
                Task(number),
                chance.sample(changed, min(len(changed), _KEPT_CHANGED_WINDOWS)),
                chance.sample(unchanged, min(len(unchanged), _KEPT_UNCHANGED_WINDOWS)),
                len(changed),
                len(unchanged),
                len(encoded.row_lines),
            )


def function_samples_of(functions: Iterable[SplitFunction], reader: Reader) -> Iterator[Sample]:
    def windows_of(encoded: EncodedFile, extracted_steps: Sequence[int] = ()) -> list[LabelledWindow]:
        marks = (encoded.lines.kinds > LineKind.PUNCTUATION) * np.uint8(Mark.CODE)
        marks[0] = Mark.OPENS_FUNCTION
        marks[[step + 1 for step in extracted_steps]] |= Mark.CHANGED.value
        return _labelled(encoded, marks) if len(encoded.windows) <= _MOST_WINDOWS_IN_A_FUNCTION else []

    for each in functions:
        split, *unsplit = reader.encode_functions([each.text, *each.others])
        if each.extracted_steps and each.steps_total and (own := windows_of(split, each.extracted_steps)):
            others = [window for encoded in unsplit for window in windows_of(encoded)]
            yield Sample(Task.FUNCTION, own, others, len(own), each.others_total, each.steps_total)


def _labelled(encoded: EncodedFile, line_marks: NDArray[np.uint8]) -> list[LabelledWindow]:
    row_ends = np.cumsum([len(window.row_lengths) for window in encoded.windows])
    return list(map(LabelledWindow, encoded.windows, np.split(line_marks[encoded.row_lines], row_ends[:-1])))


def _cache_file(shard: Shard, reader: Reader, cache: Path, most_files: int) -> Path:
    key = f"{reader.preprocessing} {reader.window_tokens} {shard.header.selection} {reader.definition}"
    return cache / f"windows-{_LAYOUT}-{most_files}-{hashlib.sha256(key.encode()).hexdigest()[:24]}.npz"


def _prepare(shard: Shard, reader: Reader, cache: Path, most_files: int) -> None:
    examples = list(shard.examples())
    chosen = random.Random(0).sample(examples, min(len(examples), most_files))
    samples = list(samples_of(chosen, reader))
    samples += function_samples_of(load_split_functions(shard, cache), reader)
    kept = [window for sample in samples for window in (*sample.changed, *sample.unchanged)]
    headers = [
        (s.task, len(s.changed), len(s.unchanged), s.changed_total, s.unchanged_total, s.rows_total)
        for s in samples
    ]
    columns = zip(*((*each.window, each.marks) for each in kept), strict=True)
    content = io.BytesIO()
    sizes = [(len(each.window.token_ids), len(each.marks)) for each in kept]
    np.savez(content, headers, sizes, *map(np.concatenate, columns))
    write_atomically(_cache_file(shard, reader, cache, most_files), content.getvalue())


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
    for task, changed, unchanged, *totals in headers.tolist():
        middle, end = start + changed, start + changed + unchanged
        yield Sample(Task(task), windows[start:middle], windows[middle:end], *totals)
        start = end
