"""The `return` statements of the new function."""

from __future__ import annotations

from collections.abc import Container, Iterator

from tree_sitter import Node

from refactorscore.refactor.extract_function.exits import Ending, Exits, Way, returns_value
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.layout import FunctionLayout
from refactorscore.refactor.extract_function.marks import null_of
from refactorscore.refactor.extract_function.new_types import NewTypes
from refactorscore.refactor.extract_function.results import Signal, Slot
from refactorscore.refactor.extract_function.spelled_types import result_type
from refactorscore.refactor.extract_function.truth import truth_of
from refactorscore.refactor.layout.style import file_style, indent_at, starts_line
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Edit, Span

_VALUE = "\0"
"""Stands for the operand of the old `return`, which stays where it is."""
_NARROW = ("byte", "short", "char")
_LOOSE = (
    "binary_expression",
    "ternary_expression",
    "assignment_expression",
    "instanceof_expression",
    "switch_expression",
)


def zero_of(body: AnalysedBody, type: Type) -> str:
    """A value for a variable that will not be read. Empty for a class, whose constructor gives it one."""
    meaning = body.types.resolved(type)
    if type.is_java and type.base in _NARROW and not type.layers:
        return f"({type}) 0"
    if meaning.is_arithmetic:
        return "false" if meaning.base in ("bool", "boolean") and body.language.traits.has_bool else "0"
    if meaning.is_pointer or type.is_java:
        return null_of(body)
    if body.language is Language.C:
        is_number = body.types.is_scalar(type) or _is_number_macro(body, meaning.base)
        return "0" if is_number else "{0}"
    return f"{type.base.removeprefix('enum ')}()" if body.types.is_scalar(type) else ""


def _is_number_macro(body: AnalysedBody, name: str) -> bool:
    definitions = body.macros.definitions(name)
    return bool(definitions) and all(Type(each.body.strip()).is_arithmetic for each in definitions)


class Returns:
    def __init__(
        self, body: AnalysedBody, interface: Interface, exits: Exits, types: NewTypes, layout: FunctionLayout
    ) -> None:
        self._body = body
        self._results = interface.results
        self._exits = exits
        self._types = types
        self._layout = layout

    def closing(self) -> list[str]:
        """The last statements of the new function."""
        if not self._exits.completes:
            return []
        if self._exits.ending is Ending.RETURNS:
            return [self._exits.final_return] if self._exits.final_return else []
        stores = [self._store(each, each.variable.name) for each in self._results.outs if each.variable]
        return [*stores, *(each for each in self._statements(None) if each != "return;")]

    def edits(self, done: Container[Node]) -> Iterator[Edit]:
        """Turns each jump out of the code into a `return`, unless it is among those `done`."""
        if final := self._exits.final_return:
            yield from (Edit(span_of(each), final) for each in self._exits.jumps if not returns_value(each))
        ways = {jump: way for way in self._exits.ways for jump in way.jumps}
        for jump in self._exits.jumps if self._exits.ending is not Ending.RETURNS else ():
            if jump in done:
                continue
            way = ways.get(jump)
            statements = self._statements(way)
            if way is None or not way.has_value:
                yield Edit(span_of(jump), statements[0])
                continue
            value = jump.named_children[0]
            start, text = self._laid_out(jump, statements)
            before, _, after = text.replace(_VALUE, self._converted(value)).partition(_VALUE)
            yield Edit(Span(start, value.start_byte), before)
            yield Edit(Span(value.end_byte, jump.end_byte), after)

    def _laid_out(self, jump: Node, statements: list[str]) -> tuple[int, str]:
        """Where the replacement starts, and its text. Two statements may need braces."""
        parsed, layout, start = self._body.parsed, self._layout, jump.start_byte
        holder = jump.parent
        if len(statements) == 1 or holder is None:
            return start, statements[0]
        if holder.type in parsed.grammar.blocks | parsed.grammar.cases:
            gap = layout.newline + indent_at(parsed, start) if starts_line(parsed, start) else " "
            return start, gap.join(statements)
        previous = len(parsed.lexed.source[:start].rstrip())
        if previous != len(parsed.code[:start].rstrip()):
            # A comment stands before the jump, so the brace cannot follow the condition.
            return start, layout.block("", statements, indent_at(parsed, start))
        indent = indent_at(parsed, holder.start_byte)
        opening = layout.newline + indent if file_style(parsed).block_brace_on_own_line else " "
        return previous, opening + layout.block("", statements, indent)

    def _converted(self, value: Node) -> str:
        """Java converts a returned number in ways that it does not when it boxes or passes one."""
        if self._body.language is not Language.JAVA:
            return f"({_VALUE})" if value.type == "comma_expression" else _VALUE
        type = result_type(self._body)
        needs_cast = type.base in _NARROW if self._results.members else type.is_arithmetic
        if not needs_cast or type.layers or self._body.types.of(value) == type:
            return _VALUE
        return f"({type}) ({_VALUE})" if value.type in _LOOSE else f"({type}) {_VALUE}"

    def _store(self, out: Slot, value: str) -> str:
        return f"{'' if self._body.language.traits.has_references else '*'}{out.name} = {value};"

    def _statements(self, way: Way | None) -> list[str]:
        """`way` is None on the way to the next statement."""
        has_value = way is not None and way.has_value
        stores = [self._store(each, _VALUE) for each in self._results.outs if has_value and not each.variable]
        value = self._returned(way)
        if value and _VALUE not in value and self._brackets_values():
            value = f"({value})"
        return [*stores, f"return {value}".rstrip() + ";"]

    def _brackets_values(self) -> bool:
        """BSD code writes `return (0);`."""
        code = self._body.parsed.code
        return self._body.language is Language.C and 2 * code.count(b"return (") > code.count(b"return ") > 3

    def _returned(self, way: Way | None) -> str:
        results = self._results
        if results.signal is Signal.VALUE and way is None:
            return results.mark
        if results.signal is Signal.NULL and way is not None:
            return "null"
        if results.members:
            values = [
                *filter(None, [self._signal(way)]),
                *(self._member(each, way) for each in results.members),
            ]
            listed = ", ".join(values)
            return (
                f"new {self._types.record}({listed})"
                if self._body.language is Language.JAVA
                else f"{{{listed}}}"
            )
        if results.variable:
            return results.variable.name
        return _VALUE if results.signal is Signal.VALUE else self._signal(way)

    def _signal(self, way: Way | None) -> str:
        if self._results.jump_value:
            return self._results.jump_value if way else self._results.mark
        if self._results.signal is Signal.FLAG:
            return truth_of(self._body).of(way is None)
        return self._types.enumerator(way) if self._results.signal is Signal.OUTCOME else ""

    def _member(self, member: Slot, way: Way | None) -> str:
        if member.variable is None:
            return _VALUE if way and way.has_value else zero_of(self._body, member.type)
        live = way.live if way else self._exits.live_on_completion
        return member.name if self._body.bit[member.variable] & live else zero_of(self._body, member.type)
