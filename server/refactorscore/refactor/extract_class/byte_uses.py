"""Refuses to split a C++ class whose size or bytes are looked at: a nested struct changes its padding."""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.uses.occurrences import open_file, place
from refactorscore.semantic.names.scopes import scopes_around
from refactorscore.semantic.types.inference_c import CInference
from refactorscore.semantic.types.object_layout import may_be_packed
from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.declarations import TypeSymbol
from refactorscore.symbols.index import WorkspaceIndex, simple_name
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import arguments_of
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import ClassKind

_WORD = re.compile(r"\w+")
_MEASURES = ("sizeof_expression", "alignof_expression", "offsetof_expression")
_BYTE_CALL = re.compile(
    r"(?:std::)?(?:reinterpret_cast|bit_cast|static_cast<(?:const )?void|as_(?:writable_)?bytes"
    r"|(?:mem(?:cpy|move|cmp|set)|[fp]?(?:read|write)|send(?:to)?|recv(?:from)?|offsetof|alignof)$)"
)
_MEASURING_MACRO = re.compile(r"\b(?:sizeof|offsetof|alignof)\b")


def check_layout_is_unseen(parsed: ParsedFile, workspace: Workspace, owner: TypeSymbol) -> None:
    index = workspace.index
    # A class that owns memory or has a vtable cannot be copied as bytes, so only a certain use counts there.
    is_plain = not any("virtual" in each.modifiers for each in owner.methods) and not any(
        each.type.startswith("std::") and not each.type.startswith(("std::array", "std::uint", "std::int"))
        for each in owner.fields
    )
    if is_plain and may_be_packed(index, workspace.path):
        raise RefusedError(f"`{owner.name}` may be packed, and a nested struct would change its layout")
    names = _holders(index, owner.name)
    for path in sorted({path for name in names for path in index.files_mentioning(name)}):
        file, seen = open_file(parsed, workspace, path)
        if not file.language.traits.has_pointers:
            continue
        for node in file.nodes(file.tree.root_node, (*_MEASURES, "call_expression", "cast_expression")):
            if any(_may_be_one(file, seen, each, names, is_plain) for each in _operands(index, node)):
                where = place(file, path, node.start_byte)
                raise RefusedError(
                    f"The size or the bytes of `{owner.name}` may be used at {where}, and would change"
                )


def _holders(index: WorkspaceIndex, name: str) -> set[str]:
    """The class, its aliases, and the classes that hold one by value or as a base."""
    names = [name]
    for current in names:
        for file in filter(None, map(index.file, index.files_mentioning(current))):
            found = [each.name for each in file.typedefs if current in _WORD.findall(each.type)]
            for each in file.types:
                held = (field.type for field in each.fields if not field.type.endswith(("*", "&")))
                inline = (type for type in held if "<" not in type or type.startswith("std::array"))
                if any(current in _WORD.findall(type) for type in (*inline, *each.bases)):
                    if each.kind is ClassKind.UNION:
                        raise RefusedError(
                            f"`{name}` lies in a union, and a nested struct would change its layout"
                        )
                    found.append(each.name)
            names += [each for each in dict.fromkeys(found) if each and each not in names]
    return set(names)


def _operands(index: WorkspaceIndex, node: Node) -> list[Node]:
    """The types and values whose size or bytes this expression takes."""
    if node.type in _MEASURES:
        return node.named_children[:1]
    if node.type == "cast_expression":
        return node.named_children if text_of(node.named_children[0]).endswith(("*", "&")) else []
    callee = node.children[0]
    is_measured = any(_MEASURING_MACRO.search(each.symbol.body) for each in index.macros(text_of(callee)))
    if is_measured or _BYTE_CALL.match(text_of(callee)):
        return [*arguments_of(node), *arguments_of(callee)]
    return []


def _may_be_one(file: ParsedFile, seen: Workspace, operand: Node, names: set[str], is_plain: bool) -> bool:
    if names.intersection(_WORD.findall(text_of(operand))):
        return True
    types = CInference(file, scopes_around(file, operand), seen)
    if type := types.of(operand):
        return simple_name(type.base.rpartition(" ")[2]) in names or (
            is_plain and _is_template_parameter(operand, type.base)
        )
    written = text_of(operand).strip("() ")
    return is_plain and (_is_template_parameter(operand, written) or _is_deduced(types, operand))


def _is_template_parameter(node: Node, name: str) -> bool:
    while (parent := node.parent) is not None:
        if parent.type == "template_declaration" and name in _WORD.findall(text_of(parent.children[1])):
            return True
        node = parent
    return False


def _is_deduced(types: CInference, operand: Node) -> bool:
    """Whether it is a local variable, or the address of one, whose type is not known."""
    variables = [types.scopes.variable_of(each) for each in types.parsed.nodes(operand, ("identifier",))]
    return len(variables) == 1 and variables[0] is not None and types.of_variable(variables[0]) is None
