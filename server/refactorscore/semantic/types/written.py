"""Types as they are written: a base, and the pointers, arrays and parameter lists around it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node, Parser

from refactorscore.syntax.declarators import inner_declarator, text_of
from refactorscore.syntax.grammars import grammar_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile

_ARITHMETIC = re.compile(
    r"(?:(?:signed|unsigned|short|long|int|char|float|double|bool|_Bool|boolean|byte)\b ?)+"
    r"|(?:std::)?(?:u?int(?:_fast|_least)?\d+|u?int(?:ptr|max)|s?size|ptrdiff|off|time|wchar|char\d+)_t"
)
_DEDUCED = re.compile(r"\b(?:auto|__auto_type|decltype|typeof|__typeof__)\b")
_QUALIFIERS = ("const", "volatile", "_Atomic")
_REFERENCES = ("&", "&&")


class Layer(NamedTuple):
    kind: str
    """`*`, `&`, `&&`, `[]` or `()`."""
    text: str = ""
    """A pointer's qualifiers, an array's size, or a parameter list with its parentheses."""


@dataclass(frozen=True)
class Type:
    base: str
    qualifiers: tuple[str, ...] = ()
    """The qualifiers of the base type, such as `const`."""
    layers: tuple[Layer, ...] = ()
    """Outermost first: a pointer to an array is `*`, then `[]`."""
    is_java: bool = False

    def __str__(self) -> str:
        return self.declare("")

    def declare(self, name: str, star_left: bool = False) -> str:
        """The declaration of `name`; `star_left` gives `char* name` instead of `char *name`."""
        if self.is_java:
            return f"{self.base}{'[]' * len(self.layers)} {name}".rstrip()
        text = name
        for kind, detail in self.layers:
            if kind in ("[]", "()"):
                text = f"({text})" if text.startswith(("*", "&")) else text
                text += detail if kind == "()" else f"[{detail}]"
            else:
                text = f"{kind}{detail} {text}".rstrip() if detail else kind + text
        base = " ".join((*self.qualifiers, self.base))
        if star_left and text.startswith(("*", "&")):
            rest = text.lstrip("*&")
            return f"{base}{text.removesuffix(rest)} {rest}".rstrip()
        return f"{base} {text}".rstrip()

    def _outermost(self, *kinds: str) -> bool:
        return bool(self.layers) and self.layers[0].kind in kinds

    def _top_qualifiers(self) -> tuple[str, ...]:
        for kind, detail in self.layers:
            if kind in ("*", "()"):
                return tuple(detail.split()) if kind == "*" else ()
        return self.qualifiers

    @property
    def is_pointer(self) -> bool:
        return self._outermost("*")

    @property
    def is_reference(self) -> bool:
        return self._outermost(*_REFERENCES)

    @property
    def is_array(self) -> bool:
        return self._outermost("[]")

    @property
    def is_function(self) -> bool:
        return self._outermost("()")

    @property
    def is_const(self) -> bool:
        return "const" in self._top_qualifiers()

    @property
    def is_volatile(self) -> bool:
        return not {"volatile", "_Atomic"}.isdisjoint(self._top_qualifiers())

    @property
    def is_void(self) -> bool:
        return self.base == "void" and not self.layers

    @property
    def is_arithmetic(self) -> bool:
        return not self.layers and _ARITHMETIC.fullmatch(self.base) is not None

    @property
    def is_deduced(self) -> bool:
        return self.base == "var" if self.is_java else _DEDUCED.search(self.base) is not None

    def pointer(self) -> Type:
        return replace(self, layers=(Layer("*"), *self.without_reference().layers))

    def reference(self) -> Type:
        return replace(self, layers=(Layer("&"), *self.without_reference().layers))

    def array(self, size: str = "") -> Type:
        return replace(self, layers=(Layer("[]", size), *self.layers))

    def without_reference(self) -> Type:
        return replace(self, layers=self.layers[1:]) if self.is_reference else self

    def element(self) -> Type | None:
        """What `*` or `[]` gives."""
        return replace(self, layers=self.layers[1:]) if self._outermost("*", "[]") else None

    def result(self) -> Type | None:
        """What a call of this function, or pointer to one, gives."""
        callee = self.element() if self.is_pointer else self
        return replace(callee, layers=callee.layers[1:]) if callee and callee.is_function else None

    def decayed(self) -> Type:
        """Arrays and functions become pointers, as they do in a parameter list."""
        if self.is_java or not self._outermost("[]", "()"):
            return self
        return (self.element() or self).pointer()

    def unqualified(self) -> Type:
        """The type that a copy of such a value has."""
        if self.is_pointer:
            return replace(self, layers=(Layer("*"), *self.layers[1:]))
        return self if self.layers else replace(self, qualifiers=())

    def with_const(self) -> Type:
        return self.qualified(("const",))

    def qualified(self, qualifiers: tuple[str, ...]) -> Type:
        for depth, (kind, detail) in enumerate(self.layers):
            if kind == "*":
                pointer = Layer("*", " ".join(dict.fromkeys((*qualifiers, *detail.split()))))
                return replace(self, layers=(*self.layers[:depth], pointer, *self.layers[depth + 1 :]))
        return replace(self, qualifiers=tuple(dict.fromkeys((*qualifiers, *self.qualifiers))))

    def with_base(self, meaning: Type) -> Type:
        """This type, with its base replaced by what that name stands for."""
        inner = meaning.qualified(self.qualifiers)
        if self.layers and self.layers[-1].kind in _REFERENCES:
            inner = inner.without_reference()
        return replace(inner, layers=(*self.layers, *inner.layers))


def written_type(parsed: ParsedFile, declaration: Node, declarator: Node | None) -> Type | None:
    """The type that `declaration` (or a cast's type) gives to `declarator`; None if it has no spelling."""
    return _READERS[parsed.language].declared(declaration, declarator)


@lru_cache(maxsize=2048)
def spelled_type(text: str, language: Language) -> Type | None:
    """A type from the index, such as `const char *`."""
    return _READERS[language].spelled(text)


def return_type(parsed: ParsedFile, function: Node) -> Type | None:
    """None for a constructor, and for a lambda that does not state it."""
    return _READERS[parsed.language].returned(function)


def described_type(parsed: ParsedFile, node: Node) -> Type | None:
    """The type in a cast, a `sizeof` or a template argument."""
    return _READERS[parsed.language].described(node)


def _c_spelled(text: str) -> Type | None:
    root = Parser(grammar_of(Language.CPP).tree_sitter).parse(f"using _ = {text};".encode()).root_node
    described = None if root.has_error else root.children[0].child_by_field_name("type")
    return _c_described(described) if described else None


def _c_type(declaration: Node, declarator: Node | None) -> Type | None:
    base = declaration.child_by_field_name("type")
    layers = _layers(declarator)
    if base is None or layers is None or base.has_error:
        return None
    words = [text_of(child) for child in declaration.named_children if child.type == "type_qualifier"]
    text = text_of(base)
    if base.type == "sized_type_specifier":
        words += text.split()
        text = " ".join(word for word in text.split() if word not in _QUALIFIERS)
    elif base.child_by_field_name("body") is not None:
        tag = base.child_by_field_name("name")
        if tag is None:
            return None
        text = f"{text.split()[0]} {text_of(tag)}"
    written = Type(text, tuple(word for word in words if word in _QUALIFIERS), layers)
    return written.with_const() if "constexpr" in words and not written.is_function else written


def _c_returned(function: Node) -> Type | None:
    declarator = current = function.child_by_field_name("declarator")
    while current is not None:
        for child in current.named_children:
            if child.type == "trailing_return_type":
                return _c_described(child.named_children[-1])
        current = inner_declarator(current)
    whole = _c_type(function, declarator)
    return whole.result() if whole else None


def _c_described(node: Node) -> Type | None:
    return _c_type(node, node.child_by_field_name("declarator"))


def _layers(declarator: Node | None) -> tuple[Layer, ...] | None:
    layers: list[Layer] = []
    while declarator is not None:
        kind = declarator.type.removeprefix("abstract_")
        if kind == "pointer_declarator":
            qualifiers = (child for child in declarator.named_children if child.type == "type_qualifier")
            layers.append(Layer("*", " ".join(text_of(child) for child in qualifiers)))
        elif kind == "reference_declarator":
            layers.append(Layer(declarator.children[0].type))
        elif kind == "array_declarator":
            size = declarator.child_by_field_name("size")
            layers.append(Layer("[]", text_of(size) if size else ""))
        elif kind == "function_declarator":
            parameters = declarator.child_by_field_name("parameters")
            layers.append(Layer("()", text_of(parameters) if parameters else "()"))
        elif kind in ("structured_binding_declarator", "variadic_declarator") or (
            kind == "qualified_identifier" and "::*" in text_of(declarator).replace(" ", "")
        ):
            return None
        declarator = inner_declarator(declarator)
    return tuple(reversed(layers))


def _java_type(declaration: Node, declarator: Node | None) -> Type | None:
    base = declaration.child_by_field_name("type") or declaration.child_by_field_name("right")
    if base is None:
        kinds = ("type", "type_identifier")
        base = next((child for child in declaration.named_children if child.type.endswith(kinds)), None)
    if base is None or base.has_error or (base.type == "catch_type" and base.named_child_count > 1):
        return None
    dimensions = (declarator or declaration).child_by_field_name("dimensions")
    text = text_of(base) + (text_of(dimensions) if dimensions else "")
    return _java_spelled(text + "[]" if declaration.type == "spread_parameter" else text)


def _java_spelled(text: str) -> Type:
    text = re.sub(r"@[\w.]+(?:\([^()]*\))? ?", "", text).replace("...", "[]")
    base = text.rstrip("[] ")
    return Type(base, layers=(Layer("[]"),) * text.count("[", len(base)), is_java=True)


class _Reader(NamedTuple):
    declared: Callable[[Node, Node | None], Type | None]
    spelled: Callable[[str], Type | None]
    returned: Callable[[Node], Type | None]
    described: Callable[[Node], Type | None]


_C_READER = _Reader(_c_type, _c_spelled, _c_returned, _c_described)
_JAVA_READER = _Reader(
    _java_type,
    lambda text: _java_spelled(text) if text else None,
    lambda function: _java_type(function, None),
    lambda node: _java_spelled(text_of(node)),
)
_READERS = {Language.C: _C_READER, Language.CPP: _C_READER, Language.JAVA: _JAVA_READER}
