"""Checks that a new name is legal and takes nothing over."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import PurePath

from refactorscore.refactor.action import RefusedError
from refactorscore.semantic.names import standard_names
from refactorscore.semantic.names.lookup import Lookup
from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.headers.included import included_headers
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.tokens import is_spelled
from refactorscore.text.snapshot import Span

_RESERVED = re.compile(r"_[A-Z_]")
_MOST_NUMBERED = 100
_INHERITED = {
    Language.C: frozenset(),
    Language.CPP: standard_names.CPP_INHERITED,
    Language.JAVA: standard_names.JAVA_INHERITED,
}


def check_fresh(name: str, parsed: ParsedFile, workspace: Workspace, within: Span | None = None) -> None:
    """Refuses all but an identifier that is no macro, and that the code in `within` never spells."""
    if not name.isidentifier():
        raise RefusedError(f"`{name}` is not an identifier")
    if name in standard_names.KEYWORDS[parsed.language]:
        raise RefusedError(f"`{name}` is a keyword")
    if parsed.language.traits.has_preprocessor:
        if _RESERVED.match(name):
            raise RefusedError(f"`{name}` is reserved for the compiler")
        if (
            name in standard_names.PLAIN_MACROS
            or name in standard_names.OBJECT_MACROS
            or workspace.index.macros(name)
            or included_headers(workspace.index, workspace.path).macros(name)
        ):
            raise RefusedError(f"`{name}` is a macro")
    if is_spelled(name, parsed.lexed.skeleton, within):
        raise RefusedError(f"`{name}` is already in use here")


def check_function_name(
    name: str, parsed: ParsedFile, owner: str | None, workspace: Workspace, may_repeat_static: bool = False
) -> None:
    """Also refuses a name that would overload, override or hide something. `owner` is the class's name.

    With `may_repeat_static`, a new static function in C may be named like one in another source file.
    """
    check_fresh(name, parsed, workspace)
    index = workspace.index
    has_free_functions = parsed.language.traits.has_free_functions
    if has_free_functions:
        if name in standard_names.C_FUNCTIONS or name in standard_names.FRAME_NAMES:
            raise RefusedError(f"`{name}` belongs to the standard library")
        functions = (
            (path, each)
            for path, each in index.functions(name)
            if not (may_repeat_static and "static" in each.modifiers and _are_compiled_apart(path, workspace))
        )
        for path, _ in chain(functions, index.globals(name), index.types(name), index.typedefs(name)):
            raise RefusedError(f"`{name}` is already declared in {path.rpartition('/')[2]}")
        if not owner and included_headers(index, workspace.path).declares(name):
            raise RefusedError(f"`{name}` is already declared in an included header")
    if (owner or not has_free_functions) and name in _INHERITED[parsed.language]:
        raise RefusedError(f"`{name}` has a meaning of its own in a class")
    lookup = Lookup(parsed, workspace)
    for _, relative in lookup.possible_lineage(owner) + lookup.possible_descendants(owner) if owner else ():
        if name in {each.name for each in relative.methods} | {each.name for each in relative.fields}:
            raise RefusedError(f"`{relative.name or owner}` already has a member `{name}`")
    if owner and parsed.language is Language.CPP and (paths := index.files_mentioning(name)):
        # A member of a base that the index lacks would be hidden from its callers.
        raise RefusedError(f"`{name}` is already in use in {paths[0].rpartition('/')[2]}")


def _are_compiled_apart(other: str, workspace: Workspace) -> bool:
    """Whether that file and ours are C sources that no file includes, as an amalgamation would."""
    paths = (other, workspace.path)
    included = (each for _, file in workspace.index.files() for each in file.imports)
    return all(path.endswith(".c") for path in paths) and not any(
        PurePath(each[1:-1]).name == PurePath(path).name for each in included for path in paths
    )


def first_free(candidates: Iterable[str], check: Callable[[str], None]) -> str:
    """The first candidate that `check` accepts, or else the first candidate with a number."""
    names = list(candidates)
    for name in chain(names, (f"{names[0]}{number}" for number in range(2, _MOST_NUMBERED))):
        try:
            check(name)
        except RefusedError:
            continue
        return name
    raise RefusedError("No free name was found")
