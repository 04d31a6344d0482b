"""The parameter lists that a C or C++ call may mean. Overloads are not resolved, so all of them count."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.semantic.names import standard_names
from refactorscore.semantic.names.lookup import accepts
from refactorscore.semantic.types.inference_base import type_arguments
from refactorscore.semantic.types.inference_c import CASTS, CInference
from refactorscore.semantic.types.written import Type, spelled_type, written_type
from refactorscore.symbols.declarations import FunctionSymbol
from refactorscore.symbols.index import simple_name
from refactorscore.syntax.declarators import split_name, text_of
from refactorscore.syntax.expressions import arguments_of
from refactorscore.syntax.languages import Language

_FORWARDING = re.compile(
    r"(?:try_)?emplace\w*|make_\w+|allocate_shared|construct\w*|forward\w*|bind\w*"
    r"|invoke|apply|visit|async|call_once|j?thread|move|c?ref|addressof"
)
_BY_VALUE = "..."


class Signature(NamedTuple):
    parameters: tuple[str, ...]
    """As they are written. `...` takes a copy of anything."""
    is_variadic: bool = False
    is_template: bool = False

    @classmethod
    def of(cls, function: FunctionSymbol) -> Signature:
        return cls(function.parameter_types, function.is_variadic, "template" in function.modifiers)

    def parameter(self, position: int) -> str:
        return self.parameters[min(position, len(self.parameters) - 1)] if self.parameters else _BY_VALUE

    def type_at(self, position: int) -> Type | None:
        """None for `...`, and where the type cannot be read."""
        written = self.parameter(position).replace("...", "").replace("__restrict", "")
        return spelled_type(written, Language.CPP) if written else None


TAKES_COPIES = Signature((_BY_VALUE,), is_variadic=True)
STANDARD = Signature(("auto &",), is_variadic=True)
"""A function of the C++ library. It may take a reference, and treats a constant as it treats a temporary."""


def call_signatures(types: CInference, call: Node) -> list[Signature] | None:
    """None if the callee is not known."""
    callee, count = call.children[0], len(arguments_of(call))
    if callee.type == "primitive_type" or text_of(callee).startswith(CASTS):
        return None if "&" in text_of(callee) else [TAKES_COPIES]
    if types.scopes.variable_of(callee) or types.of(callee):
        return _of_variable(types, callee)
    if callee.type == "field_expression":
        name = text_of(split_name(callee.children[-1])[1]).removeprefix("template ").partition("<")[0]
        return method_signatures(types, types.receiver(callee), name, count)
    scope, last = split_name(callee)
    name, lookup = text_of(last), types.lookup
    if scope[:1] == ("std",):
        return _standard(name)
    owner = lookup.type_named("::".join(scope)) if scope else types.class_with_member(name, call.start_byte)
    found = lookup.possible_methods(owner.symbol.name, name) if owner else []
    found = found or [each.symbol for each in (*lookup.functions(name), *lookup.headers.functions(name))]
    if not found and (lookup.types(name) or lookup.typedefs(name)):
        return constructor_signatures(types, Type("::".join((*scope, name))), count)
    if name in standard_names.C_FUNCTIONS and not lookup.functions(name):
        return [TAKES_COPIES]
    return _accepting(found, count) or method_signatures(types, None, name, count)


def method_signatures(
    types: CInference, receiver: Type | None, name: str, count: int
) -> list[Signature] | None:
    """Where the receiver's class is not known, every method of that name counts."""
    lookup = types.lookup
    if receiver and receiver.base.startswith("std::"):
        return _standard(name)
    owner = types.class_of(receiver) if receiver else None
    if owner and (found := _accepting(lookup.possible_methods(owner.symbol.name, name), count)):
        is_borrowed = any(name in each.symbol.borrowed for each in lookup.lineage(owner)[0])
        return None if is_borrowed and lookup.lineage(owner)[1] else found
    found = _accepting(lookup.methods_named(name), count)
    if name in standard_names.CPP_READERS or not (found or lookup.headers.missing):
        standard = _standard(name)
        return standard and [*found, *standard]
    return found or None


def constructor_signatures(types: CInference, written: Type, count: int) -> list[Signature] | None:
    """An aggregate's fields count as the parameters of its constructor."""
    type = types.resolved(written).without_reference()
    if types.is_scalar(type):
        return [TAKES_COPIES]
    if type.is_array:
        return [Signature((str(type.element()),), is_variadic=True)]
    if type.base.startswith("std::"):
        return _standard(simple_name(type.base.partition("<")[0]))
    found = types.class_of(type) or next(iter(types.lookup.headers.types(simple_name(type.base))), None)
    if found is None or (found.symbol.bases and found.symbol.borrowed):
        return None
    constructors = [each for each in found.symbol.methods if each.name == found.symbol.name]
    if constructors:
        return _accepting(constructors, count) or None
    fields = tuple(each.type for each in found.symbol.fields if "static" not in each.modifiers)
    return None if found.symbol.bases else [Signature(fields)]


def _of_variable(types: CInference, callee: Node) -> list[Signature] | None:
    """A pointer to a function, a `std::function` or a lambda."""
    variable, written = types.scopes.variable_of(callee), types.of(callee)
    if variable and variable.value and variable.value.type == "lambda_expression":
        declarator = variable.value.child_by_field_name("declarator")
        parameters = declarator.child_by_field_name("parameters") if declarator else None
        found = [
            written_type(types.parsed, each, each.child_by_field_name("declarator"))
            for each in (parameters.named_children if parameters else ())
        ]
        return (
            None if None in found else [Signature(tuple(map(str, found)), is_template="auto" in str(found))]
        )
    type = types.resolved(written) if written else None
    listed = next((each.text for each in type.layers if each.kind == "()"), "") if type else ""
    if type and type.base.startswith("std::function<"):
        listed = type.base[type.base.find("(") : -1]
    return [Signature(tuple(type_arguments(f"<{listed[1:-1]}>")))] if listed else None


def _standard(name: str) -> list[Signature] | None:
    if _FORWARDING.fullmatch(name):
        return None
    return [TAKES_COPIES if name in standard_names.C_FUNCTIONS or name == "to_string" else STANDARD]


def _accepting(functions: Iterable[FunctionSymbol], count: int) -> list[Signature]:
    return [Signature.of(each) for each in functions if accepts(each, count)]


def operator_signatures(types: CInference, operator: str, operands: Sequence[Node]) -> list[Signature] | None:
    """With one parameter for each operand. The object of a member operator is taken by reference."""
    name, count, first = f"operator{operator}", len(operands), operands[0]
    while first.type == "binary_expression" and text_of(first.children[1]) == operator:
        first = first.children[0]
    found = [types.of(each) for each in (first, *operands[1:])]
    meanings = [types.resolved(each).decayed() if each else None for each in found]
    if all(each and (each.is_arithmetic or each.is_pointer) for each in meanings):
        return [TAKES_COPIES]
    is_standard = text_of(first).removeprefix("std::") in ("cout", "cerr", "clog")
    if is_standard or (meanings[0] and meanings[0].base.startswith("std::")):
        is_written = operator == "<<" and meanings[-1] and meanings[-1].is_arithmetic
        return [Signature(("auto &", _BY_VALUE)) if is_written else STANDARD]
    owner = types.class_of(meanings[0]) if meanings[0] else None
    members = types.lookup.possible_methods(owner.symbol.name, name) if owner else []
    if meanings[0] is None:
        members = types.lookup.methods_named(name)
    free = _accepting((each.symbol for each in types.lookup.functions(name)), count)
    bound = [
        each._replace(parameters=("auto &", *each.parameters)) for each in _accepting(members, count - 1)
    ]
    return [*free, *bound] or [STANDARD if operator in (">>", "&") else TAKES_COPIES]
