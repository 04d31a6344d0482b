"""Diagnostics, hover, lenses and commands."""

import json
import re
from pathlib import Path
from urllib.request import url2pathname

import pytest

from refactorscore.cli.main import main
from support.checking import commit_all
from support.decay import plain
from support.lsp import Editor, ResponseError, between
from support.samples import CHECKOUT, EXAMPLES

MESSY = EXAMPLES["inventory.c"]
RICH = {
    "textDocument": {"hover": {"contentFormat": ["markdown"]}, "diagnostic": {}},
    "workspace": {"diagnostics": {"refreshSupport": True}, "codeLens": {"refreshSupport": True}},
    "window": {"workDoneProgress": True},
}


@pytest.fixture(scope="module")
def editor():
    editor = Editor().initialize(capabilities=RICH)
    editor.open("untitled:messy", MESSY)
    yield editor
    editor.stop()


def pulled(editor, uri="untitled:messy"):
    return editor.request("textDocument/diagnostic", {"textDocument": {"uri": uri}})["items"]


def test_a_client_that_pulls_is_never_pushed_to(editor):
    assert pulled(editor)
    assert editor.capabilities["diagnosticProvider"]
    assert editor.params_of("textDocument/publishDiagnostics") == []


def test_diagnostics_are_one_line_and_explained_offline(editor):
    for each in pulled(editor):
        assert (each["severity"], each["range"]["start"]["line"]) == (3, each["range"]["end"]["line"])
        page = Path(url2pathname(each["codeDescription"]["href"].removeprefix("file://")))
        title = editor.command("explainRule", each["code"]).splitlines()[0].removeprefix("## ")
        page.unlink()
        editor.hover("untitled:messy", *each["range"]["start"].values())
        assert f"<h2>{title}</h2>" in page.read_text(encoding="utf-8")
        assert "`" not in each["message"]


def test_a_client_that_cannot_be_told_to_pull_again_is_pushed_to(start_editor):
    editor = start_editor().initialize(capabilities={"textDocument": {"diagnostic": {}}})
    assert "diagnosticProvider" not in editor.capabilities
    uri = editor.open("untitled:messy", MESSY)
    editor.configure(severity="warning")
    assert 2 in {each["severity"] for each in editor.diagnostics(uri)}


def test_hover_says_how_bad_why_and_what_next(editor):
    magic = next(each for each in pulled(editor) if each["code"] == "magic-number")
    report = editor.command("fileReport", "untitled:messy")
    worst = report["functions"][0]
    on_name = editor.hover("untitled:messy", *worst["range"]["start"].values())
    assert on_name.startswith(f"**{worst['label']}** for `import_stock`: ")
    assert re.search(rf"{worst['grade']} is \d+–\d+", on_name)
    points = [int(each) for each in re.findall(r"^\+(\d+) ", on_name, re.M)]
    assert (points, sum(points)) == (sorted(points, reverse=True), int(worst["score"]))
    for fact in ("54 lines of code", "cognitive complexity 50", "5 levels deep", "Long Method"):
        assert fact in on_name
    assert re.search(
        r"Next:\*\* Give the \w+ at lines \d+–\d+ a function of its own. .* about [A-C]", on_name
    )
    assert editor.hover("untitled:messy", *magic["range"]["start"].values()) == on_name
    assert editor.hover("untitled:messy", 0, 5) is None


def test_declarations_have_nothing_to_grade(editor):
    uri = editor.open("untitled:header", "struct Point { int x; int norm(); };\n", "cpp")
    report = editor.command("fileReport", uri)
    assert (report["grade"], report["label"], report["reason"]) == (
        None,
        "Nothing to grade",
        "it has no functions",
    )
    assert editor.hover(uri, 0, 8) == "**Nothing to grade** for `Point`: it has no functions."


def test_a_lens_shows_how_the_grade_has_moved_since_head(start_editor, tmp_path):
    def steps(count):
        return plain("f", count)

    def title(text):
        editor.change(uri, text)
        (lens,) = editor.request("textDocument/codeLens", {"textDocument": {"uri": uri}})
        return lens["command"]["title"]

    (tmp_path / "a.c").write_text(steps(80))
    commit_all(tmp_path)
    editor = start_editor().initialize(tmp_path)
    uri = editor.open((tmp_path / "a.c").as_uri(), steps(80))
    assert "HEAD" not in title("// A comment\n" + steps(80))
    at_head = editor.command("fileReport", uri)["functions"][0]["label"].removeprefix("Grade ")
    assert f" · worse than {at_head} at HEAD" in title(steps(120))
    assert re.fullmatch(rf"Grade A \(\d+\) · better than {re.escape(at_head)} at HEAD", title(steps(3)))
    (tmp_path / "a.c").write_text(steps(120))
    commit_all(tmp_path)
    assert "HEAD" not in title(steps(120))


def test_hover_follows_an_edit_that_is_not_analysed_yet(editor):
    uri = editor.open("untitled:moving", "int first() {}\nint second() {}\n")
    pulled(editor, uri)
    editor.change(uri, "\n", between((0, 0)))
    assert "`first`" in editor.hover(uri, 1, 5)


def test_lenses_stand_above_functions_below_a(editor):
    functions = editor.command("fileReport", "untitled:messy")["functions"]
    lenses = editor.request("textDocument/codeLens", {"textDocument": {"uri": "untitled:messy"}})
    expected = {(each["range"]["start"]["line"], each["label"]) for each in functions if each["grade"] != "A"}
    assert {
        (each["range"]["start"]["line"], each["command"]["title"].split(" · ")[0]) for each in lenses
    } == expected
    assert 0 < len(lenses) < len(functions)
    editor.request("workspace/executeCommand", lenses[0]["command"])
    assert editor.warnings()[-1].startswith(lenses[0]["command"]["title"].split(" · ")[0])


def test_settings_apply_without_a_restart(start_editor):
    editor = start_editor().initialize(capabilities=RICH)
    uri = editor.open("untitled:messy", MESSY)
    pulled(editor)
    editor.configure(severity="hint", sensitivity="loud", display={"codeLens": False, "hover": False})
    editor.wait_for(lambda message: message.get("method") == "workspace/diagnostic/refresh")
    assert {each["severity"] for each in pulled(editor)} == {4}
    assert editor.request("textDocument/codeLens", {"textDocument": {"uri": uri}}) == []
    assert editor.hover(uri, 29, 6) is None
    assert ["sensitivity must be project or low" in each for each in editor.warnings()] == [True]
    editor.configure(display={"diagnostics": False})
    assert (pulled(editor), bool(editor.hover(uri, 29, 6))) == ([], True)


def test_a_damaged_bundle_is_reported_once_and_smells_still_work(start_editor, tmp_path):
    editor = start_editor().initialize(settings={"model": str(tmp_path)})
    for uri in ("untitled:1", "untitled:2"):
        codes = editor.codes(editor.open(uri, MESSY))
        assert ("long-method" in codes, "refactor-prone" in codes) == (True, False)
    assert editor.hover(uri, 29, 6).startswith("Not analysed for import_stock")
    assert ["manifest.json: No such file" in each for each in editor.warnings()] == [True]
    editor.configure(model="", sensitivity="high")
    assert "refactor-prone" in editor.codes(uri)


def test_the_editor_and_check_agree(start_editor, capsys):
    folder = CHECKOUT / "examples"
    editor = start_editor().initialize(folder, {"general": {"positionEncodings": ["utf-32"]}})
    assert "diagnosticProvider" not in editor.capabilities
    assert main(["check", str(folder), "--format", "json", "--jobs", "1"]) == 0
    checked = json.loads(capsys.readouterr().out)
    for file in checked["files"]:
        path = Path(file["path"]).absolute()
        uri = editor.open(path.as_uri(), EXAMPLES[path.name], file["language"])
        shown = [
            (each["code"], *each["range"]["start"].values(), each["message"])
            for each in editor.diagnostics(uri)
        ]
        assert shown == [
            (f["rule"], f["start_line"] - 1, f["start_column"] - 1, f["message"].replace("`", "'"))
            for f in file["findings"]
        ]
        assert editor.command("fileReport", uri)["score"] == file["score"]
    workspace = editor.command("gradeWorkspace")
    assert (workspace["score"], workspace["files"]) == (checked["score"], 3)
    everything = editor.command("gradeWorkspace", {"all": True})["functions"]
    assert workspace["functions"] == [each for each in everything if each["grade"] != "A"] != everything


def test_the_workspace_grade_uses_the_cache_and_lists_what_an_open_file_does(
    start_editor, tmp_path, monkeypatch
):
    cache, folder = tmp_path / "cache", tmp_path / "project"
    monkeypatch.setenv("REFACTORSCORE_CACHE_DIR", str(cache))
    folder.mkdir()
    (path := folder / "a.c").write_text(text := MESSY + "/* 🚀 */ int late(void) { return 4711; }\n")
    editor = start_editor().initialize(folder)
    first = editor.command("gradeWorkspace", {"all": True})
    (entry,) = cache.glob("*/??/*")
    written = entry.stat().st_ino
    assert (editor.command("gradeWorkspace", {"all": True}), entry.stat().st_ino) == (first, written)
    opened = editor.command("fileReport", editor.open(path.as_uri(), text))
    assert first["functions"] == [{**each, "uri": path.as_uri()} for each in opened["functions"]]


def test_grading_the_workspace_shows_progress_and_can_be_cancelled(start_editor, tmp_path):
    for number in range(300):
        (tmp_path / f"{number}.c").write_text(MESSY)
    editor = start_editor().initialize(tmp_path, RICH)
    request = editor.start(
        "workspace/executeCommand", {"command": "refactorscore.gradeWorkspace", "workDoneToken": "t"}
    )
    editor.wait_for(lambda message: message.get("method") == "$/progress")
    editor.notify("window/workDoneProgress/cancel", {"token": "t"})
    with pytest.raises(ResponseError, match="cancel"):
        editor.result(request)
    kinds = [each["value"]["kind"] for each in editor.params_of("$/progress")]
    assert (kinds[0], kinds[-1]) == ("begin", "end")


@pytest.mark.slow
def test_findings_do_not_flicker_while_a_statement_is_half_typed(start_editor):
    editor = start_editor().initialize()
    uri = editor.open("untitled:typing", MESSY)
    before = editor.codes(uri)
    for column, character in enumerate("if (verbose) { puts(path); }"):
        editor.change(uri, character, between((41, column)))
        editor.hover(uri, 0, 0)
    editor.diagnostics(uri)
    published = [
        [each["code"] for each in params["diagnostics"]]
        for params in editor.params_of("textDocument/publishDiagnostics")
    ]
    assert "long-method" in before
    assert [codes.count("long-method") for codes in published] == [1] * len(published)
