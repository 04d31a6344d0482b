"""The types that the new function has to spell."""

from __future__ import annotations

import re

from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.extract_function.aliases import is_repeatable
from refactorscore.semantic.attributes import Decoration, without_cleanup
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.names.variables import Variable, VariableKind
from refactorscore.semantic.types.written import Type, described_type, return_type, spelled_type, written_type
from refactorscore.symbols.index import simple_name
from refactorscore.syntax.languages import Language
from refactorscore.syntax.patterns import word_set
from refactorscore.syntax.repairs import RepairKind
from refactorscore.text.snapshot import Span

_NAME = re.compile(r"(?<![\w.:>])[A-Za-z_]\w*")
_EXPORTED = re.compile(r"(\w+) ?\((.*)\)")
_PARAMETER_LIST = re.compile(r"\)\(.*")
_ATTRIBUTE = re.compile(r"__(?:attribute__|declspec) ?\((?!.*(?:cleanup|vector_size|mode)).*\)")
_CHANGES_TYPE = re.compile(
    r"\b(?:const|volatile|_Atomic|unsigned|signed|long|short|cleanup|vector_size)\b|[*&]"
)
_STANDARD_TEMPLATES = word_set(
    """array atomic basic_string basic_string_view complex deque function initializer_list list lock_guard map
    multimap multiset optional pair queue reference_wrapper reverse_iterator scoped_lock set shared_lock
    shared_ptr span stack tuple uniform_int_distribution uniform_real_distribution unique_lock unordered_map
    unordered_set vector weak_ptr"""
)


def names_in(type: Type) -> list[str]:
    """Those that are looked up where the type is written."""
    return _NAME.findall(_PARAMETER_LIST.sub("", str(type)))


def variable_type(body: AnalysedBody, variable: Variable) -> Type:
    type = body.types.of_variable(variable)
    is_lombok = type is not None and type.is_java and type.base in ("val", "lombok.val", "lombok.var")
    if type is None or type.is_deduced or is_lombok or body.decoration(variable) is Decoration.UNKNOWN:
        raise RefusedError(f"The type of `{variable.name}` is not known")
    if omits_template_arguments(body, type):
        raise RefusedError(f"The template arguments of `{variable.name}` are not written out")
    if body.hazards.is_conditional(variable.name_node.start_byte):
        raise RefusedError(f"`{variable.name}` is declared under an `#if`")
    if "va_list" in body.types.resolved(type).base:
        raise RefusedError(f"The argument list `{variable.name}` cannot be passed on")
    return _without_local_alias(body, without_cleanup(type))


def omits_template_arguments(body: AnalysedBody, type: Type) -> bool:
    """C++17 deduces them for `std::pair both{1, 2}`, but not for a parameter or a result."""
    if body.language is not Language.CPP or "<" in type.base or type.is_arithmetic:
        return False
    if type.base.startswith("std::"):
        return type.base.removeprefix("std::") in _STANDARD_TEMPLATES
    lookup, name = body.types.lookup, simple_name(type.base)
    found = [each for _, each in lookup.types(name) if f"::{each.qualified_name}".endswith(f"::{type.base}")]
    if not any("template" in each.modifiers for each in found):
        return False
    # Inside a class template, its own name stands for the class.
    return not any(
        each and each.symbol in found for each in lookup.classes_around(body.function.body.start_byte)
    )


def _without_local_alias(body: AnalysedBody, type: Type) -> Type:
    """The new function's head cannot see the old function's aliases."""
    for each in body.scopes.variables:
        if each.kind is VariableKind.TYPE and each.name == type.base and is_repeatable(body, each):
            declaration = each.declaration
            if declaration.type == "alias_declaration":
                meaning = described_type(body.parsed, declaration.named_children[-1])
            else:
                meaning = written_type(body.parsed, declaration, each.declarator)
            is_spellable = meaning and not meaning.is_deduced and meaning.base != type.base
            return _without_local_alias(body, type.with_base(meaning)) if meaning and is_spellable else type
    return type


def result_type(body: AnalysedBody) -> Type:
    function = body.function
    type = return_type(body.parsed, function.node)
    if type is not None and (wrapped := _EXPORTED.fullmatch(type.base)):
        type = _unwrapped(body, wrapped[1], wrapped[2]) if not type.layers else None
    head = Span(function.span.start, function.name_span.start)
    if type is None or type.is_deduced or _has_hidden_specifier(body, head):
        raise RefusedError("The function's result type is not known")
    return type


def _unwrapped(body: AnalysedBody, macro: str, argument: str) -> Type | None:
    """`EXPORT(char *)` stands for its argument, with a linkage that a static function cannot have."""
    definitions = [each.body for _, each in body.index.macros(macro)]
    effects = body.macros.effects(macro)
    is_plain = effects is not None and not effects.pastes and not any(map(_CHANGES_TYPE.search, definitions))
    return (
        spelled_type(argument, body.language)
        if is_plain and not any("<" in each for each in definitions)
        else None
    )


def check_visible(body: AnalysedBody, type: Type, offset: int) -> None:
    """Refuses a type that depends on something that only the old function has."""
    names = names_in(type)
    for each in body.scopes.variables:
        if each.name not in names:
            continue
        is_own = body.function.span.touches(each.name_node.start_byte) and each.scope.start <= offset
        sizes = (layer.text for layer in type.layers if layer.kind == "[]")
        is_size = any(each.name in _NAME.findall(size) for size in sizes)
        is_argument = body.language is Language.CPP and each.name in _NAME.findall(
            type.base.partition("<")[2]
        )
        if is_own and ((each.kind is VariableKind.TYPE and each.name in names) or is_size or is_argument):
            raise RefusedError(f"The type `{type}` depends on the local name `{each.name}`")


def _has_hidden_specifier(body: AnalysedBody, declaration: Span) -> bool:
    """Whether a macro that the parser did not see may be part of the declared type."""
    if not body.language.traits.has_preprocessor:
        return False
    parsed = body.parsed
    before = parsed.code[max(declaration.start - 80, 0) : declaration.start]
    blank = len(before) - len(before.rstrip(b" \t"))
    for repair in parsed.repairs_in(Span(declaration.start - blank, declaration.end)):
        if repair.kind is not RepairKind.MACRO:
            return True
        texts, seen = [parsed.text(repair.span).partition("(")[0]], set[str]()
        for text in texts:
            if _CHANGES_TYPE.search(_ATTRIBUTE.sub("", text)):
                return True
            for name in set(_NAME.findall(text)) - seen:
                seen.add(name)
                texts += (macro.body for _, macro in body.index.macros(name))
    return False
