"""Whether touching a Java class may run its static initialisers, and so have effects."""

from __future__ import annotations

from tree_sitter import Node

from refactorscore.semantic.names.classes import FoundType
from refactorscore.semantic.names.lookup import Lookup
from refactorscore.semantic.names.standard_names import JAVA_QUIET_TYPES
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.declarators import modifiers_of, text_of, without_type_arguments
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Class, ClassKind

_RUNNING = ("method_invocation", "object_creation_expression", "update_expression", "assignment_expression")
_QUIET_TYPES = JAVA_QUIET_TYPES - {"System"} | {
    "Object",
    "Logger",
    "LoggerFactory",
    "LogFactory",
    "LogManager",
}


def may_initialise_loudly(workspace: Workspace, lookup: Lookup, used: FoundType, offset: int) -> bool:
    """Whether using the class at `offset` may start code that others can notice.

    The class around that place and its superclasses are initialised already. Its outer class may not be.
    """
    around = next(iter(lookup.classes_around(offset)), None)
    running = lookup.lineage(around)[0] if around else []
    ready = [each for each in running if each == around or each.symbol.kind is not ClassKind.INTERFACE]
    for each in lookup.lineage(used)[0]:
        if each not in ready:
            file = lookup.parsed if each.path == lookup.path else workspace.parsed(each.path)
            if file is None or any(
                _is_loud(file, own)
                for own in file.classes
                if own.qualified_name == each.symbol.qualified_name
            ):
                return True
    return False


def _is_loud(file: ParsedFile, declared: Class) -> bool:
    members = declared.body.named_children
    if members and members[-1].type == "enum_body_declarations":
        members = [*members[:-1], *members[-1].named_children]
    # An enum builds its constants, so its constructors run too.
    early = [
        each
        for each in members
        if each.type in ("static_initializer", "constant_declaration", "enum_constant")
        or (each.type == "field_declaration" and "static" in modifiers_of(each))
        or (
            declared.kind is ClassKind.ENUM
            and each.type in ("constructor_declaration", "field_declaration", "block")
        )
    ]
    own = {each.name for each in declared.fields}
    return any(not _is_quiet(node, own) for each in early for node in file.nodes(each, _RUNNING))


def _is_quiet(node: Node, own_fields: set[str]) -> bool:
    if node.type == "method_invocation":
        return text_of(node.child_by_field_name("object")) in _QUIET_TYPES
    if node.type == "object_creation_expression":
        return without_type_arguments(text_of(node.child_by_field_name("type"))) in _QUIET_TYPES
    return text_of(node.named_children[0]).removeprefix("this.") in own_fields
