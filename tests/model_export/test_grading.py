"""`evaluate-grade`, on a history and on ratings whose right answer is known."""

import json
import subprocess

import msgspec

from refactorscore.analysis.grading.formula import Formula
from support.histories import commit, make_history, model

COLUMNS = "smell,sample_id,median_ge_minor,median_ge_major,code_name,repository,commit_hash,path,start_line"


def write_ratings(folder):
    """Returns the table, in which longer methods are rated worse."""
    sizes = {"none": (5, 0, 0), "fine": (8, 0, 0), "minor": (25, 1, 0), "major": (70, 1, 1)}
    bodies = [f"void {name}() {{ {'step(); ' * size}}}" for name, (size, *_) in sizes.items()]
    rows = [f"{COLUMNS},source_repo,source_path,source_kind"]
    for project in ("a", "b", "c", "d", "e"):
        clone = folder / f"rated+{project}"
        commit(clone, "Start", {"A.java": ["class A {", *bodies, "}"]})
        head = subprocess.check_output(["git", "-C", clone, "rev-parse", "HEAD"], text=True).strip()
        rows += (
            f"long method,1,{minor},{major},A#{name},git@host:rated/{project}.git,{head},/A.java,2,,,"
            for name, (_, minor, major) in sizes.items()
        )
    (folder / "ratings.csv").write_text("\n".join(rows))
    return folder / "ratings.csv"


def test_the_grade_is_fitted_and_measured_beside_its_baselines(tmp_path, capsys):
    clones, data, weights = tmp_path / "clones", tmp_path / "data", tmp_path / "weights.json"
    make_history(clones / "owner+tool", 0)
    (tmp_path / "owner").mkdir()
    subprocess.run(["git", "clone", "-q", clones / "owner+tool", tmp_path / "owner/tool"], check=True)
    assert model("mine", tmp_path / "owner/tool", "--split", "validation", "--out", data, "--jobs", 1) == 0
    arguments = ("evaluate-grade", data, "--clones", clones, "--labels", write_ratings(clones))
    capsys.readouterr()
    assert model(*arguments, "--fit", weights, "--format", "json") == 0
    rows = {row["Figure"]: row for row in json.loads(capsys.readouterr().out)["tables"][0]["rows"]}
    better = rows["Functions that an extraction made better"]
    assert (better["Cases"], better["The grade"]) == (6, 1)
    for figure in ("MLCQ Long Method AUC", 'MLCQ "major" or worse: C or worse', 'MLCQ "none": A or B'):
        assert rows[figure]["The grade"] == 1
    assert 8 < msgspec.json.decode(weights.read_bytes(), type=Formula).band_edges[1] < 3 * 70

    assert model(*arguments, "--fit", weights, "--split", "test") == 2
    assert "never reads the test split" in capsys.readouterr().err
