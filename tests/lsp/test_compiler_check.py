"""The user's compiler has the last word on a refactoring."""

import time

import pytest

from support.lsp import ResponseError, between

SOURCE = "int f(int n) {\n  return n * 37;\n}\n"
NUMBER = between((1, 13), (1, 15))


def chosen(start_editor, folder, compiler):
    """Extracts the constant, as a client that cannot resolve actions does."""
    (folder / "a.c").write_text(SOURCE)
    editor = start_editor().initialize(folder, settings={"llm": {"compiler": {"c": compiler}}})
    uri = editor.open((folder / "a.c").as_uri(), SOURCE)
    (action,) = editor.actions(uri, NUMBER, only=["refactor.extract.constant"])
    assert "edit" not in action
    return editor, lambda name: editor.command("refactor", action["command"]["arguments"][0], name)


def test_only_an_edit_that_compiles_is_applied(start_editor, tmp_path):
    editor, extract = chosen(start_editor, tmp_path, "cc -fsyntax-only -Werror -DTAKEN=1")
    with pytest.raises(ResponseError, match=r"does not compile: a\.c:1.*TAKEN"):
        extract("TAKEN")
    assert editor.params_of("workspace/applyEdit") == []
    extract("RATE")
    assert len(editor.params_of("workspace/applyEdit")) == 1
    assert editor.warnings() == []
    assert (tmp_path / "a.c").read_text() == SOURCE


@pytest.mark.parametrize("compiler", ["no-such-compiler", "cc -fsyntax-only -include missing.h"])
def test_a_command_that_can_check_nothing_only_warns(start_editor, tmp_path, compiler):
    editor, extract = chosen(start_editor, tmp_path, compiler)
    extract("RATE")
    assert len(editor.params_of("workspace/applyEdit")) == 1
    assert "was not compiled" in editor.warnings()[0]


@pytest.mark.parametrize("headers", ["include", "{root}/include"])
def test_a_source_is_compiled_with_its_edited_header(start_editor, tmp_path, headers):
    source = '#include "all.h"\nint calc(int n) { return n; }\nint six(void) { return calc(6); }\n'
    files = {"src/a.c": source, "include/all.h": '#include "a.h"\n', "include/a.h": "int calc(int n);\n"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    compiler = (
        f"cc -fsyntax-only -Dsix=main -Wno-main -Werror=missing-prototypes -I{headers.format(root=tmp_path)}"
    )
    editor = start_editor().initialize(tmp_path, settings={"llm": {"compiler": {"c": compiler}}})
    uri = editor.open((tmp_path / "src/a.c").as_uri(), source)
    deadline = time.monotonic() + 60
    # Renaming is offered once the project is indexed.
    while not (
        found := editor.actions(uri, between((1, 4), (1, 8)), only=["refactor.rewrite.rename.method"])
    ):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    (action,) = found
    editor.command("refactor", action["command"]["arguments"][0], "same")
    (request,) = editor.params_of("workspace/applyEdit")
    assert len(request["edit"]["changes"]) == 2
    assert editor.warnings() == []
    assert {name: (tmp_path / name).read_text() for name in files} == files
