"""Pairs braces, and restores their balance in half-typed code. Indentation plays no part."""

from __future__ import annotations

import re
from enum import Enum, auto
from typing import NamedTuple

from refactorscore.syntax.languages import Language
from refactorscore.syntax.patterns import pattern
from refactorscore.syntax.repairs import Repair, RepairKind
from refactorscore.text.snapshot import Span

_BRACE = re.compile(rb"[{}]")
_OPENING_BRACE = re.compile(rb"\{")
_OPEN = ord("{")

C_TYPE_HEAD = pattern(r"""
    \b(?:class|struct|union|enum)\b \s*+
    (?: (?:%(MACRO)s|alignas) \s*+ (?:%(PARENS)s\s*+)? | \[\[[^\]]*+\]\]\s*+ | (?:class|struct)\s++ )*
    (?: [\w:]++ \s*+ (?:<[^;{}]*>\s*+)? ){0,2} (?:final\s*+)? (?: (?<=:)[^;{}()]*+ | :[^;{}]*+ )? \Z
""")
NAMESPACE_HEAD = pattern(r'\b(?: namespace\b[^;{}=]*+ | extern\s*+"[^"]*+"\s*+ ) \Z')
JAVA_TYPE_HEAD = pattern(r"\b(?: (?:class|interface|enum)\s++%(NAME)s | record\s++%(NAME)s\s*+[(<] )")
_ANONYMOUS_CLASS_HEAD = pattern(r"\bnew\s[^;{}()]*+ %(PARENS)s \s*+\Z")
_ENUM = re.compile(rb"\benum\s")
_FUNCTION_HEAD = pattern(r"""
    (?:\A|\n) \s*+ (?!%(HEAD_KEYWORD)s)
    (?: (?:@[\w.]++(?:%(PARENS)s)? | %(MACRO)s%(PARENS)s(?=\s++\w) | (?!%(HEAD_KEYWORD)s|default\s*+:)\w++
         | [<>\[\],.?*&:\s])+? [\s*&:] (?!%(HEAD_KEYWORD)s)
        (?:~?%(NAME)s | operator\s*+(?:\(\)|[^(]++))
      | \w*TEST\w*+ | ~%(NAME)s )
    \s*+ %(PARENS)s (?>(?:[\w\s,.&*<>:-]++|%(PARENS)s)*) \Z
""")
_NEVER_LOCAL = re.compile(
    rb"\b(?:public|protected|private|template)\b[^=(]*\b(?:class|struct|interface|enum)\s"
)
_STATEMENT = pattern(r"\b(?:return|else|if|for|while|switch|break|continue|goto|case|do|catch|try)\b")
_ENDS_C_TYPE = pattern(r"[\w\s*&,\[\]()]*+[;=]")
_AFTER_JAVA_TYPE = pattern(r"[\s;]*+\Z|[^;{}]*\b(?:class|interface|enum|record)\s")
LONGEST_HEAD = 4000


class _Block(Enum):
    NAMESPACE = auto()
    TYPE = auto()
    ENUM = auto()
    """Of Java, where a constant may have a body."""
    CODE = auto()


class Balance(NamedTuple):
    repairs: list[Repair]
    tail: bytes
    """Closes the classes and namespaces that are still open where the text ends."""


def _braces(skeleton: bytes) -> list[int]:
    # A search for one byte is many times faster than one for a set.
    return [brace.start() for brace in _OPENING_BRACE.finditer(skeleton.replace(b"}", b"{"))]


def pair_braces(skeleton: bytes) -> dict[int, int] | None:
    """The end of the block that each opening brace starts; None if some brace has no partner."""
    ends = {}
    opened = []
    for at in _braces(skeleton):
        if skeleton[at] == _OPEN:
            opened.append(at)
        elif opened:
            ends[opened.pop()] = at + 1
        else:
            return None
    return None if opened else ends


def balance_braces(skeleton: bytes, language: Language) -> Balance:
    """Ends an open function before the next definition, and drops a brace that ends something too early."""
    missing = skeleton.count(b"{") - skeleton.count(b"}")
    repairs: list[Repair] = []
    opened: list[tuple[int, _Block]] = []
    for at in _braces(skeleton):
        if skeleton[at] == _OPEN:
            start = _start_of_head(skeleton, at)
            head = b"\n".join(line.strip() for line in skeleton[start:at].split(b"\n") if line.strip())
            block = _BLOCK_AFTER[language](
                head[-LONGEST_HEAD:], opened[-1][1] if opened else _Block.NAMESPACE
            )
            if missing > 0 and opened and opened[-1][1] is _Block.CODE:
                is_stray = language is Language.JAVA and opened[0][1] is _Block.CODE
                if _starts_definition(head, block) or (is_stray and block is not _Block.CODE):
                    missing -= _close_code(skeleton, opened, start, repairs)
            opened.append((at, block))
        elif not opened or (missing < 0 and _closes_too_early(skeleton, opened, at, language)):
            repairs.append(Repair(Span(at, at + 1), RepairKind.UNPARSED))
            missing += 1
        else:
            opened.pop()
    if opened and opened[-1][1] is _Block.CODE:
        _close_code(skeleton, opened, len(skeleton.rstrip()), repairs)
    elif opened:
        last = max(skeleton.rfind(b"}"), opened[-1][0])
        repairs.append(Repair(Span(last, last + 1), RepairKind.UNPARSED, skeleton[last : last + 1]))
    return Balance(repairs, b"\n};" * len(opened))


def _start_of_head(skeleton: bytes, brace: int) -> int:
    start = skeleton.rfind(b"{", 0, brace) + 1
    return max(start, skeleton.rfind(b";", start, brace) + 1, skeleton.rfind(b"}", start, brace) + 1)


def _c_block_after(head: bytes, outer: _Block) -> _Block:
    if NAMESPACE_HEAD.search(head):
        return _Block.NAMESPACE
    return _Block.TYPE if C_TYPE_HEAD.search(head) else _Block.CODE


def _java_block_after(head: bytes, outer: _Block) -> _Block:
    if JAVA_TYPE_HEAD.search(head):
        return _Block.ENUM if _ENUM.search(head) else _Block.TYPE
    is_constant = outer is _Block.ENUM and not _FUNCTION_HEAD.search(head)
    return _Block.TYPE if is_constant or _ANONYMOUS_CLASS_HEAD.search(head) else _Block.CODE


_BLOCK_AFTER = {Language.C: _c_block_after, Language.CPP: _c_block_after, Language.JAVA: _java_block_after}


def _starts_definition(head: bytes, block: _Block) -> bool:
    if block is _Block.CODE:
        return bool(_FUNCTION_HEAD.search(head[-LONGEST_HEAD:]))
    return block is _Block.NAMESPACE or bool(_NEVER_LOCAL.search(head))


def _close_code(skeleton: bytes, opened: list[tuple[int, _Block]], end: int, repairs: list[Repair]) -> int:
    """Closes the innermost function at `end`, and returns how many blocks that was.

    There is room for one closing brace at most, so the other open blocks lose their opening one.
    """
    openers = []
    while opened and opened[-1][1] is _Block.CODE:
        openers.append(opened.pop()[0])
    has_room = skeleton[end : end + 1].isspace()
    dropped = openers[:-1] if has_room else openers
    repairs += (Repair(Span(at, at + 1), RepairKind.UNPARSED) for at in dropped)
    if has_room:
        last = b" " if end - 1 in dropped else skeleton[end - 1 : end]
        repairs.append(Repair(Span(end - 1, end + 1), RepairKind.UNPARSED, last + b"}"))
    return len(openers)


def _closes_too_early(skeleton: bytes, opened: list[tuple[int, _Block]], at: int, language: Language) -> bool:
    if opened[-1][1] is _Block.CODE:
        if len(opened) > 1 and opened[-2][1] is _Block.CODE:
            return False
        following = _BRACE.search(skeleton, at + 1)
        end = following.start() if following else len(skeleton)
        is_last = len(opened) == 1 and skeleton[end : end + 1] == b"}"
        return is_last or bool(_STATEMENT.search(skeleton, at, end))
    if language is Language.JAVA:
        return len(opened) == 1 and not _AFTER_JAVA_TYPE.match(skeleton, at + 1)
    return opened[-1][1] is _Block.TYPE and not _ENDS_C_TYPE.match(skeleton, at + 1)
