"""Turns comments, names and calls into the words of a function's name."""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.refactor.naming.spelling import words_of
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.patterns import word_set

_VERBS = word_set(
    """abort accept acquire add adjust advance allocate append apply assign attach begin bind build
    calculate call cancel check choose clean clear close collect combine commit compact compare compress
    compute configure connect consume convert copy count create decode delete detect determine discard
    dispatch display draw drop dump emit encode end ensure escape evict execute expand extract fetch fill
    filter find finish fix flush format free generate get grow handle hash increment init initialize insert
    install invoke load locate lock log look lookup make map mark match merge move normalize notify open
    output parse pick pop populate prepare print process propagate push put read rebuild record recover
    register reject release remove render replace reply report reset resize resolve restore retrieve run
    save scan schedule search seek select send set setup shift show skip sort split start stop store strip
    swap sync test track translate trim update validate verify wait walk write"""
)
_PREAMBLE = word_set("also and finally first let lets must need next now ok s should step then to try we")
_FILLERS = word_set("a all an any each its need our some the their these this those up")
_ENDINGS = word_set(
    """after and are as at because before but by for from has if in into is it of on or since so that them
    to unless until using we when where whether which while with"""
)
_CHORES = word_set(
    "assert debug equals fprintf length log printf println size string strlen strcmp memcpy memset"
)
_VAGUE = word_set("buf err idx len ok ptr rc res result ret retval status str temp this tmp val which")
_LAST_NAME = re.compile(r"(\w+)\W*$")
_NAME = re.compile(r"(?<![\w\"'])[A-Za-z_]\w*")
_MISSING = re.compile(r"^\(*!\w[\w.>-]*\)*$|== ?(?:NULL|null|nullptr)\b")
_NO_SUBJECT = word_set(
    "NULL null nullptr true false this sizeof instanceof equals get is length size std case"
)
MOST_WORDS = 4


def noun_of(text: str) -> list[str]:
    """The words of the last name in `text`. Nothing for a name that says nothing, such as `tmp` or `i`."""
    name = _LAST_NAME.search(re.sub(r"\[.*\]|\(.*\)", "", text))
    words = [word for word in words_of(name[1]) if len(word) > 1 or word.isdigit()] if name else []
    if words[:1] in (["get"], ["is"]):
        words.pop(0)
    return [] if len("".join(words)) < 3 or "".join(words) in _VAGUE else words[-3:]


def topic_of(condition: str) -> list[str]:
    """What a condition or a case label is about: the constant that it tests for, or its first name."""
    first = re.split(r"&&|\|\|", condition)[0].strip()
    names = [name for name in _NAME.findall(first) if name not in _NO_SUBJECT]
    if "!=" in first and "null" not in first.lower():
        return []
    tested = re.search(r"(?:== ?|instanceof |& ?|^case )(?:\w+(?:\.|::))*([A-Zk]\w+)", first)
    if tested and tested[1] not in _NO_SUBJECT:
        return noun_of(tested[1].removeprefix("k"))
    operand = re.split(r" ?[=!<>]=| [<>]|\)* *$", first.strip("(! "))[0]
    topic = noun_of(operand.partition("(")[0]) if names else []
    if _MISSING.search(first):
        return ["missing", *topic[-2:]] if topic and "!" not in first else []
    return (
        [] if first.strip("( ").startswith("!") or topic[-1:] in (["equals"], ["size"], ["length"]) else topic
    )


def phrase_of(comment: str) -> list[str]:
    """The start of a comment that begins with a verb."""
    clause = re.split(r"[.,;:]\s|\.$|\(", re.sub(r"[/*]+|^\W*\d+[.)]", " ", comment).strip())[0]
    words = [word for each in re.findall(r"[A-Za-z]\w*", clause) for word in words_of(each)]
    while words and words[0] in _PREAMBLE:
        words.pop(0)
    forms = (words[0], words[0].removesuffix("s"), words[0].removesuffix("es")) if words else ()
    phrase = [each for each in forms if each in _VERBS][:1]
    for word in words[1:] if phrase else ():
        if word in _ENDINGS and len(phrase) > 1:
            break
        if word not in _FILLERS and word not in _ENDINGS and len(word) > 1:
            phrase.append(word)
    return phrase[:MOST_WORDS]


def action_of(call: Node) -> list[str]:
    """The callee's words from its verb on. Nothing for a query or a chore."""
    name = _LAST_NAME.search(text_of(call.child_by_field_name("name") or call.children[0]))
    words = words_of(name[1]) if name else []
    start = next((at for at, word in enumerate(words) if word in _VERBS), None)
    if start is None or words[start] == "get" or not _CHORES.isdisjoint(words):
        return []
    return words[start : start + MOST_WORDS - 1]
