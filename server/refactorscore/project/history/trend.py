"""The grade of a project's own code at each point. Today's configuration applies to all, so they compare."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from refactorscore.analysis.grading.grade import GRADES, Grade, combine
from refactorscore.git.objects import list_files
from refactorscore.project.checker import Checker
from refactorscore.project.history.blobs import BlobScore, OwnFile, score_blobs
from refactorscore.project.history.points import Point
from refactorscore.project.paths import shown_path
from refactorscore.project.runner.workers import Failed
from refactorscore.project.workspace.roots import Root, find_root
from refactorscore.project.workspace.sources import Skipped
from refactorscore.syntax.languages import language_of_name


@dataclass(frozen=True)
class GradedPoint:
    point: Point
    grade: Grade | None
    paper_grade: Grade | None
    files_by_grade: Mapping[str, int]
    files: int
    """With those that have no functions, and so no grade."""
    lines: int
    skipped: Sequence[Skipped]


def grade_points(
    repository: Path, within: Path, points: Sequence[Point], checker: Checker
) -> list[GradedPoint]:
    """`within` is the repository's folder, or a folder or file in it."""
    root_at = cache(partial(find_root, fallback=repository))
    own_file = cache(partial(_own_file, repository, within, root_at))
    trees: list[list[tuple[OwnFile, str]]] = []
    for point in points:
        checker.progress("Listing files", len(trees), len(points))
        files = list_files(repository, point.commit.id)
        trees.append([(file, blob) for path, blob in files.items() if (file := own_file(path))])
    versions = sorted((entry for tree in trees for entry in tree), key=lambda entry: entry[0].path)
    scores = score_blobs(repository, {blob: file for file, blob in versions}, checker)
    return [
        _graded(point, [(file, scores[blob]) for file, blob in tree])
        for point, tree in zip(points, trees, strict=True)
    ]


def _own_file(repository: Path, within: Path, root_at: Callable[[Path], Root], name: str) -> OwnFile | None:
    path = repository / name
    if not language_of_name(name) or not path.is_relative_to(within):
        return None
    # As in a check, hidden folders are left out.
    if any(folder.startswith(".") for folder in path.relative_to(within).parts[:-1]):
        return None
    outer, nearest = (
        root_at(folder).settings_for(path) for folder in (min(within, path.parent), path.parent)
    )
    if outer.excluded or outer.vendored or nearest.excluded or nearest.vendored or nearest.generated:
        return None
    return OwnFile(shown_path(name), nearest)


def _graded(point: Point, files: Sequence[tuple[OwnFile, BlobScore | Failed]]) -> GradedPoint:
    own = [
        score
        for file, score in files
        if isinstance(score, BlobScore) and not (score.says_generated and file.settings.generated is None)
    ]
    letters = Counter(score.grade.letter for score in own if score.grade)
    return GradedPoint(
        point,
        combine(score.grade for score in own),
        combine(score.paper_grade for score in own),
        {letter: letters[letter] for letter in GRADES},
        len(own),
        sum(score.lines for score in own),
        [Skipped(file.path, score.reason) for file, score in files if isinstance(score, Failed)],
    )
