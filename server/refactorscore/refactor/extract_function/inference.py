"""Works out what the new function takes, declares and returns."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_function.aliases import needed_aliases
from refactorscore.refactor.extract_function.array_sizes import size_places
from refactorscore.refactor.extract_function.constant_evaluation import check_constant_evaluation
from refactorscore.refactor.extract_function.deduced_types import (
    NeedsTemplateError,
    deduced_type,
    is_unspellable,
)
from refactorscore.refactor.extract_function.exits import Ending, Exits, find_exits
from refactorscore.refactor.extract_function.final_return import with_final_return
from refactorscore.refactor.extract_function.interface import Constant, Declared, Demands, Interface
from refactorscore.refactor.extract_function.lifetimes import (
    check_constant,
    check_lifetimes,
    check_local_names,
    check_twins,
    may_be_array,
)
from refactorscore.refactor.extract_function.movable_declarations import is_removable
from refactorscore.refactor.extract_function.passing import must_be_shared, parameter_for
from refactorscore.refactor.extract_function.results import (
    Results,
    c_results,
    fresh_name,
    java_results,
    passed_through,
)
from refactorscore.refactor.extract_function.signature_checks import check_declarations, check_no_dead_copy
from refactorscore.refactor.extract_function.spelled_types import (
    variable_type,
)
from refactorscore.refactor.naming.spelling import words_of
from refactorscore.semantic.attributes import Decoration
from refactorscore.semantic.flow.accesses import VariableAccess
from refactorscore.semantic.flow.accesses_c import is_plain_value
from refactorscore.semantic.flow.body import AnalysedBody, is_statement_variable, lasts
from refactorscore.semantic.flow.graph import Step
from refactorscore.semantic.flow.hidden_returns import hidden_values
from refactorscore.semantic.names.variables import Variable, VariableKind
from refactorscore.semantic.types.written import Type
from refactorscore.syntax.languages import Language
from refactorscore.syntax.tokens import is_spelled
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

_ERROR_NAME = re.compile(r"_?(?:err(?:or|p|msg)?|cause)")
_NO_DEMANDS = Demands()


def expression_interface(body: AnalysedBody, expression: Node, type: Type) -> Interface:
    span = span_of(expression)
    if reason := body.hazards.why_immovable(span):
        raise RefusedError(reason)
    check_local_names(body, span)
    for variable in body.declared_in(span):
        if body.is_used_after(variable, span.end):
            raise RefusedError(f"`{variable.name}` is declared in the expression and used after it")
    interface = Interface(span, Results(type))
    step = body.sites.step_at(span.start)
    for variable, accesses in _outer_accesses(body, span).items():
        is_written = any(each.writes for each in accesses)
        if not body.language.traits.has_pointers and is_written:
            raise RefusedError(f"The expression assigns to `{variable.name}`")
        is_blank = step is not None and bool(step.unassigned & body.bit[variable])
        is_shared = body.language.traits.has_pointers and (
            is_written or is_blank or must_be_shared(body, variable, span)
        )
        if is_unspellable(body, variable):
            _add_deduced(body, interface, variable, accesses)
        else:
            interface.parameters.append(parameter_for(body, variable, accesses, is_shared))
    _finish(body, interface)
    return interface


def statement_interface(
    body: AnalysedBody, statements: Sequence[Node], demands: Demands | None = None, may_deduce: bool = False
) -> Interface:
    """`demands` is None for a function that will have only this caller."""
    span = Span(statements[0].start_byte, statements[-1].end_byte)
    if reason := body.hazards.why_immovable(span, allows_returns=True):
        raise RefusedError(reason)
    exits = _exits(body, statements, span)
    if demands is None:
        exits, demands = with_final_return(body, statements, exits), _NO_DEMANDS
    check_local_names(body, span)
    check_twins(body, span)
    if exits.ending is not Ending.RETURNS:
        check_lifetimes(body, span)
    outer = _outer_accesses(body, span)
    declared, redeclared = _declared_for_later(body, span, exits, statements[-1], demands)
    ignored = frozenset(
        each
        for each in demands.returned
        if not (body.bit[each] & exits.live if each in outer else body.is_used_after(each, span.end))
    )
    returned = sum(body.bit[each] for each in demands.returned)
    exits = replace(exits, live=exits.live | returned, live_on_completion=exits.live_on_completion | returned)
    outputs = [each for each in outer if _is_output(body, each, outer[each], exits, statements)]
    results = _results(
        body, statements, exits, declared, [each for each in outputs if each not in demands.shared]
    )
    interface = Interface(span, results, exits, redeclared=redeclared, ignored=ignored)
    entry = body.flow.entry[statements[0]]
    blank = _blank_on_entry(entry, span)
    for variable, accesses in outer.items():
        bit = body.bit[variable]
        is_needed = bool(bit & exits.exposed) or (variable in outputs and bool(bit & exits.untouched))
        is_demanded = variable in demands.passed or variable in demands.shared
        is_needed |= is_demanded
        is_blank = is_needed and bool(bit & blank)
        if is_unspellable(body, variable):
            _add_deduced(body, interface, variable, accesses)
        elif variable not in outputs and not is_demanded and _can_move(body, variable, span, is_needed):
            interface.locals.append(Declared(variable, variable_type(body, variable)))
            interface.moved.append(variable)
        elif not body.language.traits.has_pointers and is_blank:
            raise RefusedError(f"`{variable.name}` may have no value yet")
        elif body.language.traits.has_pointers and (
            is_blank
            or variable in demands.shared
            or must_be_shared(body, variable, span)
            or (variable in outputs and variable is not interface.result)
        ):
            interface.parameters.append(parameter_for(body, variable, accesses, is_shared=True))
        elif (
            is_needed
            or not any(each.writes for each in accesses)
            or (any(each.reads for each in accesses) and _is_last_use(body, variable, span, entry))
        ):
            interface.parameters.append(parameter_for(body, variable, accesses, is_shared=False))
        else:
            interface.locals.append(Declared(variable, variable_type(body, variable).unqualified()))
    is_handed_on = any(each.hidden for each in exits.ways)
    is_plain_tail = exits.ending is Ending.RETURNS or (
        interface.result_type.is_void and not exits.caller_jump
    )
    if not is_plain_tail and not is_handed_on and any(map(span.touches, body.hazards.hidden_returns)):
        raise RefusedError("A macro hides a jump")
    _finish(body, interface)
    check_no_dead_copy(body, interface)
    if interface.deduced and not may_deduce:
        unknown = next(each for each in outer if is_unspellable(body, each))
        raise NeedsTemplateError(f"The type of `{unknown.name}` is not known")
    return interface


def _add_deduced(
    body: AnalysedBody, interface: Interface, variable: Variable, accesses: Sequence[VariableAccess]
) -> None:
    check_constant(body, variable, Span(accesses[0].offset, accesses[-1].offset))
    type = deduced_type(body, variable, accesses, interface.span)
    if type.base in interface.deduced:
        raise RefusedError(f"The type of `{variable.name}` is not known")
    interface.deduced.append(type.base)
    interface.parameters.append(Declared(variable, type))


def _exits(body: AnalysedBody, statements: Sequence[Node], span: Span) -> Exits:
    obstacle = body.hazards.first_obstacle(span)
    hidden = hidden_values(body, span) if obstacle else None
    exits = find_exits(body, statements, span, hidden or ())
    if obstacle and exits.ending is not Ending.RETURNS and not (hidden and passed_through(body, exits)):
        raise RefusedError(obstacle.reason)
    return exits


def _blank_on_entry(entry: Step, span: Span) -> int:
    """The variables that may have no value, less those that the code computes with before it branches."""
    blank, step, seen = entry.unassigned, entry, set[Step]()
    changed = 0
    while span.start <= step.offset < span.end and step not in seen:
        seen.add(step)
        changed |= step.reads & ~step.needs | step.assigns
        blank &= ~(step.needs & ~changed)
        step = step.next[0] if len(step.next) == 1 else step
    return blank


def _is_last_use(body: AnalysedBody, variable: Variable, span: Span, entry: Step) -> bool:
    """A variable that nothing else reads would be left unused, unless it is passed on."""
    is_read = any(each.reads and not span.touches(each.offset) for each in body.accesses_of[variable])
    is_output = bool(body.bit[variable] & entry.unassigned) or body.is_used_after(variable, span.end)
    return not is_read and not is_output and body.language.traits.has_pointers


def _outer_accesses(body: AnalysedBody, span: Span) -> dict[Variable, list[VariableAccess]]:
    """In the order of the variables' declarations."""
    found = defaultdict(list)
    for access in body.accesses_in(span):
        if access.variable.name_node.start_byte < span.start:
            found[access.variable].append(access)
    return {variable: found[variable] for variable in sorted(found, key=body.bit.__getitem__)}


def _declared_for_later(
    body: AnalysedBody, span: Span, exits: Exits, last: Node, demands: Demands
) -> tuple[list[Variable], list[Declared]]:
    """The variables whose value the caller needs, and those that it only has to declare again."""
    needed, redeclared = [], []
    signalled = {jump for way in exits.ways for jump in way.jumps}
    after = body.flow.after[last]
    for variable in body.declared_in(span):
        if not body.is_used_after(variable, span.end) and variable not in demands.returned:
            continue
        name, bit = variable.name, body.bit[variable]
        may_leave_early = len(signalled) < len(exits.jumps) or any(bit & each.live for each in exits.ways)
        if (
            not is_statement_variable(variable)
            or lasts(variable)
            or may_leave_early
            or not _is_copyable(body, variable)
        ):
            raise RefusedError(f"`{name}` is declared in the code and used after it")
        if _is_jumped_over(body, variable, span):
            raise RefusedError(f"The declaration of `{name}` cannot stand where the call does")
        check_constant(body, variable, Span(span.end, body.function.span.end))
        inside = [each for each in body.accesses_of[variable] if each.offset < span.end]
        if any(each.escapes for each in inside):
            raise RefusedError(f"A pointer to `{name}` may be used after its new end of life")
        if bit & after.live & after.unassigned:
            raise RefusedError(f"`{name}` may have no value yet at the end of the code")
        is_read_later = any(each.reads for each in body.accesses_of[variable][len(inside) :])
        if bit & after.live or variable in demands.returned:
            needed.append(variable)
        elif any(each.reads for each in inside) and (is_read_later or not body.language.traits.has_pointers):
            redeclared.append(Declared(variable, variable_type(body, variable)))
        else:
            raise RefusedError(f"`{name}` is declared in the code, and would be left unread on one side")
    return needed, redeclared


def _is_copyable(body: AnalysedBody, variable: Variable) -> bool:
    if body.decoration(variable) >= Decoration.PINNING:
        return False
    if not body.language.traits.has_pointers:
        return True
    type = body.c.type_of(variable)
    if type is None or may_be_array(body, variable) or type.is_array or type.is_reference or type.is_volatile:
        return False
    if "atomic" in str(type).lower():
        return False
    return body.language is Language.C or bool(body.c.is_scalar(variable)) or is_plain_value(type)


def _is_jumped_over(body: AnalysedBody, variable: Variable, span: Span) -> bool:
    """C has no declaration straight after a label, and C++ no jump past an initialiser."""
    if not body.language.traits.has_goto:
        return False
    follows_label = body.parsed.code[body.function.span.start : span.start].rstrip().endswith(b":")
    return follows_label or any(at < span.start < to < variable.scope.end for at, to in body.flow.landings)


def _is_output(
    body: AnalysedBody,
    variable: Variable,
    accesses: Sequence[VariableAccess],
    exits: Exits,
    statements: Sequence[Node],
) -> bool:
    writes = [each for each in accesses if each.writes]
    bit = body.bit[variable]
    if writes and body.language is Language.JAVA and body.decoration(variable) >= Decoration.PINNING:
        raise RefusedError(f"The code changes `{variable.name}`, which an annotation may act on")
    if may_be_array(body, variable) and variable.kind is VariableKind.PARAMETER:
        # Its address has another type if it is an array, and then the elements are shared anyway.
        writes = [each for each in writes if each.is_addressed or each.node is None]
    if writes and bit & exits.live_in_handlers and body.language is Language.JAVA:
        last = statements[-1]
        # Nothing can be thrown between an assignment that comes last and the return.
        if (
            len(writes) > 1
            or last.type != "expression_statement"
            or writes[0].offset != last.start_byte
            or exits.jumps
        ):
            raise RefusedError(f"A `catch` or `finally` reads `{variable.name}`, which the code changes")
    return bool(writes) and bool(bit & (exits.live | exits.live_in_handlers))


def _results(
    body: AnalysedBody,
    statements: Sequence[Node],
    exits: Exits,
    declared: Sequence[Variable],
    outputs: Sequence[Variable],
) -> Results:
    span = Span(statements[0].start_byte, statements[-1].end_byte)
    if not body.language.traits.has_pointers:
        return java_results(body, span, exits, [*outputs, *declared])
    entry = body.flow.entry[statements[0]]
    # A variable that may keep its lack of a value cannot be copied in and out.
    blank = (exits.exposed | exits.untouched) & _blank_on_entry(entry, span)
    returnable = [
        each
        for each in outputs
        if not must_be_shared(body, each, span)
        and not may_be_array(body, each)
        and not body.bit[each] & (exits.live_in_handlers | blank)
    ]
    return c_results(body, span, exits, declared, returnable)


def _can_move(body: AnalysedBody, variable: Variable, span: Span, is_needed: bool) -> bool:
    """Whether the declaration can go along, because nothing else uses the variable."""
    accesses = body.accesses_of[variable]
    return (
        span.start <= accesses[0].offset
        and accesses[-1].offset < span.end
        and is_removable(body, variable)
        and not (is_needed and body.is_repeated(variable, span))
    )


def _finish(body: AnalysedBody, interface: Interface) -> None:
    check_constant_evaluation(body, interface.span)
    _add_sizes(body, interface)
    interface.aliases = needed_aliases(body, interface.span)
    for at, (variable, type, _) in enumerate(interface.parameters):
        is_last = any(
            each.name_span.start == variable.name_node.start_byte for each in body.function.parameters[-1:]
        )
        if is_last and type.is_pointer and _ERROR_NAME.fullmatch(variable.name):
            interface.error_position = at
    check_declarations(body, interface)


def _add_sizes(body: AnalysedBody, interface: Interface) -> None:
    for variable, _, _ in interface.parameters if body.language is Language.C else ():
        type = body.types.of_variable(variable)
        accesses = [each for each in body.accesses_of[variable] if interface.span.touches(each.offset)]
        if type and type.is_array and (places := size_places(body, accesses)):
            if not body.macros.is_declared("size_t") and not is_spelled("size_t", body.parsed.code):
                raise RefusedError(f"The code needs the size of the array `{variable.name}`")
            name = fresh_name(body, *words_of(variable.name), "size")
            interface.constants.append(Constant(name, Type("size_t"), tuple(places)))
