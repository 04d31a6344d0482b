"""Where a new C++ member function goes: in the private part of its class, in whichever file that is."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from refactorscore.refactor.action import FileEdits, RefusedError
from refactorscore.refactor.extract_function.destinations import (
    check_is_no_friend,
    parameters_of,
    template_of,
    with_template,
)
from refactorscore.refactor.extract_function.header_types import (
    forward_declaration,
    include_place,
    included_names,
    standard_header,
)
from refactorscore.refactor.extract_function.held_locks import lock_annotation
from refactorscore.refactor.extract_function.inherited_attributes import inherited_attributes
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.layout import FunctionLayout, end_with_comment
from refactorscore.refactor.extract_function.new_types import NewTypes
from refactorscore.refactor.layout.edits import insertion
from refactorscore.refactor.layout.placement import ends_line, with_leading_comments
from refactorscore.refactor.layout.style import file_style, indent_at, starts_line
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.standard_names import C_TYPE_KEYWORDS
from refactorscore.semantic.types.written import Type
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.declarators import declared_name, text_of
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.tokens import is_spelled, spellings
from refactorscore.syntax.units import Access, Class, ClassKind
from refactorscore.text.snapshot import Edit, Span

_QUALIFIED_NAME = re.compile(r"(?<![\w:])(?:::)?[A-Za-z_]\w*(?:::\w+)*")
_ALWAYS_KNOWN = C_TYPE_KEYWORDS | {"class", "typename", "wchar_t"}
_FROM_ANY_HEADER = re.compile(r"(?:std::)?(?:size|ptrdiff)_t")


class _Place(NamedTuple):
    offset: int
    label: str
    """`private:` on a line of its own, if the place needs one."""


class MemberDestination:
    def __init__(self, body: AnalysedBody, interface: Interface, workspace: Workspace) -> None:
        function = body.function
        self._body = body
        self._interface = interface
        self._is_inline = not function.signature.scope
        self._template = template_of(function.node)
        self._path, self._file, self._class = self._find_class(workspace)
        check_is_no_friend(body, workspace)
        self._attributes = inherited_attributes(body)
        self._is_own_file = self._path == workspace.path
        self.is_static = self._find_static()
        is_copied = "lock" in self._attributes.lower() or "requires" in self._attributes.lower()
        self.locks = "" if is_copied else lock_annotation(body, interface.span, self._file, self._class)
        self._forward: list[str] = []
        """The declarations, such as `class Cache;`, that the class's file still needs."""
        self._place = self._find_place()

    def _find_class(self, workspace: Workspace) -> tuple[str, ParsedFile, Class]:
        body, function = self._body, self._body.function
        if "friend" in function.modifiers or body.scopes.function != function.node:
            raise RefusedError("There is no place for a new function beside this one")
        if self._is_inline and (owner := body.parsed.class_at(function.span.start)):
            return workspace.path, body.parsed, owner
        found = body.types.lookup.classes_around(function.body.start_byte)[-1:]
        for path, symbol in filter(None, found):
            file = body.parsed if path == workspace.path else workspace.parsed(path)
            classes = (
                [each for each in file.classes if each.qualified_name == symbol.qualified_name]
                if file
                else []
            )
            if (
                file
                and len(classes) == 1
                and not classes[0].has_error
                and classes[0].kind is not ClassKind.UNION
            ):
                return path, file, classes[0]
        raise RefusedError(f"The definition of the class `{function.owner}` is not found")

    def _find_static(self) -> bool:
        function = self._body.function
        if self._is_inline:
            return "static" in function.modifiers or function.name in ("operator new", "operator delete")
        declared = [
            each
            for each in self._class.methods
            if each.name == function.name and len(each.parameters) == len(function.parameters)
        ]
        answers = {"static" in each.modifiers for each in declared}
        is_member_template = (
            any("template" in each.modifiers for each in declared) and self._template is not None
        )
        if len(answers) != 1 or (is_member_template and "template" not in self._class.modifiers):
            raise RefusedError(f"The declaration of `{function.name}` is not found in its class")
        return answers.pop()

    def _find_place(self) -> _Place:
        types = self._interface.handed_types
        names = {name for type in types for name in _QUALIFIED_NAME.findall(str(type))} - _ALWAYS_KNOWN
        names -= set(self._interface.deduced)
        reason = f"The class `{self._class.name}` has no place for a new member"
        for place in self._places():
            missing = sorted(name for name in names if not self._is_known_at(name, place.offset))
            forward = [self._forward_declaration(name) for name in missing]
            if all(forward):
                self._forward = list(dict.fromkeys(filter(None, forward)))
                return place
            missing = [name for name, each in zip(missing, forward, strict=True) if not each]
            reason = f"The type `{missing[0]}` may not be known where `{self._class.name}` is defined"
        raise RefusedError(reason)

    def _forward_declaration(self, name: str) -> str | None:
        """Or an `#include`. A declaration serves a prototype, but no body and no member of a new struct."""
        if (header := standard_header(name)) and include_place(self._file) is not None:
            return f"#include <{header}>"
        if self._is_inline or self._interface.results.members:
            return None
        return forward_declaration(self._body, name, self._file, self._class)

    def _forward_edits(self) -> list[Edit]:
        file, newline = self._file, self._file.snapshot.newline
        start = with_leading_comments(file, self._class.span.start)
        indent = indent_at(file, start)
        return [
            insertion(include_place(file) or 0, each + newline)
            if each.startswith("#")
            else insertion(start, each + newline * 2 + indent)
            for each in self._forward
        ]

    def _places(self) -> Iterator[_Place]:
        file, owner, function = self._file, self._class, self._body.function
        private = [each for each in owner.methods if each.access is Access.PRIVATE]
        if any(each.function is function for each in private):
            yield _Place(end_with_comment(file, function.span.end), "")
            return
        if self._is_inline and self._is_conditional(function.span.start):
            return
        labels = [each for each in owner.body.named_children if each.type == "access_specifier"]
        offsets = [each.span.end for each in reversed(private) if "delete" not in each.modifiers][:1]
        offsets += [
            file.code.index(b":", each.start_byte) + 1 for each in labels if text_of(each) == "private"
        ]
        for offset in offsets:
            if not self._is_conditional(offset):
                yield _Place(end_with_comment(file, offset), "")
        end = owner.body.end_byte - 1
        is_private = (
            bool(labels)
            and text_of(labels[-1]) == "private"
            and not self._is_conditional(labels[-1].end_byte)
        )
        has_macros = bool(labels) and bool(file.repairs_in(Span(labels[-1].end_byte, end)))
        indent = indent_at(file, labels[0].start_byte if labels else owner.span.start)
        last = owner.body.start_byte + len(file.lexed.source[owner.body.start_byte : end].rstrip())
        yield _Place(last, "" if is_private and not has_macros else indent + "private:")

    def _is_conditional(self, offset: int) -> bool:
        inside = Span(self._class.body.start_byte, offset)
        names = [each.name for each in self._file.directives if inside.contains(each.span)]
        return sum(name.startswith("if") for name in names) != names.count("endif")

    def _is_known_at(self, name: str, offset: int) -> bool:
        """Whether the class's file uses the name before `offset`, or includes the header that declares it."""
        function, index = self._body.function, self._body.index
        if self._is_inline and self._template and name in _QUALIFIED_NAME.findall(self._template.arguments):
            return True
        name = name.removeprefix(self._class.name + "::")
        symbols = index.file(self._path)
        imports = symbols.imports if symbols else ()
        if imports and _FROM_ANY_HEADER.fullmatch(name):
            return True
        code, before = self._file.code, Span(0, offset)
        used = is_spelled(f"{self._class.name}::{name}", code, before) or any(
            code[start - 1 : start] not in (b":", b".", b">") and code[end : end + 1] != b"("
            for start, end in spellings(name, code, before)
        )
        if used and not self._nested_later(name, offset):
            return True
        if header := standard_header(name):
            return not {header, "cstdint" if header == "stdint.h" else header}.isdisjoint(self._included)
        if name.startswith("std::"):
            return name.split("::")[1] in self._included
        return any(
            function.qualified_name.startswith(qualified[: -len(name)])
            and PurePath(path).name in self._included
            for path, qualified in self._declarations_of(name)
        )

    @cached_property
    def _included(self) -> set[str]:
        return included_names(self._body, self._path)

    def _declarations_of(self, name: str) -> list[tuple[str, str]]:
        """The path and the qualified name of each type and alias."""
        index, simple = self._body.index, name.rpartition("::")[2]
        found = [
            *((path, each.qualified_name) for path, each in index.types(simple)),
            *((path, each.qualified_name) for path, each in index.typedefs(simple)),
        ]
        return [each for each in found if f"::{each[1]}".endswith(f"::{name}")]

    def _nested_later(self, name: str, offset: int) -> bool:
        """An inline body may use a nested type that a member's head cannot see yet."""
        if not is_spelled(name.partition("::")[0], self._file.code, Span(offset, self._class.span.end)):
            return False
        first = self._nested_declaration(name.partition("::")[0]).search(self._file.code, *self._class.span)
        return first is not None and first.start() >= offset

    @staticmethod
    def _nested_declaration(name: str) -> re.Pattern[bytes]:
        word = re.escape(name).encode()
        return re.compile(
            rb"\b(?:class|struct|union|enum|using)\s+%b\s*[;:{=]|\btypedef\b[^;]*\b%b\s*;" % (word, word)
        )

    def callee(self, name: str) -> str:
        return name + (self._template.arguments if self._template and self._is_inline else "")

    def add(
        self, name: str, lines: str, layout: FunctionLayout
    ) -> tuple[Sequence[Edit], Sequence[FileEdits]]:
        types = NewTypes(self._body, self._interface, name)
        function, result, deduced = self._body.function, types.result_type, self._interface.deduced
        parameters = parameters_of(self._interface, layout)
        end = " const" if "const" in function.modifiers else ""
        constexpr = "constexpr " if "constexpr" in function.modifiers else ""
        prefix = self._attributes + ("static " if self.is_static else "") + constexpr
        if self._is_inline:
            head = layout.head(prefix, result, name, parameters, end + self.locks, layout.indent)
            head = with_template(self._template, head, layout, layout.indent, deduced)
            text = layout.definition(head, lines)
            return [
                self._member(
                    types.definitions(layout, layout.indent) + text, layout.indent, layout, blank_line=True
                )
            ], []
        indent = self._member_indent(layout)
        declaration = layout.head(prefix, result, name, parameters, end + self.locks + ";", indent)
        declaration = with_template(None, declaration, layout, indent, deduced)
        member = self._member(
            types.definitions(layout, indent) + declaration, indent, layout, blank_line=types.is_returned
        )
        old_name = text_of(declared_name(function.node.child_by_field_name("declarator")))
        qualifier = old_name.rpartition("::")[0]
        prefix = self._attributes + (constexpr or ("inline " if "inline" in function.modifiers else ""))
        if types.is_returned:
            result = Type(f"{'typename ' if self._template else ''}{qualifier}::{result}")
        elif self._may_be_nested(result):
            end += f" -> {layout.declare(result, '')}"
            result = Type("auto")
        head = layout.head(prefix, result, f"{qualifier}::{name}", parameters, end, layout.indent)
        head = with_template(None, head, layout, layout.indent, deduced)
        head = with_template(self._template, head, layout, layout.indent)
        definition = layout.after_function(layout.definition(head, lines))
        if self._is_own_file:
            return [*self._forward_edits(), member, definition], []
        return [definition], [FileEdits(self._path, self._file, (*self._forward_edits(), member))]

    def _may_be_nested(self, result: Type) -> bool:
        """Before the class's name, a result type is not looked up in the class."""
        scopes = {each.name for _, each in self._body.types.lookup.possible_lineage(self._class.name)}
        scopes.update(self._class.qualified_name.split("::")[-len(self._body.function.signature.scope) :])
        for name in {each.partition("::")[0] for each in _QUALIFIED_NAME.findall(str(result))}:
            for _, qualified in self._declarations_of(name):
                if qualified.rpartition("::")[0].rpartition("::")[2] in scopes:
                    return True
            if name != self._class.name and self._nested_declaration(name).search(
                self._file.code, *self._class.span
            ):
                return True
        return False

    def _member_indent(self, layout: FunctionLayout) -> str:
        members = (each.span.start for each in self._class.methods)
        first = next((offset for offset in members if starts_line(self._file, offset)), None)
        return (
            indent_at(self._file, first)
            if first
            else indent_at(self._file, self._class.span.start) + layout.step
        )

    def _member(self, text: str, indent: str, layout: FunctionLayout, blank_line: bool) -> Edit:
        offset, label = self._place
        newline = self._file.snapshot.newline
        text = indent + text
        if self._is_inline or self._sees_conditions():
            is_last = ends_line(self._file, offset) or not self._body.hazards.compiled
            text = layout.guarded(text) + ("" if is_last else layout.newline)
        text = text.replace(file_style(self._body.parsed).newline, newline)
        follows_label = self._file.code[max(offset - 200, 0) : offset].rstrip().endswith(b":")
        if label:
            return insertion(offset, newline * 2 + label + newline + text + self._closing(offset))
        before = newline * (1 + (blank_line and not follows_label))
        return insertion(offset, before + text + newline * (blank_line and follows_label))

    def _sees_conditions(self) -> bool:
        """Whether the class's file tests the same macros. If not, they may be defined only after it."""
        tests = " ".join(test for each in self._body.hazards.compiled for test in each.tests)
        symbols = self._body.index.file(self._path)
        return symbols is not None and all(
            map(symbols.mentions, set(_QUALIFIED_NAME.findall(tests)) - {"defined"})
        )

    def _closing(self, offset: int) -> str:
        """A class on one line needs its brace moved off the line of the new member."""
        is_same_line = b"\n" not in self._file.code[offset : self._class.body.end_byte]
        return self._file.snapshot.newline if is_same_line else ""
