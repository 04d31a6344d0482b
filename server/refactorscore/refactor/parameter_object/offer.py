"""Introduce Parameter Object."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tree_sitter import Node

from refactorscore.refactor.action import Action, Example, FileEdits, RefactoringKind, RefusedError
from refactorscore.refactor.layout.edits import insertion
from refactorscore.refactor.layout.placement import declaration_start, with_leading_comments
from refactorscore.refactor.layout.style import file_style, starts_line
from refactorscore.refactor.naming.checks import check_fresh, first_free
from refactorscore.refactor.naming.spelling import Case, words_of
from refactorscore.refactor.parameter_object.calls import wrapped_arguments
from refactorscore.refactor.parameter_object.declaration import has_records, moved_documentation, type_text
from refactorscore.refactor.parameter_object.group import Member, default_group, selected_group
from refactorscore.refactor.rename_method.free_function import FreeFunction
from refactorscore.refactor.rename_method.member_function import MemberFunction
from refactorscore.refactor.rename_method.offer import declared_by
from refactorscore.refactor.uses.members import whole_name
from refactorscore.refactor.uses.occurrences import (
    check_no_macro_uses,
    check_no_string_names,
    files_mentioning,
    name_at,
    place,
)
from refactorscore.refactor.uses.pasting import check_not_built_by_library, check_not_pasted
from refactorscore.semantic.flow.body import AnalysedBody, analysed_body
from refactorscore.semantic.levels import shows_c_99
from refactorscore.semantic.macros import is_in_force
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.expressions import CALLS
from refactorscore.syntax.languages import Language, is_header
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.tokens import is_spelled
from refactorscore.syntax.units import ClassKind, FunctionKind, span_of
from refactorscore.text.snapshot import Edit, Span

_FEWEST_PARAMETERS = 4
"""A shorter list gets the offer only for a selection."""
_DECLARATORS = ("function_declarator", "method_declaration")
_ATTRIBUTE = re.compile(rb"__attribute|__declspec|\[\[|\.\.\.|\btemplate\b|\bfriend\b")


@dataclass(frozen=True)
class _Uses:
    """Of the function, in one file."""

    parsed: ParsedFile
    workspace: Workspace
    declarators: list[Node]
    calls: list[Node]


def introduce_parameter_object(parsed: ParsedFile, selection: Span, workspace: Workspace) -> Action | None:
    """On a definition's name, or on two or more of its parameters."""
    function = parsed.function_at(selection.start)
    if function is None or function.kind not in (FunctionKind.FUNCTION, FunctionKind.METHOD):
        return None
    parameters = function.parameters
    is_on_name = function.name_span.contains(selection) and len(parameters) >= _FEWEST_PARAMETERS
    is_on_group = sum(each.span.overlaps(selection) for each in parameters) > 1 and (
        function.name_span.end <= selection.start and selection.end <= function.body_span.start
    )
    node = name_at(parsed, function.name_span) if is_on_name or is_on_group else None
    target = declared_by(parsed, node, workspace) if node else None
    if target is None or target.name == "main":
        return None
    body = analysed_body(parsed, function, workspace)
    _check_function(body, target, workspace)
    group = selected_group(body, selection) if is_on_group else default_group(body)
    if target.is_confined:
        _edits(body, workspace, target, group, "Parameters")

    def check(name: str) -> None:
        check_fresh(name, parsed, workspace)
        if paths := workspace.index.files_mentioning(name):
            raise RefusedError(f"`{name}` is already in use in {paths[0].rpartition('/')[2]}")

    def build(name: str) -> Sequence[FileEdits]:
        check(name)
        return _edits(body, workspace, target, group, name)

    case = Case.SNAKE if parsed.language is Language.C else Case.PASCAL
    default = first_free([case.join([*words_of(target.name), "params"])], check)
    names = ", ".join(each.variable.name for each in group)
    span = Span(parameters[group[0].position].span.start, parameters[group[-1].position].span.end)
    return Action(INTRODUCE_PARAMETER_OBJECT, f"Group {names} into {default}", span, default, build)


def _check_function(body: AnalysedBody, target: FreeFunction | MemberFunction, workspace: Workspace) -> None:
    if body.function.has_error:
        raise RefusedError("The function has a syntax error")
    if body.hazards.barrier.reason or body.hazards.unknown_jumps:
        raise RefusedError("A macro, or code that is not understood, may use the parameters")
    if not target.is_confined and not workspace.index.complete:
        raise RefusedError(f"Other files may call `{target.name}`, and the workspace is not fully indexed")
    target.check()
    if isinstance(target, MemberFunction) and target.is_overloaded:
        raise RefusedError(f"`{target.name}` has overloads, which the new signature may clash with")
    if body.language is Language.JAVA:
        owner = body.parsed.class_at(body.function.span.start)
        is_top_level = owner and owner.node.parent and owner.node.parent.type == "program"
        if (
            not owner
            or owner.kind is ClassKind.INTERFACE
            or not (is_top_level or "static" in owner.modifiers)
        ):
            raise RefusedError("The method's class is an interface or an inner class")


def _uses_in(parsed: ParsedFile, workspace: Workspace, target: FreeFunction | MemberFunction) -> _Uses:
    uses = _Uses(parsed, workspace, [], [])
    for name in target.uses(parsed, workspace):
        node = whole_name(name)
        if node.parent is not None and node.parent.type == "field_expression":
            node = node.parent
        parent = node.parent or node
        if parent.type not in (*_DECLARATORS, *CALLS):
            where = place(parsed, workspace.path, name.start_byte)
            raise RefusedError(f"`{target.name}` is used at {where} without being called")
        (uses.calls if parent.type in CALLS else uses.declarators).append(parent)
    if uses.calls or uses.declarators or not target.is_confined:
        check_no_string_names(parsed, workspace.path, target.name)
    return uses


def _all_uses(body: AnalysedBody, workspace: Workspace, target: FreeFunction | MemberFunction) -> list[_Uses]:
    is_alone = target.is_confined and body.language is Language.JAVA
    files = [(body.parsed, workspace)] if is_alone else files_mentioning(body.parsed, workspace, target.name)
    found = [_uses_in(parsed, seen, target) for parsed, seen in files]
    found = [each for each in found if each.calls or each.declarators]
    if not target.is_confined and not any(each.calls for each in found):
        raise RefusedError(f"Nothing in the workspace calls `{target.name}`, so something outside it may")
    if any(each.parsed.language is Language.CPP for each in found) and body.language is Language.C:
        raise RefusedError("Both C and C++ use the function")
    if body.language.traits.has_preprocessor:
        symbols = [
            each for path, each in body.index.files() if not target.is_confined or path == workspace.path
        ]
        check_not_pasted(body.index, target.name, lambda word: any(each.mentions(word) for each in symbols))
        check_not_built_by_library(body.parsed, workspace, target.name)
    return found


def _home(found: Sequence[_Uses]) -> _Uses:
    """The file that gets the new type. Every other must include it."""
    headers = [each for each in found if each.declarators and is_header(each.workspace.path)]
    declaring = headers or [each for each in found if each.declarators]
    if len(declaring) != 1:
        raise RefusedError("The function is declared in several files, and no one header serves them all")
    home = declaring[0]
    header = home.workspace.path.rpartition("/")[2]
    for each in found:
        own = each.workspace.index.file(each.workspace.path)
        if (
            each is not home
            and each.declarators
            and not (own and any(header in path for path in own.imports))
        ):
            raise RefusedError(f"{each.workspace.path.rpartition('/')[2]} does not include {header} itself")
    return home


def _declaration_of(uses: _Uses, declarator: Node) -> Node:
    parsed, node = uses.parsed, declarator
    while node.parent is not None and node.parent.type not in parsed.grammar.declaration_lists:
        node = node.parent
    end = (node.child_by_field_name("body") or node.children[-1]).start_byte
    head = Span(declaration_start(parsed, node.start_byte), end)
    is_shared = len(node.children_by_field_name("declarator")) > 1 or end < declarator.start_byte
    if is_shared or parsed.repairs_in(head) or _ATTRIBUTE.search(parsed.lexed.skeleton, *head):
        where = place(parsed, uses.workspace.path, declarator.start_byte)
        raise RefusedError(f"The declaration at {where} has a macro or an attribute, or is not a plain one")
    return node


def _variable_name(body: AnalysedBody, workspace: Workspace, type_name: str) -> str:
    def check(name: str) -> None:
        check_fresh(name, body.parsed, workspace, body.function.span)
        check_no_macro_uses(body.macros, body.parsed, name, body.function.span)
        if name == type_name and body.language is not Language.C:
            raise RefusedError("The type has that name")

    words, case = words_of(type_name), file_style(body.parsed).variable_case
    return first_free([case.join(words[-1:]), case.join(words), "params"], check)


def _java_name(body: AnalysedBody, uses: _Uses, call: Node, name: str) -> str:
    owner = body.parsed.class_at(body.function.span.start)
    assert owner
    if uses.parsed is body.parsed and owner.span.contains(span_of(call)):
        return name
    is_known = "." not in owner.qualified_name and is_spelled(owner.name, uses.parsed.code)
    symbols = (
        each for _, each in body.index.types(owner.name) if each.qualified_name == owner.qualified_name
    )
    return f"{owner.name if is_known else next(symbols).qualified_name}.{name}"


def _check_call(body: AnalysedBody, uses: _Uses, call: Node) -> None:
    where = place(uses.parsed, uses.workspace.path, call.start_byte)
    if uses.parsed.language is Language.C and not shows_c_99(uses.parsed):
        raise RefusedError(f"The call at {where} needs C99, which that file shows no sign of")
    scope, caller = body.function.qualified_name.rpartition("::")[0], uses.parsed.function_at(call.start_byte)
    is_inside = caller is not None and caller.qualified_name.startswith(scope)
    if not body.function.owner and call.children[0].type == "identifier" and scope and not is_inside:
        raise RefusedError(f"The call at {where} may find the function through its arguments' namespace")


def _edits(
    body: AnalysedBody,
    workspace: Workspace,
    target: FreeFunction | MemberFunction,
    group: list[Member],
    name: str,
) -> list[FileEdits]:
    found = _all_uses(body, workspace, target)
    home, variable = _home(found), _variable_name(body, workspace, name)
    spelled = f"struct {name}" if body.language is Language.C else name
    count = len(body.function.parameters)
    notes: dict[str, str] = {}
    edits: dict[str, list[Edit]] = defaultdict(list)
    for uses in found:
        inserted: dict[int, str] = defaultdict(str)
        for declarator in uses.declarators:
            start = _declaration_of(uses, declarator).start_byte
            listed = (declarator.child_by_field_name("parameters") or declarator).named_children
            if len(listed) != count or any(
                listed[each.position].type.startswith("optional") for each in group
            ):
                raise RefusedError("A declaration of the function lists other parameters, or default values")
            replaced = Span(listed[group[0].position].start_byte, listed[group[-1].position].end_byte)
            texts, removals = moved_documentation(uses.parsed, start, group, f"{variable} see {name}")
            notes |= texts
            edits[uses.workspace.path] += [Edit(replaced, f"{spelled} {variable}"), *removals]
        closings: dict[int, str] = defaultdict(str)
        for call in uses.calls:
            _check_call(body, uses, call)
            written = _java_name(body, uses, call, name) if body.language is Language.JAVA else name
            for offset, text in wrapped_arguments(uses.parsed, uses.workspace, call, count, group, written):
                (closings if text in ")}" else inserted)[offset] += text
        for use in (
            (use for each in group for use in each.variable.uses) if uses.parsed is body.parsed else ()
        ):
            inserted[use.start_byte] += f"{variable}."
            if body.language is Language.JAVA and has_records(body):
                closings[use.end_byte] = "()" + closings[use.end_byte]
        edits[uses.workspace.path] += [insertion(*each) for each in (*inserted.items(), *closings.items())]
    first = _declaration_of(home, home.declarators[0])
    at = with_leading_comments(home.parsed, first.start_byte)
    later = (each.start_byte for each in (*home.declarators, *home.calls))
    if not starts_line(home.parsed, at) or not all(is_in_force(home.parsed, at, each) for each in later):
        raise RefusedError("The first declaration shares its line, or lies under an `#if`")
    edits[home.workspace.path].append(insertion(at, type_text(body, home.parsed, at, name, group, notes)))
    return [
        FileEdits(each.workspace.path, each.parsed, tuple(sorted(edits[each.workspace.path])))
        for each in found
    ]


INTRODUCE_PARAMETER_OBJECT = RefactoringKind(
    id="introduce-parameter-object",
    lsp_kind="refactor.rewrite.parameterObject",
    offer=introduce_parameter_object,
    takes_name=True,
    fixes=("long-parameter-list",),
    searches_workspace=True,
    what="""
        Replaces neighbouring parameters with one struct, and changes every declaration and call. Java gets
        a record if the project has one already, and otherwise a small class. `@param` texts move to the
        fields. It takes the selected parameters. On the name of a function with four or more, it takes the
        longest run that another function shares, or else the longest that can move. It is not offered on
        constructors.
    """,
    refuses="""
        Rename Method could not find every use; the function is overloaded, variadic, a template or used as
        a value; a parameter is a C or C++ object or reference, or a macro uses it by name; the order of a
        call's arguments may matter; or a calling C file shows no sign of C99.
    """,
    example=Example(
        Language.CPP,
        name="Size",
        before="""
            static int cost(int price, «int width, int height») {
                return price * width * height;
            }

            int sample(long rows) { return cost(5, 3, rows); }
        """,
        after="""
            struct Size {
                int width;
                int height;
            };

            static int cost(int price, Size size) {
                return price * size.width * size.height;
            }

            int sample(long rows) { return cost(5, {3, static_cast<int>(rows)}); }
        """,
    ),
)
