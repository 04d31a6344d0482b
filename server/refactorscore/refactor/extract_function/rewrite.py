"""The text of the new function's body, and of the call that takes the code's place."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from refactorscore.refactor.extract_function.call_site import CallSite, arguments_of
from refactorscore.refactor.extract_function.exits import Exits
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.layout import FunctionLayout, end_with_comment
from refactorscore.refactor.extract_function.new_types import NewTypes
from refactorscore.refactor.extract_function.returns import Returns
from refactorscore.refactor.extract_function.spelled_types import variable_type
from refactorscore.refactor.layout.edits import edited_text, list_removals
from refactorscore.refactor.layout.style import indent_at, line_start, reindent_text, starts_line
from refactorscore.semantic.flow.accesses import enclosing
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.variables import Variable
from refactorscore.syntax.expressions import operator_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Edit, Span

_POSTFIX = ("call_expression", "field_expression", "subscript_expression", "update_expression")
_BRACED_VALUES = ("initializer_list", "array_initializer", "argument_list")


class Rewrite:
    """`moved` is the code together with the comments that go with it."""

    def __init__(self, body: AnalysedBody, interface: Interface, moved: Span, layout: FunctionLayout) -> None:
        self._body = body
        self._parsed = body.parsed
        self._interface = interface
        self._moved = moved
        self._layout = layout
        self._indent = indent_at(body.parsed, interface.span.start)

    def expression(self, callee: str) -> tuple[str, list[Edit]]:
        """The body's lines, and the edits to the old function."""
        layout, old = self._layout, self._indent
        start = line_start(self._parsed, self._moved.start)
        column = " " * len(self._parsed.text(Span(start, self._moved.start)))
        text = edited_text(self._parsed, self._moved, self._dereferences())
        continued = text.splitlines()[1:]
        if continued and all(line.startswith(column) for line in continued):
            text = reindent_text(text, self._body.language, column, layout.inner + " " * len("return "))
        else:
            text = reindent_text(text, self._body.language, old, layout.inner)
        call = layout.listed(
            column[len(old) :] + callee, arguments_of(self._body, self._interface), "", old
        ).lstrip()
        return f"{layout.inner}return {text};{layout.newline}", [Edit(self._moved, call)]

    def statements(self, callee: str, statements: Sequence[Node], exits: Exits) -> tuple[str, list[Edit]]:
        layout, interface = self._layout, self._interface
        types = NewTypes(self._body, interface, callee.partition("<")[0])
        returns = Returns(self._body, interface, exits, types, layout)
        call = CallSite(self._body, interface, exits, types, layout)
        changes = [*self._dereferences(), *returns.edits()]
        direct = self._direct_return(statements[-1])
        lines = [
            self._local(each.variable)
            for each in interface.locals
            if not (direct and each.variable is interface.result)
        ]
        lines += (f"(void){each.name};" for each in self._used_only_under_if())
        text = edited_text(self._parsed, self._moved, [*changes, *filter(None, [direct])])
        opens_paragraph = self._moved.start < interface.span.start or self._body.language is Language.C
        if lines and opens_paragraph and statements[0].type != "declaration":
            lines.append("")
        lines.append(reindent_text(text, self._body.language, self._indent, layout.inner))
        lines += [] if direct else returns.closing()
        edits = [Edit(self._moved, call.text(callee, statements[0])), *call.declarations, *self._removals()]
        return "".join((layout.inner + line if line else "") + layout.newline for line in lines), edits

    def _used_only_under_if(self) -> Iterator[Variable]:
        """In a build without those branches, the compiler would call them unused."""
        body, interface = self._body, self._interface
        for variable, _, _ in (*interface.locals, *interface.parameters) if body.hazards.conditionals else ():
            offsets = (
                each.offset for each in body.accesses_of[variable] if interface.span.touches(each.offset)
            )
            if variable is not interface.result and all(map(body.hazards.is_conditional, offsets)):
                yield variable

    def _dereferences(self) -> Iterator[Edit]:
        shared = {each.variable for each in self._interface.parameters if each.by_pointer}
        for access in self._body.accesses_in(self._interface.span):
            if access.variable in shared and access.node is not None:
                yield self._dereference(access.node, access.variable.name)

    def _dereference(self, node: Node, name: str) -> Edit:
        parent = self._body.sites.parent(node)
        if parent is not None and parent.type == "field_expression" and operator_of(parent) == ".":
            dot = parent.children[1]
            return Edit(
                Span(node.start_byte, dot.end_byte),
                self._parsed.text(Span(node.start_byte, dot.start_byte)) + "->",
            )
        if parent is not None and self._parsed.text(parent) == "&" + name:
            return Edit(span_of(parent), name)
        holder = self._body.sites.parent(parent) if parent and parent.type == "argument_list" else None
        needs_parentheses = (
            (parent is not None and parent.type in _POSTFIX and parent.children[0] == node)
            or self._parsed.code.endswith(b"/", 0, node.start_byte)
            or (holder is not None and self._body.macros.enclosing_call(node) is not None)
        )
        return Edit(span_of(node), f"(*{name})" if needs_parentheses else f"*{name}")

    def _direct_return(self, last: Node) -> Edit | None:
        """`x = value; return x;` becomes `return value;` where that is all there is to `x`."""
        result, span = self._interface.result, self._interface.span
        if result is None or (self._interface.exits and self._interface.exits.jumps):
            return None
        accesses = [each for each in self._body.accesses_in(span) if each.variable is result]
        value = None
        if (
            result.declaration == last
            and not accesses
            and len(last.children_by_field_name("declarator")) == 1
        ):
            value = result.value
        elif (
            len(accesses) == 1
            and accesses[0].kills
            and accesses[0].node
            and last.type == "expression_statement"
        ):
            assignment = enclosing(self._body.sites, accesses[0].node)[1]
            value = assignment.children[-1] if assignment and assignment == last.children[0] else None
        if value is None or value.type in _BRACED_VALUES:
            return None
        head = Span(last.start_byte, value.start_byte)
        hides_text = self._parsed.repairs_in(head) or any(map(head.overlaps, self._body.comments))
        return None if hides_text else Edit(head, "return ")

    def _declaration(self, variable: Variable) -> str:
        return self._layout.declare_variable(variable, variable_type(self._body, variable))

    def _local(self, variable: Variable) -> str:
        if variable not in self._interface.moved:
            return self._declaration(variable) + ";"
        value = f" = {self._parsed.text(variable.value)}" if variable.value else ""
        end = variable.declaration.end_byte
        is_first = (
            self._declarators(variable.declaration)[0].start_byte == self._own_declarator(variable).start_byte
        )
        comment = Span(
            end,
            end_with_comment(self._parsed, end)
            if is_first and self._is_emptied(variable.declaration)
            else end,
        )
        return f"{self._declaration(variable)}{value};{self._parsed.text(comment)}"

    def _declarators(self, declaration: Node) -> list[Node]:
        return declaration.children_by_field_name("declarator")

    def _own_declarator(self, variable: Variable) -> Node:
        name = span_of(variable.name_node)
        return next(each for each in self._declarators(variable.declaration) if span_of(each).contains(name))

    def _is_emptied(self, declaration: Node) -> bool:
        moved = [each for each in self._interface.moved if each.declaration == declaration]
        return len(moved) == len(self._declarators(declaration))

    def _removals(self) -> Iterator[Edit]:
        """Takes the declarations that move out of the old function."""
        moved: dict[Node, list[Node]] = defaultdict(list)
        for variable in self._interface.moved:
            moved[variable.declaration].append(self._own_declarator(variable))
        whole: list[Span] = []
        for declaration, gone in moved.items():
            if self._is_emptied(declaration):
                span = self._whole_lines(span_of(declaration))
                whole.append(
                    Span(whole.pop().start, span.end) if whole and whole[-1].end == span.start else span
                )
            else:
                yield from list_removals(self._declarators(declaration), gone)
        yield from (Edit(self._with_spare_blank_line(span), "") for span in whole)

    def _whole_lines(self, declaration: Span) -> Span:
        parsed, snapshot = self._parsed, self._parsed.snapshot
        end = end_with_comment(parsed, declaration.end)
        line = snapshot.line_of(end)
        rest = snapshot.data[end : snapshot.line_span(line).end]
        if rest.strip() or not starts_line(parsed, declaration.start):
            return Span(declaration.start, end + len(rest) - len(rest.lstrip()))
        return Span(line_start(parsed, declaration.start), snapshot.line_starts[line + 1])

    def _with_spare_blank_line(self, lines: Span) -> Span:
        snapshot = self._parsed.snapshot
        following = snapshot.line_of(lines.end)
        above = snapshot.text(snapshot.line_span(snapshot.line_of(lines.start) - 1)).strip()
        is_blank = (
            lines.end == snapshot.line_starts[following]
            and not snapshot.text(snapshot.line_span(following)).strip()
        )
        if is_blank and (not above or above.endswith("{")):
            return Span(lines.start, snapshot.line_starts[following + 1])
        return lines
