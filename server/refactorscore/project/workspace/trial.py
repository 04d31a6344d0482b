"""Saves edits on trial: they stay only if the user's own build or test command passes."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from refactorscore.errors import UndoneError, UsageError
from refactorscore.project.workspace.disk import write_together
from refactorscore.refactor.action import FileEdits
from refactorscore.text.files import write_atomically

_INTERRUPTS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_STANDARD_ERROR = 2
_SECONDS_TO_STOP = 2


def write_verified(files: Sequence[FileEdits], command: str, folder: Path | None = None) -> None:
    """Saves the files, and runs `command` through the shell in `folder`, or else the current one.

    If it fails, every file is restored and UndoneError is raised. An interrupt restores them too.
    """
    if not command.strip():
        raise UsageError("The command to verify with is empty")
    before = {path: _bytes_of(path) for path in (Path(file.path) for file in files)}
    written: dict[Path, bytes | None] = {}
    with _interrupts_handled_by(signal.default_int_handler):
        try:
            write_together(files)
            written = {path: _bytes_of(path) for path in before}
            status = _run(command, folder)
        except BaseException:
            for note in _restore(before, written):
                print(note, file=sys.stderr)
            raise
        if status:
            ending = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
            notes = _restore(before, written)
            raise UndoneError(" ".join((f"`{command}` {ending}, so the refactoring was undone.", *notes)))


def _run(command: str, folder: Path | None) -> int:
    """Its output goes to standard error, since standard output carries the diff or the JSON."""
    try:
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=_STANDARD_ERROR,
            start_new_session=True,
        )
    except OSError as error:
        raise UsageError(f"`{command}` cannot be run: {error.strerror}") from error
    try:
        return process.wait()
    except BaseException:
        _stop(process)
        raise


def _stop(process: subprocess.Popen[bytes]) -> None:
    """A compiler that outlived the command would go on to build from the edited files."""
    if sys.platform == "win32":
        process.kill()
        return
    with _interrupts_handled_by(signal.SIG_IGN):
        for request in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(process.pid, request)
                process.wait(_SECONDS_TO_STOP)


def _restore(before: Mapping[Path, bytes | None], written: Mapping[Path, bytes | None]) -> list[str]:
    """Returns what the user must be told. A file that was changed again meanwhile is first copied."""
    notes = []
    with _interrupts_handled_by(signal.SIG_IGN):
        for path, old in before.items():
            now = _bytes_of(path)
            if now is not None and now not in (old, written.get(path, now)):
                notes.append(f"{path} was changed meanwhile; that version is in {_set_aside(path, now)}.")
            try:
                if old is None:
                    path.unlink(missing_ok=True)
                elif now != old:
                    write_atomically(path, old)
            except OSError as error:
                copy = _set_aside(path, old or b"")
                notes.append(f"{path} cannot be restored ({error.strerror}); its old text is in {copy}.")
    return notes


def _bytes_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UsageError(f"{path}: cannot be read: {error.strerror}") from error


def _set_aside(path: Path, content: bytes) -> str:
    with tempfile.NamedTemporaryFile(prefix=f"{path.stem}.", suffix=path.suffix, delete=False) as copy:
        copy.write(content)
    return copy.name


@contextmanager
def _interrupts_handled_by(handler: signal._HANDLER) -> Iterator[None]:
    """Only the main thread gets signals. One that is ignored, as under `nohup`, stays ignored."""
    is_main = threading.current_thread() is threading.main_thread()
    handled = [each for each in _INTERRUPTS if is_main and signal.getsignal(each) != signal.SIG_IGN]
    previous = {each: signal.signal(each, handler) for each in handled}
    try:
        yield
    finally:
        for each, old in previous.items():
            signal.signal(each, old)
