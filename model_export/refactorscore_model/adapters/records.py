"""The adapters' data sets: JSON Lines files, each a header and then one record a line."""

from __future__ import annotations

import hashlib
import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec

from refactorscore.errors import UsageError
from refactorscore.llm import prompts
from refactorscore.llm.backend import Question, Style
from refactorscore.syntax.languages import Language
from refactorscore.text.files import write_atomically
from refactorscore_model.dataset import SPLITS

FORMAT_VERSION = 1
DataSet = Literal["detection", "refactoring", "naming"]


@dataclass(frozen=True)
class Label:
    declaration: str
    smell: str
    present: bool
    origin: Literal["people", "rules"]
    """MLCQ's reviewers, or this project's own rules. A smell with no label was not found by the rules."""


@dataclass(frozen=True)
class Record:
    task: DataSet
    source: Literal["mlcq", "refactoringminer", "commits"]
    project: str
    split: str
    language: Language
    code: str
    answer: str
    """In the paper's form; for naming, the developers' name."""
    declaration: str
    labels: list[Label] = field(default_factory=list)
    default_name: str = ""
    """The engine's, for naming."""
    prompt: str = ""
    """In the paper's form. Filled in when written."""

    def question(self, style: Style, advice: bool = True) -> Question:
        if self.task == "naming":
            return prompts.naming_question(self.code, self.declaration)
        if self.task == "detection":
            return prompts.detection_question(self.code, self.language, style)
        return prompts.refactoring_question(self.code, self.language, self.smells if advice else None, style)

    @property
    def smells(self) -> list[str]:
        return list(dict.fromkeys(label.smell for label in self.labels if label.present))

    def is_shown_whole(self, style: Style) -> bool:
        return style is not Style.BRIEF or prompts.ELISION not in self.question(style).prompt

    def answer_in(self, style: Style) -> str:
        """A brief answer has no definitions, reasons or code."""
        if style is not Style.BRIEF or self.task == "naming":
            return self.answer
        if self.task == "refactoring":
            return self.answer.removeprefix(prompts.CHOICE_LEAD).partition(" and ")[0].strip(" .")
        return re.sub(r" because .*", "", self.answer.partition(prompts.DEFINITIONS_HEADING)[0]).strip()


def deduplicated(records: Iterable[Record]) -> list[Record]:
    """Copies differ only in white space. A held-out copy wins, so that no adapter trains on it."""
    kept: dict[bytes, Record] = {}
    for record in sorted(records, key=lambda each: -SPLITS.index(each.split)):
        kept.setdefault(hashlib.sha256("".join(record.code.split()).encode()).digest(), record)
    return [kept[digest] for digest in sorted(kept)]


def write_records(folder: Path, task: DataSet, records: Iterable[Record]) -> None:
    rows = [{**vars(each), "prompt": each.question(Style.PAPER).prompt} for each in records]
    content = msgspec.json.Encoder().encode_lines([{"version": FORMAT_VERSION, "task": task}, *rows])
    write_atomically(folder / f"{task}.jsonl", content)


def read_records(folder: Path, task: DataSet, split: str) -> list[Record]:
    path = folder / f"{task}.jsonl"
    header, *lines = path.read_bytes().removeprefix(BOM_UTF8).splitlines() or [b""]
    try:
        if (version := msgspec.json.decode(header, type=dict).get("version")) != FORMAT_VERSION:
            raise UsageError(f"{path} has format version {version}; this release reads {FORMAT_VERSION}")
        records = [msgspec.json.decode(line, type=Record) for line in lines if line.strip()]
    except msgspec.DecodeError as error:
        raise UsageError(f"{path} is damaged ({error}); run `adapter-data` again") from error
    return [record for record in records if record.split == split]
