"""What a refactoring offers, and what it needs from its surroundings."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from refactorscore.model.ranges.ranked import Ranking
from refactorscore.refactor.edit_checks import edit_problem
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.text.snapshot import Edit, Snapshot, Span

Offer = Callable[[ParsedFile, Span, Workspace], "Action | None"]
"""Gives None where the refactoring does not fit the span, and raises RefusedError where it is not safe."""
Search = Callable[[ParsedFile, str, Span, Ranking, Workspace], list["Action"]]
"""Gives the best actions for a finding, from its rule, its span and the order of a function's ranges."""
Explanation = Callable[[ParsedFile, str, Span, Ranking, Workspace], str]
"""Takes what a search takes, and says why that search finds nothing."""


@dataclass(frozen=True)
class Example:
    language: Language
    before: str
    """«…» marks the selection."""
    after: str
    name: str | None = None
    """The name that the user types."""


@dataclass(frozen=True, eq=False)
class RefactoringKind:
    """A refactoring's declaration. The editors, the commands, the docs and a test all read it."""

    id: str
    """In kebab-case, such as `extract-function`."""
    lsp_kind: str
    offer: Offer = field(repr=False)
    what: str = field(repr=False)
    """Markdown: where it is offered, and what it does."""
    refuses: str = field(repr=False)
    """Markdown that completes "It is refused when"."""
    example: Example = field(repr=False)
    takes_name: bool
    fixes: tuple[str, ...] = ()
    """The rules on whose findings it is offered."""
    search: Search | None = field(default=None, repr=False)
    """Without one, a finding gets the offer for its own span."""
    languages: frozenset[Language] = frozenset(Language)
    replaces: RefactoringKind | None = None
    """A more general refactoring, which is not listed where this one fits."""
    searches_workspace: bool = False
    """Whether it needs every use of a name, so that the index must first catch up with the disk."""
    explain: Explanation | None = field(default=None, repr=False)
    merges_copies: bool = False
    """Whether it replaces copies of code with one, so that their comments stand only once afterwards."""

    @property
    def label(self) -> str:
        return self.id.replace("-", " ").capitalize()

    @property
    def summary(self) -> str:
        """The first sentence of `what`."""
        return " ".join(self.what.split()).partition(". ")[0].removesuffix(".") + "."


class RefusedError(Exception):
    """The message is the reason: one sentence for the user, with no full stop."""


@dataclass(frozen=True)
class FileEdits:
    path: str
    before: ParsedFile
    """The version that the edits refer to. On any other they are stale."""
    edits: tuple[Edit, ...]

    @property
    def after(self) -> Snapshot:
        return self.before.snapshot.apply(self.edits)


def _with_one_line_end(file: FileEdits) -> FileEdits:
    """Moved code brings its own line ends along, and a file may mix several."""
    newline = file.before.snapshot.newline
    return replace(
        file, edits=tuple(Edit(span, re.sub(r"\r\n?|\n", newline, text)) for span, text in file.edits)
    )


@dataclass(frozen=True)
class Action:
    kind: RefactoringKind
    title: str
    """Says what happens, with the default name."""
    span: Span
    """The code that is extracted, or the name that changes."""
    default_name: str
    """Empty if the kind takes no name."""
    build: Callable[[str], Sequence[FileEdits]] = field(repr=False, compare=False)
    """Checks the name and makes the edits. Callers use `edits`, which also checks the result."""
    note: str = ""
    """What changes although the refactoring is safe, as a clause for the user."""
    parameters: int = 0
    """Those of the function that Extract Function makes."""

    def full_title(self, name: str | None = None) -> str:
        """What users read: the title with the name that they chose, and the note."""
        title = self.title if name is None else self.title.removesuffix(self.default_name) + name
        return f"{title} ({self.note})" if self.note else title

    def edits(self, name: str | None = None) -> tuple[FileEdits, ...]:
        """To be applied together or not at all. Raises RefusedError."""
        if name and not self.kind.takes_name:
            raise RefusedError(f"{self.kind.label} takes no name")
        files = tuple(map(_with_one_line_end, self.build(self.default_name if name is None else name)))
        for file in files:
            if problem := edit_problem(file.before, file.edits, self.kind.merges_copies):
                raise RefusedError(problem)
        return files


@dataclass(frozen=True)
class Refusal:
    """A refactoring that fits the selection, but cannot be shown to be safe."""

    kind: RefactoringKind
    reason: str

    @property
    def title(self) -> str:
        return self.kind.label
