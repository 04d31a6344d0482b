"""Which members of a C++ class can move into a nested struct, and what each of them needs."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_class.parts import Part
from refactorscore.refactor.uses.occurrences import open_file, words_in
from refactorscore.semantic.flow.accesses_c import is_plain_value
from refactorscore.semantic.macros import Macros
from refactorscore.semantic.names.scopes import scopes_of
from refactorscore.semantic.names.standard_names import PLACE_NAMES
from refactorscore.semantic.types.inference_c import CInference
from refactorscore.semantic.types.written import spelled_type
from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.declarations import TypeSymbol
from refactorscore.symbols.index import Found
from refactorscore.syntax.declarators import split_name, text_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.repairs import RepairKind
from refactorscore.syntax.units import Class, ClassKind, Field, Function, FunctionKind, Method
from refactorscore.text.snapshot import Span

_BINDING_MODIFIERS = (
    "virtual",
    "override",
    "final",
    "template",
    "constexpr",
    "default",
    "delete",
    "static",
    "bitfield",
)
_CONTAINER = re.compile(r"std::(?:string|vector|deque|list|queue|stack|(?:unordered_)?(?:map|set)|\w+_ptr)\b")
_CONSTANT_NAME = re.compile(r"k?[A-Z]")
_SEEING_ALL = ("this", "lambda_expression", "update_expression", "assignment_expression")
_ACTIVE = (
    *_SEEING_ALL,
    "call_expression",
    "new_expression",
    "field_expression",
    "pointer_expression",
    "subscript_expression",
)


class Definition(NamedTuple):
    parsed: ParsedFile
    workspace: Workspace
    function: Function


def initialisers(constructor: Function) -> list[Node]:
    lists = (each for each in constructor.node.named_children if each.type == "field_initializer_list")
    return [item for each in lists for item in each.named_children]


def starts_empty(field: Field) -> bool:
    """Whether `field()` in a constructor adds nothing, as for a standard string or container."""
    is_container = _CONTAINER.match(field.type) is not None and field.type.endswith((">", "string"))
    return is_container and not field.has_initializer


class CppParts:
    """Reads the class with the definitions of its methods, wherever in the workspace they are."""

    def __init__(
        self, parsed: ParsedFile, workspace: Workspace, owner: Class, found: Found[TypeSymbol]
    ) -> None:
        self._parsed = parsed
        self._owner = owner
        self._types = CInference(parsed, scopes_of(parsed, owner.body.children[0]), workspace)
        known, unknown = self._types.lookup.lineage(found)
        _check_class(parsed, owner, unknown)
        members = [each for _, base in known[1:] for each in base.members]
        self._inherited = {each.name for each in members if not each.modifiers & {"static", "enumerator"}}
        self._named = {each.name: Part(each.name, fields=[each]) for each in owner.fields}
        for method in owner.methods:
            self._named.setdefault(method.name, Part(method.name)).methods.append(method)
        self.parts = sorted(self._named.values(), key=lambda each: each.declarations[0].span)
        self.definitions = _definitions(parsed, workspace, owner)
        self._initialised = {each.name for each in owner.fields if each.has_initializer} | {
            text_of(item.children[0])
            for definition in self.definitions.values()
            for item in initialisers(definition.function)
        }
        for part in self.parts:
            part.check_uniform()
            for field in part.fields:
                self._read_field(part, field)
            for method in part.methods:
                self._read_method(part, method)

    def _check_declaration(self, part: Part, declaration: Field | Method) -> None:
        for modifier in _BINDING_MODIFIERS:
            if modifier in declaration.modifiers:
                part.block(f"is {modifier}")
        line = self._parsed.snapshot.line_span(self._parsed.snapshot.line_of(declaration.span.start))
        if self._parsed.repairs_in(Span(line.start, declaration.span.end)):
            part.block("is declared with a macro")

    def _read_field(self, part: Part, field: Field) -> None:
        self._check_declaration(part, field)
        node = self._parsed.tree.root_node.descendant_for_byte_range(*field.span) or self._owner.node
        written = spelled_type(field.type, Language.CPP)
        type = self._types.resolved(written) if written else None
        while type and type.is_array:
            type = type.element()
        if not part.is_private:
            part.block("is not private")
        if type is None or type.is_reference:
            part.block("is a reference, or of a type that cannot be read")
        part.keeps_order |= type is None or not (self._types.is_scalar(type) or is_plain_value(type))
        if len(node.children_by_field_name("declarator")) > 1 or node.parent != self._owner.body:
            part.block("is declared together with another field")
        if b"{" in self._parsed.code[field.span.start : field.name_span.start]:
            part.block("is declared together with its type")
        value = node.child_by_field_name("default_value")
        if value is not None:
            self._read_initialiser(self._parsed, part, value, set())

    def _read_initialiser(
        self, parsed: ParsedFile, part: Part | None, value: Node, parameters: set[str]
    ) -> None:
        """Moved fields get their first values at another time, which no initialiser may notice."""
        names = {text_of(each) for each in parsed.nodes(value, ("identifier",))} - parameters
        used = [self._named[name] for name in names & self._named.keys() if not self._named[name].is_static]
        sees_all = any(each.methods for each in used) or parsed.nodes(value, _SEEING_ALL)
        for each in self.parts if sees_all else used:
            if each.name in self._initialised:
                each.block("may be used while the object is being initialised")
        if part and (used or parsed.nodes(value, _ACTIVE) or not all(map(self._is_constant, names))):
            part.block("has an initialiser that must not run at another time")
            part.keeps_order = True

    def _is_constant(self, name: str) -> bool:
        fields = self._named[name].fields if name in self._named else []
        modifiers = [each.modifiers for each in fields]
        modifiers += [each.symbol.modifiers for each in self._types.lookup.globals(name)]
        if modifiers:
            return all(each & {"const", "constexpr"} for each in modifiers)
        return _CONSTANT_NAME.match(name) is not None

    def _read_method(self, part: Part, method: Method) -> None:
        self._check_declaration(part, method)
        if method.kind is not FunctionKind.METHOD or not method.name.isidentifier():
            part.block("must stay in its class")
        if method.name in self._inherited:
            part.block("shares its name with an inherited member")
        definition = self.definitions.get(method)
        if definition is None or definition.function.has_error:
            part.block("has no definition that can be read")
            return
        parsed, _, function = definition
        part.lines += (
            parsed.snapshot.last_line_of(function.span) - parsed.snapshot.line_of(function.span.start) + 1
        )
        if method.kind is FunctionKind.CONSTRUCTOR:
            self._read_constructor(parsed, function)
        elif not part.is_private:
            self._check_delegation(part, function)
        self._read_code(part, definition)

    def _read_constructor(self, parsed: ParsedFile, constructor: Function) -> None:
        """The initialisers of moved fields become assignments in the body."""
        parameters = {each.name for each in constructor.parameters}
        head = Span(constructor.name_span.end, constructor.body.start_byte)
        is_plain = constructor.body.type == "compound_statement" and "constexpr" not in constructor.modifiers
        is_plain &= not parsed.repairs_in(head)
        for item in initialisers(constructor):
            before, after = item.prev_named_sibling, item.next_named_sibling
            around = Span(before.end_byte if before else head.start, after.start_byte if after else head.end)
            has_comment = any(around.overlaps(each) for each in parsed.lexed.comments)
            part = self._named.get(text_of(item.children[0]))
            part = part if part and part.fields else None
            self._read_initialiser(parsed, part, item.children[-1], parameters)
            if part and not (
                is_plain
                and not has_comment
                and self._is_assignable(part.fields[0], item.children[-1].named_child_count)
            ):
                part.block("is set by a constructor in a way that no assignment can replace")

    def _is_assignable(self, field: Field, arguments: int) -> bool:
        written = spelled_type(field.type, Language.CPP)
        type = self._types.resolved(written) if written else None
        if type is None or type.is_const or type.is_array:
            return False
        return arguments <= 1 if self._types.is_scalar(type) else not arguments and starts_empty(field)

    def _check_delegation(self, part: Part, function: Function) -> None:
        for parameter in function.parameters:
            written = spelled_type(parameter.type, Language.CPP)
            type = self._types.resolved(written).decayed() if written else None
            is_cheap = type and (type.layers[0].kind != "&&" if type.layers else self._types.is_scalar(type))
            if not parameter.name or parameter.is_variadic or not is_cheap:
                part.block("has a parameter that cannot be passed on unchanged")
        result = spelled_type(function.return_type, Language.CPP)
        if result is None or result.is_deduced:
            part.block("has no return type that can be repeated")

    def _read_code(self, part: Part, definition: Definition) -> None:
        parsed, workspace, function = definition
        scopes, macros = scopes_of(parsed, function.node), Macros(parsed, workspace)
        if (
            parsed.repairs_in(function.span)
            or scopes.doubts
            or parsed.nodes(function.node, ("ref_qualifier",))
        ):
            part.block("holds code that is not fully understood")
        for name in map(text_of, (*scopes.free, *scopes.free_types)):
            self._use(part, name)
        for node in parsed.nodes(function.body, ("this", "qualified_identifier")):
            parent = node.parent or node
            name = text_of(split_name(node)[1] if node.type != "this" else parent.children[-1])
            is_instance = name in self._inherited or (name in self._named and not self._named[name].is_static)
            if node.type == "this" and parent.type == "field_expression" and is_instance:
                self._use(part, name)
            elif node.type == "this" or (is_instance and not text_of(node).startswith("std::")):
                part.block(f"uses `{text_of(node)}`")
        for word in sorted(words_in(parsed, function.body_span)):
            effects = macros.effects(word)
            if effects is None:
                is_called = f"{word}(".encode() in parsed.code[function.span.start : function.span.end]
                is_unsafe = word in PLACE_NAMES or (is_called and macros.is_unresolved(word))
            else:
                bodies = (
                    each.symbol.body
                    for name in (word, *effects.names)
                    for each in workspace.index.macros(name)
                )
                is_unsafe = (
                    effects.placed
                    or effects.is_opaque
                    or effects.pastes
                    or any("this" in each for each in bodies)
                )
                is_unsafe |= any(name in self._named or name in self._inherited for name in effects.names)
            if is_unsafe:
                part.block(f"uses `{word}`, which may depend on the class")

    def _use(self, part: Part, name: str) -> None:
        if name in self._inherited:
            part.block(f"uses the inherited `{name}`")
        elif name in self._named and name != self._owner.name:
            part.uses.add(self._named[name])


def _check_class(parsed: ParsedFile, owner: Class, unknown_bases: list[str]) -> None:
    node: Node | None = owner.node
    while node is not None and node.type not in ("template_declaration", "function_definition"):
        node = node.parent
    if node is not None or owner.kind is ClassKind.UNION or not owner.name:
        raise RefusedError("Templates, unions, and local and unnamed classes cannot be split")
    if unknown_bases:
        raise RefusedError(f"`{unknown_bases[0]}` is not in the workspace, so its members are not known")
    if any(each.kind is not RepairKind.MACRO for each in parsed.repairs_in(owner.span)):
        raise RefusedError("The class holds a preprocessor directive")
    code = parsed.code[owner.span.start : owner.span.end].replace(b" ", b"")
    if (b"operator==" in code or b"operator<=>" in code) and any(
        b"=default" in line and (b"operator==" in line or b"operator<=>" in line) for line in code.split(b";")
    ):
        raise RefusedError("The class has a defaulted comparison")


def _definitions(parsed: ParsedFile, workspace: Workspace, owner: Class) -> dict[Method, Definition]:
    """A method with no definition, or with several under `#if`, is left out."""
    paths = sorted({path for path, _ in workspace.index.methods_defined_outside(owner.name)})
    outside = [
        Definition(file, seen, function)
        for file, seen in (open_file(parsed, workspace, path) for path in paths)
        for function in file.functions
        if function.signature.scope
        and ("::" + owner.qualified_name).endswith("::" + function.qualified_name.rpartition("::")[0])
    ]
    found = {}
    overloads = Counter(each.name for each in owner.methods)
    by_name = defaultdict(list)
    for definition in outside:
        by_name[definition.function.name].append(definition)
    for method in owner.methods:
        namesakes = by_name[method.name]
        if overloads[method.name] > 1:
            namesakes = [each for each in namesakes if _shape(each.function) == _shape(method)]
        if method.function:
            found[method] = Definition(parsed, workspace, method.function)
        elif len(namesakes) == 1:
            found[method] = namesakes[0]
    if any(each.function.kind is FunctionKind.CONSTRUCTOR and each not in found.values() for each in outside):
        raise RefusedError("A constructor's definition matches none of the declarations")
    return found


def _shape(routine: Function | Method) -> tuple[object, ...]:
    return ("const" in routine.modifiers, *(each.type for each in routine.parameters))
