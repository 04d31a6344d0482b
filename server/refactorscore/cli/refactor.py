"""`refactorscore refactor`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from refactorscore.analysis.report import FileReport
from refactorscore.api.files import SavedFile
from refactorscore.api.refactorings import Proposal, apply, best_refactoring, function_on
from refactorscore.cli import refactor_llm
from refactorscore.cli.location import open_location
from refactorscore.cli.options import tell
from refactorscore.errors import UsageError
from refactorscore.llm.settings import HOW_TO_SET_UP, LlmSettings, is_set_up
from refactorscore.project.formats.text import printable
from refactorscore.project.workspace.disk import unified_diff
from refactorscore.refactor.action import FileEdits, RefusedError
from refactorscore.syntax.units import Function
from refactorscore.text.snapshot import Span

_UNVERIFIED = (
    "This is the LLM's own code, and it may behave differently, so it was not written. "
    "Read the diff and apply it with `patch -p1`, or pass --write --allow-unverified."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "location", metavar="FILE:LINE", help="the line of a finding, or any line of a function"
    )
    parser.add_argument("--write", action="store_true", help="change the files, as well as printing the diff")
    parser.add_argument(
        "--verify",
        metavar="COMMAND",
        help="with --write, run this build or test command, and restore every file if it fails",
    )
    parser.add_argument("--model", metavar="DIR", help="use this model bundle")
    llm = parser.add_argument_group("the LLM, which REFACTORSCORE_LLM_URL sets up")
    llm.add_argument("--llm", action="store_true", help="send it the function or class, and check its answer")
    llm.add_argument("--review", action="store_true", help="with --llm, only list the smells that it sees")
    llm.add_argument(
        "--allow-unverified",
        action="store_true",
        help="with --llm --write, also write the LLM's own code, which may behave differently",
    )


def run(arguments: argparse.Namespace) -> int:
    if (arguments.review or arguments.allow_unverified) and not arguments.llm:
        raise UsageError("--review and --allow-unverified need --llm")
    if arguments.verify is not None and not arguments.write:
        raise UsageError("--verify needs --write")
    if arguments.review and arguments.write:
        raise UsageError("--review has nothing to --write")
    if arguments.llm and not is_set_up(LlmSettings()):
        raise UsageError(HOW_TO_SET_UP)
    file, number = open_location(arguments.location, arguments.model)
    line = file.line(number)
    function = function_on(file.parsed, line)
    offset = max(line.start, function.span.start if function else 0)
    if arguments.review:
        refactor_llm.print_review(file.path, file.parsed, offset)
        return 0
    best = refactor_llm.propose(file, offset) if arguments.llm else _best(file, line, arguments.location)
    if best is None:
        return 0
    before, after = file.report, file.report_after(best)
    is_held_back = not best.is_verified and not (arguments.write and arguments.allow_unverified)
    if arguments.write and not is_held_back:
        apply(best, arguments.verify)
    print(printable(best.title), *_grades(before, after, function), "", sep="\n")
    _print_diff(best.files)
    if is_held_back:
        print(_UNVERIFIED, file=sys.stderr)
    return int(arguments.write and is_held_back)


def _best(file: SavedFile, line: Span, location: str) -> Proposal | None:
    try:
        return best_refactoring(file.report, line, file.workspace)
    except RefusedError as reason:
        tell(f"No refactoring at {location}. {reason}.")
        return None


def _grades(before: FileReport, after: FileReport, function: Function | None) -> Iterator[str]:
    if function is not None:
        namesakes = [
            [each for each in report.parsed.functions if each.qualified_name == function.qualified_name]
            for report in (before, after)
        ]
        # A function that was renamed, or moved to another class, has no successor.
        if len(namesakes[0]) == len(namesakes[1]):
            successor = namesakes[1][namesakes[0].index(function)]
            grades = (before.grade_of(function), after.grade_of(successor))
            yield printable(
                f"{function.name}: grade {' -> '.join(str(each or 'not analysed') for each in grades)}"
            )
    yield f"File: grade {' -> '.join(str(each.grade or 'none') for each in (before, after))}"


def _print_diff(files: Sequence[FileEdits]) -> None:
    diff = "".join(unified_diff(file, Path.cwd()) for file in files)
    if sys.stdout.isatty():
        print(
            "\n".join(printable(line.expandtabs()) for line in diff.replace("\r\n", "\n").split("\n")), end=""
        )
    else:
        # As bytes, so that `patch` gets the file's own line ends on every system.
        sys.stdout.flush()
        sys.stdout.buffer.write(diff.encode())
