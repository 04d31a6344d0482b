"""Checks that code means the same at two places, and that one function can be called from both."""

from __future__ import annotations

import re
from collections.abc import Sequence

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_function.destinations import Destination, JavaDestination
from refactorscore.refactor.extract_function.inherited_attributes import (
    inherited_annotations,
    inherited_attributes,
)
from refactorscore.refactor.extract_function.member_destination import MemberDestination
from refactorscore.refactor.share_duplicates.matching import Copy
from refactorscore.semantic.flow.body import AnalysedBody, lasts
from refactorscore.semantic.macros import is_in_force
from refactorscore.syntax.declarators import text_of, type_parameters_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.tokens import is_spelled
from refactorscore.syntax.units import Class
from refactorscore.text.snapshot import Span

_BINDING_MODIFIERS = frozenset(("const", "volatile", "constexpr", "strictfp"))
_USING = re.compile(rb"\busing\s+(?:namespace\b|[\w:]+\s*;)")


def check_surroundings(first: Copy, later: Copy) -> None:
    """The new function is made from the first copy, and stands beside it."""
    if lasting := next(filter(lasts, first.body.declared_in(first.span)), None):
        raise RefusedError(f"Each copy has a static `{lasting.name}` of its own")
    if _scope(first.body) != _scope(later.body):
        raise RefusedError("The copies lie in different classes or namespaces")
    if _manner(first) != _manner(later):
        raise RefusedError("The functions of the copies differ in `const`, attributes or type parameters")
    if first.body.language.traits.has_preprocessor:
        _check_directives(first, later)
    if first.body.language is Language.CPP:
        _check_overloads(first, later)


def _scope(body: AnalysedBody) -> tuple[Class | None, str, int | None]:
    """The class, the qualified name of the scope, and the first part of an unnamed or linkage block."""
    function = body.function
    qualifier = function.qualified_name.removesuffix(function.name)
    holder = function.node.parent
    while holder is not None and holder.type == "template_declaration":
        holder = holder.parent
    is_free = function.owner is None and holder is not None
    return body.parsed.class_at(function.span.start), qualifier, holder.id if holder and is_free else None


def _manner(copy: Copy) -> tuple[object, ...]:
    """What the new function takes over from the old one's head."""
    body, function = copy.body, copy.body.function
    modifiers = function.modifiers & _BINDING_MODIFIERS
    if body.language is Language.JAVA:
        types = " ".join(str(body.types.of_variable(each)) for each in copy.variables)
        written = (types + " " + body.parsed.text(copy.span)).encode()
        is_generic = any(is_spelled(name, written) for name in type_parameters_of(function.node))
        generics = text_of(function.node.child_by_field_name("type_parameters")) if is_generic else ""
        return (
            modifiers,
            generics,
            [
                each
                for each in inherited_annotations(body, body.function.body_span)
                if "SuppressW" not in each
            ],
        )
    holder = function.node.parent
    is_template = holder is not None and holder.type == "template_declaration"
    heading = text_of(holder.child_by_field_name("parameters")) if holder and is_template else None
    return modifiers, heading, inherited_attributes(body), function.owner and not function.signature.scope


def _check_directives(first: Copy, later: Copy) -> None:
    parsed = first.body.parsed
    if not is_in_force(parsed, first.span.start, later.span.start):
        raise RefusedError("An `#if` leaves out the first copy in some builds")
    names = _names_in(first)
    for directive in parsed.directives:
        if first.body.function.span.start <= directive.span.start < later.span.start:
            defined = re.match(r"\w*", parsed.text(directive.argument).strip())
            is_redefined = directive.name in ("define", "undef") and defined and defined[0] in names
            if is_redefined or directive.name in ("include", "pragma"):
                raise RefusedError(f"A `#{directive.name}` between the copies may change their meaning")


def _names_in(copy: Copy) -> set[str]:
    hidden = (each.effects.names for each in copy.body.hazards.hidden if copy.span.touches(each.offset))
    return {each.text.decode(errors="replace") for each in copy.tokens}.union(*hidden)


def _check_overloads(first: Copy, later: Copy) -> None:
    """The later copy may see a declaration that the first does not."""
    body, parsed = first.body, first.body.parsed
    start, end = body.function.span.start, later.body.function.span.end
    if _USING.search(parsed.code, start, end):
        raise RefusedError("A `using` between the copies may change their meaning")
    if body.function is later.body.function:
        return
    outside = bytearray(parsed.code[body.function.span.end : end])
    for function in parsed.functions:
        inside = Span(*(at - body.function.span.end for at in function.body_span))
        if 0 <= inside.start < len(outside):
            outside[slice(*inside)] = b" " * (inside.end - inside.start)
    declared = {each.decode() for each in re.findall(rb"(?<![\w:])(\w+)(?:<[^()]*>)?\s*\(", outside)}
    for name in sorted(declared & _names_in(first)):
        overloads = {each.symbol.parameter_types for each in body.types.lookup.functions(name)}
        if len(overloads) > 1:
            raise RefusedError(f"An overload of `{name}` is declared between the copies")


def joint_destination(destinations: Sequence[Destination]) -> Destination:
    """The first copy's, made callable from all. What compiles in a static method needs no object."""
    first = destinations[0]
    members = [each for each in destinations if isinstance(each, JavaDestination | MemberDestination)]
    if members:
        members[0].is_static = any(each.is_static for each in members)
    if isinstance(first, MemberDestination):
        is_same = all(each.locks == first.locks for each in members if isinstance(each, MemberDestination))
        first.locks = first.locks if is_same else ""
    if isinstance(first, JavaDestination):
        clauses = [each.throws for each in members if isinstance(each, JavaDestination)]
        # Each clause covers what the code throws, so the narrowest one will do.
        for clause in clauses:
            if all(_allows(each, clause) for each in clauses):
                first.throws = clause
                return first
        raise RefusedError("The exceptions that the copies throw are not known")
    return first


def _allows(wide: Sequence[str], narrow: Sequence[str]) -> bool:
    is_open = "Throwable" in wide or (
        "Exception" in wide and all(each.endswith("Exception") for each in narrow)
    )
    return is_open or set(narrow) <= set(wide)
