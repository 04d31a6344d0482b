"""Rebellious Hierarchy."""

from __future__ import annotations

import re
from collections.abc import Iterator

from refactorscore.smells.body import Body
from refactorscore.smells.classes import ClassView, MethodView, is_override
from refactorscore.smells.file import FileView
from refactorscore.smells.finding import Finding
from refactorscore.smells.rule import OBJECT_ORIENTED, Example, Option, Options, Rule
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import Access

_ONLY_THROWS = re.compile(rb"\{\s*throw\b([^;{}]*);\s*\}")
_UNSUPPORTED = re.compile(rb"unsupported|not_?supported|not_?implemented|unimplemented|logic_error", re.I)


def _refusal(body: Body) -> tuple[str, bool] | None:
    """How the body refuses to work, and whether it says that the operation is unsupported."""
    if not body.own.strip(b"{} \t\r\n\f") and not body.parsed.repairs_in(body.function.span):
        return "does nothing", False
    throw = _ONLY_THROWS.fullmatch(body.own)
    return ("only throws", bool(_UNSUPPORTED.search(throw[1]))) if throw else None


def _overridden_in(method: MethodView, view: ClassView, file: FileView) -> ClassView | None:
    for ancestor in file.types.ancestors(view):
        for inherited in ancestor.methods:
            if inherited.name == method.name and _overrides(method, inherited, file.parsed.language):
                return ancestor
    return None


def _overrides(method: MethodView, inherited: MethodView, language: Language) -> bool:
    if is_override(method.modifiers):
        # With type parameters, the types may be spelled differently.
        return len(inherited.parameter_types) == len(method.parameter_types)
    if language is Language.JAVA:
        is_virtual = inherited.access is not Access.PRIVATE and "static" not in inherited.modifiers
    else:
        is_virtual = "virtual" in inherited.modifiers or is_override(inherited.modifiers)
    return is_virtual and inherited.parameter_types == method.parameter_types


def _check(view: ClassView, file: FileView, options: Options) -> Iterator[Finding]:
    for method in view.methods if view.bases else ():
        if method.function and (refusal := file.fact(method.function, _refusal)):
            how, is_unsupported = refusal
            if (is_unsupported or options["check-all"]) and (parent := _overridden_in(method, view, file)):
                yield Finding(
                    RULE.id,
                    method.function.name_span,
                    f"`{method.name}` {how}, where `{parent.name}` promises that it works "
                    f"(limit: 0 refused methods). Split `{parent.name}` into smaller interfaces, "
                    "or hold one in a field instead of inheriting from it.",
                )


RULE = Rule(
    id="rebellious-hierarchy",
    title="Rebellious Hierarchy",
    what="""
        A method that overrides one of the project's own supertypes only to throw an exception that says
        "unsupported" or "not implemented". A library's supertype cannot be changed, so it is left alone.
    """,
    why="The subtype cannot stand in for its supertype, and callers find out at run time.",
    example=Example(
        Language.JAVA,
        before="""
            interface Store {
                String read();
                void write(String text);
            }

            class Archive implements Store {
                public String read() { return load(); }
                public void write(String text) { throw new UnsupportedOperationException(); }
            }
        """,
        after="""
            interface Source {
                String read();
            }

            interface Store extends Source {
                void write(String text);
            }

            class Archive implements Source {
                public String read() { return load(); }
            }
        """,
    ),
    settings=(
        Option("check-all", False, "Also report overrides that are empty, or that throw anything else."),
    ),
    languages=OBJECT_ORIENTED,
    in_tests=False,
    off_because="half of what it finds are null objects and operations documented as optional.",
    designite={"check-all": True},
    check_class=_check,
)
