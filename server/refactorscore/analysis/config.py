"""A project's configuration, and how it resolves for one path."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pathspec import GitIgnoreSpec

from refactorscore.analysis.rules import ALL_RULES
from refactorscore.analysis.settings import FileSettings, ReviewLimits, Sensitivity, Severity
from refactorscore.smells.registry import PRESETS
from refactorscore.smells.rule import Options
from refactorscore.text.origin import is_generated, is_test, is_vendored


@dataclass(frozen=True)
class RuleChange:
    enabled: bool | None = None
    severity: Severity | None = None
    options: Options = field(default_factory=dict)


@dataclass(frozen=True)
class Section:
    """The top level of the file, or one override."""

    paths: GitIgnoreSpec | None = None
    preset: str | None = None
    rules: Mapping[str, RuleChange] = field(default_factory=dict)
    values: Mapping[str, Any] = field(default_factory=dict)
    """Fields of FileSettings that it sets outright."""
    review: Mapping[str, Any] = field(default_factory=dict)
    """Fields of ReviewLimits."""


@dataclass(frozen=True)
class Config:
    exclude: GitIgnoreSpec | None = None
    sections: tuple[Section, ...] = ()

    def excludes(self, path: str) -> bool:
        """`path` is relative to the project's root, with forward slashes; a folder's ends in one."""
        return self.exclude is not None and bool(self.exclude.match_file(path))

    def settings_for(self, path: str) -> FileSettings:
        """Later sections win."""
        options: dict[str, Options] = {rule.id: rule.options for rule in ALL_RULES.values()}
        enabled = {rule.id: rule.enabled for rule in ALL_RULES.values()}
        severities: dict[str, Severity] = {}
        values: dict[str, Any] = {
            "sensitivity": Sensitivity.MEDIUM,
            "vendored": is_vendored(path),
            "generated": is_generated(path) or None,
            "test": is_test(path),
            "weight": 1.0,
        }
        review: dict[str, Any] = {}
        for section in self.sections:
            if section.paths is not None and not section.paths.match_file(path):
                continue
            values |= section.values
            review |= section.review
            preset = PRESETS[section.preset] if section.preset else {}
            from_preset = ((rule, RuleChange(True, None, own)) for rule, own in preset.items())
            for rule, change in (*from_preset, *section.rules.items()):
                options[rule] = {**options[rule], **change.options}
                if change.enabled is not None:
                    enabled[rule] = change.enabled
                if change.severity:
                    severities[rule] = change.severity
        rules = {rule: own for rule, own in options.items() if enabled[rule]}
        return FileSettings(
            rules, severities, excluded=self.excludes(path), review=ReviewLimits(**review), **values
        )
