"""Whether the file of a C++ class knows a type that a new member's head spells, or can be told of it."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import PurePath

from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.syntax.declarators import is_in_unnamed_namespace
from refactorscore.syntax.directives import Directive
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Class, ClassKind

_HEADERS = {
    **{
        name: name
        for name in ("deque", "list", "map", "set", "string", "unordered_map", "unordered_set", "vector")
    },
    **dict.fromkeys(("shared_ptr", "unique_ptr"), "memory"),
    "pair": "utility",
}
_KEYWORDS = {ClassKind.CLASS: "class", ClassKind.STRUCT: "struct"}


def standard_header(name: str) -> str | None:
    if re.fullmatch(r"(?:std::)?u?int(?:\d+|ptr)_t", name):
        return "cstdint" if name.startswith("std::") else "stdint.h"
    return _HEADERS.get(name.removeprefix("std::")) if name.startswith("std::") else None


def include_place(file: ParsedFile) -> int | None:
    """The start of the first `#include`, unless that stands under an `#if` other than the include guard."""
    first = next((each for each in file.directives if each.name == "include"), None)
    return first.span.start if first and _is_unconditional(file, first) else None


@lru_cache(maxsize=1)
def included_names(body: AnalysedBody, path: str) -> set[str]:
    """The names of the files that `path` includes, also through the workspace's headers outside any `#if`."""
    index, seen, pending = body.index, {path}, [path]
    names: set[str] = set()
    for each in pending:
        symbols = index.file(each)
        for written in symbols.imports if symbols else ():
            found = index.files_named(written.strip('<>"'))
            if each == path or _is_always_included(body, each, written):
                names.add(PurePath(written.strip('<>"')).name)
                pending += [found[0]] if len(found) == 1 and found[0] not in seen else []
                seen.update(found)
    return names


def _is_always_included(body: AnalysedBody, path: str, written: str) -> bool:
    file = body.file(path)
    return file is not None and any(
        each.name == "include" and written in file.text(each.argument) and _is_unconditional(file, each)
        for each in file.directives
    )


def _is_unconditional(file: ParsedFile, directive: Directive) -> bool:
    """An include guard is the only `#if` that may stand around it."""
    names = [each.name for each in file.directives if each.span.start < directive.span.start]
    has_guard = names[:2] == ["ifndef", "define"]
    return sum(name.startswith("if") for name in names) - names.count("endif") <= has_guard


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
