"""Reads `refactorscore.toml`. No key here may name a program, a model or an endpoint."""

from __future__ import annotations

import difflib
import math
import re
import tomllib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pathspec import GitIgnoreSpec

from refactorscore.analysis.config import Config, RuleChange, Section
from refactorscore.analysis.rules import ALL_RULES
from refactorscore.analysis.settings import GradeKind, ReviewLimits, Sensitivity, Severity
from refactorscore.smells.registry import PRESETS
from refactorscore.smells.rule import OptionValue

FORMAT_VERSION = 1
_SECTION_KEYS = ("encoding", "preset", "sensitivity", "rules", "review")
_PATH_VALUES: dict[str, OptionValue] = {"vendored": False, "generated": False, "test": False, "weight": 1.0}
_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")


class ConfigError(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(line, problem)
        self.line = line
        self.problem = problem


def suggestion(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word.lower().replace("_", "-"), known, n=1)
    return f"; did you mean {close[0]!r}?" if close else ""


def parse_config(text: str) -> Config:
    lines = re.split(r"\r\n?|\n", text)
    try:
        top = _Value(tomllib.loads("\n".join(lines)), (), lines)
    except tomllib.TOMLDecodeError as error:
        position = _POSITION.search(str(error))
        line = int(position[1]) if position and position[1] else len(text.rstrip().splitlines())
        raise ConfigError(line, f"not valid TOML: {_POSITION.sub('', str(error))}") from error
    except RecursionError as error:
        raise ConfigError(1, "not valid TOML: nested too deeply") from error
    # Checked first, because a later version's keys would only look unknown.
    if (version := top.child("version")).content not in (None, FORMAT_VERSION):
        raise version.error(
            f"format version {version.content!r} is unknown; this release reads {FORMAT_VERSION}"
        )
    keys = top.table(("version", "exclude", "grade", "overrides", *_SECTION_KEYS))
    sections = [_section(keys)]
    for override in keys["overrides"].items() if "overrides" in keys else ():
        own = override.table(("paths", *_SECTION_KEYS, *_PATH_VALUES))
        if "paths" not in own:
            raise override.error("an override needs `paths`")
        sections.append(_section(own))
    return Config(keys["exclude"].patterns() if "exclude" in keys else None, tuple(sections))


def _section(keys: dict[str, _Value]) -> Section:
    values: dict[str, Any] = {
        name: keys[name].like(kind) for name, kind in _PATH_VALUES.items() if name in keys
    }
    if "sensitivity" in keys:
        values["sensitivity"] = Sensitivity(keys["sensitivity"].choice(list(Sensitivity)))
    if "encoding" in keys:
        values["encoding"] = keys["encoding"].encoding()
    if "grade" in keys:
        values["grade"] = GradeKind(keys["grade"].choice(list(GradeKind)))
    rules = keys["rules"].table(ALL_RULES, noun="rule") if "rules" in keys else {}
    return Section(
        paths=keys["paths"].patterns() if "paths" in keys else None,
        preset=keys["preset"].choice(list(PRESETS)) if "preset" in keys else None,
        rules={rule: _rule_change(rule, value) for rule, value in rules.items()},
        values=values,
        review=_review_limits(keys["review"]) if "review" in keys else {},
    )


def _review_limits(table: _Value) -> dict[str, Any]:
    defaults = {name.replace("_", "-"): each for name, each in asdict(ReviewLimits()).items()}
    return {
        key.replace("-", "_"): value.choice(list("CDF")) if key == "bad-grade" else value.like(defaults[key])
        for key, value in table.table(defaults).items()
    }


def _rule_change(rule: str, value: _Value) -> RuleChange:
    if isinstance(value.content, bool):
        return RuleChange(value.content)
    if not isinstance(value.content, dict):
        word = value.choice(["off", *Severity])
        return RuleChange(False) if word == "off" else RuleChange(True, Severity(word))
    defaults = ALL_RULES[rule].options
    keys = value.table(("enabled", "severity", *defaults))
    return RuleChange(
        bool(keys["enabled"].like(True)) if "enabled" in keys else None,
        Severity(keys["severity"].choice(list(Severity))) if "severity" in keys else None,
        {name: keys[name].like(default) for name, default in defaults.items() if name in keys},
    )


@dataclass(frozen=True)
class _Value:
    """A piece of the document that knows where it stands."""

    content: Any
    path: tuple[str | int, ...]
    lines: Sequence[str]

    def child(self, key: str) -> _Value:
        return _Value(self.content.get(key), (*self.path, key), self.lines)

    def table(self, known: Collection[str], noun: str = "key") -> dict[str, _Value]:
        if not isinstance(self.content, dict):
            raise self._expected("a table")
        for key in self.content:
            if key not in known:
                hint = suggestion(key, known) or (
                    f"; the keys here are {', '.join(known)}" if noun == "key" else ""
                )
                raise self.child(key).error(f"unknown {noun} {key!r}{hint}")
        return {key: self.child(key) for key in self.content}

    def items(self) -> Iterator[_Value]:
        if not isinstance(self.content, list):
            raise self._expected("a list")
        return (_Value(item, (*self.path, index), self.lines) for index, item in enumerate(self.content))

    def choice(self, known: Sequence[str]) -> str:
        if self.content not in known:
            raise self._expected(" or ".join(f'"{word}"' for word in known))
        return str(self.content)

    def like(self, default: OptionValue) -> Any:
        if isinstance(default, tuple):
            return tuple(item.like(1.0) for item in self.items())
        if isinstance(default, bool):
            if not isinstance(self.content, bool):
                raise self._expected("true or false")
        elif type(self.content) not in (int, type(default)) or not 0 <= self.content < math.inf:
            raise self._expected(f"a {'whole ' * isinstance(default, int)}number of 0 or more")
        return self.content

    def encoding(self) -> str:
        try:
            # Unlike a lookup, this also rejects codecs that are not for text, such as "zip".
            is_plain = len("aa".encode(self.content)) == 2 * len("a".encode(self.content))
        except (LookupError, TypeError, ValueError):
            raise self._expected('the name of an encoding, such as "shift_jis"') from None
        if not is_plain:
            raise self._expected('an encoding that adds no byte order mark, such as "utf-8" or "utf-16-le"')
        return str(self.content)

    def patterns(self) -> GitIgnoreSpec:
        if not all(isinstance(item.content, str) for item in self.items()):
            raise self._expected("a list of path patterns")
        try:
            # People write `./src` and, on Windows, `src\\old`; in a gitignore pattern both match nothing.
            return GitIgnoreSpec.from_lines(
                re.sub(r"^\./", "/", re.sub(r"\\(?=[\w*.]|$)", "/", each)) for each in self.content
            )
        except (ValueError, re.error) as error:
            raise self.error(f"bad path pattern: {error}") from error

    def _expected(self, what: str) -> ConfigError:
        name = next(key for key in reversed(self.path) if isinstance(key, str))
        return self.error(f"`{name}` must be {what}, not {self.content!r}")

    def error(self, problem: str) -> ConfigError:
        """tomllib keeps no positions, so this finds the shortest start of the file that holds the value."""
        line = 1
        for end in range(1, len(self.lines) + 1):
            try:
                content: Any = tomllib.loads("\n".join(self.lines[:end]))
                for key in self.path:
                    content = content[key]
                break
            except tomllib.TOMLDecodeError:
                continue
            except LookupError:
                line = end + 1
        return ConfigError(line, problem)
