"""What each mention of a local variable does to it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from tree_sitter import Node

from refactorscore.semantic.flow.graph import Step
from refactorscore.semantic.flow.sites import UNCERTAIN, Sites
from refactorscore.semantic.names.variables import Variable
from refactorscore.syntax.expressions import operator_of


@dataclass(slots=True)
class VariableAccess:
    variable: Variable
    offset: int
    node: Node | None
    """None where a macro or a repair hides the mention."""
    step: Step | None
    setting: int
    reads: bool = True
    writes: bool = False
    is_addressed: bool = False
    """Its storage is used, not only its value."""
    _escapes: bool = False
    _is_borrowed: Callable[[], bool] | None = None

    @property
    def escapes(self) -> bool:
        """Whether a pointer or reference to it may outlive the statement."""
        if not self._escapes and (is_borrowed := self._is_borrowed):
            self._escapes |= not is_borrowed()
            self._is_borrowed = None
        return self._escapes

    @property
    def kills(self) -> bool:
        return self.writes and not self.reads and not self.setting & UNCERTAIN

    def expose(self, escapes: bool = True) -> None:
        self.writes = self.is_addressed = True
        self._escapes |= escapes

    def lend(self, is_borrowed: Callable[[], bool]) -> None:
        """Its address goes to a callee. Reading that callee is slow, so it waits until somebody asks."""
        self.expose(escapes=self.escapes)
        self._is_borrowed = is_borrowed


def enclosing(sites: Sites, node: Node) -> tuple[Node, Node | None]:
    """The node with its parentheses, and what holds them."""
    parent = sites.parent(node)
    while parent is not None and parent.type == "parenthesized_expression":
        node, parent = parent, sites.parent(parent)
    return node, parent


def note_assignment(access: VariableAccess, operand: Node, parent: Node, is_whole: bool = True) -> bool:
    """Whether `parent` assigns to `operand`, which is the variable or a part of it."""
    if parent.type == "assignment_expression" and parent.children[0] == operand:
        access.writes = True
        access.reads = not is_whole or operator_of(parent) != "="
    elif parent.type == "update_expression":
        access.writes = True
    else:
        return False
    return True


def classify_java(sites: Sites, access: VariableAccess, node: Node) -> None:
    operand, parent = enclosing(sites, node)
    if parent is not None:
        note_assignment(access, operand, parent)
