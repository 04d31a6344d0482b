import os

import pytest
from hypothesis import settings

from refactorscore.symbols.headers import included
from support.checking import lenient_model, project, strict_model
from support.llm import ScriptedServer
from support.lsp import SERVE, Editor
from support.past import Repository

__all__ = ["lenient_model", "project", "strict_model"]

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Tests compare results exactly, and a GPU's differ in the last digits.
os.environ.setdefault("CUDA_VISIBLE_DEVICES", "")

settings.register_profile("repeatable", deadline=None, derandomize=True, database=None)
settings.register_profile("long", deadline=None, database=None, max_examples=10_000)
settings.load_profile("repeatable")


@pytest.fixture(scope="session", autouse=True)
def _private_environment(tmp_path_factory):
    """Keeps the developer's own model choice and cache out of the tests, and the tests out of that cache."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [
            name for name in os.environ if name.startswith(("REFACTORSCORE_MODEL", "REFACTORSCORE_LLM"))
        ]:
            patch.delenv(name)
        patch.setenv("REFACTORSCORE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def _fresh_search_paths():
    """They are remembered by file name, and tests give one name different values of CPATH."""
    included._search_path.cache_clear()


@pytest.fixture
def repository(project, capsys):
    """The current folder. It is a plain one until the first `save`."""
    return Repository(project.folder, capsys)


@pytest.fixture
def start_editor():
    """Starts servers that are not yet initialized, and ends them after the test."""
    started = []

    def start(command=SERVE):
        started.append(Editor(command))
        return started[-1]

    yield start
    for editor in started:
        editor.stop()


@pytest.fixture
def llm_server():
    with ScriptedServer() as server:
        yield server
        server.shutdown()
