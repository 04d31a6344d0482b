"""Runs `check` on ever larger random samples of a folder's files, for its time and memory."""

from __future__ import annotations

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from refactorscore.syntax.languages import language_of_name
from refactorscore_model.tables import Table, print_tables

_LINES = 250_000, 500_000, 1_000_000, 2_000_000


def check(folder: Path) -> tuple[dict, float, int]:
    """The result, the seconds, and the peak memory of all its processes together."""
    command = [sys.executable, "-m", "refactorscore", "check", "--no-cache", "--format", "json", folder]
    with tempfile.TemporaryFile() as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=output)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(0.25)
        seconds = time.perf_counter() - start
        output.seek(0)
        return json.load(output), seconds, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it needs two million lines")
    folder = parser.parse_args().folder
    files = sorted(each for each in folder.rglob("*") if language_of_name(each.name) and each.is_file())
    random.Random(0).shuffle(files)
    rows, lines = [], 0
    with tempfile.TemporaryDirectory() as scratch:
        for wanted in _LINES:
            while lines < wanted and files:
                copy = Path(scratch, (file := files.pop()).relative_to(folder))
                copy.parent.mkdir(parents=True, exist_ok=True)
                lines += shutil.copyfile(file, copy).read_bytes().count(b"\n")
            result, seconds, peak = check(Path(scratch))
            rows.append(
                (lines, len(result["files"]), round(seconds), round(seconds * 10**6 / lines), peak // 10**6)
            )
    print_tables(
        [Table(str(folder), ("Lines", "Files", "Seconds", "Seconds a million lines", "Peak MB"), rows)]
    )


if __name__ == "__main__":
    main()
