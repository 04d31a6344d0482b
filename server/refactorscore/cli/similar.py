"""`refactorscore similar`."""

from __future__ import annotations

import argparse
import sys

from refactorscore.cli.location import open_location
from refactorscore.cli.options import positive, progress_bar
from refactorscore.project.paths import absolute, shown_path
from refactorscore.project.similar.formats import render_json, render_text
from refactorscore.project.similar.search import DEFAULT_MATCHES, find_similar

_FORMATS = {"text": render_text, "json": render_json}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "location", metavar="FILE:LINE", help="a line of the flagged span, statement or function"
    )
    parser.add_argument(
        "--top",
        type=positive,
        default=DEFAULT_MATCHES,
        metavar="N",
        help="commits to show (default: %(default)s)",
    )
    parser.add_argument("--format", choices=_FORMATS, default="text", help="what to print (default: text)")
    parser.add_argument("--model", metavar="DIR", help="use this model bundle")


def run(arguments: argparse.Namespace) -> int:
    file, place = open_location(arguments.location, arguments.model)
    path, report = file.path, file.report_alone()
    with progress_bar() as progress:
        answer = find_similar(absolute(path), report, place.line - 1, arguments.top, progress)
    sys.stdout.write(_FORMATS[arguments.format](shown_path(path), answer))
    return 0
