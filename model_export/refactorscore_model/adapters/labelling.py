"""Writes records in the paper's forms, with the smells that this project's rules find."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from inspect import cleandoc
from typing import Any

from refactorscore.llm import prompts
from refactorscore.llm.advice import Refactoring
from refactorscore.llm.subject import Subject
from refactorscore.smells.detect import find_smells
from refactorscore.smells.finding import Finding
from refactorscore.smells.registry import PRESETS, RULES
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Class, Function
from refactorscore_model.adapters.records import Label, Record

_NOT_IN_THE_PAPER = ("deep-nesting", "duplicated-code")
PAPER_SMELLS = [rule for rule in RULES if rule not in _NOT_IN_THE_PAPER]
# Most of the paper's labels came from Designite.
_OPTIONS = {rule: {**RULES[rule].options, **PRESETS["designite"].get(rule, {})} for rule in PAPER_SMELLS}

_Smells = dict[Function | Class, dict[str, str]]
"""For each declaration, its smells with their reasons."""


@lru_cache(maxsize=2)
def _findings(parsed: ParsedFile) -> list[Finding]:
    return find_smells(parsed, _OPTIONS, index=None, is_test=False)


def _smells(subject: Subject) -> _Smells:
    smells: _Smells = {unit: {} for unit in (subject.unit, *subject.units) if unit.name}
    for finding in _findings(subject.parsed):
        unit = subject.parsed.function_at(finding.span.start) or subject.parsed.class_at(finding.span.start)
        if unit in smells and subject.span.contains(finding.span):
            reason = finding.message.partition(". ")[0].rstrip(".")
            smells[unit].setdefault(finding.rule, reason[:1].lower() + reason[1:])
    return smells


def _labels(smells: _Smells) -> list[Label]:
    return [Label(unit.name, smell, True, "rules") for unit, own in smells.items() for smell in own]


def detection_record(subject: Subject, ratings: Mapping[str, bool], **origin: Any) -> Record:
    """`ratings` are people's, of the subject itself. They overrule the rules."""
    smells, unit = _smells(subject), subject.unit
    reasons = {smell: smells[unit].pop(smell, _definition(smell)) for smell in ratings}
    labels = _labels(smells) + [
        Label(unit.name, smell, present, "people") for smell, present in ratings.items()
    ]
    smells[unit] |= {smell: reasons[smell] for smell, present in ratings.items() if present}
    answer = "\n".join(_review(smells, unit))
    return Record(
        "detection",
        language=subject.parsed.language,
        code=subject.code,
        answer=answer,
        declaration=unit.name,
        labels=labels,
        **origin,
    )


def _review(smells: _Smells, subject: Function | Class) -> Iterator[str]:
    for unit, own in smells.items():
        if own or unit is subject:
            yield f"In {'Class' if isinstance(unit, Class) else 'Method'} level of {unit.name}:"
            reasons = (
                f"{number}:{RULES[smell].title} because {why}"
                for number, (smell, why) in enumerate(own.items(), 1)
            )
            yield from reasons if own else ["0:clean"]
    if named := dict.fromkeys(smell for own in smells.values() for smell in own):
        yield prompts.DEFINITIONS_HEADING
        yield from (f"{RULES[smell].title}: {_definition(smell)}." for smell in named)


def _definition(smell: str) -> str:
    sentence = " ".join(cleandoc(RULES[smell].what).split()).partition(". ")[0].rstrip(".")
    return sentence[:1].lower() + sentence[1:]


def refactoring_record(
    subject: Subject, refactoring: Refactoring, after: Iterable[Subject], **origin: Any
) -> Record:
    language, answer = subject.parsed.language, f"{prompts.CHOICE_LEAD} {refactoring}"
    code = "\n\n".join(each.code for each in after)
    answer += f" and there is the code after refactoring:\n{prompts.fenced(code, language)}" if code else "."
    return Record(
        "refactoring",
        language=language,
        code=subject.code,
        answer=answer,
        declaration=subject.unit.name,
        labels=_labels(_smells(subject)),
        **origin,
    )
