"""Where a new constant is declared: beside those that the file already has, and before its use."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import assert_never

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.layout.edits import insertion
from refactorscore.refactor.layout.placement import ends_line, with_leading_comments, with_trailing_comments
from refactorscore.refactor.layout.style import indent_at, starts_line
from refactorscore.semantic.macros import is_in_force
from refactorscore.syntax.declarators import modifiers_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.repairs import RepairKind
from refactorscore.syntax.units import ClassKind, Function
from refactorscore.text.snapshot import Edit, Span

_MODERN_CPP = re.compile(rb"\b(?:constexpr|nullptr|auto|static_assert|override|noexcept|unique_ptr)\b")


def has_constexpr(parsed: ParsedFile) -> bool:
    """Whether the file shows that it is C++11 or later."""
    return _MODERN_CPP.search(parsed.code) is not None


def constant_edit(parsed: ParsedFile, function: Function, type: str, value: str) -> Callable[[str], Edit]:
    """Gives the edit that declares the constant under a name."""
    if parsed.language is Language.JAVA:
        at, before, after = _in_class(parsed, function)
        head, tail = f"private static final {type} ", f" = {value};"
    elif parsed.language is Language.CPP:
        at, before, after = _in_namespace(parsed, function)
        head, tail = f"{'constexpr' if has_constexpr(parsed) else 'const'} {type} ", f" = {value};"
    elif parsed.language is Language.C:
        at, before, after = _among_directives(parsed, function)
        head, tail = "#define ", f" ({value})" if value[0] in "+-" else f" {value}"
    else:
        assert_never(parsed.language)
    return lambda name: insertion(at, before + head + name + tail + after)


_Place = tuple[int, str, str]
"""An offset, and the white space before and after the declaration."""


def _after(parsed: ParsedFile, span: Span, blank_lines: int = 0) -> _Place:
    at = with_trailing_comments(parsed, span.end)
    gap = parsed.snapshot.newline * (1 + blank_lines) + indent_at(parsed, span.start)
    return at, gap if ends_line(parsed, at) else " ", ""


def _before(parsed: ParsedFile, declaration: Node) -> _Place:
    at = with_leading_comments(parsed, declaration.start_byte)
    newline = parsed.snapshot.newline
    if starts_line(parsed, at):
        return at, "", newline * 2 + indent_at(parsed, at)
    return (at, newline, newline) if parsed.language is Language.C else (at, "", " ")


def _in_class(parsed: ParsedFile, function: Function) -> _Place:
    """Constants are initialised before any code runs, but an initialiser may only name earlier ones."""
    owner = parsed.class_at(function.span.start)
    while owner is not None and owner.kind is ClassKind.ANONYMOUS:
        owner = next(
            (each for each in reversed(parsed.classes) if each != owner and each.span.contains(owner.span)),
            None,
        )
    if owner is None or owner.kind in (ClassKind.INTERFACE, ClassKind.ANNOTATION):
        raise RefusedError("A constant in an interface would be public")
    members = owner.body.named_children
    if owner.kind is ClassKind.ENUM:
        members = members[-1].named_children if members[-1].type == "enum_body_declarations" else []
    if not members:
        raise RefusedError("The enum has no place for a field")
    earlier = [
        each for each in members if each.end_byte <= function.span.start and each.type == "field_declaration"
    ]
    constants = [each for each in earlier if {"static", "final"} <= modifiers_of(each)]
    if members[0].start_byte > function.span.start and function.kind.value != "method":
        raise RefusedError("An enum's constants cannot name a field that follows them")
    return _after(parsed, Span(*constants[-1].byte_range)) if constants else _before(parsed, members[0])


def _top_level(parsed: ParsedFile, function: Function) -> Node:
    node = function.node
    while node.parent is not None and node.parent.type not in ("translation_unit", "declaration_list"):
        node = node.parent
    if (
        any(
            each.kind is RepairKind.CONDITIONAL
            for each in parsed.repairs_in(Span(node.start_byte, function.body.start_byte))
        )
        and node == function.node
    ):
        raise RefusedError("An `#if` splits the function's head")
    return node


def _before_function(parsed: ParsedFile, function: Function) -> _Place:
    place = _before(parsed, _top_level(parsed, function))
    if not is_in_force(parsed, place[0], function.span.end):
        raise RefusedError("An `#if` splits the declaration that holds the number")
    return place


def _in_namespace(parsed: ParsedFile, function: Function) -> _Place:
    node = _top_level(parsed, function).prev_named_sibling
    while node is not None:
        is_constant = node.type == "declaration" and modifiers_of(node) & {"const", "constexpr"}
        is_defined = node.named_children[-1].type == "init_declarator" if is_constant else False
        if is_defined and is_in_force(parsed, node.start_byte, function.span.end):
            return _after(parsed, Span(*node.byte_range))
        node = node.prev_named_sibling
    return _before_function(parsed, function)


def _among_directives(parsed: ParsedFile, function: Function) -> _Place:
    """After the last `#define` or `#include` above the file's first function."""
    first = parsed.functions[0].span.start
    for directive in reversed(parsed.directives):
        if directive.span.end < first and directive.name in ("define", "include"):
            holder = parsed.tree.root_node.descendant_for_byte_range(*directive.span)
            is_outside = (
                holder is None
                or holder.parent is None
                or not holder.start_byte < directive.span.start < holder.end_byte
            )
            is_simple = directive.name == "define" and re.match(
                r"\w+[ \t]+[^\n]*$", parsed.text(directive.argument)
            )
            if is_outside and is_in_force(parsed, directive.span.end, function.span.end):
                return _after(parsed, directive.span, blank_lines=0 if is_simple else 1)
    return _before_function(parsed, function)
