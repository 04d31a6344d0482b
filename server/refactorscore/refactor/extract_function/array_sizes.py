"""C passes an array as a pointer, so the new function gets its `sizeof` as a parameter of its own."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from refactorscore.semantic.flow.accesses import VariableAccess, enclosing
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.sites import CONSTANT, MEASURED
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span


def size_places(body: AnalysedBody, accesses: Sequence[VariableAccess]) -> list[Span] | None:
    """Each `sizeof array`. None if the code needs the array's type otherwise, or a constant size."""
    places = []
    for access in accesses:
        if not access.setting & MEASURED:
            continue
        if access.node is None or (access.is_addressed and _is_whole_address(body, access.node)):
            return None
        holder = enclosing(body.sites, access.node)[1]
        if holder is not None and holder.type in ("subscript_expression", "pointer_expression"):
            continue  # An element has the same type behind a pointer.
        if holder is None or holder.type != "sizeof_expression" or access.setting & CONSTANT:
            return None
        code = access.step.code if access.step else None
        if body.macros.enclosing_call(holder) or (
            code and code.parent and code.parent.type == "case_statement"
        ):
            return None
        places.append(span_of(holder))
    return places


def _is_whole_address(body: AnalysedBody, array: Node) -> bool:
    holder = enclosing(body.sites, array)[1]
    return holder is not None and body.parsed.text(holder).startswith("&")
