"""Unnecessary Abstraction."""

from __future__ import annotations

from collections.abc import Iterator

from refactorscore.smells.classes import ClassView
from refactorscore.smells.file import FileView
from refactorscore.smells.finding import Finding
from refactorscore.smells.rule import OBJECT_ORIENTED, Example, Option, Options, Rule
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import Class
from refactorscore.text.plurals import counted


def _has_other_purpose(view: ClassView, definition: Class) -> bool:
    """A subtype, a marker, a trait, or a home for nested types."""
    is_marked = any(each.startswith("@") or each == "template" for each in definition.modifiers)
    declarations = {each.span for each in definition.fields}
    members = [each for each in definition.body.named_children if each.type != "access_specifier"]
    return bool(view.bases) or is_marked or len(members) > len(declarations)


def _check(view: ClassView, file: FileView, options: Options) -> Iterator[Finding]:
    definition, limit = view.definition, options["max-fields"]
    if definition is None or not view.is_ordinary_class or view.routines or len(view.fields) > limit:
        return
    if options["check-all"] or not _has_other_purpose(view, definition):
        yield Finding(
            RULE.id,
            view.name_span,
            f"`{view.name}` has no methods and only {counted(len(view.fields), 'field')} "
            f"(a method or over {counted(limit, 'field')} expected). "
            "Fold it into the class that uses it.",
        )


RULE = Rule(
    id="unnecessary-abstraction",
    title="Unnecessary Abstraction",
    what="""
        A class with no methods or constructors and hardly any fields. Subclasses, templates, annotated
        classes, classes that hold other types, and plain structs are left alone.
    """,
    why="It adds a name to learn and a hop to follow, and gives nothing in return.",
    example=Example(
        Language.JAVA,
        before="""
            class Title {
                String text;
            }

            class Book {
                Title title;
                void show() { print(title.text); }
            }
        """,
        after="""
            class Book {
                String title;
                void show() { print(title); }
            }
        """,
    ),
    settings=(
        Option("max-fields", 1, "A class without methods is reported if it has at most this many fields."),
        Option(
            "check-all", False, "Check subclasses, templates, annotated classes and holders of types too."
        ),
    ),
    languages=OBJECT_ORIENTED,
    in_tests=False,
    off_because="what it finds are tags, and classes that are read by reflection.",
    designite={"max-fields": 5, "check-all": True},
    check_class=_check,
)
