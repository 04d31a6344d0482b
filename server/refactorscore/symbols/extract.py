"""Lists what a parsed file declares."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from sys import intern

from tree_sitter import Node

from refactorscore.symbols.declarations import (
    FileSymbols,
    FunctionSymbol,
    MacroSymbol,
    TypedefSymbol,
    TypeSymbol,
    VariableSymbol,
)
from refactorscore.syntax.declarators import (
    declared_name,
    declared_type,
    modifiers_of,
    normalized_type,
    split_name,
    text_of,
)
from refactorscore.syntax.directives import Directive
from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import Lexed
from refactorscore.syntax.outline.members import kind_of_routine
from refactorscore.syntax.outline.signatures import c_signature
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.patterns import WORDS_ONLY
from refactorscore.syntax.units import Access, Class, ClassKind, Function, FunctionKind, Routine, span_of

_MACRO = re.compile(r"([\w$]+)(?:\(([^)]*)\))?(.*)", re.S)
_CONTINUATION = re.compile(r"\\[ \t\r]*\n")
_ESCAPE = re.compile(rb"\\[nrt]")
_ENUMERATOR = frozenset(("const", "enumerator"))
_WRAPPERS = frozenset(("linkage_specification", "declaration_list", "template_declaration"))


_Declared = TypeSymbol | TypedefSymbol | FunctionSymbol | VariableSymbol
DeclarationMemo = dict[tuple[Language, str, bool, bytes], tuple[_Declared, ...]]
"""What each declaration outside functions declared in a document's last version, by its scope and text."""


def file_symbols(parsed: ParsedFile, memo: DeclarationMemo | None = None) -> FileSymbols:
    return replace(declared_symbols(parsed, memo), words=words_in(parsed.lexed.uncommented))


def declared_symbols(parsed: ParsedFile, memo: DeclarationMemo | None = None) -> FileSymbols:
    """All but the words."""
    classes = file_classes(parsed)
    if not parsed.language.traits.has_free_functions:
        return classes
    found = [*_definitions_outside_classes(parsed), *_declarations(parsed, {} if memo is None else memo)]
    return replace(
        classes,
        types=classes.types + tuple(each for each in found if isinstance(each, TypeSymbol)),
        typedefs=tuple(each for each in found if isinstance(each, TypedefSymbol)),
        macros=tuple(defined_macros(parsed.lexed, parsed.directives)),
        functions=tuple(each for each in found if isinstance(each, FunctionSymbol)),
        globals=tuple(each for each in found if isinstance(each, VariableSymbol)),
    )


def file_classes(parsed: ParsedFile) -> FileSymbols:
    """Only the package, the imports and the classes, which is enough to resolve class names."""
    return FileSymbols(
        parsed.language, *_PACKAGE_AND_IMPORTS[parsed.language](parsed), _class_symbols(parsed)
    )


def _c_includes(parsed: ParsedFile) -> tuple[str, tuple[str, ...]]:
    return "", tuple(parsed.text(each.argument) for each in parsed.directives if each.name == "include")


def _java_imports(parsed: ParsedFile) -> tuple[str, tuple[str, ...]]:
    top_level = parsed.tree.root_node.children
    packages = (text_of(each.named_children[-1]) for each in top_level if each.type == "package_declaration")
    imports = (text_of(each)[len("import ") : -1] for each in top_level if each.type == "import_declaration")
    return next(packages, ""), tuple(imports)


_PACKAGE_AND_IMPORTS = {Language.C: _c_includes, Language.CPP: _c_includes, Language.JAVA: _java_imports}


def _class_symbols(parsed: ParsedFile) -> tuple[TypeSymbol, ...]:
    named = (each for each in parsed.classes if each.name or each.kind is ClassKind.ANONYMOUS)
    return tuple(class_symbol(parsed, each) for each in named)


def class_symbol(parsed: ParsedFile, declared: Class) -> TypeSymbol:
    """The same object for as long as the class's text is unchanged."""
    facts = declared.shape.facts
    if TypeSymbol not in facts:
        facts[TypeSymbol] = _type_symbol(parsed, declared)
    return facts[TypeSymbol]


def spaced_words(code: bytes) -> bytes:
    return b" %s " % _ESCAPE.sub(b" ", code).translate(WORDS_ONLY)


def words_in(code: bytes) -> bytes:
    return b" ".join((b"", *sorted(set(spaced_words(code).split())), b""))


@cache
def _shared(modifiers: frozenset[str]) -> frozenset[str]:
    """A workspace has few distinct sets of modifiers, and each copy would take over 200 bytes."""
    return modifiers


def _variable(
    name: str, type: str, modifiers: frozenset[str], access: Access = Access.PUBLIC
) -> VariableSymbol:
    return VariableSymbol(intern(name), intern(type), _shared(modifiers), access)


def _function_symbol(
    routine: Routine, qualified_name: str, owner: str | None, has_body: bool, access: Access = Access.PUBLIC
) -> FunctionSymbol:
    parameters = routine.signature.parameters
    return FunctionSymbol(
        name=intern(routine.name),
        qualified_name=intern(qualified_name),
        owner=owner,
        kind=routine.kind,
        return_type=intern(routine.return_type),
        parameter_types=tuple(intern(each.type) for each in parameters),
        required_parameters=sum(not each.has_default and not each.is_variadic for each in parameters),
        is_variadic=any(each.is_variadic for each in parameters),
        modifiers=_shared(routine.modifiers),
        access=access,
        has_body=has_body,
    )


def _type_symbol(parsed: ParsedFile, owner: Class) -> TypeSymbol:
    prefix = owner.qualified_name + parsed.grammar.scope_separator
    return TypeSymbol(
        owner.name,
        owner.qualified_name,
        owner.kind,
        owner.bases,
        _shared(owner.modifiers),
        (
            *(_variable(each.name, each.type, each.modifiers, each.access) for each in owner.fields),
            *(
                _variable(text_of(each.child_by_field_name("name")), owner.name, _ENUMERATOR)
                for each in (owner.body.children if owner.kind is ClassKind.ENUM else ())
                if each.type == "enum_constant"
            ),
        ),
        tuple(
            _function_symbol(each, prefix + each.name, owner.name, each.function is not None, each.access)
            for each in owner.methods
        ),
        tuple(
            text_of(split_name(each.named_children[-1])[1])
            for each in owner.body.named_children
            if each.type == "using_declaration"
        ),
        tuple(_hidden_types(owner)) if parsed.language is Language.CPP else (),
    )


def _hidden_types(owner: Class) -> Iterator[str]:
    is_hidden = owner.kind is ClassKind.CLASS
    for member in owner.body.named_children:
        specifier = member.child_by_field_name("type")
        if member.type == "access_specifier":
            is_hidden = text_of(member) != "public"
        elif is_hidden and member.type == "alias_declaration":
            yield text_of(member.child_by_field_name("name"))
        elif is_hidden and member.type == "type_definition":
            yield from (text_of(declared_name(each)) for each in member.children_by_field_name("declarator"))
        elif is_hidden and specifier and specifier.type.endswith("_specifier"):
            is_declared = specifier.child_by_field_name("body") or not member.child_by_field_name(
                "declarator"
            )
            if is_declared and (name := specifier.child_by_field_name("name")):
                yield text_of(name)


def defined_macros(lexed: Lexed, directives: Iterable[Directive]) -> Iterator[MacroSymbol]:
    for directive in directives:
        if directive.name == "define":
            text = lexed.uncommented[slice(*directive.argument)].decode(errors="replace")
            if macro := _MACRO.match(_CONTINUATION.sub("", text)):
                name, parameters, body = macro.groups()
                names = None if parameters is None else tuple(parameters.replace(",", " ").split())
                yield MacroSymbol(name, names, " ".join(body.split()))


def _definitions_outside_classes(parsed: ParsedFile) -> Iterator[FunctionSymbol]:
    for function in parsed.functions:
        facts = function.shape.facts
        if _definition not in facts:
            facts[_definition] = _definition(function)
        if symbol := facts[_definition]:
            yield symbol


def _definition(function: Function) -> FunctionSymbol | None:
    is_member = function.owner is not None and not function.signature.scope
    if is_member or function.kind in (FunctionKind.LAMBDA, FunctionKind.MACRO):
        return None
    return _function_symbol(function, function.qualified_name, function.owner, has_body=True)


def _declarations(parsed: ParsedFile, memo: DeclarationMemo) -> Iterator[_Declared]:
    known, code = dict(memo), parsed.code
    memo.clear()
    for node, prefix, is_member in _declaration_nodes(parsed):
        key = parsed.language, prefix, is_member, code[node.start_byte : node.end_byte]
        memo[key] = known[key] if key in known else tuple(_declared_by(node, prefix, is_member))
        yield from memo[key]


def _declared_by(node: Node, prefix: str, is_member: bool) -> Iterator[_Declared]:
    kind = node.type
    specifier = node.child_by_field_name("type") or node
    if specifier.type == "enum_specifier":
        yield from _enum(specifier, prefix, is_member)
    if kind == "alias_declaration":
        name = text_of(node.child_by_field_name("name"))
        yield TypedefSymbol(name, prefix + name, normalized_type(text_of(specifier)))
    elif kind == "type_definition":
        for declarator in node.children_by_field_name("declarator"):
            name = text_of(declared_name(declarator))
            yield TypedefSymbol(name, prefix + name, declared_type(node, declarator))
    elif kind == "declaration" and not is_member:
        yield from _prototypes_and_variables(node, prefix)


def _declaration_nodes(parsed: ParsedFile) -> Iterator[tuple[Node, str, bool]]:
    """Each declaration outside functions, its scope's prefix, and whether that scope is a class."""
    classes = [each for each in parsed.classes if not parsed.function_at(each.span.start + 1)]
    bodies = [
        (parsed.tree.root_node, "", False),
        *((each.body, each.qualified_name + "::", True) for each in classes),
    ]
    for body, prefix, is_member in bodies:
        pending = [(child, prefix) for child in reversed(body.named_children)]
        while pending:
            node, prefix = pending.pop()
            if node.type == "namespace_definition":
                name = text_of(node.child_by_field_name("name"))
                pending.append((node.children[-1], f"{prefix}{name}::" if name else prefix))
            elif node.type in _WRAPPERS:
                pending += ((child, prefix) for child in reversed(node.named_children))
            elif node.type != "function_definition":
                yield node, prefix, is_member


def _enum(specifier: Node, prefix: str, is_member: bool) -> Iterator[TypeSymbol | VariableSymbol]:
    body = specifier.child_by_field_name("body")
    if body is None:
        return
    name = text_of(specifier.child_by_field_name("name"))
    if not name and (parent := specifier.parent) and parent.type == "type_definition":
        name = text_of(declared_name(parent.child_by_field_name("declarator")))
    constants = tuple(
        _variable(text_of(each.child_by_field_name("name")), name or "int", _ENUMERATOR)
        for each in body.named_children
    )
    if name:
        yield TypeSymbol(name, prefix + name, ClassKind.ENUM, (), _shared(frozenset()), constants, ())
    if not is_member and specifier.children[1].type not in ("class", "struct"):
        yield from constants


def _prototypes_and_variables(node: Node, prefix: str) -> Iterator[FunctionSymbol | VariableSymbol]:
    for declarator in node.children_by_field_name("declarator"):
        if signature := c_signature(node, declarator):
            owner = signature.scope[-1] if signature.scope else None
            routine = Routine(
                node, span_of(node), kind_of_routine(signature, owner), signature.modifiers, signature
            )
            qualified_name = prefix + "::".join((*signature.scope, signature.name))
            if routine.kind is not FunctionKind.MACRO:
                yield _function_symbol(routine, qualified_name, owner, has_body=False)
        elif (name := declared_name(declarator)) and not split_name(name)[0]:
            yield _variable(text_of(name), declared_type(node, declarator), modifiers_of(node))
