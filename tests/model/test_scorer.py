import random
import re
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

from refactorscore.model.bundle import DEFAULT_BUNDLE, load_bundle
from refactorscore.model.scorer import Scorer
from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import lex
from refactorscore.text.snapshot import Snapshot
from support.samples import EXAMPLES

BUNDLE = load_bundle(DEFAULT_BUNDLE)
WITHOUT_RANKER = replace(BUNDLE, manifest=replace(BUNDLE.manifest, ranker=None), ranker=None)
SOURCE = EXAMPLES["inventory.c"]


def score(scorer, text):
    snapshot = Snapshot.of(text)
    return scorer.score(snapshot, lex(snapshot.data, Language.C))


def with_thresholds(**changes):
    thresholds = replace(BUNDLE.manifest.thresholds, **changes)
    return Scorer(replace(BUNDLE, manifest=replace(BUNDLE.manifest, thresholds=thresholds)))


@pytest.mark.parametrize(
    "restyle",
    [
        lambda text: text.replace("    ", "\t"),
        lambda text: re.sub(r"(?m)^ +", "", text),
        lambda text: text.replace("\n", "  \r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.rstrip(),
    ],
)
def test_layout_does_not_change_scores(restyle):
    clean, restyled = score(Scorer(BUNDLE), SOURCE), score(Scorer(BUNDLE), restyle(SOURCE))
    lines = SOURCE.count("\n")
    assert len(set(clean.refactor)) > lines / 2
    for head in ("refactor", "extract", "flagged"):
        assert np.array_equal(getattr(clean, head)[:lines], getattr(restyled, head)[:lines])


def test_no_break_spaces_and_decomposed_accents_do_not_change_scores():
    spellings = ("/* Café crème */\n", "/*\u00a0Cafe\u0301\u00a0cre\u0300me */\n")
    assert np.array_equal(*(score(Scorer(BUNDLE), each + SOURCE).refactor for each in spellings))


def test_a_one_line_edit_costs_one_line_and_a_few_windows():
    chance = random.Random(0)
    # Distinct names keep the copies from sharing their windows. Counts of names still tie them together.
    copies = (re.sub(r"\b(stock|line|name|item|log)\b", rf"\g<1>{number}", SOURCE) for number in range(50))
    lines = "".join(copies).split("\n")
    scorer = Scorer(BUNDLE)
    score(scorer, "\n".join(lines))
    assert scorer.windows_inferred > 100
    scorer.windows_inferred = scorer.reader.tokenizer.lines_tokenized = 0
    edits = 60
    for number in range(edits):
        line = chance.randrange(len(lines))
        new = chance.choice([[], [lines[line], f"int added{number} = 1;"], [f"{lines[line]} x{number}"]])
        score(scorer, "\n".join([*lines[:line], *new, *lines[line + 1 :]]))
    assert scorer.reader.tokenizer.lines_tokenized <= edits
    assert 0.5 < scorer.windows_inferred / edits <= 5


def test_the_rows_of_a_long_table_are_not_inferred():
    rows = "".join(f"{number}, 0x{number:x}, {7 * number},\n" for number in range(3000))
    scorer = Scorer(BUNDLE)
    scores = score(scorer, f"int table[] = {{\n{rows}}};\n")
    assert scores.is_complete
    assert scorer.windows_inferred == 2 < len(scores.window_scores)


def test_a_subtoken_is_flagged_only_if_both_heads_agree():
    both = score(with_thresholds(window=0, token=0), SOURCE)
    assert both.flagged.sum() == both.subtokens.sum() > 0
    for gated in (with_thresholds(window=1.1, token=0), with_thresholds(window=0, token=1.1)):
        scores = score(gated, SOURCE)
        assert not scores.flagged.any()
        assert np.array_equal(scores.refactor, both.refactor)


def test_only_code_counts_toward_the_density():
    scores = score(Scorer(BUNDLE), "// note\n#include <a.h>\n\nint a; // more\nint a;")
    assert scores.subtokens.tolist() == [0, 0, 0, 3, 3]
    assert [bool(each) for each in scores.refactor] == [True, True, False, True, True]


def test_stale_work_stops_between_windows():
    scorer, snapshot = Scorer(BUNDLE), Snapshot.of(SOURCE)

    def stale_after_one():
        if scorer.windows_inferred:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        scorer.score(snapshot, lex(snapshot.data, Language.C), stale_after_one)
    assert scorer.windows_inferred == 1


def test_a_gpu_build_without_a_gpu_falls_back_silently(monkeypatch, capfd):
    real, asked = onnxruntime.InferenceSession, []

    def create(network, options, providers, **more):
        asked.append(providers[0])
        if providers[0] == "CUDAExecutionProvider":
            raise RuntimeError("no device")
        return real(network, options, providers, **more)

    monkeypatch.setattr(
        onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider", "CPUExecutionProvider"]
    )
    monkeypatch.setattr(onnxruntime, "InferenceSession", create)
    session = Scorer(WITHOUT_RANKER).predictor
    assert (session.provider, session.has_fallen_back) == ("CPUExecutionProvider", True)
    assert asked == ["CUDAExecutionProvider", "CPUExecutionProvider"]
    assert capfd.readouterr() == ("", "")


def test_cuda_gets_the_fp16_network_and_batches(monkeypatch):
    """The CPU stands in for the device, so this checks our side of it only."""
    real, loaded, batches = onnxruntime.InferenceSession, [], []

    class OnCuda(real):
        def __init__(self, network, options, providers, **_):
            loaded.append(network)
            super().__init__(network, options, providers[1:])

        def get_providers(self):
            return ["CUDAExecutionProvider"]

        def run(self, names, inputs):
            batches.append(len(inputs["input_ids"]))
            return super().run(names, inputs)

    expected = score(Scorer(BUNDLE), SOURCE)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(onnxruntime, "InferenceSession", OnCuda)
    found = score(Scorer(WITHOUT_RANKER), SOURCE)
    assert loaded == [BUNDLE.optional_file("model.fp16.onnx")]
    assert batches == [len(expected.window_scores)] != [1]
    assert np.allclose(found.extract, expected.extract, atol=0.005)


def test_a_slow_model_goes_on_where_it_stopped():
    scorer, snapshot = Scorer(BUNDLE), Snapshot.of(SOURCE)
    whole = score(Scorer(BUNDLE), SOURCE)
    parts = [scorer.score(snapshot, lex(snapshot.data, Language.C), seconds=-1) for _ in whole.window_scores]
    assert [each.is_complete for each in parts] == [False] * (len(parts) - 1) + [True]
    for part in parts:
        assert np.array_equal(part.refactor, whole.refactor * ~part.pending)
