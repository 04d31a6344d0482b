"""A function's body with its scopes, types, control flow and the accesses to its variables."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from heapq import heappop, heappush

from refactorscore.semantic.attributes import decoration_of
from refactorscore.semantic.flow.accesses import VariableAccess, classify_java
from refactorscore.semantic.flow.accesses_c import CAccesses, is_plain_value
from refactorscore.semantic.flow.graph import Flow, Step
from refactorscore.semantic.flow.hazards import Hazards
from refactorscore.semantic.flow.sites import SPELLED, UNCERTAIN, Sites
from refactorscore.semantic.macros import Macros
from refactorscore.semantic.names.scopes import scopes_of
from refactorscore.semantic.names.variables import Variable, VariableKind
from refactorscore.semantic.types.inference import infer_types
from refactorscore.semantic.workspace import SeenFrom, Workspace
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Function, span_of
from refactorscore.text.snapshot import Span

_STORED = (VariableKind.PARAMETER, VariableKind.LOCAL, VariableKind.PATTERN)
_LASTING = frozenset(("static", "extern", "thread_local", "_Thread_local", "__thread"))


class AnalysedBody:
    def __init__(
        self, parsed: ParsedFile, function: Function, workspace: Workspace, within: int | None = None
    ) -> None:
        """The `#if` branches around the offset `within` count as compiled."""
        self.workspace = workspace
        self._variants: dict[int, AnalysedBody] = {}
        self.parsed = parsed
        self.function = function
        self.language = parsed.language
        self.index = workspace.index
        self.scopes = scopes_of(
            parsed, (parsed.outermost_function_at(function.body_span.start) or function).node
        )
        self.types = infer_types(parsed, self.scopes, workspace)
        self.macros = Macros(parsed, workspace)
        self.flow = Flow(parsed, function.body)
        self.sites = Sites(self.flow, self.macros)
        self.hazards = Hazards(function, self.types, self.flow, self.sites, self.macros, within)
        self.c = CAccesses(self.sites, self.types, self.macros, workspace)
        self.decoration = cache(lambda variable: decoration_of(parsed, variable, self.macros))
        self.variables = [
            each for each in self.scopes.variables if each.kind in _STORED and each.owner == function.node
        ]
        self.bit = {variable: 1 << position for position, variable in enumerate(self.variables)}
        self.accesses = sorted((*self._plain_accesses(), *self._hidden_accesses()), key=_offset)
        self.accesses_of: dict[Variable, list[VariableAccess]] = defaultdict(list)
        for access in self.accesses:
            self.accesses_of[access.variable].append(access)
        self._fill_steps()
        self.flow.find_live_variables()
        self._find_unassigned_variables()

    @cached_property
    def comments(self) -> Sequence[Span]:
        comments = self.parsed.lexed.comments
        first, last = (bisect_left(comments, (offset,)) for offset in self.function.span)
        return comments[first:last]

    def compiled_at(self, offset: int) -> AnalysedBody:
        """The same body, as it is in those builds that compile the code at `offset`."""
        around = [each for each in self.hazards.branches if each.span.start <= offset < each.span.end]
        if around == self.hazards.compiled:
            return self
        start = around[-1].span.start if around else 0
        if start not in self._variants:
            self._variants[start] = AnalysedBody(self.parsed, self.function, self.workspace, start)
        return self._variants[start]

    def file(self, path: str) -> ParsedFile | None:
        return self.parsed if path == self.workspace.path else self.workspace.parsed(path)

    def accesses_in(self, span: Span) -> list[VariableAccess]:
        first, last = (bisect_left(self.accesses, offset, key=_offset) for offset in span)
        return self.accesses[first:last]

    def declared_in(self, span: Span) -> list[Variable]:
        first, last = (
            bisect_left(self.variables, offset, key=lambda each: each.name_node.start_byte) for offset in span
        )
        return self.variables[first:last]

    def is_used_after(self, variable: Variable, offset: int) -> bool:
        accesses = self.accesses_of[variable]
        return bool(accesses) and accesses[-1].offset >= offset

    def may_be_dropped(self, access: VariableAccess) -> bool:
        """Whether the preprocessor may leave this use out of the code."""
        node = access.node if access.setting & UNCERTAIN else None
        while node is not None and (parent := self.sites.parent(node)) is not None:
            call = self.sites.parent(parent) if parent.type == "argument_list" else None
            macro = self.macros.effects(self.parsed.text(call.children[0])) if call else None
            if (
                macro
                and not macro.returns
                and macro.operand(parent.named_children.index(node)) in macro.dropped
            ):
                return True
            node = parent
        return self.hazards.is_conditional(access.offset)

    def is_repeated(self, variable: Variable, span: Span) -> bool:
        """Whether `span` may run again while the variable exists."""
        return bool(self.flow.labels) or self.is_looped(variable, span)

    def is_looped(self, variable: Variable, span: Span) -> bool:
        """Whether a loop around `span` goes round while the variable exists."""
        declared = variable.name_node.start_byte
        return any(
            loop.contains(span) and loop != span and declared < _body_start(self.parsed, loop)
            for loop in self.flow.loops
        )

    def _plain_accesses(self) -> list[VariableAccess]:
        accesses = []
        for variable in self.variables:
            for node in variable.uses:
                step, setting = self.sites.of_name.get(node.start_byte) or (None, UNCERTAIN)
                access = VariableAccess(variable, node.start_byte, node, step, setting)
                if not self.language.traits.has_pointers:
                    classify_java(self.sites, access, node)
                else:
                    self.c.classify(access, node)
                accesses.append(access)
        return accesses

    def _hidden_accesses(self) -> list[VariableAccess]:
        accesses = []
        names = {variable.name for variable in self.variables}
        for offset, effects, use in self.hazards.hidden:
            for name in effects.names & names:
                variable = self.scopes.lookup(name, offset)
                if variable is not None and variable in self.bit:
                    access = VariableAccess(
                        variable, offset, None, self.sites.step_at(offset), UNCERTAIN | SPELLED
                    )
                    self.c.classify_hidden(access, effects, name, use)
                    accesses.append(access)
        return accesses

    def _fill_steps(self) -> None:
        is_optional = self.hazards.is_conditional
        for access in self.accesses:
            if step := access.step:
                bit = self.bit[access.variable]
                step.reads |= bit * access.reads
                step.assigns |= bit * (access.writes and not access.is_addressed)
                step.kills |= bit * (access.kills and not is_optional(access.offset))
                step.needs |= bit * (self._needs_value(access) and not is_optional(access.offset))
        for variable in self.variables:
            site = self.sites.of_name.get(variable.name_node.start_byte)
            if site and not lasts(variable):
                site.step.kills |= self.bit[variable]
                site.step.reads &= ~self.bit[variable]
        for node, entry in self.flow.entry.items() if self.hazards.conditionals else ():
            if is_optional(node.start_byte):
                entry.next.append(self.flow.after[node])
        # Control may go anywhere from code that is not understood, so every value is needed there.
        for offset in self.hazards.unknown_jumps:
            for step in self._steps_around(offset):
                step.reads = (1 << len(self.variables)) - 1

    def _needs_value(self, access: VariableAccess) -> bool:
        """Whether the program would be wrong if the variable had no value here."""
        if access.setting or access.writes or not access.node or not self.language.traits.has_pointers:
            return False
        user = self.sites.parent(access.node)
        is_used = user is not None and user.type in (
            "binary_expression",
            "subscript_expression",
            "argument_list",
        )
        return is_used and bool(self.c.is_scalar(access.variable))

    def _steps_around(self, offset: int) -> list[Step]:
        at = bisect_left(self.flow.steps, offset, key=lambda step: step.offset)
        holder = self.sites.step_at(offset)
        before = self.flow.steps[max(at - 1, 0) : at + 1]
        return [*before, *(each for step in before for each in step.next), *filter(None, [holder])]

    def _starts_empty(self, variable: Variable) -> bool:
        """Whether a constructor gives it a value."""
        type = self.c.type_of(variable) if self.language.traits.has_destructors else None
        return type is not None and (is_plain_value(type) or self.c.is_status(type))

    def _find_unassigned_variables(self) -> None:
        blanks: dict[Step, int] = defaultdict(int)
        for variable in self.variables:
            site = self.sites.of_name.get(variable.name_node.start_byte)
            if site and variable.value is None and is_statement_variable(variable) and not lasts(variable):
                blanks[site.step] |= self.bit[variable] * (not self._starts_empty(variable))
        # In source order, a step is seldom visited before all that lead to it.
        order = {step: at for at, step in enumerate((*self.flow.steps, self.flow.exit))}
        steps, pending = list(order), sorted(order[each] for each in blanks)
        while pending:
            step = steps[heappop(pending)]
            after = (step.unassigned & ~step.assigns & ~step.kills & ~step.needs) | blanks.get(step, 0)
            for targets, unassigned in ((step.next, after), (step.handlers, step.unassigned)):
                for target in targets:
                    if unassigned & ~target.unassigned:
                        target.unassigned |= unassigned
                        heappush(pending, order[target])


def lasts(variable: Variable) -> bool:
    """Whether the variable keeps its value between calls."""
    return not _LASTING.isdisjoint(variable.specifiers)


def is_statement_variable(variable: Variable) -> bool:
    return variable.kind is VariableKind.LOCAL and variable.declaration.type in (
        "declaration",
        "local_variable_declaration",
    )


def _offset(access: VariableAccess) -> int:
    return access.offset


def _body_start(parsed: ParsedFile, loop: Span) -> int:
    node = parsed.tree.root_node.descendant_for_byte_range(*loop)
    return span_of((node and node.child_by_field_name("body")) or parsed.tree.root_node).start


def analysed_body(parsed: ParsedFile, function: Function, workspace: Workspace) -> AnalysedBody:
    """The last result is cached, since a request asks about one function several times."""
    index = workspace.index
    return _cached_body(parsed, function, SeenFrom(workspace.path, index, workspace.parsed), index.revision)


@lru_cache(maxsize=1)
def _cached_body(parsed: ParsedFile, function: Function, workspace: SeenFrom, revision: int) -> AnalysedBody:
    """The index's revision is part of the key, since types and macros come from other files."""
    return AnalysedBody(parsed, function, workspace)
