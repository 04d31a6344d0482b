"""The LLM's commands in the language server."""

import json

import pytest

from refactorscore.lsp.documents import path_of
from support.llm import PRINTING, RENAME, REPORT, REVIEW, WITH_CONTINUE, plain, plans, rewritten, stalled
from support.lsp import ResponseError, between

pytestmark = pytest.mark.slow

URI = "untitled:1"
HERE = between((4, 8))
ASKS = {"window": {"showMessage": {}, "showDocument": {"support": True}, "workDoneProgress": True}}


@pytest.fixture
def editor(start_editor, llm_server):
    editor = start_editor().initialize(
        capabilities=ASKS, settings={"llm": {"url": llm_server.url, "apiKey": "sk-secret"}}
    )
    editor.answers["window/showDocument"] = {"success": True}
    editor.open(URI, REPORT)
    return editor


def start(editor, title):
    (action,) = [each for each in editor.actions(URI, HERE) if each["title"].startswith(title)]
    return editor.start(
        "workspace/executeCommand", {key: action["command"][key] for key in ("command", "arguments")}
    )


def new_texts(editor):
    return [
        edit["newText"]
        for each in editor.params_of("workspace/applyEdit")
        for edit in each["edit"]["changes"][URI]
    ]


def test_until_it_is_set_up_the_action_says_how(start_editor):
    editor = start_editor().initialize()
    editor.open(URI, REPORT)
    with pytest.raises(ResponseError, match="No LLM is set up"):
        editor.result(start(editor, "Refactor with the LLM"))
    editor = start_editor().initialize(
        capabilities={"textDocument": {"codeAction": {"disabledSupport": True}}}
    )
    editor.open(URI, REPORT)
    reasons = [each["disabled"]["reason"] for each in editor.actions(URI, HERE, only=["refactor.llm"])]
    assert ["REFACTORSCORE_LLM_URL" in each for each in reasons] == [True, True]


def test_code_is_sent_only_on_the_command_and_a_verified_plan_is_applied(editor, llm_server):
    llm_server.replies.append(RENAME)
    editor.diagnostics(URI)
    for action in editor.actions(URI, HERE):
        editor.request("codeAction/resolve", action)
    assert editor.actions(URI, HERE, only=["refactor.llm"], triggerKind=2) == []
    assert llm_server.requests == []
    editor.answers["window/showMessageRequest"] = {"title": "Apply"}
    editor.result(start(editor, "Refactor with the LLM"))
    assert new_texts(editor) == ["total"] * 4
    assert any("characters" in each["value"].get("message", "") for each in editor.params_of("$/progress"))


def test_the_user_picks_among_verified_plans(editor, llm_server):
    llm_server.replies.append(plans(("Rename Variable", "t", "total"), ("Extract Method", PRINTING, "show")))
    editor.answers["window/showMessageRequest"] = {"title": "Apply 2"}
    editor.result(start(editor, "Refactor with the LLM"))
    assert "show(count, t);" in new_texts(editor)


def test_several_steps_are_one_edit_and_a_refused_one_is_named(editor, llm_server):
    stated = (("6-10", "sum_positive"), ("11-12", "show"), ("90-91", "absent"))
    steps = [{"refactoring": "Extract Method", "lines": lines, "name": name} for lines, name in stated]
    llm_server.replies.append(json.dumps({"steps": steps}))
    editor.answers["window/showMessageRequest"] = {"title": "Apply"}
    editor.result(start(editor, "Refactor with the LLM"))
    assert len(editor.params_of("workspace/applyEdit")) == 1
    assert all(each in "".join(new_texts(editor)) for each in ("sum_positive(", "show(count, t);"))
    assert "Left out: Lines 90-91 are not in" in editor.params_of("window/showMessage")[-1]["message"]


@pytest.mark.parametrize("choice", [None, "Discard", "Apply unverified"])
def test_an_unverified_rewrite_is_a_diff_until_confirmed(editor, llm_server, choice):
    llm_server.replies.append(rewritten(WITH_CONTINUE))
    editor.answers["window/showMessageRequest"] = choice and {"title": choice}
    editor.result(start(editor, "Refactor with the LLM"))
    shown, back = editor.params_of("window/showDocument")
    assert back["uri"] == URI
    assert "+            continue;" in path_of(shown["uri"]).read_text()
    assert len(new_texts(editor)) == (choice == "Apply unverified")


def test_a_single_plan_is_shown_first_and_survives_its_tab_being_replaced(editor, llm_server):
    llm_server.replies.append(RENAME)
    request = start(editor, "Refactor with the LLM")
    editor.answers["window/showMessageRequest"] = {"title": "Apply"}
    shown = editor.wait_for(lambda message: message.get("method") == "window/showDocument")
    assert "total" in path_of(shown["params"]["uri"]).read_text() and new_texts(editor) == []
    editor.close(URI)
    editor.open(URI, REPORT)
    editor.result(request)
    assert new_texts(editor) == ["total"] * 4


def test_opinions_follow_their_code_and_go_when_it_changes(editor, llm_server):
    def opinions():
        return [
            (each["range"]["start"]["line"], each["message"])
            for each in editor.diagnostics(URI)
            if "LLM" in each["source"]
        ]

    llm_server.replies.append(REVIEW)
    editor.result(start(editor, "Review smells"))
    message = "The LLM's opinion: Magic Number, because 37 is not explained"
    assert opinions() == [(3, message)]
    editor.change(URI, "\n" + REPORT)
    assert opinions() == [(4, message)]
    editor.change(URI, REPORT.replace("37", "38"))
    assert opinions() == []
    editor.change(URI, REPORT)
    assert opinions() == []


@pytest.mark.parametrize("how", ["edit", "close", "cancel", "cancel progress"])
def test_waiting_can_be_ended_and_nothing_is_applied(editor, llm_server, how):
    llm_server.replies.append(stalled)
    request = start(editor, "Refactor with the LLM")
    token = editor.wait_for(lambda message: message.get("method") == "$/progress")["params"]["token"]
    assert llm_server.waiting.wait(60)
    assert editor.hover(URI, 3, 12)
    if how == "edit":
        editor.change(URI, REPORT + "\n")
    elif how == "close":
        editor.close(URI)
    elif how == "cancel":
        editor.notify("$/cancelRequest", {"id": request})
    else:
        editor.notify("window/workDoneProgress/cancel", {"token": token})
    with pytest.raises(ResponseError, match="canceled" if "cancel" in how else "The file changed"):
        editor.result(request)
    assert llm_server.hung_up.wait(60)
    assert new_texts(editor) == []


def test_a_servers_words_stay_text_and_the_key_stays_out_of_the_log(editor, llm_server):
    llm_server.replies.append(plain(401, {"error": "sk-secret is [wrong](command:workbench.action.quit)"}))
    with pytest.raises(ResponseError, match=r"\*\*\* is \[wrong\] \(command"):
        editor.result(start(editor, "Review smells"))
    assert "sk-secret" not in editor.stderr()
