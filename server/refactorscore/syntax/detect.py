"""Which language a file is in."""

from __future__ import annotations

import re
from pathlib import PurePath

from refactorscore.syntax.directives import Directive, find_directives
from refactorscore.syntax.languages import Language, language_of_name
from refactorscore.syntax.lexer import lex
from refactorscore.syntax.repairs import Repair, RepairKind, repaired

_ONLY_CPP = re.compile(
    rb"""
      \b(?: namespace (?>(?:\s++[\w:]++){0,3}) \s*+\{ | using\s++(?:namespace\b|\w++\s*+=) | template\s*+<
          | class\s++\w++ (?>(?:\s++\w++){0,2}) \s*+[:{;] | virtual\s++[\w~]
          | operator\s*+(?:==|\[\]|\(\)\s*+\(|<<)
          | (?:public|protected|private)\s*+:(?!\s*+\d) | struct\s++\w++\s*+:\s*+\w
          | (?:static|const|reinterpret|dynamic)_cast\s*+< | const\s++\w++\s*+&\s*+\w )
    | \)\s*+(?:const|noexcept|override)\s*+[{;]
    | \w::[\w~] | \w<[\w\s*,]++>[\s*&]++\w++\s*+;
    """,
    re.X,
)
_ATTRIBUTE = re.compile(rb"\[\[[^\]]*+\]\]")
_CPP_HEADER = re.compile(rb"<[a-zA-Z_/]++>|[<\"][^>\"]+\.(?:hpp|hh|hxx)[>\"]")


def detect_language(name: str, data: bytes) -> Language | None:
    """By suffix; a `.h` or `.C` file is C++ if it has code that only C++ allows."""
    language = language_of_name(name)
    if language is Language.C and PurePath(name).suffix != ".c" and _is_cpp(data):
        return Language.CPP
    return language


def _is_cpp(data: bytes) -> bool:
    lexed = lex(data, Language.CPP)
    directives = find_directives(lexed)
    if any(each.name == "include" and _CPP_HEADER.match(lexed.source, *each.argument) for each in directives):
        return True
    return bool(_ONLY_CPP.search(_ATTRIBUTE.sub(b"", _without(lexed.skeleton, directives))))


def _without(text: bytes, directives: tuple[Directive, ...]) -> bytes:
    return repaired(text, (Repair(each.span, RepairKind.DIRECTIVE) for each in directives))
