"""Shows a diff as a file, which is plain text in every editor."""

from __future__ import annotations

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from refactorscore.lsp.client import Client
from refactorscore.project.user import cache_folder
from refactorscore.text.files import write_atomically

_SECONDS_TO_KEEP = 24 * 3600


def save_diff(label: str, text: str) -> Path | None:
    """It is named by its content, so an open tab never goes stale."""
    with suppress(OSError):
        folder = (cache_folder() / "diffs").absolute()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for old in folder.glob("*.diff"):
            if time.time() - old.stat().st_mtime > _SECONDS_TO_KEEP:
                old.unlink()
        path = folder / f"{label}-{hashlib.sha256(text.encode()).hexdigest()[:8]}.diff"
        write_atomically(path, text.encode())
        return path
    return None


async def open_file(client: Client, path: Path) -> bool:
    if client.can.shows_documents:
        with suppress(TimeoutError, JsonRpcException):
            shown = await client.ask(
                types.WINDOW_SHOW_DOCUMENT, types.ShowDocumentParams(path.as_uri(), take_focus=True)
            )
            return bool(shown and shown.success)
    return False
