"""What attributes, annotations and the macros that stand for them mean for a declaration."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum

from tree_sitter import Node

from refactorscore.semantic.macros import Macros
from refactorscore.semantic.names.variables import Variable
from refactorscore.semantic.types.written import Type, spelled_type
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.patterns import word_set
from refactorscore.syntax.repairs import RepairKind
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

ATTRIBUTE_NODES = ("attribute_specifier", "attribute_declaration", "ms_declspec_modifier")
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|\w+::|\w+|\S')
_WRAPPERS = ("attribute", "declspec")
_HARMLESS = word_set("maybe_unused nonnull nonstring Nonnull Nullable Pragma register restrict unused used")
_HARMLESS_MACRO = re.compile(
    r"(?i:\w*(?:unused|restrict|nonnull|nullable)\w*)|(?:In|Out|Inout)(?:_\w+)?|IN|OUT"
)
_PINNING = word_set("Alignas alignas align aligned cleanup g_autofree")
_GLIB_TYPE = re.compile(r"g_auto(ptr)? ?\((\w+)\)")
_HARMLESS_ANNOTATION = re.compile(r"(?i)@(?:\w+\.)*(?:Suppress\w+|\w*Null\w*|Var)\b")
_DEEPEST = 8


class Decoration(IntEnum):
    NONE = 0
    HARMLESS = 1
    """It only guides the compiler's warnings."""
    PINNING = 2
    """It acts on the variable's storage, as `cleanup` and `aligned` do, so the variable stays where it is."""
    UNKNOWN = 3
    """It may do that too, and may be part of the type."""


def attribute_words(text: str, macros: Macros, expanding: frozenset[str] = frozenset()) -> set[str]:
    """The attributes, keywords and undefined macros in `text`, without arguments or outer underscores."""
    tokens, words = _TOKEN.findall(text), set()
    at = 0
    while at < len(tokens):
        token, word = tokens[at], tokens[at].strip("_")
        at += 1
        if token in ("*", "&"):
            words.add(token)
        if not token.isidentifier() or word in _WRAPPERS:
            continue
        definitions = (
            macros.definitions(token) if token not in expanding and len(expanding) < _DEEPEST else []
        )
        arguments: list[str] = []
        if not definitions or any(each.parameters is not None for each in definitions):
            arguments, at = _arguments(tokens, at)
        for each in definitions:
            values = dict(zip(each.parameters or (), arguments, strict=False))
            values["__VA_ARGS__"] = ",".join(arguments[len(each.parameters or ()) - 1 :])
            expanded = " ".join(values.get(part, part) for part in _TOKEN.findall(each.body))
            words |= attribute_words(expanded, macros, expanding | {token})
        if not definitions:
            words.add(word)
    return words


def _arguments(tokens: Sequence[str], start: int) -> tuple[list[str], int]:
    """The arguments in the parentheses that open at `start`, if any do, and the position behind them."""
    if start == len(tokens) or tokens[start] != "(":
        return [], start
    arguments, depth = [""], 0
    for at in range(start + 1, len(tokens)):
        depth += (tokens[at] == "(") - (tokens[at] == ")")
        if depth < 0:
            return arguments, at + 1
        if tokens[at] == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += tokens[at] + " "
    return arguments, len(tokens)


def is_harmless(word: str) -> bool:
    return word in _HARMLESS or _HARMLESS_MACRO.fullmatch(word) is not None


def decoration_of(parsed: ParsedFile, variable: Variable, macros: Macros) -> Decoration:
    if parsed.language is Language.JAVA:
        written = [text_of(each) for each in annotations_of(variable.declaration)]
        if all(map(_HARMLESS_ANNOTATION.match, written)):
            return Decoration.HARMLESS if written else Decoration.NONE
        return Decoration.PINNING
    texts = [parsed.text(each) for each in _decorations(parsed, variable.declaration)]
    words = {word for text in texts for word in attribute_words(text, macros) if not is_harmless(word)}
    of_words = (
        Decoration.UNKNOWN if words - _PINNING else Decoration.PINNING if words else Decoration(bool(texts))
    )
    return max(of_words, _decoration_in_type(variable.declaration.child_by_field_name("type"), macros))


def annotations_of(declaration: Node) -> list[Node]:
    groups = (each for each in declaration.named_children if each.type == "modifiers")
    return [each for group in groups for each in group.named_children if each.type.endswith("annotation")]


def _decorations(parsed: ParsedFile, declaration: Node) -> Iterator[Span]:
    """The attributes in the tree, and the text that was kept from the parser, outside the initialisers."""
    values = []
    pending = list(declaration.named_children)
    for node in pending:
        if node.type in ATTRIBUTE_NODES or (node.type == "type_qualifier" and "lignas" in text_of(node)):
            yield span_of(node)
        elif node.type.endswith("_declarator"):
            value = node.child_by_field_name("value")
            values += [span_of(value)] if value else []
            pending += (each for each in node.named_children if each != value)
    last = declaration.child_by_field_name("right") or declaration.child_by_field_name("value")
    end = last.start_byte if last else declaration.end_byte
    # A macro before the declaration shows as blanks.
    before = parsed.code[max(declaration.start_byte - 200, 0) : declaration.start_byte]
    start = declaration.start_byte - (len(before) - len(before.rstrip()))
    for repair in parsed.repairs_in(Span(start, end)):
        is_macro = repair.kind is RepairKind.MACRO and repair.span.start >= start
        if is_macro and not any(each.contains(repair.span) for each in values):
            yield repair.span


def _decoration_in_type(written: Node | None, macros: Macros) -> Decoration:
    if written is None or written.type not in ("macro_type_specifier", "type_identifier"):
        return Decoration.NONE
    text = text_of(written)
    name = text.partition("(")[0].strip()
    if _GLIB_TYPE.fullmatch(text):
        return Decoration.PINNING
    if macros.definitions(name):
        is_plain = attribute_words(text, macros).isdisjoint((*_PINNING, "static", "extern", "thread"))
        return Decoration.NONE if is_plain else Decoration.UNKNOWN
    is_plain = written.type == "type_identifier" or name == "_Atomic" or "typeof" in name
    return Decoration.NONE if is_plain else Decoration.UNKNOWN


def without_cleanup(type: Type) -> Type:
    """`GString *` for GLib's `g_autoptr(GString)`."""
    match = _GLIB_TYPE.fullmatch(type.base)
    meaning = spelled_type(match[2] + (" *" if match[1] else ""), Language.C) if match else None
    return type.with_base(meaning) if meaning else type
