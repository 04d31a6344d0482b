"""Inline Variable."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from refactorscore.refactor.action import Action, Example, FileEdits, RefactoringKind, RefusedError
from refactorscore.refactor.extract_variable.effects import EFFECT_READERS, Effects
from refactorscore.refactor.extract_variable.offer import check_order
from refactorscore.refactor.extract_variable.position import position_of
from refactorscore.refactor.flatten.conditions import check_no_temporaries, may_regroup
from refactorscore.refactor.flatten.lifting import ends_silently
from refactorscore.refactor.layout.placement import ends_line
from refactorscore.refactor.layout.style import indent_at, line_start, reindent_text, starts_line
from refactorscore.refactor.uses.occurrences import name_at, words_in
from refactorscore.semantic.flow.body import AnalysedBody, analysed_body, is_statement_variable, lasts
from refactorscore.semantic.names.scopes import scopes_around
from refactorscore.semantic.names.variables import Variable
from refactorscore.semantic.types.written import return_type
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.expressions import (
    SHORT_CIRCUITS,
    operator_of,
    with_parentheses,
    without_parentheses,
)
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Edit, Span

_NOT_PLAIN_VALUES = (
    *("initializer_list", "array_initializer", "compound_literal_expression", "compound_statement"),
    *("lambda_expression", "method_reference", "switch_expression", "class_body"),
    *("assignment_expression", "comma_expression", "instanceof_expression"),
)
_RUNS_ELSEWHERE = (
    *("lambda_expression", "class_body", "field_declaration_list", "sizeof_expression", "decltype"),
    *("type_descriptor", "array_declarator", "gnu_asm_expression", "switch_label", "resource"),
    *("template_argument_list", "method_reference", "generic_expression", "annotation"),
)
_PRIMARIES = (
    *("identifier", "_literal", "call_expression", "method_invocation", "field_expression", "field_access"),
    *("subscript_expression", "array_access", "object_creation_expression", "this", "true", "false"),
)
_HANDED_ON = ("argument_list", "return_statement")
_NEEDS_NO_PARENTHESES = (
    *_HANDED_ON,
    *("parenthesized_expression", "condition_clause", "init_declarator", "variable_declarator"),
    *("assignment_expression", "subscript_argument_list", "throw_statement"),
)
_READ_BY_VALUE = (
    *("binary_expression", "unary_expression", "subscript_argument_list", "subscript_expression"),
    *("field_expression", "pointer_expression", "assignment_expression", "if_statement", "switch_statement"),
)
_TESTS = ("if_statement", "while_statement", "do_statement", "for_statement", "conditional_expression")


def inline_variable(parsed: ParsedFile, selection: Span, workspace: Workspace) -> Action | None:
    function = parsed.function_at(selection.start)
    if function is None:
        return None
    name = name_at(parsed, selection)
    whole = parsed.tree.root_node.named_descendant_for_byte_range(*selection)
    if name is None and (
        whole is None or not whole.type.endswith("declaration") or span_of(whole) != selection
    ):
        return None
    # Editors ask at every move of the cursor, and most names need no analysis of the function's flow.
    named = scopes_around(parsed, name).variable_of(name) if name else None
    if name and (named is None or named.value is None):
        return None
    body = analysed_body(parsed, function, workspace)
    candidates = [named] if name else body.declared_in(selection)[:1]
    variable = next((each for each in candidates if each in body.bit), None)
    if variable is None or not is_statement_variable(variable) or variable.value is None or not variable.uses:
        return None
    value = without_parentheses(variable.value)
    _check_declaration(body, variable, value)
    _check_type(body, variable, value)
    for use in variable.uses:
        _check_use(body, variable, value, use)
    _check_same_value(body, variable, value)

    def build(_: str) -> Sequence[FileEdits]:
        replaced = (Edit(span_of(use), _text_at(body, value, use)) for use in variable.uses)
        return [FileEdits(workspace.path, parsed, (_removal(parsed, variable.declaration), *replaced))]

    return Action(INLINE_VARIABLE, f"Inline variable {variable.name}", span_of(variable.name_node), "", build)


def _check_declaration(body: AnalysedBody, variable: Variable, value: Node) -> None:
    parsed, declaration, name = body.parsed, variable.declaration, variable.name
    accesses = body.accesses_of[variable]
    if any(each.writes or each.is_addressed for each in accesses):
        raise RefusedError(f"`{name}` may be assigned again, or its address is used")
    if body.function.has_error:
        raise RefusedError("The function has a syntax error")
    if reason := body.hazards.why_immovable(span_of(declaration)):
        raise RefusedError(reason)
    is_in_block = declaration.parent is not None and declaration.parent.type in parsed.grammar.blocks
    if not is_in_block or len(declaration.children_by_field_name("declarator")) > 1:
        raise RefusedError(f"`{name}` is not declared by a statement of its own in a block")
    is_annotated = parsed.nodes(declaration, ("annotation", "marker_annotation"))
    if lasts(variable) or is_annotated or not ends_silently(body, variable):
        raise RefusedError(f"`{name}` is more than a name for a value: it is an object, static or annotated")
    is_doubted = any(variable.scope.overlaps(span) for span, _ in body.scopes.doubts)
    is_hidden = any(map(variable.scope.touches, body.hazards.unknown_jumps))
    if is_doubted or is_hidden or any(each.node is None for each in accesses):
        raise RefusedError(f"A macro, or code that is not understood, may use `{name}`")
    if value.type == "argument_list" or parsed.nodes(value, _NOT_PLAIN_VALUES) or "<>" in parsed.text(value):
        raise RefusedError("The value is not an expression that means the same in another place")
    for word in sorted(words_in(parsed, span_of(value))):
        if (macro := body.macros.effects(word)) and not macro.is_constant:
            raise RefusedError(f"The value uses the macro `{word}`, which may depend on its place")
    if len(variable.uses) > 1 and any(map(span_of(value).overlaps, body.comments)):
        raise RefusedError("A comment in the value would be repeated")
    check_no_temporaries(body, value)


def _check_type(body: AnalysedBody, variable: Variable, value: Node) -> None:
    declared, own = body.types.of_variable(variable), body.types.of(value)
    if declared is None or own is None:
        raise RefusedError("The type of the value cannot be determined")
    declared, own = body.types.resolved(declared), body.types.resolved(own).without_reference()
    if declared.is_volatile or own.is_volatile:
        raise RefusedError("The value is volatile")
    if declared.unqualified() != own.unqualified():
        raise RefusedError(f"The declaration converts `{own}` to `{declared}`")
    if body.language.traits.has_pointers and not body.types.is_scalar(declared):
        raise RefusedError(f"`{variable.name}` is a copy of an object")


def _check_use(body: AnalysedBody, variable: Variable, value: Node, use: Node) -> None:
    parsed, name = body.parsed, variable.name
    if macro := body.macros.enclosing_call(use):
        raise RefusedError(f"`{name}` is passed to the macro `{macro}`")
    around = use.parent
    while around is not None and around != variable.declaration.parent:
        if around.type in _RUNS_ELSEWHERE or use.type != "identifier" or around == variable.declaration:
            raise RefusedError(f"`{name}` is used where an expression would run at another time, or never")
        around = around.parent
    for word in parsed.nodes(value, ("identifier", "type_identifier")):
        meanings = (body.scopes.lookup(parsed.text(word), each.start_byte) for each in (word, use))
        if len(set(meanings)) > 1:
            raise RefusedError(f"`{parsed.text(word)}` means something else where `{name}` is used")
    user = with_parentheses(use).parent or use
    if _is_fixed(body, value) and (user.type not in _HANDED_ON or _is_cpp_zero(body, value)):
        raise RefusedError("The value is a constant, which the compiler would treat differently there")
    is_tested = user.type in _TESTS or operator_of(user) in ("!", *SHORT_CIRCUITS)
    is_suspect = operator_of(value) in ("*", "<<") or value.type == "conditional_expression"
    if body.language.traits.has_pointers and is_tested and is_suspect and value.type != "pointer_expression":
        raise RefusedError("Compilers warn of such a value when it is used as a condition")
    if body.language is Language.CPP and not _is_read_by_value(body, user):
        raise RefusedError(f"A reference may be bound to `{name}`")


def _is_fixed(body: AnalysedBody, value: Node) -> bool:
    """A constant expression, or an address."""
    if value.type == "pointer_expression" and operator_of(value) == "&":
        return True
    kinds = ("identifier", "call_expression", "method_invocation", "object_creation_expression", "this")
    for node in body.parsed.nodes(value, (*kinds, "new_expression", "array_creation_expression")):
        variable = body.scopes.variable_of(node)
        if node.type != "identifier" or (
            variable and not variable.specifiers & {"final", "const", "constexpr"}
        ):
            return False
        if not variable and not body.parsed.text(node)[0].isupper() and body.language is not Language.JAVA:
            return False
    return not EFFECT_READERS[body.language](body).of(value).loads


def _is_cpp_zero(body: AnalysedBody, value: Node) -> bool:
    return body.language is Language.CPP and not body.parsed.text(value).strip("0xXuUlL")


def _is_read_by_value(body: AnalysedBody, user: Node) -> bool:
    if user.type == "return_statement":
        result = return_type(body.parsed, body.function.node)
        return bool(result and not result.is_deduced and not body.types.resolved(result).is_reference)
    if user.type == "init_declarator":
        target = body.declared_in(span_of(user))[:1]
        return bool(target) and ends_silently(body, target[0])
    if user.type == "argument_list" and user.parent is not None:
        callee = body.parsed.text(user.parent.children[0])
        overloads = [each.symbol for each in body.index.functions(callee)]
        for owner in filter(None, body.types.lookup.classes_around(user.start_byte)):
            overloads += (each for each in owner.symbol.methods if each.name == callee)
        return bool(overloads) and not any("&" in text for each in overloads for text in each.parameter_types)
    return user.type in _READ_BY_VALUE


def _check_same_value(body: AnalysedBody, variable: Variable, value: Node) -> None:
    """A value made of locals may go anywhere before they change. Any other may move by one statement."""
    effects = EFFECT_READERS[body.language](body).of(value)
    type = body.types.of(value)
    has_identity = (
        body.language is Language.JAVA and value.type != "identifier" and not (type and type.is_arithmetic)
    )
    if not (effects.loads or effects.stores or effects.throws or effects.written or has_identity):
        _check_inputs_stay(body, variable, effects)
        return
    use, following = variable.uses[0], variable.declaration.next_named_sibling
    try:
        position = position_of(body.parsed, use)
    except RefusedError:
        position = None
    if len(variable.uses) > 1 or position is None or position.statement != following:
        raise RefusedError("The value may change or have effects, and the next statement is not its only use")
    if body.parsed.repairs_in(Span(variable.declaration.end_byte, use.end_byte)):
        raise RefusedError("A macro or a directive stands between the declaration and the use")
    try:
        check_order(body, value, position)
    except RefusedError:
        raise RefusedError("Another operand would run before the value, and the order may matter") from None


def _check_inputs_stay(body: AnalysedBody, variable: Variable, effects: Effects) -> None:
    start, last = variable.declaration.end_byte, variable.uses[-1]
    statement = last
    while statement.parent is not None and not statement.type.endswith(("statement", "declaration")):
        statement = statement.parent
    loops = [each for each in body.flow.loops if each.start >= start and each.start < last.start_byte]
    end = variable.scope.end if body.flow.labels else max([statement.end_byte, *(each.end for each in loops)])
    is_repeated = bool(body.flow.labels) or any(each.touches(last.start_byte) for each in loops)
    for access in body.accesses_in(Span(start, end)):
        assignment = access.node.parent if access.node else None
        # In `x = sum + 1`, the assignment comes after the use.
        comes_after = (
            assignment is not None
            and assignment.type == "assignment_expression"
            and span_of(assignment).contains(span_of(last))
            and not is_repeated
        )
        if access.writes and access.variable in effects.read and not comes_after:
            raise RefusedError(f"`{access.variable.name}` may change before `{variable.name}` is used")


def _text_at(body: AnalysedBody, value: Node, use: Node) -> str:
    parsed, user = body.parsed, use.parent or use
    indents = (indent_at(parsed, each.start_byte) for each in (value, use))
    text = reindent_text(parsed.text(value), parsed.language, *indents)
    is_index = user.child_by_field_name("index") == use
    is_primary = value.type.endswith(_PRIMARIES) and not text.startswith("-") and not may_regroup(body, value)
    return text if is_primary or is_index or user.type in _NEEDS_NO_PARENTHESES else f"({text})"


def _removal(parsed: ParsedFile, declaration: Node) -> Edit:
    """With its line, unless that holds a comment or more code."""
    start, end = span_of(declaration)
    snapshot = parsed.snapshot
    if starts_line(parsed, start) and ends_line(parsed, end):
        return Edit(Span(line_start(parsed, start), snapshot.line_starts[snapshot.line_of(end) + 1]), "")
    rest = snapshot.data[end : snapshot.line_span(snapshot.line_of(end)).end]
    return Edit(Span(start, end + len(rest) - len(rest.lstrip(b" \t"))), "")


INLINE_VARIABLE = RefactoringKind(
    id="inline-variable",
    lsp_kind="refactor.inline.variable",
    offer=inline_variable,
    takes_name=False,
    what="""
        Replaces each use of a local variable with its value, and removes the declaration. It is offered on
        the variable's name. A value that only computes with locals can replace any number of uses. One that
        calls, reads memory or may throw must have a single use, in the next statement.
    """,
    refuses="""
        the variable is assigned again, is a C or C++ object or reference, or converts its value; the value
        might differ or run in another order at a use; a macro, a lambda or `sizeof` uses the variable; or a
        constant would become an operand.
    """,
    example=Example(
        Language.C,
        before="""
            int cost(int width, int margin, int price) {
                int «total» = width + margin;
                return total * price;
            }
        """,
        after="""
            int cost(int width, int margin, int price) {
                return (width + margin) * price;
            }
        """,
    ),
)
