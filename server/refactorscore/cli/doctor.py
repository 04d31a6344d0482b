"""`refactorscore doctor`."""

from __future__ import annotations

import argparse
import platform
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from refactorscore import __version__
from refactorscore.errors import UsageError
from refactorscore.llm.backend import Task
from refactorscore.llm.pipeline import open_backend
from refactorscore.llm.settings import LlmSettings
from refactorscore.model.bundle import load_bundle
from refactorscore.project.user import bundle_folder, cache_folder
from refactorscore.project.workspace.discovery import root_of
from refactorscore.project.workspace.roots import CONFIG_NAME
from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import lex
from refactorscore.text.snapshot import Snapshot

_RUNTIMES = ("onnxruntime", "onnxruntime-gpu")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        nargs="?",
        type=Path,
        default=Path(),
        metavar="PATH",
        help="whose configuration to show (default: .)",
    )
    parser.add_argument("--model", metavar="DIR", help="a model bundle to try")


def run(arguments: argparse.Namespace) -> int:
    print(f"refactorscore {__version__} on Python {platform.python_version()} ({sys.executable})")
    checks: dict[str, Callable[[], str]] = {
        "runtime": _runtime,
        "model": lambda: _model(arguments.model),
        "config": lambda: _config(arguments.path),
        "llm": _llm,
        "cache": lambda: str(cache_folder()),
    }
    status = 0
    for subject, check in checks.items():
        try:
            verdict = check()
        except (UsageError, ImportError) as error:
            verdict, status = f"PROBLEM: {error}", 2
        print(f"{subject + ':':<10}{verdict}")
    return status


def _runtime() -> str:
    installed = [
        f"{each.name} {each.version}" for name in _RUNTIMES for each in metadata.distributions(name=name)
    ]
    if len({each.split()[0] for each in installed}) > 1:
        raise UsageError(f"{' and '.join(installed)} overwrite each other. Uninstall both, then install one.")
    return installed[0] if installed else "another build of ONNX Runtime"


def _model(chosen: str | None) -> str:
    """Really runs it, since a session can load and still fail on its first input."""
    from refactorscore.model.scorer import Scorer

    bundle = load_bundle(bundle_folder(chosen))
    scorer, probe = Scorer(bundle), Snapshot.of("int answer;")
    scorer.score(probe, lex(probe.data, Language.C))
    name = f"{bundle.manifest.name} ({bundle.digest[:12]})"
    unused = " (CUDA did not start: no GPU, or no NVIDIA libraries)" * scorer.predictor.has_fallen_back
    return f"{name} from {bundle.folder}\nprovider: {scorer.predictor.provider}{unused}"


def _llm() -> str:
    """Checks the settings only: nothing is sent or downloaded."""
    settings = LlmSettings().with_environment()
    if not settings.url:
        return "off (REFACTORSCORE_LLM_URL is not set; an editor may have its own setting)"
    backend = open_backend(settings)
    return "; ".join(f"{task} by {backend.describe(task)}" for task in Task)


def _config(path: Path) -> str:
    if not path.exists():
        raise UsageError(f"{path}: no such file or folder")
    file = root_of(path).folder / CONFIG_NAME
    return str(file) if file.exists() else f"defaults (no {CONFIG_NAME} here or above)"
