"""What renaming a Java or C++ method must rule out."""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.uses.members import Member, MemberUses, whole_name
from refactorscore.refactor.uses.occurrences import place
from refactorscore.semantic.names.lookup import Lookup, accepts
from refactorscore.semantic.names.standard_names import JAVA_INHERITED
from refactorscore.semantic.types.library_calls import JAVA_HARMLESS_ANNOTATIONS, may_inherit_unseen
from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.declarations import TypeSymbol
from refactorscore.symbols.index import Found
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import arguments_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Access, ClassKind

_ACCESSOR = re.compile(r"(?:get|set|is)[A-Z]")
_GENERATED_PREFIX = re.compile(r"^(?:get|set|is|with)(?=[A-Z])")


class MemberFunction:
    """Overloads are told apart only by their number of parameters."""

    def __init__(self, lookup: Lookup, owner: Found[TypeSymbol], name: str, parameters: Node) -> None:
        self.name = name
        self.owner = owner
        self.owner_name = owner.symbol.name
        self._lookup = lookup
        self._is_java = lookup.parsed.language is Language.JAVA
        self._count = _parameter_count(parameters)
        self._overloads = [each for each in owner.symbol.methods if each.name == name]
        self.is_overloaded = len(self._overloads) > 1
        matching = [each for each in self._overloads if len(each.parameter_types) == self._count]
        self._method = (matching or self._overloads)[0]
        self._is_private = self._method.access is Access.PRIVATE
        self.is_confined = self._is_java and self._is_private
        """Whether only its own file can use it."""

    def check(self) -> None:
        name, method, owner = self.name, self._method, self.owner.symbol
        for modifier in sorted(method.modifiers):
            if modifier in ("virtual", "override", "@Override", "native"):
                raise RefusedError(f"`{name}` is marked `{modifier}`, so its name is not its own to choose")
            if modifier.startswith("@") and modifier not in JAVA_HARMLESS_ANNOTATIONS:
                raise RefusedError(f"The annotation `{modifier}` may reach `{name}` by its name")
        if self._is_java:
            is_component = owner.kind is ClassKind.RECORD and any(each.name == name for each in owner.fields)
            if name in JAVA_INHERITED or is_component:
                raise RefusedError(f"The language or serialization calls `{name}` by that name")
            if method.access is Access.PUBLIC and _ACCESSOR.match(name):
                raise RefusedError(f"`{name}` names a property, which serialization may reach")
        counts = range(method.required_parameters, len(method.parameter_types) + 1)
        for other in self._overloads:
            if other is not method and (method.is_variadic or any(accepts(other, each) for each in counts)):
                raise RefusedError(f"`{name}` has overloads that take as many arguments")
        self._check_relatives(name)

    def check_name(self, name: str) -> None:
        self._check_relatives(name)

    def _check_relatives(self, name: str) -> None:
        """A subclass may also inherit the method to implement an interface of its own."""
        for relative in [self.owner] if self.is_confined else self._lookup.family(self.owner):
            known, unknown = self._lookup.lineage(relative)
            for each in known:
                if each != self.owner and any(method.name == name for method in each.symbol.methods):
                    raise RefusedError(
                        f"`{each.symbol.name or 'An anonymous class'}` has a method `{name}` too"
                    )
            if self._is_java and relative != self.owner and _has_unwritten_method(relative.symbol, name):
                raise RefusedError(f"`{relative.symbol.name}` gets a method `{name}` that is not written out")
            for base in unknown:
                if may_inherit_unseen(base, name):
                    raise RefusedError(f"`{base}` is not in the workspace, and may have a method `{name}`")

    def uses(self, parsed: ParsedFile, workspace: Workspace) -> list[Node]:
        has_friends = self._lookup.file(self.owner.path).mentions("friend") and not self._is_java
        member = Member(self.owner, self.name, is_method=True, is_hidden=self._is_private and not has_friends)
        uses = MemberUses(parsed, workspace, member).find()
        if not self.is_overloaded:
            return uses
        counts = [_count_at(use) for use in uses]
        for use, count in zip(uses, counts, strict=True):
            if count is None:
                where = place(parsed, workspace.path, use.start_byte)
                raise RefusedError(f"It is not certain which overload of `{self.name}` is meant at {where}")
        return [use for use, count in zip(uses, counts, strict=True) if accepts(self._method, count or 0)]


def _has_unwritten_method(type: TypeSymbol, name: str) -> bool:
    """A record's accessors, an enum's own methods, and those that an annotation such as Lombok's may add."""
    if type.kind is ClassKind.ENUM and name in ("compareTo", "getDeclaringClass", "describeConstable"):
        return True
    modifiers = type.modifiers.union(*(each.modifiers for each in type.fields))
    marks = {each for each in modifiers if each.startswith("@")}
    stem = _GENERATED_PREFIX.sub("", name).lower()
    has_field = any(
        each.name == name or _GENERATED_PREFIX.sub("", each.name).lower() == stem for each in type.fields
    )
    if type.kind is ClassKind.RECORD and any(each.name == name for each in type.fields):
        return True
    return "@Delegate" in marks or (has_field and not marks <= JAVA_HARMLESS_ANNOTATIONS)


def _parameter_count(parameters: Node) -> int:
    return sum(text_of(each) != "void" for each in parameters.named_children)


def _count_at(use: Node) -> int | None:
    """How many arguments or parameters follow the name."""
    node = whole_name(use)
    if node.parent is not None and node.parent.type == "field_expression":
        node = node.parent
    parent = node.parent or node
    if parent.type in ("method_invocation", "call_expression"):
        arguments = arguments_of(parent)
        return None if any(each.type == "parameter_pack_expansion" for each in arguments) else len(arguments)
    parameters = parent.child_by_field_name("parameters")
    return _parameter_count(parameters) if parameters else None
