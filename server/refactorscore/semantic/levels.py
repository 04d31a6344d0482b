"""The version of its language that a project shows. Without a sign of a newer one, the oldest is assumed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePath

from refactorscore.semantic.workspace import Workspace
from refactorscore.symbols.declarations import FileSymbols, TypeSymbol
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Access, ClassKind
from refactorscore.text.snapshot import Span

_JAVA_9 = re.compile(
    rb'\b(?:var\s+\w+\s*[=:]|case\b[^:;]*->|instanceof\s+[\w.]+\s+\w|(?:List|Set|Map)\.of\()|"""'
)
_DECLARES_IN_FOR = re.compile(rb"\bfor\s*\(\s*\w+[\s*]+\w+\s*=")
_DECLARATIONS_FOR_A_HABIT = 20
_CPP_11 = re.compile(rb"\b(?:nullptr|constexpr|override|auto|enum class)\b")
_CPP_17 = re.compile(rb"\bstd::(?:optional|string_view|variant)\b|\bif constexpr\b|\bauto ?&{0,2} ?\[")


def shows_java_9(parsed: ParsedFile, workspace: Workspace) -> bool:
    return (
        _JAVA_9.search(parsed.lexed.skeleton) is not None
        or shows_records(workspace)
        or any(
            each.kind is ClassKind.INTERFACE
            and any(method.access is Access.PRIVATE for method in each.methods)
            for each in _types_of_module(workspace)
        )
    )


def shows_records(workspace: Workspace) -> bool:
    return any(each.kind is ClassKind.RECORD for each in _types_of_module(workspace))


def _types_of_module(workspace: Workspace) -> Iterator[TypeSymbol]:
    """Those below the same source root, since modules and tests may be built for different versions."""
    own = workspace.index.file(workspace.path)
    root = _source_root(workspace.path, own) if own else None
    for path, symbols in workspace.index.files():
        if root and path.startswith(root.strip(".")) and _source_root(path, symbols) == root:
            yield from symbols.types


def _source_root(path: str, symbols: FileSymbols) -> str:
    depth = symbols.package.count(".") + 1 if symbols.package else 0
    folders = PurePath(path).parents
    return str(folders[min(depth, len(folders) - 1)])


@lru_cache(maxsize=4)
def shows_c_99(parsed: ParsedFile) -> bool:
    return _DECLARES_IN_FOR.search(parsed.code) is not None or mixes_declarations(parsed)


@lru_cache(maxsize=4)
def mixes_declarations(parsed: ParsedFile) -> bool:
    """Whether a C file may declare a variable after a statement.

    C89 forbids that. So do many newer projects, with a warning, although they declare counters in `for`.
    """
    blocks = parsed.nodes(parsed.tree.root_node, ("compound_statement",))
    pairs = [pair for block in blocks for pair in pairwise(block.children) if pair[1].type == "declaration"]
    for earlier, later in pairs:
        # A declaration that starts with a macro may be shown as a statement.
        if earlier.type.endswith("_statement") and not parsed.repairs_in(
            Span(earlier.start_byte, later.end_byte)
        ):
            return True
    return len(pairs) < _DECLARATIONS_FOR_A_HABIT and _DECLARES_IN_FOR.search(parsed.code) is not None


@lru_cache(maxsize=4)
def shows_cpp_11(parsed: ParsedFile) -> bool:
    return _CPP_11.search(parsed.code) is not None and b"__cplusplus" not in parsed.lexed.skeleton


@lru_cache(maxsize=4)
def shows_cpp_17(parsed: ParsedFile) -> bool:
    """A file that tests the version may still be built for an older one."""
    return _CPP_17.search(parsed.code) is not None and b"__cplusplus" not in parsed.lexed.skeleton


@lru_cache(maxsize=4)
def has_optional(parsed: ParsedFile) -> bool:
    is_included = re.search(rb"#\s*include\s*<optional>|\bstd::optional\b", parsed.lexed.uncommented)
    return is_included is not None and not re.search(rb"__cplusplus|__has_include", parsed.lexed.skeleton)
