"""The tools. Their docstrings and the descriptions of their arguments are what an agent reads."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from refactorscore import api
from refactorscore.errors import UsageError
from refactorscore.mcp import replies
from refactorscore.mcp.replies import Reply, fitted
from refactorscore.refactor.catalog import REFACTORINGS

_TOKENS = 2000

File = Annotated[str, Field(description="A C, C++ or Java file in the workspace")]
FileOrFolder = Annotated[str, Field(description="A file or folder in the workspace")]
Range = Annotated[
    str | int,
    Field(
        description='"44-52" for exactly those lines, "44:9-44:31" for a selection (from 1, end exclusive), '
        'or "40" for the best refactorings of that line and its function'
    ),
]
Kind = Annotated[str | None, Field(description=f"One of: {', '.join(REFACTORINGS)}")]
Select = Annotated[
    str | None, Field(description="A name or an expression within the range, to work on just that")
]
Write = Annotated[bool, Field(description="Save the edit. It needs `digest`")]
Digest = Annotated[
    str | None,
    Field(description="From the last result about this file. If it has changed since, nothing is done"),
]
MaxTokens = Annotated[int, Field(ge=200, description="The rough size of the result")]


class Step(BaseModel):
    # A misspelled key must not turn into a refactoring with a default in its place.
    model_config = ConfigDict(extra="forbid")

    range: Range
    kind: Kind = None
    name: Annotated[str | None, Field(description="The new name, for the kinds that take one")] = None
    select: Select = None


@dataclass(frozen=True)
class Tools:
    folder: Path
    """The workspace, with its links resolved. It is the current folder too."""

    def review(self, path: FileOrFolder = ".", max_tokens: MaxTokens = _TOKENS) -> Reply:
        """Grades code from A to F (scores from 0 to 512, lower is better) and lists the functions that need
        work, worst first. For one file it also gives each finding's reason, and the file's digest."""
        reply = replies.overview_reply(api.review(self._inside(path)))
        return fitted(reply, max_tokens, ("functions", "not_analysed", "other_findings"))

    def review_changes(
        self,
        ref: Annotated[str, Field(description="The git commit or branch to compare with")] = "HEAD",
        path: FileOrFolder = ".",
        max_tokens: MaxTokens = _TOKENS,
    ) -> Reply:
        """Says which functions the saved changes made better or worse, and whether they pass the project's
        gate. What fails comes first."""
        reply = replies.change_review_reply(api.review_changes(ref, self._inside(path)))
        return fitted(reply, max_tokens, ("changes", "findings", "not_analysed"))

    def hotspots(self, path: FileOrFolder = ".", max_tokens: MaxTokens = _TOKENS) -> Reply:
        """Lists the functions that are most worth refactoring first, by their grades and git history."""
        return fitted(replies.hotspots_reply(api.hotspots(self._inside(path))), max_tokens, ("hotspots",))

    def list_refactorings(
        self,
        path: File,
        range: Range,
        kind: Kind = None,
        select: Select = None,
        max_tokens: MaxTokens = _TOKENS,
    ) -> Reply:
        """Lists the safe refactorings at a place, best first, with their effect on the grades, and the
        reason for each refusal. Pass an entry's range and kind to `refactor`."""
        listing = api.list_refactorings(self._inside(path), str(range), kind=kind, select=select)
        return fitted(replies.listing_reply(listing), max_tokens, ("refactorings", "refusals"))

    def refactor(
        self,
        path: File,
        steps: Annotated[list[Step], Field(min_length=1)],
        write: Write = False,
        digest: Digest = None,
        max_tokens: MaxTokens = _TOKENS,
    ) -> Reply:
        """Makes refactorings that are checked to keep behaviour: you choose the ranges and names, and the
        engine writes the code. Gives the grades and a diff. All steps apply or none does. Every range refers
        to the file as it is now, in any order, and one may lie inside another. A refusal gives the reason and
        the nearest range that works."""
        _check_digest(write, digest)
        asked = [api.Step(str(each.range), each.kind, each.name, each.select) for each in steps]
        change = api.refactor(self._inside(path), asked, write=write, digest=digest, within=self.folder)
        return replies.change_reply(change, max_tokens)

    def clean_up(
        self,
        path: File,
        function: Annotated[str | int, Field(description="The function's name, or one of its lines")],
        names: Annotated[
            dict[str, str] | None, Field(description="Better names for the new functions, by default name")
        ] = None,
        write: Write = False,
        digest: Digest = None,
        max_tokens: MaxTokens = _TOKENS,
    ) -> Reply:
        """Takes a long or tangled function apart in a series of safe steps that the engine picks. Call it
        once to see the plan, then again with `names`, `digest` and `write`."""
        _check_digest(write, digest)
        which = int(function) if str(function).isdecimal() else function
        change = api.clean_up(
            self._inside(path), which, names=names, write=write, digest=digest, within=self.folder
        )
        return replies.change_reply(change, max_tokens)

    def _inside(self, path: str) -> Path:
        """Relative to the workspace, so that results name files briefly."""
        try:
            resolved = (self.folder / path).resolve()
        except (OSError, RuntimeError, ValueError) as error:
            raise UsageError(f"{path!r} is no usable path: {error}") from error
        if not resolved.is_relative_to(self.folder):
            raise UsageError(f"{path} lies outside the workspace, {self.folder}")
        return resolved.relative_to(self.folder)


def _check_digest(write: bool, digest: str | None) -> None:
    if write and not digest:
        raise UsageError(
            "`write` needs `digest`, so that no edit rests on lines that have moved. Take it from `review` "
            "or `list_refactorings` on this file, or from this call without `write`"
        )
