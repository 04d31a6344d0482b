"""Finds every use of one class's field or method, or refuses."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from tree_sitter import Node

from refactorscore.refactor.uses.occurrences import (
    certain_uses,
    name_node,
)
from refactorscore.semantic.names.lookup import Lookup
from refactorscore.semantic.names.scopes import scopes_around
from refactorscore.semantic.names.variables import VariableKind
from refactorscore.semantic.types.inference_c import CInference
from refactorscore.semantic.types.inference_java import JavaInference
from refactorscore.semantic.types.library_calls import JAVA_LANG, JAVA_METHODS, may_inherit_unseen
from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.declarations import TypeSymbol
from refactorscore.symbols.index import Found, simple_name
from refactorscore.syntax.declarators import split_name, text_of, without_type_arguments
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.tokens import spellings
from refactorscore.text.snapshot import Span

_NAME_WRAPPERS = ("template_function", "template_method", "dependent_name", "qualified_identifier")


@dataclass(frozen=True)
class Member:
    owner: Found[TypeSymbol]
    name: str
    is_method: bool
    is_hidden: bool
    """Private, in a class without friends: only the class's own code can use it."""

    def is_declared_in(self, type: TypeSymbol, language: Language) -> bool:
        """Java keeps the names of fields and of methods apart."""
        has_method = any(each.name == self.name for each in type.methods)
        has_field = any(each.name == self.name for each in type.fields)
        if language is Language.JAVA:
            return has_method if self.is_method else has_field
        return has_method or has_field


def whole_name(node: Node) -> Node:
    """A C++ name with its qualifiers and template arguments."""
    while node.parent is not None and node.parent.type in _NAME_WRAPPERS:
        node = node.parent
    return node


class MemberUses:
    """The uses in one file. Declarations count as uses."""

    def __init__(self, parsed: ParsedFile, workspace: Workspace, member: Member) -> None:
        self._parsed = parsed
        self._workspace = workspace
        self._member = member
        self._lookup = Lookup(parsed, workspace)
        self._is_java = parsed.language is Language.JAVA

    def find(self) -> list[Node]:
        parsed, name = self._parsed, self._member.name
        if self._is_java != (self._lookup.file(self._member.owner.path).language is Language.JAVA):
            return []
        spans = [span for span in spellings(name, parsed.lexed.skeleton) if self._has_access(span)]
        is_meant: dict[Language, Callable[[Node], bool | None]] = {
            Language.C: lambda _: False,
            Language.CPP: self._in_cpp,
            Language.JAVA: self._in_java,
        }
        return list(certain_uses(parsed, self._workspace, name, spans, is_meant[parsed.language]))

    def _has_access(self, span: Span) -> bool:
        owner = self._member.owner
        if self._is_java:
            return not self._member.is_hidden or self._workspace.path == owner.path
        if not self._member.is_hidden or name_node(self._parsed, span) is None:
            return True
        around = self._lookup.classes_around(span.start)
        inside = owner.symbol.qualified_name + "::"
        return any(each is None or (each.symbol.qualified_name + "::").startswith(inside) for each in around)

    def _means(self, type: Found[TypeSymbol] | None, skip_itself: bool = False) -> bool | None:
        """Whether the name, as a member of `type`, is ours."""
        if type is None:
            return None
        known, unknown = self._lookup.lineage(type)
        declarer = self._declarer(known[skip_itself:])
        return (
            None
            if declarer is None and self._may_hide_owner(known, unknown)
            else declarer == self._member.owner
        )

    def _may_hide_owner(self, known: list[Found[TypeSymbol]], unknown: list[str]) -> bool:
        """Whether an unknown base may be ours: as a namesake, an alias or a template's parameter."""
        is_template = not self._is_java and any("template" in each.symbol.modifiers for each in known)
        names = list(map(simple_name, unknown))
        return any(is_template or self._lookup.types(each) or self._lookup.typedefs(each) for each in names)

    def _declarer(self, lineage: list[Found[TypeSymbol]]) -> Found[TypeSymbol] | None:
        language = self._parsed.language
        return next((each for each in lineage if self._member.is_declared_in(each.symbol, language)), None)

    def _unqualified(self, node: Node) -> bool | None:
        is_certain = True
        for around in self._lookup.classes_around(node.start_byte):
            if around is None:
                return None
            known, unknown = self._lookup.lineage(around)
            if declarer := self._declarer(known):
                return declarer == self._member.owner and (is_certain or None)
            if self._may_hide_owner(known, unknown):
                return None
            is_certain &= not any(may_inherit_unseen(base, self._member.name) for base in unknown)
        return self._is_imported() and (is_certain or None)

    def _is_imported(self) -> bool:
        for each in self._lookup.file(self._workspace.path).imports:
            container, _, name = each.removeprefix("static ").rpartition(".")
            if name in ("*", self._member.name) and self._means(self._lookup.type_named(container)):
                return each.startswith("static ")
        return False

    def _declares(self, node: Node) -> bool:
        return self._lookup.classes_around(node.start_byte)[:1] == [self._member.owner]

    def _in_java(self, node: Node) -> bool | None:
        parent = node.parent or node
        is_name = parent.child_by_field_name("name") == node
        if parent.type == "scoped_identifier":
            container = self._lookup.type_named(text_of(parent.child_by_field_name("scope")))
            return is_name and bool(self._means(container))
        if self._member.is_method:
            if parent.type == "method_reference" and parent.children[-1] == node:
                return self._java_member_of(parent.children[0])
            if not is_name or parent.type not in ("method_invocation", "method_declaration"):
                return False
            if parent.type == "method_declaration":
                return self._declares(node)
            target = parent.child_by_field_name("object")
            return self._java_member_of(target) if target else self._unqualified(node)
        if parent.type == "field_access" and parent.children[-1] == node:
            return self._java_member_of(parent.children[0])
        if is_name and parent.type == "variable_declarator":
            return (parent.parent or parent).type == "field_declaration" and self._declares(node)
        scopes = scopes_around(self._parsed, node)
        variable = scopes.variable_of(node)
        is_field = variable.kind is VariableKind.MEMBER if variable else node in scopes.free
        return is_field and self._unqualified(node)

    def _java_member_of(self, target: Node) -> bool | None:
        if target.type in ("this", "super"):
            return self._means(self._lookup.classes_around(target.start_byte)[0], target.type == "super")
        types = JavaInference(self._parsed, scopes_around(self._parsed, target), self._workspace)
        receiver = types.receiver(target)
        if receiver is None:
            return None
        if found := types.class_of(receiver):
            return self._means(found)
        name = without_type_arguments(receiver.base)
        imports = self._lookup.file(self._workspace.path).imports
        is_library = (
            name in JAVA_LANG or name in JAVA_METHODS or any(each.endswith("." + name) for each in imports)
        )
        return False if receiver.is_array or (is_library and not self._lookup.types(name)) else None

    def _in_cpp(self, node: Node) -> bool | None:
        whole = whole_name(node)
        parent = whole.parent or whole
        if node.type in ("statement_identifier", "namespace_identifier") or parent.type == "field_designator":
            return False
        if whole.type == "qualified_identifier":
            scope = split_name(whole)[0]
            if found := self._lookup.type_named("::".join(scope)):
                return self._means(found)
            is_free = scope[:1] in ((), ("std",)) or self._lookup.functions(self._member.name)
            return False if is_free and not self._lookup.types("".join(scope[-1:])) else None
        scopes = scopes_around(self._parsed, node)
        if parent.type == "field_expression" and parent.children[-1] == whole:
            types = CInference(self._parsed, scopes, self._workspace)
            receiver = types.receiver(parent)
            if receiver is None:
                return None
            return False if receiver.base.startswith("std::") else self._means(types.class_of(receiver))
        if node.type == "field_identifier":  # A declaration, or a constructor's initialiser.
            return self._declares(node)
        if parent.type == "function_declarator" and _declares_member_template(parent):
            return self._declares(node)
        variable = scopes.variable_of(node)
        if (variable and variable.kind is not VariableKind.MEMBER) or is_parameter_name(node):
            return False
        return self._unqualified(node)


def _declares_member_template(declarator: Node) -> bool:
    """The grammar reads the prototype of a member template as that of a free function."""
    node = declarator
    while node.parent is not None and node.parent.type.endswith("declarator"):
        node = node.parent
    holder = (node.parent or node).parent
    while holder is not None and holder.type == "template_declaration":
        holder = holder.parent
    return holder is not None and holder.type == "field_declaration_list"


def is_parameter_name(node: Node) -> bool:
    """In a C or C++ prototype too, where scopes do not reach."""
    while node.parent is not None and node.parent.type.endswith("declarator"):
        if node.parent.child_by_field_name("size") == node:
            return False
        node = node.parent
    parent = node.parent
    is_parameter = parent is not None and parent.type.endswith("parameter_declaration")
    return parent is not None and is_parameter and parent.child_by_field_name("declarator") == node
