"""Long Identifier."""

from __future__ import annotations

from collections.abc import Iterator

from refactorscore.smells.body import Body
from refactorscore.smells.classes import ClassView, is_read_only
from refactorscore.smells.file import FileView
from refactorscore.smells.finding import Finding
from refactorscore.smells.rule import Example, Option, Options, Rule
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span


def _finding(name: str, span: Span, limit: int) -> Finding:
    return Finding(
        RULE.id,
        span,
        f"`{name}` is {len(name)} characters long (limit {limit}). "
        "Rename it, leaving out what its type and its context already say.",
        len(name),
    )


def _check_variables(body: Body, options: Options) -> Iterator[Finding]:
    limit = options["max-length"]
    for parameter in body.function.signature.parameters:
        if len(parameter.name) > limit:
            yield _finding(parameter.name, parameter.shifted(body.function.node.start_byte).name_span, limit)
    for word in {each for each in body.tokens if len(each) > limit}:
        name = word.decode(errors="replace")
        if (
            len(name) > limit
            and (options["check-constants"] or not name.isupper())
            and (declared := body.declaration_of(word))
        ):
            yield _finding(name, span_of(declared[0]), limit)


def _check_fields(view: ClassView, file: FileView, options: Options) -> Iterator[Finding]:
    limit = options["max-length"]
    for field in view.definition.fields if view.definition else ():
        is_constant = "static" in field.modifiers and is_read_only(field)
        if len(field.name) > limit and (options["check-constants"] or not is_constant):
            yield _finding(field.name, field.name_span, limit)


RULE = Rule(
    id="long-identifier",
    title="Long Identifier",
    what="""
        A parameter, local variable or field with a very long name. Names of functions are not checked, and
        neither are constants, which often spell out an outside name.
    """,
    why="Long names that differ in one word look alike, and they push the logic off the line.",
    example=Example(
        Language.JAVA,
        before="""
            class Mailer {
                void remind(List<Customer> listOfCustomersWhoHaveNotPaidTheirInvoices) {
                    listOfCustomersWhoHaveNotPaidTheirInvoices.forEach(this::send);
                }
            }
        """,
        after="""
            class Mailer {
                void remind(List<Customer> debtors) {
                    debtors.forEach(this::send);
                }
            }
        """,
    ),
    settings=(
        Option("max-length", 40, "The most characters that a name may have."),
        Option("check-constants", False, "Report constants too."),
    ),
    off_because="most of the names that it finds are long because they are precise.",
    designite={"max-length": 29, "check-constants": True},
    check_function=_check_variables,
    check_class=_check_fields,
)
