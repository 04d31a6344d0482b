"""How C and C++ read, write and give away a variable."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

from tree_sitter import Node

from refactorscore.semantic.flow.accesses import VariableAccess, enclosing, note_assignment
from refactorscore.semantic.flow.sites import MEASURED, SHARED, SPELLED, Sites
from refactorscore.semantic.macros import MacroEffects, Macros, Operand
from refactorscore.semantic.names import standard_names
from refactorscore.semantic.names.variables import Variable
from refactorscore.semantic.types.inference_base import Inference
from refactorscore.semantic.types.written import Type, spelled_type
from refactorscore.symbols.declarations import FunctionSymbol
from refactorscore.symbols.index import WorkspaceIndex, simple_name
from refactorscore.syntax.declarators import split_name, text_of, without_type_arguments
from refactorscore.syntax.expressions import arguments_of, operator_of
from refactorscore.syntax.languages import Language

_PLAIN_VALUE = re.compile(r"std::(?:string|(?:vector|set|map)<(?:std::string|[a-z_\d ]+|[^<>]*\*|, ?)+>)")
_CONTAINED_MEMBERS = frozenset((
    *("append", "assign", "clear", "compare", "count", "empty", "length", "pop_back", "push_back"),
    *("reserve", "resize", "size", "substr"),
))  # fmt: skip
_BINDING_PLACES = ("initializer_list", "for_range_loop", "gnu_asm_output_operand", "gnu_asm_input_operand")


def is_plain_value(type: Type) -> bool:
    """A standard container whose copying and destruction nothing can observe."""
    return not type.layers and _PLAIN_VALUE.fullmatch(type.base) is not None


class CAccesses:
    def __init__(self, sites: Sites, types: Inference, macros: Macros, index: WorkspaceIndex) -> None:
        self._sites = sites
        self._types = types
        self._macros = macros
        self._index = index
        self._is_cpp = types.parsed.language is Language.CPP
        self.type_of = cache(self._resolved_type)
        self.is_scalar = cache(self._is_scalar)

    def _resolved_type(self, variable: Variable) -> Type | None:
        written = self._types.of_variable(variable)
        return self._types.resolved(written) if written else None

    def _is_scalar(self, variable: Variable) -> bool | None:
        type = self.type_of(variable)
        return self._types.is_scalar(type) if type else None

    def classify(self, access: VariableAccess, node: Node) -> None:
        type = self.type_of(access.variable)
        if access.setting & SHARED or (node.type == "type_identifier" and not access.setting & MEASURED):
            access.expose()
        elif self._is_cpp and not (type and type.is_array) and not self.is_scalar(access.variable):
            access.expose(escapes=not (type and is_plain_value(type) and self._stays_contained(node)))
        else:
            self._classify_operand(access, node, decays=bool(type and type.is_array))

    def classify_hidden(
        self, access: VariableAccess, macro: MacroEffects, operand: Operand, use: Node | None
    ) -> None:
        """`use` is the macro's name or call, if the tree shows it."""
        variable = access.variable
        type = self.type_of(variable)
        access.writes |= operand in macro.assigned
        access.setting |= MEASURED * (operand in macro.measured) | SPELLED * (operand in macro.spelled)
        is_object = self.is_scalar(variable) is False or type is None or type.is_array
        if operand in macro.addressed or is_object or (self._is_cpp and not (type and type.is_const)):
            access.expose()
        elif operand in macro.yielded and use is not None:
            self._classify_operand(access, use, decays=False)
            access.reads = True

    def _classify_operand(self, access: VariableAccess, node: Node, decays: bool) -> None:
        operand, parent = enclosing(self._sites, node)
        is_whole = True
        while parent is not None and self._is_part(access.variable, operand, parent, is_whole):
            is_whole = False
            operand, parent = enclosing(self._sites, parent)
        if parent is not None and note_assignment(access, operand, parent, is_whole):
            return
        if access.setting & MEASURED and parent is not None and parent.type == "sizeof_expression":
            access.reads = False
            return
        if not is_whole:
            part = self._types.of(operand)
            decays = part is None or self._types.is_scalar(part) is not True
        if parent is not None and parent.type == "pointer_expression" and operator_of(parent) == "&":
            access.setting |= MEASURED * (decays and is_whole)  # `&array` has the size in its type.
            access.expose(escapes=not self._is_borrowed(parent))
        elif decays:
            access.expose(escapes=not self._is_borrowed(operand))
        if parent is None:
            return
        if parent.type == "argument_list":
            self._classify_argument(access, operand, parent)
        elif parent.type.startswith("gnu_asm") or (self._is_cpp and self._may_bind(operand, parent)):
            access.expose()

    def _is_part(self, variable: Variable, operand: Node, parent: Node, is_whole: bool) -> bool:
        """Whether `parent` still stands for the variable's own storage."""
        kind = parent.type
        if kind == "field_expression":
            return operator_of(parent) == "."
        if kind == "subscript_expression" and parent.children[0] == operand:
            type = self.type_of(variable) if is_whole else self._types.of(operand)
            return not (type and self._types.resolved(type).is_pointer)
        if self._is_cpp and kind == "conditional_expression":
            return parent.children[0] != operand and all(
                arm.type in ("identifier", "subscript_expression", "field_expression", "pointer_expression")
                for arm in parent.named_children[1:]
            )
        return False

    def _is_borrowed(self, pointer: Node) -> bool:
        """Whether the pointer goes straight to a library function that does not keep it."""
        parent = self._sites.parent(pointer)
        while parent is not None and parent.type in (
            *("parenthesized_expression", "cast_expression", "binary_expression"),
        ):
            parent = self._sites.parent(parent)
        call = self._sites.parent(parent) if parent and parent.type == "argument_list" else None
        if call is None:
            return False
        name = text_of(call.children[0]).removeprefix("std::")
        if self._macros.is_declared(name) or self._macros.effects(name):
            return False
        user = self._sites.parent(call)
        is_discarded = user is None or user.type == "expression_statement"
        return name in standard_names.BORROWING_FUNCTIONS or (
            name in standard_names.FILLING_FUNCTIONS and is_discarded
        )

    def _classify_argument(self, access: VariableAccess, operand: Node, arguments: Node) -> None:
        call = self._sites.parent(arguments)
        if call is None or call.type != "call_expression":
            access.expose()
            return
        name, position = text_of(call.children[0]), arguments.named_children.index(operand)
        if macro := self._macros.effects(name):
            self.classify_hidden(access, macro, macro.operand(position), call)
        elif self._macros.is_unresolved(name):
            access.expose()
        elif self._is_cpp:
            if not self._takes_copy(call, position):
                access.expose()
        elif not self._is_function(call.children[0], name):
            access.writes = True  # It may be a macro from a header outside the workspace.

    def _is_function(self, callee: Node, name: str) -> bool:
        return (
            callee.type != "identifier"
            or name in standard_names.C_FUNCTIONS
            or name in standard_names.PLAIN_MACROS
            or name.startswith("__builtin_")
            or self._types.scopes.variable_of(callee) is not None
            or self._macros.is_declared(name)
        )

    def _takes_copy(self, call: Node, position: int) -> bool:
        callee = call.children[0]
        if callee.type == "primitive_type":
            return True
        if callee.type == "field_expression":
            name = text_of(callee.child_by_field_name("field"))
            written = self._types.of_part(callee, "argument")
            receiver = without_type_arguments(self._types.resolved(written).base) if written else ""
            if receiver.startswith("std::") and operator_of(callee) == ".":
                return name in standard_names.CPP_READERS
            return self._all_copy(self._types.lookup.possible_methods(simple_name(receiver), name), position)
        if self._types.scopes.variable_of(callee):
            return False
        scope, last = split_name(callee)
        name = text_of(last)
        if name.endswith("_cast"):
            return "&" not in text_of(callee)
        function = self._types.parsed.function_at(call.start_byte)
        owners = {name, *scope[-1:], *([function.owner] if function and function.owner else [])}
        known = [method for owner in owners for method in self._types.lookup.possible_methods(owner, name)]
        known += (each.symbol for each in self._index.functions(name))
        if known and scope != ("std",):
            return self._all_copy(known, position)
        return name in standard_names.C_FUNCTIONS or name in ("assert", "min", "max", "to_string")

    def _all_copy(self, functions: Iterable[FunctionSymbol], position: int) -> bool:
        written = {
            each.parameter_types[min(position, len(each.parameter_types) - 1)]
            for each in functions
            if position < len(each.parameter_types) or each.is_variadic
        }
        return bool(written) and all(map(self._is_copy, written))

    def _is_copy(self, written: str) -> bool:
        type = spelled_type(written, Language.CPP)
        return written == "..." or (type is not None and not self._types.resolved(type).is_reference)

    def _may_bind(self, operand: Node, parent: Node) -> bool:
        """Whether a reference may be bound to `operand` here."""
        kind = parent.type
        if (
            kind == "binary_expression"
            and operator_of(parent) in (">>", "&")
            and parent.children[0] != operand
        ):
            stream = self._types.of(parent.children[0])
            return not (stream and self._types.is_scalar(stream))
        if kind in ("init_declarator", "declaration"):
            declared = parent.child_by_field_name("declarator")
            target = declared and self._types.scopes.lookup(text_of(declared).lstrip("* "), declared.end_byte)
            type = self.type_of(target) if target else None
            return type is None or type.is_reference or not self._types.is_scalar(type)
        return kind in _BINDING_PLACES or (kind == "cast_expression" and "&" in text_of(parent.children[1]))

    def _stays_contained(self, node: Node) -> bool:
        """Whether this use of a string or container hands out no pointer into it."""
        operand, parent = enclosing(self._sites, node)
        if parent is None:
            return False
        if parent.type == "field_expression":
            return text_of(parent.child_by_field_name("field")) in _CONTAINED_MEMBERS
        if parent.type == "assignment_expression":
            return parent.children[0] == operand or operator_of(parent) == "+="
        if parent.type == "argument_list" and (call := self._sites.parent(parent)):
            known = self._types.library_call(call)
            return known is not None and operand in arguments_of(call)
        return parent.type == "binary_expression"
