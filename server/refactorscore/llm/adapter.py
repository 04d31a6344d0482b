"""The note beside a PEFT adapter that says what it was trained to answer."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from refactorscore.llm.backend import LlmError, Style, Task

FORMAT_VERSION = 1
MANIFEST = "refactorscore.json"
SHIPPED_ADAPTER = Path(__file__).with_name("naming_adapter")


@dataclass(frozen=True)
class AdapterManifest:
    task: Task
    style: Style
    base: str
    training: Mapping[str, Any] = field(default_factory=dict)
    version: int = FORMAT_VERSION


def read_manifest(folder: Path) -> AdapterManifest | None:
    """None for an adapter from elsewhere."""
    path = folder / MANIFEST
    if not path.is_file():
        return None
    try:
        stated = json.loads(path.read_bytes())
        if stated["version"] != FORMAT_VERSION:
            raise LlmError(
                f"{path} has format version {stated['version']}; this release reads {FORMAT_VERSION}."
            )
        return msgspec.convert(stated, AdapterManifest)
    except (OSError, ValueError, LookupError, TypeError, msgspec.ValidationError) as error:
        raise LlmError(f"{path} is damaged ({error}).") from error
