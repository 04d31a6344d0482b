"""The types of Java expressions."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from tree_sitter import Node

from refactorscore.semantic.names.lookup import accepts
from refactorscore.semantic.names.variables import Variable, VariableKind
from refactorscore.semantic.types.arithmetic import java_common, java_literal_type, java_unboxed
from refactorscore.semantic.types.inference_base import Inference, agreed, type_arguments
from refactorscore.semantic.types.library_calls import (
    JAVA_LANG,
    JAVA_METHODS,
    JAVA_OBJECT,
    Call,
    may_inherit_unseen,
)
from refactorscore.semantic.types.written import Type, spelled_type, written_type
from refactorscore.symbols.declarations import TypeSymbol, VariableSymbol
from refactorscore.symbols.index import Found
from refactorscore.syntax.declarators import text_of, type_parameters_of, without_type_arguments
from refactorscore.syntax.expressions import TRUTH_OPERATORS, arguments_of, operator_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import ClassKind

_CLASS_NAME = re.compile(r"(?<![\w.])[A-Z][\w.]*")
_BASES = ("decimal", "hex", "octal", "binary")


def _type(name: str | None) -> Type | None:
    return spelled_type(name, Language.JAVA) if name else None


class JavaInference(Inference):
    def rules(self) -> Mapping[str, Callable[[Node], Type | None]]:
        return {
            **dict.fromkeys(("true", "false", "instanceof_expression"), lambda _: _type("boolean")),
            **{f"{base}_integer_literal": self._number for base in _BASES},
            **{f"{base}_floating_point_literal": self._number for base in _BASES[:2]},
            **dict.fromkeys(("parenthesized_expression", "update_expression"), self.last_operand),
            "array_access": self._element,
            "array_creation_expression": self._new_array,
            "assignment_expression": lambda node: self.of_part(node, "left"),
            "binary_expression": self._binary,
            "cast_expression": self.cast,
            "character_literal": lambda _: _type("char"),
            "class_literal": self._class_literal,
            "field_access": self._member,
            "identifier": self._name,
            "method_invocation": self._call,
            "object_creation_expression": self._new,
            "string_literal": lambda _: _type("String"),
            "ternary_expression": self._ternary,
            "this": self._this,
            "unary_expression": self._unary,
        }

    def declared(self, variable: Variable) -> Type | None:
        if variable.kind is VariableKind.TYPE:
            return None
        return written_type(self.parsed, variable.declaration, variable.declarator)

    def of_variable(self, variable: Variable) -> Type | None:
        written = self.declared(variable)
        if written is None or not written.is_deduced:
            return written
        if variable.declaration.type != "enhanced_for_statement":
            return self.of(variable.value)
        if element := self._element_of_map(variable.declaration.child_by_field_name("value")):
            return element
        sequence = self.of_part(variable.declaration, "value")
        if sequence is None or sequence.is_array:
            return sequence.element() if sequence else None
        is_collection = "contains" in self._library_methods(sequence)
        return _argument(sequence, 0) if is_collection else None

    def _element_of_map(self, view: Node | None) -> Type | None:
        """What a loop over a map's keys, values or entries gets."""
        target = view.child_by_field_name("object") if view and view.type == "method_invocation" else None
        map = self.of(target) if target else None
        if view is None or map is None or "containsKey" not in self._library_methods(map):
            return None
        # A wildcard would be captured, and the entry's type could then not be spelled.
        arguments = [each for each in type_arguments(map.base) if not each.startswith("?")]
        if len(arguments) != 2:
            return None
        key, value = arguments
        entry = "Map.Entry" if map.base.startswith("Map<") else "java.util.Map.Entry"
        elements = {"keySet": key, "values": value, "entrySet": f"{entry}<{key}, {value}>"}
        return _type(elements.get(text_of(view.child_by_field_name("name"))))

    def resolved(self, type: Type) -> Type:
        return type

    def is_scalar(self, type: Type) -> bool | None:
        return True

    def field(self, name: str, offset: int | None = None) -> Type | None:
        found = self.visible_field(name, self.scopes.function.end_byte - 1 if offset is None else offset)
        return self._translated(found[1].type, found[0], is_own=True) if found else None

    def visible_field(self, name: str, offset: int) -> tuple[Found[TypeSymbol], VariableSymbol] | None:
        """The field that an unqualified `name` means, and its class."""
        for around in self.lookup.classes_around(offset):
            if around is None:
                return None
            if found := self.field_of(around, name):
                return found
        return None

    def field_of(
        self, owner: Found[TypeSymbol], name: str
    ) -> tuple[Found[TypeSymbol], VariableSymbol] | None:
        for each in self.lookup.lineage(owner)[0]:
            for field in each.symbol.fields:
                if field.name == name:
                    return each, field
        return None

    def names_class(self, node: Node) -> bool:
        """Whether `node`, the left side of a dot, is a class and not a value."""
        if node.type == "field_access":
            return self.of(node) is None and self.lookup.type_named(text_of(node)) is not None
        name = text_of(node)
        if node.type != "identifier" or not name[0].isupper() or self.scopes.variable_of(node):
            return False
        looks_like_class = not name.isupper() or self.lookup.type_named(name) is not None
        return looks_like_class and self.visible_field(name, node.start_byte) is None

    def receiver(self, node: Node) -> Type | None:
        """The type of the left side of a dot."""
        return _type(text_of(node)) if self.names_class(node) else self.of(node)

    def class_of(self, type: Type | None) -> Found[TypeSymbol] | None:
        if type is None or type.layers or type.is_arithmetic:
            return None
        return self.lookup.type_named(without_type_arguments(type.base))

    def library_call(self, call: Node) -> Call | None:
        target = call.child_by_field_name("object")
        receiver = self.receiver(target) if target else None
        methods = self._library_methods(receiver) if receiver else {}
        name = text_of(call.child_by_field_name("name"))
        return methods.get(name) or (JAVA_OBJECT.get(name) if methods else None)

    def _library_methods(self, type: Type) -> Mapping[str, Call]:
        name = re.sub(r"^java\.(?:lang|util)\.", "", without_type_arguments(type.base))
        if type.layers or name not in JAVA_METHODS or self.lookup.type_named(name):
            return {}
        imported = self._import_of(name, self.lookup.path)
        return JAVA_METHODS[name] if imported is None or imported.startswith("java.") else {}

    def _import_of(self, name: str, path: str) -> str | None:
        imports = (each.removeprefix("static ") for each in self.lookup.file(path).imports)
        return next((each for each in imports if each.endswith("." + name)), None)

    def _translated(self, text: str, owner: Found[TypeSymbol], is_own: bool) -> Type | None:
        """A type that was written in `owner`, as this function must spell it.

        Type variables keep their meaning only in a member of `this` that the class itself declares.
        """
        type = _type(text)
        if type is None:
            return None
        is_own = is_own and owner in self.lookup.classes_around(self.scopes.function.end_byte - 1)
        names = {name: self._spelling(name, owner.path, is_own) for name in _CLASS_NAME.findall(type.base)}
        if None in names.values():
            return None
        return replace(type, base=_CLASS_NAME.sub(lambda name: names[name[0]] or "", type.base))

    def _spelling(self, name: str, origin: str, is_own: bool) -> str | None:
        if is_own:
            return name
        if found := self.lookup.type_named(name, origin):
            if not self._is_accessible(found):
                return None
            for spelling in (name, found.symbol.qualified_name):
                same = self.lookup.type_named(spelling)
                is_visible = spelling != name or same is None or self._is_in_scope(same, name)
                if same and is_visible and self.lookup.full_name(same) == self.lookup.full_name(found):
                    return spelling
            return self.lookup.full_name(found) if "public" in found.symbol.modifiers else None
        first = name.partition(".")[0]
        if imported := self._import_of(first, origin):
            return (
                name
                if self._import_of(first, self.lookup.path) == imported
                else imported + name.removeprefix(first)
            )
        if name in JAVA_LANG:
            return name
        wildcards = [
            {each for each in self.lookup.file(path).imports if "*" in each}
            for path in (origin, self.lookup.path)
        ]
        return name if wildcards[0] and wildcards[0] <= wildcards[1] and name in JAVA_METHODS else None

    def _is_accessible(self, found: Found[TypeSymbol]) -> bool:
        """A method may return a class that its callers cannot name, or one that lies in such a class."""
        file, name = self.lookup.file(found.path), found.symbol.qualified_name
        around = [each for each in file.types if f"{name}.".startswith(f"{each.qualified_name}.")]
        outermost = next(iter(self.lookup.classes_around(self.scopes.function.end_byte - 1)[::-1]), None)
        if outermost and outermost.path == found.path and outermost.symbol in around:
            return True
        if file.package == self.lookup.own.package:
            return not any("private" in each.modifiers for each in around)
        # The members of an interface are public without saying so.
        around.sort(key=lambda each: len(each.qualified_name))
        in_interface = [False, *(each.kind is ClassKind.INTERFACE for each in around)]
        return all(
            "public" in each.modifiers or free for each, free in zip(around, in_interface, strict=False)
        )

    def _is_in_scope(self, found: Found[TypeSymbol], name: str) -> bool:
        """A class of this file may be nested in one that is not around the function."""
        container = found.symbol.qualified_name.removesuffix(name).rstrip(".")
        around = filter(None, self.lookup.classes_around(self.scopes.function.end_byte - 1))
        return (
            found.path != self.lookup.path
            or not container
            or any(each.symbol.qualified_name == container for each in around)
        )

    def _number(self, node: Node) -> Type | None:
        return _type(java_literal_type(text_of(node), "floating" in node.type))

    def _name(self, node: Node) -> Type | None:
        variable = self.scopes.variable_of(node)
        return self.of_variable(variable) if variable else self.field(text_of(node), node.start_byte)

    def _this(self, node: Node) -> Type | None:
        around = self.parsed.class_at(node.start_byte)
        if around is None or not around.name:
            return None
        names = type_parameters_of(around.node)
        return _type(f"{around.name}<{', '.join(names)}>" if names else around.name)

    def _member(self, node: Node) -> Type | None:
        target, name = node.child_by_field_name("object"), text_of(node.child_by_field_name("field"))
        receiver = self.receiver(target) if target else None
        if target is None or receiver is None:
            return None
        if name == "this":
            return receiver
        if receiver.is_array:
            return _type("int") if name == "length" else None
        if name in ("MAX_VALUE", "MIN_VALUE") and java_unboxed(receiver.base) != receiver.base:
            return _type(java_unboxed(receiver.base))
        owner = self.class_of(receiver)
        found = self.field_of(owner, name) if owner else None
        return self._translated(found[1].type, found[0], target.type == "this") if found else None

    def _element(self, node: Node) -> Type | None:
        array = self.of_part(node, "array")
        return array.element() if array else None

    def _new(self, node: Node) -> Type | None:
        is_plain = node.children[0].type == "new" and node.children[-1].type != "class_body"
        created = self.cast(node) if is_plain else None
        return None if created is None or "<>" in created.base else created

    def _new_array(self, node: Node) -> Type | None:
        parts = node.children_by_field_name("dimensions")
        depth = sum(text_of(each).count("[") if each.type == "dimensions" else 1 for each in parts)
        return _type(text_of(node.child_by_field_name("type")) + "[]" * depth)

    def _class_literal(self, node: Node) -> Type | None:
        name = text_of(node.named_children[0])
        return _type(f"Class<{name}>") if name[0].isupper() else None

    def _unary(self, node: Node) -> Type | None:
        if operator_of(node) == "!":
            return _type("boolean")
        return _promoted(self.of_part(node, "operand"))

    def _binary(self, node: Node) -> Type | None:
        operator = operator_of(node)
        if operator in TRUTH_OPERATORS:
            return _type("boolean")
        right = self.of_part(node, "right")
        if operator == "+" and _type("String") in (right, self.of_part(node, "left")):
            return _type("String")
        left = self.of_part(node, "left")
        if operator in ("<<", ">>", ">>>"):
            return _promoted(left)
        if left and not left.layers and java_unboxed(left.base) == "boolean" and operator != "+":
            return _type("boolean")
        return _promoted(left, right)

    def _ternary(self, node: Node) -> Type | None:
        """Arms of two types are converted by rules that depend on constants and on the target."""
        return agreed((self.of_part(node, "consequence"), self.of_part(node, "alternative")))

    def _call(self, node: Node) -> Type | None:
        target, name = node.child_by_field_name("object"), text_of(node.child_by_field_name("name"))
        arguments = arguments_of(node)
        receiver = self.receiver(target) if target else None
        if known := self.library_call(node):
            is_generic = known.result.startswith("$")
            return (
                _argument(receiver, int(known.result[1])) if receiver and is_generic else _type(known.result)
            )
        if receiver and receiver.base == "Math" and name in ("abs", "min", "max"):
            return _promoted(*map(self.of, arguments))
        if name in JAVA_OBJECT and len(arguments) == (name == "equals"):
            return _type(JAVA_OBJECT[name].result)
        is_own = target is None or target.type == "this"
        for owner in [self.class_of(receiver)] if target else self.lookup.classes_around(node.start_byte):
            if owner is None:
                return None
            known_types, unknown = self.lookup.lineage(owner)
            methods = [
                (each, method)
                for each in known_types
                for method in each.symbol.methods
                if method.name == name
            ]
            if methods and any(may_inherit_unseen(base, name) for base in unknown):
                # A library's overload may fit better, unless ours fits exactly.
                given = tuple(str(self.of(each)) for each in arguments)
                methods = [(each, method) for each, method in methods if method.parameter_types == given]
            if methods:
                # An override comes first, and may narrow the result.
                nearest = {method.parameter_types: (each, method) for each, method in reversed(methods)}
                return agreed(
                    self._translated(method.return_type, each, is_own and "template" not in method.modifiers)
                    for each, method in nearest.values()
                    if accepts(method, len(arguments))
                )
            if unknown:
                return None
        return None


def _promoted(*types: Type | None) -> Type | None:
    names = [each.base for each in types if each and not each.layers]
    return _type(java_common(*names)) if names and len(names) == len(types) else None


def _argument(type: Type, position: int) -> Type | None:
    arguments = type_arguments(type.base)
    name = arguments[position].removeprefix("? extends ") if position < len(arguments) else "?"
    return None if name.startswith("?") else _type(name)
