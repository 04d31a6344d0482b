"""Records what an analysis asked the index, so that a cached result ends when an answer changes."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass, replace
from typing import Literal

import msgspec

from refactorscore.symbols.declarations import FileSymbols, TypeSymbol
from refactorscore.symbols.index import Found, TypeIndex

Question = tuple[Literal["types", "subtypes", "file"], bytes]


@dataclass(frozen=True, slots=True)
class Lookups:
    questions: tuple[Question, ...]
    answers: bytes
    """A digest of what the index answered."""


class Recorder:
    """Stands in for the index. Paths are recorded from the project's root, so a checkout can move."""

    def __init__(self, index: TypeIndex, root: str) -> None:
        self._index = index
        self._prefix = root.rstrip(os.sep) + os.sep
        self._asked: set[Question] = set()
        self._digests: dict[Question, bytes] = {}

    def types(self, name: str) -> tuple[Found[TypeSymbol], ...]:
        self._asked.add(("types", os.fsencode(name)))
        return self._index.types(name)

    def subtypes(self, name: str) -> tuple[Found[TypeSymbol], ...]:
        self._asked.add(("subtypes", os.fsencode(name)))
        return self._index.subtypes(name)

    def file(self, path: str) -> FileSymbols | None:
        self._asked.add(("file", self._relative(path)))
        return self._index.file(path)

    def take(self) -> Lookups:
        """What was asked since the last call."""
        questions, self._asked = tuple(sorted(self._asked)), set()
        return Lookups(questions, self._answers(questions))

    def confirms(self, lookups: Lookups) -> bool:
        return self._answers(lookups.questions) == lookups.answers

    def _answers(self, questions: tuple[Question, ...]) -> bytes:
        for question in questions:
            if question not in self._digests:
                answer = msgspec.msgpack.encode(self._answer(question), order="deterministic")
                self._digests[question] = hashlib.sha256(answer).digest()
        return hashlib.sha256(b"".join(self._digests[question] for question in questions)).digest()

    def _answer(self, question: Question) -> object:
        kind, argument = question[0], os.fsdecode(question[1])
        if kind == "file":
            file = self._index.file(self._prefix + argument)
            return file and replace(file, words=b"")
        found = self._index.types(argument) if kind == "types" else self._index.subtypes(argument)
        return [(self._relative(path), symbol) for path, symbol in found]

    def _relative(self, path: str) -> bytes:
        return os.fsencode(path.removeprefix(self._prefix))
