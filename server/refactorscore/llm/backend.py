"""What every back end is asked, and what it answers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol

from refactorscore.errors import UsageError
from refactorscore.text.links import without_links

TOKEN_LIMIT = "it stopped at the token limit"
_LONGEST_MESSAGE = 700

Progress = Callable[[str], None]


class LlmError(UsageError):
    """Says why nothing was changed. It may quote a model or a server, so it is made plain text."""

    def __init__(self, message: str) -> None:
        super().__init__(plain(message, _LONGEST_MESSAGE))


def plain(text: str, longest: int) -> str:
    """One line, with no control code and nothing that an editor would make a link of."""
    line = " ".join("".join(each if each.isprintable() else " " for each in text[: 4 * longest]).split())
    line = without_links(line)
    return line if len(line) <= longest else line[: longest - 1] + "…"


class Task(StrEnum):
    DETECTION = "detection"
    REFACTORING = "refactoring"


class Style(StrEnum):
    """What a model can be asked for."""

    CHAT = "chat"
    """It follows instructions, so it is told the form of the answer."""
    PAPER = "paper"
    """An adapter that was trained on the paper's prompts and answers."""
    BRIEF = "brief"
    """An adapter of a small model: it lists smells, or chooses and names, and writes no code."""


@dataclass(frozen=True)
class Question:
    task: Task
    system: str
    prompt: str
    most_tokens: int
    schema: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Answer:
    text: str
    cut: str | None = None
    """Why it is not the whole answer."""


class Backend(Protocol):
    def style(self, task: Task) -> Style: ...

    def describe(self, task: Task) -> str:
        """Which model does it, and where. It holds no secret."""

    async def ask(self, question: Question, progress: Progress) -> Answer:
        """Raises LlmError. Cancelling it stops the model."""

    async def close(self) -> None:
        """Lets a question that is under way finish."""
