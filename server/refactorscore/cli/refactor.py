"""`refactorscore refactor`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.report import FileReport
from refactorscore.analysis.rules import REFACTOR_PRONE
from refactorscore.cli import refactor_llm
from refactorscore.cli.location import open_location
from refactorscore.errors import UsageError
from refactorscore.llm.plans import Proposal
from refactorscore.llm.settings import HOW_TO_SET_UP, LlmSettings, is_set_up
from refactorscore.model.bundle import load_bundle
from refactorscore.project.cache import open_cache
from refactorscore.project.checking import scorer_for
from refactorscore.project.discovery import root_of
from refactorscore.project.disk_workspace import DiskWorkspace, unified_diff, write_together
from refactorscore.project.formats.text import printable
from refactorscore.project.indexing import project_index
from refactorscore.project.roots import absolute
from refactorscore.project.user import bundle_folder
from refactorscore.refactor.action import Action, FileEdits, Refusal, RefusedError
from refactorscore.refactor.catalog import actions_for, plan
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from refactorscore.syntax.parse import parse
from refactorscore.syntax.statements import snap_to_statements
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
    if arguments.review and arguments.write:
        raise UsageError("--review has nothing to --write")
    if arguments.llm and not is_set_up(LlmSettings()):
        raise UsageError(HOW_TO_SET_UP)
    path, parsed, number = open_location(arguments.location)
    if number > parsed.snapshot.line_count:
        raise UsageError(f"{path} has no line {number}: it ends at line {parsed.snapshot.line_count}")
    root, line = root_of(path), parsed.snapshot.line_span(number - 1)
    function = next(
        (each for each in reversed(parsed.functions) if each.span.overlaps(line)),
        parsed.function_at(line.start),
    )
    offset = max(line.start, function.span.start if function else 0)
    if arguments.review:
        refactor_llm.print_review(path, parsed, offset)
        return 0
    workspace = DiskWorkspace(project_index(root, open_cache())).around(str(absolute(path)), parsed)
    scorer = scorer_for(load_bundle(bundle_folder(arguments.model)))
    before = analyse(parsed, root.settings_for(path), scorer, workspace.index)
    if arguments.llm:
        best = refactor_llm.propose(before, offset, workspace, root.folder)
    elif not (best := _first_that_builds(_candidates(before, line, function, workspace))):
        reason = _why_none(before, line, function, workspace)
        print(printable(f"No refactoring at {arguments.location}. {reason}."), file=sys.stderr)
    if best is None:
        return 0
    changed = next((each.after for each in best.files if each.path == workspace.path), parsed.snapshot)
    after = analyse(parse(changed, parsed.language, parsed), before.settings, scorer, workspace.index)
    is_held_back = not best.is_verified and not (arguments.write and arguments.allow_unverified)
    if arguments.write and not is_held_back:
        write_together(best.files)
    print(printable(best.title), *_grades(before, after, function), "", sep="\n")
    _print_diff(best.files)
    if is_held_back:
        print(_UNVERIFIED, file=sys.stderr)
    return int(arguments.write and is_held_back)


def _candidates(
    report: FileReport, line: Span, function: Function | None, workspace: DiskWorkspace
) -> Iterator[Action]:
    """Fixes for the findings on the line, then for those of its function, then any extraction from there."""
    name = function.name_span if function else None
    places = [(each.rule, each.span) for each in report.findings if each.span.overlaps(line)]
    places += [
        (each.rule, each.span)
        for each in report.findings
        if each.span == name and not each.span.overlaps(line)
    ]
    if function is not None:
        places += [(REFACTOR_PRONE.id, Span(max(line.start, function.span.start), line.end))]
        places += [(REFACTOR_PRONE.id, function.span)]
    scores = report.scores.extract.tolist() if report.scores else None
    for rule, span in places:
        yield from actions_for(report.parsed, rule, span, scores, workspace)


def _first_that_builds(actions: Iterator[Action]) -> Proposal | None:
    for action in actions:
        try:
            return Proposal.of(action, action.default_name)
        except RefusedError:
            continue
    return None


def _why_none(report: FileReport, line: Span, function: Function | None, workspace: DiskWorkspace) -> str:
    if function is None:
        return "The line is in no function, and has no finding that a refactoring fixes"
    inside = Span(function.body.start_byte + 1, function.body.end_byte - 1)
    selection = snap_to_statements(report.parsed, line if inside.contains(line) else inside)
    offer = plan(report.parsed, EXTRACT_FUNCTION, selection, workspace)
    return (
        offer.reason
        if isinstance(offer, Refusal)
        else f"No part of `{function.name}` is worth a function of its own"
    )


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
