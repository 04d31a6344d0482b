"""Runs a refactoring on a text in which «…» marks the selection."""

from dataclasses import dataclass

import pytest

from refactorscore.refactor.action import Refusal, RefusedError
from refactorscore.refactor.catalog import plan
from refactorscore.symbols.extract import file_symbols
from refactorscore.symbols.index import WorkspaceIndex
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import parse
from refactorscore.text.snapshot import Snapshot, Span


@dataclass
class MemoryWorkspace:
    path: str
    index: WorkspaceIndex
    files: dict

    def parsed(self, path):
        return self.files.get(path)


def marked(text, language, others=None):
    """The parsed file, its selection and its workspace. `others` maps paths to texts in the same language."""
    language = Language(language)
    before, _, rest = text.partition("«")
    inside, _, after = rest.partition("»")
    selection = Span(len(before.encode()), len((before + inside).encode()))
    path = f"main.{language}"
    texts = {path: before + inside + after, **(others or {})}
    files = {name: parse(Snapshot.of(content), language) for name, content in texts.items()}
    index = WorkspaceIndex()
    for name, parsed in files.items():
        index.update(name, file_symbols(parsed))
    index.complete = True
    return files[path], selection, MemoryWorkspace(path, index, files)


def changed_files(kind, text, language, name=None, others=None):
    parsed, selection, workspace = marked(text, language, others)
    action = plan(parsed, kind, selection, workspace)
    if isinstance(action, Refusal):
        raise RefusedError(action.reason)
    return {file.path: file.after.data.decode() for file in action.edits(name)}


def refactored(kind, text, language, name=None, others=None):
    return changed_files(kind, text, language, name, others)[f"main.{language}"]


def refusal(kind, text, language, name=None, others=None):
    with pytest.raises(RefusedError) as raised:
        changed_files(kind, text, language, name, others)
    return str(raised.value)


def flat(text):
    return " ".join(text.split())
