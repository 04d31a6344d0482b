"""Rename Variable and Rename Parameter."""

from __future__ import annotations

from collections.abc import Sequence

from refactorscore.refactor.action import Action, Example, FileEdits, RefactoringKind, RefusedError
from refactorscore.refactor.layout.style import file_style
from refactorscore.refactor.naming.checks import check_fresh, first_free
from refactorscore.refactor.naming.suggestions import (
    check_hides_nothing,
    other_names,
    type_words,
    value_words,
)
from refactorscore.refactor.rename_local.prototypes import documented_parameter, prototype_parameters
from refactorscore.refactor.uses.occurrences import (
    check_captures_nothing,
    check_no_macro_uses,
    check_spelling_is_free,
    name_at,
    name_node,
    shown_names,
    words_in,
)
from refactorscore.refactor.uses.pasting import check_not_pasted
from refactorscore.semantic.macros import Macros, is_in_force
from refactorscore.semantic.names.lookup import Lookup
from refactorscore.semantic.names.scopes import Scopes, scopes_of
from refactorscore.semantic.names.variables import Variable, VariableKind
from refactorscore.semantic.types.inference import infer_types
from refactorscore.semantic.types.library_calls import JAVA_HARMLESS_ANNOTATIONS, may_inherit_unseen
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.declarators import modifiers_of
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.repairs import RepairKind
from refactorscore.syntax.tokens import spellings
from refactorscore.syntax.units import ClassKind, Function, FunctionKind, span_of
from refactorscore.text.snapshot import Edit, Span


def rename_variable(parsed: ParsedFile, selection: Span, workspace: Workspace) -> Action | None:
    targets = VariableKind.LOCAL, VariableKind.PATTERN, VariableKind.CAPTURE
    return _offer(parsed, selection, workspace, RENAME_VARIABLE, *targets)


def rename_parameter(parsed: ParsedFile, selection: Span, workspace: Workspace) -> Action | None:
    return _offer(parsed, selection, workspace, RENAME_PARAMETER, VariableKind.PARAMETER)


def _offer(
    parsed: ParsedFile, selection: Span, workspace: Workspace, kind: RefactoringKind, *targets: VariableKind
) -> Action | None:
    node, function = name_at(parsed, selection), parsed.outermost_function_at(selection.start)
    if node is None or function is None:
        return None
    scopes = scopes_of(parsed, function.node)
    variable = scopes.variable_of(node)
    if variable is None or variable.kind not in targets:
        return None
    rename = _Rename(parsed, workspace, function, scopes, variable)
    rename.check()
    default = rename.default_name()
    return Action(kind, f"Rename {variable.name} to {default}", span_of(node), default, rename.build)


class _Rename:
    def __init__(
        self, parsed: ParsedFile, workspace: Workspace, function: Function, scopes: Scopes, variable: Variable
    ) -> None:
        self._parsed = parsed
        self._workspace = workspace
        self._function = function
        self._scopes = scopes
        self._variable = variable
        self._reach = Span(variable.name_node.start_byte, variable.scope.end)
        self._macros = Macros(parsed, workspace)
        self._is_java = parsed.language is Language.JAVA

    def check(self) -> None:
        parsed, variable = self._parsed, self._variable
        if "extern" in variable.specifiers:
            raise RefusedError(f"`{variable.name}` is declared outside this function")
        if variable.kind is VariableKind.PARAMETER:
            self._check_parameter()
        spans = spellings(variable.name, parsed.lexed.skeleton, self._function.span)
        nodes = list(shown_names(parsed, self._workspace.path, variable.name, spans))
        for span, reason in self._scopes.doubts:
            if any(span.contains(span_of(node)) for node in nodes) and not self._is_java_class(span):
                raise RefusedError(f"The uses of `{variable.name}` are not certain: {reason}")
        if self._function.has_error:
            raise RefusedError("The function has a syntax error")
        if parsed.language.traits.has_preprocessor:
            self._check_conditionals()
            check_no_macro_uses(self._macros, parsed, variable.name, self._reach)
            for use in (variable.name_node, *variable.uses):
                check_spelling_is_free(self._macros, parsed, use)
        self._check_unseen_uses(variable.name)

    def _is_java_class(self, span: Span) -> bool:
        """Such a doubt is settled by looking at the class's ancestors."""
        return self._is_java and any(each.body_span == span for each in self._parsed.classes)

    def _check_parameter(self) -> None:
        variable = self._variable
        if self._function.kind is FunctionKind.MACRO and variable.owner == self._function.node:
            raise RefusedError(f"`{variable.name}` is an argument of the macro `{self._function.name}`")
        if not self._is_java:
            return
        for modifier in sorted(modifiers_of(variable.declaration) | modifiers_of(variable.owner)):
            if modifier.startswith("@") and modifier not in JAVA_HARMLESS_ANNOTATIONS:
                raise RefusedError(f"The annotation `{modifier}` may depend on the parameter's name")
        owner = self._parsed.class_at(variable.name_node.start_byte)
        in_record = owner and owner.kind is ClassKind.RECORD and variable.owner.type.startswith("constructor")
        if owner and in_record and any(field.name == variable.name for field in owner.fields):
            raise RefusedError("The parameters of a record's constructor are named after its components")

    def _check_conditionals(self) -> None:
        """In another configuration, a name declared under `#if` and used after it means something else."""
        for variable in self._scopes.variables:
            uses = variable.uses[-1:] if variable.name == self._variable.name else ()
            if not all(
                is_in_force(self._parsed, variable.name_node.start_byte, use.start_byte) for use in uses
            ):
                raise RefusedError(f"`{variable.name}` is declared in one branch of an `#if`")

    def _check_unseen_uses(self, name: str) -> None:
        """A macro's body or an inherited field can give `name` a meaning that the function does not show."""
        if self._is_java:
            self._check_inherited(name)
            return
        words = words_in(self._parsed, self._reach)
        for word in sorted(words):
            effects = self._macros.effects(word)
            if effects and effects.pastes:
                check_not_pasted(self._workspace.index, name, words.__contains__)
            if (effects.is_opaque if effects else self._macros.is_unresolved(word)) and self._is_code(word):
                raise RefusedError(f"The macro `{word}` cannot be followed, and may use `{name}`")

    def _is_code(self, macro: str) -> bool:
        """Called, or a statement of its own, and so more than a constant or a type."""
        for span in spellings(macro, self._parsed.lexed.skeleton, self._reach):
            node = name_node(self._parsed, span)
            if node is None:
                if all(each.kind is not RepairKind.CONDITIONAL for each in self._parsed.repairs_in(span)):
                    return True
            elif node.parent and node.parent.type in ("call_expression", "expression_statement"):
                return True
        return False

    def _check_inherited(self, name: str) -> None:
        lookup = Lookup(self._parsed, self._workspace)
        for inner in self._parsed.classes:
            body = inner.body_span
            if self._reach.contains(body) and any(body.contains(span_of(use)) for use in self._variable.uses):
                found = lookup.own_type(inner)
                known, unknown = lookup.lineage(found) if found else ([], list(inner.bases))
                has_field = any(field.name == name for each in known for field in each.symbol.fields)
                if has_field or any(may_inherit_unseen(base, name) for base in unknown):
                    raise RefusedError(f"A local class may inherit a field `{name}`")

    def default_name(self) -> str:
        variable = self._variable
        types = infer_types(self._parsed, self._scopes, self._workspace)
        ideas = [*value_words(variable.value), *type_words(types.declared(variable))]
        candidates = other_names(variable.name, ideas, file_style(self._parsed).variable_case)

        def check(name: str) -> None:
            self._check_name(name)
            check_hides_nothing(types.lookup, name, variable.name_node.start_byte)

        return first_free(candidates, check)

    def _check_name(self, name: str) -> None:
        parsed, variable = self._parsed, self._variable
        if name == variable.name:
            raise RefusedError(f"`{name}` is its name already")
        check_fresh(name, parsed, self._workspace, Span(0, 0))
        check_captures_nothing(self._scopes, self._macros, parsed, name, self._reach)
        self._check_unseen_uses(name)

    def build(self, name: str) -> Sequence[FileEdits]:
        self._check_name(name)
        parsed, variable = self._parsed, self._variable
        changes = {
            self._workspace.path: (parsed, [span_of(each) for each in (variable.name_node, *variable.uses)])
        }
        function = parsed.function_at(variable.name_node.start_byte)
        if function and variable.kind is VariableKind.PARAMETER and function.node == variable.owner:
            changes[self._workspace.path][1].extend(
                documented_parameter(parsed, function.span, variable.name)
            )
            for path, other, spans in prototype_parameters(
                parsed, self._workspace, function, variable.name, name
            ):
                changes.setdefault(path, (other, []))[1].extend(spans)
        return [
            FileEdits(path, file, tuple(Edit(span, name) for span in sorted(set(spans))))
            for path, (file, spans) in changes.items()
        ]


RENAME_VARIABLE = RefactoringKind(
    id="rename-variable",
    lsp_kind="refactor.rewrite.rename.variable",
    offer=rename_variable,
    takes_name=True,
    fixes=("long-identifier",),
    what="""
        Renames a local variable, from its declaration or any use.
    """,
    refuses="""
        a macro or an inactive `#if` branch may use the name, or a local class may inherit
        a field of that name.
    """,
    example=Example(
        Language.C,
        name="sum",
        before="""
            int square_sum(int a, int b) {
                int «t» = a + b;
                return t * t;
            }
        """,
        after="""
            int square_sum(int a, int b) {
                int sum = a + b;
                return sum * sum;
            }
        """,
    ),
)


RENAME_PARAMETER = RefactoringKind(
    id="rename-parameter",
    lsp_kind="refactor.rewrite.rename.parameter",
    offer=rename_parameter,
    takes_name=True,
    fixes=("long-identifier",),
    what="""
        Renames a parameter, in the function's prototypes and documentation too.
    """,
    refuses="""
        Rename Variable would be refused, or an annotation or a record depends on the name.
    """,
    example=Example(
        Language.C,
        name="width",
        before="""
            int area(int w, int h);

            /** @param w in pixels */
            int area(int «w», int h) { return w * h; }
        """,
        after="""
            int area(int width, int h);

            /** @param width in pixels */
            int area(int width, int h) { return width * h; }
        """,
    ),
)
