"""Merge Nested Ifs."""

from __future__ import annotations

from refactorscore.refactor.action import Example, RefactoringKind, RefusedError
from refactorscore.refactor.flatten.branches import If, check_in_plain_sight, comment_lines
from refactorscore.refactor.flatten.conditions import as_conjunct, check_no_temporaries
from refactorscore.refactor.flatten.places import Change, Flattening
from refactorscore.refactor.layout.edits import insertion
from refactorscore.refactor.layout.style import file_style, indent_at, line_start, reindent_text, starts_line
from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Edit, Span

_WIDEST_LINE = 80


def _rewrite(body: AnalysedBody, outer: If) -> Change | None:
    parsed, then = body.parsed, outer.then
    inner = If.of(parsed, then.statements[0]) if len(then.statements) == 1 else None
    if inner is None or outer.otherwise or inner.otherwise:
        return None
    check_in_plain_sight(body, outer)
    check_in_plain_sight(body, inner)
    gaps = Span(then.start, inner.node.start_byte), Span(inner.node.end_byte, then.node.end_byte)
    if any(map(parsed.repairs_in, gaps)):
        raise RefusedError("A macro or a directive stands between the two statements")
    check_no_temporaries(body, outer.condition)
    indent, inner_indent = (indent_at(parsed, each.node.start_byte) for each in (outer, inner))
    above = Span(then.inside.start, inner.node.start_byte)
    edits = [Edit(span_of(outer.condition), _joined(body, outer, inner))]
    if not then.is_braced:
        if parsed.text(above).strip():
            raise RefusedError("A comment stands between the two conditions")
        rest = parsed.text(Span(inner.head.end_byte, inner.node.end_byte))
        moved = reindent_text(rest, parsed.language, inner_indent, indent)
        edits.append(Edit(Span(then.start, inner.node.end_byte), moved))
    else:
        # The outer braces stay, so that no `else` can change its `if`.
        if not starts_line(parsed, inner.node.start_byte):
            inner_indent += file_style(parsed).indent
        comments = ""
        if starts_line(parsed, outer.node.start_byte) and (lines := comment_lines(parsed, above, indent)):
            edits.insert(
                0, insertion(outer.node.start_byte, lines.lstrip() + parsed.snapshot.newline + indent)
            )
        else:
            comments = comment_lines(parsed, above, inner_indent)
        edits.append(Edit(Span(above.start, inner.then.end), comments + inner.then.lines(inner_indent)))
    return Change("Merge the nested ifs", span_of(inner.node), edits)


def _joined(body: AnalysedBody, outer: If, inner: If) -> str:
    parsed = body.parsed
    first, second = as_conjunct(body, outer.condition), as_conjunct(body, inner.condition)
    lead = parsed.text(Span(line_start(parsed, outer.head.start_byte), outer.condition.start_byte))
    joined = f"{first} && {second}"
    if "\n" not in joined and len(f"{lead}{joined}) {{".expandtabs(4)) <= _WIDEST_LINE:
        return joined
    indent = indent_at(parsed, outer.node.start_byte)
    second = reindent_text(second, parsed.language, indent_at(parsed, inner.node.start_byte), indent)
    continued = parsed.snapshot.newline + indent + file_style(parsed).indent * 2
    if body.language is Language.JAVA:
        return f"{first}{continued}&& {second}"
    if "\t" not in continued:
        continued = parsed.snapshot.newline + " " * len(lead)
    return f"{first} &&{continued}{second}"


MERGES: Flattening = Flattening(_rewrite, lambda: MERGE_NESTED_IFS)
MERGE_NESTED_IFS: RefactoringKind = RefactoringKind(
    id="merge-nested-ifs",
    lsp_kind="refactor.rewrite.mergeIfs",
    offer=MERGES.offer,
    search=MERGES.search,
    takes_name=False,
    fixes=("deep-nesting", "complex-method"),
    what="""
        Joins an `if` and the only `if` inside it with `&&`, when neither has an `else`. It is offered on
        the outer one.
    """,
    refuses="""
        either `if` declares a variable or is `constexpr`; a macro or `#if` hides part of them; or a C++
        temporary of the outer condition might live longer.
    """,
    example=Example(
        Language.CPP,
        before="""
            void retry(int tries, bool busy, bool late) {
                «if (tries > 0) {
                    if (busy || late) {
                        wait(tries);
                    }
                }»
            }
        """,
        after="""
            void retry(int tries, bool busy, bool late) {
                if (tries > 0 && (busy || late)) {
                    wait(tries);
                }
            }
        """,
    ),
)
