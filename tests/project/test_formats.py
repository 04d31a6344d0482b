"""SARIF, GitHub and GitLab output, and the CI examples."""

import re
import subprocess
import sys
from urllib.parse import unquote

import jsonschema
import pytest

from support.checking import HOSTILE, magic, sarif_schema
from support.samples import CHECKOUT, EXAMPLES


def test_sarif_follows_the_oasis_schema(project, monkeypatch):
    schema = sarif_schema()
    assert schema["id"].startswith("https://docs.oasis-open.org/sarif/")
    project.commit({f"src/{name}": text for name, text in EXAMPLES.items()})
    project.write({"src/a b#.c": magic(), "src/binary.c": bytes(range(256)), "src/half.c": "int f() { ) ; }"})
    monkeypatch.chdir("src")
    document = project.check("--format", "sarif").json
    jsonschema.validate(document, schema, format_checker=jsonschema.FormatChecker())
    (run,) = document["runs"]
    rules, results = run["tool"]["driver"]["rules"], run["results"]
    uris = [each["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for each in results]
    assert "src/a%20b%23.c" in uris
    assert [
        (unquote(uri), rules[each["ruleIndex"]]["id"]) for uri, each in zip(uris, results, strict=True)
    ] == [(f"src/{path}", rule) for path, rule in project.graded().findings]
    notes = [each["message"]["text"] for each in run["invocations"][0]["toolExecutionNotifications"]]
    assert notes == ["Skipped: binary file", "Not analysed: this code does not parse"]
    results[0]["level"] = "information"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document, schema)


def test_github_annotations(project):
    project.write({"a.c": magic(), "refactorscore.toml": '[rules]\nmagic-number = "warning"\n'})
    first = project.check("--no-model", "--format", "github").out.splitlines()[0]
    assert first.startswith(
        "::warning file=a.c,line=2,endLine=2,col=16,endColumn=19,title=refactorscore (magic-number)::"
    )


def test_gitlab_fingerprints_are_unique_and_survive_moves(project):
    text = f"#ifdef A\n{magic()}#else\n{magic()}#endif\n"
    project.write({"a.c": text, "b.c": text})
    before = project.check("--no-model", "--format", "gitlab").json
    assert len({each["fingerprint"] for each in before}) == 4
    assert (before[0]["check_name"], before[0]["severity"]) == ("magic-number", "minor")
    project.write({"a.c": "\n\n" + text})
    after = project.check("--no-model", "--format", "gitlab").json
    assert after[0]["location"] == {"path": "a.c", "lines": {"begin": 5, "end": 5}}
    assert [each["fingerprint"] for each in after] == [each["fingerprint"] for each in before]


@pytest.mark.parametrize("form", ["text", "json", "sarif", "github", "gitlab"])
def test_names_and_source_text_stay_text(project, strict_model, form):
    source = "// refactorscore: ignore[\x1b[2J]\nint f(int n);\n" + magic()
    project.write({**dict.fromkeys(HOSTILE, source), **{f"{name}.h": b"\0\1\2" * 9 for name in HOSTILE}})
    run = project.check("--format", form, "--model", strict_model)
    output = run.out + run.err
    assert output.count("4711") >= len(HOSTILE)
    assert not re.search(r"[\x1b\x9b\u202e]|##\[", output)
    commands = [line for line in output.splitlines() if line.lstrip().startswith("::")]
    ours = r"::notice file=[^,:]+,line=\d+,endLine=\d+,[^:]+::|::warning::Skipped"
    assert all(form == "github" and re.match(ours, line) for line in commands)
    if form == "json":
        assert run.paths == sorted(HOSTILE)
    if form == "github":
        assert "file=a%2Cline=9%250A.c," in output


def test_an_error_shows_a_name_as_text(project):
    project.write({"\x1b[2J\n/refactorscore.toml": "colour = 1"})
    assert "\\x1b[2J\\x0a/refactorscore.toml:1: unknown key" in project.smells().err


@pytest.mark.parametrize(("name", "schema"), [(".github/", "github-workflows"), (".gitlab-ci", "gitlab-ci")])
def test_the_ci_examples_follow_their_hosts_schemas(tmp_path, name, schema):
    blocks = re.findall(r"```yaml\n(.*?)```", (CHECKOUT / "docs/ci.md").read_text(), re.S)
    (example,) = (block for block in blocks if block.startswith(f"# {name}"))
    (tmp_path / "ci.yml").write_text(example)
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", schema, tmp_path / "ci.yml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
