"""An index for checking a few files of a large project, which parses only the files that a lookup can hit."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from refactorscore.project.runner.cache import Cache
from refactorscore.project.workspace.indexing import symbols_of
from refactorscore.project.workspace.sources import Source
from refactorscore.symbols.declarations import FileSymbols, TypeSymbol
from refactorscore.symbols.index import Found, WorkspaceIndex
from refactorscore.syntax.languages import Language, language_of_name
from refactorscore.syntax.lexer import lex
from refactorscore.text.files import UnreadableSourceError

_JAVA_DECLARATION = re.compile(rb"(?:class|interface|enum|record)\s++(?=([^\s<({]++))")


class LazyIndex:
    """Answers the lookups that rules make exactly as the whole index would."""

    def __init__(self, sources: Sequence[Source], cache: Cache) -> None:
        self._unloaded = {str(source.path): source for source in sources}
        self._cache = cache
        self._index = WorkspaceIndex()
        self._searched: set[tuple[str, bool]] = set()
        self._java_types: dict[str, set[bytes]] = {}

    def types(self, name: str) -> tuple[Found[TypeSymbol], ...]:
        self._load_mentions(name, as_declaration=True)
        return self._index.types(name)

    def subtypes(self, name: str) -> tuple[Found[TypeSymbol], ...]:
        self._load_mentions(name, as_declaration=False)
        return self._index.subtypes(name)

    def file(self, path: str) -> FileSymbols | None:
        source = self._unloaded.pop(path, None)
        if source and (symbols := symbols_of(source, self._cache)):
            self._index.update(path, symbols)
        return self._index.file(path)

    def _load_mentions(self, name: str, as_declaration: bool) -> None:
        if (name, as_declaration) in self._searched:
            return
        self._searched.add((name, as_declaration))
        word = name.encode()
        mention = re.compile(rb"%s(?!\w)(?<!\w%s)" % (re.escape(word), re.escape(word)))
        for path, text in self._texts.items():
            if (
                path in self._unloaded
                and mention.search(text)
                and (not as_declaration or self._may_declare(path, word))
            ):
                self.file(path)

    def _may_declare(self, path: str, word: bytes) -> bool:
        """Nearly every Java file mentions `String`. In C++, a typedef can name a type too."""
        if language_of_name(path) is not Language.JAVA:
            return True
        if path not in self._java_types:
            self._java_types[path] = set()
            with suppress(UnreadableSourceError):
                skeleton = lex(self._texts[path], Language.JAVA).skeleton
                self._java_types[path] = set(_JAVA_DECLARATION.findall(skeleton))
        return word in self._java_types[path]

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        texts = {}
        for path, source in self._unloaded.items():
            with suppress(UnreadableSourceError):
                texts[path] = source.snapshot().data
        return texts
