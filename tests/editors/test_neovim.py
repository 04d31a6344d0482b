"""Runs each scenario of neovim_scenarios.lua in a fresh headless Neovim, against the real server."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.checking import commit_all
from support.editors import EXAMPLES, ONE_FINDING, PATIENCE_SECONDS, ROOT, SERVER, tool
from support.llm import plans

SCENARIOS = Path(__file__).with_name("neovim_scenarios.lua")


@pytest.mark.parametrize("release", ["0.11", "0.12"])
@pytest.mark.parametrize(
    "scenario", re.findall(r"^function scenarios\.(\w+)", SCENARIOS.read_text("utf-8"), re.M)
)
def test_scenario(scenario, release, tmp_path, llm_server):
    llm_server.replies.append(plans(("Rename Parameter", "age", "seconds")))
    project = shutil.copytree(EXAMPLES, tmp_path / "project")
    (project / "stale.c").write_text(ONE_FINDING, encoding="utf-8")
    (project / "refactorscore.toml").write_text("")
    commit_all(project)
    environment = os.environ | {
        "PATH": f"{SERVER.parent}{os.pathsep}{os.environ['PATH']}",
        "CLANGD": shutil.which("clangd") or "clangd",
        "SCRIPTED_LLM": llm_server.url,
        "REFACTORSCORE_CACHE_DIR": str(tmp_path / "cache"),
        **{f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CACHE", "CONFIG", "DATA", "STATE")},
    }
    command = [
        tool(f"nvim-{release}/bin/nvim"),
        *("--clean", "--headless", "-n"),
        # The documented set-up, and nothing more.
        *("--cmd", f"lua vim.opt.runtimepath:append([[{ROOT / 'editors' / 'nvim'}]])"),
        *("--cmd", "lua vim.lsp.enable('refactorscore')"),
        *("-c", f"lua loadfile([[{SCENARIOS}]])('{scenario}', {PATIENCE_SECONDS})"),
        *("-c", "cquit"),
    ]
    result = subprocess.run(
        command, cwd=project, env=environment, capture_output=True, text=True, check=False
    )
    log = "".join(file.read_text() for file in tmp_path.glob("STATE/nvim/**/lsp.log"))
    assert result.returncode == 0, f"{result.stderr}\n{log}"
