"""The arguments that commands share, and what they print besides their results."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from refactorscore.api.checks import open_checker
from refactorscore.collector import collect_less_often
from refactorscore.errors import UsageError
from refactorscore.project.checker import Checker
from refactorscore.project.formats.text import printable
from refactorscore.project.paths import absolute
from refactorscore.project.results import Detail
from refactorscore.project.workspace.tasks import Progress, no_progress

_QUIET_SECONDS = 0.5


def add_worker_arguments(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=positive, metavar="N", help="processes to use (default: all cores)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of 1 or more, not {text!r}")
    return int(text)


def add_project_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", type=Path, default=Path(), metavar="PATH", help="a folder or file (default: .)"
    )
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write cached results")
    parser.add_argument("--model", metavar="DIR", help="use this model bundle")
    add_worker_arguments(parser)


def add_all_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--all",
        action="store_true",
        help="also list tests and code graded A among the worst, and minor findings",
    )


def existing_path(arguments: argparse.Namespace) -> Path:
    """The PATH argument, made absolute."""
    if not arguments.path.exists():
        raise UsageError(f"{arguments.path}: no such file or folder")
    return absolute(arguments.path)


@contextmanager
def checker_for(
    arguments: argparse.Namespace, with_model: bool = True, detail: Detail = Detail.LINE_SCORES
) -> Iterator[Checker]:
    collect_less_often()
    with (
        progress_bar() as progress,
        open_checker(
            model=arguments.model,
            use_model=with_model,
            use_cache=not arguments.no_cache,
            jobs=arguments.jobs,
            scheduler=arguments.scheduler,
            detail=detail,
            progress=progress,
        ) as checker,
    ):
        yield checker


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Draws on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from tqdm import tqdm

    # Its monitor thread would keep the workers from starting by a fork, and only serves a larger `miniters`.
    tqdm.monitor_interval = 0
    with tqdm(unit="", leave=False, delay=_QUIET_SECONDS, miniters=1, dynamic_ncols=True) as bar:

        def show(step: str, done: int, total: int) -> None:
            bar.set_description_str(step, refresh=False)
            bar.total = total
            if done < bar.n:
                bar.n = bar.last_print_n = 0
            bar.update(done - bar.n)

        yield show


def hook_range(ref: str) -> tuple[str, str | None]:
    """The two ends of a change. On a push or with `--from-ref`, pre-commit names them."""
    start, end = (os.environ.get(f"PRE_COMMIT_{side}_REF") for side in ("FROM", "TO"))
    return (start if ref == "HEAD" else ref, end) if start and end else (ref, None)


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def tell(message: str) -> None:
    """Prints a remark on stderr, where it cannot be taken for a result."""
    print(printable(message), file=sys.stderr)
