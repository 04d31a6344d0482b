"""Keeps the LLM's back end between commands, since a local model takes long to load."""

from __future__ import annotations

import asyncio

from refactorscore.llm.backend import Backend
from refactorscore.llm.pipeline import open_backend
from refactorscore.llm.settings import LlmSettings
from refactorscore.lsp.client import Client

_SECONDS_BEFORE_UNLOADING = 900


class KeptBackend:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._kept: tuple[LlmSettings, Backend] | None = None
        self._unloading: asyncio.TimerHandle | None = None

    def current(self, stated: LlmSettings) -> tuple[LlmSettings, Backend]:
        """Raises UsageError."""
        settings = stated.with_environment()
        if self._kept is None or self._kept[0] != settings:
            self.release()
            self._kept = settings, open_backend(settings)
        if self._unloading:
            self._unloading.cancel()
        self._unloading = asyncio.get_running_loop().call_later(_SECONDS_BEFORE_UNLOADING, self.release)
        return self._kept

    def release(self) -> None:
        if self._kept:
            self._client.spawn(self._kept[1].close())
        self._kept = None
