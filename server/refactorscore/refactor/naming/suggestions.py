"""Ideas for names, each a list of words, from the code that is named."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.layout.placement import with_leading_comments
from refactorscore.refactor.naming.spelling import Case, case_of, words_of
from refactorscore.semantic.names.lookup import Lookup
from refactorscore.semantic.types.written import Type
from refactorscore.symbols.index import simple_name
from refactorscore.syntax.declarators import declared_name, split_name, text_of, without_type_arguments
from refactorscore.syntax.expressions import CALLS, arguments_of, operator_of
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Function
from refactorscore.text.snapshot import Span

Words = list[str]

_FETCHING = ("get", "read", "find", "create", "make", "new", "to", "compute", "build", "load", "fetch")
_LIBRARY_WORDS = {"strlen": "length", "sizeof": "size", "strcmp": "order", "memcmp": "order"}
_RESULTS = {
    "+": "sum",
    "-": "difference",
    "*": "product",
    "/": "ratio",
    "%": "remainder",
    "&": "masked",
    "|": "bits",
    "^": "mixed",
    "<<": "shifted",
    ">>": "shifted",
    ">>>": "shifted",
}
_RELATIONS = {"==": "matches", "!=": "differs", "<": "below", "<=": "within", ">": "above", ">=": "reached"}
_FILLERS = frozenset(
    ("a", "an", "the", "this", "its", "given", "specified", "all", "very", "that", "of", "to")
)
_CLAUSE_END = frozenset(("if", "from", "in", "for", "with", "by", "and", "or", "when", "as", "on", "into"))
_LONGEST = 4


def _innermost(node: Node) -> Node:
    while node.type in ("parenthesized_expression", "cast_expression") and node.named_children:
        node = node.named_children[-1]
    return node


def subject_words(node: Node | None) -> Words:
    """What an operand is called: its variable, its member, or the function that gives it."""
    while node is not None:
        node = _innermost(node)
        if node.type.endswith("identifier"):
            words = words_of(text_of(split_name(node)[1]))
            is_prefixed = len(words) > 1 and (words[0] in _FETCHING or words[0] in ("m", "k", "s", "g"))
            return [_LIBRARY_WORDS.get(word, word) for word in words[is_prefixed:]]
        if node.type == "call_expression" and "_cast<" in text_of(node.children[0]):
            node = next(iter(arguments_of(node)), None)
            continue
        fields = ("field", "name", "function", "array", "argument", "operand", "left")
        node = next(filter(None, map(node.child_by_field_name, fields)), None)
    return []


def _singular(words: Words) -> Words:
    last = words[-1]
    if last.endswith("ies"):
        return [*words[:-1], last[:-3] + "y"]
    if last.endswith("s") and not last.endswith(("ss", "us", "es")) and len(last) > 3:
        return [*words[:-1], last[:-1]]
    return [*words, "item"]


def value_words(node: Node | None) -> Iterator[Words]:
    """Names for the value of an expression, best first."""
    if node is None:
        return
    node = _innermost(node)
    subject, operator = subject_words(node), operator_of(node)
    if node.type in ("object_creation_expression", "new_expression"):
        yield words_of(simple_name(without_type_arguments(text_of(node.child_by_field_name("type")))))
    elif node.type == "sizeof_expression":
        yield ["size"]
    elif node.type == "instanceof_expression":
        yield ["is", *words_of(without_type_arguments(text_of(node.child_by_field_name("right"))))[-2:]]
    elif not subject or node.type == "identifier":
        return
    elif node.type in ("subscript_expression", "array_access"):
        yield _singular(subject)
    elif node.type == "binary_expression":
        yield from _operation_words(node, subject, operator)
    elif operator == "!":
        yield ["not", *subject]
    else:
        yield from _member_words(node, subject)


def _member_words(node: Node, subject: Words) -> Iterator[Words]:
    access = node.child_by_field_name("function") or node
    holder = subject_words(access.child_by_field_name("object") or access.child_by_field_name("argument"))
    if node.type in CALLS and not holder:
        holder = subject_words(next(iter(arguments_of(node)), None))
    if subject in (["get"], ["at"]) and holder:
        yield _singular(holder)
        return
    yield subject
    if holder and holder != subject and len(holder[-1]) > 1:
        yield [holder[-1], *subject]


def _operation_words(node: Node, subject: Words, operator: str) -> Iterator[Words]:
    right = text_of(node.child_by_field_name("right"))
    if right == "1" and operator in "+-":
        yield ["next" if operator == "+" else "last", *subject]
    elif right in ("null", "NULL", "nullptr"):
        yield ["has", *subject] if operator == "!=" else [*subject, "missing"]
    elif operator == "==" and right.rpartition(".")[2].isupper():
        yield ["is", *subject_words(node.child_by_field_name("right"))[-2:]]
    elif operator in _RELATIONS:
        yield [*subject, _RELATIONS[operator]]
    elif '"' in text_of(node):
        yield ["text"]
    elif operator in _RESULTS:
        yield [_RESULTS[operator]]
        yield [*subject, _RESULTS[operator]]
    else:
        yield ["condition"]


def role_words(lookup: Lookup, node: Node) -> Words:
    """What the value is used as: the variable that receives it, or the parameter that it is passed as."""
    parent = node.parent
    if parent is None:
        return []
    if parent.type == "assignment_expression" and parent.children[0] != node:
        return subject_words(parent.children[0])
    if parent.type in ("init_declarator", "variable_declarator"):
        return subject_words(declared_name(parent.children[0]))
    call = parent.parent if parent.type == "argument_list" else None
    callee = call and (call.child_by_field_name("function") or call.child_by_field_name("name"))
    if callee is None:
        return []
    position, count = parent.named_children.index(node), parent.named_child_count
    found = [
        each
        for each in lookup.parsed.functions
        if each.name == text_of(callee) and len(each.parameters) == count
    ]
    return words_of(found[0].parameters[position].name) if len(found) == 1 else []


def type_words(type: Type | None) -> Iterator[Words]:
    if type and not Type(type.base).is_arithmetic and not type.is_deduced and type.base != "void":
        words = words_of(
            simple_name(
                without_type_arguments(type.base.rpartition(" ")[2] if "<" not in type.base else type.base)
            )
        )
        words = [word for word in words if len(word) > 1][-2:]
        if words and words[-1] not in ("string", "object"):
            yield [*words[:-1], words[-1] + "s" if type.is_array else words[-1]]


def summary_words(parsed: ParsedFile, function: Function | None) -> Iterator[Words]:
    """The first clause of the comment above a function: "Reads the header." gives read, header."""
    if function is None:
        return
    comment = parsed.text(Span(with_leading_comments(parsed, function.span.start), function.span.start))
    sentence = re.match(r"[/*!\s]+([A-Za-z ]+)(?:[.,:;\r\n]| \*/| (?:if|from|in|for|with|by)\b)", comment)
    words: Words = []
    for word in sentence[1].lower().split() if sentence else ():
        if word in _CLAUSE_END:
            break
        if word not in _FILLERS and word != "function":
            words.append(word)
    if 2 <= len(words) <= _LONGEST:
        verb = re.sub(r"(?<=ch|sh|ss)es$|(?<!s)s$", "", words[0])
        yield ["get" if verb == "return" else verb, *words[1:]]


def usable(ideas: Iterable[Words], case: Case) -> list[str]:
    """An idea that is too long keeps its first word and its last ones."""
    distinct = (list(dict.fromkeys(words)) for words in ideas)
    shortened = ([*words[:1], *words[1:][1 - _LONGEST :]] for words in distinct)
    return [name for words in shortened if len(name := case.join(words)) > 1 and name.isidentifier()]


def other_names(name: str, ideas: Iterable[Words], case: Case) -> list[str]:
    """Replacements for `name`. A long one is shortened; one in a foreign convention is respelled."""
    words = words_of(name)
    own = [word for word in words if word not in _FILLERS] if len(words) > _LONGEST else words
    respelled = [own] if len(words) > 1 and not name.isupper() and words[0] != "k" else []
    fallback = (case_of(name) or case).join([*words, "renamed"])
    return [each for each in (*usable((*respelled, *ideas), case), fallback) if each != name]


def check_hides_nothing(lookup: Lookup, name: str, offset: int) -> None:
    """A default name stays clear of fields and globals even where the function does not use them."""
    around = filter(None, lookup.classes_around(offset))
    classes = [each.symbol for found in around for each in lookup.lineage(found)[0]]
    is_member = any(field.name == name for each in classes for field in each.fields)
    if is_member or lookup.globals(name) or lookup.functions(name) or lookup.typedefs(name):
        raise RefusedError(f"`{name}` would hide another declaration")
