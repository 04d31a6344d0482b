"""Deficient Encapsulation."""

from __future__ import annotations

from collections.abc import Iterator

from refactorscore.smells.classes import ClassView, is_read_only
from refactorscore.smells.file import FileView
from refactorscore.smells.finding import Finding, Related
from refactorscore.smells.rule import OBJECT_ORIENTED, Example, Option, Options, Rule
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import Access, Class, ClassKind
from refactorscore.text.plurals import counted


def _is_internal(definition: Class, file: FileView) -> bool:
    """Nested in another class or a function, and not declared public."""
    start = definition.span.start
    is_nested = any(each.span.start < start < each.span.end for each in file.parsed.classes)
    return "public" not in definition.modifiers and (is_nested or file.parsed.function_at(start) is not None)


def _check(view: ClassView, file: FileView, options: Options) -> Iterator[Finding]:
    definition = view.definition
    if definition is None or view.kind not in (ClassKind.CLASS, ClassKind.ENUM):
        return
    exposed = [each for each in definition.fields if each.access is Access.PUBLIC]
    if not options["check-all"]:
        # Frameworks fill annotated fields, and a class without methods has no invariant to guard.
        exposed = [
            each
            for each in exposed
            if view.methods
            and not is_read_only(each)
            and not any(word.startswith("@") for word in each.modifiers)
        ]
    limit = options["max-public-fields"]
    if len(exposed) > limit and not _is_internal(definition, file):
        yield Finding(
            RULE.id,
            view.name_span,
            f"`{view.name}` has {counted(len(exposed), 'public field')} (limit {limit}), "
            f"starting with `{exposed[0].name}`. Make its state private, behind methods.",
            len(exposed),
            tuple(Related(each.name_span, f"`{each.name}` is public") for each in exposed),
        )


RULE = Rule(
    id="deficient-encapsulation",
    title="Deficient Encapsulation",
    what="""
        A class with methods that also lets anyone change its fields. Constants, read-only fields, annotated
        fields, structs, and nested classes that are not declared public are left alone.
    """,
    why="The class cannot keep its fields consistent, nor change how it stores them.",
    example=Example(
        Language.CPP,
        before="""
            class Account {
            public:
                long balance;
                void withdraw(long amount) { if (amount <= balance) balance -= amount; }
            };
        """,
        after="""
            class Account {
            public:
                void withdraw(long amount) { if (amount <= balance) balance -= amount; }
            private:
                long balance;
            };
        """,
    ),
    settings=(
        Option("max-public-fields", 0, "The most public fields allowed."),
        Option(
            "check-all", False, "Count read-only and annotated fields, and check classes without methods."
        ),
    ),
    languages=OBJECT_ORIENTED,
    in_tests=False,
    off_because="half of what it finds are small helpers and data holders that are open on purpose.",
    designite={"check-all": True},
    check_class=_check,
)
