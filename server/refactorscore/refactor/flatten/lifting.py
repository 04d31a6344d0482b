"""Checks that a branch's statements can leave their braces, and join the block around the `if`."""

from __future__ import annotations

import re

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.flatten.branches import Branch, If
from refactorscore.refactor.layout.style import starts_line
from refactorscore.refactor.uses.occurrences import words_in
from refactorscore.semantic.attributes import Decoration
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.levels import mixes_declarations
from refactorscore.semantic.names.variables import Variable, VariableKind
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.repairs import RepairKind
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

_ATTRIBUTE = re.compile(rb"__attribute|__declspec|\[\[")
_SCOPED_STATEMENTS = ("using_declaration", "namespace_alias_definition")


def stands_in_block(parsed: ParsedFile, statement: If) -> bool:
    holder = statement.node.parent or statement.node
    is_list = holder.type in parsed.grammar.blocks | parsed.grammar.cases and holder.type != "switch_rule"
    return is_list and starts_line(parsed, statement.node.start_byte)


def check_can_lift(body: AnalysedBody, statement: If, branch: Branch, *, runs_on: bool) -> None:
    """`runs_on` says whether more code of the outer block may run after the branch."""
    parsed, node = body.parsed, statement.node
    holder = node.parent or node
    block = (holder.parent or holder) if holder.type in parsed.grammar.cases else holder
    rest = Span(node.end_byte, block.end_byte)
    _check_no_hidden_declaration(body, branch)
    declared = [each for each in body.scopes.variables if _outlives_statements(each, branch)]
    patterns = [
        each
        for each in body.scopes.variables
        if each.kind is VariableKind.PATTERN
        and span_of(node).contains(span_of(each.name_node))
        and not each.is_visible_at(rest.start)
    ]
    if not declared and not patterns:
        return
    later = _names_used(body, rest)
    for variable in (*declared, *patterns):
        if variable.name in later or body.scopes.lookup(variable.name, node.start_byte):
            raise RefusedError(f"`{variable.name}` would clash with another use of that name")
    for variable in declared:
        if runs_on and not ends_silently(body, variable):
            raise RefusedError(f"`{variable.name}` would live longer, and its end may run code")
    if declared and body.language.traits.has_goto:
        _check_no_jump_past(body, declared, Span(node.start_byte, block.end_byte), block)
    if declared and body.language is Language.C and not mixes_declarations(parsed):
        raise RefusedError(
            f"`{declared[0].name}` would be declared after a statement, which this file avoids"
        )


def ends_silently(body: AnalysedBody, variable: Variable) -> bool:
    """Whether no destructor, cleanup attribute or annotation runs code when the variable's scope ends."""
    if body.decoration(variable) >= Decoration.PINNING:
        return False
    if not body.language.traits.has_preprocessor or variable.kind is not VariableKind.LOCAL:
        return True
    parsed, declaration = body.parsed, variable.declaration
    head = Span(declaration.start_byte, variable.value.start_byte if variable.value else declaration.end_byte)
    if _ATTRIBUTE.search(parsed.lexed.skeleton, *head) or parsed.repairs_in(head):
        return False
    written = declaration.child_by_field_name("type")
    if written is None or written.type == "macro_type_specifier":
        return False
    if any(body.macros.effects(word) for word in words_in(parsed, span_of(written)) - {"bool"}):
        return False
    if not body.language.traits.has_destructors:
        return True
    type = body.types.of_variable(variable)
    while type and type.is_array:
        type = type.element()
    return bool(type and not type.is_reference and body.types.is_scalar(type))


def _outlives_statements(variable: Variable, branch: Branch) -> bool:
    inside = branch.is_braced and branch.inside.contains(span_of(variable.name_node))
    return inside and variable.is_visible_at(branch.node.end_byte - 1)


def _check_no_hidden_declaration(body: AnalysedBody, branch: Branch) -> None:
    parsed = body.parsed
    for repair in parsed.repairs_in(branch.inside):
        is_nested = any(
            each.start_byte < repair.span.start < each.end_byte and each.type != "declaration"
            for each in branch.statements
        )
        if not is_nested and repair.kind not in (RepairKind.CONDITIONAL, RepairKind.LOOP_MACRO):
            raise RefusedError("A macro or a directive in the branch may declare something")
    for each in branch.statements:
        while each.type == "labeled_statement":
            each = each.named_children[-1]
        if each.type in _SCOPED_STATEMENTS:
            raise RefusedError("A `using` in the branch would reach further")
        if each.type == "expression_statement" and body.language.traits.has_preprocessor:
            first = each.children[0]
            name = parsed.text(first.children[0] if first.type == "call_expression" else first)
            effects = body.macros.effects(name)
            if (effects and effects.declares) or body.macros.is_unresolved(name):
                raise RefusedError(f"The macro `{name}` may declare something that ends with the branch")


def _names_used(body: AnalysedBody, span: Span) -> set[str]:
    """With those that macros use."""
    words = set(words_in(body.parsed, span))
    for word in sorted(words):
        effects = body.macros.effects(word)
        words |= effects.names if effects else set()
    if any(span.touches(offset) for offset in body.hazards.unknown_jumps):
        raise RefusedError("A macro after the `if` may use a name that the branch declares")
    return words


def _check_no_jump_past(body: AnalysedBody, declared: list[Variable], reach: Span, block: Node) -> None:
    """C++ forbids a jump past an initialiser. C forbids one past an array of variable length."""
    is_switch = (block.parent or block).type == "switch_statement"
    labels = body.parsed.nodes(block, ("labeled_statement",))
    if not is_switch and not any(reach.touches(each.start_byte) for each in labels):
        return
    for variable in declared:
        type = body.types.of_variable(variable)
        is_plain = type and not type.is_array and ends_silently(body, variable)
        if is_switch or body.language is Language.CPP or not is_plain:
            raise RefusedError(f"A jump to a later label would pass the declaration of `{variable.name}`")
