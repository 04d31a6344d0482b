"""The last check on every edit, whichever refactoring made it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from refactorscore.syntax.parse import ParsedFile, ParseLimitError, parse
from refactorscore.text.snapshot import Edit, Span


def edit_problem(before: ParsedFile, edits: Sequence[Edit], merges_copies: bool = False) -> str | None:
    """Why the edits must not be made: they add a syntax error, or lose a comment.

    Where copies of code are merged, it is enough that one of several equal comments stays.
    """
    try:
        result = parse(before.snapshot.apply(edits), before.language, before)
    except ParseLimitError as error:
        return f"The result cannot be checked: {error}"
    if _syntax_errors(result) > _syntax_errors(before):
        return "The result would not parse"
    # An edit within a comment, as to `@param name`, means to change it.
    kept = [
        comment
        for comment in before.lexed.comments
        if not any(comment.start < span.start and span.end <= comment.end for span, _ in edits)
    ]
    old, new = _texts(before, kept), _texts(result, result.lexed.comments)
    if old.keys() - new.keys() if merges_copies else old - new:
        return "A comment would be lost"
    return None


def _syntax_errors(parsed: ParsedFile) -> int:
    count = len(parsed.unparsed)
    pending = [parsed.tree.root_node]
    while pending:
        node = pending.pop()
        count += node.is_error or node.is_missing
        pending += (child for child in node.children if child.has_error)
    return count


def _texts(parsed: ParsedFile, comments: Sequence[Span]) -> Counter[bytes]:
    """Without white space, since moved comments are indented anew."""
    data = parsed.snapshot.data
    return Counter(b"".join(data[start:end].split()) for start, end in comments)
