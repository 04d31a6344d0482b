"""Negates and joins conditions. A rewrite that NaN, an overload or a macro could spoil is not made."""

from __future__ import annotations

import re
from functools import lru_cache

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_variable.hazards import is_one_operand
from refactorscore.refactor.layout.edits import edited_text, insertion
from refactorscore.refactor.uses.occurrences import words_in
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.temporaries import Temporaries, temporaries_in
from refactorscore.semantic.names.standard_names import OBJECT_MACROS, PLAIN_MACROS
from refactorscore.semantic.types.inference_c import CInference
from refactorscore.semantic.types.written import Type
from refactorscore.symbols.index import WorkspaceIndex
from refactorscore.syntax.expressions import SHORT_CIRCUITS, operator_of, without_parentheses
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Edit, Span

_OPPOSITES = {"==": "!=", "<": ">=", ">": "<=", "&&": "||", "and": "or"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_LOOSER_THAN_AND = (
    "assignment_expression",
    "conditional_expression",
    "ternary_expression",
    "comma_expression",
)
_LOOSER_THAN_NOT = (*_LOOSER_THAN_AND, "binary_expression", "instanceof_expression", "switch_expression")
_FLOATING = re.compile(r"float|double", re.I)
_JAVA_INTEGERS = ("Integer", "Long", "Short", "Byte", "Character")
_END_ITERATOR = re.compile(r"(?:\.|->)c?r?end\(\)$")


def negated(body: AnalysedBody, condition: Node) -> str:
    text = body.parsed.text(condition)
    if _may_be_overloaded(body, condition, "!"):
        return f"!static_cast<bool>({text})"
    if may_regroup(body, condition) or (edits := _negation(body, condition)) is None:
        return f"!({text})"
    if operator_of(condition) == "!" and len(edits) == 1:
        operand = condition.named_children[0]
        bare = without_parentheses(operand)
        # An assignment keeps its parentheses, which tell the compiler that it is meant.
        if bare.type != "assignment_expression" and not any(map(span_of(operand).overlaps, body.comments)):
            return body.parsed.text(bare)
    return edited_text(body.parsed, span_of(condition), edits)


def as_conjunct(body: AnalysedBody, condition: Node) -> str:
    """The condition as an operand of `&&`."""
    text = body.parsed.text(condition)
    if _may_be_overloaded(body, condition, "&&"):
        return f"static_cast<bool>({text})"
    is_loose = condition.type in _LOOSER_THAN_AND or operator_of(condition) in ("||", "or", "&", "|", "^")
    return f"({text})" if is_loose or may_regroup(body, condition) else text


def check_no_temporaries(body: AnalysedBody, condition: Node) -> None:
    """A C++ temporary lives to the end of the whole expression, so joining it to another extends its life."""
    types = body.types
    if not body.language.traits.has_destructors or not isinstance(types, CInference):
        return
    for node in body.parsed.nodes(condition, ("call_expression", "compound_literal_expression")):
        result = types.call_result(node) if node.type == "call_expression" else None
        meaning = types.resolved(result) if result else None
        if not (
            meaning and (meaning.is_reference or meaning.base == "std::string" or types.is_scalar(meaning))
        ):
            raise RefusedError("A call may make a temporary object, which would live longer")
    if temporaries_in(types, condition) is Temporaries.ANY:
        raise RefusedError("An argument or an operator may make a temporary object, which would live longer")


def may_regroup(body: AnalysedBody, expression: Node) -> bool:
    """With `#define BOTH a || b`, the tree of `BOTH == c` is not the one that the compiler sees."""
    if not body.language.traits.has_preprocessor:
        return False
    pending, words = [expression], set[str]()
    while pending:
        node = pending.pop()
        if node.type == "identifier" and not body.scopes.variable_of(node):
            words |= words_in(body.parsed, span_of(node))
        elif node.type not in ("argument_list", "subscript_argument_list"):
            pending += node.named_children
    return any(_is_loose_macro(body, word, frozenset()) for word in words)


def _is_loose_macro(body: AnalysedBody, name: str, expanding: frozenset[str]) -> bool:
    if name in expanding or name in PLAIN_MACROS or name in OBJECT_MACROS:
        return False
    if not body.macros.effects(name):
        return body.macros.is_unresolved(name)
    for _, macro in body.index.macros(name):
        first = re.split(r"\W", macro.body)[0]
        if not is_one_operand(macro.body.replace("->", ".")) or first in (macro.parameters or ()):
            return True
        if _is_loose_macro(body, first, expanding | {name}):
            return True
    return False


def _negation(body: AnalysedBody, node: Node) -> list[Edit] | None:
    """Edits in place, so that comments and line breaks stay. None if only `!(…)` around it is safe."""
    symbol, operator = operator_of(node), node.child_by_field_name("operator")
    if symbol in ("!", "not") and not _may_be_overloaded(body, node.named_children[0], "!"):
        operand = node.named_children[0]
        return [Edit(Span(node.start_byte, operand.start_byte), "")]
    if node.type == "parenthesized_expression" and operator_of(node.named_children[0]) in _OPPOSITES:
        return _negation(body, node.named_children[0]) or [insertion(node.start_byte, "!")]
    if node.type not in _LOOSER_THAN_NOT:
        return None if _may_be_overloaded(body, node, "!") else [insertion(node.start_byte, "!")]
    if operator is None or symbol not in _OPPOSITES or node.type != "binary_expression":
        return None
    swap = Edit(span_of(operator), _OPPOSITES[symbol])
    if symbol not in SHORT_CIRCUITS:
        return [swap] if _has_opposite(body, symbol, node.named_children) else None
    edits = [swap]
    for operand in node.named_children:
        if _may_be_overloaded(body, operand, "&&") or _may_be_overloaded(body, operand, "!"):
            return None
        inner = _negation(body, operand)
        if inner is None:
            inner = [Edit(span_of(operand), f"!({body.parsed.text(operand)})")]
        elif operator_of(operand) in SHORT_CIRCUITS and operator_of(operand) != symbol:
            inner = [Edit(span_of(operand), f"({edited_text(body.parsed, span_of(operand), inner)})")]
        edits += inner
    return sorted(edits)


def _has_opposite(body: AnalysedBody, symbol: str, operands: list[Node]) -> bool:
    types = [_meaning(body, each) for each in operands]
    if symbol not in ("==", "!="):
        # Every ordering of a NaN is false.
        return all(each is not None and _is_whole_number(each) for each in types)
    if body.language is not Language.CPP or _END_ITERATOR.search(body.parsed.text(operands[-1])):
        return True
    if any(each and (each.is_pointer or each.is_arithmetic) for each in types[:1]) and (
        operands[1].type in ("null", "nullptr", "number_literal", "char_literal")
    ):
        return True
    has_overloads = not {"==", "!="}.isdisjoint(_overloaded(body.index, body.index.revision))
    return all(
        each is not None
        and (each.is_pointer or each.is_arithmetic or (body.types.is_scalar(each) and not has_overloads))
        for each in types
    )


def _is_whole_number(type: Type) -> bool:
    is_number = type.is_arithmetic or (type.is_java and type.base in _JAVA_INTEGERS)
    return type.is_pointer or (is_number and not _FLOATING.search(type.base))


def _meaning(body: AnalysedBody, node: Node) -> Type | None:
    type = body.types.of(node)
    return body.types.resolved(type).without_reference().decayed() if type else None


def _may_be_overloaded(body: AnalysedBody, operand: Node, symbol: str) -> bool:
    if body.language is not Language.CPP:
        return False
    symbols = {"&&", "||"} if symbol == "&&" else {symbol}
    if symbols.isdisjoint(_overloaded(body.index, body.index.revision)):
        return False
    type = _meaning(body, operand)
    return type is None or not (type.is_pointer or type.is_arithmetic)


@lru_cache(maxsize=1)
def _overloaded(index: WorkspaceIndex, revision: int) -> frozenset[str]:
    """The operators that the workspace declares. The revision is part of the cache's key."""
    names = (
        each.name
        for _, file in index.files()
        for functions in (file.functions, *(type.methods for type in file.types))
        for each in functions
    )
    return frozenset(name.removeprefix("operator").strip() for name in names if name.startswith("operator"))
