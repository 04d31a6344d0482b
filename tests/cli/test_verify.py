import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from refactorscore.cli.main import main

HEADER = "class Log {\r\npublic:\r\n    void dump(int n);\r\nprivate:\r\n    void show(int n);\r\n};\r\n"
STEP = "    for (int i = 0; i < n; i++) {\n        if (i % 2)\n            show(i + n);\n    }\n\n"
ORIGINAL = {"log.h": HEADER.encode(), "log.cpp": f"void Log::dump(int n) {{\n{STEP * 7}}}\n".encode()}
WRITE = ["refactor", "log.cpp:1", "--write", "--verify"]


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("refactorscore.toml").touch()
    for name, content in ORIGINAL.items():
        Path(name).write_bytes(content)


def changed():
    return {name for name, content in ORIGINAL.items() if Path(name).read_bytes() != content}


def test_a_passing_command_sees_the_edit_and_keeps_it(capfd):
    assert main([*WRITE, "cp log.h seen && echo built"]) == 0
    assert changed() == {"log.h", "log.cpp"}
    assert Path("seen").read_bytes() == Path("log.h").read_bytes()
    out, err = capfd.readouterr()
    assert "built" in err
    assert "built" not in out


@pytest.mark.parametrize(
    ("command", "said"),
    [("exit 3", "status 3"), ("no-such-build-tool", "status 127"), ("rm log.h; kill $$", "signal 15")],
)
def test_a_failing_command_restores_every_file(command, said, capfd):
    assert main([*WRITE, command]) == 1
    assert changed() == set()
    assert f"{said}, so the refactoring was undone" in capfd.readouterr().err


def test_what_was_typed_meanwhile_is_not_lost(capfd):
    assert main([*WRITE, "echo '// mine' >> log.cpp; false"]) == 1
    assert changed() == set()
    copy = Path(capfd.readouterr().err.rpartition("that version is in ")[2].rstrip(".\n"))
    assert copy.read_text().endswith("// mine\n")
    copy.unlink()


@pytest.mark.parametrize("arguments", [["--verify", "touch ran"], ["--write", "--verify", " "]])
def test_bad_usage_changes_nothing(arguments):
    assert main(["refactor", "log.cpp:1", *arguments]) == 2
    assert changed() == set()
    assert not Path("ran").exists()


@pytest.mark.slow
@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stops_the_command_and_restores_every_file(interrupt):
    command = [sys.executable, "-m", "refactorscore", *WRITE, "echo $$; exec sleep 60"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(interrupt, signal.SIG_DFL)
    ) as process:
        sleeper = int(process.stderr.readline())
        assert changed() == {"log.h", "log.cpp"}
        time.sleep(0.2)  # The command can print before its parent has begun to wait for it.
        process.send_signal(interrupt)
    assert process.returncode == 130
    assert changed() == set()
    with pytest.raises(ProcessLookupError):
        os.kill(sleeper, 0)
