"""Picks refactorings of every kind in a project, as a user might, and applies them in memory."""

from __future__ import annotations

import os
import random
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from refactoring_project import open_project

from refactorscore.analysis.analyse import analyse
from refactorscore.api.cleanup import grader_for, plan_clean_up
from refactorscore.model.bundle import load_bundle
from refactorscore.project.checking import scorer_for
from refactorscore.project.user import bundle_folder
from refactorscore.refactor.action import Action, FileEdits, RefusedError
from refactorscore.refactor.catalog import REFACTORINGS, actions_for, plan
from refactorscore.syntax.parse import ParsedFile, parse
from refactorscore.syntax.units import Function, span_of
from refactorscore.text.snapshot import Span

CLEAN_UP = "clean-up"
KINDS = (*REFACTORINGS, CLEAN_UP)
# Extract Function has by far the most ways to go wrong.
_WEIGHTS = {**dict.fromkeys(KINDS, 1), "extract-function": 6, "extract-variable": 2}
_TRIES_PER_KIND = 12
_LEAST_COMPLEXITY_TO_CLEAN = 10
_SELECTED_NODES = {
    "extract-constant": re.compile(r"_literal$"),
    "split-branches": re.compile(r"^(if|switch)_(statement|expression)$"),
    **dict.fromkeys(("rename-variable", "inline-variable"), re.compile(r"^identifier$")),
    **dict.fromkeys(("guard-clause", "merge-nested-ifs", "remove-else-after-return"), re.compile(r"^if_st")),
}
_EXPRESSION = re.compile(r"_expression$|_invocation$|_access$")


@dataclass(frozen=True)
class Applied:
    kind: str
    title: str
    files: tuple[FileEdits, ...]


class Sampler:
    """Makes selections at random, and keeps those on which an action is offered."""

    def __init__(self, folder: Path, patterns: Sequence[str], kinds: Sequence[str], seed: int) -> None:
        project = open_project(folder)
        self._workspace, self._settings = project.workspace, project.files
        self._scorer = scorer_for(load_bundle(bundle_folder(None)))
        self._kinds = kinds
        self._random = random.Random(seed)
        paths = [
            path
            for path in project.files
            if any(fnmatch(os.path.relpath(path, folder), each) for each in patterns)
        ]
        self._sizes = {
            path: sum(each.complexity for each in parsed.functions)
            for path in paths
            if (parsed := self._workspace.parsed(path)) and parsed.functions
        }
        self._seen: set[tuple[str, str, str]] = set()
        if not self._sizes:
            raise SystemExit("No file with a function matches")

    def round(self, count: int) -> list[Applied]:
        """Each action applies to the result of those before it. The next round starts from the original."""
        applied: list[Applied] = []
        for kind in self._random.choices(self._kinds, [_WEIGHTS[each] for each in self._kinds], k=2 * count):
            tries = (self._attempt(kind) for _ in range(_TRIES_PER_KIND))
            if found := next(filter(None, tries), None):
                applied.append(found)
                for file in found.files:
                    self._workspace.around(file.path, parse(file.after, file.before.language, file.before))
            if len(applied) == count:
                break
        originals = {file.path: file.before for each in reversed(applied) for file in each.files}
        for path, original in originals.items():
            self._workspace.around(path, original)
        return applied

    def _attempt(self, kind: str) -> Applied | None:
        path = self._random.choices(list(self._sizes), list(self._sizes.values()))[0]
        parsed = self._workspace.parsed(path)
        assert parsed is not None
        function = self._random.choices(parsed.functions, [each.complexity for each in parsed.functions])[0]
        if kind == CLEAN_UP:
            return self._clean_up(path, parsed, function)
        for action in self._actions(kind, path, parsed, function):
            if self._is_new(action.kind.id, function, parsed.text(action.span)):
                with suppress(RefusedError):
                    return Applied(action.kind.id, action.title, action.edits())
        return None

    def _is_new(self, kind: str, function: Function, code: str) -> bool:
        count = len(self._seen)
        self._seen.add((kind, function.qualified_name, code))
        return len(self._seen) > count

    def _clean_up(self, path: str, parsed: ParsedFile, function: Function) -> Applied | None:
        if function.complexity < _LEAST_COMPLEXITY_TO_CLEAN or not self._is_new(CLEAN_UP, function, ""):
            return None
        workspace = self._workspace.around(path, parsed)
        report = analyse(parsed, self._settings[path], self._scorer, workspace.index)
        with suppress(RefusedError):
            planned = plan_clean_up(report, function, workspace, grader_for(self._scorer))
            return Applied(CLEAN_UP, planned.title, tuple(planned.files)) if planned.steps else None
        return None

    def _actions(self, kind: str, path: str, parsed: ParsedFile, function: Function) -> Iterator[Action]:
        workspace = self._workspace.around(path, parsed)
        if kind == "extract-function" and self._random.random() < 0.3:
            yield from actions_for(parsed, "long-method", function.name_span, None, workspace)
        spans = self._selections(kind, parsed, function)
        tries = 3 if kind.startswith(("extract", "rename")) else 10
        for span in self._random.sample(spans, min(len(spans), tries)):
            if isinstance(action := plan(parsed, REFACTORINGS[kind], span, workspace), Action):
                yield action

    def _selections(self, kind: str, parsed: ParsedFile, function: Function) -> list[Span]:
        if kind in ("rename-method", "introduce-parameter-object"):
            return [function.name_span]
        if kind == "rename-parameter":
            return [each.name_span for each in function.parameters]
        if kind == "extract-class":
            return [each.name_span for each in parsed.classes]
        nodes = [function.body]
        for node in nodes:
            nodes += node.named_children
        if kind == "share-duplicates" or (kind == "extract-function" and self._random.random() < 0.8):
            holders = parsed.grammar.blocks | parsed.grammar.cases
            runs = (node.named_children for node in nodes if node.type in holders)
            return [
                Span(first.start_byte, last.end_byte)
                for run in runs
                for at, first in enumerate(run)
                for last in run[at : at + 8]
            ]
        if kind == "decompose-conditional":
            return [span_of(each) for node in nodes if (each := node.child_by_field_name("condition"))]
        return [span_of(node) for node in nodes if _SELECTED_NODES.get(kind, _EXPRESSION).search(node.type)]
