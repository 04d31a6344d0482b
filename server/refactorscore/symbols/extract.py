"""Lists what a parsed file declares."""

from __future__ import annotations

import re
from bisect import bisect_left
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
from refactorscore.syntax.trees import changed_span
from refactorscore.syntax.units import Access, Class, ClassKind, FunctionKind, Routine, span_of
from refactorscore.text.snapshot import Span

_MACRO = re.compile(r"([\w$]+)(?:\(([^)]*)\))?(.*)", re.S)
_CONTINUATION = re.compile(r"\\[ \t\r]*\n")
_ESCAPE = re.compile(rb"\\[nrt]")
_ENUMERATOR = frozenset(("const", "enumerator"))
_WRAPPERS = frozenset(("linkage_specification", "declaration_list", "template_declaration"))


def file_symbols(parsed: ParsedFile) -> FileSymbols:
    classes = file_classes(parsed)
    if not parsed.language.traits.has_free_functions:
        return replace(classes, words=_words(parsed))
    found = [*_definitions_outside_classes(parsed), *_declarations(parsed)]
    return replace(
        classes,
        types=classes.types + tuple(each for each in found if isinstance(each, TypeSymbol)),
        typedefs=tuple(each for each in found if isinstance(each, TypedefSymbol)),
        macros=tuple(defined_macros(parsed.lexed, parsed.directives)),
        functions=tuple(each for each in found if isinstance(each, FunctionSymbol)),
        globals=tuple(each for each in found if isinstance(each, VariableSymbol)),
        words=_words(parsed),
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


def symbols_after_edit(parsed: ParsedFile, before: ParsedFile, known: FileSymbols) -> FileSymbols:
    """Equal to `file_symbols(parsed)`. `known` are those of `before`; an edit in a body changes few."""
    changes = [
        changed_span(before.code, parsed.code),
        changed_span(before.lexed.uncommented, parsed.lexed.uncommented),
    ]
    changed = Span(min(changes).start, max(each.end for each in changes))
    was, now = (each.outermost_function_at(changed.start) for each in (before, parsed))
    if not (was and now) or FunctionKind.LAMBDA in (was.kind, now.kind):
        return file_symbols(parsed)
    old, new = was.body_span, now.body_span
    growth = len(parsed.snapshot.data) - len(before.snapshot.data)
    is_same_body = new == (old.start, old.end + growth) and parsed.language is before.language
    is_inside = is_same_body and new.start < changed.start and changed.end < new.end
    if not is_inside or _directives_in(before, old) != _directives_in(parsed, new):
        return file_symbols(parsed)
    if was.nested or now.nested:
        known = replace(known, types=_class_symbols(parsed) + known.types[len(_named_classes(before)) :])
    present = set(_spaced(parsed.lexed.uncommented[new.start : new.end]).split())
    past = set(_spaced(before.lexed.uncommented[old.start : old.end]).split())
    words = known.words
    if gone := past - present:
        text = _spaced(parsed.lexed.uncommented)
        for word in (b" %s " % each for each in gone):
            words = words if word in text else words.replace(word, b" ")
    for word in present - past:
        words = _with_word(words, word)
    return replace(known, words=words)


def _with_word(words: bytes, word: bytes) -> bytes:
    def word_at(offset: int) -> bytes:
        """A space counts as part of the word behind it."""
        return words[words.rfind(b" ", 0, offset + 1) + 1 : words.find(b" ", offset + 1)]

    place = bisect_left(range(len(words) - 1), word, key=word_at)
    return words if word_at(place) == word else b"%s %s%s" % (words[:place], word, words[place:])


def _directives_in(parsed: ParsedFile, body: Span) -> list[bytes]:
    if parsed.lexed.skeleton.find(b"#", *body) < 0:
        return []
    inside = (each.span for each in parsed.directives if body.contains(each.span))
    return [parsed.lexed.uncommented[start:end] for start, end in inside]


def _named_classes(parsed: ParsedFile) -> list[Class]:
    return [each for each in parsed.classes if each.name or each.kind is ClassKind.ANONYMOUS]


def _class_symbols(parsed: ParsedFile) -> tuple[TypeSymbol, ...]:
    return tuple(class_symbol(parsed, each) for each in _named_classes(parsed))


def class_symbol(parsed: ParsedFile, declared: Class) -> TypeSymbol:
    """The same object for as long as the class's text is unchanged."""
    facts = declared.shape.facts
    if TypeSymbol not in facts:
        facts[TypeSymbol] = _type_symbol(parsed, declared)
    return facts[TypeSymbol]


def _spaced(code: bytes) -> bytes:
    return b" %s " % _ESCAPE.sub(b" ", code).translate(WORDS_ONLY)


def _words(parsed: ParsedFile) -> bytes:
    return b" ".join((b"", *sorted(set(_spaced(parsed.lexed.uncommented).split())), b""))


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
    )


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
        is_member = function.owner is not None and not function.signature.scope
        if not is_member and function.kind not in (FunctionKind.LAMBDA, FunctionKind.MACRO):
            yield _function_symbol(function, function.qualified_name, function.owner, has_body=True)


def _declarations(
    parsed: ParsedFile,
) -> Iterator[TypeSymbol | TypedefSymbol | FunctionSymbol | VariableSymbol]:
    for node, prefix, is_member in _declaration_nodes(parsed):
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
