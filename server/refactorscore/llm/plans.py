"""Finds the code that an LLM's plan is about. The engine then makes the edit, or refuses."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from refactorscore.cleanup.series import Series
from refactorscore.fixes import Plan, Proposal
from refactorscore.llm.advice import PAPER_NAMES, Refactoring
from refactorscore.llm.answers import StatedStep
from refactorscore.llm.backend import plain
from refactorscore.llm.subject import Subject
from refactorscore.llm.tokens import tokens_of
from refactorscore.refactor import catalog
from refactorscore.refactor.action import Action, RefactoringKind, RefusedError
from refactorscore.refactor.extract_class.offer import EXTRACT_CLASS
from refactorscore.refactor.extract_constant.offer import EXTRACT_CONSTANT
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from refactorscore.refactor.extract_variable.offer import EXTRACT_VARIABLE
from refactorscore.refactor.nearby import nearest_action
from refactorscore.refactor.rename_local.offer import RENAME_PARAMETER, RENAME_VARIABLE
from refactorscore.refactor.rename_method.offer import RENAME_METHOD
from refactorscore.semantic.names.scopes import scopes_of
from refactorscore.semantic.names.variables import VariableKind
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.lexer import lex
from refactorscore.syntax.statements import statement_after
from refactorscore.syntax.units import Class, span_of
from refactorscore.text.places import Place
from refactorscore.text.snapshot import Span

_NUMBER = re.compile(rb"-?\s*\.?\d[\w.]*")
_LABEL = rb"(?:case\b(?:[^:;]|::)*?|default\s*)(?::(?!:)|->)"
_NO_STATEMENT = re.compile(rb"(?>(?:[\s{};]|else\b|break\b|%b)*)" % _LABEL)
_WORD = re.compile(rb"\w+")
_LONGEST_NAME = 80


def paper_name(proposal: Proposal) -> Refactoring | None:
    """Of a series, that of its last step, which is no mere rename unless they all are."""
    plan = (proposal.steps or [proposal])[-1].plan
    return PAPER_NAMES.get(plan.kind) if plan else None


def step_label(subject: Subject, kind: RefactoringKind, span: Span) -> str:
    """In the words that the model was given."""
    snapshot = subject.parsed.snapshot
    lines = f"{snapshot.line_of(span.start) + 1}-{snapshot.last_line_of(span) + 1}"
    return f"{PAPER_NAMES.get(kind) or kind.label.title()}, lines {lines}"


def carry_out(series: Series, plan: Plan) -> Series:
    """Raises RefusedError."""
    # The engine allows any identifier, but letters that only look like ASCII could pass for another name.
    if not plan.name.isascii() or len(plan.name) > _LONGEST_NAME:
        raise RefusedError(f"`{plain(plan.name, _LONGEST_NAME)}` is not a short ASCII name")
    return series.then(plan.kind, plan.span, plan.name if plan.name and plan.kind.takes_name else None)


def locate(subject: Subject, stated: StatedStep, workspace: Workspace) -> Plan:
    """Finds the code that a step quotes or numbers, inside the subject only. Raises RefusedError."""
    parsed, code, kind = subject.parsed, stated.code.strip(), stated.refactoring
    lines = _span_of(subject, stated.lines) if stated.lines else None
    plans: Iterator[Plan]
    if isinstance(kind, RefactoringKind):
        spans = [*_quoted(subject, code, lines)[:1], *(_places_on(subject, lines) if lines else ())]
        fitting = (span for span in spans if catalog.fits(parsed, kind, span, workspace))
        plans = (Plan(kind, span, stated.name) for span in chain(fitting, spans))
    elif kind is Refactoring.EXTRACT_CLASS:
        owner = subject.unit if isinstance(subject.unit, Class) else parsed.class_at(subject.span.start)
        plans = class_plans(owner, re.findall(r"\w+", code), stated.name) if owner else iter(())
    elif kind.startswith("Rename"):
        renames = rename_plans(subject, subject.span, code.removesuffix("()"), stated.name, kind)
        plans = iter(sorted(renames, key=lambda each: not (lines and lines.contains(each.span))))
    elif kind is Refactoring.EXTRACT_VARIABLE:
        plans = (value_plan(subject, span, stated.name) for span in _quoted(subject, code, lines))
    else:
        # Lines are surer than a copy of statements, which models shorten.
        is_expression = code and not code.endswith((";", "}"))
        spans = _quoted(subject, code, lines) if is_expression or not lines else []
        if lines and not spans:
            spans = [_statements_meant(subject, lines, workspace)]
        plans = (Plan(EXTRACT_FUNCTION, span, stated.name) for span in spans)
    if plan := next(plans, None):
        return plan
    raise RefusedError(f"`{plain(code, 40)}` is not in `{subject.unit.name}`")


def _span_of(subject: Subject, lines: tuple[int, int]) -> Span:
    snapshot, (first, last) = subject.parsed.snapshot, lines
    if not subject.first_line <= first <= last <= snapshot.last_line_of(subject.span) + 1:
        raise RefusedError(f"Lines {first}-{last} are not in `{subject.unit.name}`")
    start, end = Place(first, None, last).span_in(snapshot)
    return Span(max(start, subject.span.start), min(end, subject.span.end)).trimmed(snapshot.data)


def _quoted(subject: Subject, code: str, lines: Span | None) -> list[Span]:
    """Where the code stands in a function's body. Those on the given lines come first."""
    wanted = tokens_of(lex(code.encode(), subject.parsed.language)).texts
    spans = tokens_of(subject.parsed.lexed, subject.span).find(wanted) if wanted else ()
    inside = (span for span in spans if any(each.body_span.contains(span) for each in subject.functions))
    return sorted(inside, key=lambda span: not (lines and lines.overlaps(span)))


def _places_on(subject: Subject, lines: Span) -> Iterator[Span]:
    """All the lines, then the statement that begins on the first, and then each word of that line."""
    parsed = subject.parsed
    lead = _NO_STATEMENT.match(parsed.code, *lines)
    first = statement_after(parsed, lead.end() if lead else lines.start)
    if first is None or first.end < lines.end:
        yield lines
    if first:
        yield first
    end = parsed.snapshot.line_span(parsed.snapshot.line_of(lines.start)).end
    yield from (Span(*word.span()) for word in _WORD.finditer(parsed.code, lines.start, end))


def _statements_meant(subject: Subject, lines: Span, workspace: Workspace) -> Span:
    """Whole lines often take in a label or a brace too many or too few, as in `case 1: {` or `} else {`."""
    parsed = subject.parsed
    if isinstance(catalog.plan(parsed, EXTRACT_FUNCTION, lines, workspace), Action):
        return lines
    if nearest := nearest_action(parsed, EXTRACT_FUNCTION, lines, workspace):
        ends = (sorted(pair) for pair in zip(lines, nearest.span, strict=True))
        if all(_NO_STATEMENT.fullmatch(parsed.code, *each) for each in ends):
            return nearest.span
    return lines


def value_plan(subject: Subject, span: Span, name: str) -> Plan:
    is_number = _NUMBER.fullmatch(subject.parsed.code, *span)
    return Plan(EXTRACT_CONSTANT if is_number else EXTRACT_VARIABLE, span, name)


def rename_plans(
    subject: Subject, within: Span, old: str, new: str, stated: Refactoring | None = None
) -> Iterator[Plan]:
    functions = [each for each in subject.functions if within.contains(each.span)]
    methods = [Plan(RENAME_METHOD, each.name_span, new) for each in functions if each.name == old]
    variables = [
        Plan(
            RENAME_PARAMETER if each.kind is VariableKind.PARAMETER else RENAME_VARIABLE,
            span_of(each.name_node),
            new,
        )
        for function in functions
        for each in scopes_of(subject.parsed, function.node).variables
        if each.name == old
    ]
    yield from (*methods, *variables) if stated is Refactoring.RENAME_METHOD else (*variables, *methods)


def class_plans(owner: Class, members: Sequence[str], name: str) -> Iterator[Plan]:
    if spans := [each.span for each in owner.members if each.name in members and each.name != owner.name]:
        yield Plan(EXTRACT_CLASS, Span(min(spans).start, max(spans).end), name)
