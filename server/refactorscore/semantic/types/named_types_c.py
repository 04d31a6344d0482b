"""Follows C and C++ type names to their declarations, and reads the types of members from there."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cached_property

from tree_sitter import Node

from refactorscore.semantic.names.captures import is_const_copy
from refactorscore.semantic.names.lookup import accepts
from refactorscore.semantic.names.variables import VariableKind
from refactorscore.semantic.types.inference_base import Inference, agreed
from refactorscore.semantic.types.written import Type, described_type, spelled_type, written_type
from refactorscore.symbols.declarations import FunctionSymbol, TypeSymbol, VariableSymbol
from refactorscore.symbols.index import Found, simple_name
from refactorscore.syntax.declarators import without_type_arguments
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import ClassKind

_TAG = re.compile(r"^(?:struct|union|class|enum|typename) ")
_LEADING_NAME = re.compile(r"(?<![\w:])(?!(?:const|volatile|struct|union|class|enum|void|std)\b)[A-Za-z_]\w*")
_LONGEST_TYPEDEF_CHAIN = 8


class NamedTypes(Inference):
    @cached_property
    def _meanings(self) -> dict[str, Type | None]:
        return {}

    def resolved(self, type: Type) -> Type:
        for _ in range(_LONGEST_TYPEDEF_CHAIN):
            if type.base not in self._meanings:
                self._meanings[type.base] = self._typedef(type.base)
            meaning = self._meanings[type.base]
            if meaning is None or meaning.base == type.base:
                break
            type = type.with_base(meaning)
        return type

    def _typedef(self, name: str) -> Type | None:
        if Type(name).is_arithmetic or _TAG.match(name) or "<" in name or name.startswith("std::"):
            return None
        if local := [
            each for each in self.scopes.variables if each.name == name and each.kind is VariableKind.TYPE
        ]:
            return agreed(self._local_typedef(each.declaration, each.declarator) for each in local)
        found = [each.symbol for each in self.lookup.typedefs(simple_name(name))]
        aliases = {each.qualified_name for each in found}
        if any(each.symbol.qualified_name not in aliases for each in self.lookup.types(name)):
            return None  # The name is a class in one scope and an alias in another.
        meanings = (
            self._translated(each.type, each.qualified_name.rpartition("::")[0], is_template=False)
            for each in found
            if ("::" + each.qualified_name).endswith("::" + name)
        )
        return agreed(meanings)

    def _local_typedef(self, declaration: Node, declarator: Node | None) -> Type | None:
        if declaration.type == "alias_declaration":
            return described_type(self.parsed, declaration.named_children[-1])
        return written_type(self.parsed, declaration, declarator) if declarator else None

    def is_scalar(self, type: Type) -> bool | None:
        meaning = self.resolved(type).without_reference()
        if meaning.layers or meaning.is_arithmetic:
            return meaning.is_pointer or meaning.is_arithmetic
        if meaning.base.startswith("enum "):
            return True
        if found := self.class_of(meaning):
            return found.symbol.kind is ClassKind.ENUM
        return (
            False if meaning.base.startswith(("struct ", "union ", "std::string", "std::vector<")) else None
        )

    def class_of(self, type: Type) -> Found[TypeSymbol] | None:
        name = without_type_arguments(_TAG.sub("", type.base))
        is_local = any(each.name == name and each.kind is VariableKind.TYPE for each in self.scopes.variables)
        return None if is_local or type.layers else self.lookup.type_named(name, scope=self._scope)

    @cached_property
    def _scope(self) -> str:
        """The namespaces and classes around the function, as `a::b::`."""
        function = self.parsed.outermost_function_at(self.scopes.function.start_byte)
        scope, separator, _ = function.qualified_name.rpartition("::") if function else ("", "", "")
        return scope + separator

    def _this_qualifiers(self, offset: int) -> tuple[str, ...]:
        function = self.parsed.function_at(offset)
        node = self.parsed.tree.root_node.descendant_for_byte_range(offset, offset)
        is_const = (function and "const" in function.modifiers) or (node and is_const_copy(node, "*this", 0))
        return ("const",) if is_const else ()

    def this_type(self, offset: int) -> Type | None:
        function = self.parsed.function_at(offset)
        if function is None or not function.owner:
            return None
        return Type(function.owner, self._this_qualifiers(offset)).pointer()

    def class_with_member(self, name: str, offset: int) -> Found[TypeSymbol] | None:
        """The enclosing class, if an unqualified `name` means one of its members."""
        if not self.parsed.language.traits.has_methods:
            return None
        for around in filter(None, self.lookup.classes_around(offset)):
            for _, each in self.lookup.lineage(around)[0]:
                if any(field.name == name for field in each.fields) or _methods(each, name):
                    return around
        return None

    def field(self, name: str, offset: int | None = None) -> Type | None:
        offset = self.scopes.function.end_byte - 1 if offset is None else offset
        owner = self.class_with_member(name, offset)
        return self.member_type(owner, name, self._this_qualifiers(offset)) if owner else None

    def member_type(
        self, owner: Found[TypeSymbol], name: str, qualifiers: tuple[str, ...] = ()
    ) -> Type | None:
        """The field `name` of an object that has these qualifiers."""
        for _, each in self.lookup.lineage(owner)[0]:
            if fields := [field for field in each.fields if field.name == name]:
                type = agreed(self.of_symbol(field, each) for field in fields)
                if type is None or type.is_reference or fields[0].modifiers & {"static", "mutable"}:
                    return type.without_reference() if type else None
                return type.qualified(qualifiers)
        return None

    def method_result(self, owner: Found[TypeSymbol], name: str, arguments: int) -> Type | None:
        known, unknown = self.lookup.lineage(owner)
        results: list[Type | None] = []
        for _, each in known:
            methods = _methods(each, name)
            results += (self.of_function(method, each) for method in methods if accepts(method, arguments))
            # A method hides those of the bases, unless `using` brings them back.
            if name in each.borrowed and unknown:
                return None
            if methods and name not in each.borrowed:
                break
        return agreed(results)

    def of_symbol(self, variable: VariableSymbol, owner: TypeSymbol | None) -> Type | None:
        if "enumerator" in variable.modifiers and self.parsed.language is Language.C:
            return Type("int")
        # A bit-field promotes by its width, and an unnamed enum has no spelling.
        if "bitfield" in variable.modifiers or (
            variable.type == "int" and "enumerator" in variable.modifiers
        ):
            return None
        scope = owner.qualified_name if owner else None
        type = self._translated(variable.type, scope, owner is not None and self._is_foreign_template(owner))
        return type.with_const() if type and "constexpr" in variable.modifiers else type

    def of_function(self, function: FunctionSymbol, owner: TypeSymbol | None) -> Type | None:
        is_template = "template" in function.modifiers or bool(owner and self._is_foreign_template(owner))
        return self._translated(
            function.return_type, function.qualified_name.rpartition("::")[0], is_template
        )

    def _is_foreign_template(self, owner: TypeSymbol) -> bool:
        return "template" in owner.modifiers and not self._scope.startswith(owner.qualified_name + "::")

    def _translated(self, text: str, scope: str | None, is_template: bool) -> Type | None:
        """A type that was written in `scope` (None if that is not known), as this function must spell it."""
        type = spelled_type(text, self.parsed.language)
        if type is None or type.is_deduced or type.base in ("struct", "union", "enum"):
            return None
        if self.parsed.language is Language.C or Type(type.base).is_arithmetic:
            return type
        names = {name: self._spelling(name, scope, is_template) for name in _LEADING_NAME.findall(type.base)}
        if None in names.values():
            return None
        return replace(type, base=_LEADING_NAME.sub(lambda name: names[name[0]] or "", type.base))

    def _spelling(self, name: str, scope: str | None, is_template: bool) -> str | None:
        if Type(name).is_arithmetic:
            return name
        declared = {
            *(each.symbol.qualified_name for each in self.lookup.types(name)),
            *(each.symbol.qualified_name for each in self.lookup.typedefs(name)),
        }
        holders = [each.removesuffix(name) for each in declared]
        if scope is not None:
            holders = [each for each in holders if f"{scope}::".startswith(each)]
        if not holders:
            is_near = not scope or self._scope.startswith(scope.partition("::")[0] + "::")
            return name if is_near and not is_template and not declared else None
        holder = max(holders, key=len)
        if is_template and holder == f"{scope}::":
            return None
        if not self._scope.startswith(holder) and self._is_hidden(holder, name):
            return None
        shared = max((each for each in _prefixes(holder) if self._scope.startswith(each)), key=len)
        return holder.removeprefix(shared) + name

    def _is_hidden(self, holder: str, name: str) -> bool:
        owner = self.lookup.type_named(holder.removesuffix("::"))
        return owner is not None and name in owner.symbol.hidden_types


def _methods(owner: TypeSymbol, name: str) -> list[FunctionSymbol]:
    return [each for each in owner.methods if each.name == name]


def _prefixes(scope: str) -> list[str]:
    return ["", *(scope[: match.end()] for match in re.finditer("::", scope))]
