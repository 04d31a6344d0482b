"""Project settings, the index and the filters, as they change under a running server."""

import psutil
import pytest

from refactorscore.cli.main import main
from support.checking import commit_all, magic
from support.lsp import between

pytestmark = pytest.mark.slow

CATCH = "empty-catch-clause"
WATCHING = {
    "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}},
    "window": {"workDoneProgress": True},
}


def swallowing(name):
    return f"void {name}() {{\n  try {{ g(); }} catch (int e) {{}}\n}}\n"


def report_change(editor, path):
    editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": path.as_uri(), "type": 2}]})


def test_a_bad_config_is_marked_on_its_line_and_the_last_good_one_stays(start_editor, tmp_path):
    config = tmp_path / "refactorscore.toml"
    editor = start_editor().initialize(tmp_path, WATCHING)
    uri = editor.open((tmp_path / "src/a.cpp").as_uri(), swallowing("f"), "cpp")

    def severities_with(text):
        config.write_text(text)
        report_change(editor, config)
        return [each["severity"] for each in editor.diagnostics(uri)]

    assert severities_with(f"rules.{CATCH} = 'warning'") == [2]
    assert severities_with("\n\nrulez = 1") == severities_with("\n\nrulez = 1") == [2]
    assert severities_with("exclude = ['src/']") == []
    assert "excluded" in editor.command("fileReport", uri)["reason"]
    assert severities_with("") == [3]
    published = editor.params_of("textDocument/publishDiagnostics")
    (mistake,), gone = (each["diagnostics"] for each in published if each["uri"] == config.as_uri())
    assert (mistake["range"]["start"]["line"], gone, editor.warnings()) == (2, [], [])
    assert mistake["message"].startswith("Unknown key 'rulez'; did you mean 'rules'?")


def test_a_config_that_is_bad_at_the_start_says_that_the_defaults_apply(start_editor, tmp_path):
    (tmp_path / "refactorscore.toml").write_text("rulez = 1")
    editor = start_editor().initialize(tmp_path, WATCHING)
    assert editor.codes(editor.open((tmp_path / "a.cpp").as_uri(), swallowing("f"), "cpp")) == [CATCH]
    (warning,) = editor.warnings()
    assert warning.startswith("refactorscore.toml:1: unknown key") and "default settings" in warning


def test_a_flood_of_file_changes_costs_little_more_than_reading_it(start_editor, tmp_path):
    def seconds_for_a_flood():
        before = psutil.Process(editor.process.pid).cpu_times().user
        for number in range(500):
            report_change(editor, tmp_path / f"{number}.c")
        editor.hover(uri, 0, 0)
        return psutil.Process(editor.process.pid).cpu_times().user - before

    editor = start_editor().initialize(tmp_path, WATCHING)
    editor.codes(uri := editor.open((tmp_path / "a.c").as_uri(), magic()))
    with_one_file = seconds_for_a_flood()
    for number in range(25):
        editor.codes(editor.open((tmp_path / f"deep/er/{number}/a.c").as_uri(), magic()))
    assert seconds_for_a_flood() < 3 * with_one_file + 0.3


@pytest.mark.parametrize("setting", [{"changedSince": "HEAD"}, {"baseline": "known.json"}])
def test_a_commit_or_a_new_baseline_hides_findings_without_an_edit(start_editor, tmp_path, setting):
    def accept():
        commit_all(tmp_path)
        assert main(["check", str(tmp_path), "--write-baseline", str(tmp_path / "known.json")]) == 0

    (path := tmp_path / "a.cpp").write_text("int a;\n")
    accept()
    path.write_text(swallowing("fresh"))
    editor = start_editor().initialize(tmp_path, WATCHING, setting)
    assert editor.codes(uri := editor.open(path.as_uri(), swallowing("fresh"), "cpp")) == [CATCH]
    accept()
    assert editor.wait_for_codes(uri, lambda codes: codes == [], len(editor.received))


def test_a_moved_file_has_no_new_findings(start_editor, tmp_path):
    (tmp_path / "a.cpp").write_text(swallowing("old"))
    commit_all(tmp_path)
    (tmp_path / "a.cpp").rename(moved := tmp_path / "b.cpp")
    editor = start_editor().initialize(tmp_path, settings={"changedSince": "HEAD"})
    uri = editor.open(moved.as_uri(), swallowing("old") + swallowing("fresh"), "cpp")
    assert [each["range"]["start"]["line"] for each in editor.diagnostics(uri)] == [4]


def test_config_reloads_in_an_editor_that_cannot_watch_files(start_editor, tmp_path):
    editor = start_editor().initialize(tmp_path)
    uri = editor.open((tmp_path / "src/a.cpp").as_uri(), swallowing("f"), "cpp")
    assert editor.codes(uri) == [CATCH]
    (tmp_path / "src").mkdir()
    (tmp_path / "src/refactorscore.toml").write_text(f"rules.{CATCH} = false")
    assert editor.wait_for_codes(uri, lambda codes: codes == [], len(editor.received))


def test_each_workspace_folder_has_its_own_settings(start_editor, tmp_path):
    folders = [tmp_path / "one", tmp_path / "vendor/two"]
    for folder in folders:
        folder.mkdir(parents=True)
    editor = start_editor().initialize(tmp_path)
    uris = [editor.open((folder / "a.cpp").as_uri(), swallowing("f"), "cpp") for folder in folders]
    assert [editor.codes(uri) for uri in uris] == [[CATCH], []]
    added = [{"uri": folders[1].as_uri(), "name": "two"}]
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": added, "removed": []}})
    assert [editor.codes(uri) for uri in uris] == [[CATCH], [CATCH]]


def test_the_index_follows_the_disk_and_unsaved_buffers(start_editor, tmp_path):
    rule = "cyclic-hierarchy"
    (tmp_path / "refactorscore.toml").write_text(f"rules.{rule} = true")
    child, subtype = tmp_path / "Kid.java", "class Kid extends Base { void play() {} }"
    child.write_text(subtype)
    editor = start_editor().initialize(tmp_path, WATCHING)
    base = "class Base { private Kid kid; void run() { kid.play(); } }"
    uri = editor.open((tmp_path / "Base.java").as_uri(), base, "java")

    def becomes(present):
        return editor.wait_for_codes(uri, lambda codes: (rule in codes) == present, len(editor.received))

    assert becomes(False) and becomes(True)
    assert [each["value"]["kind"] for each in editor.params_of("$/progress")] == ["begin", "end"]
    editor.open(child.as_uri(), "class Kid { void play() {} }", "java")
    assert becomes(False)
    editor.close(child.as_uri())
    assert becomes(True)
    child.unlink()
    report_change(editor, child)
    assert becomes(False)


@pytest.mark.parametrize("setting", [{"changedSince": "HEAD"}, {"baseline": "known.json"}])
def test_old_findings_can_be_hidden(start_editor, tmp_path, setting):
    path = tmp_path / "a.cpp"
    path.write_text(swallowing("old"))
    commit_all(tmp_path)
    assert main(["check", str(tmp_path), "--write-baseline", str(tmp_path / "known.json")]) == 0
    editor = start_editor().initialize(tmp_path, settings=setting)
    uri = editor.open(path.as_uri(), swallowing("old"), "cpp")
    assert editor.codes(uri) == []
    editor.change(uri, swallowing("fresh"), between((0, 0)))
    assert [each["range"]["start"]["line"] for each in editor.diagnostics(uri)] == [1]
    editor.configure(**dict.fromkeys(setting, "missing"))
    assert editor.codes(uri) == [CATCH, CATCH]
    assert ["hides nothing" in each and "missing" in each for each in editor.warnings()] == [True]


def test_a_request_that_outlives_its_document_does_not_bring_it_back(tmp_path, start_editor):
    editor = start_editor().initialize(tmp_path)
    closed, other = ((tmp_path / name).as_uri() for name in ("closed.c", "other.c"))
    editor.open(closed, magic() * 300)
    where = {"textDocument": {"uri": closed}, "range": between((0, 0)), "context": {"diagnostics": []}}
    request = editor.start("textDocument/codeAction", where)
    editor.close(closed)
    editor.result(request)
    editor.diagnostics(editor.open(other, magic()))
    (tmp_path / "refactorscore.toml").write_text('preset = "designite"')
    editor.notify("workspace/didChangeWatchedFiles", {"changes": []})
    editor.diagnostics(other)
    editor.diagnostics(editor.open(other, magic() * 300))
    published = editor.params_of("textDocument/publishDiagnostics")
    assert [each["diagnostics"] for each in published if each["uri"] == closed] == [[]]
