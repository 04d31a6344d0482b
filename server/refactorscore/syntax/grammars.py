"""One table of tree-sitter node kinds per language."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property

import tree_sitter
import tree_sitter_c
import tree_sitter_cpp
import tree_sitter_java
from tree_sitter import Node, Query, QueryCursor

from refactorscore.syntax.languages import Language
from refactorscore.syntax.patterns import word_set


@dataclass(frozen=True, eq=False)
class Grammar:
    language: Language
    load: Callable[[], object]
    scope_separator: str
    functions: frozenset[str]
    lambdas: frozenset[str]
    classes: Mapping[str, str]
    """Node kind to the value of its `ClassKind`."""
    blocks: frozenset[str]
    """Nodes that hold a sequence of statements."""
    declaration_lists: frozenset[str]
    """Nodes that hold a sequence of declarations or members."""
    loops: frozenset[str]
    switches: frozenset[str]
    cases: frozenset[str]
    """Nodes that hold a `case` label with its statements."""
    tries: frozenset[str]
    conditionals: frozenset[str]
    """The `?:` operator."""

    @cached_property
    def nesting(self) -> frozenset[str]:
        """Statements whose bodies lie one level deeper."""
        return self.loops | self.switches | self.tries | {"if_statement"}

    @cached_property
    def tree_sitter(self) -> tree_sitter.Language:
        return tree_sitter.Language(self.load())

    def captures(self, query: str, node: Node) -> dict[str, list[Node]]:
        """Each capture's nodes in source order, outer before inner."""
        found = QueryCursor(_compiled(self, query)).captures(node)
        for nodes in found.values():
            nodes.sort(key=lambda each: (each.start_byte, -each.end_byte))
        return found


@cache
def _compiled(grammar: Grammar, query: str) -> Query:
    return Query(grammar.tree_sitter, query)


_C = Grammar(
    language=Language.C,
    load=tree_sitter_c.language,
    scope_separator="::",
    functions=word_set("function_definition"),
    lambdas=word_set(),
    classes={"struct_specifier": "struct", "union_specifier": "union"},
    blocks=word_set("compound_statement"),
    declaration_lists=word_set("translation_unit declaration_list field_declaration_list"),
    loops=word_set("for_statement while_statement do_statement"),
    switches=word_set("switch_statement"),
    cases=word_set("case_statement"),
    tries=word_set("seh_try_statement"),
    conditionals=word_set("conditional_expression"),
)
_CPP = replace(
    _C,
    language=Language.CPP,
    load=tree_sitter_cpp.language,
    lambdas=word_set("lambda_expression"),
    classes={**_C.classes, "class_specifier": "class"},
    loops=_C.loops | {"for_range_loop"},
    tries=_C.tries | {"try_statement"},
)
_JAVA = Grammar(
    language=Language.JAVA,
    load=tree_sitter_java.language,
    scope_separator=".",
    functions=word_set(
        "method_declaration constructor_declaration compact_constructor_declaration static_initializer"
    ),
    lambdas=word_set("lambda_expression"),
    classes={
        "class_declaration": "class",
        "interface_declaration": "interface",
        "enum_declaration": "enum",
        "record_declaration": "record",
        "annotation_type_declaration": "annotation",
    },
    blocks=word_set("block constructor_body"),
    declaration_lists=word_set(
        "program class_body interface_body enum_body enum_body_declarations annotation_type_body"
    ),
    loops=word_set("for_statement enhanced_for_statement while_statement do_statement"),
    switches=word_set("switch_expression"),
    cases=word_set("switch_block_statement_group switch_rule"),
    tries=word_set("try_statement try_with_resources_statement"),
    conditionals=word_set("ternary_expression"),
)
_GRAMMARS = {grammar.language: grammar for grammar in (_C, _CPP, _JAVA)}


def grammar_of(language: Language) -> Grammar:
    return _GRAMMARS[language]
