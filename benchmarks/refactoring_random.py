"""Applies every offered refactoring to random programs, and compares how they compile and what they print.

PYTHONPATH=tests python benchmarks/refactoring_random.py LOG --edits 20000

C and C++ run under AddressSanitizer and UndefinedBehaviorSanitizer, and a new warning is a failure. Each
batch of programs adds a line to LOG, so a run that is stopped goes on where it was. Each failure is printed
with its diff, and makes the exit status 1.
"""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any
from unittest.mock import patch

from support.flattening_templates import dialect
from support.program_templates import DIALECTS
from support.variant_runs import failures
from support.variants import variants


def run_batch(language: str, seeds: range) -> dict[str, Any]:
    # Every fourth batch has the shapes that the refactorings of `if` and of parameters need.
    shapes = {language: dialect(language)} if seeds.start // len(seeds) % 4 == 3 else {}
    with tempfile.TemporaryDirectory() as name, patch.dict(DIALECTS, shapes):
        found = [each for seed in seeds for each in variants(language, seed)]
        failed = failures(language, found, Path(name))
    for variant, problem in failed:
        print(f"== {language}: {variant.describe(problem)}\n", flush=True)
    return {
        "language": language,
        "seeds": [seeds.start, seeds.stop],
        "edits": Counter(each.kind.id for each in found if each.kind),
        "failed": Counter(each.kind.id for each, _ in failed),
    }


def total(batches: list[dict[str, Any]], field: str) -> Counter[str]:
    return sum((Counter(each[field]) for each in batches), Counter[str]())


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("log", type=Path, metavar="LOG")
    parser.add_argument("--edits", type=int, default=20_000, help="stop once the log holds this many")
    parser.add_argument("--languages", nargs="+", choices=DIALECTS, default=list(DIALECTS))
    parser.add_argument("--seed", type=int, default=100, help="the first; the tests use the lowest")
    parser.add_argument("--batch", type=int, default=6, help="programs for each compiler run")
    arguments = parser.parse_args()
    arguments.log.touch()
    batches = [json.loads(line) for line in arguments.log.read_text().splitlines()]
    while total(batches, "edits").total() < arguments.edits:
        done = {name: [each for each in batches if each["language"] == name] for name in arguments.languages}
        language = min(done, key=lambda name: total(done[name], "edits").total())
        first = max((each["seeds"][1] for each in done[language]), default=arguments.seed)
        batches.append(run_batch(language, range(first, first + arguments.batch)))
        with arguments.log.open("a") as log:
            print(json.dumps(batches[-1]), file=log)
    edits, failed = total(batches, "edits"), total(batches, "failed")
    print("| Refactoring | Edits | Failed |\n|---|---|---|")
    for kind, count in edits.most_common():
        print(f"| {kind} | {count} | {failed[kind]} |")
    print(f"| All | {edits.total()} | {failed.total()} |")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
