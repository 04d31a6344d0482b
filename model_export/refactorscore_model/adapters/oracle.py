"""Refactoring records from RefactoringMiner's oracle, whose repository holds the code before and after."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from refactorscore.errors import UsageError
from refactorscore.git.commits import require, resolve
from refactorscore.git.objects import list_files, read_blobs
from refactorscore.llm.advice import Refactoring
from refactorscore.llm.subject import LARGEST_SUBJECT, Subject
from refactorscore.project.workspace.sources import parse_content
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Class, Function
from refactorscore.text.files import UnreadableSourceError
from refactorscore_model.adapters.labelling import refactoring_record
from refactorscore_model.adapters.records import Record
from refactorscore_model.corpus import project_for
from refactorscore_model.labels_file import read_rows

_REVISION = "cdfaaa0"
_FOLDER = "src/test/resources/oracle/commits/"
_METHOD = re.compile(r"(\w+)\(([^()]*)\)")
_ONE_NONE_IN = 4


def oracle_records(labels: Path, repository: Path) -> Iterator[Record]:
    """As in the paper, code that has just been refactored stands for "none"."""
    if not repository.is_dir():
        raise UsageError(f"{repository} is missing: clone RefactoringMiner there")
    rows = read_rows(labels, ("repository", "sha1", "type", "validation", "description"))
    rows = [row for row in rows if row["validation"] == "TP" and row["type"] in {*Refactoring}]
    blobs = list_files(repository, resolve(repository, _REVISION) or require(repository, "HEAD"))

    @lru_cache(maxsize=8)
    def parsed(path: str) -> ParsedFile | None:
        with suppress(UnreadableSourceError, KeyError):
            return parse_content(".java", next(read_blobs(repository, [blobs[path]])))
        return None

    for (url, commit), own in groupby(rows, lambda row: (row["repository"], row["sha1"])):
        project = project_for(url, None)
        stem = f"{_FOLDER}{url.rpartition('/')[2].removesuffix('.git')}-"
        if f"{stem}{commit}.json" not in blobs:
            continue
        listing = json.loads(next(read_blobs(repository, [blobs[f"{stem}{commit}.json"]])))
        before = [f"{stem}{listing['parentCommitId']}/{path}" for path in listing["filesBefore"]]
        after = [f"{stem}{commit}/{path}" for path in listing["filesCurrent"]]
        origin = {"source": "refactoringminer", "project": project.name, "split": project.split}
        for number, row in enumerate(own):
            refactoring = Refactoring(row["type"])
            old, *new = (
                _subject(parsed, paths, *wanted)
                for paths, wanted in zip(
                    (before, after, after), _declarations(refactoring, row["description"]), strict=False
                )
            )
            found = [each for each in new if each]
            if old and found and len(found) == len(new) and old.code != found[0].code:
                yield refactoring_record(old, refactoring, found, **origin)
                if number % _ONE_NONE_IN == 0:
                    yield refactoring_record(found[0], Refactoring.NONE, (), **origin)


def _declarations(refactoring: Refactoring, description: str) -> list[tuple[str, re.Match[str] | None]]:
    """The class and method that changed: before, after, and then what was extracted."""
    owner, methods = description.rpartition(" class ")[2].strip(), list(_METHOD.finditer(description))
    if refactoring is Refactoring.EXTRACT_CLASS:
        return [(owner, None), (owner, None), (description.split()[2], None)]
    if not methods:
        return [("", None)]
    order = {Refactoring.EXTRACT_METHOD: (-1, -1, 0), Refactoring.RENAME_METHOD: (0, -1)}.get(
        refactoring, (-1, -1)
    )
    return [(owner, methods[place]) for place in order]


def _subject(
    parsed: Callable[[str], ParsedFile | None], paths: list[str], owner: str, method: re.Match[str] | None
) -> Subject | None:
    parts = owner.split(".")
    endings = tuple("/" + "/".join(parts[:end]) + ".java" for end in range(1, len(parts) + 1))
    file = next((parsed(path) for path in paths if path.endswith(endings)), None)
    if file is None:
        return None
    units: list[Function | Class] = [each for each in file.classes if each.name == parts[-1]]
    if method:
        namesakes = [each for each in file.functions if each.name == method[1]]
        names = re.findall(r"(?:^|, )(\w+) ", method[2])
        exact = [each for each in namesakes if [parameter.name for parameter in each.parameters] == names]
        units = [*(exact or namesakes)]
    if len(units) != 1 or units[0].has_error or units[0].span.end - units[0].span.start > LARGEST_SUBJECT:
        return None
    return Subject(file, units[0])
