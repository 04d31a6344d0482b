"""Cleans up the most complex functions in a copy of a project, and measures how far that gets.

python benchmarks/clean_up_reach.py FOLDER --build 'make -B' --test 'make check' --save RESULTS

The functions are cleaned up one after another, with the default names. Both commands run in the copy,
through the shell, once before and once after. The build should compile every file, with warnings on.
The exit status is 1 if it fails or warns anew, if the tests' output changes, or if a grade gets worse.
"""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from refactoring_project import open_project

from refactorscore.api.cleanup import CleanUp, clean_up_saved
from refactorscore.api.describing import function_grades
from refactorscore.api.files import SavedFile
from refactorscore.api.refactorings import apply, best_refactoring
from refactorscore.cleanup.costs import MOST_PARAMETERS
from refactorscore.cleanup.draft import FunctionKey
from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_function.arms import most_cases
from refactorscore.syntax.parse import parse
from refactorscore.text.snapshot import Span

_WARNING = re.compile(r"([^\s:]+)(?::\d+)+: warning: (.*)")


@dataclass(frozen=True)
class Result:
    clean_up: CleanUp
    lines: int
    seconds: float
    first_offer_worsens: bool
    cases: int
    """The labels of the function's widest `switch`. Each counts to the complexity of one function."""

    @property
    def complexity(self) -> int:
        return max(each.complexity for each in self.clean_up.results)

    @property
    def is_halved(self) -> bool:
        return 2 * self.complexity <= self.clean_up.before.complexity

    def __str__(self) -> str:
        before = self.clean_up.before
        return (
            f"{before.name:36}{self.lines:5} lines  {before.grade.letter} -> {self.clean_up.after.letter}  "
            f"complexity {before.complexity:3} -> {self.complexity:3}  "
            f"{len(self.clean_up.results) - 1:2} helpers  {self.seconds:4.1f} s"
            + ("  the first single offer worsens the grade" if self.first_offer_worsens else "")
        )


def most_complex(folder: Path, patterns: Sequence[str], count: int) -> list[tuple[Path, FunctionKey]]:
    project, found = open_project(folder), []
    for path in sorted(project.files):
        is_wanted = any(fnmatch(Path(path).relative_to(folder).as_posix(), each) for each in patterns)
        if is_wanted and (parsed := project.workspace.parsed(path)):
            found += ((each.complexity, path, FunctionKey.of(parsed, each)) for each in parsed.functions)
    return [(Path(path), key) for _, path, key in sorted(found, key=lambda each: -each[0])[:count]]


def first_offer_worsens(file: SavedFile, line: int) -> bool:
    """Whether a function that `refactor FILE:LINE` changes or makes is worse than the worst one was."""
    try:
        proposal = best_refactoring(file.report, file.line(line), file.workspace)
    except RefusedError:
        return False
    changes = function_grades(file.report, file.report_after(proposal))
    before = max((each.before.score for each in changes if each.before), default=None)
    return before is not None and any(each.after and each.after.score > before for each in changes)


def before_and_after(file: SavedFile, planned: CleanUp) -> str:
    """What a reviewer is shown. It has no grades, so that they cannot sway the verdict."""
    key, snapshot = planned.subject.key, file.parsed.snapshot
    old = key.find(file.parsed).span
    lines = snapshot.line_starts[snapshot.line_of(old.start)], old.end
    pieces = [f"Before, in {file.path.name}:", snapshot.text(Span(*lines))]
    for each in planned.files:
        if each.path != file.workspace.path:
            pieces += [f"Added to {Path(each.path).name}:", "".join(edit.text for edit in each.edits)]
            continue
        after = parse(each.after, each.before.language, each.before)
        names = {step.name for step in planned.steps}
        spans = [key.find(after).span, *(new.span for new in after.functions if new.name in names)]
        start = min(each.after.line_starts[each.after.line_of(min(spans).start)], lines[0])
        pieces[2:2] = ["After:", after.text(Span(start, max(spans).end))]
    return "".join(
        f"{head}\n```\n{code}\n```\n" for head, code in zip(pieces[::2], pieces[1::2], strict=True)
    )


def clean_up(path: Path, key: FunctionKey, arguments: argparse.Namespace) -> Result:
    file = SavedFile(path)
    function, snapshot = key.find(file.report.parsed), file.parsed.snapshot
    line = snapshot.line_of(function.name_span.start) + 1
    started = time.process_time()
    planned = clean_up_saved(file, line)
    seconds = time.process_time() - started
    worsens = arguments.single and first_offer_worsens(file, line)
    if arguments.save and planned.steps:
        saved = arguments.save / f"{path.stem}.{function.name}.{key.overload}.md"
        saved.write_text(before_and_after(file, planned))
    apply(planned.proposal)
    lines = snapshot.last_line_of(function.span) - snapshot.line_of(function.span.start) + 1
    return Result(planned, lines, seconds, worsens, most_cases(file.parsed, function))


def print_totals(results: Sequence[Result]) -> None:
    helpers = [each for result in results for each in result.clean_up.results[1:]]
    print(f"Changed: {sum(bool(each.clean_up.steps) for each in results)} of {len(results)}")
    print(f"Complexity at most half: {sum(each.is_halved for each in results)} of {len(results)}")
    possible = sum(2 * (each.cases + 1) <= each.clean_up.before.complexity for each in results)
    print(f"Could be halved without cutting a switch in two: {possible}")
    good_before = sum(each.clean_up.before.grade.rank <= 1 for each in results)
    print(f"B or better: {sum(each.clean_up.after.rank <= 1 for each in results)}, before: {good_before}")
    crowded = sum(each.parameters > MOST_PARAMETERS for each in helpers)
    print(f"Helpers with over {MOST_PARAMETERS} parameters: {crowded} of {len(helpers)}")
    print(f"CPU time of the slowest plan: {max(each.seconds for each in results):.1f} s")


def shell(command: str, folder: Path) -> tuple[int, str]:
    done = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    return done.returncode, done.stdout.decode(errors="replace")


def behaviour(folder: Path, arguments: argparse.Namespace) -> tuple[Counter[tuple[str, str]], str]:
    """The build's warnings without their lines, and what the tests print."""
    outputs = []
    for command in (arguments.build, arguments.test):
        status, output = shell(command, folder)
        if status:
            raise SystemExit(f"`{command}` fails:\n{output[-3000:]}")
        outputs.append(output)
    return Counter(_WARNING.findall(outputs[0])), outputs[1]


def run(folder: Path, arguments: argparse.Namespace) -> int:
    functions = most_complex(folder, arguments.files, arguments.count)
    warnings, tests = behaviour(folder, arguments)
    results = []
    for path, key in functions:
        results.append(clean_up(path, key, arguments))
        print(results[-1], flush=True)
    print_totals(results)
    later_warnings, later_tests = behaviour(folder, arguments)
    new_warnings = later_warnings - warnings
    print(f"New warnings: {new_warnings.total()}", *map(": ".join, new_warnings), sep="\n")
    print("The tests print the same." if tests == later_tests else f"The tests changed:\n{later_tests}")
    is_worse = any(
        each.first_offer_worsens or each.clean_up.after.exact > each.clean_up.before.grade.exact
        for each in results
    )
    return int(bool(new_warnings) or tests != later_tests or is_worse)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--build", default="true", help="compiles the project")
    parser.add_argument("--test", default="true", help="prints the same on each run, and exits with 0")
    parser.add_argument(
        "--files", nargs="+", default=["*"], metavar="PATTERN", help="the files that the build compiles"
    )
    parser.add_argument("--count", type=int, default=20, help="of functions")
    parser.add_argument("--single", action="store_true", help="also grade each function's first single offer")
    parser.add_argument("--save", type=Path, metavar="DIR", help="keep each before and after here")
    arguments = parser.parse_args()
    if arguments.save:
        arguments.save.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        # Links are followed, so that no edit reaches the original through one.
        copy = shutil.copytree(arguments.folder, Path(temporary) / "project", ignore_dangling_symlinks=True)
        # The copy may have no `.git`, and without a root each file would see only its own folder.
        (copy / "refactorscore.toml").touch()
        return run(copy.resolve(), arguments)


if __name__ == "__main__":
    sys.exit(main())
