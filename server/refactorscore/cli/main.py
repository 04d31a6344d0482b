"""The `refactorscore` command."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence

from refactorscore.cli.dispatch import dispatch

_COMMANDS = {
    "check": "grade files and list their findings",
    "review": "say what a change did to the code, and fail on real decay",
    "refactor": "list the refactorings at a place, or make one",
    "hotspots": "list the functions that are most worth refactoring first",
    "report": "write a project's grades and hotspots as one HTML file",
    "history": "grade a repository at points in its past",
    "similar": "show past refactorings of code like that at a line",
    "rule": "list the rules, or explain one",
    "doctor": "show the model, provider and settings in use",
    "mcp": "run the MCP server for coding agents on stdin and stdout",
    "serve": "run the language server on stdin and stdout",
}


def main(argv: Sequence[str] | None = None) -> int:
    # NumPy's thread pool would only cost start-up time: the arrays here are small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    commands = {name: (summary, f"refactorscore.cli.{name}") for name, summary in _COMMANDS.items()}
    summary = "Shows which C, C++ and Java code will need refactoring, and fixes it safely."
    return dispatch("refactorscore", summary, commands, sys.argv[1:] if argv is None else argv)
