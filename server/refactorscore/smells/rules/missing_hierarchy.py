"""Missing Hierarchy."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from refactorscore.smells.body import Body
from refactorscore.smells.classes import ClassView
from refactorscore.smells.file import FileView
from refactorscore.smells.finding import Finding
from refactorscore.smells.rule import OBJECT_ORIENTED, Example, Option, Options, Rule
from refactorscore.smells.type_lookup import class_name_in
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import Function
from refactorscore.text.plurals import counted

_INSTANCEOF = re.compile(rb"\binstanceof\b")
_DYNAMIC_CAST = re.compile(rb"\bdynamic_(?:pointer_)?cast\s*<([^;(){}]*)>\s*\(([^;(){}]*)")


def _type_tests(body: Body) -> dict[str, set[str]]:
    """The types that each expression is tested for."""
    tests = defaultdict(set)
    if body.parsed.language is Language.JAVA:
        for keyword in _INSTANCEOF.finditer(body.own):
            test = body.node_at(keyword.start())
            subject, tested = test.child_by_field_name("left"), test.child_by_field_name("right")
            tests[text_of(subject)].add(class_name_in(text_of(tested)))
    else:
        for cast in _DYNAMIC_CAST.finditer(body.own):
            tested_type, value = (" ".join(each.decode(errors="replace").split()) for each in cast.groups())
            tests[value.lstrip("&*")].add(class_name_in(tested_type))
    return dict(tests)


def _project_types(names: set[str], view: ClassView | None, file: FileView) -> list[str]:
    lineage = [each.source for each in (view, *file.types.ancestors(view))] if view else []
    return sorted(
        name for name in names if (found := file.types.resolve(name)) and found.source not in lineage
    )


def _check_function(
    function: Function, view: ClassView | None, file: FileView, options: Options
) -> Iterator[Finding]:
    tests, limit = file.fact(function, _type_tests), options["max-types"]
    if tests and not options["same-value"]:
        tests = {"": set().union(*tests.values())}
    types = max(
        (_project_types(each, view, file) for each in tests.values() if len(each) > limit),
        key=len,
        default=[],
    )
    if len(types) > limit:
        yield Finding(
            RULE.id,
            function.name_span,
            f"`{function.name}` tests for {counted(len(types), 'type')} (limit {limit}), "
            f"such as `{types[0]}`. Let each type do its part in a method of its own.",
            len(types),
        )


def _check(file: FileView, options: Options) -> Iterator[Finding]:
    owners = {each.function: view for view in file.classes for each in view.routines}
    for function in file.parsed.functions:
        if not function.has_error:
            yield from _check_function(function, owners.get(function), file, options)


RULE = Rule(
    id="missing-hierarchy",
    title="Missing Hierarchy",
    what="""
        A function that tests one value for several of the project's own types, with `instanceof` or
        `dynamic_cast`. Its own class and that class's supertypes do not count.
    """,
    why="Each new type means extending every such chain, and the compiler does not point to them.",
    example=Example(
        Language.JAVA,
        before="""
            class Dog implements Pet {}
            class Cat implements Pet {}
            class Bird implements Pet {}

            class Vet {
                String sound(Pet pet) {
                    if (pet instanceof Dog) return "woof";
                    if (pet instanceof Cat) return "meow";
                    return pet instanceof Bird ? "tweet" : "";
                }
            }
        """,
        after="""
            class Dog implements Pet { public String sound() { return "woof"; } }
            class Cat implements Pet { public String sound() { return "meow"; } }
            class Bird implements Pet { public String sound() { return "tweet"; } }

            class Vet {
                String sound(Pet pet) { return pet.sound(); }
            }
        """,
    ),
    settings=(
        Option("max-types", 2, "The most types that a function may test for."),
        Option("same-value", True, "Count only the tests of one and the same value."),
    ),
    languages=OBJECT_ORIENTED,
    in_tests=False,
    off_because="most of what it finds tests for types that have no reason to share a supertype.",
    designite={"max-types": 1, "same-value": False},
    check_file=_check,
)
