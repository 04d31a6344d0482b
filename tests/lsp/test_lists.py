"""The lists behind the editors' panels."""

import pytest

from support.checking import commit_all
from support.lsp import ResponseError
from support.samples import EXAMPLES

PLUG_IN = {"experimental": {"refactorscore": {"preview": True}}}
ORDERS = EXAMPLES["Orders.java"]
BRANCHES = "if (express) { if (total > 1) { total--; } }\n" * 9


def test_the_lists_cover_every_folder_and_follow_a_save_and_a_commit(start_editor, tmp_path):
    shop, loose = tmp_path / "shop", tmp_path / "loose"
    for file, text in ((shop / "Orders.java", ORDERS), (loose / "inventory.c", EXAMPLES["inventory.c"])):
        file.parent.mkdir()
        file.write_text(text, encoding="utf-8")
    commit_all(shop)
    editor = start_editor().initialize(loose, PLUG_IN)
    with pytest.raises(ResponseError, match="git repository"):
        editor.command("reviewChanges")
    added = {"added": [{"uri": shop.as_uri(), "name": "shop"}], "removed": []}
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": added})

    survey = editor.command("hotspots")
    assert survey["functions"] == editor.command("gradeWorkspace")["functions"]
    assert {each["name"].split(".")[-1] for each in survey["hotspots"]} >= {"invoice", "import_stock"}
    assert "not a git repository" in survey["note"]
    assert editor.command("reviewChanges")["summary"].startswith("No C, C++ or Java file has changed")

    (shop / "Orders.java").write_text(ORDERS.replace("return total", f"{BRANCHES}return total"), "utf-8")
    change = editor.command("reviewChanges")
    assert (
        change["summary"] == f"Since the last commit: {len(change['worse'])} worse. It would fail the review."
    )
    worst = change["worse"][0]
    assert " → " in worst["label"] and worst["uri"] == (shop / "Orders.java").as_uri()
    start = worst["range"]["start"]
    assert ORDERS.splitlines()[start["line"]][start["character"] :].startswith("invoice(")

    commit_all(shop)
    editor.wait_for(lambda message: message.get("method") == "refactorscore/repositoryChanged")
    details = {each["name"]: each["detail"] for each in editor.command("hotspots")["hotspots"]}
    assert details[worst["name"]].startswith("1 commit · ")
    (shop / "Orders.java").write_text(ORDERS, encoding="utf-8")
    change = editor.command("reviewChanges")
    assert (change["worse"], change["better"][0]["name"]) == ([], worst["name"])
