"""Which uses of a C++ object would mean the same if the object were const."""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.semantic.flow.accesses import VariableAccess, enclosing
from refactorscore.semantic.flow.accesses_c import is_plain_value
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.types.inference_base import type_arguments
from refactorscore.semantic.types.written import Type, spelled_type
from refactorscore.symbols.index import simple_name
from refactorscore.syntax.declarators import text_of, without_type_arguments
from refactorscore.syntax.expressions import operator_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.patterns import word_set

_CONST_MEMBERS = word_set(
    """c_str capacity cbegin cend compare contains count empty ends_with has_value length size starts_with
    substr"""
)
_CONST_STRING_MEMBERS = word_set("find find_first_not_of find_first_of find_last_not_of find_last_of rfind")
_STANDARD_VALUES = word_set(
    "array deque list map optional set string string_view unordered_map unordered_set vector"
)
_STANDARD_POINTERS = ("shared_ptr", "unique_ptr")
_SEQUENCES = ("array", "deque", "string", "vector")
_ITERATOR = re.compile(r"std::.*::(?:const_)?(?:reverse_)?iterator")


def only_reads(body: AnalysedBody, access: VariableAccess) -> bool:
    type = body.c.type_of(access.variable)
    if access.node is None or type is None or body.macros.enclosing_call(access.node):
        return False
    type = type.without_reference()
    return not type.layers and _only_reads(body, access.node, type)


def _only_reads(body: AnalysedBody, node: Node, type: Type) -> bool:
    operand, parent = enclosing(body.sites, node)
    library = without_type_arguments(type.base).removeprefix("std::") if type.base.startswith("std::") else ""
    if type.layers or _ITERATOR.fullmatch(type.base):
        library = ""
    is_scalar = bool(body.types.is_scalar(type))
    is_iterator = not type.layers and _ITERATOR.fullmatch(type.base) is not None
    # What a pointer leads to stays as it is when the pointer becomes const.
    points = library in _STANDARD_POINTERS or is_iterator or type.is_pointer
    if (loop := operand.parent) and loop.type == "for_range_loop":
        return library in _STANDARD_VALUES and _element(type) is not None and _loop_only_reads(body, loop)
    if parent is None:
        return (points or is_scalar) and node.parent is not None and node.parent.type == "condition_clause"
    if parent.type == "pointer_expression":
        return points and operator_of(parent) == "*"
    if parent.type == "field_expression":
        return points if operator_of(parent) == "->" else _member_only_reads(body, parent, type, library)
    if parent.type == "subscript_expression" and parent.children[0] == operand:
        return type.is_pointer or (library in _SEQUENCES and _part_only_reads(body, parent, _element(type)))
    if parent.type == "init_declarator":
        variable = body.scopes.lookup(text_of(parent.children[0]).lstrip("* "), parent.children[0].end_byte)
        return variable is not None and _is_set_by_copy(body, body.c.type_of(variable), type)
    if parent.type == "argument_list":
        call, position = body.sites.parent(parent), parent.named_children.index(operand)
        if call is None or body.macros.enclosing_call(operand):
            return False
        if is_scalar and call.type == "call_expression" and body.c.takes_copy(call, position):
            return True
        written = body.c.parameter_types(call, position)
        taken = [spelled_type(each, Language.CPP) for each in written]
        return bool(taken) and all(
            each and each.is_reference and each.without_reference().is_const for each in taken
        )
    if parent.type == "binary_expression":
        operator = operator_of(parent)
        if operator in ("&&", "||"):
            return library in _STANDARD_POINTERS or is_scalar
        is_plain = is_plain_value(type) or is_scalar or is_iterator
        return (
            is_plain
            and operator not in (">>", "&", ",")
            and (operator != "<<" or parent.children[0] != operand)
        )
    if parent.type == "assignment_expression" and parent.children[0] != operand:
        target = body.types.of(parent.children[0])
        if target is not None and (is_plain_value(target) or bool(body.types.is_scalar(target))):
            return True
        return operator_of(parent) == "=" and _is_set_by_copy(body, target, type)
    return operator_of(parent) == "!" and (library in _STANDARD_POINTERS or is_scalar)


def _part_only_reads(body: AnalysedBody, part: Node, type: Type | None) -> bool:
    if type is None:
        return False
    meaning = body.types.resolved(type)
    return not meaning.is_array and not meaning.is_reference and _only_reads(body, part, meaning)


def _element(container: Type) -> Type | None:
    """None for `std::vector<bool>`, whose elements have another type when it is const."""
    if container.base == "std::string":
        return Type("char")
    first = next(iter(type_arguments(container.base)), "bool")
    return None if first == "bool" else spelled_type(first, Language.CPP)


def _loop_only_reads(body: AnalysedBody, loop: Node) -> bool:
    """Whether the loop's variable is a const reference, or a number or pointer of its own."""
    declared = [each for each in body.variables if each.declaration == loop]
    type = body.c.type_of(declared[0]) if len(declared) == 1 else None
    head = text_of(loop).partition(":")[0]
    if re.match(r"for\s*\(\s*const auto\s*&(?!&)", head):
        return True
    if type is None or "&&" in head:
        return False
    return type.without_reference().is_const if type.is_reference else bool(body.types.is_scalar(type))


def _is_set_by_copy(body: AnalysedBody, target: Type | None, source: Type) -> bool:
    """Whether no constructor or `operator=` could tell a const source from another."""
    if target is None or target.is_reference:
        return False
    target = body.types.resolved(target).unqualified()
    if body.types.is_scalar(source):
        return bool(body.types.is_scalar(target))
    if target != source.unqualified() or target.layers:
        return False
    found = body.types.lookup.type_named(target.base)
    if found is None or found.symbol.bases:
        return is_plain_value(target)
    copiers = (each for each in found.symbol.methods if each.name in (found.symbol.name, "operator="))
    return not any(
        "template" in each.modifiers or any("&" in one and "const" not in one for one in each.parameter_types)
        for each in copiers
    )


def _is_compared(body: AnalysedBody, node: Node) -> bool:
    _, parent = enclosing(body.sites, node)
    return parent is not None and operator_of(parent) in ("==", "!=")


def _member_only_reads(body: AnalysedBody, member: Node, owner: Type, library: str) -> bool:
    name, user = text_of(member.child_by_field_name("field")), body.sites.parent(member)
    if user is None or user.type != "call_expression" or user.children[0] != member:
        if library == "pair" and len(types := type_arguments(owner.base)) == 2:
            return _part_only_reads(body, member, spelled_type(types[name == "second"], Language.CPP))
        return _part_only_reads(body, member, body.types.of(member))
    if library in _SEQUENCES and name in ("at", "back", "front"):
        return _part_only_reads(body, user, _element(owner))
    if library in _STANDARD_VALUES and name in ("begin", "end", "find") and _is_compared(body, user):
        return True
    if library in _STANDARD_VALUES:
        return name in _CONST_MEMBERS or (library == "string" and name in _CONST_STRING_MEMBERS)
    if library:
        return library in _STANDARD_POINTERS and name == "get"
    methods = list(body.types.lookup.possible_methods(simple_name(without_type_arguments(owner.base)), name))
    return bool(methods) and all("const" in each.modifiers for each in methods)
