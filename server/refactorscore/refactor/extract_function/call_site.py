"""What takes the place of the moved statements: the call, and what the caller does with its result."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from refactorscore.refactor.extract_function.exits import Ending, Exits, Way
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.layout import FunctionLayout, end_with_comment
from refactorscore.refactor.extract_function.new_types import NewTypes
from refactorscore.refactor.extract_function.results import NO_VALUE, Signal, Slot, fresh_name
from refactorscore.refactor.extract_function.returns import zero_of
from refactorscore.refactor.extract_function.spelled_types import variable_type
from refactorscore.refactor.extract_function.tidying import mixes_declarations
from refactorscore.refactor.layout.edits import insertion
from refactorscore.refactor.layout.style import file_style, guard_habit, indent_at, starts_line
from refactorscore.semantic.flow.body import AnalysedBody, lasts
from refactorscore.semantic.names.variables import Variable
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.languages import Language
from refactorscore.text.snapshot import Edit


def arguments_of(body: AnalysedBody, interface: Interface) -> list[str]:
    address = "" if body.language.traits.has_references else "&"
    return interface.in_order(
        [
            *(("&" if each.by_pointer else "") + each.variable.name for each in interface.parameters),
            *(body.parsed.text(each.places[0]) for each in interface.constants),
            *(address + (each.variable or each).name for each in interface.results.outs),
        ]
    )


class CallSite:
    def __init__(
        self,
        body: AnalysedBody,
        interface: Interface,
        exits: Exits,
        types: NewTypes,
        layout: FunctionLayout,
        taken: set[str],
    ) -> None:
        """`taken` holds the names that other new calls in the function declare. This one adds its own."""
        self._taken = taken
        self._body = body
        self._interface = interface
        self._results = interface.results
        self._exits = exits
        self._types = types
        self._layout = layout
        self._indent = indent_at(body.parsed, interface.span.start)
        self._if = "if (" if file_style(body.parsed).space_after_keyword else "if("
        self._has_temporary = self._is_hoisting = False
        self.declarations: list[Edit] = []
        """Filled by `text`, with the variables that C has to declare at the top of the function."""

    def text(self, callee: str, first: Node) -> str:
        body, layout, indent = self._body, self._layout, self._indent
        holder = first.parent
        while holder is not None and holder.type == "labeled_statement" and body.language.traits.has_goto:
            holder = holder.parent
        grammar = body.parsed.grammar
        is_in_block = holder is not None and holder.type in (grammar.blocks | grammar.cases) - {"switch_rule"}
        self._is_hoisting = is_in_block and body.language is Language.C and not self._may_declare_here(first)
        lines = [self._declaration(each.variable) + ";" for each in self._interface.redeclared]
        for out in self._results.outs:
            zero = zero_of(body, out.type)
            if out.variable:
                lines.append(layout.declare(out.type, out.variable.name) + (f" = {zero};" if zero else ";"))
            elif (declared := self._temporary(out.type, out.name)) != out.name:
                lines.append(declared + (f" = {zero};" if zero else ";"))
        lines += self._with_record(callee) if self._results.members else self._with_value(callee)
        lines += filter(None, [self._exits.caller_jump])
        is_one_call = len(lines) == 1 and self._exits.ending is not Ending.SIGNALS
        is_else_if = first.type == "if_statement" and not starts_line(body.parsed, first.start_byte)
        needs_scope = self._has_temporary and body.language is Language.CPP and self._is_jumped_over()
        if needs_scope or (not is_in_block and (is_else_if or not is_one_call)):
            shifted = [line.replace(layout.newline, layout.newline + layout.step) for line in lines]
            return layout.block("", shifted, indent)
        return (layout.newline + indent).join(lines)

    def _with_value(self, callee: str) -> list[str]:
        results, ways = self._results, self._exits.ways
        out = next((each.name for each in results.outs if not each.variable), "")
        if results.signal is Signal.NONE:
            is_wanted = results.variable not in self._interface.ignored
            target = self._target(results.variable) if results.variable and is_wanted else ""
            return [self._call("return " if self._exits.ending is Ending.RETURNS else target, callee)]
        if value := results.jump_value:
            start, end = "!" * (value in ("false", "FALSE", "0")), " != 0)" if value == "-1" else ")"
            return [self._jump(self._call(self._if + start, callee, end), ways[0], value)]
        if results.signal is Signal.FLAG:
            return [self._jump(self._call(self._if + "!", callee, ")"), ways[0], out)]
        if results.signal is Signal.OUTCOME:
            name = self._new_name("outcome")
            call = self._call(self._temporary(self._types.outcome, name) + " = ", callee)
            return [call, *self._jumps_by_outcome(name, out)]
        if results.signal is Signal.NULL:
            assert results.variable is not None
            name = self._new_name("result")
            return [
                self._call(self._temporary(results.type, name) + " = ", callee),
                self._jump(f"{self._if}{name} == null)", ways[0], ""),
                f"{self._target(results.variable)}{name};",
            ]
        return self._with_mark(callee)

    def _with_mark(self, callee: str) -> list[str]:
        body, results, way = self._body, self._results, self._exits.ways[0]
        reused = results.variable or self._spare_variable(way)
        is_code = not results.type.is_java and body.types.resolved(results.type).base in ("int", "long")
        name = reused.name if reused else self._new_name("status" if is_code else "result")
        if results.mark == NO_VALUE:
            return [self._jump(self._call(f"{self._if}auto {name} = ", callee, ")"), way, "*" + name)]
        if body.c.is_status(results.type):
            name = reused.name if reused else self._new_name("status")
            call = self._call((name if reused else self._temporary(results.type, name)) + " = ", callee)
            return [call, self._jump(f"{self._if}!{name}.ok())", way, name)]
        if body.language is Language.CPP and not reused:
            declared = self._layout.declare(results.type, name)
            return [self._jump(self._call(f"{self._if}{declared} = ", callee, ")"), way, name)]
        target = name if reused else self._temporary(results.type, name)
        test = name if results.mark == "false" else f"{name} != {results.mark}"
        return [self._call(target + " = ", callee), self._jump(f"{self._if}{test})", way, name)]

    def _spare_variable(self, way: Way) -> Variable | None:
        """The variable that the code returns, if the caller keeps it and is done with its value."""
        body, exits = self._body, self._exits
        own = (each.variable for each in (*self._interface.parameters, *self._interface.locals))
        returned = {body.scopes.variable_of(each.named_children[0]) for each in way.jumps}
        for variable in own if body.language.traits.has_pointers else ():
            is_free = not body.bit[variable] & (exits.live | exits.live_in_handlers) and not lasts(variable)
            is_plain = not body.decoration(variable) and not any(
                each.escapes for each in body.accesses_of[variable]
            )
            is_kept = variable in returned and variable not in self._interface.moved
            if is_kept and is_free and is_plain and body.types.of_variable(variable) == self._results.type:
                return variable
        return None

    def _with_record(self, callee: str) -> list[str]:
        body, results, types, ways = self._body, self._results, self._types, self._exits.ways
        is_ignored = all(each.variable in self._interface.ignored for each in results.members)
        if is_ignored and results.signal is Signal.NONE:
            return [self._call("", callee)]
        if body.language is Language.CPP:
            first = results.members[0].variable
            const = "const " if first and variable_type(body, first).is_const else ""
            names = ", ".join((each.variable or each).name for each in results.members)
            return [self._call(f"{const}auto [{names}] = ", callee)]
        name = self._new_name("result")
        value = next((name + types.access(each) for each in results.members if not each.variable), "")
        if results.signal in (Signal.NULL, Signal.VALUE):
            test = "==" if results.signal is Signal.NULL else "!="
            jumps = [self._jump(f"{self._if}{name} {test} null)", ways[0], value)]
        elif (signal := types.signal_member) is None:
            jumps = []
        elif results.signal is Signal.FLAG:
            jumps = [self._jump(f"{self._if}!{name}{types.access(signal)})", ways[0], value)]
        else:
            jumps = self._jumps_by_outcome(name + types.access(signal), value)
        early = [
            each
            for each in results.members
            if each.variable and any(body.bit[each.variable] & way.live for way in ways)
        ]
        late = [each for each in results.members if each not in early]
        call = self._call(self._temporary(types.record, name) + " = ", callee)
        return [call, *self._unpacked(name, early), *jumps, *self._unpacked(name, late)]

    def _unpacked(self, record: str, members: Sequence[Slot]) -> list[str]:
        return [
            f"{self._target(each.variable)}{record}{self._types.access(each)};"
            for each in members
            if each.variable and each.variable not in self._interface.ignored
        ]

    def _jumps_by_outcome(self, outcome: str, value: str) -> list[str]:
        return [
            self._jump(f"{self._if}{outcome} == {self._types.enumerator(way)})", way, value)
            for way in self._exits.ways
        ]

    def _jump(self, head: str, way: Way, value: str) -> str:
        """As the file writes its other guards."""
        layout, statement = self._layout, f"return {value};" if way.has_value else way.text
        parsed = self._body.parsed
        is_braced = any(jump.parent and jump.parent.type in parsed.grammar.blocks for jump in way.jumps)
        habit = guard_habit(parsed) or ("braces" if is_braced else "next line")
        if habit == "same line" and layout.fits(f"{head} {statement}", self._indent):
            return f"{head} {statement}"
        if habit == "braces" or (habit == "same line" and is_braced):
            return layout.block(head, [statement], self._indent)
        return head + layout.newline + self._indent + layout.step + statement

    def _call(self, start: str, callee: str, end: str = ";") -> str:
        return self._layout.listed(
            start + callee, arguments_of(self._body, self._interface), end, self._indent
        )

    def _declaration(self, variable: Variable) -> str:
        return self._layout.declare_variable(variable, variable_type(self._body, variable))

    def _target(self, variable: Variable) -> str:
        is_new = variable.name_node.start_byte >= self._interface.span.start
        is_new |= variable in self._interface.moved
        return (self._declaration(variable) if is_new else variable.name) + " = "

    def _new_name(self, word: str) -> str:
        return fresh_name(self._body, word, taken=self._taken)

    def _temporary(self, type: Type, name: str) -> str:
        """Declares a new variable, and gives the left side of its first assignment."""
        declared = self._layout.declare(type, name)
        self._has_temporary = True
        self._taken.add(name)
        if not self._is_hoisting:
            return declared
        offset = end_with_comment(self._body.parsed, self._body.function.body.start_byte + 1)
        zero = (
            f" = {zero_of(self._body, type)}" if any(each.name == name for each in self._results.outs) else ""
        )
        self.declarations.append(
            insertion(offset, f"{self._layout.newline}{self._layout.inner}{declared}{zero};")
        )
        return name

    def _may_declare_here(self, first: Node) -> bool:
        """C has no declaration after a label, and code in the style of C89 has none after a statement."""
        previous = first.prev_named_sibling
        if first.parent is None or first.parent.type != "compound_statement":
            return False
        if previous is None or previous.type == "declaration":
            return True
        return mixes_declarations(self._body)

    def _is_jumped_over(self) -> bool:
        """C++ lets no jump pass an initialiser."""
        start = self._interface.span.start
        declares = self._interface.redeclared or any(each.variable for each in self._results.outs)
        return not declares and any(at < start < to for at, to in self._body.flow.landings)
