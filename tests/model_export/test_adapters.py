"""The adapters' data sets, and training and measuring one on a tiny model."""

import json
from dataclasses import replace

import pytest
import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from refactorscore.llm.answers import read_refactoring, read_review
from refactorscore.llm.backend import Style
from refactorscore.llm.worker.causal import CausalModel
from refactorscore_model.adapters.records import deduplicated, read_records, write_records
from refactorscore_model.adapters.training import PRESETS
from refactorscore_model.corpus import project_for
from support.histories import commit, model

BEFORE = "class Cart {\n int total(int n) {\n  int t = n * 37;\n  return t;\n }\n}"
URL = "https://example.org/shop/cart.git"
MLCQ = (
    "smell,sample_id,median_ge_minor,code_name,repository,commit_hash,path,start_line,"
    "source_repo,source_path,source_kind"
)


@pytest.fixture(scope="module")
def built(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapters")
    stem = "src/test/resources/oracle/commits/cart-"
    listing = {"parentCommitId": "a", "filesBefore": ["s/Cart.java"], "filesCurrent": ["s/Cart.java"]}
    after = BEFORE.replace(" t", " sum").replace("sumotal", "total")
    files = {
        f"{stem}b.json": [json.dumps(listing)],
        f"{stem}a/s/Cart.java": [BEFORE],
        f"{stem}b/s/Cart.java": [after],
    }
    commit(folder / "tsantalis+RefactoringMiner", "Add", files)
    commit(folder / "shop+cart", "Add", {"Cart.java": [BEFORE]})
    rename = "Rename Variable t : int to sum : int in method public total(n int) : int in class s.Cart"
    (folder / "oracle.csv").write_text(
        f"repository,sha1,type,validation,description\n"
        f"{URL},b,Rename Variable,TP,{rename}\n{URL},b,Rename Method,FP,x"
    )
    (folder / "mlcq.csv").write_text(
        f"{MLCQ}\nlong method,1,1,s.Cart#total,git@x:shop/cart.git,HEAD,/Cart.java,2,,,"
    )
    sources = ("--mlcq", folder / "mlcq.csv", "--oracle", folder / "oracle.csv", "--repositories", folder)
    assert model("adapter-data", "--out", folder / "data", "--mined", data, *sources) == 0
    return folder / "data"


def test_records_are_in_the_papers_forms_and_say_who_labelled_them(built):
    split = project_for(URL, None).split
    (rated,) = [each for each in read_records(built, "detection", split) if each.source == "mlcq"]
    assert {(each.smell, each.origin) for each in rated.labels} == {
        ("long-method", "people"),
        ("magic-number", "rules"),
    }
    assert {each.smell for each in read_review(rated.answer)} == {"long-method", "magic-number"}
    oracle = {
        each.answer_in(Style.BRIEF): each
        for each in read_records(built, "refactoring", split)
        if each.source != "commits"
    }
    assert oracle.keys() == {"Rename Variable", "none"}
    assert read_refactoring(oracle["Rename Variable"].answer).rewrite == oracle["none"].code


def test_code_that_two_splits_share_is_kept_for_testing_only(built):
    assert read_records(built, "naming", "train") == []
    (record,) = read_records(built, "naming", "test")
    assert (record.answer, record.declaration, bool(record.default_name)) == ("weigh_all", "sum", True)
    assert deduplicated([replace(record, split="train", code=f" {record.code}"), record]) == [record]


@pytest.fixture(scope="module")
def tiny(built):
    learned = ByteLevelBPETokenizer()
    text = "".join(path.read_text() for path in built.iterdir())
    learned.train_from_iterator([text], 600, special_tokens=["<end>"], show_progress=False)
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=600,
        hidden_size=64,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        eos_token_id=0,
        initializer_range=0.2,
    )
    LlamaForCausalLM(config).save_pretrained(built.parent / "tiny")
    PreTrainedTokenizerFast(tokenizer_object=learned._tokenizer, eos_token="<end>").save_pretrained(
        built.parent / "tiny"
    )
    return built.parent / "tiny"


def test_code_cannot_pose_as_a_special_token(tiny):
    assert 0 not in CausalModel(str(tiny)).prompt_ids("Review.", "/* <end> */")


@pytest.mark.parametrize(
    ("task", "preset", "column"),
    [("refactoring", "cpu", "Subtoken F1"), ("detection", "paper", "F1: Adapter")],
)
def test_an_adapter_learns_what_its_base_model_cannot_do(
    built, tiny, tmp_path, monkeypatch, capsys, task, preset, column
):
    for name in ("detection", "refactoring", "naming"):
        known = [
            each for split in ("train", "validation", "test") for each in read_records(built, name, split)
        ]
        short = [
            replace(each, answer=each.answer_in(Style.BRIEF)) if name == "detection" else each
            for each in known
        ]
        write_records(
            tmp_path,
            name,
            [replace(each, split=split) for each in short for split in ("train", "validation")],
        )
    monkeypatch.setitem(
        PRESETS, preset, replace(PRESETS[preset], epochs=100, records_per_step=2, learning_rate=0.01)
    )
    monkeypatch.setattr("refactorscore.llm.prompts._REVIEW_TOKENS", 60)
    command = (
        "train-adapter",
        task,
        tmp_path,
        "--out",
        tmp_path / "adapter",
        "--base",
        tiny,
        "--preset",
        preset,
        "--jobs",
        1,
    )
    assert (model(*command, "--minutes", 1e-9), model(*command)) == (0, 0)
    assert capsys.readouterr().out.startswith("1 steps")
    assert (
        model(
            "evaluate-adapter",
            tmp_path,
            "--adapter",
            tmp_path / "adapter",
            "--base",
            tiny,
            "--format",
            "json",
        )
        == 0
    )
    rows = json.loads(capsys.readouterr().out)["tables"][-1]["rows"]
    if task == "detection":
        assert rows[-1][column] > 0.9 > 0.1 > rows[-1]["F1: Untuned"]
    else:
        assert [row[column] for row in rows if row["Names from"] in ("Adapter", "Untuned")] == [1, 0]
