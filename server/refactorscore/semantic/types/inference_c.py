"""The types of C and C++ expressions."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

from tree_sitter import Node

from refactorscore.semantic.attributes import without_cleanup
from refactorscore.semantic.names import standard_names
from refactorscore.semantic.names.captures import is_const_copy
from refactorscore.semantic.names.lookup import accepts
from refactorscore.semantic.names.variables import Variable, VariableKind
from refactorscore.semantic.types.arithmetic import c_common, c_literal_type, c_promoted
from refactorscore.semantic.types.inference_base import agreed, type_arguments
from refactorscore.semantic.types.library_calls import C_FUNCTIONS, CPP_METHODS, Call
from refactorscore.semantic.types.named_types_c import NamedTypes
from refactorscore.semantic.types.written import Type, described_type, spelled_type, written_type
from refactorscore.symbols.declarations import FunctionSymbol
from refactorscore.syntax.declarators import split_name, text_of, without_type_arguments
from refactorscore.syntax.expressions import SHORT_CIRCUITS, TRUTH_OPERATORS, arguments_of, operator_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.tokens import is_spelled
from refactorscore.text.snapshot import Span

CASTS = ("static_cast", "reinterpret_cast", "const_cast", "dynamic_cast")
_INT = Type("int")
_SYMBOLS = {"not": "!", "and": "&&", "or": "||", "not_eq": "!="}
_SINGLE_CHARACTER = re.compile(r"'(?:[ -\[\]-~]|\\[^uU]\w*)'")


class CInference(NamedTypes):
    def rules(self) -> Mapping[str, Callable[[Node], Type | None]]:
        return {
            **dict.fromkeys(("true", "false"), self._truth_value),
            **dict.fromkeys(("string_literal", "concatenated_string"), self._string),
            **dict.fromkeys(("parenthesized_expression", "comma_expression"), self.last_operand),
            **dict.fromkeys(
                ("sizeof_expression", "alignof_expression", "offsetof_expression"), lambda _: Type("size_t")
            ),
            "assignment_expression": lambda node: self._if_scalar(self.of_part(node, "left")),
            "binary_expression": self._binary,
            "call_expression": self._call,
            "cast_expression": self.cast,
            "char_literal": self._character,
            "conditional_expression": self._conditional,
            "field_expression": self._member,
            "identifier": self._name,
            "new_expression": self._new,
            "number_literal": lambda node: _named(c_literal_type(text_of(node))),
            "pointer_expression": self._pointer,
            "qualified_identifier": self._qualified,
            "subscript_expression": self._subscript,
            "this": lambda node: self.this_type(node.start_byte),
            "unary_expression": self._unary,
            "update_expression": lambda node: self._if_scalar(self.of_part(node, "argument")),
        }

    def declared(self, variable: Variable) -> Type | None:
        if variable.kind in (VariableKind.CAPTURE, VariableKind.CONSTANT, VariableKind.TYPE):
            return None
        written = written_type(self.parsed, variable.declaration, variable.declarator)
        if written is None or variable.kind is VariableKind.FUNCTION:
            return written
        if variable.kind is VariableKind.PARAMETER:
            meaning = self.resolved(written)
            return meaning.decayed() if meaning.is_array or meaning.is_function else written
        # The grammar reads `Lock guard(mutex);` as a function.
        return written.result() if written.is_function else written

    def of_variable(self, variable: Variable) -> Type | None:
        written = self.declared(variable)
        if written is None or not written.is_deduced:
            return written
        value = self._range_element(variable.declaration) or self.of(variable.value)
        shape = [layer.kind for layer in written.layers]
        if value is None or written.base != "auto":
            return None
        if not shape:
            return value.decayed().unqualified().qualified(written.qualifiers)
        if shape == ["&"]:
            return written.with_base(value)
        element = value.element() if shape == ["*"] else None
        return written.with_base(element) if element else None

    def _range_element(self, loop: Node) -> Type | None:
        sequence = self.of_part(loop, "right") if loop.type == "for_range_loop" else None
        return self._element_of(sequence) if sequence else None

    def library_call(self, call: Node) -> Call | None:
        callee = call.child_by_field_name("function")
        if callee is not None and callee.type == "field_expression":
            receiver = self.receiver(callee)
            methods = CPP_METHODS.get(without_type_arguments(receiver.base), {}) if receiver else {}
            return methods.get(text_of(callee.child_by_field_name("field")))
        name = text_of(callee).removeprefix("std::")
        if callee is None or name not in C_FUNCTIONS or self.scopes.variable_of(callee):
            return None
        is_own = (
            self.lookup.functions(name)
            or self.lookup.macros(name)
            or self.class_with_member(name, call.start_byte)
        )
        return None if is_own else C_FUNCTIONS[name]

    def _truth(self, node: Node) -> Type | None:
        """In C++, a comparison or a logical operator may be overloaded to give any type."""
        if not self.parsed.language.traits.has_bool:
            return _INT
        operands = [
            self.resolved(found).decayed() if (found := self.of(each)) else None
            for each in node.named_children
        ]
        others = [each for each in operands if not (each and (each.is_arithmetic or each.is_pointer))]
        results = (
            {each.return_type for each in self._overloads(operator_of(node), others)} if others else set()
        )
        is_plain = all(
            each is not None
            and (self.class_of(each) or (each.base.startswith("std::") and "valarray" not in each.base))
            for each in others
        )
        is_truth = is_plain or _is_tested(node) or any(each.type == "null" for each in node.named_children)
        return Type("bool") if is_truth and results <= {"bool"} else None

    def _overloads(self, operator: str, operands: Sequence[Type | None]) -> list[FunctionSymbol]:
        """The workspace's operators that may take one of these operands."""
        name = f"operator{_SYMBOLS.get(operator, operator)}"
        classes = [found for each in operands if each and (found := self.class_of(each))]
        names = {each.symbol.name for found in classes for each in self.lookup.lineage(found)[0]}
        return [
            *(method for each in names for method in self.lookup.possible_methods(each, name)),
            *(each for _, each in self.lookup.functions(name) if classes or None in operands),
        ]

    def _if_scalar(self, type: Type | None) -> Type | None:
        return type if type and self.is_scalar(type) else None

    def _string(self, node: Node) -> Type | None:
        is_narrow = text_of(node).startswith('"')
        return Type("char", ("const",)).array() if is_narrow else None

    def _truth_value(self, node: Node) -> Type:
        """A C project may define `true` and `false` for itself, and have no `bool`."""
        is_known = self.parsed.language is not Language.C or is_spelled(
            "bool", self.parsed.code, Span(0, node.start_byte)
        )
        return Type("bool") if is_known else _INT

    def _character(self, node: Node) -> Type | None:
        if not _SINGLE_CHARACTER.fullmatch(text_of(node)):
            return None
        return _INT if self.parsed.language is Language.C else Type("char")

    def _name(self, node: Node) -> Type | None:
        if variable := self.scopes.variable_of(node):
            written = self.of_variable(variable)
            if written and self.resolved(written).is_reference and not written.is_reference:
                written = self.resolved(written)  # No pointer can be declared to an alias of a reference.
            type = _value(written and without_cleanup(written))
            is_copy = "static" not in variable.specifiers and self.parsed.language is Language.CPP
            if type and is_copy and is_const_copy(node, variable.name, variable.name_node.start_byte):
                return type.with_const()
            return type
        name = text_of(node)
        if macros := self.lookup.macros(name):
            bodies = (each.symbol.body.strip("() ") for each in macros if each.symbol.parameters is None)
            return agreed(_named(c_literal_type(body)) for body in bodies)
        if self.class_with_member(name, node.start_byte):
            return self.field(name, node.start_byte)
        return agreed(_value(self.of_symbol(each.symbol, None)) for each in self.lookup.globals(name))

    def _qualified(self, node: Node) -> Type | None:
        scope, name = split_name(node)
        owner = self.lookup.type_named("::".join(scope)) if scope else None
        return self.member_type(owner, text_of(name)) if owner else None

    def receiver(self, access: Node) -> Type | None:
        """The object of `a.b` or `a->b`, with typedefs expanded."""
        written = self.of_part(access, "argument")
        receiver = self.resolved(written) if written else None
        if receiver and operator_of(access) == "->":
            pointer = receiver if receiver.layers else self._library_result(receiver, "operator->")
            element = pointer.element() if pointer else None
            receiver = self.resolved(element) if element else None
        return receiver if receiver and not receiver.layers else None

    def _member(self, node: Node) -> Type | None:
        receiver = self.receiver(node)
        owner = self.class_of(receiver) if receiver else None
        if receiver is None or owner is None:
            return None
        return self.member_type(owner, text_of(node.child_by_field_name("field")), receiver.qualifiers)

    def _library_result(self, receiver: Type, method: str) -> Type | None:
        call = CPP_METHODS.get(without_type_arguments(receiver.base), {}).get(method)
        result = spelled_type(call.result.replace("$0", "T"), Language.CPP) if call else None
        if result and result.base == "T":
            first = "".join(type_arguments(receiver.base)[:1])
            element = spelled_type(first, Language.CPP)
            if element is None or element.is_array or (first == "bool" and "vector" in receiver.base):
                return None
            result = result.with_base(element)
        if result and result.is_reference and receiver.is_const and "_ptr" not in receiver.base:
            return result.with_const()
        return result

    def _element_of(self, written: Type, operator: str = "operator[]") -> Type | None:
        meaning = self.resolved(written)
        if meaning.layers:
            return written.element() or meaning.element()
        return _value(self._library_result(meaning, operator))

    def _subscript(self, node: Node) -> Type | None:
        sequence = self.of_part(node, "argument")
        return self._element_of(sequence) if sequence else None

    def _pointer(self, node: Node) -> Type | None:
        operand = self.of_part(node, "argument")
        argument = node.child_by_field_name("argument")
        if operand is None or argument is None or argument.type == "qualified_identifier":
            return None
        if operator_of(node) != "&":
            return self._element_of(operand, "operator*")
        overloads = (
            self._overloads("&", [self.resolved(operand)]) if self.parsed.language is Language.CPP else []
        )
        return (
            None if any(each.owner and not each.parameter_types for each in overloads) else operand.pointer()
        )

    def _new(self, node: Node) -> Type | None:
        created = written_type(self.parsed, node, None)
        size = node.child_by_field_name("declarator")
        is_plain = size is None or size.named_child_count == 1
        return created.pointer() if created and is_plain and not created.is_deduced else None

    def _promoted(self, written: Type | None) -> tuple[Type, str] | None:
        """The type in arithmetic, by its typedef's name if it has one, and what that stands for."""
        meaning = self.resolved(written) if written else None
        name = c_promoted(meaning.base) if meaning and meaning.is_arithmetic else None
        if written is None or meaning is None or name is None:
            return None
        return (written.unqualified() if name == meaning.base else _INT), name

    def _common(self, left: Type | None, right: Type | None) -> Type | None:
        first, second = self._promoted(left), self._promoted(right)
        name = c_common(first[1], second[1]) if first and second else None
        if first is None or second is None or name is None:
            return None
        return first[0] if name == first[1] else second[0]

    def _unary(self, node: Node) -> Type | None:
        if operator_of(node) in TRUTH_OPERATORS:
            return self._truth(node)
        return self._common(self.of_part(node, "argument"), _INT)

    def _binary(self, node: Node) -> Type | None:
        operator = operator_of(node)
        if operator in TRUTH_OPERATORS:
            return self._truth(node)
        left, right = self.of_part(node, "left"), self.of_part(node, "right")
        if operator in ("<<", ">>"):
            return self._common(left, _INT)
        if left is None or right is None or operator == "<=>":
            return None
        meanings = [self.resolved(each).decayed() for each in (left, right)]
        if operator == "+" and any(each.base == "std::string" and not each.layers for each in meanings):
            is_text = all(each.base in ("std::string", "char") for each in meanings)
            return Type("std::string") if is_text else None
        if operator == "-" and all(each.is_pointer for each in meanings):
            return Type("ptrdiff_t")
        if meanings[0].is_pointer and meanings[1].is_arithmetic:
            return (left.decayed() if left.layers else meanings[0]).unqualified()
        return self._common(left, right)

    def _conditional(self, node: Node) -> Type | None:
        first, second = self.of_part(node, "consequence"), self.of_part(node, "alternative")
        if first is None or second is None:
            return None
        same = agreed(each.decayed().unqualified() for each in (first, second))
        if same and self.is_scalar(same) and (same.layers or self.parsed.language is Language.CPP):
            return same
        return self._common(first, second)

    def _call(self, node: Node) -> Type | None:
        return _value(self.call_result(node))

    def call_result(self, call: Node) -> Type | None:
        """Unlike `of`, this keeps a reference."""
        callee = call.child_by_field_name("function")
        if callee is None:
            return None
        if callee.type == "primitive_type":
            return Type(text_of(callee))
        if callee.type == "template_function":
            written = arguments_of(callee)
            is_cast = text_of(callee.child_by_field_name("name")) in CASTS and len(written) == 1
            is_type = is_cast and written[0].type == "type_descriptor"
            return described_type(self.parsed, written[0]) if is_type else None
        if pointer := self.of(callee):
            return self.resolved(pointer).result()
        count = len(arguments_of(call))
        if callee.type == "field_expression":
            name, receiver = text_of(callee.child_by_field_name("field")), self.receiver(callee)
            owner = self.class_of(receiver) if receiver else None
            if receiver is None or owner is None:
                return self._library_result(receiver, name) if receiver else None
            return self.method_result(owner, name, count)
        if known := self.library_call(call):
            return spelled_type(known.result, Language.CPP)
        return None if self.scopes.variable_of(callee) else self._function_result(callee, count)

    def _function_result(self, callee: Node, count: int) -> Type | None:
        scope, last = split_name(callee)
        name = text_of(last)
        if last.type != "identifier" or self.lookup.macros(name):
            return None
        if (
            owner := self.lookup.type_named("::".join(scope))
            if scope
            else self.class_with_member(name, callee.start_byte)
        ):
            return self.method_result(owner, name, count)
        if self.parsed.language is Language.CPP and not scope and name in standard_names.CPP_OVERLOADED:
            return None
        ending = "::" + "::".join((*scope, name))
        found = [each.symbol for each in self.lookup.free_functions(name)]
        return agreed(
            self.of_function(each, None)
            for each in found
            if accepts(each, count) and ("::" + each.qualified_name).endswith(ending)
        )


def _is_tested(node: Node) -> bool:
    """Whether only the truth of the expression is used, whatever its type."""
    while (parent := node.parent) is not None:
        if parent.type == "condition_clause" or parent.child_by_field_name("condition") == node:
            return True
        if parent.type != "parenthesized_expression" and operator_of(parent) not in (*SHORT_CIRCUITS, "!"):
            break
        node = parent
    holder = node.parent
    if holder is None or holder.type not in ("init_declarator", "return_statement"):
        return False
    while holder is not None and holder.type not in (
        "declaration",
        "function_definition",
        "lambda_expression",
    ):
        holder = holder.parent
    return holder is not None and text_of(holder.child_by_field_name("type")) == "bool"


def _named(name: str | None) -> Type | None:
    return Type(name) if name else None


def _value(type: Type | None) -> Type | None:
    """An expression never has a reference type."""
    return type.without_reference() if type else None
