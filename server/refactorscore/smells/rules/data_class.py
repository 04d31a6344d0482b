"""Data Class, fitted to reviewers' labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from refactorscore.smells.body import words_of
from refactorscore.smells.classes import ClassView, code_of
from refactorscore.smells.file import FileView
from refactorscore.smells.finding import Finding
from refactorscore.smells.fitted import MODELS, Features
from refactorscore.smells.roles import Role, roles_of
from refactorscore.smells.rule import OBJECT_ORIENTED, Example, Option, Options, Rule
from refactorscore.syntax.languages import Language
from refactorscore.text.plurals import counted

_MODEL = MODELS["data-class"]
_MOST_BEHAVIOUR_PER_ACCESSOR = 2


def features(view: ClassView, file: FileView) -> Features | None:
    """None for a class that the rule never reports."""
    if not (view.definition and view.is_ordinary_class and view.instance_fields) or view.is_builder:
        return None
    roles = Counter(role for _, role in roles_of(view, file))
    exposing = roles[Role.ACCESSOR] + roles[Role.NEAR_ACCESSOR]
    if roles[Role.BEHAVIOUR] > _MOST_BEHAVIOUR_PER_ACCESSOR * exposing:
        return None
    return {
        "exposing": exposing,
        "accessor_share": exposing / max(1, exposing + roles[Role.BEHAVIOUR]),
        "accessors": roles[Role.ACCESSOR],
        "fields": len(view.instance_fields),
        "vocabulary": len(set(words_of(code_of(view, file.parsed)))),
    }


def _check(view: ClassView, file: FileView, options: Options) -> Iterator[Finding]:
    measured, limit = features(view, file), options["max-score"]
    if measured and (score := _MODEL.score(measured)) > limit:
        remedy = "a record" if file.parsed.language is Language.JAVA else "a plain struct"
        yield Finding(
            RULE.id,
            view.name_span,
            f"`{view.name}` mostly holds data: {counted(len(view.instance_fields), 'field')}, and "
            f"{counted(int(measured['exposing']), 'accessor')} among {counted(len(view.methods), 'method')}, "
            f"for a score of {score} (limit {limit}). "
            f"Bring the code that uses the data here, or make it {remedy}.",
            score,
        )


RULE = Rule(
    id="data-class",
    title="Data Class",
    what="""
        A class that holds data and does little with it. Its score is the chance, in percent, that
        professional reviewers would say so: it rises with the number and share of accessors and with the
        number of fields, and falls with the number of different names in the class. The weights and the
        limit are fitted to reviewers' labels. Records, enums, interfaces, builders and structs without
        hidden fields are never reported, nor is a class with more than two other methods per accessor.
    """,
    why="The logic that belongs to the data is spread over its users, where it gets repeated.",
    example=Example(
        Language.JAVA,
        before="""
            class Range {
                private int low;
                private int high;

                int getLow() { return low; }
                void setLow(int low) { this.low = low; }
                int getHigh() { return high; }
                void setHigh(int high) { this.high = high; }
            }
        """,
        after="""
            class Range {
                private int low;
                private int high;

                boolean contains(int value) { return low <= value && value <= high; }
                void widen(int margin) { low -= margin; high += margin; }
            }
        """,
    ),
    settings=(Option("max-score", _MODEL.limit, "The highest score allowed, from 0 to 100."),),
    languages=OBJECT_ORIENTED,
    in_tests=False,
    check_class=_check,
)
