"""The hook definition, run by pre-commit itself."""

import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

from refactorscore.syntax.languages import SOURCE_SUFFIXES
from support.checking import CLEAN, GIT, magic
from support.samples import CHECKOUT

MANIFEST = CHECKOUT / ".pre-commit-hooks.yaml"
(HOOK,) = yaml.safe_load(MANIFEST.read_text())


def test_the_hook_takes_every_source_suffix():
    assert all(re.search(HOOK["files"], f"a{each.upper()}") for each in SOURCE_SUFFIXES)
    assert not re.search(HOOK["files"], "a.cs")


def test_the_hook_stops_a_commit_with_a_new_finding(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    # The installed copy stands in for the environment that pre-commit would download.
    config = {"repos": [{"repo": "local", "hooks": [HOOK | {"language": "system"}]}]}
    project.commit({"old.c": magic(), ".pre-commit-config.yaml": yaml.safe_dump(config)})
    subprocess.run(["pre-commit", "install"], check=True, capture_output=True)

    def commit(text):
        project.write({"old.c": text})
        return subprocess.run([*GIT, "commit", "-am", "Edit"], capture_output=True, text=True)

    refused = commit(magic() + magic("cost", 99))
    assert refused.returncode == 1
    assert "old.c:5:16:" in refused.stderr
    assert "4711" not in refused.stderr
    assert commit(CLEAN + magic()).returncode == 0
