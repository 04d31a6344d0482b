"""The enum, record or struct that a new function needs for its result. They are named after the function."""

from __future__ import annotations

import re
from collections.abc import Iterator

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_function.exits import Way
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.layout import FunctionLayout
from refactorscore.refactor.extract_function.results import Signal, Slot, fresh_name
from refactorscore.refactor.extract_function.truth import truth_of
from refactorscore.refactor.naming.checks import check_fresh
from refactorscore.refactor.naming.spelling import words_of
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.levels import shows_cpp_11, shows_records
from refactorscore.semantic.names.standard_names import JAVA_INHERITED
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.declarators import type_parameters_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.tokens import is_spelled
from refactorscore.syntax.units import ClassKind


def check_place(body: AnalysedBody, interface: Interface) -> None:
    """A new Java type is static, so it needs a class that can hold one, and it sees no type variable."""
    results = interface.results
    if body.language is not Language.JAVA or not (results.members or results.signal is Signal.OUTCOME):
        return
    around = [each for each in body.parsed.classes if each.span.contains(body.function.span)]
    owner = body.parsed.class_at(body.function.span.start)
    is_static = owner is not None and (len(around) == 1 or "static" in owner.modifiers)
    if owner is None or owner.kind in (ClassKind.INTERFACE, ClassKind.ANONYMOUS) or not is_static:
        raise RefusedError(
            "The code has several results, and this class has no place for a type to hold them"
        )
    written = " ".join(str(each.type) for each in results.members).encode()
    for node in (body.function.node, *(each.node for each in around)):
        for name in type_parameters_of(node):
            if is_spelled(name, written):
                raise RefusedError(f"The code has several results, and one depends on the type `{name}`")


class NewTypes:
    def __init__(self, body: AnalysedBody, interface: Interface, function_name: str) -> None:
        self._body = body
        self._results = interface.results
        self._ways = interface.exits.ways if interface.exits else ()
        self._words = words_of(function_name)
        self._is_java = body.language is Language.JAVA
        self._is_scoped = self._is_java or (body.language is Language.CPP and shows_cpp_11(body.parsed))
        self.outcome = self._type("outcome", "enum ")
        self.record = self._type("result", "struct ")

    def _type(self, suffix: str, tag: str) -> Type:
        if self._body.language is Language.C:
            return Type(tag + "_".join((*self._words, suffix)))
        return Type("".join(each.capitalize() for each in (*self._words, suffix)), is_java=self._is_java)

    @property
    def is_returned(self) -> bool:
        return bool(self._results.members) or self._results.signal is Signal.OUTCOME

    @property
    def result_type(self) -> Type:
        if self._results.members:
            return self.record
        return self.outcome if self._results.signal is Signal.OUTCOME else self._results.type

    @property
    def signal_member(self) -> Slot | None:
        """The first member of a record that also says which way the code left."""
        if self._results.signal is Signal.FLAG:
            return Slot(fresh_name(self._body, "proceeds"), truth_of(self._body).type)
        return (
            Slot(fresh_name(self._body, "outcome"), self.outcome)
            if self._results.signal is Signal.OUTCOME
            else None
        )

    def access(self, member: Slot) -> str:
        return f".{member.name}()" if self._is_record() else f".{member.name}"

    def enumerator(self, way: Way | None) -> str:
        """As code spells it. None is the way to the next statement."""
        name = self._enumerator(way)
        return f"{self.outcome}{'.' if self._is_java else '::'}{name}" if self._is_scoped else name

    def _enumerator(self, way: Way | None) -> str:
        words = (
            ["proceed"]
            if way is None
            else [part for word in re.findall(r"\w+", way.text) for part in words_of(word)]
        )
        words = words[:1] if words[0] == "return" else words
        if self._is_scoped and not self._is_java:
            return "".join(each.capitalize() for each in words)
        return "_".join(words if self._is_java else (*self._words, *words)).upper()

    def _is_record(self) -> bool:
        names = {each.name for each in self._results.members}
        return (
            self._is_java
            and shows_records(self._body.workspace)
            and names.isdisjoint(JAVA_INHERITED - {"name"})
        )

    def definitions(self, layout: FunctionLayout, indent: str) -> str:
        """To stand before the new function: each is followed by a blank line and by `indent`."""
        return "".join(each + layout.newline * 2 + indent for each in self._definitions(layout, indent))

    def _definitions(self, layout: FunctionLayout, indent: str) -> Iterator[str]:
        end = "" if self._is_java else ";"
        if self._results.signal is Signal.OUTCOME:
            names = [self._enumerator(each) for each in (None, *self._ways)]
            self._check_names(self.outcome, *([] if self._is_java else names))
            if len(set(names)) < len(names):
                raise RefusedError("Two ways out of the code would have the same name")
            keyword = {Language.JAVA: "private enum ", Language.C: ""}.get(
                self._body.language, "enum class " if self._is_scoped else "enum "
            )
            lines = [each + "," for each in names[:-1]] + names[-1:]
            yield layout.block(f"{keyword}{self.outcome}", lines, indent) + end
        if not self._results.members:
            return
        self._check_names(self.record)
        members = [*filter(None, [self.signal_member]), *self._results.members]
        declared = [layout.declare(each.type, each.name) for each in members]
        if self._is_record():
            yield layout.listed(f"private record {self.record}", declared, " {}", indent)
        elif self._is_java:
            inner = indent + layout.step
            head = layout.listed(str(self.record), declared, "", inner)
            constructor = layout.block(head, [f"this.{each.name} = {each.name};" for each in members], inner)
            lines = [*(f"final {each};" for each in declared), "", constructor]
            yield layout.block(f"private static final class {self.record}", lines, indent)
        else:
            yield layout.block(f"struct {self.record}", [each + ";" for each in declared], indent) + end

    def _check_names(self, type: Type, *enumerators: str) -> None:
        body, name = self._body, type.base.rpartition(" ")[2]
        check_fresh(name, body.parsed, body.workspace)
        is_taken = not self._is_java and (body.macros.is_declared(name) or body.macros.definitions(name))
        for each in (name, *enumerators):
            is_global = not self._is_scoped and (
                body.macros.is_declared(each) or is_spelled(each, body.parsed.code)
            )
            if is_taken or is_global or body.macros.definitions(each):
                raise RefusedError(f"`{each}` is already in use here")
