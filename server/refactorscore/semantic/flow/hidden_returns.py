"""What the `return` inside a checking macro, such as `CHECK(x)` or `RETURN_IF_ERROR(s)`, returns."""

from __future__ import annotations

import re

from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.macros import Macros
from refactorscore.symbols.declarations import MacroSymbol
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import arguments_of
from refactorscore.text.snapshot import Span

NOT_ZERO = "<not zero>"
"""An `int` that the macro has just tested."""
NOT_OK = "<not ok>"
"""A status that it has just tested."""

_RETURN = re.compile(r"\breturn\b([^;]*)")
_PLAIN = re.compile(r"[ (]*(-? ?\w+)[ )]*")
_LITERAL = re.compile(r'"(?:[^"\\]|\\.)*"')
_DEEPEST = 4


def hidden_values(body: AnalysedBody, span: Span) -> list[str] | None:
    """Each is a constant's text, `NOT_ZERO` or `NOT_OK`. None if one of them is not known."""
    values = []
    for offset in filter(span.touches, body.hazards.hidden_returns):
        name = body.function.node.descendant_for_byte_range(offset, offset + 1)
        if name is None or name.start_byte != offset or name.type != "identifier":
            return None
        call = name.parent if name.parent and name.parent.type == "call_expression" else None
        arguments = [body.parsed.text(each) for each in arguments_of(call)] if call else []
        values += _values(body.macros, text_of(name), arguments, 0)
    is_local = not {each.name for each in body.variables}.isdisjoint(each.lstrip("- ") for each in values)
    return None if "" in values or is_local else values


def _values(macros: Macros, name: str, arguments: list[str], depth: int) -> list[str]:
    """An empty text stands for a value that is not known."""
    values: list[str] = []
    for macro in macros.definitions(name):
        text = _LITERAL.sub('""', macro.body)
        values += (_value(macro, text, each, arguments) for each in _RETURN.finditer(text))
        for word in set(re.findall(r"\w+", text)) - {name}:
            if (inner := macros.effects(word)) and inner.returns:
                values += _values(macros, word, [], depth + 1) if depth < _DEEPEST else [""]
    return values


def _value(macro: MacroSymbol, text: str, returned: re.Match[str], arguments: list[str]) -> str:
    plain = _PLAIN.fullmatch(returned[1])
    if plain is None:
        return ""
    value, before = plain[1], text[: returned.start()]
    if value.lstrip("- ") in (macro.parameters or ()):
        given = dict(zip(macro.parameters or (), arguments, strict=False)).get(value, "")
        return argument[1] if (argument := _PLAIN.fullmatch(given)) else ""
    # The test stands right before the `return`, perhaps within a hint such as `unlikely(…)`.
    opening, name = r"\bif ?\((?: ?\w*(?i:unlikely|predict_false) ?\()? ?", re.escape(value)
    if re.search(rf"{opening}! ?{name}\.ok\(\)[ )]+\{{? ?$", before):
        return NOT_OK
    if re.search(rf"{opening}{name}(?: ?(?:!=|<|>) ?0)?[ )]+\{{? ?$", before):
        return NOT_ZERO if re.search(rf"(?<!long )(?<!unsigned )\bint {name}\b", before) else ""
    return "" if re.search(rf"\b{name} ?[=;]", before) else value
