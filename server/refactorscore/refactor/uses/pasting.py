"""Names that a macro may paste together with `##`, so that no search for their spelling finds the use."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from refactorscore.refactor.action import RefusedError
from refactorscore.semantic.macros import Macros
from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.declarations import MacroSymbol
from refactorscore.symbols.index import WorkspaceIndex
from refactorscore.syntax.parse import ParsedFile

_PASTE_CHAIN = re.compile(r"\w+(?: ?## ?\w+)+")
_INVOCATION = re.compile(r"\b([A-Za-z_]\w*)\s*\((?=([^();]*))")


def check_not_pasted(index: WorkspaceIndex, name: str, is_word: Callable[[str], bool]) -> None:
    """`is_word` says whether a macro could be given that word as an argument."""
    for _, file in index.files():
        for macro in file.macros:
            _check_macro(macro, name, is_word)


def check_not_built_by_library(parsed: ParsedFile, workspace: Workspace, name: str) -> None:
    """GLib's `G_DEFINE_TYPE(Shape, shape, …)` calls `shape_init`, and the workspace does not define it."""
    macros = Macros(parsed, workspace)
    for use in _INVOCATION.finditer(parsed.lexed.skeleton.decode(errors="replace")):
        callee, words = use[1], set(re.findall(r"\w+", use[2])) - {name}
        if not any(name.startswith(each) or name.endswith(each) for each in words):
            continue
        if macros.is_unresolved(callee) and any(name.startswith(each + "_") for each in words):
            raise RefusedError(f"`{callee}` may be a macro that builds the name `{name}` from parts")
        effects = macros.effects(callee)
        for each in (callee, *sorted(effects.names)) if effects and effects.pastes else ():
            for macro in macros.definitions(each):
                _check_macro(macro, name, words.__contains__)


def _check_macro(macro: MacroSymbol, name: str, is_word: Callable[[str], bool]) -> None:
    for chain in _PASTE_CHAIN.findall(macro.body) if "##" in macro.body else ():
        parts = [part.strip() for part in chain.split("##")]
        if _can_paste(name, parts, macro.parameters or (), is_word):
            raise RefusedError(f"The macro `{macro.name}` may build the name `{name}` from parts")


def _can_paste(
    name: str, parts: Sequence[str], parameters: Sequence[str], is_word: Callable[[str], bool]
) -> bool:
    ends = {0}
    for part in parts:
        if part in parameters:
            pieces = ((start, end) for start in ends for end in range(start + 1, len(name) + 1))
            ends = {end for start, end in pieces if end - start < len(name) and is_word(name[start:end])}
        else:
            ends = {start + len(part) for start in ends if name.startswith(part, start)}
    return len(name) in ends
