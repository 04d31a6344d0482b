"""Code that ties a statement to its place, or that the syntax tree does not show: mostly the preprocessor."""

from __future__ import annotations

import re
from bisect import bisect_left
from dataclasses import replace
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.semantic.flow.graph import Flow
from refactorscore.semantic.flow.sites import CAPTURED, Sites
from refactorscore.semantic.macros import MacroEffects, Macros
from refactorscore.semantic.names import standard_names
from refactorscore.semantic.names.scopes import Scopes
from refactorscore.semantic.names.variables import VariableKind
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.repairs import Repair, RepairKind
from refactorscore.syntax.units import Function, span_of
from refactorscore.text.snapshot import Span

_WORD = re.compile(rb"(?<![\w$])([A-Za-z_$][\w$]*)(\s*\()?")
_JAVA_OBSTACLE = re.compile(rb"\b(?:%b)\b" % "|".join(sorted(standard_names.JAVA_FRAME_NAMES)).encode())
_JUMP = re.compile(rb"\b(?:return|goto|break|continue)\b")
_ARGUMENTS = re.compile(rb"\w+(?:\s*\([^;{}]*)?")
_RETURNS_TWICE = frozenset(("setjmp", "_setjmp", "sigsetjmp", "vfork", "getcontext"))


class Obstacle(NamedTuple):
    offset: int
    reason: str


class Hidden(NamedTuple):
    """A use of a macro, or text that was kept from the parser."""

    offset: int
    effects: MacroEffects
    node: Node | None


class Hazards:
    def __init__(
        self, parsed: ParsedFile, function: Function, scopes: Scopes, flow: Flow, sites: Sites, macros: Macros
    ) -> None:
        self.obstacles: list[Obstacle] = []
        """Each stops the code that holds it from moving."""
        self.barrier = Obstacle(function.span.end, "")
        """No code after it can move."""
        self.hidden: list[Hidden] = []
        self.unknown_jumps: list[int] = []
        self.conditionals: list[Span] = []
        """The spans from each outermost `#if` to its `#endif`."""
        self._parsed, self._scopes, self._sites, self._macros = parsed, scopes, sites, macros
        self._span = function.body_span
        self._undeclared: dict[str, int] = {}
        """Names that a macro may declare, with its offset."""
        if parsed.language is Language.JAVA:
            self._find_in_java(function)
        if parsed.language.traits.has_preprocessor:
            self._find_conditionals(function)
            self._find_in_words()
            self._find_in_statements(flow)
        for repair in parsed.repairs_in(self._span):
            self._read_repair(repair, flow)
        self._read_doubts()
        self._find_undeclared_uses()
        self.obstacles.sort()

    def is_conditional(self, offset: int) -> bool:
        return any(start <= offset < end for start, end in self.conditionals)

    def first_obstacle(self, span: Span) -> Obstacle | None:
        at = bisect_left(self.obstacles, (span.start, ""))
        if at < len(self.obstacles) and self.obstacles[at].offset < span.end:
            return self.obstacles[at]
        return self.barrier if span.end > self.barrier.offset else None

    def why_immovable(self, span: Span) -> str | None:
        if obstacle := self.first_obstacle(span):
            return obstacle.reason
        if any(each.overlaps(span) and not span.contains(each) for each in self.conditionals):
            return "The code lies under an `#if`, or crosses one"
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
        owner = self._parsed.class_at(function.span.start)
        finals = {each.name for each in owner.fields if "final" in each.modifiers} if owner else set()
        for assignment in self._sites.nodes(self._span, "assignment_expression") if finals else ():
            target = assignment.children[0]
            name = self._parsed.text(target).removeprefix("this.")
            if name in finals and not self._scopes.variable_of(target):
                self.obstacles.append(
                    Obstacle(target.start_byte, f"The final field `{name}` is assigned here")
                )

    def _find_conditionals(self, function: Function) -> None:
        directives = self._parsed.directives
        first, last = (bisect_left(directives, at, key=lambda each: each.span.start) for at in function.span)
        opened: list[int] = []
        for directive in directives[first:last]:
            name, span = directive.name, directive.span
            if name.startswith("if"):
                opened.append(span.start)
            elif name.startswith(("el", "endif")) and not opened:
                self._bar(0, "An `#if` splits the function")
            elif name == "endif":
                start = opened.pop()
                if not opened:
                    self.conditionals.append(Span(start, span.end))
        if opened:
            self._bar(0, "An `#if` splits the function")

    def _find_in_words(self) -> None:
        skeleton = self._parsed.lexed.skeleton
        for match in _WORD.finditer(skeleton, *self._span):
            name, offset = match[1].decode(), match.start()
            if effects := self._macros.effects(name):
                self._read_macro(name, offset, effects)
            elif name in _RETURNS_TWICE:
                self._bar(0, f"The function calls `{name}`")
            elif name in standard_names.PLACE_NAMES:
                self.obstacles.append(Obstacle(offset, f"`{name}` would change its value"))
            elif name in standard_names.FRAME_NAMES or name.startswith(("_mm_", "_mm256_", "_mm512_")):
                self.obstacles.append(Obstacle(offset, f"`{name}` is tied to this function"))
            elif match[2] and not skeleton.endswith((b".", b"->", b"::"), 0, offset):
                self._read_call(name, offset)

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
        self._note_declarations(offset, set())

    def _read_macro(self, name: str, offset: int, effects: MacroEffects) -> None:
        if self._is_directive(offset):
            return
        if not _RETURNS_TWICE.isdisjoint(effects.names):
            self._bar(0, f"The macro `{name}` calls `setjmp`")
        if effects.is_opaque:
            self.obstacles.append(Obstacle(offset, f"The macro `{name}` uses one that is not found"))
        elif effects.jumps:
            self.obstacles.append(Obstacle(offset, f"The macro `{name}` hides a jump"))
        elif effects.placed:
            self.obstacles.append(Obstacle(offset, f"The macro `{name}` depends on where it stands"))
        elif effects.declares:
            self.obstacles.append(Obstacle(offset, f"The macro `{name}` declares a variable"))
        if effects.branches or effects.is_opaque:
            self.unknown_jumps.append(offset)
        if effects.declares:
            self._note_declarations(offset, effects.names)
        if effects.pastes:
            effects = self._with_pasted_names(offset, effects)
        if effects.names:
            self.hidden.append(Hidden(offset, effects, self._use_at(offset, len(name))))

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

    def _note_declarations(self, offset: int, names: set[str]) -> None:
        for name in (*names, *self._argument_words(offset)):
            self._undeclared.setdefault(name, offset)

    def _find_undeclared_uses(self) -> None:
        if not self._undeclared:
            return
        for node in self._scopes.free:
            name = self._parsed.text(node)
            is_candidate = self._undeclared.get(name, node.start_byte) < node.start_byte
            is_known = name.isupper() or name in standard_names.C_FUNCTIONS or self._macros.effects(name)
            if is_candidate and not is_known and not self._macros.is_function(name):
                self.obstacles.append(Obstacle(node.start_byte, f"A macro may have declared `{name}`"))
        for offset, effects, _ in self.hidden:
            for name in effects.names & self._undeclared.keys():
                if self._undeclared[name] < offset and name.islower() and not self._macros.is_declared(name):
                    self.obstacles.append(Obstacle(offset, f"A macro may have declared `{name}`"))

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
        for jump in flow.jumps:
            if jump.scope < 0 and jump.statement.type != "return_statement":
                self.obstacles.append(Obstacle(jump.statement.start_byte, "A jump's target is not found"))
                self.unknown_jumps.append(jump.statement.start_byte)

    def _read_repair(self, repair: Repair, flow: Flow) -> None:
        start, end = repair.span
        if repair.kind is RepairKind.CONDITIONAL:
            return
        if repair.kind is RepairKind.DIRECTIVE:
            self._bar(start, "A preprocessor directive above may apply to this code")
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
            # Java's other doubts can at worst add a parameter that is not needed.
            if self._parsed.language.traits.has_preprocessor or any(map(span.touches, patterns)):
                self._bar(span.start, f"Names cannot be resolved, since {reason}")
        for variable in self._scopes.variables:
            if (
                variable.kind is VariableKind.PARAMETER
                and variable.declaration.type == "variadic_parameter_declaration"
            ):
                reason = f"The parameter pack `{variable.name}` cannot be passed on"
                self.obstacles += (Obstacle(use.start_byte, reason) for use in variable.uses)
