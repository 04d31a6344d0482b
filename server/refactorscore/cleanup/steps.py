"""The steps of a clean-up, in a form that can be carried out again under other names."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from refactorscore.cleanup.draft import Draft
from refactorscore.refactor import catalog
from refactorscore.refactor.action import FileEdits, RefactoringKind, Refusal, RefusedError
from refactorscore.refactor.edit_checks import edit_problem
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION, body_around
from refactorscore.refactor.extract_function.together import Extraction, extract_together
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.tokens import WORD_TOKENS
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

_NOT_THERE = "The steps do not fit this version of the file"


@dataclass(frozen=True)
class Step:
    kind: RefactoringKind
    round: int
    """The steps of a round are one edit to what the earlier rounds left."""
    tokens: tuple[int, int, int]
    """Its function's place in the file, and its first and last token there. No name changes these."""
    function: str
    """The function that it changes, which may be a helper from an earlier step."""
    subject: str
    """What it does, such as `Extract 12 lines`."""
    name: str = ""
    """Of the function that it makes, if it makes one."""
    code: str = ""
    """What goes into that function."""

    @property
    def title(self) -> str:
        if self.name:
            return f"{self.subject} of `{self.function}` into `{self.name}`"
        return f"{self.subject} in `{self.function}`"


def tokens_at(parsed: ParsedFile, span: Span) -> tuple[int, int, int]:
    place = next(at for at, each in enumerate(parsed.functions) if each.span.contains(span))
    tokens = _tokens(parsed, place)
    return place, bisect_left(tokens, (span.start,)), bisect_left(tokens, (span.end,)) - 1


def with_names(steps: Iterable[Step], names: Mapping[str, str]) -> tuple[Step, ...]:
    """`names` maps the present names of helpers to new ones."""
    steps = tuple(steps)
    if unknown := set(names) - {each.name for each in steps if each.name}:
        raise RefusedError(f"No step makes a function `{min(unknown)}`")
    return tuple(
        replace(each, name=names.get(each.name, each.name), function=names.get(each.function, each.function))
        for each in steps
    )


def carry_out(draft: Draft, steps: Iterable[Step]) -> Draft:
    """Every step passes the engine's checks again. Raises RefusedError."""
    for _, grouped in groupby(steps, key=lambda each: each.round):
        together = list(grouped)
        spans = [_span_of(draft.current, each) for each in together]
        if together[0].kind is EXTRACT_FUNCTION:
            extractions = [_extraction_at(draft, each) for each in spans]
            draft = after_extracting(draft, extractions, [each.name for each in together])
            continue
        action = catalog.plan(draft.current, together[0].kind, spans[0], draft)
        if isinstance(action, Refusal):
            raise RefusedError(action.reason)
        draft = draft.after(action.edits(together[0].name))
    return draft


def after_extracting(draft: Draft, extractions: Sequence[Extraction], names: Sequence[str]) -> Draft:
    return draft.after([_checked(each) for each in extract_together(extractions, names)])


def _checked(file: FileEdits) -> FileEdits:
    if problem := edit_problem(file.before, file.edits):
        raise RefusedError(problem)
    return file


@lru_cache(maxsize=1)
def _tokens(parsed: ParsedFile, place: int) -> list[tuple[int, int]]:
    span = parsed.functions[place].span
    return [each.span() for each in WORD_TOKENS.finditer(parsed.lexed.uncommented, *span)]


def _span_of(parsed: ParsedFile, step: Step) -> Span:
    place, first, last = step.tokens
    tokens = _tokens(parsed, place) if 0 <= place < len(parsed.functions) else []
    if not 0 <= first <= last < len(tokens):
        raise RefusedError(_NOT_THERE)
    return Span(tokens[first][0], tokens[last][1])


def _extraction_at(draft: Draft, span: Span) -> Extraction:
    body = body_around(draft.current, span, draft)
    for run in body.flow.runs if body else ():
        statements = [each for each in run if span.contains(span_of(each))]
        if body and statements and (statements[0].start_byte, statements[-1].end_byte) == span:
            return Extraction.of(body, statements, draft)
    raise RefusedError(_NOT_THERE)
