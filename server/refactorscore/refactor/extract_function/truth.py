"""How a file spells true and false."""

from __future__ import annotations

from typing import NamedTuple

from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.macros import is_in_force
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.languages import Language
from refactorscore.syntax.tokens import is_spelled, spellings
from refactorscore.text.snapshot import Span


class Truth(NamedTuple):
    type: Type
    true: str
    false: str

    def of(self, value: bool) -> str:
        return self.true if value else self.false


_OWN = {
    Language.C: Truth(Type("int"), "1", "0"),
    Language.CPP: Truth(Type("bool"), "true", "false"),
    Language.JAVA: Truth(Type("boolean", is_java=True), "true", "false"),
}
_FROM_HEADERS = (
    _OWN[Language.CPP],
    *(Truth(Type(name), "TRUE", "FALSE") for name in ("gboolean", "bool", "BOOL")),
)


def truth_of(body: AnalysedBody) -> Truth:
    """C gets a type from a header only where the file has used it by now, in every build."""
    code, so_far = body.parsed.code, Span(0, body.function.span.end)
    start = body.function.span.start

    def is_available(word: str) -> bool:
        return any(
            is_in_force(body.parsed, each.start, start) and not body.hazards.is_conditional(each.start)
            for each in spellings(word, code, so_far)[:3]
        )

    for truth in _FROM_HEADERS if body.language is Language.C else ():
        has_values = is_spelled(truth.true, code, so_far) or is_spelled(truth.false, code, so_far)
        if has_values and is_available(truth.type.base):
            return truth
    return _OWN[body.language]
