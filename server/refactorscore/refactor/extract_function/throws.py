"""The `throws` clause of a new Java method."""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.standard_names import JAVA_QUIET_TYPES, JAVA_THROWN, JAVA_UNCHECKED
from refactorscore.semantic.types.inference_java import JavaInference
from refactorscore.semantic.types.written import Type
from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.index import simple_name
from refactorscore.syntax.declarators import text_of, without_type_arguments
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

_THROWERS = ("method_invocation", "object_creation_expression", "throw_statement", "resource")
_QUIET_METHODS = ("equals", "getClass", "hashCode", "toString")
_QUIET_DATES = ("GregorianCalendar", "ParsePosition", "TimeZone")
_NOISY_METHODS = ("clone", "getBytes", "wait")


def checked_exceptions(body: AnalysedBody, span: Span, workspace: Workspace) -> list[str]:
    """Those that the code throws or, where that is not known, all that its surroundings allow."""
    _check_rethrows(body, span)
    allowed = [name for name in _allowed(body, span) if not _is_unchecked(body, name)]
    thrown: set[str] = set()
    for node in body.sites.nodes(span, *_THROWERS) if allowed else ():
        caught = {simple_name(name) for name in _caught_inside(body, node, span)}
        if caught & {"Throwable", "Exception"} and "Throwable" not in allowed:
            continue
        names = _thrown_by(body, node, workspace)
        if names is None:
            return allowed
        thrown |= {simple_name(name) for name in names if not _is_unchecked(body, name)} - caught
    if thrown <= set(map(simple_name, allowed)):
        return [name for name in allowed if simple_name(name) in thrown]
    can_spell = all(name == "InterruptedException" or _import_of(body, name) for name in thrown)
    return sorted(thrown) if allowed == ["Exception"] and can_spell else allowed


def _caught_inside(body: AnalysedBody, node: Node, span: Span) -> list[str]:
    """What the `try` statements between `node` and the edge of the moved code catch."""
    names: list[str] = []
    while (parent := node.parent) is not None and span.contains(span_of(parent)):
        if parent.type.startswith("try_") and not node.type.endswith("_clause"):
            names += (name for clause in parent.named_children for name in _caught(body, clause))
        node = parent
    return names


def _check_rethrows(body: AnalysedBody, span: Span) -> None:
    """The compiler knows more of a caught exception than its declared type says."""
    for statement in body.sites.nodes(span, "throw_statement"):
        variable = body.scopes.variable_of(statement.named_children[0])
        if variable and variable.declaration.type == "catch_formal_parameter":
            name = str(body.types.declared(variable))
            is_outer = variable.name_node.start_byte < span.start
            if is_outer and not _is_unchecked(body, name) and name not in _allowed(body, span):
                raise RefusedError(f"`{variable.name}` would be rethrown as a wider type")


def _allowed(body: AnalysedBody, span: Span) -> list[str]:
    names = _declared(body.function.node)
    node: Node | None = body.function.body
    inner = body.function.body.descendant_for_byte_range(*span)
    while node is not None and inner is not None and node != inner:
        child = node.child_with_descendant(inner)
        if child is not None and node.type.startswith("try_") and not child.type.endswith("_clause"):
            names += (name for clause in node.named_children for name in _caught(body, clause))
        node = child
    if "Throwable" in names:
        return ["Throwable"]
    return (
        ["Exception"]
        if set(names) > {"Exception"} and all(map(_is_exception, names))
        else [*dict.fromkeys(names)]
    )


def _is_exception(name: str) -> bool:
    return name.endswith("Exception")


def _caught(body: AnalysedBody, clause: Node) -> list[str]:
    """Nothing for a clause that rethrows, since what it catches has to be allowed further out."""
    if clause.type != "catch_clause":
        return []
    parameter = clause.named_children[0]
    variable = body.scopes.variable_of(parameter.child_by_field_name("name") or parameter)
    uses = variable.uses if variable else []
    if any((parent := body.sites.parent(use)) and parent.type == "throw_statement" for use in uses):
        return []
    return [
        text_of(each)
        for types in parameter.named_children
        if types.type == "catch_type"
        for each in types.named_children
    ]


def _declared(method: Node) -> list[str]:
    return [
        text_of(each)
        for clause in method.children
        if clause.type == "throws"
        for each in clause.named_children
    ]


def _is_unchecked(body: AnalysedBody, name: str) -> bool:
    name = simple_name(name)
    if len(body.index.types(name)) > 1:
        return False
    lineage = body.types.lookup.possible_lineage(name)
    bases = [simple_name(base) for _, each in lineage for base in each.bases]
    return not JAVA_UNCHECKED.isdisjoint(bases or [name])


def _thrown_by(body: AnalysedBody, node: Node, workspace: Workspace) -> list[str] | None:
    types = body.types
    if node.type == "resource" or not isinstance(types, JavaInference):
        return None
    if node.type == "throw_statement":
        thrown = types.of(node.named_children[0])
        return [thrown.base] if thrown else None
    if node.type == "object_creation_expression":
        created = without_type_arguments(text_of(node.child_by_field_name("type")))
        takes_charset = created == "String"
        return (
            None if takes_charset else _thrown_by_member(body, Type(created), simple_name(created), workspace)
        )
    name, target = text_of(node.child_by_field_name("name")), node.child_by_field_name("object")
    if name in _QUIET_METHODS or text_of(target) in ("System.out", "System.err"):
        return [] if node.children[-1].named_child_count == (name == "equals") or "print" in name else None
    receiver = types.receiver(target) if target else Type(body.function.owner or "")
    return _thrown_by_member(body, receiver, name, workspace) if receiver else None


def _thrown_by_library(body: AnalysedBody, class_name: str, name: str) -> list[str] | None:
    """At most these."""
    simple = re.sub(r"^java\.(?:[a-z]+\.)+", "", class_name)
    if name in _NOISY_METHODS:
        return None
    if simple in JAVA_QUIET_TYPES or (simple in _QUIET_DATES and _is_imported_from_java(body, simple)):
        return []
    if name == simple and _is_exception(simple) and _is_imported_from_java(body, simple):
        return []
    imported = _import_of(body, simple)
    is_standard = imported is None or imported.startswith("java.")
    return [JAVA_THROWN[simple]] if simple in JAVA_THROWN and is_standard else None


def _is_imported_from_java(body: AnalysedBody, name: str) -> bool:
    return (_import_of(body, name) or "").startswith(("java.util.", "java.text.", "java.io.", "java.sql."))


def _import_of(body: AnalysedBody, name: str) -> str | None:
    return next((each for each in body.types.lookup.own.imports if each.endswith("." + name)), None)


def _thrown_by_member(
    body: AnalysedBody, receiver: Type, name: str, workspace: Workspace
) -> list[str] | None:
    lookup, class_name = body.types.lookup, without_type_arguments(receiver.base)
    found = lookup.type_named(class_name) if class_name else None
    if found is None:
        return _thrown_by_library(body, class_name, name)
    known, unknown = lookup.lineage(found)
    is_constructor = name == found.symbol.name
    declarations: list[Node] = []
    for path, symbol in known[: 1 if is_constructor else None]:
        if any(method.name == name for method in symbol.methods):
            file = body.parsed if path == workspace.path else workspace.parsed(path)
            if file is None:
                return None
            owners = (each for each in file.classes if each.qualified_name == symbol.qualified_name)
            declarations += (each.node for owner in owners for each in owner.methods if each.name == name)
    is_open = any(simple_name(without_type_arguments(each)) not in JAVA_QUIET_TYPES for each in unknown)
    if not is_constructor and (is_open or not declarations):
        return None
    return [each for declaration in declarations for each in _declared(declaration)]
