"""The hook definitions, run by pre-commit itself."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from refactorscore.syntax.languages import SOURCE_SUFFIXES
from support.checking import CLEAN, GIT, magic
from support.decay import tangle
from support.samples import CHECKOUT

HOOKS = {each["id"]: each for each in yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())}


@pytest.fixture(params=HOOKS)
def hook(request, project, tmp_path, monkeypatch):
    """A project with bad old code, and one of the hooks."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    # The installed copy stands in for the environment that pre-commit would download.
    config = {"repos": [{"repo": "local", "hooks": [HOOKS[request.param] | {"language": "system"}]}]}
    project.commit({"old.c": magic(), ".pre-commit-config.yaml": yaml.safe_dump(config)})


def run(*command):
    return subprocess.run(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


@pytest.mark.parametrize("name", HOOKS)
def test_the_hook_takes_every_source_suffix(name):
    assert all(re.search(HOOKS[name]["files"], f"a{each.upper()}") for each in SOURCE_SUFFIXES)
    assert not re.search(HOOKS[name]["files"], "a.cs")


def test_the_hook_stops_a_commit_that_adds_a_tangle(project, hook):
    assert run("pre-commit", "install").returncode == 0
    project.write({"old.c": magic() + tangle()})
    refused = run(*GIT, "commit", "-am", "Edit")
    assert refused.returncode == 1
    assert "old.c:4" in refused.stdout
    assert "4711" not in refused.stdout
    project.write({"old.c": CLEAN + magic()})
    assert run(*GIT, "commit", "-am", "Edit").returncode == 0


def test_the_hook_judges_a_range_that_is_not_checked_out(project, hook):
    project.git("checkout", "-qb", "topic")
    project.commit({"old.c": magic() + tangle()})
    project.git("checkout", "-q", "main")
    refused = run("pre-commit", "run", "--from-ref", "main", "--to-ref", "topic")
    assert refused.returncode == 1
    assert "old.c:4" in refused.stdout
