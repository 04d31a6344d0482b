"""Times the server's whole answer to a request for code actions, in functions of 200 to 400 lines.

python benchmarks/listing_time.py FOLDER...

Each function is edited first, so that nothing is remembered of it. The request is the one that a user
makes on the function's name. The server's CPU time is read in a way that only Linux offers.
"""

from __future__ import annotations

import argparse
import shlex
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import quantiles
from typing import NamedTuple

from refactoring_project import open_project
from speed import wait_until_idle

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.lsp import SERVE, Editor, between

_LONG_FUNCTION = range(200, 401)
_INVOKED = 1
_CAPABILITIES = {
    "workspace": {"applyEdit": True},
    "textDocument": {
        "codeAction": {
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}},
            "dataSupport": True,
            "disabledSupport": True,
            "resolveSupport": {"properties": ["edit"]},
        }
    },
}


class Timing(NamedTuple):
    cpu: float
    wall: float
    function: str
    actions: int


def cpu_seconds(editor: Editor) -> float:
    """This is the clock that `clock_getcpuclockid` gives. psutil counts only hundredths of a second."""
    return time.clock_gettime(~editor.process.pid << 3 | 2)


def timings(folder: Path, server: Sequence[str]) -> Iterator[Timing]:
    project, editor = open_project(folder), Editor(server)
    try:
        editor.initialize(folder.resolve(), _CAPABILITIES)
        for path in project.files:
            parsed = project.workspace.parsed(path)
            for function in parsed.functions if parsed else ():
                snapshot = parsed.snapshot
                last = snapshot.last_line_of(function.span)
                if last - snapshot.line_of(function.span.start) + 1 not in _LONG_FUNCTION:
                    continue
                uri = editor.open(Path(path).as_uri(), snapshot.data.decode(), parsed.language)
                editor.diagnostics(uri)
                wait_until_idle(editor)
                editor.change(uri, "    int added = 0;\n", between((last, 0)))
                editor.diagnostics(uri)
                wait_until_idle(editor)
                name = between(snapshot.position(function.name_span.start))
                cpu, wall = cpu_seconds(editor), time.perf_counter()
                actions = editor.actions(uri, name, triggerKind=_INVOKED)
                cpu, wall = cpu_seconds(editor) - cpu, time.perf_counter() - wall
                editor.close(uri)
                yield Timing(1000 * cpu, 1000 * wall, function.name, len(actions))
    finally:
        editor.stop()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--server", type=shlex.split, default=SERVE, help="the command of another release")
    arguments = parser.parse_args()
    found = sorted(each for folder in arguments.folders for each in timings(folder, arguments.server))
    if len(found) < 2:
        raise SystemExit("These folders have fewer than two functions of 200 to 400 lines")
    for each in found:
        print(
            f"{each.cpu:4.0f} ms of CPU, {each.wall:4.0f} ms in all, {each.actions} actions: {each.function}"
        )
    for label, times in (("CPU", [each.cpu for each in found]), ("Wall", [each.wall for each in found])):
        cuts = quantiles(times, n=20, method="inclusive")
        print(f"{label}, {len(found)} functions: median {cuts[9]:.0f} ms, 95th percentile {cuts[-1]:.0f} ms")


if __name__ == "__main__":
    main()
