import json
import zipfile

import pytest

from refactorscore import __version__
from support.editors import EXTENSION, npm_run

MANIFEST = json.loads((EXTENSION / "package.json").read_text())


@pytest.mark.parametrize("script", ["lint", "typecheck"])
def test_typescript_passes(script):
    result = npm_run(script)
    assert result.returncode == 0, result.stdout


def test_vsix_carries_the_wheel_of_its_own_version_with_the_model(vsix):
    with zipfile.ZipFile(vsix) as package:
        assert json.loads(package.read("extension/package.json"))["version"] == __version__
        wheel = zipfile.ZipFile(package.open(f"extension/dist/refactorscore-{__version__}-py3-none-any.whl"))
        assert "refactorscore/model/default/model.onnx" in wheel.namelist()
        assert b"vscode-languageclient" in package.read("extension/dist/ThirdPartyNotices.txt")


def test_settings_that_choose_a_program_a_model_or_an_endpoint_are_machine_scoped():
    groups = MANIFEST["contributes"]["configuration"]
    scopes = {key: setting.get("scope") for group in groups for key, setting in group["properties"].items()}
    guarded = {scope for key, scope in scopes.items() if key.split(".")[1] in ("server", "model", "llm")}
    assert guarded == {"machine"}
