import pytest

from refactorscore.cli.main import main
from support.llm import REPORT


class Asking:
    """Runs `refactor --llm` on a file of its own, against the scripted server."""

    def __init__(self, folder, server, capsys):
        self.server, self._capsys, self._folder = server, capsys, folder
        self.use("report.c", REPORT, 5)

    def use(self, name, source, line):
        for old in self._folder.glob("*.*"):
            old.unlink()
        self.path, self.line, self.original = self._folder / name, line, source.encode()
        self.path.write_bytes(self.original)
        return self

    def __call__(self, *replies, flags="--write"):
        self.server.replies[:] = replies
        status = main(["refactor", f"{self.path}:{self.line}", "--llm", *flags.split()])
        self.out, self.err = self._capsys.readouterr()
        return status

    @property
    def text(self):
        return self.path.read_bytes().decode()

    @property
    def is_untouched(self):
        return self.path.read_bytes() == self.original


@pytest.fixture
def ask(tmp_path, llm_server, monkeypatch, capsys):
    monkeypatch.setenv("REFACTORSCORE_LLM_URL", llm_server.url)
    monkeypatch.setattr("refactorscore.llm.endpoint._FIRST_PAUSE", 0.01)
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    return Asking(folder, llm_server, capsys)
