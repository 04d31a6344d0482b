"""The GitHub Action, the project's own workflows, and the recipes in the docs."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support.checking import CLEAN
from support.decay import tangle
from support.editors import TOOLS
from support.samples import CHECKOUT

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
PROGRAMS = Path(sys.executable).parent


def recipes(name):
    blocks = re.findall(r"```yaml\n(.*?)```", (CHECKOUT / "docs/ci.md").read_text(), re.S)
    return [block for block in blocks if block.startswith(f"# {name}")]


def actionlint(folder, *files):
    command = [TOOLS / "actionlint/bin/actionlint", *files]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_actionlint_accepts_the_action_and_every_workflow(project):
    # It reads only the inputs and outputs of an action, so the steps are given to it as a workflow too.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    workflows = [
        yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}),
        *(each.replace("OWNER/refactorscore@COMMIT", "./") for each in recipes(".github/")),
    ]
    files = {f".github/workflows/{number}.yml": text for number, text in enumerate(workflows)}
    project.commit(files | {"action.yml": yaml.safe_dump(ACTION)})
    done = actionlint(project.folder)
    assert (done.returncode, done.stdout) == (0, "")
    for own in CHECKOUT.glob(".github/workflows/*.y*ml"):
        done = actionlint(CHECKOUT, own)
        assert (done.returncode, done.stdout) == (0, "")
    project.write({".github/workflows/0.yml": workflows[0].replace("inputs.ref", "inputs.rev")})
    assert '"rev" is not defined' in actionlint(project.folder).stdout


@pytest.mark.parametrize(
    ("text", "schema"),
    [(yaml.safe_dump(ACTION), "github-actions"), (*recipes(".gitlab-ci"), "gitlab-ci")],
    ids=["action", "gitlab"],
)
def test_it_follows_its_hosts_schema(tmp_path, text, schema):
    (tmp_path / "ci.yml").write_text(text)
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", schema, tmp_path / "ci.yml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.fixture
def merged(repository):
    """A merge as a host checks it out: the target gained a tangle after the branch left it."""
    fork = repository.save({"a.c": CLEAN})
    repository.git("checkout", "-qb", "topic")
    repository.save({"b.c": CLEAN})
    repository.git("checkout", "-q", "main")
    target = repository.save({"theirs.c": tangle()})
    repository.git("update-ref", "refs/remotes/origin/main", target)
    repository.git("merge", "-q", "--no-edit", "topic")
    return fork, target


def bash(script, **variables):
    variables = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"} | variables
    return subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], env=variables, capture_output=True, text=True
    )


def test_the_action_blames_only_the_change_and_writes_a_summary(merged, tmp_path):
    step = ACTION["runs"]["steps"][-1]
    summary, outputs = tmp_path / "summary", tmp_path / "outputs"
    runner = dict.fromkeys([*step["env"], "GITHUB_BASE_REF"], "") | {
        "PROGRAM": "refactorscore",
        "FOLDER": ".",
        "FAIL": "true",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_STEP_SUMMARY": str(summary),
        "GITHUB_OUTPUT": str(outputs),
    }
    assert bash(step["run"], **runner | {"GITHUB_BASE_REF": "main"}).returncode == 0
    assert summary.read_text().startswith("**Review passed:**")
    pushed = bash(step["run"], **runner | {"START": merged[0]})
    assert (pushed.returncode, pushed.stdout.startswith("::warning file=theirs.c")) == (1, True)
    assert bash(step["run"], **runner | {"REF": merged[0], "FAIL": "false"}).returncode == 0
    assert re.findall(r"passed=(\w+)", outputs.read_text()) == ["true", "false", "false"]
    assert bash(step["run"], **runner | {"REF": "nothing", "FAIL": "false"}).returncode == 2


def test_the_gitlab_recipe_blames_only_the_change(merged):
    (recipe,) = recipes(".gitlab-ci")
    script = "\n".join(yaml.safe_load(recipe)["refactorscore"]["script"][1:])
    report, (fork, target) = Path("code-quality.json"), merged
    request = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": fork, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": target}
    for variables in (request, dict.fromkeys(request, "")):
        assert bash(script, **variables).returncode == 0
        assert json.loads(report.read_text()) == []
    assert bash(script, **request | {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA": ""}).returncode == 1
    assert json.loads(report.read_text())[0]["location"]["path"] == "theirs.c"
