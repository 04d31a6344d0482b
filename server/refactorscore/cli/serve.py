"""`refactorscore serve`."""

from __future__ import annotations

import argparse
import importlib
import logging
import os
import sys
from contextlib import suppress
from functools import partial

from refactorscore.collector import collector_paused


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="accepted for editors that pass it; always on")


def run(arguments: argparse.Namespace) -> int:
    if sys.stdin.isatty():
        print("Waiting for an editor's LSP messages. To grade files here, use `check`.", file=sys.stderr)
    # The protocol keeps a private copy of stdout. All else, native code too, writes to stderr.
    protocol_output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    # pygls logs whole messages, which hold the user's code and keys.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)

    with collector_paused():
        _import_protocol_types()
        from refactorscore.lsp.server import serve

    if sys.platform == "win32":
        # Loading NumPy hangs there while another thread waits on stdin, so it must come first.
        with suppress(ImportError):
            importlib.import_module("refactorscore.model.scorer")
    serve(sys.stdin.buffer, protocol_output)


def _import_protocol_types() -> None:
    """Compiling a `__repr__` for each of their 550 classes would take a tenth of the server's start."""
    import attrs

    define = attrs.define
    attrs.define = partial(define, repr=False)
    try:
        importlib.import_module("lsprotocol.types")
    finally:
        attrs.define = define
