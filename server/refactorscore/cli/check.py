"""`refactorscore check`."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from refactorscore.analysis.grading.grade import GRADES
from refactorscore.api.checks import check, write_baseline
from refactorscore.cli.options import (
    add_all_argument,
    add_worker_arguments,
    checker_for,
    hook_range,
    tell,
    wants_colour,
)
from refactorscore.errors import UsageError
from refactorscore.project.checker import Checker
from refactorscore.project.formats.host_reports import report_of_check
from refactorscore.project.formats.hosts import render_github, render_gitlab
from refactorscore.project.formats.json_format import render_json
from refactorscore.project.formats.sarif import render_sarif
from refactorscore.project.formats.text import printable, render_text
from refactorscore.project.gates.baseline import check_destination
from refactorscore.project.gates.conditions import CheckResult
from refactorscore.project.paths import shown_path
from refactorscore.project.results import Detail, ProjectResult
from refactorscore.project.user import cache_folder
from refactorscore.project.workspace.sources import CANNOT_READ
from refactorscore.text.plurals import counted

_FORMATS: dict[str, Callable[[CheckResult], str]] = {
    "text": lambda outcome: render_text(outcome, wants_colour()),
    "json": render_json,
    "sarif": lambda outcome: render_sarif(report_of_check(outcome)),
    "github": lambda outcome: render_github(report_of_check(outcome)),
    "gitlab": lambda outcome: render_gitlab(report_of_check(outcome)),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", type=Path, default=[Path()], metavar="PATH", help="files and folders (default: .)"
    )
    parser.add_argument("--format", choices=_FORMATS, default="text", help="what to print (default: text)")
    parser.add_argument(
        "--line-scores", action="store_true", help="add the model's score of each line to the JSON"
    )
    add_all_argument(parser)
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write cached results")
    model = parser.add_mutually_exclusive_group()
    model.add_argument("--model", metavar="DIR", help="use this model bundle")
    model.add_argument("--no-model", action="store_true", help="find smells only, and grade nothing")
    add_worker_arguments(parser)
    gates = parser.add_argument_group("gates", "The exit status is 1 if one fails.")
    gates.add_argument(
        "--fail-under",
        type=str.upper,
        choices=list(GRADES),
        metavar="GRADE",
        help="fail if the grade is worse than this (A, B, C, D or F)",
    )
    gates.add_argument(
        "--diff",
        metavar="REF",
        help="check the files changed since this git ref; fail on new or worsened findings",
    )
    gates.add_argument(
        "--baseline",
        type=Path,
        metavar="FILE",
        help="fail on findings that are new or worse than this file's",
    )
    gates.add_argument(
        "--write-baseline", type=Path, metavar="FILE", help="accept all of today's findings into this file"
    )


def run(arguments: argparse.Namespace) -> int:
    try:
        return _run(arguments)
    except UsageError as error:
        # A message can quote a name or a line that the repository chose.
        raise UsageError(printable(str(error))) from error


def _run(arguments: argparse.Namespace) -> int:
    _reject_bad_usage(arguments)
    with checker_for(arguments, not arguments.no_model, _detail(arguments)) as checker:
        if checker.cache.folder is None and not arguments.no_cache:
            tell(f"The cache {cache_folder()} is not used, because it may have come with a checkout.")
        outcome = replace(_check(arguments, checker), lists_all=arguments.all)
    sys.stdout.write(_FORMATS[arguments.format](outcome))
    if arguments.format in ("sarif", "gitlab"):
        _tell_what_the_log_would_miss(outcome)
    _reject_unreadable_input(arguments.paths, outcome.result)
    return 0 if outcome.passed else 1


def _detail(arguments: argparse.Namespace) -> Detail:
    if arguments.line_scores:
        return Detail.LINE_SCORES
    return Detail.PAPER_SCORES if arguments.format == "json" else Detail.GRADES


def _reject_bad_usage(arguments: argparse.Namespace) -> None:
    if arguments.no_model and (arguments.fail_under or arguments.line_scores):
        raise UsageError("--fail-under and --line-scores need the model, so they cannot go with --no-model")
    if arguments.line_scores and arguments.format != "json":
        raise UsageError("--line-scores needs --format json")
    if arguments.write_baseline and arguments.diff is not None:
        raise UsageError(
            "a baseline must cover unchanged files too, so --write-baseline cannot go with --diff"
        )
    if arguments.write_baseline:
        check_destination(arguments.write_baseline)


def _check(arguments: argparse.Namespace, checker: Checker) -> CheckResult:
    paths, gates = arguments.paths, {"fail_under": arguments.fail_under, "baseline": arguments.baseline}
    since, until = hook_range(arguments.diff) if arguments.diff is not None else (None, None)
    outcome = check(paths, checker, since=since, until=until, **gates)
    if arguments.write_baseline and outcome.passed:
        _reject_unreadable_input(paths, outcome.result)
        count = write_baseline(arguments.write_baseline, paths, checker, outcome)
        tell(f"Wrote {counted(count, 'finding')} to {arguments.write_baseline}")
    return outcome


def _tell_what_the_log_would_miss(outcome: CheckResult) -> None:
    for skipped in outcome.result.skipped:
        tell(f"Skipped {skipped.name}: {skipped.reason}")
    for gate in outcome.gates:
        if not gate.passed:
            tell(f"Gate failed: {gate.message}")


def _reject_unreadable_input(paths: list[Path], result: ProjectResult) -> None:
    """One unreadable file among others is only skipped."""
    unreadable = {each.name: each.reason for each in result.skipped if each.reason.startswith(CANNOT_READ)}
    names = [shown_path(os.path.normpath(path)) for path in paths]
    if all(name in unreadable for name in names):
        raise UsageError(f"{names[0]}: {unreadable[names[0]]}")
