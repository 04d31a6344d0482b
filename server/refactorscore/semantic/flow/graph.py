"""The control flow graph of a function."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span


@dataclass(eq=False, slots=True)
class Step:
    """A simple statement, an operand of a condition, or a mere junction. Sets of variables are bit masks."""

    offset: int
    handlers: tuple[Step, ...] = ()
    """Where an exception goes."""
    code: Node | None = None
    next: list[Step] = field(default_factory=list)
    resumes: list[Step] = field(default_factory=list)
    """At the end of a `finally` block, the steps that control was heading for when it entered."""
    reads: int = 0
    assigns: int = 0
    kills: int = 0
    """The variables that this step is certain to overwrite."""
    needs: int = 0
    """Those that it is certain to compute with, so that they must have a value."""
    live: int = 0
    """The variables whose value on entry may still be read."""
    unassigned: int = 0
    """The variables that may have no value on entry."""


class Jump(NamedTuple):
    statement: Node
    target: Step
    scope: int
    """The offset of the loop, switch or label that it refers to, or -1 for the function."""


class _Target(NamedTuple):
    step: Step
    scope: int
    cleanups: int
    """How many `finally` blocks are pending there."""


class _Context(NamedTuple):
    targets: Mapping[str, _Target]
    """Where each jump leads, by its text, such as `break` or `continue outer`."""
    handlers: tuple[Step, ...] = ()
    cleanups: tuple[Step, ...] = ()
    """The last steps of the enclosing `finally` blocks."""
    switch: Step | None = None


class Flow:
    """Lambdas, local classes and switch expressions are not opened: each lies within one step."""

    def __init__(self, parsed: ParsedFile, body: Node) -> None:
        self.exit = Step(body.end_byte)
        self.steps: list[Step] = []
        """In source order."""
        self.runs: list[list[Node]] = []
        """Sequences of sibling statements, without their labels."""
        self.entry: dict[Node, Step] = {}
        self.after: dict[Node, Step] = {}
        self.jumps: list[Jump] = []
        self.landings: list[tuple[int, int]] = []
        """The offsets of each `goto` and its label, and of each `switch` and its cases."""
        self.loops: list[Span] = []
        self.labels: dict[str, Step] = {}
        _Builder(parsed, self).build(body)
        self.steps.sort(key=_offset)
        self.jumps.sort(key=lambda jump: jump.statement.start_byte)

    def steps_in(self, span: Span) -> list[Step]:
        return self.steps[
            bisect_left(self.steps, span.start, key=_offset) : bisect_left(self.steps, span.end, key=_offset)
        ]

    def jumps_out_of(self, span: Span) -> list[Jump]:
        first = bisect_left(self.jumps, span.start, key=lambda jump: jump.statement.start_byte)
        last = bisect_left(self.jumps, span.end, key=lambda jump: jump.statement.start_byte)
        return [jump for jump in self.jumps[first:last] if not span.start <= jump.scope < span.end]

    def find_live_variables(self) -> None:
        changed = True
        while changed:
            changed = False
            for step in reversed(self.steps):
                live = 0
                for following in step.next or step.resumes:
                    live |= following.live
                live = step.reads | (live & ~step.kills)
                for handler in step.handlers:
                    live |= handler.live
                if live != step.live:
                    step.live, changed = live, True


def _offset(step: Step) -> int:
    return step.offset


def destination(step: Step) -> Step:
    """The first step from here on that does something."""
    seen = set()
    while step.code is None and len(step.next) == 1 and step not in seen:
        seen.add(step)
        step = step.next[0]
    return step


class _Builder:
    """Each statement is given its entry and what follows it, so a work list does without recursion."""

    def __init__(self, parsed: ParsedFile, flow: Flow) -> None:
        self._parsed = parsed
        self._flow = flow
        self._pending: list[tuple[Node, Step, Step, _Context]] = []
        self._gotos: list[tuple[Node, Step]] = []
        self._without_default: dict[Step, Step] = {}
        grammar = parsed.grammar
        self._builders: dict[str, Callable[[Node, Step, Step, _Context], None]] = {
            **dict.fromkeys(grammar.blocks | {"switch_block"}, self._block),
            **dict.fromkeys(grammar.loops, self._loop),
            **dict.fromkeys(grammar.switches, self._switch),
            **dict.fromkeys(grammar.cases, self._case),
            **dict.fromkeys(grammar.tries - {"seh_try_statement"}, self._try),
            **dict.fromkeys(("break_statement", "continue_statement", "return_statement"), self._jump),
            "goto_statement": lambda node, entry, *_: self._gotos.append((node, entry)),
            "if_statement": self._if,
            "labeled_statement": self._labeled,
            "synchronized_statement": self._synchronized,
            "throw_statement": lambda node, entry, *_: setattr(entry, "code", node),
        }

    def build(self, body: Node) -> None:
        flow = self._flow
        self._statement(body, flow.exit, _Context({"return": _Target(flow.exit, -1, 0)}))
        while self._pending:
            node, entry, after, context = self._pending.pop()
            if node.type == "expression_statement" and node.children[0].type == "switch_expression":
                node = node.children[0]  # A Java switch statement with a stray semicolon behind it.
            if builder := self._builders.get(node.type):
                builder(node, entry, after, context)
            else:
                entry.code = node
                entry.next.append(after)
        for switch, after in self._without_default.items():
            switch.next.append(after)
        for node, entry in self._gotos:
            label = flow.labels.get(self._parsed.text(node.named_children[-1]))
            targets = [label] if label else list(flow.labels.values())
            entry.next += targets
            flow.landings += ((node.start_byte, each.offset) for each in targets)
            flow.jumps.append(Jump(node, label or flow.exit, label.offset if label else -1))

    def _step(self, offset: int, context: _Context, code: Node | None = None, *following: Step) -> Step:
        step = Step(offset, context.handlers, code, list(following))
        self._flow.steps.append(step)
        return step

    def _evaluate(self, nodes: Sequence[Node | None], after: Step, context: _Context) -> Step:
        for node in reversed(nodes):
            if node is not None:
                after = self._step(node.start_byte, context, node, after)
        return after

    def _statement(self, node: Node, after: Step, context: _Context) -> Step:
        entry = self._step(node.start_byte, context)
        self._flow.entry[node], self._flow.after[node] = entry, after
        self._pending.append((node, entry, after, context))
        return entry

    def _sequence(self, nodes: Sequence[Node], after: Step, context: _Context) -> Step:
        run = [self._unlabeled(node) for node in nodes if node.type not in self._parsed.grammar.cases]
        if run:
            self._flow.runs.append(run)
        for node in reversed(nodes):
            after = self._statement(node, after, context)
        return after

    def _unlabeled(self, node: Node) -> Node:
        while node.type == "labeled_statement" and self._parsed.language.traits.has_goto:
            node = node.named_children[-1]
        return node

    def _branch(self, node: Node | None, after: Step, context: _Context) -> Step:
        if node is None:
            return after
        if node.type in self._parsed.grammar.blocks or node.type == "switch_block":
            return self._statement(node, after, context)
        return self._sequence([node], after, context)

    def _condition(self, node: Node, if_true: Step, if_false: Step, context: _Context) -> Step:
        first = self._step(node.start_byte, context)
        pending = [(node, first, if_true, if_false)]
        while pending:
            node, step, yes, no = pending.pop()
            kind, operands = node.type, node.named_children
            operator = node.child_by_field_name("operator")
            symbol = operator.type if operator else ""
            if kind in ("parenthesized_expression", "condition_clause") and operands:
                inner = self._step(operands[-1].start_byte, context)
                step.next.append(self._evaluate(operands[:-1], inner, context))
                pending.append((operands[-1], inner, yes, no))
            elif symbol == "!":
                pending.append((operands[0], step, no, yes))
            elif kind == "binary_expression" and symbol in ("&&", "||"):
                right = self._step(operands[1].start_byte, context)
                pending.append((operands[0], step, *((right, no) if symbol == "&&" else (yes, right))))
                pending.append((operands[1], right, yes, no))
            else:
                step.code = node
                step.next += (yes, no)
        return first

    def _block(self, node: Node, entry: Step, after: Step, context: _Context) -> None:
        entry.next.append(self._sequence(node.named_children, after, context))

    def _if(self, node: Node, entry: Step, after: Step, context: _Context) -> None:
        condition, consequence, alternative = map(
            node.child_by_field_name, ("condition", "consequence", "alternative")
        )
        if alternative is not None and alternative.type == "else_clause":
            alternative = alternative.named_children[-1]
        yes, no = self._branch(consequence, after, context), self._branch(alternative, after, context)
        entry.next.append(self._condition(condition or node, yes, no, context))

    def _loop(self, node: Node, entry: Step, after: Step, context: _Context) -> None:
        self._flow.loops.append(span_of(node))
        field, fields = node.child_by_field_name, node.children_by_field_name
        head = self._step(node.start_byte, context)
        again = self._evaluate(fields("update"), head, context)
        leave, repeat = (_Target(step, node.start_byte, len(context.cleanups)) for step in (after, again))
        targets = {**context.targets, "break": leave, "continue": repeat}
        labeled = None if self._parsed.language.traits.has_goto else node.parent
        while labeled is not None and labeled.type == "labeled_statement":
            label = self._parsed.text(labeled.named_children[0])
            targets[f"continue {label}"] = repeat._replace(scope=labeled.start_byte)
            labeled = labeled.parent
        body = self._branch(field("body"), again, context._replace(targets=targets))
        condition, iterated = field("condition"), field("value") or field("right")
        if iterated is not None or self._parsed.repairs_in(Span(node.start_byte, node.start_byte + 1)):
            head.next += (self._evaluate([field("name") or field("declarator")], body, context), after)
        elif condition is None or self._parsed.text(condition).strip("( )") in ("true", "1"):
            head.next.append(body)
        else:
            head.next.append(self._condition(condition, body, after, context))
        start = body if node.type == "do_statement" else head
        entry.next.append(self._evaluate([*fields("init"), field("initializer"), iterated], start, context))

    def _switch(self, node: Node, entry: Step, after: Step, context: _Context) -> None:
        entry.code = node.child_by_field_name("condition")
        self._without_default[entry] = after
        targets = {**context.targets, "break": _Target(after, node.start_byte, len(context.cleanups))}
        self._branch(node.child_by_field_name("body"), after, context._replace(targets=targets, switch=entry))

    def _case(self, node: Node, entry: Step, after: Step, context: _Context) -> None:
        value = node.child_by_field_name("value")
        labels = [child for child in node.named_children if child == value or child.type == "switch_label"]
        if context.switch is not None:
            context.switch.next.append(entry)
            self._flow.landings.append((context.switch.offset, node.start_byte))
            if not labels or any(
                label.children[-1:] and label.children[-1].text == b"default" for label in labels
            ):
                self._without_default.pop(context.switch, None)
        statements = [child for child in node.named_children if child not in labels]
        if node.type == "switch_rule":
            first = self._branch(statements[0], context.targets["break"].step, context)
        else:
            first = self._sequence(statements, after, context)
        entry.next.append(self._evaluate(labels, first, context))

    def _labeled(self, node: Node, entry: Step, after: Step, context: _Context) -> None:
        label, inner = self._parsed.text(node.named_children[0]), node.named_children[-1]
        if not self._parsed.language.traits.has_goto:
            leave = _Target(after, node.start_byte, len(context.cleanups))
            context = context._replace(targets={**context.targets, f"break {label}": leave})
        else:
            self._flow.labels[label] = entry
        entry.next.append(self._statement(inner, after, context))

    def _jump(self, node: Node, entry: Step, after: Step, context: _Context) -> None:
        keyword, operand = node.children[0].type, node.named_children[:1]
        if operand and keyword == "return":
            entry.code = operand[0]
        elif operand:
            keyword += " " + self._parsed.text(operand[0])
        # A macro can hide the loop or switch that a jump belongs to.
        target = context.targets.get(keyword) or _Target(after, -1, 0)
        entry.next.append(target.step)
        for cleanup in context.cleanups[target.cleanups :]:
            cleanup.resumes.append(target.step)
        self._flow.jumps.append(Jump(node, target.step, target.scope))

    def _synchronized(self, node: Node, entry: Step, after: Step, context: _Context) -> None:
        entry.code = node.named_children[0]
        entry.next.append(self._statement(node.named_children[-1], after, context))

    def _try(self, node: Node, entry: Step, after: Step, context: _Context) -> None:
        clauses = node.named_children
        if clauses[-1].type == "finally_clause":
            end = self._step(node.start_byte, context)
            end.resumes.append(after)
            cleanup = self._statement(clauses[-1].named_children[-1], end, context)
            # Going round the block as well keeps `after` reachable only if the guarded code completes.
            after = self._step(node.start_byte, context, None, cleanup, after)
            context = context._replace(handlers=(cleanup,), cleanups=(*context.cleanups, end))
        catches = []
        for clause in clauses:
            if clause.type == "catch_clause":
                *header, block = clause.named_children
                catches.append(self._evaluate(header, self._statement(block, after, context), context))
        context = context._replace(handlers=(*catches, *context.handlers))
        closing = self._step(node.start_byte, context, None, after)
        body = self._branch(node.child_by_field_name("body"), closing, context)
        entry.next.append(self._evaluate([node.child_by_field_name("resources")], body, context))
