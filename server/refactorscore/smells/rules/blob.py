"""Blob, fitted to reviewers' labels."""

from __future__ import annotations

from collections.abc import Iterator

from refactorscore.smells.body import count_lines, words_of
from refactorscore.smells.classes import ClassView, code_of
from refactorscore.smells.file import FileView
from refactorscore.smells.finding import Finding
from refactorscore.smells.fitted import MODELS, Features
from refactorscore.smells.roles import Role, roles_of, summarize
from refactorscore.smells.rule import OBJECT_ORIENTED, Example, Option, Options, Rule
from refactorscore.syntax.languages import Language
from refactorscore.text.plurals import counted

_MODEL = MODELS["blob"]


def features(view: ClassView, file: FileView) -> Features | None:
    """None for a class that the rule never reports."""
    if not view.name:
        return None
    code = code_of(view, file.parsed)
    behaviour = (each.function for each, role in roles_of(view, file) if role is Role.BEHAVIOUR)
    return {
        "lines": count_lines(code),
        "characters": len(code.translate(None, b" \t\r\n\f\v")),
        "vocabulary": len(set(words_of(code))),
        "behaviour": sum(file.fact(each, summarize).statements for each in behaviour if each),
    }


def _check(view: ClassView, file: FileView, options: Options) -> Iterator[Finding]:
    measured, limit = features(view, file), options["max-lines"]
    if measured and (value := _MODEL.weighted_lines(measured)) > limit:
        yield Finding(
            RULE.id,
            view.name_span,
            f"`{view.name}` has {counted(len(view.methods), 'method')} and "
            f"{counted(int(measured['lines']), 'line')} of code, {value:,} weighted by logic and vocabulary "
            f"(limit {limit}). Move one of its jobs out with Extract Class.",
            value,
        )


RULE = Rule(
    id="blob",
    title="Blob",
    what="""
        A class that professional reviewers would likely say does too much. Its size in weighted lines
        grows with the amount of its code, the number of different names in it, and the statements in
        methods other than accessors. The weights and the limit are fitted to reviewers' labels.

        C++ methods defined outside their class count to it. A file that holds only such methods is
        measured by itself, and reported at the first of them.
    """,
    why="Every change passes through it, and no part of it can be understood or reused alone.",
    example=Example(
        Language.JAVA,
        before="""
            class Shop {
                void add(Item item) { items.add(item); total += item.price(); }
                void pay(Card card) { gateway.open(); gateway.charge(card, total); gateway.close(); }
                void mail(String to) { smtp.connect(); smtp.send(to, receipt()); smtp.quit(); }
            }
        """,
        after="""
            class Cart {
                void add(Item item) { items.add(item); total += item.price(); }
            }

            class Till {
                void pay(Card card, int sum) { gateway.open(); gateway.charge(card, sum); gateway.close(); }
            }

            class Mailer {
                void mail(String to, String text) { smtp.connect(); smtp.send(to, text); smtp.quit(); }
            }
        """,
        options={"max-lines": 10},
    ),
    settings=(Option("max-lines", _MODEL.limit, "The most weighted lines that a class may have."),),
    languages=OBJECT_ORIENTED,
    check_class=_check,
)
