import codecs
import re
import stat
import subprocess
from pathlib import Path

import pytest

from refactorscore.cli.main import main
from refactorscore.project.workspace import disk as disk_workspace
from support.checking import magic

HEADER = "class Log {\npublic:\n    void dump(int n);\nprivate:\n    void show(int n);\n};\n"
STEP = "    for (int i = 0; i < n; i++) {\n        if (i % 2)\n            show(i + n);\n    }\n\n"
SOURCE = '#include "log.h"\n\nvoid Log::dump(int n) {\n' + STEP * 7 + "}\n"


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "refactorscore.toml").touch()


@pytest.fixture
def two_files():
    Path("log.h").write_text(HEADER)
    Path("log.cpp").write_text(SOURCE)
    return lambda: (Path("log.h").read_text(), Path("log.cpp").read_text())


def test_the_printed_diff_is_what_write_does(two_files, capsysbinary):
    assert main(["refactor", "log.cpp:3"]) == 0
    printed = capsysbinary.readouterr().out
    assert re.search(rb"\ndump: grade [A-F] \(\d+\) -> [A-F] \(\d+\)\n", printed)
    assert two_files() == (HEADER, SOURCE)
    assert main(["refactor", "log.cpp:3", "--write"]) == 0
    assert not {HEADER, SOURCE} & {*two_files()}
    subprocess.run(["g++", "-fsyntax-only", "log.cpp"], check=True)
    subprocess.run(["git", "apply", "--reverse"], input=printed, check=True)
    assert two_files() == (HEADER, SOURCE)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding", "comment"),
    [
        (codecs.BOM_UTF8, "utf-8", "🚀"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "漢"),
        (b"", "latin-1", "café"),
        (b"", "shift_jis", "価格を計算する関数です"),
    ],
)
def test_write_keeps_encoding_line_ends_and_mode(mark, encoding, comment, newline):
    clean, saved, text = Path("clean.c"), Path("saved.c"), f"/* {comment} */\n\n{magic()}"
    clean.write_text(text, encoding="utf-8")
    assert main(["refactor", "clean.c:4", "--write"]) == 0
    expected = clean.read_text(encoding="utf-8")
    clean.unlink()
    saved.write_bytes(mark + text.replace("\n", newline).encode(encoding))
    saved.chmod(0o750)
    assert main(["refactor", "saved.c:4", "--write"]) == 0
    assert "n * 4711" not in expected
    assert saved.read_bytes() == mark + expected.replace("\n", newline).encode(encoding)
    assert stat.S_IMODE(saved.stat().st_mode) == 0o750


@pytest.mark.parametrize(("encoding", "comment"), [("utf-8-sig", "🚀"), ("gbk", "检查参数是否合法")])
def test_the_printed_diff_applies_to_the_file_as_it_is_saved(encoding, comment, capsysbinary):
    path, saved = Path("a.c"), f"/* {comment} */\n\n{magic()}".encode(encoding)
    path.write_bytes(saved)
    assert main(["refactor", "a.c:4"]) == 0
    subprocess.run(["git", "apply"], input=capsysbinary.readouterr().out, check=True)
    patched = path.read_bytes()
    path.write_bytes(saved)
    assert main(["refactor", "a.c:4", "--write"]) == 0
    assert path.read_bytes() == patched != saved
    assert comment in capsysbinary.readouterr().out.decode()


def test_a_read_only_header_stops_both_edits(two_files, capsys):
    Path("log.h").chmod(0o444)
    assert main(["refactor", "log.cpp:3", "--write"]) == 2
    assert "log.h is read-only" in capsys.readouterr().err
    assert two_files() == (HEADER, SOURCE)


def test_a_failed_write_undoes_the_one_before(two_files, monkeypatch, capsys):
    write = disk_workspace.write_atomically

    def fail_on_the_header(path, content):
        if path.name == "log.h":
            raise OSError(28, "No space left on device")
        write(path, content)

    monkeypatch.setattr(disk_workspace, "write_atomically", fail_on_the_header)
    assert main(["refactor", "log.cpp:3", "--write"]) == 2
    assert "No space left" in capsys.readouterr().err
    assert two_files() == (HEADER, SOURCE)


@pytest.mark.parametrize(
    ("location", "status", "message"),
    [
        ("a.c", 2, "FILE:LINE"),
        ("a.c:0", 2, "FILE:LINE"),
        ("a.c:99", 2, "has no line 99"),
        ("gone.c:1", 2, "gone.c"),
        ("a.c:1", 0, "in no function"),
        ("a.c:3", 0, "`CHECK`"),
    ],
)
def test_without_a_refactoring_the_message_names_the_cause(location, status, message, capsys):
    Path("a.c").write_text("int n;\nvoid f(void) {\n    CHECK(n);\n}\n")
    assert main(["refactor", location]) == status
    output = capsys.readouterr()
    assert (output.out, message in output.err) == ("", True)
