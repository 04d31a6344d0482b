"""The user's editor settings. A bad value is reported and its default is used."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, get_args

import msgspec

from refactorscore.analysis.settings import Sensitivity, Severity
from refactorscore.llm.settings import LlmSettings
from refactorscore.syntax.languages import Language

SECTION = "refactorscore"
_Seconds = Annotated[float, msgspec.Meta(gt=0, lt=10**9)]
_EXPECTED = {bool: "true or false", _Seconds: "a number above 0", str: "a string"}


@dataclass(frozen=True)
class EditorSettings:
    sensitivity: Sensitivity | None = None
    """None leaves it to the project."""
    severity: Severity = Severity.INFORMATION
    show_diagnostics: bool = True
    show_hover: bool = True
    show_lenses: bool = True
    model: str = ""
    changed_since: str = ""
    baseline: str = ""
    llm: LlmSettings = field(default_factory=LlmSettings)


def own_section(stated: Any) -> dict[str, Any]:
    """Editors send it bare or under its name."""
    section = stated.get(SECTION, stated) if isinstance(stated, dict) else None
    return section if isinstance(section, dict) else {}


def read_settings(section: dict[str, Any]) -> tuple[EditorSettings, list[str]]:
    """Returns the settings and what was wrong with them."""
    problems = []

    def get(name: str, kind: Any = str, default: Any = "") -> Any:
        value: Any = section
        for key in name.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is None:
            return default
        try:
            return msgspec.convert(value.strip() if isinstance(value, str) else value, kind)
        except msgspec.ValidationError:
            expected = _EXPECTED.get(kind) or " or ".join(get_args(kind) or kind)
            problems.append(f"The setting {SECTION}.{name} must be {expected}.")
            return default

    sensitivity = get("sensitivity", Literal["project", *map(str, Sensitivity)], "project")
    settings = EditorSettings(
        sensitivity=None if sensitivity == "project" else Sensitivity(sensitivity),
        severity=get("severity", Severity, Severity.INFORMATION),
        show_diagnostics=get("display.diagnostics", bool, True),
        show_hover=get("display.hover", bool, True),
        show_lenses=get("display.codeLens", bool, True),
        model=get("model"),
        changed_since=get("changedSince"),
        baseline=get("baseline"),
        llm=LlmSettings(
            url=get("llm.url"),
            model=get("llm.model"),
            detection_model=get("llm.detectionModel"),
            refactoring_model=get("llm.refactoringModel"),
            api_key=get("llm.apiKey"),
            timeout=get("llm.timeout", _Seconds, 0.0),
            compilers={each: command for each in Language if (command := get(f"llm.compiler.{each}"))},
        ),
    )
    return settings, problems
