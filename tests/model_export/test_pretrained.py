"""Hugging Face checkpoints, made small here and served as the published one would be."""

import json
import shutil
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from tokenizers import ByteLevelBPETokenizer
from transformers import (
    RobertaConfig,
    RobertaForMaskedLM,
    RobertaForSequenceClassification,
    RobertaForTokenClassification,
    RobertaModel,
    RobertaTokenizerFast,
)

from refactorscore.model.bundle import load_bundle
from refactorscore.model.scorer import Scorer
from refactorscore.syntax.languages import Language
from refactorscore_model.encoding import encode_text
from support.histories import model
from support.samples import EXAMPLES

TEXT = "int f(List<s> a) {\n\n    return é + 1;  \n}"
WIDTH = 16


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    learned, folder = ByteLevelBPETokenizer(), tmp_path_factory.mktemp("tokenizer")
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    learned.train_from_iterator(EXAMPLES.values(), 500, special_tokens=specials, show_progress=False)
    return RobertaTokenizerFast(*learned.save_model(str(folder)))


def saved(kind, folder, tokenizer, **more):
    torch.manual_seed(0)
    sizes = {"hidden_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    network = kind(RobertaConfig(len(tokenizer), initializer_range=0.3, **sizes, **more)).eval()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return network


def with_layers(folder, **layers):
    weights = {f"roberta.{name}": value for name, value in load_file(folder / "model.safetensors").items()}
    weights |= {
        f"{name}.{part}": value
        for name, layer in layers.items()
        for part, value in layer.state_dict().items()
    }
    (folder / "model.safetensors").unlink()
    torch.save(weights, folder / "pytorch_model.bin")


def served(folder, *flags):
    assert model("export", folder, "--out", folder / "bundle", "--precision", "float32", *flags) == 0
    scorer = Scorer(load_bundle(folder / "bundle"))
    (window,) = encode_text(scorer.reader, TEXT.replace("\n", "\r\n"), Language.C).windows
    return scorer.predictor.predict([window])[0]


@torch.no_grad()
def output(network, tokenizer):
    return network(**tokenizer(TEXT, return_tensors="pt", split_special_tokens=True))


def test_a_token_classifier_gives_the_same_probabilities(tmp_path, tokenizer):
    network = saved(RobertaForTokenClassification, tmp_path, tokenizer, auto_map={"AutoModel": "remote.Code"})
    (tmp_path / "remote.py").write_text("raise SystemExit('remote code ran')")
    expected = output(network, tokenizer).logits.softmax(2)[0, 1:-1, 1]
    assert expected.std() > 0.01
    assert np.allclose(served(tmp_path).refactor, expected, atol=1e-3)
    assert (tmp_path / "bundle/model.fp16.onnx").exists()


def test_a_sequence_classifier_flags_whole_windows(tmp_path, tokenizer):
    network = saved(RobertaForSequenceClassification, tmp_path, tokenizer)
    expected = float(output(network, tokenizer).logits.softmax(1)[0, 1])
    prediction = served(tmp_path)
    assert np.allclose([prediction.window, *prediction.refactor], expected, atol=1e-3)


@pytest.mark.parametrize(
    ("names", "flags"),
    [(("rp_head", "span_head"), ()), (("b", "a"), ("--window-head", "b", "--token-head", "a"))],
)
@torch.no_grad()
def test_two_heads_are_found_by_name_or_by_option(tmp_path, tokenizer, names, flags):
    states = output(saved(RobertaModel, tmp_path, tokenizer), tokenizer)
    window, token = torch.nn.Linear(WIDTH, 1), torch.nn.Linear(WIDTH, 1)
    with_layers(tmp_path, **dict(zip(names, (window, token), strict=True)))
    prediction = served(tmp_path, *flags)
    assert prediction.window == pytest.approx(float(window(states.pooler_output).sigmoid()), abs=1e-3)
    assert np.allclose(prediction.refactor, token(states.last_hidden_state).sigmoid()[0, 1:-1, 0], atol=1e-3)


def without_a_weight(folder):
    weights = load_file(folder / "model.safetensors")
    del weights["roberta.encoder.layer.0.output.dense.weight"]
    save_file(weights, folder / "model.safetensors")


def linear(outputs):
    return torch.nn.Linear(WIDTH, outputs)


@pytest.mark.parametrize(
    ("kind", "change", "cause"),
    [
        (RobertaForMaskedLM, lambda _: None, "no head with 1 or 2 labels"),
        (RobertaModel, lambda folder: with_layers(folder, tags=linear(9)), "tags has 9 outputs"),
        (
            RobertaModel,
            lambda folder: with_layers(folder, a=linear(1), b=linear(1)),
            "cannot tell what a and b",
        ),
        (
            RobertaModel,
            lambda folder: with_layers(folder, span=linear(1), mix=linear(WIDTH)),
            "place is unknown: mix",
        ),
        (RobertaForTokenClassification, without_a_weight, "lacks 1 weights"),
        (
            RobertaForTokenClassification,
            lambda folder: (folder / "model.safetensors").write_text("cut"),
            "is damaged",
        ),
        (
            RobertaModel,
            lambda folder: (folder / "config.json").write_text('{"model_type": "gpt2"}'),
            "is a gpt2 model",
        ),
    ],
)
def test_a_checkpoint_that_would_give_noise_is_refused(tmp_path, tokenizer, capsys, kind, change, cause):
    saved(kind, tmp_path, tokenizer)
    change(tmp_path)
    assert model("export", tmp_path, "--out", tmp_path / "bundle") == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "bundle").exists()


SLOW_SERVER = """
import sys, refactorscore.lsp.session as session
from refactorscore.cli.main import main
session._SECONDS_BETWEEN_PARTIAL_RESULTS = -1
sys.exit(main(["serve"]))
"""


def test_a_fine_tuned_encoder_is_served_window_by_window(data, tmp_path, tokenizer, capsys, start_editor):
    saved(RobertaForMaskedLM, tmp_path / "base", tokenizer)
    run, bundle = tmp_path / "run", tmp_path / "bundle"
    assert (
        model(
            "train",
            data,
            "--init",
            tmp_path / "base",
            "--out",
            run,
            "--steps",
            60,
            "--learning-rate",
            0.03,
            "--jobs",
            1,
        )
        == 0
    )
    shutil.rmtree(tmp_path / "base")
    assert model("export", run, "--data", data, "--out", bundle, "--precision", "int8") == 0
    capsys.readouterr()
    assert model("evaluate", data, "--model", bundle, "--split", "test", "--format", "json") == 0
    assert json.loads(capsys.readouterr().out)["rankings"][0]["auc"]["model"] > 0.9

    editor = start_editor([sys.executable, "-c", SLOW_SERVER]).initialize(settings={"model": str(bundle)})
    assert editor.command("fileReport", editor.open("untitled:1", EXAMPLES["inventory.c"]))["grade"]
    published = editor.params_of("textDocument/publishDiagnostics")
    assert len(published) > 2
    assert "long-method" in [each["code"] for each in published[0]["diagnostics"]]
