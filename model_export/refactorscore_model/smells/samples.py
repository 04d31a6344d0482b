"""MLCQ's labels, joined with the source code they were given to."""

from __future__ import annotations

import csv
import io
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from refactorscore.errors import UsageError
from refactorscore.text.files import UnreadableSourceError, decode_source
from refactorscore.text.origin import is_test
from refactorscore.text.snapshot import Snapshot
from refactorscore_model.labels_file import read_rows

_COLUMNS = (
    *("smell", "sample_id", "median_ge_minor", "code_name", "repository", "commit_hash", "path"),
    *("start_line", "source_repo", "source_path", "source_kind"),
)
_COPY_COMMITS = {"ctiber/seismic": "4508669", "milica-skipina/ML-code-smell-detection": "6b58a78"}
_Address = tuple[str, str]
"""A repository's OWNER/NAME, and COMMIT:PATH in it."""


@dataclass(frozen=True)
class Sample:
    rule: str
    project: str
    positive: bool
    name: str
    """The simple name of the class or method that was rated."""
    snapshot: Snapshot
    line: int
    """Where it starts, from 0."""
    whole_file: bool
    """False for a method's text alone, wrapped in an empty class."""
    in_test: bool = False
    is_major: bool = False
    """Whether the reviewers rated it major or worse."""


def load_samples(labels: Path, repositories: Path) -> tuple[list[Sample], int]:
    """The samples whose source is under `repositories`, and the number of labels without source."""
    rows = _read_labels(labels)
    files = _read_files(repositories, (a for row in rows for a in (_upstream(row), _copy(row))))
    tables = {_copy(row) for row in rows if row["source_kind"] == "method_text"} & files.keys()
    methods = {
        record["sample_id"]: record["method"]
        for table in tables
        for record in csv.DictReader(io.StringIO(files[table].data.decode(), newline=""))
    }
    samples = []
    for row in rows:
        whole = files.get(_upstream(row)) or (files.get(_copy(row)) if _copy(row) not in tables else None)
        if whole is None and row["sample_id"] not in methods:
            continue
        samples.append(
            Sample(
                rule=row["smell"].replace(" ", "-"),
                project=row["repository"],
                positive=row["median_ge_minor"] == "1",
                name=row["code_name"].split(" ")[0].replace("#", ".").rpartition(".")[2],
                snapshot=whole or Snapshot.of(f"class Wrapper {{\n{methods[row['sample_id']]}\n}}\n"),
                line=int(row["start_line"]) - 1 if whole else 1,
                whole_file=whole is not None,
                in_test=is_test(row["path"]),
                is_major=row.get("median_ge_major") == "1",
            )
        )
    return samples, len(rows) - len(samples)


def _read_labels(path: Path) -> list[dict[str, str]]:
    rows = read_rows(path, _COLUMNS)
    for number, row in enumerate(rows, 2):
        if row["median_ge_minor"] not in ("0", "1") or not row["start_line"].isdecimal():
            raise UsageError(f"{path}, row {number}: median_ge_minor must be 0 or 1, and start_line a number")
    return rows


def _upstream(row: dict[str, str]) -> _Address:
    repository = row["repository"].rpartition(":")[2].removesuffix(".git")
    return repository, f"{row['commit_hash']}:{row['path'].lstrip('/')}"


def _copy(row: dict[str, str]) -> _Address:
    return row["source_repo"], f"{_COPY_COMMITS.get(row['source_repo'], 'HEAD')}:{row['source_path']}"


def _read_files(repositories: Path, addresses: Iterable[_Address]) -> dict[_Address, Snapshot]:
    wanted = defaultdict(set)
    for repository, name in addresses:
        wanted[repository].add(name)
    files = {}
    for repository, names in wanted.items():
        folder = repositories / repository.replace("/", "+")
        if repository and folder.is_dir():
            for name, content in _read_objects(folder, sorted(names)):
                try:
                    files[repository, name] = decode_source(content).snapshot
                except UnreadableSourceError:
                    continue
    return files


def _read_objects(clone: Path, names: list[str]) -> Iterator[tuple[str, bytes]]:
    request = "".join(f"{name}\n" for name in names).encode()
    result = subprocess.run(["git", "-C", clone, "cat-file", "--batch"], input=request, capture_output=True)
    if result.returncode:
        raise UsageError(f"git cannot read {clone}: {result.stderr.decode(errors='replace').strip()}")
    output = io.BytesIO(result.stdout)
    for name in names:
        size = output.readline().split()[-1]
        if size.isdigit():
            yield name, output.read(int(size) + 1)[:-1]
