"""Remove Else After Return."""

from __future__ import annotations

from refactorscore.refactor.action import Example, RefactoringKind
from refactorscore.refactor.flatten.branches import If, check_in_plain_sight, comment_lines
from refactorscore.refactor.flatten.lifting import check_can_lift, stands_in_block
from refactorscore.refactor.flatten.places import Change, Flattening
from refactorscore.refactor.layout.style import indent_at, starts_line
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.semantic.flow.completion import completes
from refactorscore.syntax.languages import Language
from refactorscore.text.snapshot import Edit, Span


def _rewrite(body: AnalysedBody, statement: If) -> Change | None:
    """A chain of `else if` loses every `else` that follows only branches which leave."""
    parsed, indent = body.parsed, indent_at(body.parsed, statement.node.start_byte)
    if not stands_in_block(parsed, statement):
        return None
    link: If | None = statement
    edits, lifted = [], Span(0, 0)
    while link and (branch := link.otherwise) and completes(body, link.then.node) is False:
        check_in_plain_sight(body, link)
        check_can_lift(body, statement, branch, runs_on=statement.node.next_named_sibling is not None)
        following = None if starts_line(parsed, branch.node.start_byte) else If.of(parsed, branch.node)
        if following:
            gaps = Span(link.then.end, link.else_start), Span(branch.start, branch.node.start_byte)
            text = (
                "".join(comment_lines(parsed, gap, indent) for gap in gaps) + parsed.snapshot.newline + indent
            )
            edits.append(Edit(Span(link.then.end, branch.node.start_byte), text))
        else:
            edits.append(Edit(Span(link.then.end, branch.end), link.else_lines(indent)))
            lifted = branch.inside
        link = following
    return Change("Remove the else after a jump", lifted, edits) if edits else None


ELSES: Flattening = Flattening(_rewrite, lambda: REMOVE_ELSE)
REMOVE_ELSE: RefactoringKind = RefactoringKind(
    id="remove-else-after-return",
    lsp_kind="refactor.rewrite.removeElse",
    offer=ELSES.offer,
    search=ELSES.search,
    takes_name=False,
    fixes=("deep-nesting", "complex-method"),
    what="""
        Removes an `else` whose first branch always leaves, by `return`, `throw`, `break`, `continue` or
        `goto`. On a chain of `else if`, it goes on for as long as the branches leave.
    """,
    refuses="""
        Guard Clause would refuse to take the branch's statements out of their braces.
    """,
    example=Example(
        Language.JAVA,
        before="""
            class Shop {
                int fee(int age) {
                    «if (age < 18) {
                        return 0;
                    } else {
                        int rate = rateFor(age);
                        return rate * 5;
                    }»
                }
            }
        """,
        after="""
            class Shop {
                int fee(int age) {
                    if (age < 18) {
                        return 0;
                    }
                    int rate = rateFor(age);
                    return rate * 5;
                }
            }
        """,
    ),
)
