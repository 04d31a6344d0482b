"""Times the server and `check` on a source folder, beside clangd and lizard, and prints the ratios."""

from __future__ import annotations

import argparse
import compileall
import gc
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

import psutil

import refactorscore
from refactorscore.project.workspace.sources import parse_content
from refactorscore.syntax.languages import Language, language_of_name
from refactorscore.text.files import read_source
from refactorscore_model.tables import Table, print_tables

# The tests' client is the only one that this project has.
sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.lsp import SERVE, Editor, between

_EDITS, _STARTS = 15, 5
_SECONDS_BETWEEN_EDITS = 0.3
_IDLE_SECONDS = 5
_CHECKS = (
    "readability-function-size",
    "readability-function-cognitive-complexity",
    "readability-magic-numbers",
)
_CAPABILITIES = {
    "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}},
    "textDocument": {"publishDiagnostics": {"versionSupport": True}},
}

Row = tuple[str, str, str | None, str | None]


def text_of(path: Path) -> str:
    return read_source(path).snapshot.data.decode()


@contextmanager
def started(command: Sequence[str], root: Path | None) -> Iterator[Editor]:
    editor = Editor(command)
    try:
        yield editor.initialize(root, _CAPABILITIES, process_id=os.getpid())
    finally:
        editor.stop()


def first_diagnostics(editor: Editor, uri: str, since: int) -> None:
    def is_for_this_version(message: dict) -> bool:
        params = message["params"] if message.get("method") == "textDocument/publishDiagnostics" else {}
        return params.get("uri") == uri and params.get("version") == editor.versions[uri]

    editor.wait_for(is_for_this_version, since)


def wait_until_idle(editor: Editor) -> None:
    process = psutil.Process(editor.process.pid)
    while process.cpu_percent(1.2) > 3:
        editor.drain()


def edit_latency(editor: Editor, path: Path, text: str, inside: bool = True) -> float:
    """Adds a declaration at the top of one function after another, or just behind each."""
    parsed = parse_content(path.suffix, text.encode())
    bodies = [
        each.body for each in parsed.functions if each.body.end_point.row > each.body.start_point.row + 2
    ]
    chosen = random.Random(0).sample(bodies, min(_EDITS, len(bodies)))
    lines = sorted(
        ((each.start_point if inside else each.end_point).row + 1 for each in chosen), reverse=True
    )
    uri = editor.open(path.as_uri(), text, parsed.language)
    first_diagnostics(editor, uri, 0)
    wait_until_idle(editor)
    times = []
    for line in lines:
        time.sleep(_SECONDS_BETWEEN_EDITS)
        editor.drain()
        since, start = len(editor.received), time.perf_counter()
        editor.change(uri, f"    int added{line} = 0;\n", between((line, 0)))
        first_diagnostics(editor, uri, since)
        times.append(time.perf_counter() - start)
    editor.close(uri)
    return median(times)


def joined(files: Sequence[Path], lines: int) -> str:
    """Whole files, in an order that does not depend on the size asked for."""
    text = ""
    for file in random.Random(0).sample(files, len(files)):
        if text.count("\n") + (part := text_of(file)).count("\n") <= lines:
            text += part
    return text


def editing(folder: Path, file: Path, files: Sequence[Path], clangd: str | None) -> Iterator[Row]:
    with started(SERVE, folder) as editor:
        ours = edit_latency(editor, file, text_of(file))
        texts = [
            joined([each for each in files if each.suffix == file.suffix], lines) for lines in (5_000, 50_000)
        ]
        small, large, small_outside, large_outside = (
            edit_latency(editor, file.with_stem("joined"), text, inside)
            for inside in (True, False)
            for text in texts
        )
    peer = None
    if clangd and language_of_name(file.name) is not Language.JAVA:
        with started([clangd, "--clang-tidy", "--background-index=false", "--log=error"], folder) as editor:
            peer = edit_latency(editor, file, text_of(file))
    name = f"Edit to diagnostics, {file.name} ({text_of(file).count(chr(10)):,} lines)"
    yield (
        name,
        f"{ours * 1000:.0f} ms",
        peer and f"clangd {peer * 1000:.0f} ms",
        peer and f"{ours / peer:.2f}×",
    )
    sizes = [f"{text.count(chr(10)):,}" for text in texts]
    for where, few, many in (("", small, large), (", between functions", small_outside, large_outside)):
        yield (
            f"The same at {sizes[1]} lines{where}",
            f"{many * 1000:.0f} ms",
            f"{few * 1000:.0f} ms at {sizes[0]}",
            f"{many / few:.1f}×",
        )


def starting(folder: Path, files: Sequence[Path]) -> Iterator[Row]:
    file = min(files, key=lambda each: abs(text_of(each).count("\n") - 1000))
    times = []
    for _ in range(_STARTS):
        start = time.perf_counter()
        with started(SERVE, folder) as editor:
            first_diagnostics(
                editor, editor.open(file.as_uri(), text_of(file), language_of_name(file.name)), 0
            )
            times.append(time.perf_counter() - start)
    yield (
        f"Start to first diagnostics, {text_of(file).count(chr(10)):,} lines",
        f"{median(times):.2f} s",
        None,
        None,
    )


def many_files(folder: Path, files: Sequence[Path]) -> Iterator[Row]:
    """The hovers are asked for in the first file while the others are analysed."""
    by_size = sorted(files, key=lambda each: -each.stat().st_size)
    chosen = [by_size[place * len(files) // 50] for place in range(50)] if len(files) > 50 else by_size
    with started(SERVE, folder) as editor:
        function = parse_content(chosen[0].suffix, chosen[0].read_bytes()).functions[0]
        position = read_source(chosen[0]).snapshot.position(function.name_span.start)
        first, *others = (each.as_uri() for each in chosen)
        editor.diagnostics(editor.open(first, text_of(chosen[0]), language_of_name(first)))
        for uri, file in zip(others, chosen[1:], strict=True):
            editor.open(uri, text_of(file), language_of_name(file.name))
        assert editor.hover(first, *position)
        times = []
        while len(times) < 2 or {
            each["uri"] for each in editor.params_of("textDocument/publishDiagnostics")
        } < {first, *others}:
            time.sleep(0.005)
            start = time.perf_counter()
            editor.hover(first, *position)
            times.append(time.perf_counter() - start)
        wait_until_idle(editor)
        process = psutil.Process(editor.process.pid)
        memory, idle = process.memory_info().rss, process.cpu_percent(_IDLE_SECONDS)
    lines = sum(text_of(each).count("\n") for each in chosen)
    yield (
        f"Hover during analysis, 95th percentile of {len(times)}",
        f"{quantiles(times, n=20)[-1] * 1000:.1f} ms",
        None,
        None,
    )
    yield f"Memory, {len(chosen)} files of {lines:,} lines open", f"{memory / 10**6:.0f} MB", None, None
    yield "CPU while idle", f"{idle:.1f}%", None, None


def checking(folder: Path, files: Sequence[Path], runs: int) -> Iterator[Row]:
    check = [sys.executable, "-m", "refactorscore", "check", "--no-cache", "--jobs", "2"]
    commands = {
        "lizard": [sys.executable, "-m", "lizard", "-t", "2"],
        "": check,
        " --no-model": [*check, "--no-model"],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(runs):
        for name, command in commands.items():
            start = time.perf_counter()
            # lizard exits with 1 when it has warnings.
            subprocess.run([*command, folder], stdout=subprocess.DEVNULL, check=name != "lizard")
            times[name].append(time.perf_counter() - start)
    peer, lines = median(times.pop("lizard")), sum(text_of(each).count("\n") for each in files)
    for name, own in times.items():
        yield (
            f"`check --no-cache{name}`, {lines:,} lines",
            f"{median(own):.1f} s",
            f"lizard {peer:.1f} s",
            f"{median(own) / peer:.2f}×",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--file", type=Path, help="the file to edit, from the folder (default: the largest)")
    parser.add_argument(
        "--flag", action="append", default=[], help="for clangd's compiler, as in --flag=-Iinclude"
    )
    parser.add_argument("--clangd", default=shutil.which("clangd"), help="default: the one on PATH")
    parser.add_argument("--runs", type=int, default=3, help="of `check` and lizard (default: 3)")
    arguments = parser.parse_args()
    # The client keeps every message, and its collections would count as the servers' time.
    gc.disable()
    # pip compiles what it installs, the peers included, but not an editable install.
    compileall.compile_dir(Path(refactorscore.__file__).parent, quiet=1)
    folder = arguments.folder.resolve()
    files = sorted(each for each in folder.rglob("*") if language_of_name(each.name) and each.is_file())
    if not files:
        parser.error(f"{folder} has no C, C++ or Java file")
    file = folder / arguments.file if arguments.file else max(files, key=lambda each: each.stat().st_size)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(REFACTORSCORE_CACHE_DIR=scratch, XDG_CONFIG_HOME=scratch)
        tidy = {"Add": _CHECKS, "FastCheckFilter": "None"}
        Path(scratch, "clangd").mkdir()
        Path(scratch, "clangd/config.yaml").write_text(
            json.dumps({"CompileFlags": {"Add": arguments.flag}, "Diagnostics": {"ClangTidy": tidy}})
        )
        rows = [
            *editing(folder, file, files, arguments.clangd),
            *starting(folder, files),
            *many_files(folder, files),
            *checking(folder, files, arguments.runs),
        ]
    print_tables([Table(str(arguments.folder), ("", "refactorscore", "Beside", "Ratio"), rows)])


if __name__ == "__main__":
    main()
