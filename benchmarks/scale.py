"""Runs `check` on growing parts of a folder of projects, for its time, memory and skipped files."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from refactorscore_model.tables import Table, print_tables


def check(projects: Sequence[Path]) -> tuple[dict, str, float, int]:
    """The result, stderr, the seconds, and the peak memory of all its processes together."""
    command = [sys.executable, "-m", "refactorscore", "check", "--no-cache", "--format", "json", *projects]
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile("w+") as errors:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=output, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(0.25)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        return json.load(output), errors.read(), seconds, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="each folder in it is a project")
    parser.add_argument(
        "--steps", type=int, default=4, help="each has twice the projects of the last (default: 4)"
    )
    arguments = parser.parse_args()
    projects = sorted(each for each in arguments.folder.iterdir() if each.is_dir())
    rows = []
    for step in reversed(range(arguments.steps)):
        result, errors, seconds, peak = check(projects[:: 2**step])
        lines = sum(file["lines"] for file in result["files"])
        counts = len(result["files"]), len(result["skipped"]), errors.count("Traceback")
        rows.append((lines, *counts, round(seconds), round(seconds * 10**6 / lines), peak // 10**6))
    reasons = Counter(re.sub(r"[\d,.]{2,}", "N", each["reason"]) for each in result["skipped"])
    columns = "Lines", "Files", "Skipped", "Tracebacks", "Seconds", "Seconds a million lines", "Peak MB"
    print_tables(
        [Table("Runs", columns, rows), Table("Skips in the last", ("Reason", "Files"), reasons.most_common())]
    )


if __name__ == "__main__":
    main()
