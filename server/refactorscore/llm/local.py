"""A Hugging Face model in a child process, so that the server never loads PyTorch."""

from __future__ import annotations

import asyncio
import json
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from refactorscore.llm.adapter import SHIPPED_ADAPTER, read_manifest
from refactorscore.llm.backend import TOKEN_LIMIT, Answer, LlmError, Progress, Question, Style, Task
from refactorscore.llm.settings import LlmSettings

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_WORKER = "refactorscore.llm.worker"
_PACKAGES = ("torch", "transformers", "peft")
_LONGEST_LINE = 2**24


class LocalModel:
    def __init__(self, settings: LlmSettings) -> None:
        if missing := [name for name in _PACKAGES if not find_spec(name)]:
            raise LlmError(f"The local LLM needs {', '.join(missing)}: install refactorscore's [llm] extra.")
        self._seconds = settings.seconds
        self._base = _located(settings.model) or SMALL_MODEL
        shipped = str(SHIPPED_ADAPTER) if self._base == SMALL_MODEL else ""
        self._adapters = {
            Task.DETECTION: _located(settings.detection_model),
            Task.REFACTORING: _located(settings.refactoring_model) or shipped,
        }
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()

    def style(self, task: Task) -> Style:
        if not (adapter := self._adapters[task]):
            return Style.CHAT
        manifest = read_manifest(Path(adapter)) if Path(adapter).is_absolute() else None
        if manifest and manifest.task is not task:
            raise LlmError(f"{adapter} is a {manifest.task} adapter, not a {task} one.")
        return manifest.style if manifest else Style.PAPER

    def describe(self, task: Task) -> str:
        adapter = (
            f" with the {self.style(task)} adapter {self._adapters[task]}" if self._adapters[task] else ""
        )
        return f"{self._base}{adapter}, on this machine"

    async def ask(self, question: Question, progress: Progress) -> Answer:
        async with self._turn:
            try:
                if self._process is None or self._process.returncode is not None:
                    progress("loading the model, and downloading it the first time")
                    await self._start()
                request = {"adapter": self._adapters[question.task], **vars(question), "schema": None}
                reply = await self._exchange(request, progress, self._seconds)
            except BaseException as error:
                # Only ending the process interrupts a forward pass.
                await self._end_process()
                if isinstance(error, TimeoutError):
                    raise LlmError(
                        f"The local LLM gave no answer within {self._seconds:g} s; "
                        "the LLM timeout setting allows more."
                    ) from None
                raise
        return Answer(reply["text"], TOKEN_LIMIT if reply["is_cut"] else None)

    async def close(self) -> None:
        async with self._turn:
            await self._end_process()

    async def _end_process(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _start(self) -> None:
        pipe = asyncio.subprocess.PIPE
        # Away from the project, whose folders could stand in for a model's name or for a Python module.
        self._process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", _WORKER, stdin=pipe, stdout=pipe, cwd=sys.prefix, limit=_LONGEST_LINE
        )
        adapters = sorted(set(filter(None, self._adapters.values())))
        await self._exchange({"base": self._base, "adapters": adapters}, lambda _: None, None)

    async def _exchange(
        self, request: dict[str, Any], progress: Progress, seconds: float | None
    ) -> dict[str, Any]:
        """`seconds` is the longest wait for the next token."""
        assert self._process and self._process.stdin and self._process.stdout
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        while line := await asyncio.wait_for(self._process.stdout.readline(), seconds):
            reply: dict[str, Any] = json.loads(line)
            if "error" in reply:
                raise LlmError(f"The local LLM failed: {reply['error']}")
            if "tokens" not in reply:
                return reply
            progress(f"{reply['tokens']} tokens")
        raise LlmError(
            f"The local LLM's process ended with status {await self._process.wait()}; it may lack memory."
        )


def _located(name: str) -> str:
    """A folder is absolute, or starts with `~` or a dot. Anything else is a name on the hub."""
    if not name.startswith(("~", ".")) and not Path(name).is_absolute():
        return name
    folder = Path(name).expanduser().absolute()
    if not folder.is_dir():
        raise LlmError(f"The local LLM's {folder} is no folder.")
    return str(folder)
