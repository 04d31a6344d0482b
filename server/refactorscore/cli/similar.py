"""`refactorscore similar`."""

from __future__ import annotations

import argparse
import sys

from refactorscore.analysis.analyse import analyse
from refactorscore.cli.location import open_location
from refactorscore.cli.progress import progress_bar
from refactorscore.cli.worker_options import positive
from refactorscore.model.bundle import load_bundle
from refactorscore.project.checking import scorer_for
from refactorscore.project.discovery import root_of
from refactorscore.project.roots import absolute
from refactorscore.project.similar.formats import render_json, render_text
from refactorscore.project.similar.search import DEFAULT_MATCHES, find_similar
from refactorscore.project.sources import shown_path
from refactorscore.project.user import bundle_folder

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
    path, parsed, line = open_location(arguments.location)
    scorer = scorer_for(load_bundle(bundle_folder(arguments.model)))
    report = analyse(parsed, root_of(path).settings_for(path), scorer)
    with progress_bar() as progress:
        answer = find_similar(absolute(path), report, line - 1, arguments.top, progress)
    sys.stdout.write(_FORMATS[arguments.format](shown_path(path), answer))
    return 0
