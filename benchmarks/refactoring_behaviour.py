"""Applies sampled refactorings to a copy of a project, and runs the project's own build and tests.

python benchmarks/refactoring_behaviour.py FOLDER --build 'make -j2' --test 'make check' --actions 200

Both commands run in the copy, through the shell. Each round applies many actions, one after another,
to the original text. If the build or the tests then fail, bisection finds the first action at fault;
those after it are not counted. The exit status is 1 if any action changed behaviour.
"""

from __future__ import annotations

import argparse
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from refactoring_project import open_project

from refactorscore.project.workspace.disk import unified_diff
from refactorscore.refactor.action import Action, FileEdits, RefactoringKind, RefusedError
from refactorscore.refactor.catalog import REFACTORINGS, actions_for, plan
from refactorscore.refactor.decompose_conditional import DECOMPOSE_CONDITIONAL
from refactorscore.refactor.extract_class.offer import EXTRACT_CLASS
from refactorscore.refactor.extract_constant.offer import EXTRACT_CONSTANT
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from refactorscore.refactor.extract_variable.offer import EXTRACT_VARIABLE
from refactorscore.refactor.rename_local.offer import RENAME_PARAMETER, RENAME_VARIABLE
from refactorscore.refactor.rename_method.offer import RENAME_METHOD
from refactorscore.syntax.parse import ParsedFile, parse
from refactorscore.syntax.units import Function, span_of
from refactorscore.text.files import read_source
from refactorscore.text.snapshot import Snapshot, Span

PASSED, BROKE_BUILD, CHANGED_BEHAVIOUR = "passed", "broke the build", "changed behaviour"
# Extract Function has by far the most ways to go wrong.
_WEIGHTS = {**dict.fromkeys(REFACTORINGS.values(), 1), EXTRACT_FUNCTION: 6, EXTRACT_VARIABLE: 2}
_TRIES_PER_KIND = 40
_EXPRESSION = re.compile(r"_expression$|_invocation$|_access$")


@dataclass(frozen=True)
class Applied:
    action: Action
    files: tuple[FileEdits, ...]


class Sampler:
    """Makes selections as a user might, and keeps those on which an action is offered."""

    def __init__(
        self, folder: Path, patterns: Sequence[str], kinds: Sequence[RefactoringKind], seed: int
    ) -> None:
        project = open_project(folder)
        self._workspace = project.workspace
        self._kinds = kinds
        self._random = random.Random(seed)
        paths = [
            path
            for path in project.files
            if any(fnmatch(os.path.relpath(path, folder), each) for each in patterns)
        ]
        self._originals = {path: parsed for path in paths if (parsed := self._workspace.parsed(path))}
        self._paths = [path for path, parsed in self._originals.items() if parsed.functions]
        self._sizes = [
            sum(each.complexity for each in self._originals[path].functions) for path in self._paths
        ]
        self._seen: set[tuple[RefactoringKind, str, str]] = set()
        if not self._paths:
            raise SystemExit("No file with a function matches")

    def round(self, count: int) -> list[Applied]:
        applied: list[Applied] = []
        for kind in self._random.choices(self._kinds, [_WEIGHTS[each] for each in self._kinds], k=2 * count):
            tries = (self._attempt(kind) for _ in range(_TRIES_PER_KIND))
            applied += filter(None, [next(filter(None, tries), None)])
            if len(applied) == count:
                break
        for each in reversed(applied):
            for file in each.files:
                self._workspace.around(file.path, file.before)
        return applied

    def _attempt(self, kind: RefactoringKind) -> Applied | None:
        path = self._random.choices(self._paths, self._sizes)[0]
        parsed = self._workspace.parsed(path)
        assert parsed is not None
        function = self._random.choices(parsed.functions, [each.complexity for each in parsed.functions])[0]
        for action in self._actions(kind, path, parsed, function):
            identity = (kind, function.qualified_name, parsed.text(action.span))
            if identity in self._seen:
                continue
            try:
                files = action.edits()
            except RefusedError:
                continue
            self._seen.add(identity)
            for file in files:
                self._workspace.around(file.path, parse(file.after, file.before.language, file.before))
            return Applied(action, files)
        return None

    def _actions(
        self, kind: RefactoringKind, path: str, parsed: ParsedFile, function: Function
    ) -> Iterator[Action]:
        workspace = self._workspace.around(path, parsed)
        if kind is EXTRACT_FUNCTION and self._random.random() < 0.3:
            yield from actions_for(parsed, "long-method", function.name_span, None, workspace)
        spans = self._selections(kind, parsed, function)
        for span in self._random.sample(spans, min(len(spans), 3)):
            if isinstance(action := plan(parsed, kind, span, workspace), Action):
                yield action

    def _selections(self, kind: RefactoringKind, parsed: ParsedFile, function: Function) -> list[Span]:
        if kind is RENAME_METHOD:
            return [function.name_span]
        if kind is RENAME_PARAMETER:
            return [each.name_span for each in function.parameters]
        if kind is EXTRACT_CLASS:
            return [each.name_span for each in parsed.classes]
        nodes = [function.body]
        for node in nodes:
            nodes += node.named_children
        if kind is EXTRACT_FUNCTION and self._random.random() < 0.8:
            holders = parsed.grammar.blocks | parsed.grammar.cases
            runs = (node.named_children for node in nodes if node.type in holders)
            return [
                Span(first.start_byte, last.end_byte)
                for run in runs
                for at, first in enumerate(run)
                for last in run[at : at + 8]
            ]
        if kind is RENAME_VARIABLE:
            return [span_of(node) for node in nodes if node.type == "identifier"]
        if kind is EXTRACT_CONSTANT:
            return [span_of(node) for node in nodes if node.type.endswith("_literal")]
        if kind is DECOMPOSE_CONDITIONAL:
            return [span_of(each) for node in nodes if (each := node.child_by_field_name("condition"))]
        return [span_of(node) for node in nodes if _EXPRESSION.search(node.type)]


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
    good, bad, output = 0, len(applied), copy.output
    while bad - good > 1:
        middle = (good + bad) // 2
        if (result := copy.verdict(applied[:middle])) == PASSED:
            good = middle
        else:
            bad, verdict, output = middle, result, copy.output
    culprit = applied[good]
    diff = "".join(unified_diff(file, copy.folder) for file in culprit.files)
    print(f"== {culprit.action.title}: {verdict}\n{diff}\n{output}", file=sys.stderr, flush=True)
    return [*[PASSED] * good, verdict]


def run(folder: Path, arguments: argparse.Namespace) -> dict[RefactoringKind, Counter[str]]:
    sampler = Sampler(
        folder, arguments.files, [REFACTORINGS[each] for each in arguments.kinds], arguments.seed
    )
    copy = Copy(folder, arguments.build, arguments.test, arguments.timeout)
    if copy.verdict([]) != PASSED:
        raise SystemExit(f"The project fails before any change:\n{copy.output}")
    tally: dict[RefactoringKind, Counter[str]] = defaultdict(Counter)
    done = 0
    while done < arguments.actions and (
        applied := sampler.round(min(arguments.batch, arguments.actions - done))
    ):
        for each, verdict in zip(applied, judge(copy, applied), strict=False):
            tally[each.action.kind][verdict] += 1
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
        choices=REFACTORINGS,
        default=list(REFACTORINGS),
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
        *((kind.label, tally[kind]) for kind in REFACTORINGS.values() if kind in tally),
        ("All", total),
    ):
        print(f"| {label} | {counts.total()} | {counts[BROKE_BUILD]} | {counts[CHANGED_BEHAVIOUR]} |")
    return int(total[CHANGED_BEHAVIOUR] > 0)


if __name__ == "__main__":
    sys.exit(main())
