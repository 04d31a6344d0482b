"""Lets the new function start its result itself, so that it is not handed a 0 or an empty container."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from refactorscore.refactor.extract_function.exits import Ending
from refactorscore.refactor.extract_function.inference import statement_interface
from refactorscore.refactor.extract_function.interface import (
    Declared,
    Interface,
)
from refactorscore.refactor.extract_function.layout import start_with_comments
from refactorscore.refactor.extract_function.movable_declarations import only_provides
from refactorscore.refactor.extract_function.results import Results
from refactorscore.refactor.extract_function.spelled_types import variable_type
from refactorscore.refactor.extract_function.tidying import mixes_declarations
from refactorscore.semantic.flow.accesses_c import is_plain_value
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.variables import Variable
from refactorscore.syntax.languages import Language
from refactorscore.text.snapshot import Span


def single_interface(body: AnalysedBody, statements: Sequence[Node], may_deduce: bool = False) -> Interface:
    """For a function with one caller. Raises RefusedError."""
    interface = statement_interface(body, statements, may_deduce=may_deduce)
    exits, results = interface.exits, interface.results
    if exits is None or exits.ending is not Ending.CONTINUES or exits.jumps or results.members:
        return interface
    variable = results.variable or _filled_container(body, interface)
    if variable is None or not _is_as_declared(body, variable, interface.span):
        return interface
    takes_declaration = _can_declare_at_call(body, variable, statements[0])
    is_passed = any(each.variable is variable for each in interface.parameters)
    if results.variable and is_passed and variable.value:
        interface.initialised.append(variable)
    elif not takes_declaration or (results.variable and is_passed):
        return interface
    if is_passed:
        type = variable_type(body, variable)
        interface.results = Results(type, variable, outs=results.outs)
        last = (
            interface.parameters[interface.error_position] if interface.error_position is not None else None
        )
        interface.parameters = [each for each in interface.parameters if each.variable is not variable]
        interface.error_position = interface.parameters.index(last) if last else None
        interface.locals.append(Declared(variable, type))
    if takes_declaration:
        interface.moved.append(variable)
    return interface


def _filled_container(body: AnalysedBody, interface: Interface) -> Variable | None:
    """The one local string or container that the code may change, if nothing can tell where it lives."""
    exits = interface.exits
    changed = [
        each.variable
        for each in interface.parameters
        if each.type.is_reference
        and is_plain_value(each.type.without_reference())
        and not each.type.without_reference().is_const
        and each.variable.name_node.start_byte > body.function.body_span.start
    ]
    if len(changed) != 1 or interface.results.outs or exits is None:
        return None
    variable, bit = changed[0], body.bit[changed[0]]
    type = body.c.type_of(variable)
    is_empty = variable.value is None and type is not None and is_plain_value(type)
    return variable if is_empty and bit & exits.live and not bit & exits.live_in_handlers else None


def _is_as_declared(body: AnalysedBody, variable: Variable, span: Span) -> bool:
    """Whether the code always finds the variable as its declaration left it."""
    accesses = [each for each in body.accesses_of[variable] if each.offset < span.end]
    return (
        variable.name_node.start_byte < span.start
        and not variable.specifiers
        and only_provides(body, variable)
        and not any(each.escapes or (each.writes and each.offset < span.start) for each in accesses)
        and not _is_jumped_into(body, variable, span)
    )


def _is_jumped_into(body: AnalysedBody, variable: Variable, span: Span) -> bool:
    """Whether control may reach the code without passing the declaration just before."""
    declared = variable.name_node.start_byte
    return (
        any(declared < to <= span.start and not declared < at < to for at, to in body.flow.landings)
        or any(declared < each.offset <= span.start for each in body.flow.labels.values())
        or body.is_looped(variable, span)
        or any(declared < each.offset < span.start for each in body.hazards.obstacles)
    )


def _can_declare_at_call(body: AnalysedBody, variable: Variable, first: Node) -> bool:
    block, start = first.parent, first.start_byte
    if block is None or block != variable.declaration.parent or block.type not in body.parsed.grammar.blocks:
        return False
    previous = first.prev_named_sibling
    is_among_declarations = previous is not None and previous.type == "declaration"
    declared = variable.declaration.start_byte
    leaves_comment = (
        previous != variable.declaration and start_with_comments(body.parsed, declared) < declared
    )
    return (
        body.accesses_of[variable][0].offset >= start
        and not leaves_comment
        and (mixes_declarations(body) or is_among_declarations)
        and not any(at < start < to for at, to in body.flow.landings)
        and not any(
            each.whole.overlaps(Span(variable.scope.start, start + 1)) for each in body.hazards.branches
        )
        and not (
            body.language is Language.JAVA
            and variable.declarator
            and variable.declarator.child_by_field_name("dimensions")
        )
    )
