"""Takes the declarations of local variables out of a function."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from tree_sitter import Node

from refactorscore.refactor.layout.edits import list_removals
from refactorscore.refactor.layout.placement import ends_line, with_trailing_comments
from refactorscore.refactor.layout.style import line_start, starts_line
from refactorscore.semantic.names.variables import Variable
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import span_of
from refactorscore.text.snapshot import Edit, Span


def declaration_removals(
    parsed: ParsedFile, variables: Iterable[Variable], keeps_comment: Collection[Variable] = ()
) -> Iterator[Edit]:
    """The comment behind a declaration goes with it, unless that declares one of `keeps_comment`."""
    gone: dict[Node, list[Variable]] = defaultdict(list)
    for variable in sorted(variables, key=lambda each: each.name_node.start_byte):
        gone[variable.declaration].append(variable)
    whole: list[Span] = []
    for declaration, own in gone.items():
        declarators = declaration.children_by_field_name("declarator")
        if len(own) < len(declarators):
            names = [span_of(each.name_node) for each in own]
            leaving = [each for each in declarators if any(map(span_of(each).contains, names))]
            yield from list_removals(declarators, leaving)
        else:
            takes_comment = len(own) == 1 and own[0] not in keeps_comment
            span = _whole_lines(parsed, span_of(declaration), takes_comment)
            whole.append(Span(whole.pop().start, span.end) if whole and whole[-1].end == span.start else span)
    yield from (Edit(_with_spare_blank_line(parsed, span), "") for span in whole)


def _whole_lines(parsed: ParsedFile, declaration: Span, takes_comment: bool) -> Span:
    snapshot, end = parsed.snapshot, with_trailing_comments(parsed, declaration.end)
    if not (takes_comment and ends_line(parsed, end)):
        end = declaration.end
    line = snapshot.line_of(end)
    rest = snapshot.data[end : snapshot.line_span(line).end]
    if rest.strip() or not starts_line(parsed, declaration.start):
        return Span(declaration.start, end + len(rest) - len(rest.lstrip()))
    return Span(line_start(parsed, declaration.start), snapshot.line_starts[line + 1])


def _with_spare_blank_line(parsed: ParsedFile, lines: Span) -> Span:
    snapshot = parsed.snapshot
    following = snapshot.line_of(lines.end)
    above = snapshot.text(snapshot.line_span(snapshot.line_of(lines.start) - 1)).strip()
    is_blank = (
        lines.end == snapshot.line_starts[following]
        and not snapshot.text(snapshot.line_span(following)).strip()
    )
    if is_blank and (not above or above.endswith("{")):
        return Span(lines.start, snapshot.line_starts[following + 1])
    return lines
