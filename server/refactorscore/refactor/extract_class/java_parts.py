"""Which members of a Java class can move into a nested class, and what each of them needs."""

from __future__ import annotations

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_class.parts import Part
from refactorscore.refactor.uses.occurrences import open_file, words_in
from refactorscore.semantic.names.lookup import Lookup
from refactorscore.semantic.names.scopes import scopes_of
from refactorscore.semantic.names.standard_names import JAVA_FRAME_NAMES, JAVA_INHERITED
from refactorscore.semantic.types.library_calls import (
    JAVA_HARMLESS_ANNOTATIONS,
    JAVA_METHODS,
    JAVA_PLAIN_BASES,
    may_inherit_unseen,
)
from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.declarations import TypeSymbol
from refactorscore.symbols.index import Found, simple_name
from refactorscore.syntax.declarators import modifiers_of, text_of, type_parameters_of, without_type_arguments
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Access, Class, ClassKind, Field, FunctionKind, Method

_COPYING_BASES = ("Serializable", "Externalizable", "Cloneable")
_ACTIVE = ("method_invocation", "lambda_expression", "method_reference", "this", "class_body", "array_access")
_OBJECT_METHODS = JAVA_INHERITED - {"name", "ordinal", "values", "valueOf"}


class JavaParts:
    def __init__(
        self, parsed: ParsedFile, workspace: Workspace, owner: Class, found: Found[TypeSymbol]
    ) -> None:
        is_top_level = (owner.node.parent or owner.node).type == "program"
        if owner.kind is not ClassKind.CLASS or not (is_top_level or "static" in owner.modifiers):
            raise RefusedError("Only a top-level or static class can take a nested class")
        self._parsed = parsed
        self._workspace = workspace
        self._owner = owner
        self._lookup = Lookup(parsed, workspace)
        known, self._unknown = self._lookup.lineage(found)
        self._ancestors = known[1:]
        self._family = self._lookup.family(found)
        self._fields = {each.name: Part(each.name, fields=[each]) for each in owner.fields}
        self._methods: dict[str, Part] = {}
        for method in owner.methods:
            self._methods.setdefault(method.name, Part(method.name)).methods.append(method)
        self._instance_types = self._types_of_the_instance()
        self.parts = sorted(
            (*self._fields.values(), *self._methods.values()), key=lambda each: each.declarations[0].span
        )
        state_obstacle = self._state_obstacle()
        for part in self.parts:
            for field in part.fields:
                self._read_field(part, field)
            for method in part.methods:
                self._read_method(part, method)
            part.check_uniform()
            if state_obstacle and not part.is_static:
                part.block(state_obstacle)

    def _types_of_the_instance(self) -> set[str]:
        """Type parameters and inner classes, which a static nested class cannot use."""
        names = set(type_parameters_of(self._owner.node))
        for member in self._owner.body.named_children:
            if member.type == "class_declaration" and "static" not in modifiers_of(member):
                names.add(text_of(member.child_by_field_name("name")))
        return names

    def _state_obstacle(self) -> str | None:
        """The new field is one more thing to copy or serialize, and null while a superclass is built."""
        for modifier in sorted(self._owner.modifiers):
            if modifier.startswith("@") and modifier not in JAVA_HARMLESS_ANNOTATIONS:
                return f"may be reached through the annotation `{modifier}`"
        for relative in self._family:
            for base in map(simple_name, self._lookup.lineage(relative)[1]):
                if base in _COPYING_BASES:
                    return f"belongs to a class that is `{base}`"
        for base in self._unknown:
            if simple_name(base) not in JAVA_PLAIN_BASES:
                return f"belongs to a class whose ancestor `{base}` is not in the workspace"
        for path, ancestor in self._ancestors:
            file = open_file(self._parsed, self._workspace, path)[0]
            for each in file.classes:
                if each.qualified_name == ancestor.qualified_name and _calls_out_while_built(file, each):
                    return f"may be used while `{ancestor.name}` is being constructed"
        return None

    def _check_declaration(self, part: Part, declaration: Field | Method) -> set[str]:
        words = words_in(self._parsed, declaration.span)
        for name in sorted(words & self._instance_types):
            part.block(f"uses `{name}`, which belongs to the instance")
        for modifier in sorted(declaration.modifiers):
            is_annotation = modifier.startswith("@") and modifier not in JAVA_HARMLESS_ANNOTATIONS
            if modifier in ("synchronized", "transient", "native", "abstract") or is_annotation:
                part.block(f"is marked `{modifier}`")
        return words

    def _read_field(self, part: Part, field: Field) -> None:
        self._check_declaration(part, field)
        node = self._parsed.tree.root_node.descendant_for_byte_range(*field.span) or self._owner.node
        if not part.is_private or part.is_static:
            part.block("is not a private instance field")
        if len(node.children_by_field_name("declarator")) > 1:
            part.block("is declared together with another field")
        if "final" in field.modifiers and not field.has_initializer:
            part.block("is final, and set by a constructor")
        if (
            "final" in field.modifiers
            and (field.type.islower() or field.type == "String")
            and "[" not in field.type
        ):
            part.block("may be a constant")
        if field.has_initializer:
            self._read_code(part, node)
            if not self._is_inert(node) or any(
                not each.is_static or "final" not in each.declarations[0].modifiers
                for each in part.uses - {part}
            ):
                part.block("has an initialiser that must not run earlier")
            if any(
                _is_active_initialiser(self._parsed, each)
                for each in self._owner.body.named_children
                if each.end_byte <= node.start_byte
            ):
                part.block("may be seen before it is initialised")

    def _is_inert(self, declaration: Node) -> bool:
        """Literals, constants, and new arrays and standard collections."""
        for creation in self._parsed.nodes(declaration, ("object_creation_expression",)):
            name = simple_name(without_type_arguments(text_of(creation.child_by_field_name("type"))))
            if name not in JAVA_METHODS or self._lookup.types(name):
                return False
        accesses = self._parsed.nodes(declaration, ("field_access",))
        return not self._parsed.nodes(declaration, _ACTIVE) and all(
            text_of(each.children[-1]).isupper() for each in accesses
        )

    def _read_method(self, part: Part, method: Method) -> None:
        words = self._check_declaration(part, method)
        part.lines += (
            self._parsed.snapshot.last_line_of(method.span)
            - self._parsed.snapshot.line_of(method.span.start)
            + 1
        )
        if method.kind is not FunctionKind.METHOD or method.name in JAVA_INHERITED:
            part.block("must stay in its class")
        if words & JAVA_FRAME_NAMES:
            part.block("looks at the call stack")
        if part.is_private and self._is_inherited(method.name):
            part.block("shares its name with an inherited method")
        if method.function is None or method.function.has_error:
            part.block("has no body that can be read")
        self._read_code(part, method.node)

    def _read_code(self, part: Part, node: Node) -> None:
        for name in scopes_of(self._parsed, node).free:
            self._use_field(part, text_of(name))
        for each in self._parsed.nodes(node, ("method_invocation", "method_reference", "this", "super")):
            parent = each.parent or each
            if each.type == "method_invocation":
                if each.child_by_field_name("object") is None:
                    self._use_method(part, text_of(each.child_by_field_name("name")))
            elif each.type == "method_reference":
                if referred := self._methods.get(text_of(each.children[-1])):
                    referred.block("is used in a method reference")
            elif (
                each.type == "this"
                and parent.children[0] == each
                and parent.type in ("field_access", "method_invocation")
            ):
                self._use_through_this(part, parent)
            else:
                part.block(f"uses `{each.type}`")

    def _use_through_this(self, part: Part, access: Node) -> None:
        is_call = access.type == "method_invocation"
        name = text_of(access.child_by_field_name("name" if is_call else "field"))
        used = (self._methods if is_call else self._fields).get(name)
        if used is None or used.is_static:
            part.block("uses `this`")
        (self._use_method if is_call else self._use_field)(part, name)

    def _use_field(self, part: Part, name: str) -> None:
        if used := self._fields.get(name):
            part.uses.add(used)
            return
        inherited = [each for _, ancestor in self._ancestors for each in ancestor.fields if each.name == name]
        if any("static" not in each.modifiers for each in inherited):
            part.block(f"uses the inherited `{name}`")

    def _use_method(self, part: Part, name: str) -> None:
        used = self._methods.get(name)
        if used:
            part.uses.add(used)
        if name in _OBJECT_METHODS or (self._is_inherited(name) and not part.is_static):
            part.block(f"calls `{name}`, which may be inherited")
        elif used and used.is_static and self._is_inherited(name):
            used.block("shares its name with an inherited method")
        elif used and not used.is_static and self._can_be_overridden(used):
            part.block(f"calls `{name}`, which a subclass may override")

    def _is_inherited(self, name: str) -> bool:
        known = any(each.name == name for _, ancestor in self._ancestors for each in ancestor.methods)
        return known or any(may_inherit_unseen(base, name) for base in self._unknown)

    def _can_be_overridden(self, part: Part) -> bool:
        open_methods = [
            each
            for each in part.methods
            if each.access is not Access.PRIVATE and "final" not in each.modifiers
        ]
        if "final" in self._owner.modifiers or not open_methods:
            return False
        is_visible = "public" in self._owner.modifiers and any(
            each.access is not Access.PACKAGE for each in open_methods
        )
        is_overridden = any(each.name == part.name for _, child in self._family[1:] for each in child.methods)
        return is_visible or is_overridden or not self._workspace.index.complete


def is_instance_initialiser(member: Node) -> bool:
    return member.type == "block" or (
        member.type == "field_declaration" and "static" not in modifiers_of(member)
    )


def _is_active_initialiser(parsed: ParsedFile, member: Node) -> bool:
    return is_instance_initialiser(member) and (member.type == "block" or _leaks_this(parsed, member))


def _leaks_this(parsed: ParsedFile, node: Node) -> bool:
    """Whether the code may run a method of the object, or hand the object to other code."""
    for each in parsed.nodes(node, ("method_invocation", "this", "class_body")):
        if each.type == "method_invocation":
            if each.child_by_field_name("object") is None:
                return True
        elif (each.parent or each).type not in ("field_access", "explicit_constructor_invocation"):
            return True
    return False


def _calls_out_while_built(parsed: ParsedFile, ancestor: Class) -> bool:
    members = ancestor.body.named_children
    return any(
        _leaks_this(parsed, each)
        for each in members
        if each.type == "constructor_declaration" or is_instance_initialiser(each)
    )
