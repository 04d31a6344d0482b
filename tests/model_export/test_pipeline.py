"""Mine, train, export and serve, on a history that the test makes."""

import json
import os
import re
import socket
import subprocess
import sys

import numpy as np
import pytest
import torch

from refactorscore.model.bundle import DEFAULT_BUNDLE, load_bundle
from refactorscore_model.corpus import corpus, project_for
from refactorscore_model.dataset import open_split
from refactorscore_model.evaluation.metrics import area_under_curve, recall_in_top
from refactorscore_model.export.compact import starting_from
from refactorscore_model.finetune import Comparison, gain_with_interval
from refactorscore_model.training.checkpoint import Checkpoint
from refactorscore_model.training.settings import Settings
from support.histories import BLOCK, TINY, commit, model, source


def test_mining_finds_both_labels_and_nothing_else(data):
    examples = [example for shard in open_split(data, "train") for example in shard.examples()]
    labelled = [
        (head, [example.text.split("\n")[line] for line in getattr(example, head)])
        for example in examples
        for head in ("refactor", "extract")
        if getattr(example, head)
    ]
    assert sorted(labelled) == [("extract", BLOCK)] * 6 + [("refactor", ["    old(state);"] * 2)] * 6


def test_mining_names_extractions_and_marks_mechanical_changes(data, tmp_path):
    examples = [example for shard in open_split(data, "train") for example in shard.examples()]
    assert [each.name for example in examples for each in example.extractions] == ["weigh_all"] * 6
    lines = source(0)
    commit(tmp_path / "renames", "Start", {"a.c": lines})
    lines[3], lines[20] = lines[3].replace("state", "status"), "    done = 1;"
    commit(tmp_path / "renames", "Refactor", {"a.c": lines})
    assert model("mine", tmp_path / "renames", "--split", "train", "--out", tmp_path) == 0
    (example,) = open_split(tmp_path, "train")[0].examples()
    assert (example.refactor, example.mechanical) == ([3, 20], [3])


def test_mining_resumes_and_skips_a_broken_repository(data, capsys):
    done = {path: path.stat().st_mtime_ns for path in data.glob("*.gz")}
    (data.parent / "broken").mkdir()
    assert (
        model("mine", data.parent / "broken", data.parent / "train", "--split", "train", "--out", data) == 0
    )
    output = capsys.readouterr()
    assert "12 examples from 1 of 2 repositories" in output.out
    assert "broken: not a git repository" in output.err
    assert {path: path.stat().st_mtime_ns for path in data.glob("*.gz")} == done


def test_a_resumed_run_ends_where_an_unbroken_one_does(data, tmp_path):
    def train(name, *more):
        assert model("train", data, "--out", tmp_path / name, "--steps", 6, *TINY.split(), *more) == 0
        return Checkpoint.load(tmp_path / name)

    assert train("resumed", "--minutes", 1e-9).steps == 1
    resumed, unbroken, reseeded = train("resumed"), train("unbroken"), train("reseeded", "--seed", 1)
    assert all(torch.equal(resumed.weights[name], weight) for name, weight in unbroken.weights.items())
    assert not all(torch.equal(reseeded.weights[name], weight) for name, weight in unbroken.weights.items())


def test_two_processes_share_the_training(data, tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    arguments = ["train", data, "--steps", "4", "--device", "cpu", *TINY.split(), "--out"]
    ranks = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(port),
        "WORLD_SIZE": "2",
        "GLOO_SOCKET_IFNAME": "lo",
    }
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "refactorscore_model", *arguments, tmp_path / "two"],
            env={**os.environ, **ranks, "RANK": rank, "LOCAL_RANK": rank},
            stdout=subprocess.PIPE,
            text=True,
        )
        for rank in "01"
    ]
    said = [each.communicate(timeout=300)[0] for each in processes]
    assert [each.returncode for each in processes] == [0, 0]
    assert "on 2 × cpu" in said[0]
    assert model(*arguments, tmp_path / "one") == 0
    one, two = (Checkpoint.load(tmp_path / name) for name in ("one", "two"))
    # The first process draws the same files in both runs, so only the second one's gradients can differ.
    assert (one.steps, two.steps) == (4, 4)
    assert not torch.allclose(one.weights["row_heads.weight"], two.weights["row_heads.weight"])


def test_finetune_writes_a_bundle_only_if_it_is_better(tmp_path, capsys):
    repository, bundle = tmp_path / "team", tmp_path / "bundle"
    for round in range(25):
        files = {f"f{round}_{number}.c": source(20 * round + number) for number in range(3)}
        commit(repository, "Add", files)
        commit(
            repository,
            "Refactor",
            {name: [each for each in files[name] if "old(" not in each] for name in files},
        )
        if round == 0:
            assert model("finetune", repository, "--out", bundle) == 2
            assert "too little history" in capsys.readouterr().err
    assert model("finetune", repository, "--out", bundle, "--steps", 20, "--learning-rate", 0.01) == 0
    assert load_bundle(bundle).manifest.metrics["gain_on_newest_commits"] > 0.01
    unchanged = ("--steps", 1, "--learning-rate", 0)
    assert model("finetune", repository, "--model", bundle, "--out", tmp_path / "again", *unchanged) == 1
    assert not (tmp_path / "again").exists()


def test_a_trained_model_finds_what_the_history_refactored(data, tmp_path, capsys):
    bundle = tmp_path / "bundle"
    assert model("train", data, "--out", tmp_path / "run", "--steps", 150, *TINY.split()) == 0
    assert model("export", tmp_path / "run", "--data", data, "--out", bundle) == 0
    assert b"network.py" not in (bundle / "model.onnx").read_bytes()
    capsys.readouterr()
    assert model("evaluate", data, "--model", bundle, "--split", "test", "--format", "json") == 0
    overall = [row for row in json.loads(capsys.readouterr().out)["rankings"] if row["language"] == "all"]
    assert [row["auc"]["model"] > 0.9 for row in overall] == [True] * 3
    assert overall[0]["auc"]["line length"] < 0.5

    assert model("train-ranker", data, "--model", bundle, "--passes", 200) == 0
    capsys.readouterr()
    assert model("evaluate", data, "--model", bundle, "--split", "test", "--experiment", "ranges") == 0
    assert re.search(r"Ranker, first +\| +6 \| +100.0%", capsys.readouterr().out)


def test_training_starts_from_a_bundle(data, tmp_path):
    assert model("train", data, "--init", DEFAULT_BUNDLE, "--out", tmp_path, "--steps", 1, "--jobs", 1) == 0
    run, shipped = Checkpoint.load(tmp_path), starting_from(load_bundle(DEFAULT_BUNDLE), Settings())
    assert torch.allclose(run.weights["trigrams.weight"], shipped.weights["trigrams.weight"], atol=1e-3)
    assert run.data["function_examples"] == 6


def test_a_gain_within_noise_has_an_interval_around_zero():
    def interval(gains):
        return gain_with_interval(
            [Comparison(str(n), "", 0.5, 0.5 + gain, 0) for n, gain in enumerate(gains)]
        )

    gain, low, _ = interval([0.1, -0.09] * 10)
    assert low < 0 < gain
    assert interval([0.02, 0.01] * 10)[1] > 0 > interval([0.3] * 3)[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("mine --out {0}", "name at least one repository"),
        ("train {0} --out {0}/run", "has no train examples"),
        ("export {0} --out {0}/bundle", "neither a training run nor a checkpoint"),
    ],
)
def test_bad_usage_names_the_cause(tmp_path, capsys, arguments, cause):
    assert model(*arguments.format(tmp_path).split()) == 2
    assert cause in capsys.readouterr().err


def test_a_corpus_project_keeps_its_split_wherever_it_lies():
    places = [
        "https://github.com/jhy/jsoup.git",
        "git@github.com:jhy/jsoup",
        "/a/jhy/jsoup/.git",
        "/a/jhy+jsoup/x",
    ]
    assert {(each.name, each.split) for each in (project_for(place, None) for place in places)} == {
        ("jhy/jsoup", "test")
    }
    assert len(corpus()) == 393


def test_one_round_of_the_corpus_is_mined_alone(tmp_path, monkeypatch):
    mined = []
    monkeypatch.setattr(
        "refactorscore_model.mining.command.mine_project", lambda project, _: mined.append(project) or 0
    )
    assert model("mine", "--corpus", "--round", 2, "--jobs", 1, "--out", tmp_path) == 0
    assert (len(mined), {project.split for project in mined}) == (246, {"train"})


def test_ranking_measures_share_ties():
    changed = np.array([True, False, False, False, True])
    assert area_under_curve(changed, np.array([9.0, 1, 2, 3, 2])) == 0.75
    assert area_under_curve(changed, np.ones(5)) == 0.5
    assert recall_in_top(changed, np.array([9.0, 1, 2, 3, 2])) == 0.5
    assert recall_in_top(changed, np.ones(5)) == pytest.approx(0.2)
