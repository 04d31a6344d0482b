"""Compares the parser's functions and complexity with lizard's, and its speed with bare tree-sitter's.

Usage: python benchmarks/compare_lizard.py [--list] FOLDER...
"""

from __future__ import annotations

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from time import process_time
from typing import NamedTuple

import lizard
from tree_sitter import Parser

from refactorscore.syntax.detect import detect_language
from refactorscore.syntax.languages import language_of_name
from refactorscore.syntax.parse import ParsedFile, parse
from refactorscore.syntax.repairs import RepairKind
from refactorscore.syntax.units import Function
from refactorscore.text.files import UnreadableSourceError, read_source
from refactorscore.text.snapshot import Span

COLUMNS = (
    "Project",
    "lizard",
    "Also found",
    "Inactive",
    "Missed",
    "Only here",
    "Same complexity",
    "Not analysed",
    "Time",
)


class Theirs(NamedTuple):
    name: str
    first_line: int
    last_line: int
    complexity: int


def lizard_functions(parsed: ParsedFile) -> list[Theirs]:
    """Lines count from 0."""
    analysis = lizard.analyze_file.analyze_source_code(
        f"file.{parsed.language}", parsed.lexed.source.decode()
    )
    return [
        Theirs(each.name, each.start_line - 1, each.end_line - 1, each.cyclomatic_complexity)
        for each in analysis.function_list
    ]


def is_same(parsed: ParsedFile, ours: Function, theirs: Theirs) -> bool:
    """Both start in the same head, and agree on the name or on the last line."""
    line_of = parsed.snapshot.line_of
    if not line_of(ours.span.start) <= theirs.first_line <= line_of(ours.body.start_byte):
        return False
    same_name = re.sub(r"\s", "", theirs.name).endswith(ours.name.replace(" ", ""))
    return same_name or parsed.snapshot.last_line_of(ours.span) == theirs.last_line


def compare(parsed: ParsedFile) -> Iterator[tuple[str, int, str]]:
    """An outcome, a line and a detail for each function of either tool."""
    unmatched = list(parsed.functions)
    for theirs in lizard_functions(parsed):
        ours = next((each for each in unmatched if is_same(parsed, each, theirs)), None)
        if ours is None:
            line = parsed.snapshot.line_span(min(theirs.first_line, parsed.snapshot.line_count - 1))
            is_inactive = any(each.kind is RepairKind.INACTIVE for each in parsed.repairs_in(Span(*line)))
            yield "inactive" if is_inactive else "missed", theirs.first_line, theirs.name
        else:
            unmatched.remove(ours)
            outcome = "same" if ours.complexity == theirs.complexity else "differs"
            yield outcome, theirs.first_line, f"{ours.name}: {ours.complexity}, lizard {theirs.complexity}"
    for ours in unmatched:
        yield "only here", parsed.snapshot.line_of(ours.name_span.start), f"{ours.name} ({ours.kind})"


def measure_project(folder: Path, list_disagreements: bool) -> list[str]:
    counts: Counter[str] = Counter()
    our_seconds = bare_seconds = 0.0
    for path in sorted(each for each in folder.rglob("*") if language_of_name(each) and each.is_file()):
        try:
            snapshot = read_source(path).snapshot
            language = detect_language(path.name, snapshot.data)
            assert language is not None
            started = process_time()
            parsed = parse(snapshot, language)
        except UnreadableSourceError as error:
            print(f"skipped {path}: {error}", file=sys.stderr)
            continue
        parsed_at = process_time()
        Parser(parsed.grammar.tree_sitter).parse(snapshot.data)
        our_seconds += parsed_at - started
        bare_seconds += process_time() - parsed_at
        counts["bytes"] += len(snapshot.data)
        counts["unparsed"] += sum(end - start for start, end in parsed.unparsed)
        for outcome, line, detail in compare(parsed):
            counts[outcome] += 1
            if list_disagreements and outcome != "same":
                print(f"{path}:{line + 1}: {outcome}: {detail}", file=sys.stderr)
    found = counts["same"] + counts["differs"]
    total = found + counts["inactive"] + counts["missed"]
    if not found:
        sys.exit(f"{folder}: no C, C++ or Java functions to compare")
    return [
        folder.resolve().name,
        f"{total:,}",
        f"{found / total:.2%}",
        *(f"{counts[outcome]:,}" for outcome in ("inactive", "missed", "only here")),
        f"{counts['same'] / found:.1%}",
        f"{counts['unparsed'] / counts['bytes']:.2%}",
        f"{our_seconds / bare_seconds:.1f}×",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare function lists and complexity with lizard's.")
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--list", action="store_true", help="print each disagreement to stderr")
    arguments = parser.parse_args()
    print("| " + " | ".join(COLUMNS) + " |\n|" + "---|" * len(COLUMNS))
    for folder in arguments.folders:
        print("| " + " | ".join(measure_project(folder, arguments.list)) + " |", flush=True)


if __name__ == "__main__":
    main()
