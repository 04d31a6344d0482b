"""Default names for a new function. A name that is vague does less harm than one that is wrong."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from tree_sitter import Node

from refactorscore.refactor.extract_function.arms import Arm, arm_holding, arms_of
from refactorscore.refactor.extract_function.exits import Ending
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.layout import start_with_comments
from refactorscore.refactor.extract_function.phrases import (
    MOST_WORDS,
    action_of,
    callee_name,
    heading_of,
    is_verb,
    noun_of,
    phrase_of,
    singular,
    verb_of,
)
from refactorscore.refactor.extract_function.topics import topic_of_condition, topic_of_else, topic_of_labels
from refactorscore.refactor.layout.style import function_case
from refactorscore.refactor.naming.spelling import Case, case_of, words_of
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.standard_names import C_FUNCTIONS
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import CALLS, PARENTHESES
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

Idea = tuple[str, Sequence[str]]
"""A verb, and what it is done to. Without the second, the idea is dropped."""

_CHANGES = ("assignment_expression", "update_expression")
_FAILURE = re.compile(r"^throw\b|^[^(]*(?i:error|fail|invalid)|\breturn (?:NULL|null|nullptr|-1|false)\b")
_OBJECT_AND_MEMBER = re.compile(r"(.*?)(?:(?:->|\.)\w+)?(?:\[.*\])?")
_AMBIENT = re.compile(r"self|priv|error|helper|ctx|context|env|user_data|\w{1,3}\d")
"""Variables that are about wherever the code does something else."""
_RECOGNISING = ("accept", "match", "parse", "read", "scan")
_ENDS = ("start", "end", "begin", "open", "close", "enter", "exit")
_IS_LOGGING = re.compile(r"\A\(\s*[\w.]+\.is(?:Loggable|(?:Debug|Trace|Info)Enabled)\(")
_PRODUCT = re.compile(rb"(?:[,(]|[^=!<>]=)\s*([A-Z]+(?:_[A-Z\d]+)+)\s*[,);]")
_ACTIVITIES = ("search", "scan", "sort", "merge", "lookup", "cleanup")
_MOST_PREFIX_WORDS = _FEWEST_WITH_PREFIX = _FEWEST_MENTIONS = 3
_MEMBER = re.compile(r"(?:->|\.)(\w+)\b(?!\s*(?:[.(]|->))")
_COLLECTION = re.compile(r"(\w+)(?:\[|(?:\.|->)(?:size\(|length\b|begin\(|hasNext\())")
_LEAST_SHARE_OF_ARM = 0.6
"""Code that is this much of an arm or a loop can take its name."""


def names_for_statements(body: AnalysedBody, interface: Interface, statements: Sequence[Node]) -> list[str]:
    """Best first."""
    ideas = (*_telling_ideas(body, interface, statements), *_vague_ideas(body, interface, statements))
    return _spelled(body, ideas)


def names_for_copies(copies: Sequence[tuple[AnalysedBody, Interface, Sequence[Node]]]) -> list[str]:
    """A name that fits only the first copy, such as that of its case, would mislead at the other calls."""
    first, *others = (names_for_statements(*each) for each in copies)
    body, interface, statements = copies[0]
    commented = [phrase_of(each) for each in _comments_on(body, statements, None)]
    unplaced = (*_from_result(body, interface), *_vague_ideas(body, interface, statements))
    return [
        *_spelled(body, ((each[0], each[1:]) for each in commented if each)),
        *(name for name in first if all(name in each for each in others)),
        *_spelled(body, unplaced),
    ]


def has_telling_name(body: AnalysedBody, interface: Interface, statements: Sequence[Node]) -> bool:
    """Whether a comment, a label, a condition or a result says what the code is for."""
    return bool(_spelled(body, _telling_ideas(body, interface, statements)))


def _telling_ideas(body: AnalysedBody, interface: Interface, statements: Sequence[Node]) -> Iterator[Idea]:
    arm = arm_holding(body.parsed, statements[0])
    if arm and _size(interface.span) < _LEAST_SHARE_OF_ARM * _size(arm.span):
        arm = None
    if arm and arm.condition is not None and _IS_LOGGING.search(text_of(arm.condition)):
        yield "log", _own_object(body) or _own_words(body)
    comments = list(_comments_on(body, statements, arm))
    is_by_character = arm is not None and any(each.startswith("'") for each in arm.labels)
    if arm and arm.labels and not is_by_character:
        yield from _about(body, interface, _topic_of_arm(body, arm))
    for phrase in filter(None, map(phrase_of, comments)):
        yield phrase[0], phrase[1:]
    is_chain = arm is not None and len(arms_of(body.parsed, arm.choice)) > 2
    if arm and is_chain and "'" in text_of(arm.condition):
        yield from _about(body, interface, _topic_of_product(body, arm))
    if arm and is_chain and not is_by_character:
        yield from _about(body, interface, _topic_of_arm(body, arm))
    for heading in filter(None, map(heading_of, comments)):
        if heading[-1] in _ACTIVITIES:
            yield "", heading
        yield from _about(body, interface, heading)
    if arm and is_by_character:
        yield from _about(body, interface, _topic_of_arm(body, arm))
    if arm and is_chain:
        yield from _about(body, interface, _topic_of_product(body, arm))
    yield from _from_result(body, interface)
    is_tail = interface.exits is not None and interface.exits.ending is Ending.RETURNS
    if arm and (is_tail or len(arms_of(body.parsed, arm.choice)) > 1):
        yield from _about(body, interface, _topic_of_arm(body, arm))
    elif arm:
        yield "handle", _topic_of_arm(body, arm)
    yield from _from_checks(body, interface, statements)
    yield from _from_control(body, interface, statements)
    yield from _from_loop_around(body, interface, statements)
    if arm:
        yield from _about(body, interface, _place_of_arm(body, arm))


def _vague_ideas(body: AnalysedBody, interface: Interface, statements: Sequence[Node]) -> Iterator[Idea]:
    yield from _from_work(body, interface)
    yield from _from_members(body, interface)
    if interface.result and _searches(body, interface.span):
        yield "find", _subject(body, interface) or ["match"]
    if statements[0].parent == body.function.body and len(body.function.name) > 2:
        own = body.function.body.named_children
        if statements[-1] == own[-1]:
            yield "finish", _own_words(body)
        elif all("declaration" in each.type for each in own[: own.index(statements[0])]):
            yield "prepare", _own_words(body)
    if _is_a_deed(own_words := words_of(body.function.name)) and (subject := _subject(body, interface)):
        yield "", [*own_words, *subject]
    yield verb_of(body.function.name) or "process", _subject(body, interface)
    yield "process", _subject(body, interface)
    yield "compute" if interface.result else "run", ["result" if interface.result else "step"]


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
        ideas += _from_tests(body, holder, expression)
        ideas += _from_guarded_code(body, holder, subject)
        ideas += (("matches", subject), ("condition", ["holds"]))
    return _spelled(body, [*ideas, ("compute", subject), ("compute", ["value"])])


def _spelled(body: AnalysedBody, ideas: Iterable[Idea]) -> list[str]:
    own_case = case_of(body.function.name) if body.language is Language.C else None
    own_case = None if own_case is Case.CAMEL and function_case(body.parsed) is Case.SNAKE else own_case
    case = own_case or function_case(body.parsed)
    prefix = _module_prefix(body) if case is Case.SNAKE else ""
    module = words_of(prefix)
    ideas = ((verb, [word for word in noun if word not in module] or noun) for verb, noun in ideas)
    return [prefix + case.join([*verb.split(), *noun]) for verb, noun in ideas if noun and verb not in noun]


def _module_prefix(body: AnalysedBody) -> str:
    """Some C projects start the name of every static function with that of its module."""
    if body.function.owner:
        return ""
    names = [each.name for each in body.parsed.functions if "static" in each.modifiers]
    words = body.function.name.split("_")
    for count in range(min(len(words) - 1, _MOST_PREFIX_WORDS), 0, -1):
        prefix = "_".join(words[:count]) + "_"
        sharing = sum(each.startswith(prefix) for each in names)
        if sharing >= max(_FEWEST_WITH_PREFIX, 0.7 * len(names)) and not verb_of(prefix):
            return prefix
    return ""


def _own_words(body: AnalysedBody) -> list[str]:
    words = [
        word for word in words_of(body.function.name.removeprefix(_module_prefix(body))) if len(word) > 1
    ]
    return words[-MOST_WORDS:] or ["operation"]


def _size(span: Span) -> int:
    return span.end - span.start


def _about(body: AnalysedBody, interface: Interface, topic: Sequence[str]) -> Iterator[Idea]:
    """In `write_value`, the part about arrays is `write_array`."""
    if not topic:
        return
    name, own = body.function.name.replace(" ", ""), words_of(body.function.name)
    if interface.exits and interface.exits.ending is Ending.RETURNS:
        if name in ("equals", "operator=="):
            yield "", [*topic, "equals"]
        elif name == "operator<":
            yield "is", [*topic, "less"]
        elif own[:1] in (["is"], ["has"], ["can"]) and len(own) < MOST_WORDS:
            yield "", [*own, *topic]
    verb, thing = verb_of(name) or "handle", [each for each in _own_object(body) if each not in topic]
    if (
        thing
        and topic[-1].endswith("ing")
        and len(topic) == 1
        and verb != "handle"
        and _is_flag(body, topic[0])
    ):
        yield verb, [*thing, *topic]
    # In `handle_end_tag`, neither `handle_li` nor `handle_form` would say which end of the tag is meant.
    if len(thing) > 1 and len(topic) == 1 and verb in ("handle", "process") and thing[0] in _ENDS:
        yield verb, [*topic, *thing]
    if verb == "handle" and _is_a_deed(own):
        yield "", [*own, *topic]
    yield verb, topic
    yield verb, [*topic, *thing]
    yield "handle", topic
    yield verb, [*topic, "case"]
    yield "handle", [*topic, "case"]


def _is_a_deed(name: Sequence[str]) -> bool:
    """Whether a part can carry the function's whole name, as `set_object_date` and `rebalance_left` do."""
    if len(name) == 1:
        return name[0] not in ("handle", "dispatch", "run") and is_verb(name[0].removeprefix("re"))
    return name[:1] in (["get"], ["set"]) and name[1:] in (["object"], ["value"])


def _own_object(body: AnalysedBody) -> list[str]:
    """What the function works on: the last words of its name, after its verb."""
    words = _own_words(body)
    verbs = [
        at for at, word in enumerate(words) if word in (verb_of(body.function.name), "handle", "get", "set")
    ]
    if verbs:
        return words[verbs[0] + 1 :][-2:]
    return words[-2:] if len(words) > 2 and not is_verb(words[-1]) else []


def _is_flag(body: AnalysedBody, name: str) -> bool:
    return any(each.name == name for each in body.variables)


def _comments_on(body: AnalysedBody, statements: Sequence[Node], arm: Arm | None) -> Iterator[str]:
    """Those that speak of all the statements, and not just of the first."""
    parsed = body.parsed
    above = _comment_above(body, statements[0])
    if arm:
        head = Span(arm.start, min(above.start, arm.span.start))
        yield from (parsed.text(each) for each in body.comments if head.contains(each))
        if len(arms_of(parsed, arm.choice)) == 1:
            yield parsed.text(Span(start_with_comments(parsed, arm.start), arm.start))
    if any(start_with_comments(parsed, each.start_byte) < each.start_byte for each in statements[1:]):
        return
    following = statements[-1].next_named_sibling
    ends_section = following and start_with_comments(parsed, following.start_byte) < following.start_byte
    gaps = (parsed.lexed.source[one.end_byte : other.start_byte] for one, other in pairwise(statements))
    if ends_section or all(each.count(b"\n") < 2 for each in gaps):
        yield parsed.text(above)
    control = _only_control(body, statements)
    if control is not None and control.child_by_field_name("alternative") is None:
        inner = next((each for each in body.comments if span_of(control).contains(each)), None)
        # A comment behind the head of an `if` or a loop is about its block.
        if inner and b"\n" not in parsed.code[control.start_byte : inner.start]:
            yield parsed.text(inner)


def _comment_above(body: AnalysedBody, statement: Node) -> Span:
    """It may stand above the declarations that open the statement's paragraph."""
    parsed = body.parsed
    while (start := start_with_comments(parsed, statement.start_byte)) == statement.start_byte:
        previous = statement.prev_named_sibling
        if previous is None or "declaration" not in previous.type:
            break
        if parsed.code.count(b"\n", previous.end_byte, statement.start_byte) > 1:
            break
        statement = previous
    return Span(start, statement.start_byte)


def _only_control(body: AnalysedBody, statements: Sequence[Node]) -> Node | None:
    """The one loop or choice that is most of the code."""
    largest = max(statements, key=lambda each: _size(span_of(each)))
    whole = statements[-1].end_byte - statements[0].start_byte
    is_most = _size(span_of(largest)) >= _LEAST_SHARE_OF_ARM * whole
    return largest if is_most and largest.type in body.parsed.grammar.nesting else None


def _topic_of_arm(body: AnalysedBody, arm: Arm) -> list[str]:
    if arm.condition is not None:
        return topic_of_condition(text_of(arm.condition)) or _topic_of_own_test(body, arm.condition)
    arms = arms_of(body.parsed, arm.choice)
    if arm.choice.type == "if_statement":
        return topic_of_else(text_of(arms[0].condition)) if len(arms) == 2 else []
    every_label = [label for each in arms for label in each.labels]
    return topic_of_labels(arm.labels, every_label)


def _topic_of_product(body: AnalysedBody, arm: Arm) -> list[str]:
    """Where the arms each pass or store their own constant of one family, such as `TOKEN_STRING`."""
    skeleton, arms = body.parsed.lexed.skeleton, arms_of(body.parsed, arm.choice)
    found = {each.start: _PRODUCT.search(skeleton, *each.span) for each in arms}
    products = {start: each[1].decode() for start, each in found.items() if each}
    own = products.get(arm.start, "") if arm.labels or arm.condition is not None else ""
    family = [each for each in products.values() if each.partition("_")[0] == own.partition("_")[0]]
    return topic_of_labels([own], family) if len(set(family)) > 2 and family.count(own) == 1 else []


def _topic_of_own_test(body: AnalysedBody, condition: Node) -> list[str]:
    """What a function of the project recognises there, as in `if (scan_code_fence(line))`."""
    text = text_of(condition)
    for call in body.sites.nodes(span_of(condition), *CALLS) if "||" not in text else ():
        words, name = _own_action(body, call), callee_name(call)
        is_denied = re.search(rf"! ?{name}\b|== ?(?:0|NULL|null|nullptr|-1)\b|< ?0", text)
        if words[:1] and words[0] in _RECOGNISING and not is_denied:
            own = words_of(name)
            return own[own.index(words[0]) + 1 :][:3]
    return []


def _place_of_arm(body: AnalysedBody, arm: Arm) -> list[str]:
    """For an arm whose labels name nothing."""
    if arm.condition is not None or len(arms_of(body.parsed, arm.choice)) < 3:
        return []
    if not arm.labels:
        return ["other", *_own_object(body)] if _own_object(body) else ["default", "case"]
    first = arm.labels[0]
    if len(arm.labels) > 1 and (topic := _topic_of_arm(body, arm._replace(labels=(first,)))):
        return [*topic, "group"]
    letter = re.fullmatch(r"'([A-Za-z0-9])'|(\d+)", first)
    return ["case", *(["upper"] if first.isupper() else []), letter[0].strip("'").lower()] if letter else []


def _from_result(body: AnalysedBody, interface: Interface) -> Iterator[Idea]:
    result, span = interface.result, interface.span
    if result is None or interface.results.outs:
        return
    noun, verb = noun_of(result.name), verb_of(body.function.name)
    value = text_of(result.value) if result.name_node.start_byte >= span.start else ""
    if value.startswith("new ") or re.search(r"(?i)alloc|create", value.partition("(")[0]):
        yield "create", noun
    elif any(each.variable is result for each in interface.parameters):
        yield "update", noun
    elif interface.result_type.base in ("bool", "boolean"):
        yield "check", noun
    elif verb in ("read", "parse", "decode", "resolve", "create") and body.sites.nodes(span, *CALLS):
        yield verb, noun
    elif _searches(body, span):
        yield "find", [each for each in noun if each != "found"]
        loops = (each for each in body.flow.entry if each.type in body.parsed.grammar.loops)
        yield from (
            ("find", singular(_collection_of(body, each))) for each in loops if span.contains(span_of(each))
        )
    yield "compute", noun


def _searches(body: AnalysedBody, span: Span) -> bool:
    return any(span.contains(loop) for loop in body.flow.loops) and "break" in body.parsed.text(span)


def _from_members(body: AnalysedBody, interface: Interface) -> Iterator[Idea]:
    """The member that the code keeps coming back to says more than the object that holds it."""
    code = body.parsed.lexed.skeleton[slice(*interface.span)].decode(errors="replace")
    for name, count in Counter(_MEMBER.findall(code)).most_common(1):
        if count >= _FEWEST_MENTIONS:
            is_changed = re.search(rf"\b{name}\s*(?:[-+|&]?=[^=]|\+\+|--)", code)
            yield "update" if is_changed else verb_of(body.function.name) or "process", noun_of(name)


def _from_checks(body: AnalysedBody, interface: Interface, statements: Sequence[Node]) -> Iterator[Idea]:
    exits, span = interface.exits, interface.span
    leaves = len(body.sites.nodes(span, "throw_statement"))
    leaves += len(exits.jumps) if exits and exits.ending is Ending.SIGNALS else 0
    works = any(each.code and each.code.type == "expression_statement" for each in body.flow.steps_in(span))
    if 2 * leaves >= len(statements) and not works and not body.sites.nodes(span, *_CHANGES):
        yield "check", _subject(body, interface) or ["preconditions"]


def _from_work(body: AnalysedBody, interface: Interface) -> Iterator[Idea]:
    """Only what at least half of the statements do may name them all."""
    span = interface.span
    steps = (step.code for step in body.flow.steps_in(span) if step.code is not None)
    work = [each.children[0] for each in steps if each.type == "expression_statement"]
    enough = (len(work) + len(interface.exits.jumps if interface.exits else ())) / 2
    actions = [words for each in work if each.type in CALLS and (words := _own_action(body, each))]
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


def _own_action(body: AnalysedBody, call: Node) -> list[str]:
    """A library's function is a means, and says nothing about the end."""
    name = callee_name(call)
    is_on_object = text_of(call).partition("(")[0].strip().removeprefix("this.") != name
    is_own = any(each.name == name for each in body.parsed.functions) or body.index.functions(name)
    return action_of(name) if is_own and not is_on_object and name not in C_FUNCTIONS else []


def _from_control(body: AnalysedBody, interface: Interface, statements: Sequence[Node]) -> Iterator[Idea]:
    control = _only_control(body, statements)
    if control is None:
        return
    condition = text_of(control.child_by_field_name("condition"))
    if control.type in body.parsed.grammar.loops:
        yield from _over(body, _collection_of(body, control))
    elif control.type in body.parsed.grammar.switches:
        subject = noun_of(condition[1:-1])
        if subject[-1:] in (["type"], ["kind"]) and len(subject) == 1:
            subject = [*noun_of(re.split(r"\.|->", condition[1:-1])[0]), "by", *subject]
        yield from _about(body, interface, subject)
    elif control.type == "if_statement" and control.child_by_field_name("alternative") is None:
        topic = topic_of_condition(condition)
        if topic[:1] and is_verb(topic[0]):
            yield topic[0], topic[1:]
        yield "handle", topic


def _from_loop_around(body: AnalysedBody, interface: Interface, statements: Sequence[Node]) -> Iterator[Idea]:
    holder = statements[0].parent
    if holder is None or _size(interface.span) < _LEAST_SHARE_OF_ARM * _size(span_of(holder)):
        return
    control = holder.parent if holder.type in body.parsed.grammar.blocks else holder
    if control is not None and control.type in body.parsed.grammar.loops:
        element = control.child_by_field_name("name") or control.child_by_field_name("declarator")
        yield from _over(body, noun_of(text_of(element)) or singular(_collection_of(body, control)))
    elif control is not None and control.type == "catch_clause":
        yield "handle", noun_of(text_of(control.named_children[0]).strip("()").rpartition(" ")[0])


def _over(body: AnalysedBody, noun: Sequence[str]) -> Iterator[Idea]:
    yield verb_of(body.function.name) or "process", noun
    yield "process", noun


def _collection_of(body: AnalysedBody, loop: Node) -> list[str]:
    """What the loop goes through: its range, or the plural that it indexes or measures."""
    if iterated := loop.child_by_field_name("value") or loop.child_by_field_name("right"):
        return noun_of(re.sub(r"\.(?:entrySet|keySet|values)\(\)", "", text_of(iterated)))
    nouns = map(noun_of, _COLLECTION.findall(text_of(loop)))
    return next((each for each in nouns if singular(each)), [])


def _subject(body: AnalysedBody, interface: Interface) -> list[str]:
    """What the code is mostly about: its commonest variable with a real name, or that variable's type."""
    span = interface.span
    variables = [each for each, _ in Counter(each.variable for each in body.accesses_in(span)).most_common()]
    variables = [each for each in variables if not _AMBIENT.fullmatch(each.name)]
    named = (noun_of(each.name) for each in variables)
    typed = (_type_noun(body, each.name, span.start) for each in variables)
    if noun := next(filter(None, chain(named, typed)), None):
        return noun
    callees = {callee_name(each) for each in body.sites.nodes(span, *CALLS)}
    mentioned = (text_of(each) for each in body.scopes.free if span.contains(span_of(each)))
    others = Counter(each for each in mentioned if each not in callees)
    return next(filter(None, (noun_of(name) for name, _ in others.most_common() if name[:1].islower())), [])


def _type_noun(body: AnalysedBody, name: str, offset: int) -> list[str]:
    variable = body.scopes.lookup(name, offset)
    type = body.types.declared(variable) if variable else None
    if type is None or Type(type.base).is_arithmetic or type.is_deduced or type.base == "void":
        return []
    return noun_of(type.base.partition("<")[0])


def _from_tests(body: AnalysedBody, statement: Node | None, condition: Node) -> Iterator[Idea]:
    """From the heading above the `if`, or from what all the tested constants have in common."""
    if statement is not None:
        start = statement.start_byte
        yield "is", heading_of(body.parsed.text(Span(start_with_comments(body.parsed, start), start)))
    if "||" in text_of(condition):
        yield "is", topic_of_condition(text_of(condition))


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
        yield "should", _own_action(body, call)
    for change in body.sites.nodes(span_of(branch), *_CHANGES)[:1]:
        yield "should update", noun_of(text_of(change.named_children[0]))
