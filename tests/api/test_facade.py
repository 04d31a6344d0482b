"""The facade, called as a front end calls it."""

import subprocess
import sys
from pathlib import Path

import pytest

from refactorscore.api.checks import check, open_checker, write_baseline
from refactorscore.api.files import SavedFile
from refactorscore.api.refactorings import apply, list_refactorings, propose
from refactorscore.errors import UsageError
from refactorscore.text.snapshot import Span
from support.checking import magic

HERE = [Path()]


def with_findings(checked):
    return [file.source.name for file in checked.result.files if file.analysis.findings]


def test_one_checker_checks_compares_and_accepts(project):
    project.commit({"old.c": magic("old")})
    project.write({"new.c": magic("fresh", 815)})
    baseline = Path("baseline.json")
    with open_checker(use_model=False) as checker:
        whole, change = check(HERE, checker), check(HERE, checker, since="HEAD")
        assert (with_findings(whole), whole.passed) == (["new.c", "old.c"], True)
        assert (with_findings(change), change.passed) == (["new.c"], False)
        assert write_baseline(baseline, HERE, checker, whole) == 2
        assert check(HERE, checker, baseline=baseline).passed


def test_a_listed_refactoring_names_its_finding_and_is_applied_once(project):
    project.write({"a.c": magic()})
    file, start = SavedFile(Path("a.c")), magic().index("4711")
    offers = list_refactorings(file.parsed, Span(start, start + 4), file.workspace, file.report)
    (offer,) = [each for each in offers if "magic-number" in [finding.rule for finding in each.fixes]]
    proposal = propose(file.parsed, offer.plan, file.workspace)
    assert Path("a.c").read_text() == magic()
    apply(proposal)
    assert f"n * {offer.plan.name};" in Path("a.c").read_text()
    with pytest.raises(UsageError, match="has changed since it was read"):
        apply(proposal)


def test_checking_loads_neither_the_refactorings_nor_the_models_runtime():
    script = "import sys, refactorscore.cli.check; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "refactorscore.api.checks" in loaded
    assert not {"refactorscore.refactor", "onnxruntime"} & set(loaded)
