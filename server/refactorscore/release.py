"""Identifies the code that is running, so that results of other code are never mixed with its own."""

from __future__ import annotations

import hashlib
import re
from functools import cache
from pathlib import Path

import tree_sitter

_LIBRARY = re.compile(r"(?:chardet|tokenizers|tree_sitter(?:_c|_cpp|_java)?)-.*\.dist-info")


@cache
def code_digest() -> str:
    """A version number would not do: installs from git share one across many commits."""
    # The folders' names hold the versions. importlib.metadata would take a tenth of a cached run.
    installed = (path.name for path in Path(tree_sitter.__file__).parents[1].iterdir())
    digest = hashlib.sha256(" ".join(sorted(filter(_LIBRARY.fullmatch, installed))).encode())
    package = Path(__file__).parent
    fitted = (*package.glob("smells/*.json"), *package.glob("analysis/grading/*.json"))
    for path in sorted((*package.rglob("*.py"), *fitted), key=Path.as_posix):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()
