"""Applies every offered action to a random program."""

import difflib
import os
import random
from contextlib import suppress
from dataclasses import dataclass
from unittest.mock import patch

from refactorscore.model.ranges.ranked import rank_without_model
from refactorscore.refactor import catalog
from refactorscore.refactor.action import Action, RefactoringKind, RefusedError
from refactorscore.text.snapshot import Span
from support.program_templates import DIALECTS, OUTSIDE
from support.programs import program
from support.refactoring import marked

_RISKY_NAMES = ("total", "x", "a", "ticks", "v0", "v1", "kind", "tick", "cells", "sum", "reply", "at")


@dataclass(frozen=True)
class Variant:
    seed: int
    original: str
    text: str
    kind: RefactoringKind | None = None
    title: str = "The original"

    def describe(self, problem):
        diff = difflib.unified_diff(self.original.splitlines(), self.text.splitlines(), lineterm="", n=8)
        return (
            "\n".join((f"Seed {self.seed}: {self.title}: {problem}", *diff))
            if self.kind
            else f"{problem}\n{self.text}"
        )


def _selections(parsed):
    """Every node, and every run of statements or members."""
    grammar = parsed.grammar
    nodes, spans = [parsed.tree.root_node], set()
    for node in nodes:
        children = node.named_children
        nodes += children
        spans.add(Span(*node.byte_range))
        if node.parent and node.type in grammar.blocks | grammar.cases | grammar.declaration_lists:
            spans |= {
                Span(first.start_byte, last.end_byte)
                for at, first in enumerate(children)
                for last in children[at:]
            }
    return sorted(spans)


def variants(language, seed, most=None):
    """The original, then the result of each action. `most` limits the actions of each kind."""
    return variants_of(language, program(language, seed), seed, most)


@patch.dict(os.environ, CPATH=OUTSIDE)
def variants_of(language, text, seed, most=None):
    library = "Base.java" if language == "java" else "library.h"
    parsed, _, workspace = marked(text, language, {library: DIALECTS[language].library})
    found, chance = {text: Variant(seed, text, text)}, random.Random(seed)
    spans = _selections(parsed)
    chance.shuffle(spans)
    for kind in catalog.REFACTORINGS.values():
        before = len(found)
        for action in _actions(kind, parsed, spans, workspace):
            if (result := _result(action, chance)) and result[1] not in found:
                found[result[1]] = Variant(seed, text, result[1], kind, action.full_title(result[0]))
            if len(found) - before == most:
                break
    return list(found.values())


def _actions(kind, parsed, spans, workspace):
    """The fixes that a finding would get, then the offers for the selections."""
    for function in parsed.functions if kind.search and parsed.language in kind.languages else ():
        yield from kind.search(parsed, kind.fixes[-1], function.name_span, rank_without_model, workspace)[:2]
    for span in spans:
        if isinstance(action := catalog.plan(parsed, kind, span, workspace), Action):
            yield action


def _result(action, chance):
    """A name and the text that it gives. Half of the actions first try a name that may clash."""
    is_risky = action.kind.takes_name and chance.random() < 0.5
    for name in (chance.choice(_RISKY_NAMES), None) if is_risky else (None,):
        with suppress(RefusedError):
            [file] = action.edits(name)
            return name, file.after.data.decode()
    return None
