"""Default names for a new function. A name that is vague does less harm than one that is wrong."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from tree_sitter import Node

from refactorscore.refactor.extract_function.exits import Ending
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.layout import start_with_comments
from refactorscore.refactor.extract_function.phrases import (
    MOST_WORDS,
    action_of,
    noun_of,
    phrase_of,
    topic_of,
)
from refactorscore.refactor.layout.style import function_case
from refactorscore.refactor.naming.spelling import case_of, words_of
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import CALLS, PARENTHESES
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

Idea = tuple[str, Sequence[str]]
"""A verb, and what it is done to. Without the second, the idea is dropped."""

_CHANGES = ("assignment_expression", "update_expression")
_FAILURE = re.compile(r"^throw\b|(?i:error|fail|invalid)|\breturn (?:NULL|null|nullptr|-1|false)\b")
_OBJECT_AND_MEMBER = re.compile(r"(.*?)(?:(?:->|\.)\w+)?(?:\[.*\])?")


def names_for_statements(body: AnalysedBody, interface: Interface, statements: Sequence[Node]) -> list[str]:
    ideas = (
        *_from_comment(body, interface.span, statements),
        *_from_result(body, interface),
        *_from_checks(body, interface, statements),
        *_from_work(body, interface),
        *_from_structure(body, interface, statements),
        ("process", _subject(body, interface)),
        ("continue", _own_words(body)),
    )
    return _spelled(body, ideas)


def names_for_expression(
    body: AnalysedBody, interface: Interface, expression: Node, is_truth: bool
) -> list[str]:
    subject = _subject(body, interface)
    holder = expression.parent
    while holder is not None and holder.type in PARENTHESES:
        holder = holder.parent
    ideas: list[Idea] = []
    if holder is not None and holder.type in (
        "init_declarator",
        "variable_declarator",
        "assignment_expression",
    ):
        ideas.append(("compute", noun_of(text_of(holder.children[0]))))
    if is_truth:
        ideas += _from_guarded_code(body, holder, subject)
        ideas += (("matches", subject), ("condition", ["holds"]))
    return _spelled(body, [*ideas, ("compute", subject), ("compute", ["value"])])


def _spelled(body: AnalysedBody, ideas: Iterable[Idea]) -> list[str]:
    own_case = case_of(body.function.name) if body.language is Language.C else None
    case = own_case or function_case(body.parsed)
    return [case.join([*verb.split(), *noun]) for verb, noun in ideas if noun and verb not in noun]


def _own_words(body: AnalysedBody) -> list[str]:
    words = [word for word in words_of(body.function.name) if len(word) > 1]
    return words[-MOST_WORDS:] or ["operation"]


def _from_comment(body: AnalysedBody, span: Span, statements: Sequence[Node]) -> Iterator[Idea]:
    parsed = body.parsed
    comment = Span(start_with_comments(parsed, span.start), span.start)
    inner = [each for each in body.comments if span.contains(each)]
    if comment.start == comment.end and len(statements) == 1 and inner and "else" not in parsed.text(span):
        head = parsed.code[span.start : inner[0].start].rstrip()
        if head.endswith(b"{") and head.count(b"{") == 1:  # The comment opens the statement's block.
            comment = inner[0]
    if phrase := phrase_of(parsed.text(comment)):
        yield phrase[0], phrase[1:]


def _from_result(body: AnalysedBody, interface: Interface) -> Iterator[Idea]:
    result, span = interface.result, interface.span
    if result is None:
        return
    noun = noun_of(result.name)
    value = text_of(result.value) if result.name_node.start_byte >= span.start else ""
    if value.startswith("new ") or re.search(r"(?i)alloc|create", value.partition("(")[0]):
        yield "create", noun
    elif any(each.variable is result for each in interface.parameters):
        yield "update", noun
    elif any(span.contains(loop) for loop in body.flow.loops) and "break" in body.parsed.text(span):
        yield "find", noun
    yield "compute", noun


def _from_checks(body: AnalysedBody, interface: Interface, statements: Sequence[Node]) -> Iterator[Idea]:
    exits, span = interface.exits, interface.span
    leaves = len(body.sites.nodes(span, "throw_statement"))
    leaves += len(exits.jumps) if exits and exits.ending is Ending.SIGNALS else 0
    if 2 * leaves >= len(statements) and not body.sites.nodes(span, *_CHANGES):
        yield "check", _subject(body, interface) or ["preconditions"]


def _from_work(body: AnalysedBody, interface: Interface) -> Iterator[Idea]:
    """Only what at least half of the statements do may name them all."""
    span = interface.span
    steps = (step.code for step in body.flow.steps_in(span) if step.code is not None)
    work = [each.children[0] for each in steps if each.type == "expression_statement"]
    enough = (len(work) + len(interface.exits.jumps if interface.exits else ())) / 2
    actions = [words for each in work if each.type in CALLS and (words := action_of(each))]
    for verb, count in Counter(each[0] for each in actions).most_common(1):
        if count >= enough:
            objects = {tuple(each[1:]) for each in actions if each[0] == verb}
            subject = _subject(body, interface)
            shared = list(objects.pop()) if len(objects) == 1 else []
            yield verb, shared
            yield verb, [*shared[:1], *(word for word in subject if word not in shared[:1])]
    targets = [each.named_children[0] for each in work if each.type in _CHANGES]
    members = [text_of(each) for each in targets if not body.scopes.variable_of(each)]
    owners = [match[1] for each in members if (match := _OBJECT_AND_MEMBER.fullmatch(each))]
    for changed in (members, owners):
        for name, count in Counter(changed).most_common(1):
            if count >= enough:
                yield "update", noun_of(name) or _type_noun(body, name, span.end)


def _from_structure(body: AnalysedBody, interface: Interface, statements: Sequence[Node]) -> Iterator[Idea]:
    grammar, first, last = body.parsed.grammar, statements[0], statements[-1]
    holder = first.parent
    if holder is None:
        return
    if last.type in grammar.loops and len(statements) <= 3:
        yield (
            "process",
            noun_of(text_of(last.child_by_field_name("value") or last.child_by_field_name("right"))),
        )
    if last.type in ("if_statement", *grammar.switches) and len(statements) <= 2:
        yield "handle", topic_of(text_of(last.child_by_field_name("condition")))
    if holder == body.function.body:
        if last == holder.named_children[-1]:
            yield "finish", _own_words(body)
        elif all(
            "declaration" in each.type for each in holder.named_children if each.end_byte <= first.start_byte
        ):
            yield "prepare", _own_words(body)
        return
    if 2 * (last.end_byte - first.start_byte) < holder.end_byte - holder.start_byte:
        return
    branch = holder if holder.type in grammar.blocks else first
    control = branch.parent or holder
    if control.type in grammar.cases:
        yield "handle", topic_of(text_of(control).partition(": ")[0].partition(" ->")[0])
    elif control.type in grammar.loops:
        element = control.child_by_field_name("name") or control.child_by_field_name("declarator")
        yield "process", noun_of(text_of(element))
    elif control.type == "catch_clause":
        yield "handle", noun_of(text_of(control.named_children[0]).strip("()").rpartition(" ")[0])
    elif control.child_by_field_name("consequence") == branch:
        yield "handle", topic_of(text_of(control.child_by_field_name("condition")))


def _subject(body: AnalysedBody, interface: Interface) -> list[str]:
    """What the code is mostly about: its commonest variable with a real name, or that variable's type."""
    span = interface.span
    variables = [each for each, _ in Counter(each.variable for each in body.accesses_in(span)).most_common()]
    named = (noun_of(each.name) for each in variables)
    typed = (_type_noun(body, each.name, span.start) for each in variables)
    if noun := next(filter(None, chain(named, typed)), None):
        return noun
    others = Counter(text_of(each) for each in body.scopes.free if span.contains(span_of(each)))
    return next(filter(None, (noun_of(name) for name, _ in others.most_common() if name[:1].islower())), [])


def _type_noun(body: AnalysedBody, name: str, offset: int) -> list[str]:
    variable = body.scopes.lookup(name, offset)
    type = body.types.declared(variable) if variable else None
    if type is None or Type(type.base).is_arithmetic or type.is_deduced or type.base == "void":
        return []
    return noun_of(type.base.partition("<")[0])


def _from_guarded_code(body: AnalysedBody, statement: Node | None, subject: Sequence[str]) -> Iterator[Idea]:
    if statement is not None and statement.type in body.parsed.grammar.loops:
        yield "should", ["continue"]
        yield "should continue", _own_words(body)
    branch = statement.child_by_field_name("consequence") if statement else None
    if branch is None:
        return
    text = text_of(branch).strip("{} ")
    if _FAILURE.search(text.partition(";")[0]):
        yield "is invalid", subject or ["input"]
        yield "cannot", _own_words(body)
    elif text.startswith(("continue", "return;")):
        yield "should", ["skip", *subject]
    elif text.startswith("break"):
        yield "should", ["stop", *_own_words(body)]
    for call in body.sites.nodes(span_of(branch), *CALLS)[:3]:
        yield "should", action_of(call)
    for change in body.sites.nodes(span_of(branch), *_CHANGES)[:1]:
        yield "should update", noun_of(text_of(change.named_children[0]))
