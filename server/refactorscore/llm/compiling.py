"""Runs the user's own compiler command on a rewritten file."""

from __future__ import annotations

import asyncio
import os
import shlex
import tempfile
from contextlib import suppress
from pathlib import Path

from refactorscore.llm.backend import LlmError
from refactorscore.refactor.action import FileEdits
from refactorscore.text.snapshot import Snapshot

_PLACEHOLDER = "{file}"


async def check_compiles(command: str, file: FileEdits, folder: Path | None, seconds: float) -> None:
    """On a copy, from `folder`, without a shell. Raises LlmError."""
    path = Path(file.path) if Path(file.path).is_absolute() else Path(f"Untitled.{file.before.language}")
    try:
        async with asyncio.timeout(seconds):
            problem = await _compile(command, path, file.after, folder)
            old_problem = problem and await _compile(command, path, file.before.snapshot, folder)
    except TimeoutError:
        raise LlmError(f"The compiler command did not end within {seconds:g} s.") from None
    except (OSError, ValueError) as error:
        raise LlmError(f"The compiler command cannot be run: {error}") from error
    if old_problem:
        raise LlmError(
            f"The compiler command fails on the file as it is, so it can check nothing: {old_problem}"
        )
    if problem:
        raise LlmError(f"The LLM's answer was rejected. The rewrite does not compile: {problem}")


async def _compile(command: str, path: Path, snapshot: Snapshot, folder: Path | None) -> str | None:
    """The first error."""
    words = shlex.split(
        command if _PLACEHOLDER in command else f"{command} {_PLACEHOLDER}", posix=os.name != "nt"
    )
    # The copy must still find the headers beside the original.
    headers = os.pathsep.join(filter(None, (str(path.parent), os.environ.get("CPATH"))))
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, path.name)
        copy.write_bytes(snapshot.data)
        process = await asyncio.create_subprocess_exec(
            *(word.replace(_PLACEHOLDER, str(copy)) for word in words),
            cwd=folder or scratch,
            env={
                **{name: value for name, value in os.environ.items() if not name.endswith("LLM_API_KEY")},
                "CPATH": headers,
            },
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        try:
            output, _ = await process.communicate()
        finally:
            with suppress(ProcessLookupError):
                process.kill()
    lines = output.decode(errors="replace").replace(scratch + os.sep, "").splitlines()
    first_error = next(
        (line for line in lines if "error" in line), lines[0] if lines else f"status {process.returncode}"
    )
    return first_error if process.returncode else None
