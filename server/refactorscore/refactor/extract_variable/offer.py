"""Extract Variable."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from refactorscore.refactor.action import Action, Example, FileEdits, RefactoringKind, RefusedError
from refactorscore.refactor.extract_variable.declared_type import declare_variable, is_java_constant
from refactorscore.refactor.extract_variable.effects import EFFECT_READERS
from refactorscore.refactor.extract_variable.hazards import check_callees, check_hazards, check_stays_constant
from refactorscore.refactor.extract_variable.position import Position, position_of
from refactorscore.refactor.layout.edits import insertion
from refactorscore.refactor.layout.placement import ends_line, with_trailing_comments
from refactorscore.refactor.layout.style import file_style, indent_at, starts_line
from refactorscore.refactor.naming.checks import check_fresh, first_free
from refactorscore.refactor.naming.suggestions import (
    check_hides_nothing,
    role_words,
    type_words,
    usable,
    value_words,
)
from refactorscore.refactor.uses.occurrences import check_captures_nothing
from refactorscore.semantic.conditionals import branches_in
from refactorscore.semantic.flow.body import AnalysedBody, analysed_body
from refactorscore.semantic.levels import mixes_declarations
from refactorscore.semantic.names.variables import VariableKind
from refactorscore.semantic.types.inference_java import JavaInference
from refactorscore.semantic.types.written import Type
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import operator_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.repairs import RepairKind
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Edit, Span

_EXPRESSION_ENDINGS = ("_expression", "_literal", "_access", "method_invocation", "concatenated_string")
_SIMPLE_STATEMENTS = ("expression_statement", "return_statement", "declaration", "local_variable_declaration")
_HEADS = ("if_statement", "switch_statement", "switch_expression", "while_statement", "do_statement")
_LONGEST_IN_TITLE = 40
_FUNCTIONS_FOR_A_HABIT = 5
_MOST_TRIES = 12


def extract_variable(parsed: ParsedFile, selection: Span, workspace: Workspace) -> Action | None:
    """On an expression; on a whole statement, its largest part that can be extracted."""
    function = parsed.function_at(selection.start)
    node = parsed.tree.root_node.named_descendant_for_byte_range(*selection)
    if selection.start == selection.end or function is None or node is None:
        return None
    if not function.body_span.contains(selection):
        return None
    if node.type in _SIMPLE_STATEMENTS and span_of(node) == selection:
        return _largest_part(analysed_body(parsed, function, workspace), node, workspace)
    if not _is_expression(node) and node.type != "argument_list":
        return None
    if span_of(node) != selection:
        raise RefusedError("The selection is not a whole expression")
    return (
        _action(analysed_body(parsed, function, workspace), node, workspace) if _is_expression(node) else None
    )


def _is_expression(node: Node) -> bool:
    return node.type.endswith(_EXPRESSION_ENDINGS) and node.type != "switch_expression"


def _largest_part(body: AnalysedBody, statement: Node, workspace: Workspace) -> Action | None:
    """Between a quarter and three quarters of the statement, or the split would gain little."""
    length = statement.end_byte - statement.start_byte
    parts, pending = [], [statement]
    while pending:
        node = pending.pop()
        share = (node.end_byte - node.start_byte) / length
        if _is_expression(node) and 0.25 <= share <= 0.75 and "literal" not in node.type:
            parts.append(node)
        pending += node.named_children if share >= 0.25 else ()
    for part in sorted(parts, key=lambda each: each.start_byte - each.end_byte)[:_MOST_TRIES]:
        try:
            if action := _action(body, part, workspace):
                return action
        except RefusedError:
            continue
    return None


def _action(body: AnalysedBody, selected: Node, workspace: Workspace) -> Action | None:
    parsed, expression, whole = body.parsed, selected, selected
    while expression.type == "parenthesized_expression":
        expression = expression.named_children[0]
    while whole.parent is not None and whole.parent.type == "parenthesized_expression":
        whole = whole.parent
    user = whole.parent or whole
    is_class = isinstance(body.types, JavaInference) and body.types.names_class(expression)
    is_callee = user.type == "call_expression" and user.children[0] == whole
    if (
        user.type in ("expression_statement", "for_statement")
        or is_class
        or is_callee
        or not _is_expression(expression)
    ):
        return None
    if macro := body.macros.enclosing_call(expression):
        raise RefusedError(f"The macro `{macro}` decides whether and how often the expression runs")
    position = position_of(parsed, whole)
    check_hazards(body, expression, position.statement)
    type, use = declare_variable(body, expression, whole)
    check_callees(body, expression)
    check_stays_constant(body, expression, type)
    check_order(body, expression, position)
    reach = Span(position.statement.start_byte, _block_of(body, position.statement).end_byte)
    needs_parentheses = user.type in _HEADS or any(span_of(whole).overlaps(each) for each in body.comments)
    replaced = span_of(expression if needs_parentheses else whole)

    top = _top_of_block(body, position.statement, type)
    block = parsed.tree.root_node.descendant_for_byte_range(top[0], reach.end) if top else None

    def check(name: str) -> None:
        check_fresh(name, parsed, workspace, Span(0, 0))
        check_captures_nothing(
            body.scopes,
            body.macros,
            parsed,
            name,
            span_of(block or _block_of(body, position.statement)) if body.language is Language.C else reach,
        )

    def check_default(name: str) -> None:
        check(name)
        check_hides_nothing(body.types.lookup, name, reach.start)

    def build(name: str) -> Sequence[FileEdits]:
        check(name)
        edits = (
            *_declaration(body, position.statement, expression, type, name),
            Edit(replaced, use.format(name)),
        )
        return [FileEdits(workspace.path, parsed, edits)]

    role, value = role_words(body.types.lookup, whole), list(value_words(expression))
    ideas = [*value, role] if expression.type != "binary_expression" else [role, *value]
    default = first_free(
        usable((*ideas, *type_words(type), ["value"]), file_style(body.parsed).variable_case), check_default
    )
    return Action(
        EXTRACT_VARIABLE,
        f"Extract {_shown(expression)} into variable {default}",
        span_of(selected),
        default,
        build,
    )


def _shown(node: Node) -> str:
    text = text_of(node)
    return text if len(text) <= _LONGEST_IN_TITLE else text[: _LONGEST_IN_TITLE - 1] + "…"


def _block_of(body: AnalysedBody, statement: Node) -> Node:
    block = statement.parent or statement
    return block if block.type in body.parsed.grammar.blocks else block.parent or block


def check_order(body: AnalysedBody, expression: Node, position: Position) -> None:
    reader = EFFECT_READERS[body.language](body)
    own = reader.of(expression)
    for rival in position.rivals:
        parent = rival.parent or rival
        is_target = (
            parent.type == "assignment_expression"
            and operator_of(parent) == "="
            and parent.children[0] == rival
        )
        if (
            parent.type == "call_expression"
            and parent.children[0] == rival
            and reader.is_function_name(rival)
        ):
            continue
        if parent.type in ("init_declarator", "variable_declarator") and rival != parent.child_by_field_name(
            "value"
        ):
            continue
        is_method = (
            parent.type == "call_expression" and parent.children[0] == rival and body.language is Language.CPP
        )
        others = (
            reader.of_target(rival)
            if is_target or (is_method and rival.type == "field_expression")
            else [reader.of(rival)]
        )
        if any(own.interferes_with(other) for other in others):
            raise RefusedError(f"The expression would run before `{_shown(rival)}`, and the order may matter")


def _declaration(body: AnalysedBody, statement: Node, expression: Node, type: Type, name: str) -> list[Edit]:
    parsed, style = body.parsed, file_style(body.parsed)
    declared = ("final " if is_java_constant(body, expression) else "") + type.declare(
        name, style.pointer_binds_to_type
    )
    edits = []
    if top := _top_of_block(body, statement, type):
        edits.append(insertion(top[0], top[1] + declared + ";"))
        declared = name
    at = statement.start_byte
    gap = style.newline + indent_at(parsed, at) if starts_line(parsed, at) else " "
    return [*edits, insertion(at, f"{declared} = {parsed.text(expression)};{gap}")]


def _top_of_block(body: AnalysedBody, statement: Node, type: Type) -> tuple[int, str] | None:
    """In C89 or after a label: where the declaration goes, and the white space before it."""
    parsed, holder = body.parsed, statement.parent or statement
    follows_label = holder.type == "case_statement"
    if body.language is not Language.C or not (follows_label or _declares_first(body)):
        return None
    block = holder
    while block.type != "compound_statement" or (block.parent or block).type == "switch_statement":
        block = block.parent or block
    first = next(
        each
        for each in block.named_children
        if each.type != "declaration" or each.end_byte > statement.start_byte
    )
    if first == statement:
        return None
    last = first.prev_sibling or first
    if branches_in(parsed, Span(last.end_byte, statement.start_byte)) is None:
        raise RefusedError("The declaration would stand outside the `#if`, and be unused in other builds")
    is_plain = body.types.is_scalar(type) and not body.types.resolved(type).is_const
    has_local_type = any(each.kind is VariableKind.TYPE for each in body.scopes.variables)
    if not is_plain or has_local_type or _has_directive(parsed, Span(block.start_byte, last.end_byte)):
        if follows_label:
            raise RefusedError("A declaration cannot follow a `case` label")
        if len(parsed.functions) >= _FUNCTIONS_FOR_A_HABIT:
            raise RefusedError("The variable would be declared after a statement, which this file avoids")
        return None
    at = with_trailing_comments(parsed, last.end_byte)
    indent = indent_at(parsed, (last if last.is_named else first).start_byte)
    return at, file_style(body.parsed).newline + indent if ends_line(parsed, at) else " "


def _has_directive(parsed: ParsedFile, span: Span) -> bool:
    return any(each.kind is not RepairKind.MACRO for each in parsed.repairs_in(span))


def _declares_first(body: AnalysedBody) -> bool:
    """Whether the file shows the habit of declaring variables before the first statement of a block."""
    own = [each for each in body.variables if each.kind is VariableKind.LOCAL]
    is_small_file = len(body.parsed.functions) < _FUNCTIONS_FOR_A_HABIT
    return not mixes_declarations(body.parsed) and (bool(own) or not is_small_file)


EXTRACT_VARIABLE = RefactoringKind(
    id="extract-variable",
    lsp_kind="refactor.extract.variable",
    offer=extract_variable,
    takes_name=True,
    fixes=("long-statement",),
    what="""
        Stores an expression in a new local variable, just before its statement. On a whole statement it
        takes the largest part that can move.
    """,
    refuses="""
        the expression may not run, runs on each pass of a loop, would overtake a side effect, is a
        macro's argument or has to be a constant; its type is not certain or cannot be named here; or, in
        C++, a temporary that it makes, even by a conversion, would be destroyed earlier.
    """,
    example=Example(
        Language.C,
        name="area",
        before="""
            int cost(int width, int height, int price) {
                return «width * height» * price;
            }
        """,
        after="""
            int cost(int width, int height, int price) {
                int area = width * height;
                return area * price;
            }
        """,
    ),
)
