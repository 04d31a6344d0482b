"""`refactorscore refactor`."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from refactorscore.api.choosing import RefusedRequestError, Target, choose, kind_named, listing, target_at
from refactorscore.api.describing import describe, describe_clean_up
from refactorscore.api.files import SavedFile
from refactorscore.api.refactorings import Proposal, apply, function_on
from refactorscore.api.results import Change, Refused
from refactorscore.cli import refactor_clean, refactor_llm
from refactorscore.cli.location import open_location
from refactorscore.cli.options import tell
from refactorscore.cli.refactor_output import OUTPUTS, Output
from refactorscore.errors import UndoneError, UsageError
from refactorscore.llm.settings import HOW_TO_SET_UP, LlmSettings, is_set_up

_UNVERIFIED = (
    "This is the LLM's own code, and it may behave differently, so it was not written. "
    "Read the diff and apply it with `patch -p1`, or pass --write --allow-unverified."
)
_NEEDS = {"review": "llm", "allow_unverified": "llm", "verify": "write", "rename": "clean"}
_EXCLUDES = {
    "review": ("write",),
    "list": ("write", "name", "llm"),
    "llm": ("kind", "name", "select"),
    "clean": ("list", "kind", "name", "select", "review", "allow_unverified"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "location",
        metavar="FILE:PLACE",
        help="LINE, of a finding or a function; whole lines as FIRST-LAST; "
        "or a selection as LINE:COLUMN-LINE:COLUMN, from 1 and with the end exclusive",
    )
    parser.add_argument("--list", action="store_true", help="list every refactoring there, and each refusal")
    parser.add_argument("--kind", help="the refactoring to make, such as extract-function")
    parser.add_argument("--name", help="the name of the new function, variable or class")
    parser.add_argument("--select", metavar="CODE", help="select this name or expression within the place")
    refactor_clean.add_arguments(parser)
    parser.add_argument("--write", action="store_true", help="change the files, as well as printing the diff")
    parser.add_argument(
        "--verify",
        metavar="COMMAND",
        help="with --write, run this build or test command, and restore every file if it fails",
    )
    parser.add_argument("--format", choices=OUTPUTS, default="text", help="what to print (default: text)")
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
    _check_flags(arguments)
    kind = kind_named(arguments.kind)
    file, place = open_location(arguments.location, arguments.model)
    target = target_at(file, place, arguments.select)
    output = OUTPUTS[arguments.format](file.path, arguments.location)
    if arguments.list:
        output.listing(listing(file, target, kind))
        return 0
    if arguments.review:
        output.opinions(refactor_llm.review(file.parsed, _llm_offset(file, target)))
        return 0
    if arguments.clean:
        clean_up = refactor_clean.plan(file, place, arguments)
        if isinstance(clean_up, Refused):
            output.refusal(clean_up)
            return 1
        return _finish(arguments, clean_up.proposal, describe_clean_up(file, clean_up, Path.cwd()), output)
    try:
        if arguments.llm:
            proposal = refactor_llm.propose(file, _llm_offset(file, target))
        else:
            proposal = choose(file, target, kind, arguments.name)
    except RefusedRequestError as error:
        output.refusal(error.refused)
        return int(target.is_selection or kind is not None or arguments.name is not None)
    if isinstance(proposal, Refused):
        output.refusal(proposal)
        return 0
    return _finish(arguments, proposal, describe(file, proposal, Path.cwd()), output)


def _finish(arguments: argparse.Namespace, proposal: Proposal, change: Change, output: Output) -> int:
    is_held_back = not proposal.is_verified and not (arguments.write and arguments.allow_unverified)
    if arguments.write and not is_held_back:
        try:
            apply(proposal, arguments.verify)
        except UndoneError as error:
            output.undone(str(error))
            return 1
        change = replace(change, written=True)
    output.change(change)
    if is_held_back:
        tell(_UNVERIFIED)
    return int(arguments.write and is_held_back)


def _check_flags(arguments: argparse.Namespace) -> None:
    given = [name for name, value in vars(arguments).items() if value not in (None, False)]
    for name in given:
        if name in _NEEDS and _NEEDS[name] not in given:
            raise UsageError(f"{_flag(name)} needs {_flag(_NEEDS[name])}")
        for other in _EXCLUDES.get(name, ()):
            if other in given:
                raise UsageError(f"{_flag(name)} cannot be used with {_flag(other)}")
    if arguments.llm and not is_set_up(LlmSettings()):
        raise UsageError(HOW_TO_SET_UP)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _llm_offset(file: SavedFile, target: Target) -> int:
    if target.is_selection:
        raise UsageError("--llm works on a whole function or class, so give it one line and no range")
    function = function_on(file.parsed, target.span)
    return max(target.span.start, function.span.start if function else 0)
