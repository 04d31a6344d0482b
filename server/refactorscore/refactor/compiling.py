"""Runs the user's own compiler command on edited copies of files, before the edits are applied."""

from __future__ import annotations

import asyncio
import os
import shlex
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from refactorscore.refactor.action import FileEdits
from refactorscore.syntax.languages import is_header

_PLACEHOLDER = "{file}"


class CannotCheckError(Exception):
    """The command says nothing about the edit. The message is a sentence that says why."""


async def new_compiler_error(
    command: str,
    files: Sequence[FileEdits],
    folder: Path | None,
    seconds: float,
    unsaved: Mapping[str, bytes] | None = None,
) -> str | None:
    """The first error that the edits cause. Raises CannotCheckError.

    The command runs without a shell, from the project's `folder`. `unsaved` has the text of open files.
    """
    paths = [
        Path(each.path if Path(each.path).is_absolute() else f"Untitled.{each.before.language}")
        for each in files
    ]
    targets = [each for each in paths if not is_header(str(each))] or paths
    before = {Path(path): text for path, text in (unsaved or {}).items() if _differs(Path(path), text)}
    before |= {path: each.before.snapshot.data for path, each in zip(paths, files, strict=True)}
    after = before | {path: each.after.data for path, each in zip(paths, files, strict=True)}
    try:
        async with asyncio.timeout(seconds):
            problem = await _compile(command, targets, after, folder)
            old_problem = problem and await _compile(command, targets, before, folder)
    except TimeoutError:
        raise CannotCheckError(f"The compiler command did not end within {seconds:g} s.") from None
    except (OSError, ValueError) as error:
        raise CannotCheckError(f"The compiler command cannot be run: {error}") from error
    if old_problem:
        raise CannotCheckError(
            f"The compiler command fails on the file as it is, so it can check nothing: {old_problem}"
        )
    return problem


def _differs(path: Path, text: bytes) -> bool:
    return path.is_absolute() and path.is_file() and path.read_bytes() != text


async def _compile(
    command: str, targets: Sequence[Path], texts: Mapping[Path, bytes], folder: Path | None
) -> str | None:
    """The first error."""
    with tempfile.TemporaryDirectory() as name:
        scratch, words = Path(name), _words(command)
        inside = {path: text for path, text in texts.items() if folder and path.is_relative_to(folder)}
        if folder and len(inside) > 1 and inside.keys() >= set(targets):
            # Several files must see each other's new text, whichever way they include one another.
            _mirror(folder, scratch, inside)
            copies = [scratch / each.relative_to(folder) for each in targets]
            words[1:] = [word.replace(f"{folder}{os.sep}", f"{scratch}{os.sep}") for word in words[1:]]
            folder = scratch
        else:
            for path in (*texts, *targets):
                (scratch / path.name).write_bytes(texts[path])
            copies = [scratch / each.name for each in targets]
        arguments = [
            word.replace(_PLACEHOLDER, str(copy))
            for word in words
            for copy in (copies if _PLACEHOLDER in word else copies[:1])
        ]
        status, output = await _run(arguments, folder or scratch, targets[0].parent)
    lines = output.replace(name + os.sep, "").splitlines()
    first_error = next((line for line in lines if "error" in line), lines[0] if lines else f"status {status}")
    return first_error if status else None


def _words(command: str) -> list[str]:
    whole = command if _PLACEHOLDER in command else f"{command} {_PLACEHOLDER}"
    if os.name == "nt":
        # This mode keeps the backslashes of a path, but its quotes too.
        return [word.replace('"', "") for word in shlex.split(whole, posix=False)]
    return shlex.split(whole)


def _mirror(folder: Path, scratch: Path, texts: Mapping[Path, bytes]) -> None:
    """Makes `scratch` look like `folder` with these texts. Everything else in it is a link."""
    opened = {each for path in texts for each in path.parents if each.is_relative_to(folder)}
    for each in sorted(opened):
        (scratch / each.relative_to(folder)).mkdir(exist_ok=True)
        for entry in set(each.iterdir()) - opened - texts.keys():
            (scratch / entry.relative_to(folder)).symlink_to(entry, entry.is_dir())
    for path, text in texts.items():
        (scratch / path.relative_to(folder)).write_bytes(text)


async def _run(arguments: Sequence[str], folder: Path, beside: Path) -> tuple[int | None, str]:
    """A copy must still find the headers that lie `beside` the original."""
    environment = {name: value for name, value in os.environ.items() if not name.endswith("LLM_API_KEY")}
    environment["CPATH"] = os.pathsep.join(filter(None, (str(beside), os.environ.get("CPATH"))))
    process = await asyncio.create_subprocess_exec(
        *arguments,
        cwd=folder,
        env=environment,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    try:
        output, _ = await process.communicate()
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    return process.returncode, output.decode(errors="replace")
