"""Applies sampled refactorings to a copy of a project, and runs the project's own build and tests.

python benchmarks/refactoring_behaviour.py FOLDER --build 'make -j2' --test 'make check' --actions 200

Both commands run in the copy, through the shell. Each round applies many actions, one after another,
to the original text. If the build or the tests then fail, bisection finds the first action at fault;
those after it are not counted. The exit status is 1 if any action broke the build or changed behaviour.
"""

from __future__ import annotations

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from refactoring_sampler import KINDS, Applied, Sampler

from refactorscore.project.workspace.disk import unified_diff
from refactorscore.text.files import read_source
from refactorscore.text.snapshot import Snapshot

PASSED, BROKE_BUILD, CHANGED_BEHAVIOUR = "passed", "broke the build", "changed behaviour"


class Copy:
    """The project's copy, on which a prefix of a round's actions can be tried."""

    def __init__(self, folder: Path, build: str, test: str, timeout: float) -> None:
        self.folder = folder
        self._commands = {BROKE_BUILD: build, CHANGED_BEHAVIOUR: test}
        self._timeout = timeout
        self._originals: dict[str, Snapshot] = {}
        self.output = ""

    def verdict(self, applied: Sequence[Applied]) -> str:
        changes = [file for each in applied for file in each.files]
        for file in changes:
            self._originals.setdefault(file.path, file.before.snapshot)
        for path, wanted in (self._originals | {file.path: file.after for file in changes}).items():
            source = read_source(Path(path))
            if source.snapshot != wanted:
                Path(path).write_bytes(source.encode(wanted))
        return next(
            (failure for failure, command in self._commands.items() if not self._run(command)), PASSED
        )

    def _run(self, command: str) -> bool:
        with subprocess.Popen(
            command,
            shell=True,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process:
            try:
                output = process.communicate(timeout=self._timeout)[0]
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                output = process.communicate()[0] + b"\n(timed out)"
        self.output = output.decode(errors="replace")[-3000:]
        return process.returncode == 0


def judge(copy: Copy, applied: Sequence[Applied]) -> list[str]:
    """The verdicts of the actions up to the first that fails."""
    verdict = copy.verdict(applied)
    if verdict == PASSED:
        return [PASSED] * len(applied)
    print(f"The round {verdict}; bisecting.\n{copy.output}", file=sys.stderr, flush=True)
    good, bad, output = 0, len(applied), copy.output
    while bad - good > 1:
        middle = (good + bad) // 2
        if (result := copy.verdict(applied[:middle])) == PASSED:
            good = middle
        else:
            bad, verdict, output = middle, result, copy.output
    culprit = applied[good]
    diff = "".join(unified_diff(file, copy.folder) for file in culprit.files)
    print(f"== {culprit.title}: {verdict}\n{diff}\n{output}", file=sys.stderr, flush=True)
    return [*[PASSED] * good, verdict]


def run(folder: Path, arguments: argparse.Namespace) -> dict[str, Counter[str]]:
    sampler = Sampler(folder, arguments.files, arguments.kinds, arguments.seed)
    copy = Copy(folder, arguments.build, arguments.test, arguments.timeout)
    if copy.verdict([]) != PASSED:
        raise SystemExit(f"The project fails before any change:\n{copy.output}")
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    done = 0
    while done < arguments.actions and (
        applied := sampler.round(min(arguments.batch, arguments.actions - done))
    ):
        for each, verdict in zip(applied, judge(copy, applied), strict=False):
            tally[each.kind][verdict] += 1
            done += 1
        print(f"{done} actions", file=sys.stderr, flush=True)
    return tally


def argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--build", default="true", help="compiles the project")
    parser.add_argument("--test", required=True, help="exits with 0 if the tests pass")
    parser.add_argument(
        "--files", nargs="+", default=["*"], metavar="PATTERN", help="the files that the build compiles"
    )
    parser.add_argument(
        "--kinds",
        nargs="+",
        choices=KINDS,
        default=KINDS,
        metavar="KIND",
        help="such as extract-function",
    )
    parser.add_argument("--actions", type=int, default=200)
    parser.add_argument("--batch", type=int, default=100, help="actions for each build")
    parser.add_argument("--timeout", type=float, default=1200, help="seconds for each command")
    parser.add_argument("--seed", type=int, default=0)
    return parser


def main() -> int:
    arguments = argument_parser().parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        # Links are followed, so that no edit reaches the original through one.
        tally = run(
            shutil.copytree(arguments.folder, Path(temporary) / "project", ignore_dangling_symlinks=True),
            arguments,
        )
    print("| Refactoring | Actions | Broke the build | Changed behaviour |\n|---|---|---|---|")
    total = sum(tally.values(), Counter[str]())
    for label, counts in (
        *((kind, tally[kind]) for kind in KINDS if kind in tally),
        ("All", total),
    ):
        print(f"| {label} | {counts.total()} | {counts[BROKE_BUILD]} | {counts[CHANGED_BEHAVIOUR]} |")
    return int(total[PASSED] < total.total())


if __name__ == "__main__":
    sys.exit(main())
