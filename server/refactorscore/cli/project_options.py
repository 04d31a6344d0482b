"""What the commands that grade a project share."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from refactorscore.api.checks import open_checker
from refactorscore.cli.progress import progress_bar
from refactorscore.cli.worker_options import add_worker_arguments
from refactorscore.errors import UsageError
from refactorscore.project.roots import absolute
from refactorscore.project.run import Checker


def add_project_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", type=Path, default=Path(), metavar="PATH", help="a folder or file (default: .)"
    )
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write cached results")
    parser.add_argument("--model", metavar="DIR", help="use this model bundle")
    add_worker_arguments(parser)


def add_all_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="list tests and code graded A among the worst too")


def existing_path(arguments: argparse.Namespace) -> Path:
    """The PATH argument, made absolute."""
    if not arguments.path.exists():
        raise UsageError(f"{arguments.path}: no such file or folder")
    return absolute(arguments.path)


@contextmanager
def checker_for(
    arguments: argparse.Namespace, with_model: bool = True, line_scores: bool = True
) -> Iterator[Checker]:
    with (
        progress_bar() as progress,
        open_checker(
            model=arguments.model,
            use_model=with_model,
            use_cache=not arguments.no_cache,
            jobs=arguments.jobs,
            scheduler=arguments.scheduler,
            line_scores=line_scores,
            progress=progress,
        ) as checker,
    ):
        yield checker
