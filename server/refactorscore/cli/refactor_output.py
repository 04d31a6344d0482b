"""What `refactorscore refactor` prints, as text or as JSON."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from refactorscore.api.results import FORMAT_VERSION, Change, GradeChange, Listing, Refused
from refactorscore.cli.options import tell
from refactorscore.cli.patches import as_saved
from refactorscore.cli.refactor_llm import PlacedOpinion
from refactorscore.project.formats.common import as_json
from refactorscore.project.formats.text import printable
from refactorscore.project.paths import shown_path


@dataclass(frozen=True)
class TextOutput:
    path: Path
    location: str

    def listing(self, listing: Listing) -> None:
        for each in listing.refactorings:
            details = [
                *map(_grade_line, each.grades),
                *([f"fixes {', '.join(each.fixes)}"] if each.fixes else []),
            ]
            print(printable(f"{self.path}:{each.range} {each.kind}: {each.title}"))
            for line in filter(None, ("; ".join(details), each.note)):
                print(printable(f"    {line}"))
        for refused in listing.refusals:
            print(printable(f"Refused {refused.kind}: {refused}"))
        if not listing.refactorings and not listing.refusals:
            tell(f"No refactoring at {self.location}.")

    def change(self, change: Change) -> None:
        print(*map(printable, filter(None, _summary(change))), "", sep="\n")
        if sys.stdout.isatty():
            lines = change.diff.replace("\r\n", "\n").split("\n")
            print("\n".join(printable(line.expandtabs()) for line in lines), end="")
        else:
            # As bytes, so that `patch` gets the file's own line ends and encoding on every system.
            # A diff that is already applied is only for reading, so it is UTF-8 like the rest.
            sys.stdout.flush()
            sys.stdout.buffer.write(change.diff.encode() if change.written else as_saved(change.diff))

    def refusal(self, refused: Refused) -> None:
        tell(f"No refactoring at {self.location}. {refused}")

    def undone(self, reason: str) -> None:
        tell(f"refactorscore: {reason}")

    def opinions(self, opinions: Sequence[PlacedOpinion]) -> None:
        for each in opinions:
            print(printable(f"{self.path}:{each.line}:{each.column}: {each.message} [{each.rule}]"))


@dataclass(frozen=True)
class JsonOutput:
    path: Path
    location: str

    def listing(self, listing: Listing) -> None:
        self._print(**asdict(listing))

    def change(self, change: Change) -> None:
        self._print(change=asdict(change), refusal=None)

    def refusal(self, refused: Refused) -> None:
        self._print(change=None, refusal=asdict(refused))

    def undone(self, reason: str) -> None:
        self.refusal(Refused(None, reason))

    def opinions(self, opinions: Sequence[PlacedOpinion]) -> None:
        self._print(opinions=[asdict(each) for each in opinions])

    def _print(self, **keys: object) -> None:
        sys.stdout.write(as_json({"version": FORMAT_VERSION, "path": shown_path(self.path), **keys}))


Output = TextOutput | JsonOutput
OUTPUTS: dict[str, type[Output]] = {"text": TextOutput, "json": JsonOutput}


def _summary(change: Change) -> Iterator[str | None]:
    yield change.title
    for number, step in enumerate(change.steps, 1):
        yield f"{number:>3}. {step.title}" if change.title else step.title
        yield step.note
    yield from (f"Stopped short. {each}." for each in change.obstacles)
    yield from map(_grade_line, change.grades)


def _grade_line(change: GradeChange) -> str:
    missing = "not analysed" if change.function else "none"
    if change.is_new:
        return f"{change.function} (new): grade {change.after or missing}"
    return f"{change.function or 'File'}: grade {change.before or missing} -> {change.after or missing}"
