"""Whether a function of the workspace may keep a pointer that it is given."""

from __future__ import annotations

from functools import lru_cache

from tree_sitter import Node

from refactorscore.semantic.macros import Macros
from refactorscore.semantic.names import standard_names
from refactorscore.semantic.names.scopes import Scopes
from refactorscore.semantic.names.variables import VariableKind
from refactorscore.semantic.types.inference import infer_types
from refactorscore.semantic.types.inference_base import Inference
from refactorscore.semantic.workspace import SeenFrom, Workspace
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import TRUTH_OPERATORS, operator_of, with_parentheses
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.repairs import RepairKind
from refactorscore.syntax.tokens import is_spelled
from refactorscore.syntax.units import Function

_DEEPEST = 3
_MOST_DEFINITIONS = 3


def only_borrows(call: Node, position: int, macros: Macros, workspace: Workspace, depth: int = 0) -> bool:
    """Whether the callee is done with this argument, a pointer, when it returns."""
    name = text_of(call.children[0]).removeprefix("std::")
    if macros.effects(name):
        return False
    if not macros.is_function(name):
        is_discarded = call.parent is None or call.parent.type == "expression_statement"
        return name in standard_names.BORROWING_FUNCTIONS or (
            name in standard_names.FILLING_FUNCTIONS and is_discarded
        )
    own = workspace.index.file(workspace.path)
    if own is None or own.language is not Language.C or depth == _DEEPEST:
        return False
    seen = SeenFrom(workspace.path, workspace.index, workspace.parsed)
    known = _answers(seen, macros.parsed, workspace.index.revision)
    if (name, position, depth) not in known:
        known[name, position, depth] = _definitions_borrow(name, position, seen, depth, macros.parsed)
    return known[name, position, depth]


@lru_cache(maxsize=4)
def _answers(workspace: SeenFrom, caller: ParsedFile, revision: int) -> dict[tuple[str, int, int], bool]:
    """Few callers are kept, because an editor's workspace holds a version of every open document."""
    return {}


def _definitions_borrow(
    name: str, position: int, workspace: SeenFrom, depth: int, caller: ParsedFile
) -> bool:
    paths = {path for path, each in workspace.index.functions(name) if each.has_body}
    paths = paths & {workspace.path} or paths
    if not 0 < len(paths) <= _MOST_DEFINITIONS:
        return False
    for path in paths:
        file = caller if path == workspace.path else workspace.parsed(path)
        definitions = [each for each in file.functions if each.name == name] if file else []
        seen = SeenFrom(path, workspace.index, workspace.parsed)
        if (
            not file
            or not definitions
            or any(_may_keep(file, each, position, seen, depth) for each in definitions)
        ):
            return False
    return True


def _may_keep(
    parsed: ParsedFile, function: Function, position: int, workspace: Workspace, depth: int
) -> bool:
    if function.has_error or parsed.language is not Language.C:
        return True
    scopes, macros = Scopes(parsed, function.node), Macros(parsed, workspace)
    parameters = [each for each in scopes.variables if each.kind is VariableKind.PARAMETER]
    if scopes.doubts or len(parameters) != len(function.parameters) or position >= len(parameters):
        return True
    pointer = parameters[position]
    for repair in parsed.repairs_in(function.body_span):
        if repair.kind is not RepairKind.CONDITIONAL and is_spelled(
            pointer.name, parsed.lexed.skeleton, repair.span
        ):
            return True
    if any((macro := macros.effects(text_of(each))) and pointer.name in macro.names for each in scopes.free):
        return True
    types = infer_types(parsed, scopes, workspace)
    return not all(_stays_inside(use, types, macros, workspace, depth) for use in pointer.uses)


def _stays_inside(use: Node, types: Inference, macros: Macros, workspace: Workspace, depth: int) -> bool:
    pointer = with_parentheses(use)
    parent = pointer.parent
    if parent is None:
        return False
    if parent.type == "if_statement" or operator_of(parent) in TRUTH_OPERATORS:
        return True
    if parent.type == "argument_list" and (call := parent.parent):
        if text_of(call.children[0]) == "assert":
            return True
        is_variable = types.scopes.variable_of(call.children[0]) is not None
        position = parent.named_children.index(pointer)
        return not is_variable and only_borrows(call, position, macros, workspace, depth + 1)
    place = pointer
    while (outer := place.parent) is not None and _is_part(place, outer, is_pointer=place == pointer):
        place = with_parentheses(outer)
    if place == pointer or outer is None:
        return False
    if outer.type == "sizeof_expression" or (
        outer.type == "assignment_expression" and outer.children[0] == place
    ):
        return True
    # An array inside the object turns into a pointer to it, and a macro may take any argument's address.
    type = types.of(place)
    is_addressed = outer.type == "pointer_expression" and operator_of(outer) == "&"
    is_value = type is not None and types.is_scalar(type) is True
    return is_value and not is_addressed and not _macro_may_address(place, macros)


def _macro_may_address(node: Node, macros: Macros) -> bool:
    """Whether it lies in an argument whose address a macro takes, or hands to its user's `&`."""
    if macros.enclosing_call(node) is None:
        return False
    while (parent := node.parent) is not None and not parent.type.endswith("_statement"):
        if parent.type == "pointer_expression" and operator_of(parent) == "&":
            return True
        if parent.type == "argument_list" and (call := parent.parent):
            name = text_of(call.children[0])
            macro = macros.effects(name)
            position = parent.named_children.index(node)
            if macro and (macro.is_opaque or macro.operand(position) in macro.addressed | macro.spelled):
                return True
            if macro is None and macros.is_unresolved(name):
                return True
        node = parent
    return False


def _is_part(inner: Node, outer: Node, is_pointer: bool) -> bool:
    if outer.type == "field_expression":
        return is_pointer or operator_of(outer) == "."
    is_followed = outer.type == "subscript_expression" and outer.children[0] == inner
    return is_pointer and (is_followed or (outer.type == "pointer_expression" and operator_of(outer) == "*"))
