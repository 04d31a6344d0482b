"""Build the adapters' data sets."""

from __future__ import annotations

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import get_args

from refactorscore.errors import UsageError
from refactorscore.llm.subject import LARGEST_SUBJECT, Subject
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParseLimitError, parse
from refactorscore.syntax.units import Class, Function
from refactorscore_model.adapters.labelling import detection_record
from refactorscore_model.adapters.mined import mined_records
from refactorscore_model.adapters.oracle import oracle_records
from refactorscore_model.adapters.records import DataSet, Record, deduplicated, write_records
from refactorscore_model.corpus import project_for
from refactorscore_model.dataset import SPLITS, SUFFIX, Shard
from refactorscore_model.smells.samples import Sample, load_samples
from refactorscore_model.tables import Cell, Table, print_tables


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, help="the data sets' folder")
    parser.add_argument("--mlcq", type=Path, metavar="CSV", help="MLCQ's labels")
    parser.add_argument(
        "--oracle", type=Path, metavar="CSV", help="RefactoringMiner's validated refactorings"
    )
    parser.add_argument(
        "--repositories",
        type=Path,
        metavar="DIR",
        help="the git clones that hold their code, each named OWNER+NAME",
    )
    parser.add_argument("--mined", type=Path, metavar="DATA", help="the folder that `mine` wrote")
    parser.add_argument(
        "--per-project",
        type=int,
        default=60,
        metavar="N",
        help="extractions from each mined project (default: 60)",
    )


def run(arguments: argparse.Namespace) -> int:
    if (arguments.mlcq or arguments.oracle) and not arguments.repositories:
        raise UsageError("--mlcq and --oracle need --repositories")
    records: list[Record] = []
    if arguments.oracle:
        records += oracle_records(arguments.oracle, arguments.repositories / "tsantalis+RefactoringMiner")
    if arguments.mlcq:
        records += _rated_records(load_samples(arguments.mlcq, arguments.repositories)[0])
    projects: defaultdict[str, list[Shard]] = defaultdict(list)
    for shard in map(Shard.open, sorted(arguments.mined.glob(f"*{SUFFIX}")) if arguments.mined else ()):
        projects[shard.header.project].append(shard)
    for shards in projects.values():
        records += mined_records(shards, arguments.per_project)
    if not records:
        raise UsageError("nothing was found to build from: pass --mlcq, --oracle or --mined, with their code")
    arguments.out.mkdir(parents=True, exist_ok=True)
    counts: Counter[tuple[str, str, str]] = Counter()
    for task in get_args(DataSet):
        own = deduplicated(record for record in records if record.task == task)
        write_records(arguments.out, task, own)
        counts.update((task, record.source, record.split) for record in own)
    rows: list[tuple[Cell, ...]] = [
        (*key, *(counts[*key, split] for split in SPLITS)) for key in sorted({key[:2] for key in counts})
    ]
    print_tables([Table(f"Records in {arguments.out}", ("Data set", "Source", *SPLITS), rows)])
    return 0


def _rated_records(samples: list[Sample]) -> Iterator[Record]:
    ratings: defaultdict[tuple[str, str, int, bytes], list[Sample]] = defaultdict(list)
    for sample in samples:
        ratings[sample.project, sample.name, sample.line, sample.snapshot.data].append(sample)
    for own in ratings.values():
        sample, project = own[0], project_for(own[0].project, None)
        with suppress(ParseLimitError):
            parsed = parse(sample.snapshot, Language.JAVA)
            units: tuple[Function | Class, ...] = (
                parsed.classes if sample.rule in ("blob", "data-class") else parsed.functions
            )
            named = [
                each
                for each in units
                if each.name == sample.name and each.span.end - each.span.start <= LARGEST_SUBJECT
            ]
            if unit := min(
                named,
                key=lambda each: abs(parsed.snapshot.line_of(each.span.start) - sample.line),
                default=None,
            ):
                rated = {each.rule: each.positive for each in own}
                yield detection_record(
                    Subject(parsed, unit), rated, source="mlcq", project=project.name, split=project.split
                )
