import json
import shutil
from dataclasses import replace

import pytest

from refactorscore.cli.main import main
from refactorscore.model.bundle import DEFAULT_BUNDLE, BundleError, load_bundle
from refactorscore.model.scorer import Scorer


def edit_manifest(**changes):
    def edit(folder):
        path = folder / "manifest.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))

    return edit


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (shutil.rmtree, "no such folder"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "tokenizer.json: No such file"),
        (lambda folder: (folder / "model.onnx").write_bytes(b"cut"), "model.onnx is damaged"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "manifest.json is damaged"),
        (lambda folder: (folder / "manifest.json").write_text("[]"), "manifest.json is damaged"),
        (lambda folder: replace(load_bundle(folder), network=b"cut").save(), "does not load"),
        (edit_manifest(version=3), "format version is 3"),
        (lambda folder: (folder / "ranker.onnx").write_bytes(b"cut"), "ranker.onnx is damaged"),
        (lambda folder: replace(load_bundle(folder), ranker=b"cut").save(), "ranker does not load"),
        (edit_manifest(thresholds={}), "missing required field `window`"),
        (edit_manifest(cutoffs=[4, 3, 2, 1]), "four rising numbers"),
        (edit_manifest(preprocessing="other"), "does not know its preprocessing"),
    ],
)
def test_a_damaged_bundle_names_the_cause(tmp_path, damage, cause):
    folder = shutil.copytree(DEFAULT_BUNDLE, tmp_path / "bundle")
    damage(folder)
    with pytest.raises(BundleError, match=cause):
        Scorer(load_bundle(folder))


def test_a_threshold_changes_the_digest(tmp_path):
    folder = shutil.copytree(DEFAULT_BUNDLE, tmp_path / "bundle")
    assert load_bundle(folder).digest == load_bundle(DEFAULT_BUNDLE).digest
    edit_manifest(cutoffs=[1, 2, 3, 4])(folder)
    assert load_bundle(folder).digest != load_bundle(DEFAULT_BUNDLE).digest


def test_doctor_shows_what_is_in_use(tmp_path, capsys):
    (tmp_path / "refactorscore.toml").write_text("version = 1\n")
    assert main(["doctor", str(tmp_path)]) == 0
    shown = capsys.readouterr().out
    assert all(
        str(each) in shown for each in (DEFAULT_BUNDLE, "ExecutionProvider", tmp_path / "refactorscore.toml")
    )


def test_doctor_lists_every_problem(tmp_path, capsys):
    (tmp_path / "refactorscore.toml").write_text("\nexcludes = []\n")
    assert main(["doctor", str(tmp_path), "--model", str(tmp_path)]) == 2
    shown = capsys.readouterr().out
    assert "manifest.json: No such file" in shown
    assert "refactorscore.toml:2: unknown key 'excludes'" in shown
