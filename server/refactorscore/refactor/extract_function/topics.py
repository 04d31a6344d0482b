"""What a case label or a condition is about, as the words of a name."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from string import digits, whitespace

from refactorscore.refactor.extract_function.phrases import noun_of
from refactorscore.refactor.naming.spelling import words_of

_SPELLED_OUT = r"""! bang " quote \" quote # hash $ dollar % percent & ampersand \' single_quote ( open_paren
    ) close_paren * star + plus , comma - minus . dot / slash : colon ; semicolon < less_than = equals_sign
    > greater_than ? question_mark @ at_sign [ open_bracket \\ backslash ] close_bracket ^ caret _ underscore
    ` backtick { open_brace | bar } close_brace ~ tilde \n newline \t tab \r carriage_return \0 terminator"""
_CHARACTERS = dict(re.findall(r"(\S+)\s+(\w+)", _SPELLED_OUT)) | {" ": "space"}
_CONSTANT = re.compile(r"(?:\w+(?:\.|::))*([A-Z]\w+|k[A-Z]\w+)(?:\.class)?")
_TEXT_TEST = re.compile(r"(?i)(?:cmp|equals?|starts_?with|prefix|compare|match)\w* ?\(")
_STRING = re.compile(r'"-{0,2}([A-Za-z][\w -]{0,24})[=:]?"')
_COMPARISON = re.compile(r"(.+?) ?(==|!=|<=|>=| [<>] |instanceof | & ) ?(.+)")
_NULLS = ("NULL", "null", "nullptr")
_PATH = re.compile(r"\*?[\w.:>-]+")
_QUESTION = re.compile(r"(?:.*[\W_])?(?:is|has|Is|Has)(_\w+|[A-Z]\w*) ?\(.*\)")
_TEST_WITH_A_CONSTANT = re.compile(r"[\w.>-]+ ?\((?:[\w>-]+, ?)?((?:\w+(?:\.|::))*[A-Z]\w\w+)(?:\.class)?\)")
_TAGS = ("flag", "flags", "kind", "type", "mode", "state", "opt")
"""In `NODE_FLAG_INDENT`, the words up to this one name the enum."""
_MOST_LABELS_NAMED = 2
_LEAST_SHARE_WITH_PREFIX = 0.7
_SHORTEST_TOPIC = 3


def topic_of_labels(labels: Sequence[str], every_label: Sequence[str]) -> list[str]:
    """`every_label` holds those of the whole `switch`. A prefix that they share tells none of them apart."""
    characters = {each[1:-1] for each in labels if each.startswith("'")}
    if characters >= set(digits[1:]):
        return ["digit"]
    if len(characters) > 1 and characters <= {repr(each)[1:-1] for each in whitespace} | {r"\f", r"\v"}:
        return ["whitespace"] if " " in characters else ["newline"]
    topics = [_label_words(each, every_label) for each in labels]
    if not topics or not all(topics):
        return []
    shared = [word for word in topics[0] if all(word in each for each in topics)]
    if len(topics) == 1 or len(topics) > _MOST_LABELS_NAMED:
        return shared
    first, second = ([word for word in each if word not in shared] for each in topics)
    is_brief = first and second and len(first + second + shared) <= 3
    return [*first, "or", *second, *shared] if is_brief else shared


def topic_of_condition(condition: str) -> list[str]:
    """Only what the condition says outright. The name of a function that it calls says nothing about it."""
    parts = [_bare(each) for each in re.split(r"&&|\|\|", _bare(" ".join(condition.split())))]
    if "||" not in condition:
        return next(filter(None, map(_topic_of_test, parts)), [])
    topics = [_topic_of_test(each) for each in parts]
    return [word for word in topics[0] if all(word in each for each in topics)]


def topic_of_else(condition: str) -> list[str]:
    """For the other branch of an `if` that tests one flag or pointer."""
    test = _bare(" ".join(condition.split()))
    if test.startswith("!") and _PATH.fullmatch(test[1:]):
        return noun_of(test)
    comparison = _COMPARISON.fullmatch(test)
    if comparison is None or "&&" in test or "||" in test or comparison[2] not in ("==", "!="):
        return []
    is_named = comparison[2] == "!=" or comparison[3].strip() in _NULLS
    return (
        _topic_of_test(f"{comparison[1]} {'==' if comparison[2] == '!=' else '!='} {comparison[3]}")
        if is_named
        else []
    )


def _bare(text: str) -> str:
    """Without the parentheses around it, or those that a split left open."""
    text = text.strip()
    while text.startswith("(") and text.count("(") > text.count(")"):
        text = text[1:].strip()
    while text.endswith(")") and text.count(")") > text.count("("):
        text = text[:-1].strip()
    inside = text[1:-1]
    is_wrapped = text[:1] + text[-1:] == "()" and inside.find("(") <= inside.find(")")
    return _bare(inside) if is_wrapped else text


def _topic_of_test(test: str) -> list[str]:
    if _TEXT_TEST.search(test) and (literal := _STRING.search(test)):
        is_order = "cmp" in test or "ompare" in test
        is_equal = test.startswith("!") or "==" in test if is_order else not test.startswith("!")
        return words_of(literal[1])[:3] if is_equal else []
    if question := _QUESTION.fullmatch(test):
        return [] if test.startswith("!") or _COMPARISON.fullmatch(test) else noun_of(question[1])
    if constant := _TEST_WITH_A_CONSTANT.fullmatch(test):
        return _label_words(constant[1], ())
    comparison = _COMPARISON.fullmatch(test)
    if comparison is None:
        return noun_of(test) if _PATH.fullmatch(test) else []
    left, operator, right = (each.strip() for each in comparison.groups())
    if left.startswith(("~", "!")):
        return []
    if right in _NULLS:
        noun = noun_of(left) if _PATH.fullmatch(left) else []
        return ["missing", *noun[-2:]] if noun and operator == "==" else noun
    if operator == "instanceof":
        return noun_of(re.split(r"[ <]", right)[0])
    if operator == "==" or (operator == "&" and "==" not in right):
        return _label_words(right, ()) if right[0] in "'\"" or _CONSTANT.fullmatch(right) else []
    return []


def _label_words(label: str, every_label: Sequence[str]) -> list[str]:
    if label.startswith("'"):
        return words_of(_CHARACTERS.get(label[1:-1], ""))
    if literal := _STRING.fullmatch(label):
        return words_of(literal[1])[:3]
    words = _constant_words(label)
    if len(every_label) > 2 and all(re.fullmatch(r"[Kk][a-z]{3,}", each) for each in every_label):
        return [label[1:]]
    others = [each for other in every_label if (each := _constant_words(other))]
    while len(words) > 1 and len(others) > 1 and len("".join(words[1:])) >= _SHORTEST_TOPIC:
        if Counter(each[0] for each in others)[words[0]] < _LEAST_SHARE_WITH_PREFIX * len(others):
            break
        words, others = words[1:], [each[1:] for each in others if len(each) > 1]
    last_tag = max((at for at, word in enumerate(words[:-1]) if word in _TAGS), default=-1)
    words = [word for word in words[last_tag + 1 :] if len(word) > 1]
    return words[-3:] if len("".join(words)) >= _SHORTEST_TOPIC else []


def _constant_words(label: str) -> list[str]:
    name = re.fullmatch(r"(?:\w+(?:\.|::))*([A-Za-z_]\w*)", label.removesuffix(".class").split("(")[0])
    if name is None or name[1] in ("true", "false"):
        return []
    return words_of(re.sub(r"^k(?=[A-Z])", "", name[1]).replace("NaN", "Nan"))
