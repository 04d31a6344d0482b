"""Framing, errors and the life of the process."""

import subprocess
import sys

import pytest

from support.lsp import PATIENCE, ResponseError
from support.samples import EXAMPLES

pytestmark = pytest.mark.slow


def server_whose_model_loader_does(statements):
    script = f"""
import os, sys, time
from refactorscore.cli.main import main
from refactorscore.model import bundle
real = bundle.load_bundle
def load(folder):
    {statements}
    return real(folder)
bundle.load_bundle = load
sys.exit(main(["serve"]))
"""
    return [sys.executable, "-c", script]


def error_of(editor, method, params=None):
    with pytest.raises(ResponseError) as caught:
        editor.request(method, params)
    return caught.value.code


def test_every_bad_request_gets_its_error(start_editor):
    editor = start_editor()
    assert error_of(editor, "shutdown") == -32002
    editor.initialize()
    assert error_of(editor, "textDocument/hover", {"position": 3}) == -32602
    assert error_of(editor, "textDocument/unheardOf", {}) == -32601
    assert error_of(editor, "initialize", {"capabilities": {}}) == -32600
    assert error_of(editor, "workspace/executeCommand", {"command": "refactorscore.fileReport"}) == -32602
    for body, code in ((b"{not json", -32700), (b"[]", -32600)):
        since = len(editor.received)
        editor.send_bytes(body, header=b"content-length")
        assert editor.wait_for(lambda message: "error" in message, since)["error"]["code"] == code
    editor.versions["file:///never-opened.c"] = 1
    editor.change("file:///never-opened.c", "int a;")
    assert editor.hover("file:///never-opened.c", 0, 0) is None
    assert editor.request("shutdown") is None
    assert error_of(editor, "shutdown") == -32600
    editor.notify("exit")
    assert (editor.process.wait(PATIENCE), editor.warnings()) == (0, [])


def test_exit_without_shutdown_is_status_1(start_editor):
    editor = start_editor().initialize()
    editor.notify("exit")
    assert editor.process.wait(PATIENCE) == 1


def test_stray_output_goes_to_stderr(start_editor):
    editor = start_editor(server_whose_model_loader_does("print('loading model'); os.write(1, b'native')"))
    assert "refactor-prone" in editor.initialize(settings={"sensitivity": "high"}).codes(
        editor.open("untitled:1", EXAMPLES["inventory.c"])
    )
    assert "loading model" in editor.stderr()
    assert "native" in editor.stderr()


@pytest.mark.parametrize("ending", ["stdin closes", "editor dies"])
def test_a_busy_server_answers_and_ends_with_its_editor(start_editor, ending):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stand_in:
        editor = start_editor(server_whose_model_loader_does("time.sleep(1000)"))
        uri = editor.initialize(process_id=stand_in.pid).open("untitled:1", "int f(int n) { return n * 37; }")
        assert editor.hover(uri, 0, 4) is None
        assert editor.actions(
            uri, {"start": {"line": 0, "character": 22}, "end": {"line": 0, "character": 28}}
        )
        waiting = editor.start("textDocument/codeLens", {"textDocument": {"uri": uri}})
        editor.notify("$/cancelRequest", {"id": waiting})
        with pytest.raises(ResponseError, match="cancel"):
            editor.result(waiting)
        if ending == "stdin closes":
            editor.process.stdin.close()
        else:
            stand_in.kill()
        assert editor.process.wait(PATIENCE) == (0 if ending == "stdin closes" else 1)
        stand_in.kill()
