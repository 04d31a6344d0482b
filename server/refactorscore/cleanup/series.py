"""Several refactorings as one edit, for callers that state all their ranges in the original text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from refactorscore.cleanup.draft import Draft
from refactorscore.fixes import Proposal
from refactorscore.refactor import catalog
from refactorscore.refactor.action import RefactoringKind, Refusal, RefusedError
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.text.plurals import counted
from refactorscore.text.snapshot import Edit, Span, to_utf8

_LINES = re.compile(r"\blines? \d+(?:–\d+)?")


def inner_first(parsed: ParsedFile, span: Span) -> tuple[bool, int, int]:
    """A sort key for steps. Names come first, and then each range before those that hold it.

    In this order no step moves code that a later one still has to find.
    """
    span = span.trimmed(parsed.code)
    return not parsed.text(span).isidentifier(), span.end, -span.start


@dataclass(frozen=True)
class Series:
    original: ParsedFile
    draft: Draft
    spans: tuple[Span, ...] = ()
    steps: tuple[Proposal, ...] = ()

    @classmethod
    def on(cls, parsed: ParsedFile, workspace: Workspace) -> Series:
        return cls(parsed, Draft(workspace, parsed))

    def then(self, kind: RefactoringKind, span: Span, name: str | None = None) -> Series:
        """`span` is in the original text. Raises RefusedError, and this series stays as it is."""
        span = span.trimmed(self.original.snapshot.data)
        if any(each.overlaps(span) and not span.contains(each) for each in self.spans):
            raise RefusedError("The range overlaps that of another step, and neither holds the other")
        action = catalog.plan(self.draft.current, kind, self._carried(span), self.draft)
        if isinstance(action, Refusal):
            raise RefusedError(action.reason)
        step = Proposal.of(action, action.default_name if name is None else name)
        if self.steps:
            step = self._titled_as_in_the_original(step, span)
        return Series(self.original, self.draft.after(step.files), (*self.spans, span), (*self.steps, step))

    @property
    def proposal(self) -> Proposal:
        """It needs at least one step."""
        if len(self.steps) == 1:
            return self.steps[0]
        function = self.original.function_at(min(self.spans).start)
        is_within = function and all(map(function.span.contains, self.spans))
        title = f"Refactor {function.name if function and is_within else 'the file'}"
        title += f" in {counted(len(self.steps), 'step')}"
        return Proposal(title, self.draft.edits(), None, has_verified_steps=True, steps=self.steps)

    def _titled_as_in_the_original(self, step: Proposal, span: Span) -> Proposal:
        """The lines of a text between two steps mean nothing to the reader."""
        snapshot = self.original.snapshot
        first, last = snapshot.line_of(span.start) + 1, snapshot.last_line_of(span) + 1
        lines = f"line {first}" if first == last else f"lines {first}–{last}"
        return replace(step, title=_LINES.sub(lines, step.title, count=1))

    def _carried(self, span: Span) -> Span:
        for step in self.steps:
            edits = sorted(edit for file in step.files if file.path == self.draft.path for edit in file.edits)
            if any(each.span.contains(span) and each.span != span for each in edits):
                raise RefusedError("An earlier step has already replaced this code")
            span = Span(_moved(span.start, edits, is_end=False), _moved(span.end, edits, is_end=True))
        return span


def _moved(offset: int, edits: Sequence[Edit], is_end: bool) -> int:
    """A range takes in the whole of an edit that crosses its end, and none of an insertion there."""
    growth = 0
    for span, text in edits:
        if span.start > offset or (span.start == offset and (is_end or span.end > offset)):
            break
        size = len(to_utf8(text))
        if span.end > offset:
            return span.start + growth + (size if is_end else 0)
        growth += size - (span.end - span.start)
    return offset + growth
