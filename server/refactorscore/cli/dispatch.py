"""Runs one subcommand, importing only that one."""

from __future__ import annotations

import argparse
import importlib
import io
import os
import sys
from collections.abc import Mapping, Sequence

from refactorscore import __version__
from refactorscore.collector import collector_paused
from refactorscore.errors import UndoneError, UsageError

_INTERRUPTED = 130
_BROKEN_PIPE = 141


def dispatch(program: str, summary: str, commands: Mapping[str, tuple[str, str]], argv: Sequence[str]) -> int:
    """`commands` maps a name to its help and to a module with `add_arguments` and `run`."""
    try:
        return _dispatch(program, summary, commands, argv)
    except KeyboardInterrupt:
        # Importing the command takes long enough to be interrupted too.
        return _INTERRUPTED


def _dispatch(
    program: str, summary: str, commands: Mapping[str, tuple[str, str]], argv: Sequence[str]
) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file name or a message must not crash a console that cannot show it.
            stream.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(prog=program, description=summary)
    parser.add_argument("--version", action="version", version=f"{program} {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (help_text, module_name) in commands.items():
        subparser = subparsers.add_parser(name, help=help_text, description=help_text, allow_abbrev=False)
        if argv and argv[0] == name:
            with collector_paused():
                module = importlib.import_module(module_name)
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    if not argv:
        parser.exit(2, parser.format_help())
    arguments = parser.parse_args(argv)
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes stdout once more on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except (UndoneError, UsageError, OSError) as error:
        print(f"{program}: {error}", file=sys.stderr)
        return 1 if isinstance(error, UndoneError) else 2
    return status
