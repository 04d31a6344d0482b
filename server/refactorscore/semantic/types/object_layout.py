"""Whether the way a C or C++ class lies in memory is special, or is looked at."""

from __future__ import annotations

import re

from refactorscore.symbols.index import WorkspaceIndex

_PACKING = re.compile(rb"(?i)(?<= )(?:\w*_)?(?:pack|packed)(?:_\w*)?(?= )|(?<= )pshpack\d(?= )")


def may_be_packed(index: WorkspaceIndex, path: str) -> bool:
    """Whether the classes of this file may have misaligned fields, by an attribute, a pragma or a macro."""
    file = index.file(path)
    if file is None or _PACKING.search(file.words):
        return True
    macros = (
        macro for word in file.words.decode(errors="replace").split() for _, macro in index.macros(word)
    )
    return any(re.search(r"pack(?:ed)?_*\b", each.body) for each in macros)
