"""Opens a project folder for the refactoring benchmarks."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from refactorscore.analysis.settings import FileSettings
from refactorscore.project.paths import absolute
from refactorscore.project.runner.cache import open_cache
from refactorscore.project.workspace.disk import DiskWorkspace
from refactorscore.project.workspace.indexing import indexed_sources, project_index
from refactorscore.project.workspace.roots import load_root


@dataclass(frozen=True)
class Project:
    workspace: DiskWorkspace
    files: dict[str, FileSettings]
    """The project's own code, without its tests."""


def open_project(folder: Path) -> Project:
    root = load_root(absolute(folder))
    sources = indexed_sources(root)
    if not sources:
        raise SystemExit(f"{folder} has no source files, or too many to index")
    files = {
        str(each.path): each.settings
        for each in sources
        if not each.settings.test and not each.settings.vendored
    }
    return Project(DiskWorkspace(project_index(root, open_cache())), files)
