"""Turns comments, names and calls into the words of a function's name."""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.refactor.naming.spelling import words_of
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.patterns import word_set

_VERBS = word_set(
    """abort accept acquire add adjust advance allocate append apply assemble assign attach begin bind build
    cache calculate call cancel check choose clamp clean clear close collect combine commit compact compare
    compress compute configure confirm connect consume convert copy count create decide decode delay delete
    derive detect determine disable discard dispatch display draw drop dump emit enable encode end ensure
    escape estimate evaluate evict examine execute expand export extract fetch figure fill filter find
    finish fix flush format free gather generate get group grow handle hash identify ignore import include
    increment init initialize insert install invoke keep load locate lock log look lookup make map mark
    match measure merge move normalize notify open output pack pad parse pick pop populate prepare preserve
    print process propagate push put query raise read rebuild recompute record recover recurse reduce
    refresh register reject release remove render repeat replace reply report reserve reset resize resolve
    restore retrieve reverse rotate run save scale scan schedule search seek select send serialize set setup
    shift show skip sort split start stop store strip sum swap sync terminate test track transform translate
    trim truncate turn undo unlink unpack unref update validate verify wait walk work wrap write"""
)
_CARRIED_VERBS = word_set(
    """append apply build check compare compile consume convert copy create decode deserialize draw dump
    emit encode eval evaluate export finalize finish format free generate import load match normalize open
    output pack parse peek print process read render resolve scan serialize skip unescape unpack
    validate verify visit write"""
)
_VERBS |= word_set(
    """attempt balance cast consider correct construct duplicate finalize flip force fork grab guess
    infer join kill lower mask obtain override paint patch place position probe prune receive redraw
    reload rename reorder repair request rescale retry reuse rewind round sign simplify substitute
    subtract suppress switch take tell touch trace traverse treat unwrap use warn zero"""
)
_RUN_TOGETHER = ("parse", "print", "read", "write", "decode", "encode", "unpack", "dump")
_SYNONYMS = {"lex": "read", "llex": "read", "next": "read", "tokenize": "read", "stringify": "write"}
_PARTICLES = word_set("back down off out over up")
_DIRECTIONS = word_set("from to")
_NOT_AN_OBJECT = word_set("are be can is may must not of should was we will")
_NOT_A_THING = word_set(
    """already always avoid be both can cannot do does don done else empty end fall falls fallthrough
    fallthru fixme have here may maybe never no nolint not note nothing only otherwise see there through
    todo was will xxx yes"""
)
_PREAMBLE = word_set("also and finally first let lets must need next now ok s should step then to try we")
_FILLERS = word_set("a all an any each everything its need our some the their these this those up")
_ENDINGS = word_set(
    """after and are as at because before but by for from has if in into is it of on or since so that them
    to unless until using we when where whether which while with"""
)
_CHORES = word_set(
    "assert debug equals fprintf length log printf println size string strlen strcmp memcpy memset"
)
_VAGUE = word_set(
    """buf cur current err idx len msg ok out ptr rc res result ret retval status str success successful
    temp this tmp val which"""
)
_LEAD_IN = re.compile(r"(?i)\A[\W\d]*(?:(?:if|when)\b[^,.;]*|finally|first|next|now|ok|otherwise|then)[,:]")
_LAST_NAME = re.compile(r"(\w+)\W*$")
MOST_WORDS = 4


def noun_of(text: str) -> list[str]:
    """The words of the last name in `text`. Nothing for a name that says nothing, such as `tmp` or `i`."""
    name = _LAST_NAME.search(re.sub(r"\[.*\]|\(.*\)", "", text))
    words = [word for word in words_of(name[1]) if len(word) > 1 or word.isdigit()] if name else []
    if words[:1] in (["get"], ["is"], ["has"], ["allow"], ["use"]):
        words.pop(0)
    return [] if len("".join(words)) < 3 or "".join(words) in _VAGUE else words[-3:]


def phrase_of(comment: str) -> list[str]:
    """The start of a comment that begins with a verb and says what it acts on."""
    words = _first_clause(_LEAD_IN.sub("", comment))
    while words and words[0] in _PREAMBLE:
        words.pop(0)
    if words[:2] == ["make", "sure"]:
        words[:2] = ["ensure"]
    forms = (words[0], words[0].removesuffix("s"), words[0].removesuffix("es")) if words else ()
    phrase = [each for each in forms if is_verb(each)][:1]
    if phrase == ["look"] and words[1:2] == ["for"]:
        phrase = ["find"]
    if not phrase or not _NOT_AN_OBJECT.isdisjoint(words[1:4]):
        return []
    phrase += [each for each in words[1:2] if each in _PARTICLES]
    verb_length = len(phrase)
    for word in words[verb_length:]:
        has_object = len(phrase) > verb_length and phrase[-1] not in _DIRECTIONS
        if has_object and (word in _ENDINGS or (word.endswith("ed"))):
            break
        is_direction = word in _DIRECTIONS and len(phrase) == 1
        if is_direction or (word not in _FILLERS and word not in _ENDINGS and len(word) > 1):
            phrase.append(word)
    if len(phrase) == MOST_WORDS + 1 and phrase[1] not in _DIRECTIONS:
        # Of "the current working directory", the last words say most.
        del phrase[verb_length]
    return phrase if verb_length < len(phrase) <= MOST_WORDS and phrase[-1] not in _DIRECTIONS else []


def heading_of(comment: str) -> list[str]:
    """A comment that only names a thing, such as "fractional part"."""
    clause = re.split(r" (?:or|in|for|of|to|with|from) ", comment)[0]
    words = [each for each in _first_clause(clause) if each not in _FILLERS and each not in ("then", "now")]
    is_plain = not re.search(r"[=<>!&|]|\d{3}", comment) and all(len(each) > 1 for each in words)
    is_thing = _NOT_A_THING.isdisjoint(words) and _ENDINGS.isdisjoint(words) and _PREAMBLE.isdisjoint(words)
    is_clause = any(each.endswith("ing") for each in words[-1:]) and " to " in comment
    is_brief = 0 < len(words) < MOST_WORDS and not is_clause
    return words if is_plain and is_thing and is_brief and not is_verb(words[0]) else []


def _first_clause(comment: str) -> list[str]:
    text = re.sub(r"[/*]+|^\W*\d+[.)]|(?<!\w)'[^']*'|\"[^\"]*\"", " ", comment).strip()
    clause = re.split(r"[.,;:]\s|[.:]$|[(?]| - ", text)[0]
    return [word for each in re.findall(r"[A-Za-z]\w*", clause) for word in words_of(each)]


def verb_of(function_name: str) -> str:
    """The verb of a function's name, if a part of that function does the same to a part of its subject."""
    words = [_SYNONYMS.get(word, word) for word in words_of(function_name)]
    whole = (word for word in words if word in _CARRIED_VERBS)
    run_together = (verb for word in words for verb in _RUN_TOGETHER if word.startswith(verb))
    return next(whole, None) or next(run_together, "")


def is_verb(word: str) -> bool:
    return word in _VERBS or (len(word) > 6 and word.endswith(("ize", "ify")) and not word.endswith("size"))


def singular(noun: list[str]) -> list[str]:
    """Nothing unless it is plainly a plural."""
    if noun[-1:] == ["children"]:
        return [*noun[:-1], "child"]
    plural = re.fullmatch(r"(\w{2,}?)(ies|(?<=ss|ch|sh)es|(?<![sui])s)", noun[-1]) if noun else None
    return [*noun[:-1], plural[1] + ("y" if plural[2] == "ies" else "")] if plural else []


def callee_name(call: Node) -> str:
    name = _LAST_NAME.search(text_of(call.child_by_field_name("name") or call.children[0]))
    return name[1] if name else ""


def action_of(callee: str) -> list[str]:
    """Its words from its verb on. Nothing for a query or a chore."""
    words = words_of(callee)
    start = next((at for at, word in enumerate(words) if word in _VERBS), None)
    if start is None or words[start] == "get" or not _CHORES.isdisjoint(words):
        return []
    return words[start : start + MOST_WORDS - 1]
