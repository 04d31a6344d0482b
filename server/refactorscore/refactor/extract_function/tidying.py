"""Spares the new function the detours through variables that a person would not write."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tree_sitter import Node

from refactorscore.refactor.extract_function.exits import Exits
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.layout import FunctionLayout
from refactorscore.refactor.extract_function.movable_declarations import is_removable
from refactorscore.refactor.extract_function.results import Signal
from refactorscore.refactor.extract_function.spelled_types import variable_type
from refactorscore.refactor.layout.declarations import declaration_removals
from refactorscore.semantic.flow.accesses import VariableAccess
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.variables import Variable
from refactorscore.syntax.expressions import operator_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Edit, Span

_BRACED_VALUES = ("initializer_list", "array_initializer", "argument_list")
_DECLARES_IN_FOR = re.compile(rb"\bfor\s*\(\s*\w+[\s*]+\w+\s*=")


def mixes_declarations(body: AnalysedBody) -> bool:
    """Whether the function may declare a variable after a statement, which C89 does not allow."""
    return body.language is not Language.C or any(
        later.type == "declaration" and earlier.type.endswith("_statement")
        for run in body.flow.runs
        for earlier, later in pairwise(run)
    )


def _may_be_braced(body: AnalysedBody, value: Node) -> bool:
    """A macro such as `PTHREAD_MUTEX_INITIALIZER` may stand for braces, which only a declaration takes."""
    name = body.parsed.text(value.children[0] if value.type == "call_expression" else value)
    effects = body.macros.effects(name) if name.isidentifier() else None
    if effects is None:
        return name.isidentifier() and name.isupper() and "INIT" in name
    bodies = (each.body for word in (name, *effects.names) for each in body.macros.definitions(word))
    return any(each.startswith("{") for each in bodies)


class Tidying:
    def __init__(
        self,
        body: AnalysedBody,
        interface: Interface,
        exits: Exits,
        statements: Sequence[Node],
        layout: FunctionLayout,
    ) -> None:
        self._body = body
        self._interface = interface
        self._exits = exits
        self._statements = statements
        self._layout = layout
        self.edits: list[Edit] = []
        self.returning: set[Node] = set()
        """The jumps whose place a `return value;` has taken."""
        self.returns_at_end = False
        """Whether the last statements now return by themselves."""
        self.declared: set[Variable] = set()
        """The variables that need no declaration at the top."""
        self.declaring: set[Node] = set()
        """The statements that have become declarations."""
        self._folded: set[int] = set()
        span = interface.span
        has_branches = any(map(span.overlaps, body.hazards.conditionals))
        if not has_branches and not any(span.touches(each.offset) for each in body.flow.labels.values()):
            if interface.result and interface.results.signal in (Signal.NONE, Signal.VALUE):
                self._return_values(interface.result)
            self._declare_at_first_use()

    def _accesses(self, variable: Variable) -> list[VariableAccess]:
        span = self._interface.span
        return [
            each
            for each in self._body.accesses_of[variable]
            if span.start <= each.offset < span.end and each.offset not in self._folded
        ]

    def _value_given(self, statement: Node | None, variable: Variable) -> Node | None:
        """The value, if the statement is a plain `variable = value;` that means what initialising would."""
        body = self._body
        if statement is None or not self._interface.span.contains(span_of(statement)):
            return None
        change = statement.children[0] if statement.type == "expression_statement" else statement
        if operator_of(change) != "=" or body.scopes.variable_of(change.children[0]) is not variable:
            return None
        value, head = change.children[-1], Span(change.start_byte, change.children[-1].start_byte)
        if (
            value.type in _BRACED_VALUES
            or body.parsed.repairs_in(head)
            or any(map(head.overlaps, body.comments))
        ):
            return None
        if body.language is not Language.CPP or body.c.is_scalar(variable):
            return value
        type = body.types.of(value)
        return value if type and type.unqualified() == variable_type(body, variable) else None

    def _return_values(self, result: Variable) -> None:
        """`x = value; return x;` becomes `return value;`."""
        body, exits, last = self._body, self._exits, self._statements[-1]
        if self._returns_declaration(result, last):
            return
        is_code = self._interface.results.signal is Signal.VALUE
        jumps = exits.ways[0].jumps if is_code else exits.jumps
        before = {
            jump: setter
            for jump in jumps
            if (setter := jump.prev_named_sibling)
            and jump.parent
            and jump.parent.type in body.parsed.grammar.blocks | body.parsed.grammar.cases
            and self._value_given(setter, result)
            and not body.parsed.lexed.source[setter.end_byte : jump.start_byte].strip()
        }
        closes = exits.completes and not is_code
        tails = self._tails(last, result) if closes else []
        setters = [*before.values(), *tails]
        self._folded = {each.start_byte for each in setters}
        rest = self._accesses(result)
        is_returned = len(before) < len(jumps) or (closes and not tails)
        if not is_returned and not any(each.reads for each in rest) and not self._drop(result, rest):
            self._folded = set()
            return
        for setter in setters:
            self.edits.append(
                Edit(Span(setter.start_byte, setter.children[0].children[-1].start_byte), "return ")
            )
        self.edits += (Edit(Span(setter.end_byte, jump.end_byte), "") for jump, setter in before.items())
        self.returning, self.returns_at_end = set(before), bool(tails)

    def _returns_declaration(self, result: Variable, last: Node) -> bool:
        value, body = result.value, self._body
        if result.declaration != last or value is None or value.type in _BRACED_VALUES or self._exits.jumps:
            return False
        if _may_be_braced(body, value):
            return False
        head = Span(last.start_byte, value.start_byte)
        is_alone = len(last.children_by_field_name("declarator")) == 1 and not self._accesses(result)
        if is_alone and not body.parsed.repairs_in(head) and not any(map(head.overlaps, body.comments)):
            self.edits.append(Edit(head, "return "))
            self.returns_at_end = True
        return self.returns_at_end

    def _tails(self, statement: Node | None, result: Variable) -> list[Node]:
        """The assignments with which every path through the statement ends, or none."""
        if statement is None or self._value_given(statement, result):
            return [statement] if statement else []
        if statement.type in (*self._body.parsed.grammar.blocks, "else_clause") and statement.named_children:
            return self._tails(statement.named_children[-1], result)
        arms = ("consequence", "alternative") if statement.type == "if_statement" else ()
        tails = [self._tails(statement.child_by_field_name(each), result) for each in arms]
        return [each for arm in tails for each in arm] if all(tails) else []

    def _drop(self, result: Variable, rest: Sequence[VariableAccess]) -> bool:
        """Leaves out the result's declaration, if nothing else mentions it."""
        if rest or any(each.variable is result for each in self._interface.parameters):
            return False
        if result in self._interface.moved and self._has_comment(result):
            return False
        if result.name_node.start_byte < self._interface.span.start:
            self.declared.add(result)
            return True
        # The first statement has no line start of its own to give up.
        is_inner = result.declaration != self._statements[0] and is_removable(self._body, result)
        self.edits += declaration_removals(self._body.parsed, [result], [result]) if is_inner else ()
        return is_inner

    def _declare_at_first_use(self) -> None:
        """`T x; … x = value;` becomes `T x = value;`."""
        body, interface = self._body, self._interface
        names = {each.name for each in body.declared_in(interface.span)}
        pending = [
            (accesses, variable)
            for variable, _, _ in interface.locals
            if variable not in self.declared
            and variable.name not in names
            and not interface.keeps_value(variable)
            and not (variable in interface.moved and self._has_comment(variable))
            and (accesses := self._accesses(variable))
        ]
        for accesses, variable in sorted(pending, key=lambda each: each[0][0].offset):
            for setter in self._first_setter(variable, accesses):
                written = self._layout.declare_variable(variable, variable_type(body, variable).unqualified())
                self.edits.append(
                    Edit(Span(accesses[0].offset, accesses[0].offset + len(variable.name.encode())), written)
                )
                self.declared.add(variable)
                self.declaring.add(setter)

    def _has_comment(self, variable: Variable) -> bool:
        snapshot, end = self._body.parsed.snapshot, variable.declaration.end_byte
        return any(
            map(Span(end, snapshot.line_span(snapshot.line_of(end)).end).overlaps, self._body.comments)
        )

    def _first_setter(self, variable: Variable, accesses: Sequence[VariableAccess]) -> Iterator[Node]:
        """The statement or loop head that can declare the variable for all its uses."""
        body, results = self._body, self._interface.results
        change = accesses[0].node.parent if accesses[0].node else None
        holder = change.parent if change else None
        value = self._value_given(change, variable)
        if holder is None or value is None or any(span_of(value).touches(each.offset) for each in accesses):
            return
        is_result = variable is results.variable or any(each.variable is variable for each in results.members)
        if holder.type == "for_statement":
            is_only = holder.children[2] == change and holder.children[3].type == ";"
            allows = body.language is not Language.C or _DECLARES_IN_FOR.search(body.parsed.code)
            if is_only and allows and not is_result and accesses[-1].offset < holder.end_byte:
                yield holder
            return
        block = holder.parent
        if holder.type != "expression_statement" or block is None:
            return
        is_top = holder in self._statements
        is_enclosed = block.type in body.parsed.grammar.blocks and accesses[-1].offset < block.end_byte
        if not is_top and (
            is_result
            or not is_enclosed
            or any(
                block.start_byte < to < block.end_byte and at < block.start_byte
                for at, to in body.flow.landings
            )
        ):
            return
        earlier = [
            each
            for each in (self._statements if is_top else block.named_children)
            if each.end_byte <= holder.start_byte
        ]
        if mixes_declarations(body) or (
            is_top and all(each in self.declaring or each.type == "declaration" for each in earlier)
        ):
            yield holder
