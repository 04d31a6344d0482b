"""Clean Up on the command line and in the language server."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from refactorscore.cli.main import main
from support.editors import ROOT
from support.lsp import ResponseError, applied, between

TEXT = (ROOT / "examples/inventory.c").read_text()
LINE = TEXT[: TEXT.index("int import_stock")].count("\n")
PLACE, URI = f"inventory.c:{LINE + 1}", "untitled:1"


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "refactorscore.toml").touch()
    return Path(shutil.copy(ROOT / "examples/inventory.c", tmp_path))


def helpers_in(printed):
    return re.findall(r"^ +\d+\. .* into `(\w+)`", printed, re.M)


def test_the_printed_diff_is_what_write_does(source, capsys):
    assert main(["refactor", PLACE, "--clean"]) == 0
    printed = capsys.readouterr().out
    assert re.match(r"Clean up `import_stock` \([CDF] → [ABC]\)\n +1\. ", printed)
    assert source.read_text() == TEXT
    assert main(["refactor", PLACE, "--clean", "--write"]) == 0
    assert all(f" {name}(" in source.read_text() for name in helpers_in(printed))
    subprocess.run(["git", "apply", "--reverse"], input=printed.encode(), check=True)
    assert source.read_text() == TEXT


def test_a_helper_can_be_renamed_and_a_bad_name_changes_nothing(source, capsys):
    main(["refactor", PLACE, "--clean"])
    first, second, *_ = helpers_in(capsys.readouterr().out)
    for rename, reason in (
        (f"{first}=find_item", "already in use"),
        (f"{first}={second}", second),
        ("absent=other", "No step makes a function `absent`"),
    ):
        assert main(["refactor", PLACE, "--clean", "--write", "--rename", rename]) == 2
        assert reason in capsys.readouterr().err
        assert source.read_text() == TEXT
    assert main(["refactor", PLACE, "--clean", "--write", "--rename", f"{first}=chosen"]) == 0
    assert " chosen(" in source.read_text()
    assert f" {first}(" not in source.read_text()


@pytest.mark.parametrize(("line", "reason"), [(1, "in no function"), (22, "No part of it is worth")])
def test_it_says_why_there_is_nothing_to_do(source, capsys, line, reason):
    assert main(["refactor", f"inventory.c:{line}", "--clean", "--write"]) == 1
    assert reason in capsys.readouterr().err
    assert source.read_text() == TEXT


def test_the_llm_names_the_helpers_where_its_names_are_free(source, capsys, llm_server, monkeypatch):
    monkeypatch.setenv("REFACTORSCORE_LLM_URL", llm_server.url)
    main(["refactor", PLACE, "--clean"])
    first, second, *rest = helpers_in(capsys.readouterr().out)
    assert llm_server.requests == []
    llm_server.replies.append(json.dumps({first: "goodName", second: "find_item", "other": "x"}))
    assert main(["refactor", PLACE, "--clean", "--llm"]) == 0
    assert helpers_in(capsys.readouterr().out) == ["good_name", second, *rest]


def edited(editor):
    (request,) = editor.params_of("workspace/applyEdit")
    return applied(TEXT, request["edit"]["changes"][URI])


@pytest.mark.slow
def test_a_plain_client_gets_one_edit_and_then_a_title_with_the_outcome(start_editor):
    editor = start_editor().initialize()
    editor.diagnostics(editor.open(URI, TEXT))
    action = editor.actions(URI, between((LINE, 5)))[0]
    assert action["title"].startswith("Clean up `import_stock` (")
    editor.request(
        "workspace/executeCommand", {key: action["command"][key] for key in ("command", "arguments")}
    )
    assert edited(editor) == editor.command("planCleanUp", URI, LINE, {})["files"][0]["text"] != TEXT
    (inside,) = editor.actions(URI, between((LINE + 3, 5)), only=["refactor.rewrite.cleanUp"])
    assert re.fullmatch(r"Clean up `import_stock` \([CDF] → [ABC]\)", inside["title"])
    assert editor.actions(URI, between((21, 5)), only=["refactor.rewrite.cleanUp"]) == []


@pytest.mark.slow
def test_a_client_that_can_ask_sees_the_steps_first(start_editor):
    editor = start_editor().initialize(capabilities={"window": {"showMessage": {}, "workDoneProgress": True}})
    editor.open(URI, TEXT)
    editor.answers["window/showMessageRequest"] = {"title": "Discard"}
    editor.command("cleanUp", URI, LINE)
    shown = Path(editor.params_of("window/showMessageRequest")[0]["message"].partition(" is in ")[2])
    assert re.search(r"^# import_stock: .* → .*^# 1\. .*^\+", shown.read_text("utf-8"), re.M | re.S)
    assert editor.params_of("workspace/applyEdit") == []
    progress = [each["value"] for each in editor.params_of("$/progress")]
    assert any(each.get("title") == "Clean up" and each["cancellable"] for each in progress)
    editor.answers["window/showMessageRequest"] = {"title": "Apply"}
    editor.command("cleanUp", URI, LINE)
    assert edited(editor) != TEXT


@pytest.mark.slow
def test_a_plan_takes_new_names_and_is_refused_once_stale(start_editor):
    editor = start_editor().initialize()
    editor.open(URI, TEXT)
    name = editor.command("planCleanUp", URI, LINE, {})["functions"][1]["name"]
    with pytest.raises(ResponseError, match="is a keyword"):
        editor.command("planCleanUp", URI, LINE, {name: "while"})
    planned = editor.command("planCleanUp", URI, LINE, {name: "chosen"})
    editor.command("applyCleanUp", planned["plan"])
    assert edited(editor) == planned["files"][0]["text"]
    assert " chosen(" in edited(editor)
    with pytest.raises(ResponseError, match="not a clean-up"):
        editor.command("applyCleanUp", {**planned["plan"], "steps": [{"kind": "other"}]})
    editor.change(URI, "\n", between((0, 0)))
    with pytest.raises(ResponseError, match="The file changed"):
        editor.command("applyCleanUp", planned["plan"])


def test_no_fix_is_a_helper_whose_parameters_make_it_worse_than_the_function(source, capsys):
    uses = "".join(f"        if (i > {n}) put(a + b + c + d + e + f + {n});\n" for n in range(9))
    reads = "".join(f"    int {each} = get();\n" for each in "abcdef")
    loop = f"    for (int i = 0; i < a; i++) {{\n{uses}    }}\n"
    body = f"{reads}{loop}    put(a + b + c + d + e + f);\n"
    source.write_text(f"int get(void);\nvoid put(int);\nvoid run(void) {{\n{body}}}\n")
    main(["refactor", "inventory.c:3", "--list"])
    listed = capsys.readouterr().out
    assert "extract-function" in listed
    assert "inventory.c:10-21" not in listed
    assert main(["refactor", "inventory.c:10-21", "--kind", "extract-function"]) == 0
