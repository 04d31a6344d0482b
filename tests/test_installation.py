"""The package as users get it: outside the checkout, without torch, and off the network."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from refactorscore.cli.main import main
from support.checking import commit_all
from support.samples import CHECKOUT, EXAMPLES

NO_NETWORK = """
import os, sys
def refuse(event, arguments):
    if event in ("socket.getaddrinfo", "socket.sendto", "socket.connect"):
        os._exit(99)
if not any("pip" in os.path.basename(argument) for argument in sys.orig_argv):
    sys.addaudithook(refuse)
"""


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The work tree's package files, committed to a repository of their own."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("server", "model_export"):
        shutil.copytree(CHECKOUT / name, folder / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    commit_all(folder)
    return folder


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    (next(folder.glob("lib/*/site-packages")) / "sitecustomize.py").write_text(NO_NETWORK)
    return folder


def build_wheel(repository, folder):
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, repository)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        bundle = [each.file_size for each in archive.infolist() if "/model/default/" in each.filename]
        assert "refactorscore/llm/naming_adapter/adapter_model.safetensors" in archive.namelist()
    assert len(bundle) == 6
    assert sum(bundle) <= 15_000_000
    return wheel


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_checks_and_serves(
    source, repository, environment, tmp_path, start_editor, monkeypatch
):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)
    pip = [sys.executable, "-m", "pip", "--quiet", "--python", environment / "bin/python"]
    run(*pip, "uninstall", "--yes", "refactorscore")
    run(
        *pip,
        "install",
        "--no-compile",
        build_wheel(repository, tmp_path) if source == "wheel" else f"git+{repository.as_uri()}",
    )
    assert not list(environment.glob("lib/*/site-packages/torch*"))

    command = environment / "bin/refactorscore"
    assert str(environment) in run(command, "doctor").partition("model:")[2]
    (tmp_path / "a.c").write_text(EXAMPLES["inventory.c"])
    (tmp_path / "refactorscore.toml").write_text("version = 1\nsensitivity = 'high'\n")
    (file,) = json.loads(run(command, "check", "--no-cache", "--format", "json"))["files"]
    editor = start_editor([command, "serve"]).initialize(tmp_path)
    codes = editor.codes(editor.open((tmp_path / "a.c").as_uri(), EXAMPLES["inventory.c"]))
    assert "refactor-prone" in codes
    assert codes == [finding["rule"] for finding in file["findings"]]

    training = subprocess.run(
        [environment / "bin/refactorscore-model", "train", "x"], capture_output=True, text=True
    )
    assert (training.returncode, "install the [train] extra" in training.stderr) == (2, True)


def test_the_command_alone_lists_what_it_can_do(capsys):
    with pytest.raises(SystemExit) as stopped:
        main([])
    assert stopped.value.code == 2
    assert "grade files and list their findings" in capsys.readouterr().err
