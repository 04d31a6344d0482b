"""Table 5: the C refactorings of RefDiff's oracle, each in its file as it was before the commit."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from refactorscore.errors import UsageError
from refactorscore.git.commits import resolve
from refactorscore.git.process import GitError, git, repository_of
from refactorscore.model.bundle import Bundle
from refactorscore.model.scorer import Scorer
from refactorscore.project.workspace.sources import parse_content
from refactorscore.text.files import UnreadableSourceError
from refactorscore_model.evaluation.metrics import area_under_curve
from refactorscore_model.evaluation.protocol import line_slice, paper_grade
from refactorscore_model.labels_file import read_rows
from refactorscore_model.tables import Table

_COLUMNS = "Repository", "Commit", "Type", "Node Before", "RefactorBERT"
_RANKED_BY = "Function's grade score", "Mean refactor score", "Function length"


@dataclass(frozen=True)
class _Case:
    kind: str
    published: bool
    file_flagged: bool
    function_flagged: bool
    ranks: list[float]
    """For each of _RANKED_BY, the share of the file's other functions that it outranks."""


def run(bundle: Bundle, arguments: argparse.Namespace) -> list[Table]:
    if not arguments.labels:
        raise UsageError("pass the oracle's precision and recall sheets with --labels")
    scorer, repositories = Scorer(bundle), list(_repositories(arguments.data))
    flagged, cases = [], []
    for path in arguments.labels:
        rows = read_rows(path, _COLUMNS)
        if found := [case for row in rows if (case := _measure(scorer, repositories, row))]:
            shares = (
                fmean(getattr(case, name) for case in found)
                for name in ("file_flagged", "function_flagged", "published")
            )
            flagged.append((path.stem, f"{len(found)} of {len(rows)}", *shares, 1.0))
            cases += found
    if not cases:
        raise UsageError(f"no repository in {arguments.data} has any of the oracle's commits")
    groups = {"all": cases, "extractions": [case for case in cases if case.kind.startswith("EXTRACT")]}
    ranked = {name: [case.ranks for case in group if case.ranks] for name, group in groups.items()}
    return [
        Table(
            "Table 5: the share of cases flagged, which the paper calls precision and recall",
            (
                "Sheet",
                "Cases",
                "In the file",
                "In the function",
                "RefactorBERT, same cases",
                "Flag everything",
            ),
            flagged,
        ),
        Table(
            "The share of its file's other functions that the refactored one outranks; chance is 0.5",
            ("Refactorings", "Cases", *_RANKED_BY),
            [(name, len(ranks), *np.mean(ranks, 0).tolist()) for name, ranks in ranked.items() if ranks],
        ),
    ]


def _repositories(folder: Path) -> Iterator[Path]:
    for each in (folder, *sorted(folder.glob("*")), *sorted(folder.glob("*/*"))):
        if each.is_dir() and repository_of(each.absolute()) == each.absolute():
            yield each


def _measure(scorer: Scorer, repositories: list[Path], row: dict[str, str]) -> _Case | None:
    path, _, signature = row["Node Before"].partition(":")
    name = row["Repository"].rpartition("/")[2].lower()
    try:
        named = (each for each in repositories if name in str(each.absolute()).lower())
        repository, parent = next(
            (each, commit) for each in named if (commit := resolve(each, f"{row['Commit']}^"))
        )
        parsed = parse_content(Path(path).suffix, git(repository, "cat-file", "blob", f"{parent}:{path}"))
    except StopIteration:
        return None
    except (GitError, UnreadableSourceError) as error:
        print(f"skipped {path} in {row['Commit']}: {error}", file=sys.stderr)
        return None
    scores = scorer.score(parsed.snapshot, parsed.lexed)
    is_target = np.array([each.name == signature.partition("(")[0] for each in parsed.functions], np.bool_)
    values = np.zeros((len(_RANKED_BY), len(is_target)))
    for place, function in enumerate(parsed.functions):
        lines = line_slice(parsed, function.span)
        mean = np.average(scores.refactor[lines], weights=scores.subtokens[lines] + 1e-9)
        values[:, place] = paper_grade(scores, lines).score, mean, lines.stop - lines.start
    return _Case(
        row["Type"],
        row["RefactorBERT"].startswith("1"),
        bool(scores.flagged.any()),
        bool(values[0, is_target].any()),
        [area_under_curve(is_target, each) for each in values]
        if 0 < is_target.sum() < len(is_target)
        else [],
    )
