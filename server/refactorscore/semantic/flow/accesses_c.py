"""How C and C++ read, write and give away a variable."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache, partial

from tree_sitter import Node

from refactorscore.semantic.attributes import without_cleanup
from refactorscore.semantic.flow.accesses import VariableAccess, enclosing, note_assignment
from refactorscore.semantic.flow.borrowing import only_borrows
from refactorscore.semantic.flow.sites import MEASURED, SHARED, SPELLED, Sites
from refactorscore.semantic.macros import MacroEffects, Macros, Operand
from refactorscore.semantic.names import standard_names
from refactorscore.semantic.names.variables import Variable
from refactorscore.semantic.types.inference_base import Inference, type_arguments
from refactorscore.semantic.types.statuses import STATUS_READERS, success_of
from refactorscore.semantic.types.written import Type, spelled_type
from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.declarations import FunctionSymbol
from refactorscore.symbols.index import simple_name
from refactorscore.syntax.declarators import split_name, text_of, without_type_arguments
from refactorscore.syntax.expressions import TRUTH_OPERATORS, arguments_of, operator_of
from refactorscore.syntax.languages import Language

_PLAIN_VALUE = re.compile(r"std::(?:string|(?:vector|set|map)<(?:std::string|[a-z_\d ]+|[^<>]*\*|, ?)+>)")
_CONTAINED_MEMBERS = frozenset((
    *("append", "assign", "clear", "compare", "count", "empty", "length", "pop_back", "push_back"),
    *("reserve", "resize", "size", "substr"),
))  # fmt: skip
_VIEW = re.compile(r"std::(?:w?string_view|span<.*>)")
_VIEW_CHANGES = ("remove_prefix", "remove_suffix", "swap")
_CHOOSERS = ("std::min", "std::max", "std::clamp", "min", "max")
_BINDING_PLACES = ("initializer_list", "for_range_loop", "gnu_asm_output_operand", "gnu_asm_input_operand")


def is_plain_value(type: Type) -> bool:
    """A standard container whose copying and destruction nothing can observe."""
    return not type.layers and _PLAIN_VALUE.fullmatch(type.base) is not None


def _is_view(type: Type) -> bool:
    return not type.layers and _VIEW.fullmatch(type.base) is not None


def _types_at(overloads: Iterable[FunctionSymbol], arguments: Node, position: int) -> set[str]:
    """An overload with fewer parameters than there are arguments cannot be meant."""
    has_pack = any(each.type == "parameter_pack_expansion" for each in arguments.named_children)
    needed = position + 1 if has_pack else arguments.named_child_count
    return {
        each.parameter_types[min(position, len(each.parameter_types) - 1)]
        for each in overloads
        if needed <= len(each.parameter_types) or each.is_variadic
    }


class CAccesses:
    def __init__(self, sites: Sites, types: Inference, macros: Macros, workspace: Workspace) -> None:
        self._sites = sites
        self._types = types
        self._macros = macros
        self._workspace = workspace
        self._index = workspace.index
        self._is_cpp = types.parsed.language is Language.CPP
        self.type_of = cache(self._resolved_type)
        self.is_scalar = cache(self._is_scalar)

    def _resolved_type(self, variable: Variable) -> Type | None:
        written = self._types.of_variable(variable)
        return self._types.resolved(without_cleanup(written)) if written else None

    def _is_scalar(self, variable: Variable) -> bool | None:
        type = self.type_of(variable)
        return self._is_copied_freely(type) if type else None

    def _is_copied_freely(self, type: Type) -> bool | None:
        meaning = self._types.resolved(type).without_reference()
        return _is_view(meaning) or self.is_status(meaning) or self._types.is_scalar(type)

    def is_status(self, type: Type | None) -> bool:
        return self._is_cpp and type is not None and success_of(self._types, type) is not None

    def classify(self, access: VariableAccess, node: Node) -> None:
        type = self.type_of(access.variable)
        if access.setting & SHARED or (node.type == "type_identifier" and not access.setting & MEASURED):
            access.expose()
        elif self._is_cpp and not (type and type.is_array) and not self.is_scalar(access.variable):
            access.expose(escapes=not (type and is_plain_value(type) and self._stays_contained(node)))
        elif type and _is_view(type) and (member := self._member_used(node)):
            if member in _VIEW_CHANGES:
                access.expose(escapes=False)
        elif type and self.is_status(type.without_reference()) and (member := self._member_used(node)):
            if not STATUS_READERS.fullmatch(member):
                access.expose()
        else:
            self._classify_operand(access, node, decays=bool(type and type.is_array))

    def _member_used(self, node: Node) -> str:
        operand, parent = enclosing(self._sites, node)
        if parent is not None and parent.type == "subscript_expression" and parent.children[0] == operand:
            return "operator[]"
        return text_of(parent.child_by_field_name("field")) if parent else ""

    def classify_hidden(
        self, access: VariableAccess, macro: MacroEffects, operand: Operand, use: Node | None
    ) -> None:
        """`use` is the macro's name or call, if the tree shows it."""
        variable = access.variable
        type = self.type_of(variable)
        access.writes |= operand in macro.assigned
        access.setting |= MEASURED * (operand in macro.measured) | SPELLED * (operand in macro.spelled)
        is_object = self.is_scalar(variable) is False or type is None or type.is_array
        may_bind = self._is_cpp and (operand in macro.handed_on or use is None or macro.is_opaque)
        if operand in macro.addressed or is_object or (may_bind and not (type and type.is_const)):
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
            access.lend(partial(self._is_borrowed, parent))
        elif decays:
            access.lend(partial(self._is_borrowed, operand))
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
        if self._is_cpp and kind == "comma_expression":
            return parent.children[-1] == operand
        if self._is_cpp and kind == "conditional_expression":
            return parent.children[0] != operand and all(
                arm.type in ("identifier", "subscript_expression", "field_expression", "pointer_expression")
                for arm in parent.named_children[1:]
            )
        return False

    def _is_borrowed(self, pointer: Node) -> bool:
        """Whether the pointer goes straight to a function that does not keep it."""
        parent = self._sites.parent(pointer)
        while parent is not None and parent.type in (
            *("parenthesized_expression", "cast_expression", "binary_expression"),
        ):
            pointer, parent = parent, self._sites.parent(parent)
        call = self._sites.parent(parent) if parent and parent.type == "argument_list" else None
        if parent is None or call is None or self._types.scopes.variable_of(call.children[0]):
            return False
        return only_borrows(call, parent.named_children.index(pointer), self._macros, self._workspace)

    def _classify_argument(self, access: VariableAccess, operand: Node, arguments: Node) -> None:
        call = self._sites.parent(arguments)
        if call is None or call.type != "call_expression":
            if not (call and self._is_cpp and self._constructor_copies(call, arguments, operand)):
                access.expose()
            return
        name, position = text_of(call.children[0]), arguments.named_children.index(operand)
        if macro := self._macros.effects(name):
            self.classify_hidden(access, macro, macro.operand(position), call)
        elif self._macros.is_unresolved(name):
            access.expose()
        elif self._is_cpp and name in _CHOOSERS and not self._macros.is_function(name.removeprefix("std::")):
            self._classify_operand(access, call, decays=False)  # The result refers to an argument.
            access.reads = True
        elif self._is_cpp:
            if not self.takes_copy(call, position):
                access.expose()
        elif not self._is_function(call.children[0], name):
            access.writes = True  # It may be a macro from a header outside the workspace.

    def _constructor_copies(self, holder: Node, arguments: Node, operand: Node) -> bool:
        """For `new Type(x)` and `Type name(x)`."""
        is_named = holder.type == "init_declarator" and holder.children[0].type == "identifier"
        typed = holder.parent if is_named else holder if holder.type == "new_expression" else None
        written = typed.child_by_field_name("type") if typed else None
        if written is None or written.type != "type_identifier" or arguments != holder.children[-1]:
            return False
        name, position = text_of(written), arguments.named_children.index(operand)
        if self._types.resolved(Type(name)).base != name:
            return False
        types = _types_at(self._types.lookup.possible_methods(name, name), arguments, position)
        return bool(types) and all(map(self._is_copy, types))

    def _is_function(self, callee: Node, name: str) -> bool:
        return (
            callee.type != "identifier"
            or name in standard_names.C_FUNCTIONS
            or name in standard_names.PLAIN_MACROS
            or name.startswith("__builtin_")
            or self._types.scopes.variable_of(callee) is not None
            or self._macros.is_declared(name)
        )

    def takes_copy(self, call: Node, position: int) -> bool:
        callee = call.children[0]
        if callee.type == "primitive_type":
            return True
        if callee.type == "field_expression":
            receiver = self._receiver(callee)
            written_receiver = self._types.of_part(callee, "argument")
            is_direct = operator_of(callee) == "." or (written_receiver and written_receiver.is_pointer)
            if receiver.startswith("std::") and is_direct:
                # An element of a class type may be built around a reference to the argument.
                holds_values = all(map(self._is_copy, type_arguments(receiver)))
                return holds_values and text_of(callee.children[-1]) in standard_names.CPP_READERS
        elif not self._types.scopes.variable_of(callee):
            scope, last = split_name(callee)
            name = text_of(last)
            if name.endswith("_cast"):
                return "&" not in text_of(callee)
            if scope == ("std",) or not self.callees(call):
                return name in standard_names.C_FUNCTIONS or name in ("assert", "to_string")
        written = self.parameter_types(call, position)
        return bool(written) and all(map(self._is_copy, written))

    def _receiver(self, member: Node) -> str:
        written = self._types.of_part(member, "argument")
        return self._types.resolved(written).base if written else ""

    def callees(self, call: Node) -> list[FunctionSymbol]:
        """The functions of the workspace that the call may mean."""
        callee, lookup = call.children[0], self._types.lookup
        if callee.type == "field_expression":
            owner = simple_name(without_type_arguments(self._receiver(callee)))
            return list(lookup.possible_methods(owner, text_of(callee.child_by_field_name("field"))))
        if call.type != "call_expression" or self._types.scopes.variable_of(callee):
            return []
        scope, last = split_name(callee)
        name = text_of(last)
        function = self._types.parsed.function_at(call.start_byte)
        owners = {name, *scope[-1:], *([function.owner] if function and function.owner else [])}
        known = [method for owner in owners for method in lookup.possible_methods(owner, name)]
        free = self._index.functions(name) or lookup.free_functions(name)
        return [] if scope == ("std",) else [*known, *(each.symbol for each in free)]

    def parameter_types(self, call: Node, position: int) -> set[str]:
        """The types that may receive an argument, as written. There are none for an unknown callee."""
        return _types_at(self.callees(call), call.children[-1], position)

    def _is_copy(self, written: str) -> bool:
        """A class may have a constructor that keeps a reference to what it converts."""
        type = spelled_type(written, Language.CPP)
        if type is None:
            return written == "..."
        meaning = self._types.resolved(type)
        is_value = (
            meaning.is_array or self._is_copied_freely(meaning) or is_plain_value(meaning.unqualified())
        )
        return not meaning.is_reference and bool(is_value)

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
        if kind in ("binary_expression", "subscript_argument_list") and self._may_keep(operand, parent):
            return True
        if kind == "assignment_expression":
            assigned = self._types.of(parent.children[0])
            return assigned is not None and not self._is_copy(str(assigned.without_reference()))
        if kind in ("init_declarator", "declaration"):
            declared = parent.child_by_field_name("declarator")
            target = declared and self._types.scopes.lookup(text_of(declared).lstrip("* "), declared.end_byte)
            type = self.type_of(target) if target else None
            return (
                type is None or type.is_reference or not (self._types.is_scalar(type) or self.is_status(type))
            )
        return kind in _BINDING_PLACES or (kind == "cast_expression" and "&" in text_of(parent.children[1]))

    def _may_keep(self, operand: Node, operation: Node) -> bool:
        """Whether a local object's own operator takes `operand` by reference, as in `query << id`."""
        is_index = operation.type == "subscript_argument_list"
        symbol = "[]" if is_index else operator_of(operation)
        holder = (self._sites.parent(operation) or operation) if is_index else operation
        while holder.type in ("binary_expression", "subscript_expression"):
            holder = holder.children[0]
        variable = self._types.scopes.variable_of(holder) if holder != operand else None
        type = self.type_of(variable) if variable and symbol not in TRUTH_OPERATORS else None
        if type is None or type.without_reference().layers or type.is_arithmetic:
            return False
        owner = simple_name(without_type_arguments(type.base))
        members = self._types.lookup.possible_methods(owner, f"operator{symbol}")
        return any("&" in written for each in members for written in each.parameter_types)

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
