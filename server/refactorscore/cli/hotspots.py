"""`refactorscore hotspots`."""

from __future__ import annotations

import argparse
import sys

from refactorscore.cli.options import (
    add_all_argument,
    add_project_arguments,
    checker_for,
    positive,
)
from refactorscore.project.hotspots.formats import render_json, render_text
from refactorscore.project.hotspots.survey import survey

_FORMATS = {"text": render_text, "json": render_json}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--top",
        type=positive,
        default=20,
        metavar="N",
        help="functions to list (default: %(default)s)",
    )
    parser.add_argument("--format", choices=_FORMATS, default="text", help="what to print (default: text)")
    add_all_argument(parser)
    add_project_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    with checker_for(arguments) as checker:
        found = survey(arguments.path, checker, arguments.all)
    sys.stdout.write(_FORMATS[arguments.format](found, arguments.top))
    return 0
