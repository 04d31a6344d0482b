"""How often the best ranges of a method include the one that a developer extracted.

python benchmarks/refactoring_recall.py LABELS SOURCES

LABELS is a folder of PROJECT.csv files with the columns class_name, function_name, offset_start and
offset_end (in characters). SOURCES/PROJECT holds each project's code. A range matches if its first and last
lines together are off by at most the tolerance, a share of the method's lines.
"""

from __future__ import annotations

import argparse
import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from refactoring_project import open_project

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.config import Config
from refactorscore.model.bundle import load_bundle
from refactorscore.model.scorer import Scorer
from refactorscore.project.user import bundle_folder
from refactorscore.project.workspace.disk import DiskWorkspace
from refactorscore.refactor.action import Action
from refactorscore.refactor.catalog import plan
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION, best_extractions
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.statements import snap_to_statements
from refactorscore.syntax.units import Function
from refactorscore.text.snapshot import Span

COLUMNS = ("Ranges", "Accepted as a selection", "Top 1", "Top 3", "Top 5", "Top 5, longest first")
_EVERY_RANGE = 10_000
_NO_RULES = replace(Config().settings_for(""), rules={})


class Case(NamedTuple):
    parsed: ParsedFile
    function: Function
    span: Span
    workspace: DiskWorkspace


def cases(labels: Path, folder: Path) -> Iterator[Case]:
    workspace = open_project(folder).workspace
    paths = [path for path, _ in workspace.index.files()]
    with labels.open(newline="") as file:
        for row in csv.DictReader(file):
            ending = "/" + row["class_name"].replace(".", "/") + ".java"
            path = next((each for each in paths if Path(each).as_posix().endswith(ending)), "")
            parsed = workspace.parsed(path)
            if parsed is None:
                raise SystemExit(f"{folder} has no class {row['class_name']}")
            text = parsed.snapshot.data.decode()
            span = Span(*(len(text[: int(row[each])].encode()) for each in ("offset_start", "offset_end")))
            hosts = (each for each in parsed.functions if each.name == row["function_name"])
            function = next((each for each in hosts if each.span.touches(span.start)), None)
            if function is None:
                raise SystemExit(f"{path} has no method {row['function_name']} at {span.start}")
            yield Case(parsed, function, span, workspace.around(path, parsed))


def _code_lines(parsed: ParsedFile, span: Span) -> tuple[int, int]:
    """Comments and white space at either end do not count."""
    start, end = span.trimmed(parsed.code)
    return parsed.snapshot.line_of(start), parsed.snapshot.line_of(end - 1)


def rank_of_match(case: Case, actions: Sequence[Action], tolerance: float) -> float:
    first, last = _code_lines(case.parsed, case.span)
    top, bottom = _code_lines(case.parsed, case.function.span)
    for rank, action in enumerate(actions, 1):
        start, end = _code_lines(case.parsed, action.span)
        if abs(start - first) + abs(end - last) <= tolerance * (bottom - top + 1):
            return rank
    return float("inf")


def measure(case: Case, scorer: Scorer | None, tolerance: float) -> Counter[str]:
    parsed, function, span, workspace = case
    ranking = analyse(parsed, _NO_RULES, scorer).ranking
    ranked = best_extractions(parsed, "refactor-prone", function.span, ranking, workspace, _EVERY_RANGE)
    rank = rank_of_match(case, ranked, tolerance)
    longest = sorted(ranked, key=lambda action: action.span.start - action.span.end)
    selected = plan(parsed, EXTRACT_FUNCTION, snap_to_statements(parsed, span), workspace)
    hits = (
        True,
        isinstance(selected, Action),
        rank <= 1,
        rank <= 3,
        rank <= 5,
        rank_of_match(case, longest, tolerance) <= 5,
    )
    return Counter(column for column, is_hit in zip(COLUMNS, hits, strict=True) if is_hit)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("labels", type=Path, metavar="LABELS")
    parser.add_argument("sources", type=Path, metavar="SOURCES")
    parser.add_argument("--tolerance", type=float, default=0.03)
    parser.add_argument("--no-model", action="store_true", help="rank without the model's scores")
    arguments = parser.parse_args()
    scorer = None if arguments.no_model else Scorer(load_bundle(bundle_folder()))
    rows = {
        labels.stem: sum(
            (
                measure(case, scorer, arguments.tolerance)
                for case in cases(labels, arguments.sources / labels.stem)
            ),
            Counter[str](),
        )
        for labels in sorted(arguments.labels.glob("*.csv"))
    }
    if not rows:
        raise SystemExit(f"{arguments.labels} has no CSV files")
    print(f"| Project | {' | '.join(COLUMNS)} |\n|{'---|' * (len(COLUMNS) + 1)}")
    for name, counts in (*rows.items(), ("All", sum(rows.values(), Counter[str]()))):
        total = counts[COLUMNS[0]]
        print(f"| {name} | {total} | {' | '.join(f'{counts[each] / total:.1%}' for each in COLUMNS[1:])} |")


if __name__ == "__main__":
    main()
