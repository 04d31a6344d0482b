"""The type aliases of the old function that the new one repeats, such as `using Id = typename T::Id;`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.variables import Variable, VariableKind
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span


def is_repeatable(body: AnalysedBody, name: Variable) -> bool:
    """Whether it is an alias whose declaration means the same in another function."""
    declaration, span = name.declaration, span_of(name.declaration)
    if name.kind is not VariableKind.TYPE or declaration.type not in ("alias_declaration", "type_definition"):
        return False
    code = body.parsed.lexed.skeleton[slice(*span)]
    is_alone = len(declaration.children_by_field_name("declarator")) <= 1 and b"{" not in code
    is_unique = sum(each.name == name.name for each in body.scopes.variables) == 1
    return (
        is_alone
        and is_unique
        and name.owner == body.function.node
        and not body.parsed.repairs_in(span)
        and not body.hazards.is_conditional(span.start)
        and not any(map(span.overlaps, body.comments))
        and all(is_repeatable(body, each) for each in _used_in(body, span) if each is not name)
    )


def _used_in(body: AnalysedBody, span: Span) -> Iterator[Variable]:
    """The local names from before the span that it mentions."""
    for each in body.scopes.variables:
        is_earlier = body.function.span.start <= each.name_node.start_byte < span.start
        if is_earlier and any(span.contains(span_of(use)) for use in each.uses):
            yield each


def needed_aliases(body: AnalysedBody, span: Span) -> list[Variable]:
    """In the order of their declarations."""
    if not any(each.kind is VariableKind.TYPE for each in body.scopes.variables):
        return []
    needed = [each for each in _used_in(body, span) if each.kind is VariableKind.TYPE]
    for alias in needed:
        needed += (each for each in _used_in(body, span_of(alias.declaration)) if each not in needed)
    return sorted(needed, key=lambda each: each.name_node.start_byte)


def unused_aliases(body: AnalysedBody, gone: Sequence[Span], leaving: Sequence[Variable]) -> list[Variable]:
    """Those that the old function no longer mentions, once these spans and variables have left it."""
    spans = list(gone)
    for variable in leaving:
        staying = (each for each in body.variables if each.declaration == variable.declaration)
        spans += [span_of(variable.declaration)] if all(each in leaving for each in staying) else []
    unused = []
    for alias in reversed(body.scopes.variables):
        is_outside = not any(each.touches(alias.name_node.start_byte) for each in gone)
        is_unused = alias.uses and all(
            any(each.touches(use.start_byte) for each in spans) for use in alias.uses
        )
        if alias.kind is VariableKind.TYPE and is_outside and is_unused and is_repeatable(body, alias):
            unused.append(alias)
            spans.append(span_of(alias.declaration))
    return unused
