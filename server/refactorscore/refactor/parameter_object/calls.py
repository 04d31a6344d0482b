"""Wraps the grouped arguments of one call. It only inserts text, so calls may lie inside each other."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_variable.effects import EFFECT_READERS
from refactorscore.refactor.parameter_object.group import Member
from refactorscore.refactor.uses.occurrences import place, words_in
from refactorscore.semantic.flow.body import AnalysedBody, analysed_body
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.expressions import arguments_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import span_of

_FITS_ANY_NUMBER = 127


def wrapped_arguments(
    parsed: ParsedFile, workspace: Workspace, call: Node, count: int, group: Sequence[Member], type_name: str
) -> Iterator[tuple[int, str]]:
    """Offsets with the text to insert there. `count` is the number of parameters."""
    where, function = place(parsed, workspace.path, call.start_byte), parsed.function_at(call.start_byte)
    arguments = arguments_of(call)
    if not group[-1].position < len(arguments) <= count or parsed.repairs_in(span_of(call)):
        raise RefusedError(f"The arguments of the call at {where} are not all visible")
    grouped = [arguments[each.position] for each in group]
    if parsed.language is Language.JAVA:
        yield grouped[0].start_byte, f"new {type_name}("
        yield grouped[-1].end_byte, ")"
        return
    if function is None:
        raise RefusedError(f"The call at {where} is outside any function")
    body = analysed_body(parsed, function, workspace)
    _check_arguments(body, arguments, where)
    is_c = parsed.language is Language.C
    yield grouped[0].start_byte, f"(struct {type_name}){{" if is_c else "{"
    for member, argument in zip(group, grouped, strict=True):
        if is_c:
            yield argument.start_byte, f".{member.variable.name} = "
        elif _may_narrow(body, argument, member):
            if not member.type.is_arithmetic:
                raise RefusedError(f"An argument at {where} may need a conversion that braces forbid")
            yield argument.start_byte, f"static_cast<{member.type}>("
            yield argument.end_byte, ")"
    yield grouped[-1].end_byte, "}"


def _check_arguments(body: AnalysedBody, arguments: Sequence[Node], where: str) -> None:
    """The order of arguments is the compiler's choice, and braces would change it."""
    reader = EFFECT_READERS[body.language](body)
    effects = [reader.of(each) for each in arguments]
    if any(one.interferes_with(other) for at, one in enumerate(effects) for other in effects[:at]):
        raise RefusedError(f"The arguments at {where} may depend on the order in which they run")
    for word in (word for each in arguments for word in words_in(body.parsed, span_of(each))):
        if any(each.parameters is None and "," in each.body for _, each in body.index.macros(word)):
            raise RefusedError(f"The macro `{word}` at {where} may stand for several arguments")


def _may_narrow(body: AnalysedBody, argument: Node, member: Member) -> bool:
    text, type = body.parsed.text(argument), body.types.of(argument)
    is_small = text.isdigit() and int(text) <= (1 if member.type.base == "bool" else _FITS_ANY_NUMBER)
    if not member.is_number or is_small:
        return False
    resolved = body.types.resolved
    return type is None or resolved(type).without_reference().unqualified() != resolved(member.type)
