"""Finds the code that an LLM's plan is about. The engine then makes the edit, or refuses."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from refactorscore.fixes import Plan, Proposal, propose
from refactorscore.llm.advice import PAPER_NAMES, Refactoring
from refactorscore.llm.answers import StatedPlan
from refactorscore.llm.backend import plain
from refactorscore.llm.subject import Subject
from refactorscore.llm.tokens import tokens_of
from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_class.offer import EXTRACT_CLASS
from refactorscore.refactor.extract_constant.offer import EXTRACT_CONSTANT
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from refactorscore.refactor.extract_variable.offer import EXTRACT_VARIABLE
from refactorscore.refactor.rename_local.offer import RENAME_PARAMETER, RENAME_VARIABLE
from refactorscore.refactor.rename_method.offer import RENAME_METHOD
from refactorscore.semantic.names.scopes import scopes_of
from refactorscore.semantic.names.variables import VariableKind
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.lexer import lex
from refactorscore.syntax.units import Class, span_of
from refactorscore.text.snapshot import Span

_NUMBER = re.compile(rb"-?\s*\.?\d[\w.]*")
_LONGEST_NAME = 80


def paper_name(proposal: Proposal) -> Refactoring | None:
    return PAPER_NAMES.get(proposal.plan.kind) if proposal.plan else None


def carry_out(subject: Subject, plan: Plan, workspace: Workspace) -> Proposal:
    """Raises RefusedError."""
    # The engine allows any identifier, but letters that only look like ASCII could pass for another name.
    if not plan.name.isascii() or len(plan.name) > _LONGEST_NAME:
        raise RefusedError(f"`{plain(plan.name, _LONGEST_NAME)}` is not a short ASCII name")
    return propose(subject.parsed, plan, workspace)


def locate(subject: Subject, stated: StatedPlan) -> Plan:
    """Finds the code that a plan quotes, inside the subject only. Raises RefusedError."""
    parsed, code = subject.parsed, stated.code.strip()
    plans: Iterator[Plan]
    if stated.refactoring is Refactoring.EXTRACT_CLASS:
        owner = subject.unit if isinstance(subject.unit, Class) else parsed.class_at(subject.span.start)
        plans = class_plans(owner, re.findall(r"\w+", code), stated.name) if owner else iter(())
    elif stated.refactoring.startswith("Rename"):
        plans = rename_plans(subject, subject.span, code.removesuffix("()"), stated.name, stated.refactoring)
    else:
        spans = tokens_of(parsed.lexed, subject.span).find(
            tokens_of(lex(code.encode(), parsed.language)).texts
        )
        plans = (
            Plan(EXTRACT_FUNCTION, span, stated.name)
            if stated.refactoring is Refactoring.EXTRACT_METHOD
            else value_plan(subject, span, stated.name)
            for span in spans
            if any(each.body_span.contains(span) for each in subject.functions)
        )
    if plan := next(plans, None):
        return plan
    raise RefusedError(f"`{plain(code, 40)}` is not in `{subject.unit.name}`")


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
