"""The text of the new function's body, and of the call that takes the code's place."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from tree_sitter import Node

from refactorscore.refactor.extract_function.aliases import unused_aliases
from refactorscore.refactor.extract_function.call_site import CallSite, arguments_of
from refactorscore.refactor.extract_function.exits import Exits
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.layout import FunctionLayout, end_with_comment
from refactorscore.refactor.extract_function.new_types import NewTypes
from refactorscore.refactor.extract_function.returns import Returns
from refactorscore.refactor.extract_function.spelled_types import variable_type
from refactorscore.refactor.extract_function.tidying import Tidying
from refactorscore.refactor.layout.declarations import declaration_removals
from refactorscore.refactor.layout.edits import edited_text
from refactorscore.refactor.layout.style import indent_at, line_start, reindent_text
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.variables import Variable
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import operator_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Edit, Span

_POSTFIX = ("call_expression", "field_expression", "subscript_expression", "update_expression")
_PLAIN_DECLARATION = re.compile(r"([\w ]+ )(\w+);")


def _is_always_bracketed(parameter: str, body: str) -> bool:
    """A parameter that is passed on in a list may reach another macro, so only `(x)` by itself counts."""
    return not re.search(rf"\b{parameter}\b", re.sub(rf"(?<![\w\s])\s*\(\s*{parameter}\s*\)", "", body))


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
        text = edited_text(self._parsed, self._moved, self._substitutions())
        continued = text.splitlines()[1:]
        if continued and all(line.startswith(column) for line in continued):
            text = reindent_text(text, self._body.language, column, layout.inner + " " * len("return "))
        else:
            text = reindent_text(text, self._body.language, old, layout.inner)
        call = layout.listed(
            column[len(old) :] + callee, arguments_of(self._body, self._interface), "", old
        ).lstrip()
        lines = "".join(
            layout.inner + each + layout.newline
            for each in (*self._aliases(), *self._voids(), f"return {text};")
        )
        return lines, [Edit(self._moved, call), *self._removals()]

    def statements(self, callee: str, statements: Sequence[Node], exits: Exits) -> tuple[str, list[Edit]]:
        """The body's lines, and the edits to the old function."""
        types = NewTypes(self._body, self._interface, callee.partition("<")[0])
        call = CallSite(self._body, self._interface, exits, types, self._layout, set())
        edit = Edit(self._moved, call.text(callee, statements[0]))
        spare = [Edit(exits.spare_break, "")] if exits.spare_break else []
        return self.lines(types, statements, exits), [edit, *spare, *call.declarations, *self._removals()]

    def lines(self, types: NewTypes, statements: Sequence[Node], exits: Exits) -> str:
        layout, interface = self._layout, self._interface
        returns = Returns(self._body, interface, exits, types, layout)
        tidying = Tidying(self._body, interface, exits, statements, layout)
        changes = [*self._substitutions(), *returns.edits(tidying.returning), *tidying.edits]
        undeclared = [each.variable for each in interface.locals if each.variable not in tidying.declared]
        lines = [*self._aliases(), *self._locals(undeclared)]
        lines += self._voids()
        text = edited_text(self._parsed, self._moved, changes)
        opens_paragraph = self._moved.start < interface.span.start or self._body.language is Language.C
        starts_declaring = statements[0].type == "declaration" or statements[0] in tidying.declaring
        if lines and opens_paragraph and not starts_declaring:
            lines.append("")
        lines.append(reindent_text(text, self._body.language, self._indent, layout.inner))
        lines += [] if tidying.returns_at_end else returns.closing()
        return "".join((layout.inner + line if line else "") + layout.newline for line in lines)

    def _voids(self) -> Iterator[str]:
        """For variables that the compiler would call unused if an `#if` or a macro drops their uses."""
        body, interface = self._body, self._interface
        replaced = [place for each in interface.constants for place in each.places]
        for variable, _, _ in (*interface.locals, *interface.parameters):
            accesses = [each for each in body.accesses_of[variable] if interface.span.touches(each.offset)]
            kept = (each for each in accesses if not any(place.touches(each.offset) for place in replaced))
            if variable is not interface.result and accesses and all(map(body.may_be_dropped, kept)):
                yield f"(void){variable.name};"
        for constant in interface.constants:
            if all(body.hazards.is_conditional(place.start) for place in constant.places):
                yield f"(void){constant.name};"

    def _aliases(self) -> Iterator[str]:
        return (" ".join(self._parsed.text(each.declaration).split()) for each in self._interface.aliases)

    def _removals(self) -> Iterator[Edit]:
        moved = self._interface.moved
        aliases = unused_aliases(self._body, [self._interface.span], moved)
        return declaration_removals(self._parsed, [*moved, *aliases], keeps_comment=aliases)

    def _locals(self, variables: Sequence[Variable]) -> Iterator[str]:
        """Numbers that the author declared together stay together, as in `int x, y;`."""
        for _, group in groupby(variables, key=lambda each: each.declaration):
            lines = list(map(self._local, group))
            parts = [_PLAIN_DECLARATION.fullmatch(each) for each in lines]
            if len({each and each[1] for each in parts}) == 1 and parts[0]:
                lines = [parts[0][1] + ", ".join(each[2] for each in parts if each) + ";"]
            yield from lines

    def _substitutions(self) -> Iterator[Edit]:
        yield from (Edit(place, each.name) for each in self._interface.constants for place in each.places)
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
            or (holder is not None and self._may_regroup(holder, node))
        )
        return Edit(span_of(node), f"(*{name})" if needs_parentheses else f"*{name}")

    def _may_regroup(self, call: Node, argument: Node) -> bool:
        """Whether a macro may put `[`, `->`, `++` or the like behind the argument, which would bind first."""
        macros = self._body.macros
        if macros.enclosing_call(argument) is None:
            return False
        definitions = macros.definitions(text_of(call.children[0]))
        return not definitions or not all(
            each.parameters
            and all(name.isidentifier() and _is_always_bracketed(name, each.body) for name in each.parameters)
            for each in definitions
        )

    def _declaration(self, variable: Variable) -> str:
        return self._layout.declare_variable(variable, variable_type(self._body, variable))

    def _local(self, variable: Variable) -> str:
        kept = variable.value if self._interface.keeps_value(variable) else None
        value = f" = {self._parsed.text(kept)}" if kept else ""
        if variable not in self._interface.moved:
            return f"{self._declaration(variable)}{value};"
        end = variable.declaration.end_byte
        leaving = [each for each in self._interface.moved if each.declaration == variable.declaration]
        is_alone = len(leaving) == len(variable.declaration.children_by_field_name("declarator")) == 1
        comment = self._parsed.text(Span(end, end_with_comment(self._parsed, end))) if is_alone else ""
        return f"{self._declaration(variable)}{value};{comment}"
