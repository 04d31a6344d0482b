"""Cyclic Hierarchy."""

from __future__ import annotations

import re
from collections.abc import Iterator

from refactorscore.smells.body import words_of
from refactorscore.smells.classes import ClassView, code_of
from refactorscore.smells.file import FileView
from refactorscore.smells.finding import Finding
from refactorscore.smells.rule import OBJECT_ORIENTED, Example, Option, Options, Rule
from refactorscore.symbols.index import simple_name
from refactorscore.syntax.languages import Language

_FRIEND = re.compile(rb"\bfriend\b[^;{]*;")


def _is_part_of(subtype: ClassView, view: ClassView) -> bool:
    inner, outer = subtype.source, view.source
    return bool(inner and outer and re.match(rf"{re.escape(outer.qualified_name)}[.:]", inner.qualified_name))


def _subtypes_used(view: ClassView, file: FileView) -> Iterator[str]:
    candidates = file.types.subtype_names(view.name)
    if not candidates or (view.source and "sealed" in view.source.modifiers):
        return
    words = set(words_of(_FRIEND.sub(b"", code_of(view, file.parsed))))
    for name in sorted(each for each in candidates if each.encode() in words and each != view.name):
        subtype = file.types.resolve(name)
        if (
            subtype
            and not _is_part_of(subtype, view)
            and any(each.source is view.source for each in file.types.ancestors(subtype))
        ):
            yield name


def _check(view: ClassView, file: FileView, options: Options) -> Iterator[Finding]:
    if used := list(_subtypes_used(view, file)):
        yield Finding(
            RULE.id,
            view.name_span,
            f"`{view.name}` depends on {len(used)} of its own subtypes (limit 0), such as `{used[0]}`. "
            "Move the code that needs them into the subtypes, or move their creation to a factory.",
            len(used),
        )
    elif options["check-namesakes"] and view.definition and _has_namesake(view, file):
        yield Finding(
            RULE.id,
            view.name_span,
            f"`{view.name}` has a supertype of the same name (limit 0). Rename one of the two.",
        )


def _has_namesake(view: ClassView, file: FileView) -> bool:
    lineage = (view, *file.types.ancestors(view))
    is_template = view.source is not None and "template" in view.source.modifiers
    return not is_template and any(simple_name(base) == view.name for each in lineage for base in each.bases)


RULE = Rule(
    id="cyclic-hierarchy",
    title="Cyclic Hierarchy",
    what="""
        A class or interface whose code names one of its own subtypes. Subtypes nested in it, sealed types
        and `friend` declarations are left alone.
    """,
    why="Neither type can be understood or changed alone, and a new subtype means editing the supertype.",
    example=Example(
        Language.JAVA,
        before="""
            class Shape {
                boolean isRound() { return this instanceof Circle; }
            }

            class Circle extends Shape {
            }
        """,
        after="""
            class Shape {
                boolean isRound() { return false; }
            }

            class Circle extends Shape {
                @Override boolean isRound() { return true; }
            }
        """,
    ),
    settings=(
        Option(
            "check-namesakes", False, "Also report a type that has the simple name of one of its supertypes."
        ),
    ),
    languages=OBJECT_ORIENTED,
    in_tests=False,
    off_because="most of what it finds are deliberate factory methods and closed families of types.",
    designite={"check-namesakes": True},
    check_class=_check,
)
