"""Where each name stands in a function: in which step, under which nodes, and in what setting."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.semantic.flow.graph import Flow, Step
from refactorscore.semantic.macros import Macros
from refactorscore.semantic.names.standard_names import PLAIN_MACROS
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import SHORT_CIRCUITS, operator_of
from refactorscore.text.snapshot import Span

# A name's setting is a mask of these bits.
UNCERTAIN = 1  # The code may not run.
MEASURED = 2  # Only its type or size counts, as in `sizeof`.
CONSTANT = 4  # It must be known at compile time.
SPELLED = 8  # A macro depends on its spelling.
CAPTURED = 16  # It lies in a lambda or a local class.
SHARED = 32  # That lambda captures by reference.

_SETTINGS = {
    **dict.fromkeys(("conditional_expression", "ternary_expression", "assert_statement"), UNCERTAIN),
    **dict.fromkeys(("switch_expression", "compound_statement", "generic_expression"), UNCERTAIN),
    **dict.fromkeys(
        ("sizeof_expression", "alignof_expression", "macro_type_specifier"), UNCERTAIN | MEASURED
    ),
    **dict.fromkeys(("array_declarator", "template_argument_list", "static_assert_declaration"), CONSTANT),
    **dict.fromkeys(("bitfield_clause", "enumerator", "switch_label", "annotation"), CONSTANT),
    **dict.fromkeys(("class_body", "field_declaration_list"), UNCERTAIN | CAPTURED),
    "decltype": UNCERTAIN | MEASURED,
}
_NAMES = ("identifier", "type_identifier")
_LISTED = (
    *("call_expression", "method_invocation", "object_creation_expression", "cast_expression"),
    *("assignment_expression", "update_expression", "throw_statement", "compound_literal_expression"),
    *("compound_statement", "attributed_statement", "resource", "new_expression"),
)


class Site(NamedTuple):
    step: Step
    setting: int


class Sites:
    def __init__(self, flow: Flow, macros: Macros) -> None:
        self.of_name: dict[int, Site] = {}
        """The site of each name, by the name's offset."""
        self._macros = macros
        self._parents: dict[int, Node] = {}
        self._listed: dict[str, list[Node]] = defaultdict(list)
        self._working = [step for step in flow.steps if step.code is not None]
        for step in self._working:
            self._walk(step)
        for nodes in self._listed.values():
            nodes.sort(key=_start)

    def parent(self, node: Node) -> Node | None:
        """None at the top of a step. Unlike `Node.parent`, this does not search from the root."""
        return self._parents.get(node.id)

    def step_at(self, offset: int) -> Step | None:
        """The step whose code holds `offset`, or else the next one."""
        at = bisect_left(self._working, offset + 1, key=lambda step: step.code.end_byte if step.code else 0)
        return self._working[at] if at < len(self._working) else None

    def nodes(self, span: Span, *kinds: str) -> list[Node]:
        """Calls, assignments and the like that start in `span`."""
        found = []
        for kind in kinds:
            nodes = self._listed.get(kind, [])
            found += nodes[
                bisect_left(nodes, span.start, key=_start) : bisect_left(nodes, span.end, key=_start)
            ]
        return found

    def setting_of(self, node: Node) -> int:
        setting = 0
        while (parent := self.parent(node)) is not None:
            setting |= self._setting_within(parent, parent.type)
            node = parent
        return setting

    def _walk(self, step: Step) -> None:
        parents, listed = self._parents, self._listed
        pending = [(step.code, 0)] if step.code else []
        while pending:
            node, setting = pending.pop()
            kind = node.type
            if kind in _NAMES:
                self.of_name[node.start_byte] = Site(step, setting)
                continue
            if kind in _LISTED:
                listed[kind].append(node)
            setting |= self._setting_within(node, kind)
            for child in node.named_children:
                parents[child.id] = node
                pending.append((child, setting))

    def _setting_within(self, node: Node, kind: str) -> int:
        if kind == "binary_expression":
            return UNCERTAIN if operator_of(node) in SHORT_CIRCUITS else 0
        if kind == "call_expression":
            return self._setting_in_call(text_of(node.children[0]))
        if kind == "lambda_expression":
            return UNCERTAIN | CAPTURED | SHARED * ("&" in text_of(node.child_by_field_name("captures")))
        if kind == "declaration":
            return CONSTANT * (text_of(node.children[0]) in ("constexpr", "static"))
        return _SETTINGS.get(kind, 0)

    def _setting_in_call(self, callee: str) -> int:
        if "typeof" in callee or callee == "typeid":
            return UNCERTAIN | MEASURED
        if macro := self._macros.effects(callee):
            measures, spells = (
                any(isinstance(each, int) for each in operands)
                for operands in (macro.measured, macro.spelled)
            )
            return UNCERTAIN | MEASURED * measures | SPELLED * spells
        return UNCERTAIN * (callee in PLAIN_MACROS or self._macros.is_unresolved(callee))


def _start(node: Node) -> int:
    return node.start_byte
