"""Decompose Conditional: Extract Function on the whole condition around the cursor."""

from __future__ import annotations

from refactorscore.refactor.action import Action, Example, RefactoringKind
from refactorscore.refactor.extract_function import expressions
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION, body_around, extract_expression
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.expressions import SHORT_CIRCUITS, operator_of, without_parentheses
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span


def decompose_conditional(parsed: ParsedFile, selection: Span, workspace: Workspace) -> Action | None:
    node = parsed.tree.root_node.named_descendant_for_byte_range(*selection)
    while node is not None and not node.type.endswith("_statement") and not expressions.is_condition(node):
        node = node.parent
    if node is None or node.type.endswith("_statement"):
        return None
    condition = inner = without_parentheses(node)
    while operator_of(inner) == "!":
        inner = without_parentheses(inner.named_children[0])
    is_selected = selection.start == selection.end or selection.contains(span_of(condition))
    if operator_of(inner) not in SHORT_CIRCUITS or not is_selected:
        return None
    body = body_around(parsed, span_of(condition), workspace)
    return extract_expression(body, condition, DECOMPOSE_CONDITIONAL, workspace) if body else None


DECOMPOSE_CONDITIONAL = RefactoringKind(
    id="decompose-conditional",
    lsp_kind="refactor.extract.conditional",
    offer=decompose_conditional,
    takes_name=True,
    fixes=("complex-conditional",),
    replaces=EXTRACT_FUNCTION,
    what="""
        Moves a condition with `&&` or `||` into a function, whose name says what it tests.
    """,
    refuses="""
        Extract Function would be refused on the condition.
    """,
    example=Example(
        Language.JAVA,
        name="isExempt",
        before="""
            class Shop {
                int fee(int age, boolean member) {
                    if («age < 18 || age > 65 || member») {
                        return 0;
                    }
                    return 5;
                }
            }
        """,
        after="""
            class Shop {
                int fee(int age, boolean member) {
                    if (isExempt(age, member)) {
                        return 0;
                    }
                    return 5;
                }

                private boolean isExempt(int age, boolean member) {
                    return age < 18 || age > 65 || member;
                }
            }
        """,
    ),
)
