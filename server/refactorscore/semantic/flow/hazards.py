"""Code that ties a statement to its place, or that the syntax tree does not show: mostly the preprocessor."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.semantic.attributes import is_harmless
from refactorscore.semantic.conditionals import Branch, branches_in
from refactorscore.semantic.flow.graph import Flow
from refactorscore.semantic.flow.sites import CAPTURED, Sites
from refactorscore.semantic.macros import MacroEffects, Macros
from refactorscore.semantic.names import standard_names
from refactorscore.semantic.names.variables import VariableKind
from refactorscore.semantic.types.inference_base import Inference
from refactorscore.semantic.types.written import Type, return_type
from refactorscore.syntax.expressions import operator_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.repairs import Repair, RepairKind, merged_spans
from refactorscore.syntax.units import Function, span_of
from refactorscore.text.snapshot import Span

_WORD = re.compile(rb"(?<![\w$])([A-Za-z_$][\w$]*)(\s*\()?")
_JAVA_OBSTACLE = re.compile(rb"\b(?:%b)\b" % "|".join(sorted(standard_names.JAVA_FRAME_NAMES)).encode())
_JUMP = re.compile(rb"\b(?:return|goto|break|continue)\b")
_ARGUMENTS = re.compile(rb"\w+(?:\s*\([^;{}]*)?")
_DECLARED_NAME = re.compile(
    rb"\s*(?:[\w:]+(?:<[^()]*>)?[\s*&]+)*[\s*&]*([A-Za-z_]\w*)\s*(?:=(?!=)|[\[;,{]|$)"
)
_PLAIN_ARGUMENT = re.compile(rb"[(,]\s*(?:[\w:]+(?:<[^()]*>)?[\s*&]+)*([A-Za-z_]\w*)\s*(?=[,)\[]|=[^=])")
_PASSED_THROUGH = (
    *("parenthesized_expression", "cast_expression", "qualified_identifier", "call_expression"),
    *("concatenated_string", "initializer_list"),
)
_DEFINITION = re.compile(rb"\s*#\s*(?:define|undef)\s+(\w+)")
_RETURNS_TWICE = frozenset(("setjmp", "_setjmp", "sigsetjmp", "vfork", "getcontext"))


class Obstacle(NamedTuple):
    offset: int
    reason: str
    partner: int = -1
    """The code can move after all if it takes along what stands at this offset."""
    only_returns: bool = False
    """A macro hides a `return`, which a new function may be able to hand on."""


class _Undeclared(NamedTuple):
    """A name that a macro declares out of the parser's sight."""

    scope: Span
    is_certain: bool


class Hidden(NamedTuple):
    """A use of a macro, or text that was kept from the parser."""

    offset: int
    effects: MacroEffects
    node: Node | None


class Hazards:
    def __init__(
        self,
        function: Function,
        types: Inference,
        flow: Flow,
        sites: Sites,
        macros: Macros,
        within: int | None,
    ) -> None:
        """The `#if` branches around the offset `within` count as compiled."""
        parsed, scopes = types.parsed, types.scopes
        self.obstacles: list[Obstacle] = []
        """Each stops the code that holds it from moving."""
        self.barrier = Obstacle(function.span.end, "")
        """No code after it can move."""
        self.hidden: list[Hidden] = []
        self.unknown_jumps: list[int] = []
        self.reports: list[int] = []
        """Where the function's name or line is passed to a call."""
        self.hidden_returns: list[int] = []
        self.literals: list[int] = []
        """Where a macro makes a compound literal."""
        self.branches: list[Branch] = []
        self.compiled: list[Branch] = []
        self.conditionals: list[Span] = []
        """The code under `#if` that may not be compiled."""
        self._parsed, self._scopes, self._sites, self._macros = parsed, scopes, sites, macros
        self._function, self._types = function, types
        self._span = function.body_span
        self._undeclared: dict[str, list[_Undeclared]] = defaultdict(list)
        if parsed.language is Language.JAVA:
            self._find_in_java(function)
        if parsed.language.traits.has_preprocessor:
            self._find_conditionals(within)
            self._find_in_parameters()
            self._find_in_words()
            self._find_in_statements(flow)
        for repair in parsed.repairs_in(self._span):
            self._read_repair(repair, flow)
        self._read_doubts()
        self._find_undeclared_uses()
        self.obstacles.sort()

    def is_conditional(self, offset: int) -> bool:
        return any(start <= offset < end for start, end in self.conditionals)

    def first_obstacle(self, span: Span, allows_returns: bool = False) -> Obstacle | None:
        first, last = (bisect_left(self.obstacles, (offset,)) for offset in span)
        for at in range(first, last):
            is_allowed = allows_returns and self.obstacles[at].only_returns
            if not span.start <= self.obstacles[at].partner < span.end and not is_allowed:
                return self.obstacles[at]
        return self.barrier if span.end > self.barrier.offset else None

    def why_immovable(self, span: Span, allows_returns: bool = False) -> str | None:
        if obstacle := self.first_obstacle(span, allows_returns):
            return obstacle.reason
        for branch in self.branches:
            is_inside = branch in self.compiled and branch.span.contains(span)
            if branch.span.overlaps(span) and not span.contains(branch.whole) and not is_inside:
                return "The code crosses an `#if`"
        line = self._parsed.snapshot.line_span(self._parsed.snapshot.line_of(span.start))
        for repair in self._parsed.repairs_in(Span(line.start, span.start + 1)):
            is_adjacent = not self._parsed.code[repair.span.end : span.start].strip()
            if repair.kind is RepairKind.MACRO and repair.span.start < span.start and is_adjacent:
                return "A macro stands before the code"
        return None

    def _bar(self, offset: int, reason: str) -> None:
        self.barrier = min(self.barrier, Obstacle(offset, reason))

    def _find_in_java(self, function: Function) -> None:
        for match in _JAVA_OBSTACLE.finditer(self._parsed.code, *self._span):
            self.obstacles.append(
                Obstacle(match.start(), f"`{match[0].decode()}` would see another call stack")
            )
        for node in function.body.named_children:
            if node.type == "explicit_constructor_invocation":
                self.obstacles += (
                    Obstacle(offset, "A call of another constructor must stay as it is")
                    for offset in range(node.start_byte, node.end_byte)
                )
        for loop in self._parsed.nodes(function.body, self._parsed.grammar.loops):
            condition = loop.child_by_field_name("condition")
            if condition is not None and self._may_be_constant(condition):
                self.obstacles.append(
                    Obstacle(condition.start_byte, "The loop's condition may be a constant")
                )
        owner = self._parsed.class_at(function.span.start)
        finals = {each.name for each in owner.fields if "final" in each.modifiers} if owner else set()
        for assignment in self._sites.nodes(self._span, "assignment_expression") if finals else ():
            target = assignment.children[0]
            name = self._parsed.text(target).removeprefix("this.")
            if name in finals and not self._scopes.variable_of(target):
                self.obstacles.append(
                    Obstacle(target.start_byte, f"The final field `{name}` is assigned here")
                )

    def _may_be_constant(self, condition: Node) -> bool:
        """Java then knows that the loop never ends, and the flow graph knows that only of `true`."""
        if self._parsed.text(condition).strip("( )") in ("true", "false"):
            return False
        for node in self._parsed.nodes(condition, ("identifier", "method_invocation", "null_literal")):
            variable = self._scopes.variable_of(node)
            is_final = "final" in variable.specifiers and variable.value if variable else None
            if node.type != "identifier" or not (
                is_final if variable else self._parsed.text(node)[0].isupper()
            ):
                return False
        return True

    def _find_conditionals(self, within: int | None) -> None:
        branches = branches_in(self._parsed, self._function.span)
        if branches is None:
            self._bar(0, "An `#if` splits the function")
        self.branches = branches or []
        self.compiled = [
            each for each in self.branches if within and each.span.start <= within < each.span.end
        ]
        self.conditionals = merged_spans(each.span for each in self.branches if each not in self.compiled)
        for branch in self.compiled:
            # After `if (a)` or `else`, each branch has a statement that the tree shows in another place.
            before = self._parsed.code[self._span.start : branch.whole.start].rstrip()
            if not before.endswith((b";", b"{", b"}", b":")):
                self._bar(0, "An `#if` splits a statement")

    def _find_in_parameters(self) -> None:
        """A macro in the parameter list may stand for parameters, which then hide globals."""
        declarator = self._function.node.child_by_field_name("declarator")
        lists = self._parsed.nodes(declarator, frozenset(("parameter_list",))) if declarator else []
        for listed in list(lists)[:1]:
            texts = [self._parsed.text(each.span) for each in self._parsed.repairs_in(span_of(listed))]
            named = {each.declaration for each in self._scopes.variables}
            nameless = [self._parsed.text(each) for each in listed.named_children if each not in named]
            for text in (*texts, *nameless):
                self._read_parameter_macro(text, stands_alone=text in nameless)

    def _read_parameter_macro(self, text: str, stands_alone: bool) -> None:
        name = text.partition("(")[0].strip()
        if effects := self._macros.effects(name):
            for each in (*effects.names, *(word.decode() for word, _ in _WORD.findall(text.encode())[1:])):
                self._undeclared[each].append(_Undeclared(Span(-1, self._span.end), True))
            return
        is_type = self._macros.is_declared(name) or Type(name).is_arithmetic or name == "void"
        may_be_nameless = self._parsed.language is Language.CPP and not name.isupper()
        if name.isidentifier() and not is_type and not is_harmless(name.strip("_")) and not may_be_nameless:
            for node in self._scopes.free:
                undeclared = _Undeclared(Span(-1, self._span.end), stands_alone)
                self._undeclared[self._parsed.text(node)] = [undeclared]

    def _find_in_words(self) -> None:
        skeleton = self._parsed.lexed.skeleton
        for match in _WORD.finditer(skeleton, *self._span):
            name, offset = match[1].decode(), match.start()
            if effects := self._macros.effects(name):
                self._read_macro(name, offset, effects)
            elif name in _RETURNS_TWICE:
                self._bar(0, f"The function calls `{name}`")
            elif name in standard_names.PLACE_NAMES:
                self._read_place(name, offset)
            elif name == "assert":
                self.reports.append(offset)
            elif name in standard_names.FRAME_NAMES or name.startswith(("_mm_", "_mm256_", "_mm512_")):
                self.obstacles.append(Obstacle(offset, f"`{name}` is tied to this function"))
            elif match[2] and not skeleton.endswith((b".", b"->", b"::"), 0, offset):
                self._read_call(name, offset)

    def _read_place(self, name: str, offset: int) -> None:
        node = self._scopes.function.descendant_for_byte_range(offset, offset + 1)
        while node is not None and (parent := self._sites.parent(node)) is not None:
            if parent.type == "argument_list" or (operator_of(parent) == "<<" and parent.children[0] != node):
                break
            node = parent if parent.type in _PASSED_THROUGH else None
        else:
            node = None
        if node is None or name == "__COUNTER__":
            self.obstacles.append(Obstacle(offset, f"`{name}` would change its value"))
        else:
            self.reports.append(offset)

    def _read_call(self, name: str, offset: int) -> None:
        is_unresolved = self._macros.is_unresolved(name)
        if not is_unresolved and not self._macros.may_be_unread(name):
            return
        if any(each.name == name for each in self._scopes.variables) or self._is_directive(offset):
            return
        if is_unresolved:
            self._note_unresolved(name, offset)
        else:
            self.obstacles.append(
                Obstacle(offset, f"`{name}` may be a macro in a header that is not read yet")
            )

    def _is_directive(self, offset: int) -> bool:
        repairs = self._parsed.repairs_in(Span(offset, offset + 1))
        return any(each.kind is RepairKind.CONDITIONAL for each in repairs)

    def _note_unresolved(self, name: str, offset: int) -> None:
        self.obstacles.append(
            Obstacle(offset, f"`{name}` looks like a macro, and its definition is not found")
        )
        self.unknown_jumps.append(offset)
        self._note_declarations(offset, self._plain_arguments(offset), is_certain=False)

    def _read_macro(self, name: str, offset: int, effects: MacroEffects) -> None:
        if self._is_directive(offset):
            return
        if not _RETURNS_TWICE.isdisjoint(effects.names):
            self._bar(0, f"The macro `{name}` calls `setjmp`")
        if effects.is_opaque:
            self.obstacles.append(Obstacle(offset, f"The macro `{name}` uses one that is not found"))
        elif effects.jumps:
            self.hidden_returns.append(offset)
            partner = -1 if effects.branches else self._final_statement()
            self.obstacles.append(
                Obstacle(offset, f"The macro `{name}` hides a jump", partner, not effects.branches)
            )
        if effects.is_tied:
            self.obstacles.append(Obstacle(offset, f"The macro `{name}` depends on where it stands"))
        if effects.yields_place:
            self._read_place(name, offset)
        if effects.reports_place:
            self.reports.append(offset)
        if effects.makes_literal:
            self.literals.append(offset)
        if effects.branches or effects.is_opaque:
            self.unknown_jumps.append(offset)
        if effects.declares:
            self._read_declaring_macro(name, offset, effects)
        if effects.pastes:
            effects = self._with_pasted_names(offset, effects)
        if effects.names:
            self.hidden.append(Hidden(offset, effects, self._use_at(offset, len(name))))

    def _final_statement(self) -> int:
        """Code that runs up to here ends the function, so its returns can stay as they are."""
        last = self._function.body.named_children[-1:]
        result = return_type(self._parsed, self._function.node)
        is_void = result is not None and result.is_void
        return last[0].start_byte if last and (last[0].type == "return_statement") != is_void else -1

    def _read_declaring_macro(self, name: str, offset: int, effects: MacroEffects) -> None:
        scope = self._scope_from(offset)
        if not effects.is_loop:
            self.obstacles.append(Obstacle(offset, f"The macro `{name}` declares a variable", scope.end - 1))
        names = {each for each in effects.declared if isinstance(each, str)}
        if effects.pastes:
            self._note_declarations(offset, {*effects.names, *self._argument_words(offset)}, is_certain=False)
        if len(names) < len(effects.declared):
            names.update(self._plain_arguments(offset))
        self._note_declarations(offset, names, is_certain=True)

    def _scope_from(self, offset: int) -> Span:
        """To the end of the block around a macro, or of the loop that it heads."""
        node = self._scopes.function.descendant_for_byte_range(offset, offset + 1)
        while node is not None and node.type != "compound_statement":
            if node.type == "for_statement" and node.start_byte == offset and self._heads_block(node):
                break
            node = node.parent
        return Span(offset, node.end_byte if node else self._span.end)

    @staticmethod
    def _heads_block(loop: Node) -> bool:
        return loop.named_children[-1].type == "compound_statement"

    def _plain_arguments(self, offset: int) -> list[str]:
        """The arguments that are a name or a declaration, so that the macro could declare them."""
        call = _ARGUMENTS.match(self._parsed.lexed.skeleton, offset)
        return [each.decode() for each in _PLAIN_ARGUMENT.findall(call[0])] if call else []

    def _use_at(self, offset: int, length: int) -> Node | None:
        if offset not in self._sites.of_name:
            return None
        node = self._scopes.function.descendant_for_byte_range(offset, offset + length)
        call = self._sites.parent(node) if node else None
        return call if call and call.type == "call_expression" else node

    def _argument_words(self, offset: int) -> list[str]:
        call = _ARGUMENTS.match(self._parsed.lexed.skeleton, offset)
        return [word.decode() for word, _ in _WORD.findall(call[0])][1:] if call else []

    def _with_pasted_names(self, offset: int, effects: MacroEffects) -> MacroEffects:
        """`##` can build a variable's name around any argument."""
        words = self._argument_words(offset) or effects.names
        built = {
            each.name
            for each in self._scopes.variables
            if any(
                each.name != word and word in (each.name[: len(word)], each.name[-len(word) :])
                for word in words
            )
        }
        return replace(effects, names=effects.names | built, addressed=effects.addressed | built)

    def _note_declarations(self, offset: int, names: Iterable[str], is_certain: bool) -> None:
        undeclared = _Undeclared(self._scope_from(offset), is_certain)
        for name in names:
            self._undeclared[name].append(undeclared)

    def _find_undeclared_uses(self) -> None:
        if not self._undeclared:
            return
        uses = [(node.start_byte, self._parsed.text(node)) for node in self._scopes.free]
        for offset, effects, _ in self.hidden:
            names = effects.names & self._undeclared.keys()
            uses += ((offset, name) for name in names if not self._scopes.lookup(name, offset))
        for offset, name in uses:
            for scope, is_certain in self._undeclared.get(name, ()):
                if scope.start < offset < scope.end and self._may_be_local(name, offset, is_certain):
                    self.obstacles.append(
                        Obstacle(offset, f"A macro may have declared `{name}`", scope.start)
                    )

    def _may_be_local(self, name: str, offset: int, is_certain: bool) -> bool:
        macros = self._macros
        if name.isupper() or name in standard_names.C_FUNCTIONS or macros.effects(name):
            return False
        is_called = _WORD.match(self._parsed.lexed.skeleton, offset)
        is_function = macros.is_function(name) or self._types.lookup.headers.functions(name)
        if is_function and (not is_certain or (is_called and is_called[2])):
            return False
        return is_certain or self._types.field(name, offset) is None

    def _find_in_statements(self, flow: Flow) -> None:
        for block in self._sites.nodes(self._span, "compound_statement", "attributed_statement"):
            if (
                _JUMP.search(self._parsed.code, *span_of(block))
                and not self._sites.setting_of(block) & CAPTURED
            ):
                self.obstacles.append(
                    Obstacle(block.start_byte, "A jump here is part of an extension of the language")
                )
                self.unknown_jumps.append(block.start_byte)
        for step in flow.steps:
            if step.code is not None and step.code.type == "expression_statement":
                only = step.code.children[0]
                name = self._parsed.text(only) if only.type == "identifier" else ""
                if name and not self._scopes.variable_of(only) and not self._macros.effects(name):
                    self._note_unresolved(name, only.start_byte)
                # `guard(mutex)(&lock);` declares a variable.
                inner = only.children[0] if only.type == "call_expression" else only
                name = self._parsed.text(inner.children[0]) if inner.type == "call_expression" else ""
                is_known = self._macros.effects(name) or self._macros.is_declared(name)
                if name.isidentifier() and not is_known and self._parsed.language is Language.C:
                    self._note_unresolved(name, only.start_byte)
        for jump in flow.jumps:
            if jump.scope < 0 and jump.statement.type != "return_statement":
                self.obstacles.append(Obstacle(jump.statement.start_byte, "A jump's target is not found"))
                self.unknown_jumps.append(jump.statement.start_byte)

    def _read_repair(self, repair: Repair, flow: Flow) -> None:
        start, end = repair.span
        if repair.kind is RepairKind.CONDITIONAL or self._is_never_compiled(repair):
            return
        if repair.kind is RepairKind.DIRECTIVE:
            self._read_directive(repair.span)
            return
        if repair.kind is RepairKind.UNPARSED:
            self._bar(0, "Part of the function could not be parsed")
            return
        skeleton = self._parsed.lexed.skeleton
        if repair.kind is not RepairKind.INACTIVE:
            start, end = self._whole_invocation(repair.span)
        effects = self._macros.effects_of_text(skeleton[start:end].decode(errors="replace"))
        if repair.kind is RepairKind.INACTIVE:
            self.obstacles.append(Obstacle(start, "The code has an inactive `#if` branch"))
            self.unknown_jumps.append(start)
            effects = replace(effects, addressed=effects.addressed | effects.names)
        elif repair.kind is RepairKind.LOOP_MACRO and not effects.is_loop:
            self.obstacles.append(Obstacle(start, "A macro heads a statement here"))
            self._note_declarations(start, self._plain_arguments(start), is_certain=False)
            self._read_misread_declaration(repair.span)
            for jump in flow.jumps:
                if jump.scope == repair.span.start:
                    self.obstacles.append(
                        Obstacle(jump.statement.start_byte, "A macro hides this jump's target")
                    )
                    self.unknown_jumps.append(jump.statement.start_byte)
        elif _JUMP.search(skeleton, start, end):
            self.obstacles.append(Obstacle(start, "A macro's argument holds a jump"))
            self.unknown_jumps.append(start)
        self.hidden.append(Hidden(start, effects, None))

    def _is_never_compiled(self, repair: Repair) -> bool:
        """What `#if 0` switches off moves as a comment does."""
        return repair.kind is RepairKind.INACTIVE and any(
            "0" in each.tests and each.span.contains(repair.span) for each in self.branches
        )

    def _read_directive(self, span: Span) -> None:
        """A definition matters only to the code that uses it. Others, such as pragmas, may matter to all."""
        skeleton = self._parsed.lexed.skeleton
        defined = _DEFINITION.match(skeleton, *span)
        reason = "A preprocessor directive above may apply to this code"
        if defined is None:
            self._bar(span.start, reason)
            return
        name = defined[1].decode()
        self.obstacles.append(Obstacle(span.start, f"The code defines the macro `{name}`"))
        words = re.compile(rb"\b%b\b" % defined[1])
        uses = [each.start() for each in words.finditer(skeleton, *self._span)]
        uses += (each.offset for each in self.hidden if name in each.effects.names)
        self.obstacles += (
            Obstacle(use, f"The macro `{name}` is defined inside the function") for use in uses
        )
        for branch in self.branches:
            if any(words.search(test.encode()) for test in branch.tests):
                self._bar(branch.span.start, reason)

    def _read_misread_declaration(self, macro: Span) -> None:
        """The tree shows `CLEANUP(free) char *text = NULL;` as a loop."""
        skeleton = self._parsed.lexed.skeleton
        rest = skeleton[macro.end : skeleton.find(b";", macro.end) + 1]
        if first := _DECLARED_NAME.match(rest):
            names = (first[1], *re.findall(rb",[\s*]*(\w+)\s*[=,;\[]", rest))
            self._note_declarations(macro.start, (each.decode() for each in names), is_certain=True)
            for name in names:
                # An outer variable of that name is not what the later uses mean.
                outer = self._scopes.lookup(name.decode(), macro.start)
                reason = f"A macro may have declared `{name.decode()}`"
                uses = (use.start_byte for use in outer.uses) if outer else ()
                self.obstacles += (Obstacle(use, reason) for use in uses if use > macro.start)

    def _whole_invocation(self, hidden: Span) -> Span:
        """A repair may cover only some arguments of a macro, whose effect on them depends on the rest."""
        for call in reversed(self._sites.nodes(Span(self._span.start, hidden.start), "call_expression")):
            if call.end_byte >= hidden.end:
                return span_of(call)
        return hidden

    def _read_doubts(self) -> None:
        patterns = [
            each.name_node.start_byte for each in self._scopes.variables if each.kind is VariableKind.PATTERN
        ]
        for span, reason in self._scopes.doubts:
            if "inherit" in reason and self._parsed.language.traits.has_preprocessor:
                # Such a class cannot use the function's variables, so only its own code is in doubt.
                self.obstacles.append(Obstacle(span.start, f"Names cannot be resolved, since {reason}"))
            # Java's other doubts can at worst add a parameter that is not needed.
            elif self._parsed.language.traits.has_preprocessor or any(map(span.touches, patterns)):
                self._bar(span.start, f"Names cannot be resolved, since {reason}")
        for variable in self._scopes.variables:
            if (
                variable.kind is VariableKind.PARAMETER
                and variable.declaration.type == "variadic_parameter_declaration"
            ):
                reason = f"The parameter pack `{variable.name}` cannot be passed on"
                self.obstacles += (Obstacle(use.start_byte, reason) for use in variable.uses)
