"""Split Branches: Extract Function on every arm of a `switch` or a chain of `else if`."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from refactorscore.refactor.action import Action, Example, RefactoringKind, RefusedError
from refactorscore.refactor.extract_function.arms import Arm, arms_of, chain_start
from refactorscore.refactor.extract_function.offer import body_around
from refactorscore.refactor.extract_function.together import (
    Extraction,
    distinct_names,
    extract_together,
    without_clashes,
)
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Span

_FEWEST_ARMS = 2
_MOST_NAMES_SHOWN = 3


def split_branches(parsed: ParsedFile, selection: Span, workspace: Workspace) -> Action | None:
    choice = _choice_at(parsed, selection)
    arms = [each for each in arms_of(parsed, choice) if _has_several_steps(parsed, each)] if choice else []
    if choice is None or len(arms) < _FEWEST_ARMS:
        return None
    body = body_around(parsed, span_of(choice), workspace)
    if body is None or choice not in body.flow.entry:
        return None
    extractions, reasons = _extractions(body, arms, workspace)
    if len(extractions) < _FEWEST_ARMS:
        raise RefusedError(reasons[0])
    names = distinct_names(extractions, workspace)
    shown = ", ".join(names[:_MOST_NAMES_SHOWN]) + (", …" if len(names) > _MOST_NAMES_SHOWN else "")
    title = f"Split {len(names)} branches into {shown}"
    note = f"{len(reasons)} more cannot move. {reasons[0]}" if reasons else ""
    note = note or next((each.action.note for each in extractions if each.action.note), "")
    return Action(
        SPLIT_BRANCHES, title, span_of(choice), "", lambda _: extract_together(extractions, names), note
    )


def _choice_at(parsed: ParsedFile, selection: Span) -> Node | None:
    """The one that is selected whole, or that has the cursor in a head."""
    node = parsed.tree.root_node.named_descendant_for_byte_range(selection.start, selection.start + 1)
    while node is not None and node.type != "if_statement" and node.type not in parsed.grammar.switches:
        node = node.parent
    head = node.child_by_field_name("condition") if node else None
    if node is None or head is None:
        return None
    choice = chain_start(node)
    is_in_head = Span(node.start_byte, head.end_byte).touches(selection.start)
    is_whole = selection.trimmed(parsed.code) == span_of(choice)
    return choice if is_whole or (is_in_head and selection.start == selection.end) else None


def _has_several_steps(parsed: ParsedFile, arm: Arm) -> bool:
    return len(arm.statements) > 1 or arm.statements[0].type in parsed.grammar.nesting


def _extractions(
    body: AnalysedBody, arms: Sequence[Arm], workspace: Workspace
) -> tuple[list[Extraction], list[str]]:
    """Those that can be made, and the reason for each of the others."""
    accepted, reasons = [], []
    for arm in arms:
        try:
            if not all(each in body.flow.entry for each in arm.statements) or any(
                each.type == "labeled_statement" for each in arm.statements
            ):
                raise RefusedError("It has a label")
            accepted.append(Extraction.of(body, arm.statements, workspace))
        except RefusedError as reason:
            reasons.append(f"At `{arm.head}`: {reason}")
    kept = without_clashes(accepted)
    reasons += ["Two calls would declare the same variable"] * (len(accepted) - len(kept))
    return kept, reasons


SPLIT_BRANCHES = RefactoringKind(
    id="split-branches",
    lsp_kind="refactor.extract.branches",
    offer=split_branches,
    takes_name=False,
    what="""
        Gives each arm of a `switch`, or of an `if` with its `else if` chain, a function of its own, named
        after the arm's label, condition or comment. An arm of one plain statement stays. So does one that
        cannot move, and the title then says why. It is offered on the head of the statement.
    """,
    refuses="""
        Extract Function would be refused on all arms but one.
    """,
    example=Example(
        Language.C,
        before="""
            void draw_shape(enum kind kind, int size) {
                «switch (kind) {
                case SHAPE_SQUARE:
                    move_to(0, 0);
                    box(size, size);
                    break;
                case SHAPE_CIRCLE:
                    move_to(size, size);
                    arc(size, 360);
                    break;
                }»
            }
        """,
        after="""
            static void draw_square(int size) {
                move_to(0, 0);
                box(size, size);
            }

            static void draw_circle(int size) {
                move_to(size, size);
                arc(size, 360);
            }

            void draw_shape(enum kind kind, int size) {
                switch (kind) {
                case SHAPE_SQUARE:
                    draw_square(size);
                    break;
                case SHAPE_CIRCLE:
                    draw_circle(size);
                    break;
                }
            }
        """,
    ),
)
