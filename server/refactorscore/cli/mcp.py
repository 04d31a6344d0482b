"""`refactorscore mcp`."""

from __future__ import annotations

import argparse
import importlib
import os
from importlib.util import find_spec
from pathlib import Path

from refactorscore.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path(),
        metavar="FOLDER",
        help="the workspace, outside which nothing is changed (default: .)",
    )


def run(arguments: argparse.Namespace) -> int:
    if not find_spec("mcp") or not find_spec("mcp.server.mcpserver"):
        raise UsageError(
            "the MCP server needs version 2 of the mcp package: install refactorscore's [mcp] extra"
        )
    if not arguments.folder.is_dir():
        raise UsageError(f"{arguments.folder}: no such folder")
    os.chdir(arguments.folder)
    # On Windows, loading NumPy hangs while another thread waits on stdin, so it must come first.
    importlib.import_module("refactorscore.model.scorer")
    from refactorscore.mcp.server import serve

    serve(Path.cwd())
    return 0
