"""The other places that name a parameter: prototypes and documentation."""

from __future__ import annotations

import re
from collections.abc import Iterator

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.layout.placement import with_leading_comments
from refactorscore.refactor.uses.members import whole_name
from refactorscore.refactor.uses.occurrences import name_node, open_file
from refactorscore.semantic.names.standard_names import KEYWORDS
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.languages import Language
from refactorscore.syntax.outline.signatures import c_signature
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.tokens import spellings
from refactorscore.syntax.units import Function, shifted, span_of
from refactorscore.text.snapshot import Span

_PARAMETER_TAG = re.compile(rb"(?:[@\\](?:param(?:\[[a-z, ]*\])?|p|a)|\{@code)[ \t]+\Z")


def documented_parameter(parsed: ParsedFile, declaration: Span, name: str) -> list[Span]:
    """`@param name` and its like, in the comment above a declaration."""
    source, start = parsed.lexed.source, with_leading_comments(parsed, declaration.start)
    found = spellings(name, source, Span(start, declaration.start))
    return [span for span in found if _PARAMETER_TAG.search(source, start, span.start)]


def prototype_parameters(
    parsed: ParsedFile, workspace: Workspace, function: Function, old: str, new: str
) -> Iterator[tuple[str, ParsedFile, list[Span]]]:
    """Where prototypes give the same parameter the same name. One that uses it for more is left alone."""
    for path in _declaring_files(workspace, function) if parsed.language.traits.has_free_functions else ():
        file = open_file(parsed, workspace, path)[0]
        for declaration, parameter in _prototypes(file, function, old):
            code = file.lexed.skeleton
            if len(spellings(old, code, declaration)) == 1 and not spellings(new, code, declaration):
                if new in KEYWORDS[Language.CPP] and path != workspace.path:
                    raise RefusedError(f"`{new}` is a keyword where C++ includes the header")
                yield path, file, [parameter, *documented_parameter(file, declaration, old)]


def _declaring_files(workspace: Workspace, function: Function) -> list[str]:
    index = workspace.index
    if function.owner:
        return sorted({path for path, _ in index.types(function.owner)})
    found = [each for each in index.functions(function.name) if not each.symbol.has_body]
    if "static" in function.modifiers:
        found = [each for each in found if each.path == workspace.path]
    else:
        found = [
            each for each in found if each.path == workspace.path or "static" not in each.symbol.modifiers
        ]
    return sorted({path for path, each in found if each.qualified_name == function.qualified_name})


def _prototypes(file: ParsedFile, function: Function, parameter: str) -> Iterator[tuple[Span, Span]]:
    """The span of each prototype of `function`, and of `parameter` in it."""
    wanted = [(each.type, each.name == parameter) for each in function.parameters]
    for span in spellings(function.name, file.code):
        node = name_node(file, span)
        if node is None or file.function_at(span.start):
            continue
        declarator = whole_name(node)
        while declarator.parent is not None and declarator.parent.type.endswith("declarator"):
            declarator = declarator.parent
        declaration, owner = declarator.parent, file.class_at(span.start)
        if declaration is None or declaration.type not in ("declaration", "field_declaration"):
            continue
        signature = c_signature(declaration, declarator)
        if signature is None or signature.name != function.name or (owner and owner.name) != function.owner:
            continue
        is_twin = ("const" in signature.modifiers) != ("const" in function.modifiers)
        if not is_twin and [(each.type, each.name == parameter) for each in signature.parameters] == wanted:
            for each in signature.parameters:
                if each.name == parameter:
                    yield span_of(declaration), shifted(each.name_span, declaration.start_byte)
