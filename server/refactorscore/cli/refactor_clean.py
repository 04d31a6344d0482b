"""`refactorscore refactor --clean`."""

from __future__ import annotations

import argparse

from refactorscore.api.cleanup import CleanUp, clean_up_saved
from refactorscore.api.files import SavedFile
from refactorscore.api.results import Refused
from refactorscore.cli.options import progress_bar
from refactorscore.cli.refactor_llm import run_with_llm
from refactorscore.errors import UsageError
from refactorscore.llm.helper_names import with_llm_names
from refactorscore.refactor.action import RefusedError
from refactorscore.text.places import Place


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--clean",
        action="store_true",
        help="take the whole function apart; with --llm, that names the helpers",
    )
    parser.add_argument(
        "--rename",
        action="append",
        type=_old_and_new,
        metavar="OLD=NEW",
        help="with --clean, give a helper another name; it can be repeated",
    )


def plan(file: SavedFile, place: Place, arguments: argparse.Namespace) -> CleanUp | Refused:
    if place.is_range:
        raise UsageError("--clean works on a whole function, so give it one line and no range")
    try:
        with progress_bar() as progress:
            clean_up = clean_up_saved(file, place.line, progress)
    except RefusedError as reason:
        return Refused(None, str(reason))
    if not clean_up.steps:
        return Refused(None, ". ".join(map(str, clean_up.obstacles)))
    names = dict(arguments.rename or ())
    try:
        renamed = clean_up.renamed(names) if names else clean_up
    except RefusedError as reason:
        raise UsageError(f"--rename: {reason}") from None
    if not arguments.llm:
        return renamed
    return run_with_llm(lambda pipeline: with_llm_names(pipeline, renamed, keep=names.values()))


def _old_and_new(text: str) -> tuple[str, str]:
    old, _, new = text.partition("=")
    if not (old and new):
        raise argparse.ArgumentTypeError(f"{text!r} is not OLD=NEW")
    return old, new
