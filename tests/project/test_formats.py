"""SARIF, GitHub and GitLab output."""

import re
from urllib.parse import unquote

import jsonschema
import pytest

from support.checking import HOSTILE, magic, sarif_schema
from support.decay import tangle
from support.samples import EXAMPLES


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


def test_github_gets_the_worst_first_with_places_in_the_text(project):
    project.write({"a.c": magic(), "z.c": tangle()})
    lines = project.check("--format", "github").out.splitlines()
    assert re.match(r"::notice file=z\.c,line=1,.*::z\.c:1: ", lines[0])
    assert [line for line in lines if "::a.c:2: " in line] == [line for line in lines if "4711" in line] != []


def test_sarif_has_the_fingerprint_that_github_tracks(project):
    def fingerprints(text):
        project.write({"a.c": text})
        (run,) = project.check("--no-model", "--format", "sarif").json["runs"]
        return [each["partialFingerprints"]["primaryLocationLineHash"] for each in run["results"]]

    before = fingerprints(magic() + magic("cost"))
    assert len(set(before)) == 2
    assert fingerprints("\n" + (magic() + magic("cost")).replace("n *", "n + n *")) == before


@pytest.mark.parametrize("form", ["text", "sarif", "github", "gitlab"])
def test_every_format_says_what_does_not_parse(project, form):
    project.write({"half.c": "int f() { ) ; }"})
    output = project.check("--no-model", "--format", form).out
    assert "half.c" in output
    assert "does not parse" in output
