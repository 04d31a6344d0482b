"""Rename Method."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from refactorscore.refactor.action import Action, Example, FileEdits, RefactoringKind, RefusedError
from refactorscore.refactor.layout.style import file_style
from refactorscore.refactor.naming.checks import check_fresh, check_function_name, first_free
from refactorscore.refactor.naming.suggestions import other_names, summary_words
from refactorscore.refactor.rename_method.free_function import FreeFunction
from refactorscore.refactor.rename_method.member_function import MemberFunction
from refactorscore.refactor.uses.members import whole_name
from refactorscore.refactor.uses.occurrences import (
    check_no_string_names,
    files_mentioning,
    name_at,
    words_in,
)
from refactorscore.refactor.uses.pasting import check_not_built_by_library, check_not_pasted
from refactorscore.semantic.macros import Macros
from refactorscore.semantic.names.lookup import Lookup
from refactorscore.semantic.types.library_calls import CPP_PROTOCOL_NAMES
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Edit, Span

_OWN_NAME = frozenset(("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__FUNCSIG__", "source_location"))
_JAVA_OWN_NAME = frozenset(("getMethodName", "getEnclosingMethod"))


def rename_method(parsed: ParsedFile, selection: Span, workspace: Workspace) -> Action | None:
    """On the name in a definition or a declaration. Other files are read only when the edits are built."""
    node = name_at(parsed, selection)
    target = declared_by(parsed, node, workspace) if node else None
    if node is None or target is None:
        return None
    old = text_of(node)
    if old == "main" or (parsed.language is Language.CPP and old in CPP_PROTOCOL_NAMES):
        raise RefusedError(f"The language or its library calls `{old}` by that name")
    if not target.is_confined and not workspace.index.complete:
        raise RefusedError(f"Other files may use `{old}`, and the workspace is not fully indexed")
    target.check()
    _uses(parsed, workspace, target)

    def check(name: str) -> None:
        check_function_name(name, parsed, target.owner_name, workspace)
        if parsed.language is Language.CPP and name in CPP_PROTOCOL_NAMES:
            raise RefusedError(f"`{name}` has a meaning to the language or its library")
        target.check_name(name)

    def build(name: str) -> Sequence[FileEdits]:
        check(name)
        return _edits(parsed, workspace, target, name)

    ideas = summary_words(parsed, parsed.function_at(node.start_byte))
    default = first_free(other_names(old, ideas, file_style(parsed).function_case), check)
    return Action(RENAME_METHOD, f"Rename {old} to {default}", span_of(node), default, build)


def declared_by(parsed: ParsedFile, node: Node, workspace: Workspace) -> FreeFunction | MemberFunction | None:
    parent = whole_name(node).parent
    if parent is None or parent.type not in ("function_declarator", "method_declaration"):
        return None
    function, name = parsed.function_at(node.start_byte), text_of(node)
    if node.type == "namespace_identifier" or (function and function.name_span != span_of(node)):
        return None
    lookup = Lookup(parsed, workspace)
    around = lookup.classes_around(node.start_byte)
    if around and around[0] and any(each.name == name for each in around[0].symbol.methods):
        parameters = parent.child_by_field_name("parameters")
        is_constructor = name == around[0].symbol.name
        return (
            None
            if is_constructor or parameters is None
            else MemberFunction(lookup, around[0], name, parameters)
        )
    if around == [None]:
        raise RefusedError(f"The class of `{name}` is not in the workspace")
    found = [each for each in lookup.functions(name) if each.path == workspace.path]
    return FreeFunction(lookup, workspace, found[0].symbol) if found else None


def _uses(parsed: ParsedFile, workspace: Workspace, target: FreeFunction | MemberFunction) -> list[Node]:
    uses = target.uses(parsed, workspace)
    if uses or not target.is_confined or parsed.language is Language.JAVA:
        check_no_string_names(parsed, workspace.path, target.name)
    spans = {span_of(use) for use in uses}
    macros = Macros(parsed, workspace)
    for function in parsed.functions:
        for word in sorted(words_in(parsed, function.span)) if function.name_span in spans else ():
            effects = macros.effects(word)
            if word in _OWN_NAME | _JAVA_OWN_NAME or (
                effects and effects.placed and effects.names & _OWN_NAME
            ):
                raise RefusedError(f"`{target.name}` uses its own name, through `{word}`")
    return uses


def _edits(
    parsed: ParsedFile, workspace: Workspace, target: FreeFunction | MemberFunction, name: str
) -> list[FileEdits]:
    changed, is_used = [], False
    for file, seen in files_mentioning(parsed, workspace, target.name):
        if uses := _uses(file, seen, target):
            check_fresh(name, file, seen)
            is_used |= not all(map(_is_declaration, uses))
            spans = {*map(span_of, uses), *_documented(file, seen, target)}
            changed.append(FileEdits(seen.path, file, tuple(Edit(span, name) for span in sorted(spans))))
    if not is_used and not target.is_confined:
        raise RefusedError(f"Nothing in the workspace calls `{target.name}`, so something outside it may")
    if parsed.language.traits.has_preprocessor:
        files = [
            each for path, each in workspace.index.files() if not target.is_confined or path == workspace.path
        ]
        check_not_pasted(
            workspace.index, target.name, lambda word: any(each.mentions(word) for each in files)
        )
        check_not_built_by_library(parsed, workspace, target.name)
    return changed


def _is_declaration(use: Node) -> bool:
    parent = whole_name(use).parent
    return parent is not None and parent.type in ("function_declarator", "method_declaration")


def _documented(file: ParsedFile, seen: Workspace, target: FreeFunction | MemberFunction) -> list[Span]:
    """Javadoc links, and `name()` in the comments of C and C++."""
    if isinstance(target, MemberFunction) and target.is_overloaded:
        return []
    name = re.escape(target.name.encode())
    if isinstance(target, MemberFunction) and file.language is Language.JAVA:
        owner = re.escape(target.owner_name.encode()) + (b"|" if seen.path == target.owner.path else b"")
        pattern = re.compile(rb"(?:@link|@linkplain|@see)[\s*]+(?:[\w.]+\.)?(?:%s)#(%s)\b" % (owner, name))
    elif isinstance(target, FreeFunction):
        pattern = re.compile(rb"(?<![\w.:>])(%s)\(\)" % name)
    else:
        return []
    return [
        Span(*match.span(1))
        for comment in file.lexed.comments
        for match in pattern.finditer(file.lexed.source, *comment)
    ]


RENAME_METHOD = RefactoringKind(
    id="rename-method",
    lsp_kind="refactor.rewrite.rename.method",
    offer=rename_method,
    takes_name=True,
    fixes=("long-identifier",),
    searches_workspace=True,
    what="""
        Renames a function or method, from its definition or declaration. Every use in the workspace
        changes, or none does.
    """,
    refuses="""
        some use is not certain; a string, an annotation or serialization may reach the name; or other files
        may use it and the index is not complete.
    """,
    example=Example(
        Language.C,
        name="twice",
        before="""
            static int «calc»(int n) { return 2 * n; }

            int six(void) { return calc(3); }
        """,
        after="""
            static int twice(int n) { return 2 * n; }

            int six(void) { return twice(3); }
        """,
    ),
)
