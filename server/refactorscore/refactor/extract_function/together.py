"""Extracts several ranges of one function in a single edit.

Every range is judged against the function as its author wrote it. That is quicker than one extraction
after another, and gives better signatures: a call such as `helper(&count)` would make every later range
assume that a pointer to `count` is about.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from tree_sitter import Node

from refactorscore.refactor.action import Action, FileEdits, RefusedError
from refactorscore.refactor.extract_function.initial_values import single_interface
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.layout import start_with_comments
from refactorscore.refactor.extract_function.naming import has_telling_name, names_for_statements
from refactorscore.refactor.extract_function.offer import extract_statements
from refactorscore.refactor.layout.declarations import declaration_removals
from refactorscore.refactor.naming.checks import first_free
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.variables import Variable
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.tokens import is_spelled
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Edit, Span

_DECLARED = re.compile(r"[\w>*&][ *&]+(\w+)\s*[=;]")
_HANDLES = re.compile(r"(?:\A|_)[Hh]andle")
_IDEAS_OF_ONE_TOPIC = 4
_ACCESS_LABEL = re.compile(r"\A\s*?(\r?\n)[ \t]*private:\r?\n")


@dataclass(frozen=True, eq=False)
class Extraction:
    """A range that Extract Function accepts."""

    body: AnalysedBody
    statements: Sequence[Node]
    interface: Interface
    action: Action

    @classmethod
    def of(cls, body: AnalysedBody, statements: Sequence[Node], workspace: Workspace) -> Extraction:
        """Raises RefusedError."""
        start = start_with_comments(body.parsed, statements[0].start_byte)
        action = extract_statements(body, statements, start, workspace)
        moved = [each for each in statements if action.span.contains(span_of(each))]
        body = body.compiled_at(moved[0].start_byte)
        return cls(body, moved, single_interface(body, moved), action)

    @property
    def span(self) -> Span:
        return self.action.span

    @cached_property
    def name_ideas(self) -> list[str]:
        return names_for_statements(self.body, self.interface, self.statements)

    @cached_property
    def has_telling_name(self) -> bool:
        return has_telling_name(self.body, self.interface, self.statements)

    @cached_property
    def new_locals(self) -> set[str]:
        """The variables that the call declares for itself, such as one for a status."""
        parsed, function = self.body.parsed, self.body.function
        edits = self.action.build(self.action.default_name)[0].edits
        calls = " ".join(each.text for each in edits if each.span.overlaps(self.span))
        names = _DECLARED.findall(re.sub(r"\b(?:return|goto|break|continue|else)\b", ";", calls))
        return {each for each in names if not is_spelled(each, parsed.code, function.span)}

    def clashes_with(self, later: Extraction) -> bool:
        block = self.statements[0].parent
        while block is not None and block.type not in (*self.body.parsed.grammar.blocks, "switch_block"):
            block = block.parent
        in_scope = block is None or span_of(block).contains(later.span)
        return in_scope and not self.new_locals.isdisjoint(later.new_locals)


def without_clashes(extractions: Sequence[Extraction]) -> list[Extraction]:
    """In source order, less each one whose call would declare a variable a second time."""
    kept: list[Extraction] = []
    for each in sorted(extractions, key=lambda each: each.span):
        if not any(earlier.clashes_with(each) for earlier in kept):
            kept.append(each)
    return kept


def distinct_names(extractions: Sequence[Extraction], workspace: Workspace) -> list[str]:
    """A default name for each. No two are the same."""
    names = _first_free_names(extractions, [each.name_ideas for each in extractions])
    # If the function's own verb is taken for most arms, the others fall back on the same verb as those.
    fallbacks = (name for each, name in zip(extractions, names, strict=True) if name != each.name_ideas[0])
    if 2 * len([*filter(_HANDLES.search, fallbacks)]) >= len(names):
        ideas = [
            [*filter(_HANDLES.search, each.name_ideas[:_IDEAS_OF_ONE_TOPIC]), *each.name_ideas]
            for each in extractions
        ]
        return _first_free_names(extractions, ideas)
    return names


def _first_free_names(extractions: Sequence[Extraction], ideas: Sequence[Sequence[str]]) -> list[str]:
    names: list[str] = []
    for each, own in zip(extractions, ideas, strict=True):

        def check(name: str, action: Action = each.action) -> None:
            if name in names:
                raise RefusedError(f"`{name}` is taken")
            action.build(name)

        names.append(first_free(own, check))
    return names


def extract_together(extractions: Sequence[Extraction], names: Sequence[str]) -> list[FileEdits]:
    """The ranges lie apart, in source order, and do not clash. Raises RefusedError for a bad name."""
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise RefusedError(f"Two of the new functions would be called `{repeated}`")
    built = [each.action.build(name) for each, name in zip(extractions, names, strict=True)]
    return merged_edits(extractions, built)


def merged_edits(extractions: Sequence[Extraction], built: Sequence[Sequence[FileEdits]]) -> list[FileEdits]:
    """Joins the edits of each extraction, and removes the declarations that none of the callers needs."""
    files: dict[str, FileEdits] = {}
    for extraction, own in zip(extractions, built, strict=True):
        for file in own:
            earlier = files[file.path].edits if file.path in files else ()
            added = [
                _without_second_label(each, earlier)
                for each in file.edits
                if each not in earlier and not (file is own[0] and _removes_declaration(extraction, each))
            ]
            files[file.path] = FileEdits(file.path, file.before, (*earlier, *added))
    own_file, *others = files.values()
    edits = sorted((*own_file.edits, *_unused_declarations(extractions)), key=lambda each: each.span)
    if any(first.span.end > second.span.start for first, second in pairwise(edits)):
        raise RefusedError("Two of the extractions would change the same code")
    return [FileEdits(own_file.path, own_file.before, tuple(edits)), *others]


def _removes_declaration(extraction: Extraction, edit: Edit) -> bool:
    declarations = (span_of(each.declaration) for each in extraction.interface.moved)
    return not edit.text and any(map(edit.span.overlaps, declarations))


def _without_second_label(edit: Edit, earlier: Sequence[Edit]) -> Edit:
    """Each new member of a class without a private part would open one."""
    if any(each.span == edit.span and _ACCESS_LABEL.match(each.text) for each in earlier):
        return Edit(edit.span, _ACCESS_LABEL.sub(r"\1" * (1 + ("{" in edit.text)), edit.text))
    return edit


def _unused_declarations(extractions: Sequence[Extraction]) -> Iterator[Edit]:
    for body in dict.fromkeys(each.body for each in extractions):
        own = [each for each in extractions if each.body is body]
        moved = [variable for each in own for variable in each.interface.moved]
        redeclared = dict.fromkeys(local.variable for each in own for local in each.interface.locals)
        unused = [each for each in redeclared if each not in moved and _is_left_unused(each, own)]
        yield from declaration_removals(body.parsed, [*moved, *unused], keeps_comment=unused)


def _is_left_unused(variable: Variable, extractions: Sequence[Extraction]) -> bool:
    """Whether each use lies in a range whose function declares the variable for itself."""
    body = extractions[0].body
    spans = [
        each.span
        for each in extractions
        if variable is not each.interface.result
        and any(local.variable is variable for local in each.interface.locals)
    ]
    if not all(any(span.touches(each.offset) for span in spans) for each in body.accesses_of[variable]):
        return False
    is_parameter = variable.name_node.start_byte < body.function.body_span.start
    has_effect = variable.value is not None and bool(body.sites.nodes(span_of(variable.value), *_EFFECTS))
    if is_parameter or has_effect or variable.declaration not in body.flow.entry:
        raise RefusedError(f"`{variable.name}` would be left unused")
    return True


_EFFECTS = (
    *("call_expression", "method_invocation", "object_creation_expression", "new_expression"),
    *("assignment_expression", "update_expression"),
)
