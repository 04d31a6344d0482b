"""The parts of the suite that need more than the `test` extra, and the options that leave them out."""

import shutil
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest

from support.editors import BROWSERS, EXTENSION, ROOT, TOOLS


class Part(NamedTuple):
    files: str
    """Patterns below tests/, between spaces."""
    modules: str = ""
    programs: str = ""
    """Each is on PATH. `a|b` takes either."""
    installed: tuple[Path, ...] = ()
    """What scripts/install-tools leaves when it succeeds."""

    def holds(self, path):
        return any(path.match(f"tests/{pattern}") for pattern in self.files.split())

    def missing(self):
        return [
            *(name for name in self.modules.split() if not find_spec(name)),
            *(names for names in self.programs.split() if not any(map(shutil.which, names.split("|")))),
            *(str(folder) for folder in self.installed if not (folder / ".installed").exists()),
        ]


_BROWSER = "|".join(BROWSERS)
PARTS = {
    "Neovim": Part(
        "editors/test_neovim.py", programs="clangd", installed=(TOOLS / "nvim-0.11", TOOLS / "nvim-0.12")
    ),
    "Emacs": Part("editors/test_emacs.py", programs="emacs clangd"),
    "VS Code": Part(
        "editors/test_vscode*.py",
        "playwright",
        f"npm clangd {_BROWSER}",
        (TOOLS / "code-server", EXTENSION / "node_modules"),
    ),
    "the HTML report": Part("project/test_report.py", "playwright", _BROWSER),
    "real LLMs": Part(
        "llm/test_real_models.py", "torch transformers peft gguf", installed=(TOOLS / "llama",)
    ),
    "the MCP server": Part("mcp_server/test_*.py", "mcp"),
    "training": Part("model_export/test_*.py", "torch transformers peft sklearn onnx"),
    "pools and clusters": Part("project/test_workers.py", "distributed"),
    "compiled refactorings": Part("refactor/test_behaviour*.py", programs="gcc g++ javac java"),
    "checks with a C compiler": Part("llm/test_wrong_rewrites.py lsp/test_compiler_check.py", programs="cc"),
    "CI recipes": Part("cli/test_ci_recipes.py", "yaml", "bash", (TOOLS / "actionlint",)),
    "installing": Part("test_installation.py cli/test_pre_commit.py", "pre_commit"),
}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out slow tests, and those that need a tool")
    parser.addoption("--available", action="store_true", help="leave out and name the parts that lack a tool")


@cache
def left_out(config):
    """The reason for each part. Without an option nothing is left out, so a missing tool fails its tests."""
    if config.option.quick:
        return dict.fromkeys(PARTS, "--quick")
    missing = {name: part.missing() for name, part in PARTS.items() if config.option.available}
    return {name: f"missing {', '.join(needs)}" for name, needs in missing.items() if needs}


def pytest_ignore_collect(collection_path, config):
    """A part's files cannot even be imported without its modules. None leaves the choice to pytest."""
    return any(PARTS[name].holds(collection_path) for name in left_out(config)) or None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if config.option.quick:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
    for item in items:
        # A part's or a file's tests share costly fixtures, and two builds of the VSIX would collide.
        parts = (name for name, part in PARTS.items() if part.holds(item.path))
        item.add_marker(pytest.mark.xdist_group(next(parts, item.path.relative_to(ROOT).as_posix())))


def pytest_terminal_summary(terminalreporter, config):
    if config.option.quick:
        terminalreporter.line(f"Not run with --quick: tests marked slow, {', '.join(PARTS)}.")
    else:
        for name, reason in left_out(config).items():
            terminalreporter.line(f"NOT RUN: {name} ({reason})", yellow=True)
