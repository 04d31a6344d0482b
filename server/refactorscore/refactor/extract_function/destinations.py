"""Where a new function goes in Java, and in C and C++ outside a class, and how its head reads there."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from tree_sitter import Node

from refactorscore.refactor.action import FileEdits, RefusedError
from refactorscore.refactor.extract_function.free_lambdas import declaration_around
from refactorscore.refactor.extract_function.inherited_attributes import (
    inherited_annotations,
    inherited_attributes,
)
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.layout import FunctionLayout
from refactorscore.refactor.extract_function.new_types import NewTypes, check_place
from refactorscore.refactor.extract_function.nullness import parameter_nullness, result_nullness
from refactorscore.refactor.extract_function.throws import checked_exceptions
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.levels import shows_java_9
from refactorscore.semantic.names.variables import Variable
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.declarators import is_in_unnamed_namespace, text_of
from refactorscore.syntax.languages import Language, is_header
from refactorscore.syntax.tokens import is_spelled
from refactorscore.syntax.units import ClassKind, FunctionKind
from refactorscore.text.snapshot import Edit

_TOP_LEVEL = ("translation_unit", "declaration_list", "template_declaration")


class Destination(Protocol):
    """Making one raises RefusedError if the new function has no place."""

    def callee(self, name: str) -> str: ...

    def add(
        self, name: str, lines: str, layout: FunctionLayout
    ) -> tuple[Sequence[Edit], Sequence[FileEdits]]:
        """The edits, to this file and to others, that add a function with these lines as its body."""


def parameters_of(
    interface: Interface, layout: FunctionLayout, annotation: Callable[[Variable], str] = lambda _: ""
) -> list[str]:
    return interface.in_order(
        [
            *(
                annotation(variable) + layout.declare_variable(variable, type)
                for variable, type, _ in interface.parameters
            ),
            *(layout.declare(each.type, each.name) for each in interface.constants),
            *(layout.declare_out(each.type, each.name) for each in interface.results.outs),
        ]
    )


class JavaDestination:
    def __init__(self, body: AnalysedBody, interface: Interface, workspace: Workspace) -> None:
        if body.function.node.type == "compact_constructor_declaration":
            raise RefusedError("A compact constructor's parameters are not written out")
        if any(
            "SneakyThrows(" in each.replace(" ", "") for each in inherited_annotations(body, interface.span)
        ):
            raise RefusedError(
                "Lombok demands that a method can throw each exception that `@SneakyThrows` lists"
            )
        owner = body.parsed.class_at(body.function.span.start)
        if (
            owner is not None
            and owner.kind is ClassKind.INTERFACE
            and not shows_java_9(body.parsed, workspace)
        ):
            raise RefusedError(
                "An interface needs Java 9 for a private method, and nothing shows that version"
            )
        self._body = body
        self._interface = interface
        check_place(body, interface)
        self.throws = checked_exceptions(body, interface.span, workspace)
        function = body.function
        self.is_static = "static" in function.modifiers or function.node.type == "static_initializer"

    def callee(self, name: str) -> str:
        return name

    def add(
        self, name: str, lines: str, layout: FunctionLayout
    ) -> tuple[Sequence[Edit], Sequence[FileEdits]]:
        types = NewTypes(self._body, self._interface, name)
        function, result = self._body.function, types.result_type
        nullness = partial(parameter_nullness, self._body, span=self._interface.span)
        parameters = parameters_of(self._interface, layout, nullness)
        prefix = (
            "private "
            + ("static " if self.is_static else "")
            + ("strictfp " if "strictfp" in function.modifiers else "")
        )
        generics = function.node.child_by_field_name("type_parameters")
        text = " ".join((lines, str(result), *parameters, *self.throws)).encode()
        if generics and any(is_spelled(_type_variable(each), text) for each in generics.named_children):
            prefix += text_of(generics) + " "
        prefix += result_nullness(self._body, self._interface)
        end = " throws " + ", ".join(self.throws) if self.throws else ""
        head = layout.head(prefix, result, name, parameters, end, layout.indent)
        for annotation in reversed(inherited_annotations(self._body, self._interface.span)):
            head = annotation + layout.newline + layout.indent + head
        return [
            layout.after_function(types.definitions(layout, layout.indent) + layout.definition(head, lines))
        ], []


def _type_variable(parameter: Node) -> str:
    return next(text_of(each) for each in parameter.named_children if each.type == "type_identifier")


@dataclass(frozen=True)
class Template:
    heading: str
    """The line before the function, such as `template <typename T>`."""
    arguments: str
    """What a call passes, such as `<T>`."""


def template_of(function: Node) -> Template | None:
    declaration = function.parent
    if declaration is None or declaration.type != "template_declaration":
        return None
    listed = declaration.child_by_field_name("parameters")
    written = [text_of(each) for each in listed.named_children] if listed else []
    names = [re.fullmatch(r"[\w: ]+ (\w+)", each) for each in written]
    is_nested = declaration.parent is not None and declaration.parent.type == "template_declaration"
    if not names or None in names or is_nested or declaration.named_child_count > 2:
        raise RefusedError("The function's template parameters cannot be passed on")
    return Template(f"template <{', '.join(written)}>", f"<{', '.join(each[1] for each in names if each)}>")


def with_template(
    template: Template | None, head: str, layout: FunctionLayout, indent: str, deduced: Sequence[str] = ()
) -> str:
    """The `deduced` parameters come last, since a call names the others."""
    heading, added = template.heading if template else "", ", ".join(f"typename {each}" for each in deduced)
    if added:
        heading = f"{heading.removesuffix('>')}, {added}>" if heading else f"template <{added}>"
    return heading + layout.newline + indent + head if heading else head


class FileDestination:
    """A function that only its own file sees, before the one that calls it."""

    def __init__(self, body: AnalysedBody, interface: Interface, workspace: Workspace) -> None:
        function = body.function
        holder = function.node.parent
        is_free = function.kind is FunctionKind.FUNCTION and holder is not None and holder.type in _TOP_LEVEL
        self._is_in_lambda = declaration_around(body.parsed, function) is not None
        if not is_free and not self._is_in_lambda:
            raise RefusedError("There is no place for a new function beside this one")
        is_inline = "inline" in function.modifiers and "static" not in function.modifiers
        if is_inline and body.language is Language.C:
            raise RefusedError("An external inline function cannot call a static one")
        if body.language is Language.CPP:
            check_is_no_friend(body, workspace)
        self._body = body
        self._interface = interface
        self._template = template_of(function.node)
        self._attributes = "" if self._is_in_lambda else inherited_attributes(body)
        self._is_in_header = is_header(workspace.path) and "." in workspace.path.rpartition("/")[2]

    def callee(self, name: str) -> str:
        return name + (self._template.arguments if self._template else "")

    def add(
        self, name: str, lines: str, layout: FunctionLayout
    ) -> tuple[Sequence[Edit], Sequence[FileEdits]]:
        types = NewTypes(self._body, self._interface, name)
        parameters = parameters_of(self._interface, layout)
        prefix = self._attributes + self._prefix()
        head = layout.head(prefix, types.result_type, name, parameters, "", layout.indent)
        head = with_template(self._template, head, layout, layout.indent, self._interface.deduced)
        definition = layout.definition(head, lines)
        before = types.definitions(layout, layout.indent)
        if self._calls_back() and not self._is_in_lambda:
            return [layout.before_function(before + head + ";"), layout.after_function(definition)], []
        return [layout.before_function(before + definition)], []

    def _calls_back(self) -> bool:
        name, span = self._body.function.name, self._interface.span
        hidden = (each for each in self._body.hazards.hidden if span.touches(each.offset))
        return (
            name.startswith("operator")
            or is_spelled(name, self._body.parsed.lexed.skeleton, span)
            or any(name in each.effects.names for each in hidden)
        )

    def _prefix(self) -> str:
        modifiers = self._body.function.modifiers
        constexpr = "constexpr " if "constexpr" in modifiers else ""
        if self._is_in_header and self._body.language is Language.CPP and "static" not in modifiers:
            return constexpr or ("inline " if self._template is None else "")
        if is_in_unnamed_namespace(self._body.function.node):
            return constexpr
        return "static " + (constexpr or ("inline " if self._is_in_header else ""))


def check_is_no_friend(body: AnalysedBody, workspace: Workspace) -> None:
    name, owner = body.function.name, body.function.owner
    word = "operator" if name.startswith("operator") else name.lstrip("~")
    qualifier = rf"{re.escape(owner)}(?:<[^;{{}}]*>)?::~?" if owner else r"(?<!class )(?<!struct )"
    declaration = re.compile(rf"friend(?<!\wfriend)\b[^;{{}}]*{qualifier}\b{re.escape(word)}\b".encode())
    for path, symbols in body.index.files():
        is_reachable = path == workspace.path or is_header(path)
        if is_reachable and all(map(symbols.mentions, ("friend", word, owner or word))):
            file = body.parsed if path == workspace.path else workspace.parsed(path)
            if file is None or declaration.search(file.lexed.skeleton):
                raise RefusedError("The function is a friend of a class, and the new one would not be")
