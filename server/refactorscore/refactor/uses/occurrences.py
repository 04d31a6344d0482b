"""Every place where a name is spelled, including those that the syntax tree does not show."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import PurePath

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.semantic.macros import Macros
from refactorscore.semantic.names.scopes import Scopes
from refactorscore.semantic.workspace import SeenFrom, Workspace
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.tokens import spellings
from refactorscore.text.snapshot import Span

_WORD = re.compile(rb"(?<![\w$])[A-Za-z_$][\w$]*")
_CALL_TOKEN = re.compile(rb"(?:\b([A-Za-z_]\w*+)\s*+)?\(|[),]")
_PARENTHESIS = re.compile(rb"[()]")
_SUFFIX_MACRO = re.compile(r"U?INT(?:\d+|MAX)_C")
_MOST_FILES = 300


def words_in(parsed: ParsedFile, span: Span) -> set[str]:
    return {word.decode() for word in _WORD.findall(parsed.lexed.skeleton, *span)}


def name_node(parsed: ParsedFile, span: Span) -> Node | None:
    """The name at `span`, unless a directive, a macro or a syntax error hides it from the tree."""
    node = parsed.tree.root_node.descendant_for_byte_range(*span)
    is_shown = node is not None and node.byte_range == span and text_of(node) == parsed.text(span)
    return node if is_shown else None


def name_at(parsed: ParsedFile, selection: Span) -> Node | None:
    """The name that holds the selection, or that the cursor touches."""
    for start in (selection.start, selection.start - 1):
        node = parsed.tree.root_node.descendant_for_byte_range(max(start, 0), max(start, 0) + 1)
        is_name = node is not None and node.type.endswith("identifier") and not node.child_count
        if node and is_name and selection.end <= node.end_byte and name_node(parsed, Span(*node.byte_range)):
            return node
    return None


def place(parsed: ParsedFile, path: str, offset: int) -> str:
    return f"{PurePath(path).name}:{parsed.snapshot.line_of(offset) + 1}"


def shown_names(parsed: ParsedFile, path: str, name: str, spans: Iterable[Span]) -> Iterator[Node]:
    for span in spans:
        node = name_node(parsed, span)
        if node is None:
            where = place(parsed, path, span.start)
            raise RefusedError(
                f"`{name}` also appears in a macro or in code that is not analysed, at {where}"
            )
        yield node


def certain_uses(
    parsed: ParsedFile,
    workspace: Workspace,
    name: str,
    spans: Iterable[Span],
    is_meant: Callable[[Node], bool | None],
) -> Iterator[Node]:
    """The names at `spans` that `is_meant` accepts. If it cannot tell for one, the search is refused."""
    macros = Macros(parsed, workspace)
    for node in shown_names(parsed, workspace.path, name, spans):
        verdict = is_meant(node)
        if verdict is None:
            where = place(parsed, workspace.path, node.start_byte)
            raise RefusedError(f"It is not certain which `{name}` is meant at {where}")
        if verdict:
            check_spelling_is_free(macros, parsed, node)
            yield node


def files_mentioning(
    parsed: ParsedFile, workspace: Workspace, name: str
) -> list[tuple[ParsedFile, Workspace]]:
    paths = workspace.index.files_mentioning(name)
    if len(paths) > _MOST_FILES:
        raise RefusedError(f"`{name}` appears in {len(paths)} files, too many to check")
    return [open_file(parsed, workspace, path) for path in paths]


def open_file(parsed: ParsedFile, workspace: Workspace, path: str) -> tuple[ParsedFile, Workspace]:
    if path == workspace.path:
        return parsed, workspace
    other = workspace.parsed(path)
    if other is None:
        raise RefusedError(f"{PurePath(path).name} is affected too, and cannot be read")
    return other, SeenFrom(path, workspace.index, workspace.parsed)


def check_no_string_names(parsed: ParsedFile, path: str, name: str) -> None:
    """Reflection and `dlsym` find a member by a string that is its name, or that qualifies it."""
    text = parsed.lexed.uncommented
    for start, end in spellings(name, text):
        before, after = text[start - 1 : start], text[end : end + 1]
        in_string = parsed.lexed.skeleton[start:end].isspace()
        if in_string and after in (b'"', b"(") and (before in b".#:" or before + after == b'""'):
            raise RefusedError(f"A string at {place(parsed, path, start)} may reach `{name}` by its name")


def calls_around(parsed: ParsedFile, offset: int) -> Iterator[tuple[str, int]]:
    """Each name whose parentheses hold `offset`, innermost first, and which argument that is.

    This reads the text as the preprocessor does, since the tree hides a macro that breaks the grammar.
    """
    function = parsed.outermost_function_at(offset)
    code = parsed.lexed.skeleton
    start = function.span.start if function else max(code.rfind(b";", 0, offset), 0)
    if function:
        closings = _outermost_closings(parsed, function.span)
        start = closings[bisect_right(closings, offset) - 1]
    opened: list[tuple[str, int]] = []
    for token in _CALL_TOKEN.finditer(code, start, offset):
        if token[0].endswith(b"("):
            opened.append(((token[1] or b"").decode(), 0))
        elif opened:
            name, position = opened.pop()
            opened += [(name, position + 1)] * (token[0] == b",")
    return ((name, position) for name, position in reversed(opened) if name)


@lru_cache(maxsize=2)
def _outermost_closings(parsed: ParsedFile, span: Span) -> list[int]:
    """The span's start, and the offsets behind a `)` where no parenthesis is left open."""
    closings, depth = [span.start], 0
    for match in _PARENTHESIS.finditer(parsed.lexed.skeleton, *span):
        depth = depth + 1 if match[0] == b"(" else max(depth - 1, 0)
        if depth == 0:
            closings.append(match.end())
    return closings


def check_spelling_is_free(macros: Macros, parsed: ParsedFile, use: Node) -> None:
    """A macro may paste its argument, make it a string, or take it for a member's name."""
    for callee, position in (
        calls_around(parsed, use.start_byte) if parsed.language.traits.has_preprocessor else ()
    ):
        effects = macros.effects(callee)
        if macros.is_unresolved(callee) or (effects and effects.is_opaque):
            raise RefusedError(f"`{text_of(use)}` is passed to `{callee}`, a macro that cannot be followed")
        if _SUFFIX_MACRO.fullmatch(callee):
            raise RefusedError(f"The macro `{callee}` needs a number as it is written")
        # The text of a failed assertion should follow the code.
        is_message = effects and "assert" in callee.lower() and not effects.pastes
        if effects and not is_message and effects.operand(position) in effects.spelled:
            raise RefusedError(f"The macro `{callee}` depends on how `{text_of(use)}` is spelled")


def check_captures_nothing(
    scopes: Scopes, macros: Macros, parsed: ParsedFile, name: str, reach: Span
) -> None:
    """Refuses a new local, visible in `reach`, whose name already means something there."""
    if scopes.lookup(name, reach.start):
        raise RefusedError(f"`{name}` is already declared here")
    for span in spellings(name, parsed.lexed.skeleton, reach):
        node = name_node(parsed, span)
        if node is None or not _is_member_name(node):
            line = parsed.snapshot.line_of(span.start) + 1
            raise RefusedError(f"`{name}` on line {line} already means something else")
    if _is_template_parameter(parsed, name, reach.start):
        raise RefusedError(f"`{name}` is a parameter of the template")
    check_no_macro_uses(macros, parsed, name, reach)
    # A macro further up, as in the parameter list, may declare the name.
    function = parsed.outermost_function_at(reach.start)
    words = words_in(parsed, Span(function.span.start, reach.start)) if function else set()
    for word in sorted(words):
        effects = macros.effects(word)
        if effects and effects.declares and (name in effects.names or name in words):
            raise RefusedError(f"The macro `{word}` may declare `{name}`")


def _is_template_parameter(parsed: ParsedFile, name: str, offset: int) -> bool:
    """C++ lets nothing inside a template hide one."""
    node = parsed.tree.root_node.descendant_for_byte_range(offset, offset)
    while node is not None:
        parameters = node.child_by_field_name("parameters") if node.type == "template_declaration" else None
        if parameters and spellings(name, parsed.lexed.skeleton, Span(*parameters.byte_range)):
            return True
        node = node.parent
    return False


def check_no_macro_uses(macros: Macros, parsed: ParsedFile, name: str, reach: Span) -> None:
    for word in sorted(words_in(parsed, reach)) if parsed.language.traits.has_preprocessor else ():
        effects = macros.effects(word)
        if effects and name in effects.names:
            raise RefusedError(f"The macro `{word}` uses the name `{name}`")


def _is_member_name(node: Node) -> bool:
    """No variable can capture `a.name`, a Java method's name or a label."""
    parent = node.parent or node
    if node.type == "field_identifier":
        return parent.type in ("field_expression", "field_designator", "field_initializer")
    if parent.type in ("field_access", "method_reference", "qualified_identifier"):
        return parent.children[-1] == node
    is_method = parent.type == "method_invocation" and parent.child_by_field_name("name") == node
    return is_method or node.type == "statement_identifier"
