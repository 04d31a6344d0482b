"""Extract Constant."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from refactorscore.refactor.action import Action, Example, FileEdits, RefactoringKind, RefusedError
from refactorscore.refactor.extract_constant.place import constant_edit, has_constexpr
from refactorscore.refactor.naming.checks import check_fresh, first_free
from refactorscore.refactor.naming.spelling import Case, words_of
from refactorscore.refactor.naming.suggestions import Words, role_words, subject_words, usable
from refactorscore.refactor.uses.constants import check_stands_alone, may_need_constant
from refactorscore.refactor.uses.occurrences import calls_around, check_spelling_is_free, name_node
from refactorscore.semantic.macros import Macros
from refactorscore.semantic.names.lookup import Lookup
from refactorscore.semantic.names.scopes import scopes_of
from refactorscore.semantic.types.binding import binding_of
from refactorscore.semantic.types.inference import infer_types
from refactorscore.semantic.types.inference_c import CInference
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.expressions import operator_of
from refactorscore.syntax.languages import Language, is_header
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Function, span_of
from refactorscore.text.snapshot import Edit, Span

_NUMBERS = ("number_literal", "integer_literal", "floating_point_literal")
_K_PREFIX = re.compile(rb"\bk[A-Z][a-z]")
_ROLES = {
    "+": "offset",
    "-": "offset",
    "*": "factor",
    "/": "divisor",
    "%": "modulus",
    "&": "mask",
    "|": "bits",
    "^": "bits",
    "<<": "shift",
    ">>": "shift",
    ">>>": "shift",
    **dict.fromkeys(("<", "<=", ">", ">="), "limit"),
}


def extract_constant(parsed: ParsedFile, selection: Span, workspace: Workspace) -> Action | None:
    literal, function = _literal_at(parsed, selection), parsed.outermost_function_at(selection.start)
    if literal is None or function is None or not function.body_span.contains(span_of(literal)):
        return None
    span, language = _with_sign(parsed, literal), parsed.language
    if parsed.repairs_in(span) or (literal.parent or literal).type == "user_defined_literal":
        raise RefusedError("The number is part of a macro or of a longer literal")
    check_spelling_is_free(Macros(parsed, workspace), parsed, literal)
    check_stands_alone(parsed, parsed.text(span))
    types = infer_types(parsed, scopes_of(parsed, function.node), workspace)
    type = types.of(literal)
    if language is Language.CPP and type is None:
        raise RefusedError("The type of the number depends on the platform")
    if language is Language.CPP and not text_of(literal).strip("0xXuUlL"):
        raise RefusedError("A zero may stand for a null pointer, which a constant cannot")
    declare = constant_edit(parsed, function, str(type), parsed.text(span))
    use = (
        _cpp_use(types, literal, span, str(type))
        if isinstance(types, CInference) and language is Language.CPP
        else "{}"
    )

    def check(name: str) -> None:
        check_fresh(name, parsed, workspace)
        _check_unknown_elsewhere(types.lookup, workspace, name, span.start)

    def build(name: str) -> Sequence[FileEdits]:
        check(name)
        return [FileEdits(workspace.path, parsed, (declare(name), Edit(span, use.format(name))))]

    ideas = list(_ideas(types.lookup, function, literal))
    if language is Language.CPP and _K_PREFIX.search(parsed.code):
        candidates = ["k" + name for name in usable(ideas, Case.PASCAL)]
    else:
        candidates = usable(ideas, Case.UPPER)
    default = first_free(candidates, check)
    return Action(
        EXTRACT_CONSTANT, f"Extract {parsed.text(span)} into constant {default}", span, default, build
    )


def _cpp_use(types: CInference, literal: Node, span: Span, type: str) -> str:
    """What replaces the number, with `{}` for the name. A number is a temporary, and a constant is not."""
    if (
        ("double" in type or type == "float")
        and not has_constexpr(types.parsed)
        and may_need_constant(literal)
    ):
        raise RefusedError("The number may have to be a constant expression, which a `const double` is not")
    parent = literal.parent or literal
    operand = parent if parent.type == "unary_expression" and span_of(parent) == span else literal
    if operand.start_byte < span.start or not binding_of(types, operand).needs_temporary:
        return "{}"
    macros = (name for name, _ in calls_around(types.parsed, span.start) if types.lookup.macros(name))
    return "{}" if any(macros) else f"static_cast<{type}>({{}})"


def _literal_at(parsed: ParsedFile, selection: Span) -> Node | None:
    for start in (selection.start, selection.end - 1):
        node = parsed.tree.root_node.named_descendant_for_byte_range(max(start, 0), max(start, 0) + 1)
        if node is not None and node.type.endswith(_NUMBERS) and name_node(parsed, span_of(node)):
            signed = Span(min(node.start_byte, _with_sign(parsed, node).start), node.end_byte)
            if signed.contains(selection):
                return node
    return None


def _with_sign(parsed: ParsedFile, literal: Node) -> Span:
    """A minus belongs to the constant, but for one that may subtract: `(size)-7` also looks like a cast."""
    parent, (start, end) = literal.parent or literal, literal.byte_range
    if parent.type == "unary_expression" and operator_of(parent) == "-" and parent.start_byte == start - 1:
        start -= 1
    is_signed = parsed.code[start] in b"+-"
    before = parsed.code[max(0, start - 80) : start]
    may_subtract = parsed.language.traits.has_pointers and before.rstrip().endswith(b")")
    return Span(start + (is_signed and (may_subtract or before[-1:].isalnum())), end)


def _check_unknown_elsewhere(lookup: Lookup, workspace: Workspace, name: str, offset: int) -> None:
    index = workspace.index
    if lookup.parsed.language.traits.has_preprocessor:
        if lookup.headers.mentions(name):
            raise RefusedError(f"`{name}` is already in use in an included header")
        for path in index.files_mentioning(name):
            if is_header(path) or is_header(workspace.path):
                raise RefusedError(f"`{name}` is already in use in {path.rpartition('/')[2]}")
        return
    for around in filter(None, lookup.classes_around(offset)):
        for _, each in (found for member in lookup.family(around) for found in lookup.lineage(member)[0]):
            if any(field.name == name for field in each.fields):
                raise RefusedError(f"`{each.name}` already has a field `{name}`")


def _ideas(lookup: Lookup, function: Function, literal: Node) -> Iterator[Words]:
    node = literal
    while node.parent is not None and node.parent.type in (
        "parenthesized_expression",
        "unary_expression",
        "cast_expression",
    ):
        node = node.parent
    user, context = node.parent or node, words_of(function.name)[-2:]
    operator = (
        operator_of(user).removesuffix("=") if user.type == "assignment_expression" else operator_of(user)
    )
    other = next((each for each in user.named_children if each != node), None)
    subject, role = subject_words(other), role_words(lookup, node)
    if operator in _ROLES:
        ideas = [[*_telling(subject, context), _ROLES[operator]]]
    elif operator in ("==", "!="):
        ideas = [["expected", *_telling(subject, context)]]
    elif user.type == "argument_list":
        ideas = [[*subject_words(user.parent)[-2:], *(role if len("".join(role)) > 2 else ["value"])]]
    elif role:
        ideas = [["default", *_telling(role, context)]]
    elif user.type in ("array_declarator", "dimensions_expr", "new_declarator"):
        ideas = [[*_telling(subject, context), "size"]]
    elif user.type.startswith(("subscript", "array_access")):
        ideas = [[*_telling(subject, context), "index"]]
    else:
        ideas = [[*context, "result" if user.type == "return_statement" else "value"]]
    yield from ideas
    yield [*context[-1:], *ideas[0]]


def _telling(words: Words, fallback: Words) -> Words:
    """A name of one or two letters says nothing outside its function."""
    return words[-2:] if len("".join(words)) > 2 else fallback


EXTRACT_CONSTANT = RefactoringKind(
    id="extract-constant",
    lsp_kind="refactor.extract.constant",
    offer=extract_constant,
    takes_name=True,
    fixes=("magic-number",),
    what="""
        Gives a number a name. C gets a macro, which has the literal's type and is constant wherever the
        literal was. C++ and Java get a typed constant.
    """,
    refuses="""
        a macro depends on how the number is spelled; or, in C++, its type depends on the platform, or it is
        a zero that may stand for a null pointer; or, in Java, it is too large without its minus.
    """,
    example=Example(
        Language.JAVA,
        name="MAX_RETRIES",
        before="""
            class Client {
                boolean givesUp(int retries) {
                    return retries > «5»;
                }
            }
        """,
        after="""
            class Client {
                private static final int MAX_RETRIES = 5;

                boolean givesUp(int retries) {
                    return retries > MAX_RETRIES;
                }
            }
        """,
    ),
)
