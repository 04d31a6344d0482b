"""A rule: its documentation, its options and its detectors."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from inspect import cleandoc
from typing import Any

from refactorscore.smells.body import Body
from refactorscore.smells.classes import ClassView
from refactorscore.smells.file import FileView
from refactorscore.smells.finding import Finding
from refactorscore.syntax.languages import Language

OptionValue = bool | int | float | tuple[int | float, ...]
Options = Mapping[str, Any]
"""Every option of one rule, each with the type of its default."""
FunctionCheck = Callable[[Body, Options], Iterable[Finding]]

OBJECT_ORIENTED = frozenset({Language.JAVA, Language.CPP})
LANGUAGE_NAMES = {Language.C: "C", Language.CPP: "C++", Language.JAVA: "Java"}


@dataclass(frozen=True)
class Option:
    name: str
    default: OptionValue
    description: str


@dataclass(frozen=True)
class Example:
    language: Language
    before: str
    after: str
    options: Options | None = None
    """Lower limits, where an example over the default ones would fill pages."""
    other_file: str = ""
    """Another file of the project, for a rule that compares files."""


@dataclass(frozen=True)
class Rule:
    id: str
    title: str
    what: str
    why: str
    example: Example | None = None
    settings: tuple[Option, ...] = ()
    languages: frozenset[Language] = frozenset(Language)
    off_because: str = ""
    """Why the rule is off by default; empty if it is on."""
    in_tests: bool = True
    designite: Options | None = None
    """The options that the `designite` preset changes. None if that tool lacks the rule."""
    check_function: FunctionCheck | None = None
    """Sees one function and nothing else, so its findings last as long as the function's text."""
    check_class: Callable[[ClassView, FileView, Options], Iterable[Finding]] | None = None
    check_file: Callable[[FileView, Options], Iterable[Finding]] | None = None

    @property
    def enabled(self) -> bool:
        return not self.off_because

    @property
    def options(self) -> dict[str, OptionValue]:
        return {option.name: option.default for option in self.settings}

    @property
    def language_names(self) -> str:
        return ", ".join(name for language, name in LANGUAGE_NAMES.items() if language in self.languages)

    @property
    def documentation(self) -> str:
        """Markdown."""
        scope = self.language_names if self.in_tests else f"{self.language_names}, outside test code"
        state = "On by default." if self.enabled else f"Off by default: {cleandoc(self.off_because)}"
        parts = [f"## {self.title}", f"`{self.id}`: {scope}. {state}"]
        parts += ["### What it finds", cleandoc(self.what), "### Why it matters", cleandoc(self.why)]
        if self.example:
            parts += ["### Example", *_example_paragraphs(self.example)]
        if self.settings:
            rows = (f"| `{o.name}` | `{json.dumps(o.default)}` | {o.description} |" for o in self.settings)
            parts += ["### Options", "\n".join(("| Option | Default | Meaning |", "|---|---|---|", *rows))]
        return "\n\n".join(parts) + "\n"


def _example_paragraphs(example: Example) -> list[str]:
    before, after = (
        f"```{example.language}\n{cleandoc(code)}\n```" for code in (example.before, example.after)
    )
    limits = " and ".join(
        f"`{name} = {json.dumps(value)}`" for name, value in (example.options or {}).items()
    )
    other = ["If another file holds:", f"```{example.language}\n{cleandoc(example.other_file)}\n```"]
    heading = f"Reported, with {limits}:" if limits else "Reported:"
    return [heading, before, *(other if example.other_file else ()), "Instead:", after]
