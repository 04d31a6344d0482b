"""Runs emacs_scenario.el in a real Emacs, with the set-up that the manual gives."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from support.checking import commit_all
from support.editors import ONE_FINDING, PATIENCE_SECONDS, ROOT, SERVER


@pytest.mark.parametrize("client", ["eglot", "lsp-mode"])
def test_finding_hover_and_fix(client, tmp_path):
    manual = (ROOT / "docs" / "editors.md").read_text("utf-8")
    (set_up,) = (each for each in re.findall(r"```elisp\n(.*?)```", manual, re.S) if f"'{client}\n" in each)
    (project := tmp_path / "project").mkdir()
    # lsp-mode 8 counts code points where the protocol wants UTF-16 units.
    text = ONE_FINDING if client == "eglot" else ONE_FINDING.replace("🚀", "")
    (project / "stale.c").write_text(f"{text}\nint broken(void) {{ return missing; }}\n", "utf-8")
    (project / "refactorscore.toml").write_text("")
    commit_all(project)
    environment = os.environ | {
        "PATH": f"{SERVER.parent}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "LC_ALL": "C.UTF-8",
        "CLIENT": client,
        "PATIENCE_SECONDS": str(PATIENCE_SECONDS),
        "REFACTORSCORE_CACHE_DIR": str(tmp_path / "cache"),
    }
    scenario = Path(__file__).with_name("emacs_scenario.el")
    command = ["emacs", "--batch", "--funcall", "package-initialize", "--eval", set_up, "--load", scenario]
    result = subprocess.run(
        command,
        cwd=project,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr[-3000:]
