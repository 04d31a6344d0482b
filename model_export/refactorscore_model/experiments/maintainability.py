"""Whether the file score agrees with experts' maintainability ratings."""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.config import Config
from refactorscore.errors import UsageError
from refactorscore.model.bundle import Bundle
from refactorscore.model.scorer import Scorer
from refactorscore.project.workspace.sources import parse_content
from refactorscore.text.files import UnreadableSourceError, read_bytes
from refactorscore_model.evaluation.metrics import area_under_curve
from refactorscore_model.labels_file import read_rows
from refactorscore_model.tables import Table

_COLUMNS = "path", "Overall", "Code_Health", "TD_Ratio"
_HIGHEST_MAINTAINABLE = 1
_PUBLISHED_AUC = {
    "File score": None,
    "The paper's density": None,
    "Flagged subtokens": None,
    "Line count": 0.948,
    "CodeScene's Code Health": 0.947,
    "SonarQube's debt ratio": 0.595,
}


def run(bundle: Bundle, arguments: argparse.Namespace) -> list[Table]:
    if len(arguments.labels) != 1:
        raise UsageError("pass the table of ratings with --labels")
    scorer, rows, measured = Scorer(bundle), read_rows(arguments.labels[0], _COLUMNS), []
    settings = replace(Config().settings_for(""), rules={})
    for row in rows:
        # The published table has Windows paths, one of them with a typo.
        path = Path(arguments.data, row["path"].replace("\\", "/").replace("sourcefile.s", "sourcefiles"))
        try:
            parsed = parse_content(path.suffix, read_bytes(path))
            rating, health, debt = (float(row[column].replace(",", ".")) for column in _COLUMNS[1:])
        except (UnreadableSourceError, ValueError) as error:
            print(f"skipped {path}: {error}", file=sys.stderr)
            continue
        report = analyse(parsed, settings, scorer)
        # A file with no functions has nothing wrong with it.
        scores = [each.score if each else 0 for each in (report.grade, report.paper_grade_of(None))]
        flagged = report.scores.subtoken_counts()[0] if report.scores else 0
        measured.append((rating, *scores, flagged, parsed.snapshot.line_count, -health, debt))
    if len({rating > _HIGHEST_MAINTAINABLE for rating, *_ in measured}) < 2:
        raise UsageError(
            f"{arguments.data} must hold both maintainable and unmaintainable files of the table"
        )
    ratings, *predictors = np.array(measured).T
    return [
        Table(
            f"Telling the files rated unmaintainable, in {len(measured)} of {len(rows)} files",
            ("Predictor", "AUC", "Spearman with the rating", "Published AUC"),
            [
                (
                    name,
                    area_under_curve(ratings > _HIGHEST_MAINTAINABLE, values),
                    float(np.nan_to_num(spearmanr(ratings, values)[0])),
                    published,
                )
                for (name, published), values in zip(_PUBLISHED_AUC.items(), predictors, strict=True)
            ],
        )
    ]
