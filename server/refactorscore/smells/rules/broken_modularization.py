"""Broken Modularization."""

from __future__ import annotations

from collections.abc import Iterator

from refactorscore.smells.classes import ClassView
from refactorscore.smells.file import FileView
from refactorscore.smells.finding import Finding
from refactorscore.smells.rule import OBJECT_ORIENTED, Example, Option, Options, Rule
from refactorscore.syntax.languages import Language
from refactorscore.text.plurals import counted


def _check(view: ClassView, file: FileView, options: Options) -> Iterator[Finding]:
    if view.definition is None or not view.is_ordinary_class or view.routines:
        return
    is_marked = any(each.startswith("@") for each in view.definition.modifiers)
    count = len(view.fields) if options["check-all"] else 0 if is_marked else len(view.instance_fields)
    limit = options["max-fields"]
    if count > limit:
        yield Finding(
            RULE.id,
            view.name_span,
            f"`{view.name}` has {counted(count, 'field')} (limit {limit}) and no methods, so its logic lives "
            "elsewhere. Bring that logic here.",
            count,
        )


RULE = Rule(
    id="broken-modularization",
    title="Broken Modularization",
    what="""
        A class with many fields and no methods or constructors. Static fields do not count. Records, plain
        structs and annotated classes, whose methods may be generated, are left alone.
    """,
    why="The data and the code that works on it are in different places, and every change touches both.",
    example=Example(
        Language.JAVA,
        before="""
            class Loan {
                long principal, repaid, fees;
                double rate;
                int months;
            }
        """,
        after="""
            class Loan {
                private long principal, repaid, fees;
                private double rate;
                private int months;

                double owed() { return principal * (1 + rate * months) + fees - repaid; }
            }
        """,
    ),
    settings=(
        Option("max-fields", 4, "The most fields that a class without methods may have."),
        Option("check-all", False, "Count static fields, and check annotated classes too."),
    ),
    languages=OBJECT_ORIENTED,
    in_tests=False,
    off_because="it finds too little to judge it by, and such a class is usually meant as a record.",
    designite={"check-all": True},
    check_class=_check,
)
