import csv
import json
import subprocess

import numpy as np
import pytest
from sklearn.metrics import f1_score, matthews_corrcoef

from refactorscore.smells.fitted import MODELS
from refactorscore.text.snapshot import Snapshot
from refactorscore_model.cli import main
from refactorscore_model.smells.fit import RECIPES, agreement, cross_validate
from refactorscore_model.smells.measure import Measured, measure
from refactorscore_model.smells.samples import Sample
from support.smells import JAVA, findings

COLUMNS = """smell sample_id median_ge_minor code_name repository commit_hash path start_line
    source_repo source_path source_kind"""
PROJECTS = 6


def source(size):
    """Everything about the class and its method `work` grows with `size`."""
    accessors = "".join(f"int f{n}; int getF{n}() {{ return f{n}; }}\n" for n in range(size))
    calls = "".join(f"if (other.has{n}()) other.use{n}();\n" for n in range(size))
    return f"class Subject {{\nvoid work(Other other) {{\n{calls}}}\n{accessors}}}\n"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    root = tmp_path_factory.mktemp("corpus")
    rows = [
        COLUMNS.split(),
        ["blob", 0, 1, "Lost", "host:owner/absent.git", "HEAD", "/Lost.java", 1, "", "", ""],
    ]
    for project in range(PROJECTS):
        clone = root / f"owner+p{project}"
        clone.mkdir()
        for size in (2, 3, 30 + project):
            (clone / f"S{size}.java").write_text(source(size))
            for rule in RECIPES:
                name = "a.Subject" if rule in ("blob", "data-class") else "a.Subject#work Other"
                place = (f"host:owner/p{project}.git", "HEAD", f"/S{size}.java", 1)
                rows.append([rule.replace("-", " "), len(rows), int(size > 3), name, *place, "", "", ""])
        identity = ("-c", "user.name=t", "-c", "user.email=t@example.invalid", "-c", "commit.gpgsign=false")
        for command in (("init",), ("add", "."), (*identity, "commit", "-m", "Add")):
            subprocess.run(["git", "-C", clone, *command], check=True, capture_output=True)
    with (root / "labels.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows(rows)
    return root


def test_command_learns_separable_labels(corpus, tmp_path, capsys):
    output = tmp_path / "fitted.json"
    assert main(["fit-smells", str(corpus / "labels.csv"), str(corpus), "--output", str(output)]) == 0
    printed = capsys.readouterr()
    assert "72 labels have their source, 1 do not" in printed.err
    assert "| long-method | fitted, cross-validated | 18 | 6 | 1.000 | 1.000 | 1.000 | 1.000" in printed.out
    models = json.loads(output.read_text())["models"]
    assert {rule: tuple(model["weights"]) for rule, model in models.items()} == {
        rule: tuple(model.weights) for rule, model in MODELS.items()
    }


def test_command_names_what_is_missing(corpus, tmp_path, capsys):
    assert main(["fit-smells", str(corpus / "labels.csv"), str(tmp_path)]) == 2
    assert "too few samples of long-method" in capsys.readouterr().err
    (tmp_path / "other.csv").write_text("smell,path\n")
    assert main(["fit-smells", str(tmp_path / "other.csv"), str(corpus)]) == 2
    assert "lacks the columns sample_id" in capsys.readouterr().err


@pytest.mark.parametrize("rule", RECIPES)
def test_the_shipped_rule_gives_the_verdict_that_the_fit_measures(rule):
    recipe, model, verdicts = RECIPES[rule], MODELS[rule], set()
    name = "Subject" if rule in ("blob", "data-class") else "work"
    for size in (0, 1, 4, 5, 9, 14, 30, 120):
        (sample,) = measure([Sample(rule, "p", True, name, Snapshot.of(source(size)), 0, True)])[rule]
        verdict = recipe.reports(model, sample.features)
        assert bool(findings(rule, source(size), JAVA)) == verdict
        verdicts.add(verdict)
    assert verdicts == {False, True}


def test_a_project_is_never_judged_by_its_own_labels():
    def sample(project, members, positive):
        return Measured(
            project, positive, True, {"members": members, "calls": 1, "own_calls": 1, "uses": 1}, False
        )

    others = [sample(f"p{n}", members, members == 9) for n in range(5) for members in (3, 9)]
    contrary = [sample("odd", members, members == 3) for members in (3, 9) * 100]
    reported = cross_validate(RECIPES["feature-envy"], [*others, *contrary], seed=0)
    assert list(reported[-2:]) == [False, True]


def test_agreement_matches_scikit_learn():
    reported, truth = np.random.default_rng(0).random((2, 200)) < 0.3
    ours = agreement(reported, truth)
    assert (ours.f1, ours.mcc) == pytest.approx(
        (f1_score(truth, reported), matthews_corrcoef(truth, reported))
    )
