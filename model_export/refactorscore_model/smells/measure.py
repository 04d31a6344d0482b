"""Measures each labelled sample with the feature code of the shipped rule."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from refactorscore.smells.file import FileView
from refactorscore.smells.fitted import Features
from refactorscore.smells.registry import RULES
from refactorscore.smells.roles import Role, roles_of
from refactorscore.smells.rules import blob, data_class, feature_envy, long_method
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParseLimitError, parse
from refactorscore.syntax.units import Class, Function
from refactorscore_model.smells.samples import Sample

_Unit = TypeVar("_Unit", Class, Function)


class Measured(NamedTuple):
    project: str
    positive: bool
    whole_file: bool
    features: Features | None
    """None where the rule is silent whatever its limit: exempt code, or code that did not parse."""
    baseline: bool
    """The verdict of the one-line rule in `BASELINES`."""
    is_major: bool = False


BASELINES = {
    "long-method": "25 or more lines",
    "blob": "250 or more lines",
    "data-class": "over half of the methods are accessors",
    "feature-envy": "25 or more lines",
}


def measure(samples: Iterable[Sample]) -> dict[str, list[Measured]]:
    """By rule."""
    by_file = defaultdict(list)
    for sample in samples:
        by_file[sample.snapshot].append(sample)
    measured = defaultdict(list)
    for snapshot, group in by_file.items():
        try:
            file = FileView(parse(snapshot, Language.JAVA))
        except ParseLimitError:
            file = None
        for sample in group:
            read = _measure_class if sample.rule in ("blob", "data-class") else _measure_method
            features, baseline = read(sample, file) if file else (None, False)
            if sample.in_test and not RULES[sample.rule].in_tests:
                features = None
            measured[sample.rule].append(
                Measured(
                    sample.project, sample.positive, sample.whole_file, features, baseline, sample.is_major
                )
            )
    return measured


def rated_unit(sample: Sample, units: Iterable[_Unit]) -> _Unit | None:
    named = (each for each in units if each.name == sample.name)
    return min(
        named, key=lambda each: abs(sample.snapshot.line_of(each.span.start) - sample.line), default=None
    )


def _length(sample: Sample, unit: Class | Function) -> int:
    return sample.snapshot.last_line_of(unit.span) - sample.snapshot.line_of(unit.span.start) + 1


def _measure_class(sample: Sample, file: FileView) -> tuple[Features | None, bool]:
    rated = rated_unit(sample, file.parsed.classes)
    if rated is None or rated.has_error:
        return None, False
    view = next(each for each in file.classes if each.definition is rated)
    if sample.rule == "blob":
        return blob.features(view, file), _length(sample, rated) >= 250
    accessors = sum(role is Role.ACCESSOR for _, role in roles_of(view, file))
    return data_class.features(view, file), 2 * accessors > len(view.methods)


def _measure_method(sample: Sample, file: FileView) -> tuple[Features | None, bool]:
    rated = rated_unit(sample, file.parsed.functions)
    if rated is None or rated.has_error:
        return None, False
    is_long = _length(sample, rated) >= 25
    if sample.rule == "long-method":
        return file.fact(rated, long_method.features), is_long
    view = next((each for each in file.classes if any(m.function is rated for m in each.routines)), None)
    return feature_envy.features(rated, view, file) if view else None, is_long
