"""Label files from the history of git repositories."""

from __future__ import annotations

import argparse
import re
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from refactorscore.cli.options import add_worker_arguments
from refactorscore.errors import UsageError
from refactorscore.git.process import GitError
from refactorscore.project.runner.launch import open_workers
from refactorscore.project.runner.workers import Failed
from refactorscore_model.corpus import Project, corpus, project_for
from refactorscore_model.dataset import SPLITS
from refactorscore_model.mining.miner import COMMIT_LIMITS, MiningOptions, mine_project

_GROUPS = {
    "refactor": 'that mention "refactor"; they give both labels',
    "hinted": "that hint at an extraction; they give the extract label",
    "other": "of any other kind; they give the extract label",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repositories", nargs="*", metavar="REPOSITORY", help="a git folder or URL")
    parser.add_argument("--corpus", action="store_true", help="clone and mine the shipped model's corpus")
    parser.add_argument("--out", type=Path, required=True, help="the data set's folder; run again to resume")
    parser.add_argument(
        "--split",
        choices=SPLITS,
        help="the split of the repositories named here, or of the corpus to mine",
    )
    parser.add_argument(
        "--round",
        type=int,
        choices=(1, 2),
        help="of the corpus, mine only the projects that this round added",
    )
    parser.add_argument(
        "--quick",
        action="store_true",
        help="skip commits whose file sizes make an extraction unlikely or costly to find",
    )
    add_worker_arguments(parser)
    parser.add_argument(
        "--exclude-commits",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="never read a commit whose full id appears anywhere in this file",
    )
    for group, default in COMMIT_LIMITS.items():
        parser.add_argument(
            f"--{group}-commits",
            type=int,
            default=default,
            metavar="N",
            help=f"per repository, read at most N commits {_GROUPS[group]} (default: {default})",
        )


def run(arguments: argparse.Namespace) -> int:
    projects = [project_for(source, arguments.split) for source in arguments.repositories]
    if arguments.corpus:
        projects += (
            project
            for project in corpus().values()
            if arguments.split in (None, project.split) and arguments.round in (None, project.round)
        )
    if not projects:
        raise UsageError("name at least one repository, or pass --corpus")
    name, count = Counter(project.name for project in projects).most_common(1)[0]
    if count > 1:
        raise UsageError(f"{count} of these repositories are named {name}")
    excluded = b" ".join(path.read_bytes() for path in arguments.exclude_commits).decode("latin-1")
    options = MiningOptions(
        arguments.out.absolute(),
        {group: max(0, getattr(arguments, f"{group}_commits")) for group in _GROUPS},
        frozenset(re.findall(r"\b[0-9a-f]{40}\b", excluded.replace("\0", "").lower())),
        arguments.quick,
    )
    arguments.out.mkdir(parents=True, exist_ok=True)
    counts = []
    with open_workers(arguments.jobs, arguments.scheduler) as workers:
        outcomes = workers.map(_try_mining, options, map(_from_anywhere, projects))
        for project, outcome in tqdm(outcomes, total=len(projects), unit="repository", disable=None):
            if isinstance(outcome, Failed):
                tqdm.write(f"skipped {project.name}: {outcome.reason}", file=sys.stderr)
            else:
                counts.append(outcome)
    if not counts:
        raise UsageError("no repository could be mined")
    print(f"{sum(counts)} examples from {len(counts)} of {len(projects)} repositories are in {arguments.out}")
    return 0


def _from_anywhere(project: Project) -> Project:
    """A worker on a cluster has its own current folder."""
    folder = Path(project.source)
    return replace(project, source=str(folder.absolute())) if folder.is_dir() else project


def _try_mining(options: MiningOptions, project: Project) -> int | Failed:
    if not options.output.is_dir():
        raise UsageError(
            f"a worker cannot see {options.output}; --out must be on a file system that all share"
        )
    try:
        return mine_project(project, options)
    except GitError as error:
        return Failed(str(error))
