"""Finds the function that a new one was copied from, in any file of the checkout."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from refactorscore.git.objects import files_with_line
from refactorscore.project.paths import folded
from refactorscore.project.review.matching import Placed
from refactorscore.project.traces import Trace, trace_of
from refactorscore.project.workspace.sources import Source, parse_saved
from refactorscore.smells.body import Body
from refactorscore.syntax.languages import language_of_name
from refactorscore.text.files import UnreadableSourceError

_LEAST_SHARE = 0.8
_LINES_SOUGHT = 6
_FILES_READ = 3


class CopyFinder:
    def __init__(self, top: Path, changed: Iterable[Source]) -> None:
        self._top = top
        self._changed = {folded(str(source.path)) for source in changed}

    def original_of(self, new: Placed, survivors: Iterable[Placed]) -> str | None:
        """Its name. `survivors` are the functions of the changed files that were there before."""
        for each in survivors:
            if _is_copy(new, each.function.trace):
                return each.function.qualified_name
        return next((name for name, trace in self._unchanged_functions(new) if _is_copy(new, trace)), None)

    def _unchanged_functions(self, new: Placed) -> Iterator[tuple[str, Trace]]:
        """Of the few files that have most of its longest lines. Parsing all would take too long."""
        lines: list[bytes] = []
        with suppress(UnreadableSourceError):
            lines = new.file.source.snapshot().data.splitlines()
        body = {line.strip() for line in lines[new.function.start_line : new.function.end_line]}
        longest = sorted(
            (line for line in body if line.endswith((b";", b"{"))), key=lambda line: (-len(line), line)
        )
        hits = files_with_line(self._top, longest[:_LINES_SOUGHT])
        names = [
            name
            for name, _ in hits.most_common()
            if language_of_name(name) and folded(str(self._top / name)) not in self._changed
        ]
        for parsed in filter(None, (parse_saved(str(self._top / name)) for name in names[:_FILES_READ])):
            yield from ((each.qualified_name, trace_of(Body(parsed, each))) for each in parsed.functions)


def _is_copy(new: Placed, original: Trace) -> bool:
    shared = (new.statements & Counter(original.statements)).total()
    return original.shape == new.function.trace.shape or shared >= _LEAST_SHARE * new.statements.total() > 0
