"""Repairs for C and C++ macros that the grammar would misread or reject. They need no trial parse."""

from __future__ import annotations

import re
from collections.abc import Iterator

from refactorscore.syntax.languages import Language
from refactorscore.syntax.patterns import pattern
from refactorscore.syntax.recovery.braces import LONGEST_HEAD
from refactorscore.syntax.recovery.contexts import Content
from refactorscore.syntax.recovery.pieces import OLD_STYLE_HEAD
from refactorscore.syntax.repairs import Repair, RepairKind
from refactorscore.text.snapshot import Span

_SPECIFIERS = r"(?>(?:(?:static|extern|inline|virtual|explicit|constexpr|friend)\s++)*)"
_CALL = r"%(MACRO)s(?>(?:\s*+%(PARENS)s)?)"
_CALLS = rf"{_CALL}(?>(?:\s*+{_CALL})*)"
_BUILT_IN = r"(?:void|int|char|bool|short|long|unsigned|signed|float|double|size_t|auto)\b"
_NOT_A_TYPE = r"(?:const|volatile|restrict|operator|template|typedef|class|union|using)\b"
_TYPE = rf"(?!%(MACRO)s|{_NOT_A_TYPE})(?:\w[\w:]*+(?:<[^;{{}}()]*>)?)"

# Each captures the macros to blank as `macros`.
_AT_START = [
    pattern(source)
    for source in (
        # EXPORT int f(), BEGIN_NAMESPACE class C, Q_OBJECT public:
        rf"""{_SPECIFIERS} (?!_Atomic|_Thread_local|__thread|_Complex|__int)(?P<macros>{_CALLS}) \s*+
            (?: {_BUILT_IN} | (?:const\s++)? {_TYPE} [\s*&]++ (?!%(MACRO)s|(?:const|noexcept|override)\b)\w
              | (?:class|struct|union|enum|namespace|template|typedef|using|static|extern|inline|virtual
                  |explicit|constexpr|friend|public|protected|private|signals)\b )""",
        # local int f()
        rf"""(?!{_BUILT_IN}|{_NOT_A_TYPE}|(?:static|extern|inline|virtual|explicit|friend|mutable|register|return)\b
               |const(?:expr|eval|init)|thread_local|export|typename|_)
            (?P<macros>[a-z_]++) [ \t]++ (?:const[ \t]++)? {_BUILT_IN}""",
        # int CALLING_CONVENTION f()
        rf"""{_SPECIFIERS} (?:{_CALL}\s++)?? (?>(?:(?:const|unsigned|struct|enum)\s++)*) {_TYPE} [\s*&]++
            (?P<macros>%(MACRO)s) [\s*]++ (?!%(MACRO)s)[\w:]++ \s*+\(""",
    )
]
_BEFORE_TYPE_NAME = pattern(rf"""
    \b(?:class|struct|union|enum) \s++ (?P<macros>(?:{_CALL}\s++)*?{_CALL}) \s++
    (?!final\b) (?>(?:\w++::)*)\w++ \s*+ (?:<[^;{{}}]*>\s*+)? (?:final\s*+)? (?::|\Z)
""")
_QT_LABEL = pattern(r"(?P<signals>signals|Q_SIGNALS)(?=\s*+:\Z)|\b(?:slots|Q_SLOTS)(?=\s*+:\Z)")
_EMPTY_BODY_AND_SEMICOLON = pattern(r"\{\s*+\}\s*+;")
_ENDS_FUNCTION_HEAD = pattern(r"\)(?>(?:\s*+(?:const|override|final|noexcept|&))*)\s*+\Z")
_POINTER_RESULT = re.compile(rb"\*[\s*]*+(?=\w[^()]*+\([^()]*+\)\s*+\w[^;]*+;)")

LOOP_NAME = re.compile(rb"(?i:each|for_|_for\b|forall|forever|loop|iter|while)")
_MISREAD_STATEMENT = pattern(r"""
    [;{}:)] \s*+ (?>(?:else\s++)?)
    (?: (?!%(HEAD_KEYWORD)s) %(NAME)s \s*+ (?:%(PARENS)s\s*+\{ | (?<=[A-Z_]{3}\s)\{ | (?<=forever\s)\{)
      | (?=\w*(?:each|EACH|Each))%(NAME)s \s*+ %(PARENS)s \s*+ [\w*(]
      | (?:emit|Q_EMIT)\s++\w )
""")


def has_misread_statement(skeleton: bytes, start: int = 0) -> bool:
    """Whether a macro may head a statement, which the grammar would take for a nested definition."""
    return bool(_MISREAD_STATEMENT.search(skeleton, start))


def _is_function_head(head: bytes) -> bool:
    return b"=" not in head.partition(b"(")[0].partition(b"operator")[0] and bool(
        _ENDS_FUNCTION_HEAD.search(head)
    )


def declaration_repairs(skeleton: bytes, content: Content, language: Language) -> Iterator[Repair]:
    """For one piece of a file, namespace or class."""
    brace = skeleton.find(b"{")
    head = skeleton if brace < 0 else skeleton[:brace]
    matches = [each.match(head) for each in _AT_START]
    if brace >= 0:
        matches.append(_BEFORE_TYPE_NAME.search(head, max(0, brace - LONGEST_HEAD)))
    for match in filter(None, matches):
        yield Repair(Span(*match.span("macros")), RepairKind.MACRO)
    if content is Content.MEMBERS and head.endswith(b":") and (label := _QT_LABEL.search(head)):
        yield Repair(Span(*label.span()), RepairKind.MACRO, b"public" if label["signals"] else b"")
    elif _EMPTY_BODY_AND_SEMICOLON.fullmatch(skeleton, len(head)) and _is_function_head(head):
        # The C++ grammar takes `void f() {};` for a variable and its initializer.
        yield Repair(Span(len(skeleton) - 1, len(skeleton)), RepairKind.MACRO)
    elif b";" in head and (old_style := OLD_STYLE_HEAD.match(skeleton)):
        # Only the C grammar has old-style definitions, and only those that return no pointer.
        if language is Language.CPP:
            start = old_style.start("declarations")
            yield Repair(Span(start, len(head.rstrip())), RepairKind.MACRO)
        elif stars := _POINTER_RESULT.search(head, 0, head.find(b";") + 1):
            yield Repair(Span(stars.start(), stars.start() + len(stars[0].rstrip())), RepairKind.MACRO)
