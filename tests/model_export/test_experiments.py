"""The paper's experiments, on data whose right answer is known."""

import json

from refactorscore.git.process import git
from refactorscore_model.corpus import project_for
from support.histories import commit, model, source


def tables(capsys, data, experiment, *more):
    capsys.readouterr()
    assert model("evaluate", data, "--experiment", experiment, "--format", "json", *more) == 0
    return [table["rows"] for table in json.loads(capsys.readouterr().out)["tables"]]


def by_first_column(rows):
    return {next(iter(row.values())): row for row in rows}


def test_the_paper_protocol_has_every_model_and_exposes_position(tmp_path, capsys):
    data, calm = tmp_path / "data", [f"int value{number} = {number};" for number in range(300)]
    for seed, split in enumerate(("train", "validation", "test")):
        files = {f"f{number}.c": [*calm, *source(10 * seed + number)[:60], *calm] for number in range(8)}
        commit(tmp_path / split, "Start", files)
        commit(
            tmp_path / split,
            "Refactor",
            {name: [each for each in files[name] if "old(" not in each] for name in files},
        )
        assert model("mine", tmp_path / split, "--split", split, "--out", data, "--jobs", 1) == 0
    windows, tokens, quantiles, confusion, _ = tables(
        capsys, data, "paper", "--split", "test", "--seconds", 0.3
    )
    windows, tokens = by_first_column(windows), by_first_column(tokens)
    assert {"Naive Bayes", "LSTM", "GRU", "Transformer", "Compact encoder, RP + RSP"} < windows.keys()
    assert windows["Flag everything"]["Recall"] == 1 > 0.3 > windows["Flag everything"]["Precision"] > 0.1
    assert windows["Logistic regression"]["AUC"] > 0.7
    assert (
        tokens["Position only"]["F1 in positive windows"]
        > 5 * tokens["Flag everything"]["F1 in positive windows"]
    )
    assert quantiles[0]["Median"] < 10
    assert [bool(sum(row[grade] for grade in "ABCDF")) for row in confusion] == [True] + [False] * 4


def test_the_refdiff_oracle_is_read_from_before_each_commit(tmp_path, capsys):
    repository = tmp_path / "clones/owner+tool"
    lines = source(0)
    commit(repository, "Start", {"a.c": lines})
    commit(repository, "Remove", {"a.c": ["int other;"]})
    head = git(repository, "rev-parse", "HEAD").decode().strip()
    rows = [f"{name},{head},EXTRACT,a.c:sum(),1" for name in ("owner/tool", "missing")]
    (tmp_path / "recall.csv").write_text(
        "\n".join(["Repository,Commit,Type,Node Before,RefactorBERT", *rows])
    )
    flagged, ranks = tables(capsys, tmp_path / "clones", "refdiff", "--labels", tmp_path / "recall.csv")
    assert flagged[0]["Cases"] == "1 of 2"
    assert ranks[0]["Function length"] == 0


def test_maintainability_is_compared_with_the_tables_own_scores(tmp_path, capsys):
    rows = ["\ufeffpath;Overall;Code_Health;TD_Ratio", "gone\\A.java;0;9;0"]
    for rating in range(4):
        (tmp_path / f"F{rating}.java").write_text(
            "class F { void f() {\n" + "step();\n" * (rating + 3) + "} }"
        )
        rows.append(f"F{rating}.java;{rating};{9 - rating},5;{4 - rating}")
    (tmp_path / "ratings.csv").write_text("\r\n".join(rows), encoding="utf-8")
    (figures,) = tables(capsys, tmp_path, "maintainability", "--labels", tmp_path / "ratings.csv")
    assert [row["AUC"] for row in (figures[0], *figures[3:])] == [1, 1, 1, 0]


def test_mined_bug_fixes_teach_the_window_head(tmp_path, capsys):
    splits = {}
    for number in range(99):
        splits.setdefault(project_for(str(tmp_path / f"p{number}"), None).split, tmp_path / f"p{number}")
    for seed, repository in enumerate(splits.values()):
        files = {f"f{number}.c": source(50 * seed + number)[45:90] for number in range(10)}
        commit(repository, "Start", files)
        for name, lines in files.items():
            commit(repository, "Fix a crash", {name: [line for line in lines if "old(" not in line]})
    assert model("mine-defects", *splits.values(), "--out", tmp_path / "defects") == 0
    records = [json.loads(line) for line in (tmp_path / "defects/test.jsonl").read_text().splitlines()]
    assert [("old(" in each["func"]) for each in records] == [bool(each["target"]) for each in records] != []
    (rows,) = tables(capsys, tmp_path / "defects", "defects", "--seconds", 2)
    assert by_first_column(rows)["The bundle, fine-tuned"]["AUC"] > 0.9

    (tmp_path / "defects/valid.jsonl").write_text('{"func": "int f;"}')
    assert model("evaluate", tmp_path / "defects", "--experiment", "defects") == 2
    assert "valid.jsonl:1: Object missing required field `target`" in capsys.readouterr().err
