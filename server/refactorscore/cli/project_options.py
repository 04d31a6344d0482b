"""What the commands that grade a project share."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from refactorscore.cli.progress import progress_bar
from refactorscore.cli.worker_options import add_worker_arguments
from refactorscore.errors import UsageError
from refactorscore.model.bundle import load_bundle
from refactorscore.project.cache import Cache, open_cache
from refactorscore.project.roots import absolute
from refactorscore.project.run import Checker
from refactorscore.project.runner.launch import open_workers
from refactorscore.project.user import bundle_folder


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
    """Absolute."""
    if not arguments.path.exists():
        raise UsageError(f"{arguments.path}: no such file or folder")
    return absolute(arguments.path)


@contextmanager
def open_checker(
    arguments: argparse.Namespace, with_model: bool = True, line_scores: bool = True
) -> Iterator[Checker]:
    bundle = load_bundle(bundle_folder(arguments.model)) if with_model else None
    cache = Cache() if arguments.no_cache else open_cache()
    with open_workers(arguments.jobs, arguments.scheduler) as workers, progress_bar() as progress:
        yield Checker(bundle, cache, workers, line_scores, progress)
    cache.prune()
