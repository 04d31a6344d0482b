"""Code actions, for clients of each kind."""

import pytest

from support.lsp import ResponseError, applied, between
from support.samples import EXAMPLES

SOURCE = "int f(int n) {\r\n  /*🚀漢*/ return n * 37;\r\n}\r\n"
NUMBER = between((1, 21), (1, 23))
CONSTANT = "refactor.extract.constant"
VERSIONED = {"workspace": {"workspaceEdit": {"documentChanges": True}}}
RESOLVING = {
    **VERSIONED,
    "textDocument": {
        "codeAction": {
            "resolveSupport": {"properties": ["edit"]},
            "dataSupport": True,
            "disabledSupport": True,
        }
    },
}


def test_a_client_without_resolve_gets_the_edit_at_once(start_editor):
    editor = start_editor().initialize()
    uri = editor.open("untitled:1", SOURCE)
    (action,) = editor.actions(uri, NUMBER, only=[CONSTANT])
    result = applied(SOURCE, action["edit"]["changes"][uri])
    assert "37" in result.partition("int f")[0]
    assert "/*🚀漢*/ return n * 37" not in result
    assert "/*🚀漢*/ return n * " in result
    assert result.count("\n") == result.count("\r\n") == result.count("\r")


def test_a_resolved_edit_is_versioned_and_a_stale_one_is_refused(start_editor):
    editor = start_editor().initialize(capabilities=RESOLVING)
    uri = editor.open("untitled:1", SOURCE)
    (action,) = editor.actions(uri, NUMBER, only=[CONSTANT])
    assert "edit" not in action
    (change,) = editor.request("codeAction/resolve", action)["edit"]["documentChanges"]
    assert change["textDocument"] == {"uri": uri, "version": 1}
    editor.change(uri, "\n", between((0, 0)))
    with pytest.raises(ResponseError, match="The file changed"):
        editor.request("codeAction/resolve", action)


def test_an_unsafe_refactoring_is_listed_with_its_reason(start_editor):
    editor = start_editor().initialize(capabilities=RESOLVING)
    text = "class A { int any(int[] a) { return a != null && a.length > 0 ? 1 : 0; } }"
    selection = between((0, text.index("a.length")), (0, text.index(" > 0")))
    (action,) = editor.actions(
        editor.open("untitled:1", text, "java"), selection, only=["refactor.extract.variable"]
    )
    assert action["disabled"]["reason"]
    assert "data" not in action


def test_the_user_can_type_the_name(start_editor):
    editor = start_editor().initialize(capabilities={"experimental": {"refactorscore": {"askName": True}}})
    uri = editor.open("untitled:1", SOURCE)
    (action,) = editor.actions(uri, NUMBER, only=[CONSTANT])
    plan = action["command"]["arguments"][0]["plan"]
    with pytest.raises(ResponseError, match="2 fast"):
        editor.command("refactor", plan, "2 fast")
    editor.command("refactor", plan, "RATE")
    (request,) = editor.params_of("workspace/applyEdit")
    assert "return n * RATE;" in applied(SOURCE, request["edit"]["changes"][uri])


def test_a_finding_offers_its_fixes_first_and_suppression_last(start_editor):
    editor = start_editor().initialize(settings={"sensitivity": "high"})
    text = EXAMPLES["inventory.c"]
    uri = editor.open("untitled:1", text)
    for rule in ("long-method", "refactor-prone"):
        finding = next(each for each in editor.diagnostics(uri) if each["code"] == rule)
        offered = editor.actions(uri, {**finding["range"], "end": finding["range"]["start"]})
        fixes = [each for each in offered if each["kind"] != "refactor.rewrite.cleanUp"]
        assert fixes[0]["kind"].startswith("refactor.extract")
        assert offered[-1]["title"].startswith("Ignore ")
        (ignore,) = (each for each in offered if each["title"] == f"Ignore {rule} here")
        text = applied(text, ignore["edit"]["changes"][uri])
        editor.change(uri, text)
        assert finding["message"] not in [each["message"] for each in editor.diagnostics(uri)]


def test_a_rename_changes_the_header_on_disk_with_the_open_source(start_editor, tmp_path):
    header, source = tmp_path / "box.h", tmp_path / "box.cpp"
    header.write_text("class Box {\n public:\n  int area();\n private:\n  int side();\n};\n")
    text = '#include "box.h"\nint Box::side() { return 2; }\nint Box::area() { return side() * side(); }\n'
    source.write_text(text)
    editor = start_editor().initialize(
        tmp_path,
        {
            **VERSIONED,
            "window": {"workDoneProgress": True},
            "experimental": {"refactorscore": {"askName": True}},
        },
    )
    uri = editor.open(source.as_uri(), text, "cpp")
    editor.wait_for(
        lambda message: message.get("method") == "$/progress" and message["params"]["value"]["kind"] == "end"
    )
    (action,) = editor.actions(uri, between((1, 10)), only=["refactor.rewrite.rename.method"])
    editor.command("refactor", action["command"]["arguments"][0]["plan"], "edge")
    changes = editor.params_of("workspace/applyEdit")[0]["edit"]["documentChanges"]
    counts = {
        each["textDocument"]["uri"]: (each["textDocument"]["version"], len(each["edits"])) for each in changes
    }
    assert counts == {uri: (1, 3), header.as_uri(): (None, 1)}


def test_a_refactoring_without_a_name_resolves_to_its_edit(start_editor):
    editor = start_editor().initialize(capabilities=RESOLVING)
    text = "void f(int n) {\r\n  if (n > 0) {\r\n    one();\r\n    two();\r\n  }\r\n}\r\n"
    uri = editor.open("untitled:1", text)
    (action,) = editor.actions(uri, between((1, 3)), only=["refactor.rewrite.guardClause"])
    assert action["title"] == "Leave early with a guard clause (return)"
    (change,) = editor.request("codeAction/resolve", action)["edit"]["documentChanges"]
    assert applied(text, change["edits"]) == (
        "void f(int n) {\r\n  if (n <= 0) {\r\n    return;\r\n  }\r\n  one();\r\n  two();\r\n}\r\n"
    )


def line_of(text, part):
    return text[: text.index(part)].count("\n")


def test_a_client_that_asks_for_quick_fixes_gets_the_best_fix_as_the_preferred_one(start_editor):
    editor = start_editor().initialize()
    fix, ignore = editor.actions(editor.open("untitled:1", SOURCE), NUMBER, only=["quickfix"], triggerKind=1)
    assert (fix["kind"], fix["isPreferred"], fix["title"][:10]) == ("quickfix", True, "Extract 37")
    assert "isPreferred" not in ignore


def test_an_unflagged_line_of_a_flagged_function_offers_its_fixes_only_when_asked(start_editor):
    editor, text = start_editor().initialize(capabilities=RESOLVING), EXAMPLES["Orders.java"]
    uri, place = editor.open("untitled:1", text, "java"), between((line_of(text, "return total;"), 0))
    assert editor.actions(uri, place, triggerKind=1)[0]["kind"].startswith("refactor.")
    assert editor.actions(uri, place, triggerKind=1)[0]["diagnostics"]
    assert editor.actions(uri, place, triggerKind=2) == []


def test_a_finding_whose_fix_is_refused_gives_the_reason_in_an_action_that_menus_show(start_editor):
    editor = start_editor().initialize(capabilities=RESOLVING)
    text = "TEST(Suite, Name) {\n  if (a && b && c && d && e && f && g && h) { go(); }\n}\n"
    uri = editor.open("untitled:1", text, "cpp")
    (finding,) = editor.diagnostics(uri)
    refusal = editor.actions(uri, {**finding["range"], "end": finding["range"]["start"]}, triggerKind=1)[0]
    assert "disabled" not in refusal
    assert "is refused: There is no place for a new function" in refusal["title"]
    editor.request("workspace/executeCommand", refusal["command"])
    assert editor.warnings() == [refusal["title"] + "."]


def test_a_client_without_action_literals_gets_commands_that_work(start_editor):
    stated = {"textDocument": {"codeAction": {}}, "workspace": {"applyEdit": True}}
    editor = start_editor().initialize(capabilities=stated)
    uri = editor.open("untitled:1", SOURCE)
    commands = editor.actions(uri, NUMBER, only=["quickfix"], triggerKind=1)
    assert [set(each) for each in commands] == [{"title", "command", "arguments"}] * 2
    for command in commands:
        editor.request("workspace/executeCommand", command)
    fixed, ignored = (
        applied(SOURCE, each["edit"]["changes"][uri]) for each in editor.params_of("workspace/applyEdit")
    )
    assert ("n * 37" in fixed, "ignore[magic-number]" in ignored) == (False, True)


def test_a_client_without_data_or_apply_edit_gets_edits_at_once_and_no_action_that_needs_them(start_editor):
    stated = {"textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}}}
    editor = start_editor().initialize(capabilities=stated)
    actions = editor.actions(editor.open("untitled:1", SOURCE), NUMBER, triggerKind=1)
    assert ("edit" in actions[0], "data" in actions[0]) == (True, False)
    assert [each["title"] for each in actions if "command" in each] == ["Review smells with the LLM"]


def test_a_preview_has_the_range_the_diff_and_the_grades_that_applying_gives(start_editor):
    editor = start_editor().initialize(capabilities={"experimental": {"refactorscore": {"preview": True}}})
    text = EXAMPLES["Orders.java"]
    uri = editor.open("untitled:1", text, "java")
    (before, *_) = editor.command("fileReport", uri)["functions"]
    actions = editor.actions(
        uri, before["range"] | {"end": before["range"]["start"]}, only=["refactor.extract.function"]
    )
    (question,) = actions[1]["command"]["arguments"]
    choice = question["choices"][question["chosen"]]
    assert [each["title"] for each in question["choices"]] == [each["title"] for each in actions]
    assert choice["title"] == actions[1]["title"]
    preview = editor.command("preview", choice["plan"], "oneStep")
    assert preview["ranges"] and " oneStep(" in preview["files"][0]["diff"]
    assert editor.params_of("workspace/applyEdit") == []
    editor.command("refactor", choice["plan"], "oneStep")
    editor.change(uri, applied(text, editor.params_of("workspace/applyEdit")[0]["edit"]["changes"][uri]))
    after = {
        each["name"].split(".")[-1]: each["label"][6:]
        for each in editor.command("fileReport", uri)["functions"]
    }
    assert preview["grades"][:2] == [
        f"invoice: {before['label'][6:]} → {after['invoice']}",
        f"new oneStep: {after['oneStep']}",
    ]
