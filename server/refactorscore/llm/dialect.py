"""What one server accepts. OpenAI-compatible servers differ, so this is learnt from their complaints."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from refactorscore.llm.backend import Question

_TEMPERATURE = 0.2
_ROOM_TO_REASON = 4096
_SHORTEST_ANSWER = 64
_FEWEST_BYTES_PER_TOKEN = 2.5
_TOKENS = re.compile(r"[^\W\d]+|\d+|[^\w\s]+")
_SMALLEST_CONTEXT = 500
_CONTEXT = re.compile(r"(?:context (?:length|size|window)(?: is| of)?(?: only)?|max_model_len)\W+(\d+)", re.I)
_PROMPT_SIZE = re.compile(
    r"(\d+) (?:in (?:the|your) (?:messages|prompt)|input tokens)|(?:resulted in|request \()\s?(\d+) tokens"
)
# Each optional key, with the words by which a complaint names it. `stream` comes last, because
# complaints about other options often mention it.
_OPTIONS = {
    "stream_options": "stream_options|include_usage",
    "response_format": "response_format|schema|grammar",
    "temperature": "temperature",
    "max_completion_tokens": "max_completion_tokens",
    "max_tokens": "max_tokens",
    "stream": "stream",
}
# What to give up, in turn, when a complaint names nothing.
_GUESSES = ({"stream_options"}, set(_OPTIONS) - {"stream"}, {"stream"})


@dataclass(frozen=True)
class Dialect:
    cap_key: str = "max_tokens"
    unsupported: frozenset[str] = frozenset()
    context: int | None = None
    """The tokens that the prompt and the answer share."""
    prompt_tokens: int | None = None
    """The server's count for the question at hand."""

    def body(self, question: Question, model: str) -> dict[str, Any]:
        options: dict[str, Any] = {"stream": True, "temperature": _TEMPERATURE}
        if "stream" not in self.unsupported:
            options["stream_options"] = {"include_usage": True}
        if cap := self._cap(question):
            options[self.cap_key] = cap
        if question.schema:
            schema = {"name": "answer", "schema": question.schema}
            options["response_format"] = {"type": "json_schema", "json_schema": schema}
        messages = [
            {"role": "system", "content": question.system},
            {"role": "user", "content": question.prompt},
        ]
        kept = {key: value for key, value in options.items() if key not in self.unsupported}
        return {**({"model": model} if model else {}), "messages": messages, **kept}

    def after(self, complaint: str, body: Mapping[str, Any]) -> Dialect | None:
        """The least change that may please the server. None if there is none left."""
        if context := _CONTEXT.search(complaint):
            size = _PROMPT_SIZE.search(complaint)
            counted = int(size[1] or size[2]) if size else None
            fitted = replace(self, context=int(context[1]), prompt_tokens=counted)
            if counted and counted + _SHORTEST_ANSWER > int(context[1]):
                return None
            return fitted if fitted != self else self._without({self.cap_key}, body)
        if "max_tokens" in body and "max_completion_tokens" in complaint and "too large" not in complaint:
            return replace(self, cap_key="max_completion_tokens")
        named = ({key} for key, words in _OPTIONS.items() if re.search(words, complaint, re.I))
        return next(filter(None, (self._without(keys, body) for keys in (*named, *_GUESSES))), None)

    def _without(self, keys: set[str], body: Mapping[str, Any]) -> Dialect | None:
        sent = keys & body.keys()
        return replace(self, unsupported=self.unsupported | sent) if sent else None

    def _cap(self, question: Question) -> int | None:
        """With None, a server whose context is small fills what is left of it."""
        wanted = question.most_tokens + _ROOM_TO_REASON
        if self.context is None:
            return wanted
        size = len((question.system + question.prompt).encode())
        room = self.context - (self.prompt_tokens or math.ceil(size / _FEWEST_BYTES_PER_TOKEN) + 32)
        return min(wanted, room) if room >= _SHORTEST_ANSWER else None


def is_about_context(complaint: str) -> bool:
    return bool(_CONTEXT.search(complaint))


def was_truncated(question: Question, tokens_read: int, is_ollama: bool) -> bool:
    """Whether the server silently dropped part of the prompt, judged by how much it says that it read."""
    text = question.system + question.prompt
    # A smaller count is that of a server which leaves out what it had cached.
    if tokens_read < _SMALLEST_CONTEXT:
        return False
    # Ollama cuts a prompt to its context, or to two tokens more than half of it.
    gap = abs(tokens_read - 2 ** round(math.log2(tokens_read)))
    fills_context = gap <= (4 if is_ollama else 0) and len(text) > _FEWEST_BYTES_PER_TOKEN * tokens_read
    # Tokenizers join few words with the signs beside them.
    return fills_context or tokens_read < 0.6 * len(_TOKENS.findall(text))
