"""`refactorscore report`."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from refactorscore.cli.options import (
    add_all_argument,
    add_project_arguments,
    checker_for,
    existing_path,
    tell,
)
from refactorscore.errors import UsageError
from refactorscore.project.formats.text import headline, printable
from refactorscore.project.gates.conditions import CheckResult
from refactorscore.project.hotspots.survey import survey
from refactorscore.project.html.page import render_page
from refactorscore.project.html.trend import Trend, recent_trend
from refactorscore.syntax.languages import language_of_name
from refactorscore.text.files import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("refactorscore-report.html"),
        metavar="FILE",
        help="where to write it (default: %(default)s)",
    )
    parser.add_argument(
        "--no-trend", action="store_true", help="do not grade the past, which takes the longest"
    )
    parser.add_argument("--no-source", action="store_true", help="leave the source text out of the page")
    add_all_argument(parser)
    add_project_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    path, output = existing_path(arguments), arguments.output
    _reject_bad_output(output)
    with checker_for(arguments) as checker:
        found = survey(arguments.path, checker, arguments.all)
        trend = Trend((), "Left out with --no-trend.") if arguments.no_trend else recent_trend(path, checker)
        page = render_page(found, trend, with_source=not arguments.no_source, progress=checker.progress)
    write_atomically(output, page)
    for skipped in found.result.skipped:
        tell(f"Skipped {skipped.name}: {skipped.reason}")
    print(headline(CheckResult(found.result)))
    print(printable(f"Wrote {output} ({len(page) / 1e6:.1f} MB)"))
    return 0


def _reject_bad_output(output: Path) -> None:
    """Before the work, not minutes later."""
    folder = output.resolve().parent
    if output.exists() and not output.is_file():
        raise UsageError(f"cannot write {output}: it is not a regular file")
    if language_of_name(output):
        raise UsageError(f"will not write the report to {output}, which is named like a source file")
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise UsageError(f"cannot write {output}: {folder} is not a folder that can be written to")
