"""`refactorscore history`."""

from __future__ import annotations

import argparse
import sys

from refactorscore.cli.options import add_project_arguments, checker_for, existing_path, positive
from refactorscore.errors import UsageError
from refactorscore.git.process import repository_of
from refactorscore.project.history.formats import render_json, render_text
from refactorscore.project.history.points import Interval, choose_points
from refactorscore.project.history.trend import grade_points

_FORMATS = {"text": render_text, "json": render_json}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--every",
        choices=[each.value for each in Interval],
        default="year",
        help="where the points lie (default: year)",
    )
    parser.add_argument("--last", type=positive, default=0, metavar="N", help="only the latest N points")
    parser.add_argument("--ref", default="HEAD", help="follow this branch, tag or commit (default: HEAD)")
    parser.add_argument("--format", choices=_FORMATS, default="text", help="what to print (default: text)")
    add_project_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    path = existing_path(arguments)
    repository = repository_of(path)
    if repository is None:
        raise UsageError(f"{path} is not in a git repository, so it has no history")
    points = choose_points(repository, Interval(arguments.every), arguments.ref)[-arguments.last :]
    with checker_for(arguments) as checker:
        graded = grade_points(repository, path, points, checker)
    sys.stdout.write(_FORMATS[arguments.format](graded))
    return 0
