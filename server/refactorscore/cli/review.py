"""`refactorscore review`."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Callable
from pathlib import Path

from refactorscore.api.reviews import review
from refactorscore.cli.options import add_worker_arguments, checker_for, hook_range, tell, wants_colour
from refactorscore.errors import UsageError
from refactorscore.project.formats.common import as_json
from refactorscore.project.formats.host_reports import report_of_review
from refactorscore.project.formats.hosts import gap_message, render_github, render_gitlab
from refactorscore.project.formats.review_json import review_document
from refactorscore.project.formats.review_text import render_review_markdown, render_review_text
from refactorscore.project.formats.sarif import render_sarif
from refactorscore.project.formats.text import printable
from refactorscore.project.results import Detail
from refactorscore.project.review.results import Review

_FORMATS: dict[str, Callable[[Review], str]] = {
    "text": lambda result: render_review_text(result, wants_colour()),
    "markdown": render_review_markdown,
    "json": lambda result: as_json(review_document(result)),
    "sarif": lambda result: render_sarif(report_of_review(result)),
    "github": lambda result: render_github(report_of_review(result)),
    "gitlab": lambda result: render_gitlab(report_of_review(result)),
}
_RANGE = re.compile(r"(.*?[^./])\.\.\.?((?:[^./].*)?)")
"""Git's `A..B` or `A...B`, but not a path such as `src/../lib`."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "ref",
        nargs="?",
        default="HEAD",
        metavar="REF",
        help="review what changed since HEAD left this, or a range A..B (default: HEAD)",
    )
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="only these files and folders (default: the whole checkout)",
    )
    parser.add_argument("--to", metavar="COMMIT", help="review this commit in place of the work tree")
    parser.add_argument("--format", choices=_FORMATS, default="text", help="what to print (default: text)")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write cached results")
    parser.add_argument("--model", metavar="DIR", help="use this model bundle")
    add_worker_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    ends = _RANGE.fullmatch(arguments.ref)
    ref, until = (ends[1], ends[2] or "HEAD") if ends else hook_range(arguments.ref)
    try:
        with checker_for(arguments, detail=Detail.GRADES) as checker:
            result = review(arguments.paths, checker, ref, until=arguments.to or until)
    except UsageError as error:
        # A message can quote a name or a line that the repository chose.
        raise UsageError(printable(str(error))) from error
    sys.stdout.write(_FORMATS[arguments.format](result))
    if arguments.format in ("sarif", "gitlab"):
        for line in (*map(gap_message, result.not_analysed), result.summary):
            tell(line)
    return 0 if result.passed else 1
