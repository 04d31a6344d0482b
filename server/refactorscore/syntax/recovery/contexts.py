"""What a piece of a block needs around it to parse alone."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from refactorscore.syntax.languages import Language


class Content(Enum):
    DECLARATIONS = auto()
    MEMBERS = auto()
    STATEMENTS = auto()
    LIST = auto()
    """Items between commas, which stay in one piece."""


@dataclass(frozen=True, eq=False)
class Context:
    content: Content
    openings: tuple[bytes, ...]
    """A piece is sound if it parses after any one of these."""
    closing: bytes


FILE = Context(Content.DECLARATIONS, (b"",), b"")
_C_FAMILY = {
    "translation_unit": FILE,
    "declaration_list": FILE,
    "field_declaration_list": Context(Content.MEMBERS, (b"struct _{",), b"};"),
    # Without the semicolon, the C++ grammar takes `{{}}` for an initializer.
    "compound_statement": Context(Content.STATEMENTS, (b"void _(){;",), b"}"),
    "initializer_list": Context(Content.LIST, (b"int _[]={",), b"};"),
    "enumerator_list": Context(Content.LIST, (b"enum _{",), b"};"),
    "requirement_seq": Context(Content.LIST, (b"bool _=requires{",), b"};"),
}
_JAVA = {
    "program": FILE,
    "class_body": Context(Content.MEMBERS, (b"class x{",), b"}"),
    "interface_body": Context(Content.MEMBERS, (b"interface x{",), b"}"),
    "annotation_type_body": Context(Content.MEMBERS, (b"@interface x{",), b"}"),
    "enum_body": Context(Content.MEMBERS, (b"enum x{;", b"enum x{"), b"}"),
    "block": Context(Content.STATEMENTS, (b"void x(){",), b"}"),
    "constructor_body": Context(Content.STATEMENTS, (b"class x{x(){",), b"}}"),
    "switch_block": Context(Content.STATEMENTS, (b"switch(x){default:", b"switch(x){"), b"}"),
    "array_initializer": Context(Content.LIST, (b"int[] x={",), b"};"),
    "element_value_array_initializer": Context(Content.LIST, (b"@x({",), b"}) class x{}"),
    "module_body": Context(Content.MEMBERS, (b"module x{",), b"}"),
}
_CONTEXTS = {Language.C: _C_FAMILY, Language.CPP: _C_FAMILY, Language.JAVA: _JAVA}


def context_of(language: Language, node_kind: str) -> Context | None:
    """For what stands directly in a node of this kind."""
    return _CONTEXTS[language].get(node_kind)
