"""Which uses of a C++ object would mean the same if the object were const."""

from __future__ import annotations

from tree_sitter import Node

from refactorscore.semantic.flow.accesses import VariableAccess, enclosing
from refactorscore.semantic.flow.accesses_c import is_plain_value
from refactorscore.semantic.flow.body import AnalysedBody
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


def only_reads(body: AnalysedBody, access: VariableAccess) -> bool:
    type = body.c.type_of(access.variable)
    if access.node is None or type is None or body.macros.enclosing_call(access.node):
        return False
    type = type.without_reference()
    return not type.layers and _only_reads(body, access.node, type)


def _only_reads(body: AnalysedBody, node: Node, type: Type) -> bool:
    operand, parent = enclosing(body.sites, node)
    library = without_type_arguments(type.base).removeprefix("std::") if type.base.startswith("std::") else ""
    if parent is None:
        return (
            library in _STANDARD_POINTERS
            and node.parent is not None
            and node.parent.type == "condition_clause"
        )
    if parent.type == "field_expression":
        if operator_of(parent) == "->":
            return library in _STANDARD_POINTERS
        return _member_only_reads(body, parent, type, library)
    if parent.type == "argument_list":
        call = body.sites.parent(parent)
        written = body.c.parameter_types(call, parent.named_children.index(operand)) if call else set()
        taken = [spelled_type(each, Language.CPP) for each in written]
        return bool(taken) and all(
            each and each.is_reference and each.without_reference().is_const for each in taken
        )
    if parent.type == "binary_expression":
        operator = operator_of(parent)
        if operator in ("&&", "||"):
            return library in _STANDARD_POINTERS or bool(body.types.is_scalar(type))
        is_plain = is_plain_value(type) or bool(body.types.is_scalar(type))
        return (
            is_plain
            and operator not in (">>", "&", ",")
            and (operator != "<<" or parent.children[0] != operand)
        )
    if parent.type == "assignment_expression" and parent.children[0] != operand:
        target = body.types.of(parent.children[0])
        return target is not None and (is_plain_value(target) or bool(body.types.is_scalar(target)))
    return operator_of(parent) == "!" and library in _STANDARD_POINTERS


def _member_only_reads(body: AnalysedBody, member: Node, owner: Type, library: str) -> bool:
    name, user = text_of(member.child_by_field_name("field")), body.sites.parent(member)
    if user is None or user.type != "call_expression" or user.children[0] != member:
        type = body.types.of(member)
        return type is not None and _only_reads(body, member, body.types.resolved(type))
    if library in _STANDARD_VALUES:
        return name in _CONST_MEMBERS or (library == "string" and name in _CONST_STRING_MEMBERS)
    if library:
        return library in _STANDARD_POINTERS and name == "get"
    methods = list(body.types.lookup.possible_methods(simple_name(without_type_arguments(owner.base)), name))
    return bool(methods) and all("const" in each.modifiers for each in methods)
