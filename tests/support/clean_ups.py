"""Applies Clean Up to each function of a random program."""

import os
from dataclasses import replace
from functools import cache
from unittest.mock import patch

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.config import Config
from refactorscore.api.cleanup import grader_for, plan_clean_up
from refactorscore.model.bundle import load_bundle
from refactorscore.project.checking import scorer_for
from refactorscore.project.user import bundle_folder
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from support.program_templates import DIALECTS, OUTSIDE
from support.refactoring import marked
from support.variants import Variant

_CLEAN_UP = replace(EXTRACT_FUNCTION, id="clean-up")
"""Clean Up is no kind of the catalogue, but a variant is counted by its kind."""


@cache
def _scorer():
    return scorer_for(load_bundle(bundle_folder(None)))


@patch.dict(os.environ, CPATH=OUTSIDE)
def clean_ups_of(language, text, seed):
    library = "Base.java" if language == "java" else "library.h"
    parsed, _, workspace = marked(text, language, {library: DIALECTS[language].library})
    report = analyse(parsed, Config().settings_for("a.c"), _scorer(), workspace.index)
    graded = (each for each in parsed.functions if report.grade_of(each))
    plans = (plan_clean_up(report, each, workspace, grader_for(_scorer())) for each in graded)
    return [
        Variant(seed, text, plan.files[0].after.data.decode(), _CLEAN_UP, plan.title)
        for plan in plans
        if plan.steps
    ]
