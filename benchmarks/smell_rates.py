"""Findings per 1,000 lines for each smell at its default options, and the time that the rules take.

python benchmarks/smell_rates.py PROJECT... [--sample RULE]
"""

from __future__ import annotations

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from time import process_time
from typing import NamedTuple

from refactorscore.smells.detect import find_smells
from refactorscore.smells.file import SmellMemo
from refactorscore.smells.finding import Finding
from refactorscore.smells.registry import RULES, default_options
from refactorscore.symbols.extract import file_symbols
from refactorscore.symbols.index import WorkspaceIndex
from refactorscore.syntax.detect import detect_language
from refactorscore.syntax.languages import language_of_name
from refactorscore.syntax.parse import parse
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.text.files import UnreadableSourceError, read_source
from refactorscore.text.origin import is_generated, is_test, is_vendored
from refactorscore.text.snapshot import Snapshot

_SAMPLE_SIZE = 20


class Located(NamedTuple):
    path: Path
    snapshot: Snapshot
    finding: Finding


@dataclass
class Project:
    name: str
    lines: int = 0
    findings: list[Located] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=lambda: dict.fromkeys(("parse", "rules", "again"), 0.0))


def _parsed_files(root: Path, project: Project) -> Iterator[tuple[str, ParsedFile]]:
    for path in sorted(root.rglob("*")):
        name = path.relative_to(root).as_posix()
        if language_of_name(name) is None or is_vendored(name):
            continue
        try:
            snapshot = read_source(path).snapshot
            language = detect_language(name, snapshot.data)
            if language and not is_generated(name, snapshot.data):
                started = process_time()
                parsed = parse(snapshot, language)
                project.seconds["parse"] += process_time() - started
                yield name, parsed
        except UnreadableSourceError:
            continue


def survey(root: Path) -> Project:
    project, index = Project(root.resolve().name), WorkspaceIndex()
    files = dict(_parsed_files(root, project))
    for name, parsed in files.items():
        index.update(name, file_symbols(parsed))
    index.complete = True
    defaults = default_options()
    others = {rule.id: rule.options for rule in RULES.values() if not rule.enabled}
    for name, parsed in files.items():
        memo = SmellMemo()
        for run in ("rules", "again"):
            started = process_time()
            findings = find_smells(parsed, defaults, index=index, is_test=is_test(name), memo=memo)
            project.seconds[run] += process_time() - started
        findings += find_smells(parsed, others, index=index, is_test=is_test(name))
        project.findings += (Located(root / name, parsed.snapshot, each) for each in findings)
        project.lines += parsed.snapshot.line_count
    return project


def _print_rates(projects: list[Project]) -> None:
    lines = [each.lines for each in projects]
    counts = [Counter(found.finding.rule for found in each.findings) for each in projects]

    def print_row(label: str, rules: list[str]) -> None:
        numbers = [sum(each[rule] for rule in rules) for each in counts]
        pairs = zip((*numbers, sum(numbers)), (*lines, sum(lines)), strict=True)
        print(
            f"| {label}",
            *(f"{1000 * n / total:.2f}" if n else "0" for n, total in pairs),
            f"{sum(numbers)} |",
            sep=" | ",
        )

    print("| Rule", *(each.name for each in projects), "all", "findings |", sep=" | ")
    print("|---" * (len(projects) + 3) + "|")
    print("| Lines", *(f"{each:,}" for each in (*lines, sum(lines))), "|", sep=" | ")
    for rule in RULES.values():
        print_row(rule.id if rule.enabled else f"{rule.id} (off)", [rule.id])
    print_row("All that are on", list(default_options()))
    cost = {
        step: 1000 * 1000 * sum(each.seconds[step] for each in projects) / max(sum(lines), 1)
        for step in projects[0].seconds
    }
    print(
        f"\nCPU per 1,000 lines: parse {cost['parse']:.1f} ms, default rules {cost['rules']:.1f} ms, "
        f"the same with unchanged functions {cost['again']:.1f} ms"
    )


def sample(projects: list[Project], rule: str, seed: int) -> list[Located]:
    """Drawn from the projects in turn, so that the largest does not fill the sample."""
    generator = random.Random(seed)
    ranked: list[tuple[int, Located]] = []
    for project in projects:
        found = [each for each in project.findings if each.finding.rule == rule]
        ranked += enumerate(generator.sample(found, len(found)))
    return [each for _, each in sorted(ranked, key=lambda pair: pair[0])[:_SAMPLE_SIZE]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path, metavar="PROJECT")
    parser.add_argument("--sample", choices=list(RULES), metavar="RULE", help="list random findings to read")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for root in arguments.projects:
        if not root.is_dir():
            parser.error(f"{root} is not a folder")
    projects = [survey(root) for root in arguments.projects]
    if arguments.sample is None:
        _print_rates(projects)
        return
    for path, snapshot, finding in sample(projects, arguments.sample, arguments.seed):
        print(f"{path}:{snapshot.line_of(finding.span.start) + 1}: {finding.message}")


if __name__ == "__main__":
    main()
