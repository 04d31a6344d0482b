"""The user's editor settings. A bad value is reported and its default is used."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from refactorscore.analysis.settings import Sensitivity, Severity
from refactorscore.llm.settings import LlmSettings
from refactorscore.syntax.languages import Language

SECTION = "refactorscore"
_LONGEST_TIMEOUT = 10**9
_EXPECTED = {bool: "true or false", float: "a number above 0", str: "a string"}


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

    def get(name: str, default: Any, choices: Sequence[str] = ()) -> Any:
        value: Any = section
        for key in name.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is None:
            return default
        if isinstance(default, float):
            if type(value) in (int, float) and 0 < value < _LONGEST_TIMEOUT:
                return float(value)
        elif isinstance(value, type(default)) and (not choices or value in choices):
            return value
        expected = " or ".join(choices) or _EXPECTED[type(default)]
        problems.append(f"The setting {SECTION}.{name} must be {expected}.")
        return default

    sensitivity = get("sensitivity", "project", ("project", *Sensitivity))
    settings = EditorSettings(
        sensitivity=None if sensitivity == "project" else Sensitivity(sensitivity),
        severity=Severity(get("severity", Severity.INFORMATION.value, list(Severity))),
        show_diagnostics=get("display.diagnostics", True),
        show_hover=get("display.hover", True),
        show_lenses=get("display.codeLens", True),
        model=get("model", "").strip(),
        changed_since=get("changedSince", "").strip(),
        baseline=get("baseline", "").strip(),
        llm=LlmSettings(
            url=get("llm.url", "").strip(),
            model=get("llm.model", "").strip(),
            detection_model=get("llm.detectionModel", "").strip(),
            refactoring_model=get("llm.refactoringModel", "").strip(),
            api_key=get("llm.apiKey", "").strip(),
            timeout=get("llm.timeout", 0.0),
            compilers={
                each: command for each in Language if (command := get(f"llm.compiler.{each}", "").strip())
            },
        ),
    )
    return settings, problems
