"""An OpenAI-compatible server."""

from __future__ import annotations

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import httpx

from refactorscore.llm.backend import TOKEN_LIMIT, Answer, LlmError, Progress, Question, Style, Task
from refactorscore.llm.dialect import Dialect, is_about_context, was_truncated
from refactorscore.llm.settings import LlmSettings

_ATTEMPTS = 3
_FIRST_PAUSE = 0.5
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504, 529)
_REJECTING_STATUSES = (400, 422, 501)
_LARGEST_RESPONSE = 16 * 2**20
_MOST_REJECTIONS = 8
_SHORTEST_REAL_KEY = 12
_THIS_MACHINE = re.compile(r"localhost|127(?:\.\d+){3}|::1")
_ENDED_EARLY = "the stream ended early"
_MORE_CONTEXT = (
    "give it a larger context (OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for llama-server, "
    "--max-model-len for vLLM), or ask about less code"
)


class _PassingError(Exception):
    """Another attempt may succeed."""

    def __init__(self, reason: str, pause: float | None = None) -> None:
        super().__init__(reason)
        self.pause = pause


class _RejectedError(Exception):
    """The server does not take this request as it is."""

    def __init__(self, reason: str, complaint: str) -> None:
        super().__init__(reason)
        self.complaint = complaint


@dataclass
class _Exchange:
    """One question, and how far its answer has come."""

    question: Question
    progress: Progress
    timeout: asyncio.Timeout
    seconds: float
    has_tokens: bool = False

    def extend(self) -> None:
        """The time-out is for silence. A slow model may write for as long as its cap allows."""
        self.has_tokens = True
        if not self.timeout.expired():
            self.timeout.reschedule(asyncio.get_running_loop().time() + self.seconds)

    @property
    def seconds_left(self) -> float:
        return (self.timeout.when() or 0) - asyncio.get_running_loop().time()


class _Event(NamedTuple):
    text: str = ""
    finish: str | None = None
    """Why the answer ends here."""
    has_token: bool = False
    """Reasoning counts too."""


class Endpoint:
    def __init__(self, settings: LlmSettings) -> None:
        try:
            base = httpx.URL(settings.url)
        except httpx.InvalidURL:
            base = httpx.URL()
        if base.scheme not in ("http", "https") or not base.host:
            raise LlmError('The LLM URL must start with http:// or https:// and name a host, or be "local".')
        if not re.fullmatch(r"[!-~]*", settings.api_key):
            raise LlmError("The LLM API key has a space or a character that is not ASCII.")
        path = base.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = base.copy_with(path=f"{path}/chat/completions")
        self._settings = settings
        self._secrets = [each for each in (settings.api_key, base.password) if each]
        self._dialects: dict[str, Dialect] = {}

    def style(self, task: Task) -> Style:
        return Style.CHAT

    def describe(self, task: Task) -> str:
        return f"{self._model(task) or 'the default model'} at {self._url.netloc.decode()}"

    def _model(self, task: Task) -> str:
        settings = self._settings
        return (
            settings.detection_model if task is Task.DETECTION else settings.refactoring_model
        ) or settings.model

    async def close(self) -> None:
        """Each question has its own connection."""

    async def ask(self, question: Question, progress: Progress) -> Answer:
        seconds = self._settings.seconds
        exchange = _Exchange(question, progress, asyncio.timeout(seconds), seconds)
        try:
            async with self._client() as client, exchange.timeout:
                answer = await self._with_retries(client, exchange)
        except TimeoutError:
            problem = "stopped writing for" if exchange.has_tokens else "gave no answer within"
            raise self._error(f"{problem} {seconds:g} s; the LLM timeout setting allows more") from None
        # Local servers take a placeholder such as "none" for a key, and that is a word of code too.
        return Answer(self._without_secrets(answer.text, _SHORTEST_REAL_KEY), answer.cut)

    def _client(self) -> httpx.AsyncClient:
        try:
            # A proxy from the environment must not get code that was meant for this machine.
            return httpx.AsyncClient(timeout=None, trust_env=not _THIS_MACHINE.fullmatch(self._url.host))
        except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
            problem = (
                f"cannot be reached with the environment's proxy and certificates ({type(error).__name__})"
            )
            raise self._error(problem) from None

    async def _with_retries(self, client: httpx.AsyncClient, exchange: _Exchange) -> Answer:
        model = self._model(exchange.question.task)
        dialect, attempt, rejections = self._dialects.get(model, Dialect()), 1, 0
        while True:
            body = dialect.body(exchange.question, model)
            try:
                answer = await self._attempt(client, body, exchange)
                # Only what led to an answer is kept, since a rejection may have had another cause.
                self._dialects[model] = replace(dialect, prompt_tokens=None)
                return answer
            except _RejectedError as error:
                changed, rejections = dialect.after(error.complaint, body), rejections + 1
                if changed is None or rejections == _MOST_REJECTIONS:
                    remedy = f"; {_MORE_CONTEXT}" if is_about_context(error.complaint) else ""
                    raise self._error(f"{error}{remedy}") from None
                dialect = changed
            except _PassingError as error:
                pause = _FIRST_PAUSE * 2 ** (attempt - 1) if error.pause is None else error.pause
                if attempt == _ATTEMPTS:
                    raise self._error(f"{error}, in {_ATTEMPTS} attempts") from None
                if pause > exchange.seconds_left:
                    raise self._error(
                        f"{error}, and waiting {pause:.0f} s to try again would pass the time-out"
                    ) from None
                exchange.progress(f"trying again in {pause:.0f} s")
                await asyncio.sleep(pause)
                attempt += 1

    async def _attempt(self, client: httpx.AsyncClient, body: dict[str, Any], exchange: _Exchange) -> Answer:
        key = self._settings.api_key
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        try:
            async with client.stream("POST", self._url, json=body, headers=headers) as response:
                if response.is_success:
                    return await self._read(response, exchange)
                detail = _complaint("".join([chunk async for chunk in self._chunks(response)]))
        except httpx.HTTPError as error:
            raise _PassingError(f"cannot be reached ({error or type(error).__name__})") from None
        status = response.status_code
        reason = f"answered {status} {response.reason_phrase}"
        if detail:
            reason += f" ({self._without_secrets(detail)[:200]})"
        if status in _PASSING_STATUSES:
            raise _PassingError(reason, _retry_after(response.headers.get("Retry-After", "")))
        if status in _REJECTING_STATUSES:
            raise _RejectedError(reason, detail)
        advice = "the API key" if status in (401, 403) else "the URL and the model's name"
        raise self._error(f"{reason}; check {advice}")

    async def _read(self, response: httpx.Response, exchange: _Exchange) -> Answer:
        text, finish = "", None
        async for event in self._events(response):
            if event == "[DONE]":
                finish = finish or "stop"
                break
            part = self._content(event, exchange.question)
            text, finish = text + part.text, part.finish or finish
            if part.has_token:
                exchange.extend()
            exchange.progress(f"{len(text):,} characters" if text else "thinking")
        if finish is None and not text.rstrip().endswith(("}", "```")):
            raise _PassingError("ended its stream early")
        cuts = {None: _ENDED_EARLY, "length": TOKEN_LIMIT, "content_filter": "the server's filter stopped it"}
        return Answer(text, cuts.get(finish))

    async def _events(self, response: httpx.Response) -> AsyncIterator[str]:
        """The data of each event. The whole answer of a server that ignores `stream` counts as one."""
        pending, whole, is_stream = "", "", False
        # What arrived before a broken connection may be the whole answer.
        with suppress(httpx.RemoteProtocolError, httpx.ReadError):
            async for chunk in self._chunks(response):
                # Not `splitlines`: JSON may hold U+2028 unescaped.
                *lines, pending = (pending + chunk).split("\n")
                for line in lines:
                    if line.startswith("data:"):
                        is_stream = True
                        yield line[5:].strip()
                    elif not is_stream:
                        whole += f"{line}\n"
            if not is_stream and not pending.startswith("data:"):
                yield whole + pending
                yield "[DONE]"
            elif pending.startswith("data:") and pending.rstrip().endswith(("}]}", "[DONE]")):
                yield pending[5:].strip()

    async def _chunks(self, response: httpx.Response) -> AsyncIterator[str]:
        size = 0
        async for chunk in response.aiter_text():
            if (size := size + len(chunk)) > _LARGEST_RESPONSE:
                raise self._error(f"sent more than {_LARGEST_RESPONSE >> 20} MiB")
            yield chunk

    def _content(self, event: str, question: Question) -> _Event:
        try:
            data = json.loads(event or '{"choices": []}')
            if data.get("error"):
                raise self._error(f"reported an error ({_complaint(event)})")
            read = (data.get("usage") or {}).get("prompt_tokens") or 0
            if was_truncated(question, read, is_ollama=data.get("system_fingerprint") == "fp_ollama"):
                raise self._error(f"read only {read:,} tokens of the question; {_MORE_CONTEXT}")
            if not data["choices"]:
                return _Event()
            choice = data["choices"][0]
            delta = choice.get("delta") or choice.get("message") or {}
            content = delta.get("content") or ""
            if isinstance(content, list):
                content = "".join(part.get("text", "") for part in content)
            has_token = bool(content or delta.get("reasoning") or delta.get("reasoning_content"))
            return _Event("" + content, str(choice.get("finish_reason") or "") or None, has_token)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise self._error("did not answer as an OpenAI-compatible server does; check the URL") from None

    def _error(self, problem: str) -> LlmError:
        return LlmError(self._without_secrets(f"The LLM at {self._url.netloc.decode()} {problem}."))

    def _without_secrets(self, text: str, shortest: int = 4) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***") if len(secret) >= shortest else text
        return text


def _complaint(body: str) -> str:
    try:
        data = json.loads(body)
        error = data.get("error") or data.get("detail") or data["message"]
        return str(error.get("message", error) if isinstance(error, dict) else error)
    except (ValueError, LookupError, AttributeError, RecursionError):
        return "" if body.lstrip().startswith("<") else body.strip()


def _retry_after(header: str) -> float | None:
    """The seconds to wait, from a header that holds either seconds or a date."""
    if re.fullmatch(r"\d{1,9}(?:\.\d+)?", header):
        return float(header)
    try:
        return max(parsedate_to_datetime(header).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return None
