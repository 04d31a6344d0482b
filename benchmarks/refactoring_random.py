"""Applies every kind of refactoring to random programs, and compares how they compile and what they print.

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
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from refactorscore.refactor import catalog
from support import branch_templates, exit_templates, flattening_templates
from support.clean_ups import clean_ups_of
from support.program_templates import DIALECTS, Dialect
from support.programs import program
from support.twins import program_with_twin
from support.variant_runs import failures
from support.variants import Variant, variants_of


class Family(NamedTuple):
    """Programs of the shape that some refactorings need."""

    dialect: Callable[[str], Dialect]
    kinds: Sequence[str]
    program: Callable[[str, int], str] = program


_ALL = tuple(catalog.REFACTORINGS)
_FAMILIES = (
    Family(DIALECTS.__getitem__, _ALL),
    Family(flattening_templates.dialect, flattening_templates.KINDS),
    Family(flattening_templates.hazards_in_branches, flattening_templates.KINDS),
    Family(DIALECTS.__getitem__, ("share-duplicates",), program_with_twin),
    Family(exit_templates.dialect, ("extract-function",)),
    Family(DIALECTS.__getitem__, _ALL),
    Family(branch_templates.dialect, ("split-branches",)),
    Family(exit_templates.dialect, ("share-duplicates",), program_with_twin),
)


def edited(language: str, family: Family, seed: int, most: int) -> list[Variant]:
    kinds = {kind: catalog.REFACTORINGS[kind] for kind in family.kinds}
    with patch.dict(DIALECTS, {language: family.dialect(language)}):
        text = family.program(language, seed)
    with patch.object(catalog, "REFACTORINGS", kinds):
        found = variants_of(language, text, seed, most)
    return found + clean_ups_of(language, text, seed)


def run_batch(language: str, seeds: range, most: int) -> dict[str, Any]:
    found: list[Variant] = []
    for seed in seeds:
        # Each family counts its own programs, since consecutive numbers take consecutive statements.
        number, turn = divmod(seed, len(_FAMILIES))
        number += 1000 * turn
        found += (replace(each, seed=seed) for each in edited(language, _FAMILIES[turn], number, most))
    with tempfile.TemporaryDirectory() as name:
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
    parser.add_argument("--seed", type=int, default=160, help="the first; the tests use the lowest")
    parser.add_argument("--batch", type=int, default=32, help="programs for each compiler run")
    parser.add_argument("--most", type=int, default=15, help="edits of each kind to a program")
    arguments = parser.parse_args()
    arguments.log.touch()
    batches = [json.loads(line) for line in arguments.log.read_text().splitlines()]
    while total(batches, "edits").total() < arguments.edits:
        done = {name: [each for each in batches if each["language"] == name] for name in arguments.languages}
        language = min(done, key=lambda name: total(done[name], "edits").total())
        first = max((each["seeds"][1] for each in done[language]), default=arguments.seed)
        batches.append(run_batch(language, range(first, first + arguments.batch), arguments.most))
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
