"""Whether the file of a C++ class knows a type that a new member's head spells, or can be told of it."""

from __future__ import annotations

import re
from pathlib import PurePath

from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.syntax.declarators import is_in_unnamed_namespace
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Class, ClassKind

_KEYWORDS = {ClassKind.CLASS: "class", ClassKind.STRUCT: "struct"}


def included_names(body: AnalysedBody, path: str) -> set[str]:
    """The names of the files that `path` includes, also through the workspace's headers outside any `#if`."""
    index, seen, pending = body.index, {path}, [path]
    names: set[str] = set()
    for each in pending:
        symbols = index.file(each)
        for written in symbols.imports if symbols else ():
            found = index.files_named(written.strip('<>"'))
            if each == path or (found and _is_always_included(body, each, written)):
                names.add(PurePath(written.strip('<>"')).name)
                pending += [found[0]] if len(found) == 1 and found[0] not in seen else []
                seen.update(found)
    return names


def _is_always_included(body: AnalysedBody, path: str, written: str) -> bool:
    """An include guard is the only `#if` that may stand around it."""
    file, depth = body.file(path), 0
    has_guard = file is not None and [each.name for each in file.directives[:2]] == ["ifndef", "define"]
    for directive in file.directives if file else ():
        depth += directive.name.startswith("if") - (directive.name == "endif")
        if file and directive.name == "include" and written in file.text(directive.argument):
            return depth <= has_guard
    return False


def forward_declaration(body: AnalysedBody, name: str, file: ParsedFile, owner: Class) -> str | None:
    """`class Name;`, if that can stand before the owner. A prototype needs no more of a class."""
    holder = owner.node.parent
    if holder is None or holder.type not in ("translation_unit", "declaration_list") or "::" in name:
        return None
    found = body.types.lookup.type_named(name, scope=owner.qualified_name + "::")
    if found is None or found.symbol.kind not in _KEYWORDS or "template" in found.symbol.modifiers:
        return None
    if found.symbol.qualified_name != owner.qualified_name.removesuffix(owner.name) + name:
        return None
    home = body.file(found.path)
    classes = (
        [each for each in home.classes if each.qualified_name == found.symbol.qualified_name] if home else []
    )
    if home is None or len(classes) != 1 or is_in_unnamed_namespace(classes[0].node):
        return None
    # A class that only a typedef names, or that lies in an inline namespace, cannot be declared like this.
    keyword = _KEYWORDS[found.symbol.kind]
    is_named = classes[0].node.child_by_field_name("name") is not None
    is_hidden = any(re.search(rb"\binline\s+namespace\b", each.code) for each in (home, file))
    return (
        f"{keyword} {name};"
        if is_named and not is_hidden and not is_in_unnamed_namespace(owner.node)
        else None
    )
