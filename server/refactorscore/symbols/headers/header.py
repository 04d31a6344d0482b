"""One header outside the workspace. It is parsed only once a name is asked for that it may declare."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from pathlib import Path

from refactorscore.symbols.declarations import FileSymbols, MacroSymbol
from refactorscore.symbols.extract import defined_macros, file_symbols
from refactorscore.syntax.directives import find_directives
from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import lex
from refactorscore.syntax.parse import ParseLimitError, parse
from refactorscore.syntax.patterns import WORDS_ONLY
from refactorscore.text.files import UnreadableSourceError, read_source
from refactorscore.text.snapshot import Snapshot

_TYPE_DECLARATION = re.compile(
    rb"\b(?:typedef|using)\b[^;{]*+;|\}[^;{}()]*+;|\b(?:struct|class|union|enum)\b[^;{()]*+\{"
)
_CALLED = re.compile(rb"\b(\w++)\s*+(?:\)\s*+)?\(")
_EXTERN = re.compile(rb"\bextern\b[^;{(]*+;")
_TRAILING_MACROS = re.compile(
    rb"\)(?>(?:\s*+(?:__\w++|[A-Z][A-Z\d_]++\b)(?:\s*+\((?>(?:[^()]++|\([^()]*+\))*)\))?)+)(?=\s*+;)"
)


class Header:
    def __init__(self, path: str, language: Language) -> None:
        """Raises UnreadableSourceError."""
        self.path = path
        self._language = language
        lexed = lex(read_source(Path(path)).snapshot.data, language)
        self._skeleton = lexed.skeleton
        directives = find_directives(lexed)
        folder = str(Path(path).parent)
        self.includes = tuple(
            (lexed.uncommented[slice(*each.argument)].decode(errors="replace").strip(), folder)
            for each in directives
            if each.name in ("include", "include_next")
        )
        """Each as it is written, with the folder in which a quoted name is looked for first."""
        self.macros: dict[str, list[MacroSymbol]] = {}
        for macro in defined_macros(lexed, directives):
            self.macros.setdefault(macro.name, []).append(macro)

    @cached_property
    def words(self) -> frozenset[str]:
        return _words([self._skeleton])

    @cached_property
    def possible_types(self) -> frozenset[str]:
        return _words(_TYPE_DECLARATION.findall(self._skeleton))

    @cached_property
    def possible_functions(self) -> frozenset[str]:
        return _words(_CALLED.findall(self._skeleton))

    @cached_property
    def possible_globals(self) -> frozenset[str]:
        return _words(_EXTERN.findall(self._skeleton))

    @cached_property
    def symbols(self) -> FileSymbols:
        # The attribute macros behind a prototype, such as `__THROW`, would hide it from the parser.
        code = _TRAILING_MACROS.sub(b")", self._skeleton).decode(errors="replace")
        try:
            return file_symbols(parse(Snapshot.of(code), self._language))
        except ParseLimitError:
            return FileSymbols(self._language)


def read_header(path: str, language: Language) -> Header | None:
    """None if it cannot be read."""
    try:
        status = Path(path).stat()
        return _header(path, language, status.st_mtime_ns, status.st_size)
    except (OSError, UnreadableSourceError):
        return None


@lru_cache(maxsize=2000)
def _header(path: str, language: Language, modified: int, size: int) -> Header:
    return Header(path, language)


def _words(pieces: list[bytes]) -> frozenset[str]:
    return frozenset(b" ".join(pieces).translate(WORDS_ONLY).decode(errors="replace").split())
