"""The smells that a model claims, tied to real declarations for as long as their text stays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from refactorscore.smells.registry import RULES
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Class, Function

if TYPE_CHECKING:
    from refactorscore.llm.answers import Claim
    from refactorscore.llm.subject import Subject


@dataclass(frozen=True)
class Opinion:
    smell: str
    reason: str
    declaration: str
    """Its qualified name."""
    code: bytes

    @property
    def message(self) -> str:
        return f"The LLM's opinion: {RULES[self.smell].title}" + (
            f", because {self.reason}" if self.reason else "."
        )


def opinions_on(subject: Subject, claims: Iterable[Claim]) -> list[Opinion]:
    """A claim about a name that the subject does not declare is dropped. The longest overload gets one."""
    opinions: dict[tuple[str, Function | Class], Opinion] = {}
    for claim in claims:
        name = claim.declaration.replace("::", ".").rpartition(".")[2]
        is_of_class = RULES[claim.smell].check_class is not None
        units = [each for each in subject.units if each.name == name]
        # A constructor has its class's name.
        if unit := max(
            units,
            key=lambda each: (isinstance(each, Class) == is_of_class, each.span.end - each.span.start),
            default=None,
        ):
            opinion = Opinion(claim.smell, claim.reason, unit.qualified_name, _code(subject.parsed, unit))
            opinions.setdefault((claim.smell, unit), opinion)
    return list(opinions.values())


def placed(opinions: Sequence[Opinion], parsed: ParsedFile) -> Iterator[tuple[Opinion, Function | Class]]:
    """Those whose code still stands in this version."""
    if not opinions:
        return
    names = {each.declaration for each in opinions}
    units = {
        (each.qualified_name, _code(parsed, each)): each
        for each in parsed.units
        if each.qualified_name in names
    }
    yield from ((each, unit) for each in opinions if (unit := units.get((each.declaration, each.code))))


def _code(parsed: ParsedFile, unit: Function | Class) -> bytes:
    return parsed.snapshot.data[unit.span.start : unit.span.end]
