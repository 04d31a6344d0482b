"""Writes the shared function, and the call that takes the place of each copy."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from refactorscore.refactor.action import FileEdits
from refactorscore.refactor.extract_function.call_site import CallSite
from refactorscore.refactor.extract_function.destinations import Destination
from refactorscore.refactor.extract_function.interface import Interface
from refactorscore.refactor.extract_function.layout import FunctionLayout
from refactorscore.refactor.extract_function.new_types import NewTypes
from refactorscore.refactor.extract_function.offer import moved_end
from refactorscore.refactor.extract_function.results import fresh_name
from refactorscore.refactor.extract_function.rewrite import Rewrite
from refactorscore.refactor.layout.declarations import declaration_removals
from refactorscore.refactor.layout.style import indent_at, reindent_text
from refactorscore.refactor.share_duplicates.matching import Copy
from refactorscore.syntax.units import Function
from refactorscore.text.snapshot import Edit, Span


def shared_edits(
    copies: Sequence[Copy], interfaces: Sequence[Interface], destination: Destination, name: str
) -> list[FileEdits]:
    """The comments above a copy stay there, since they often say how it differs."""
    first, model = copies[0], interfaces[0]
    assert model.exits is not None
    parsed, layout = first.body.parsed, FunctionLayout(first.body)
    types = NewTypes(first.body, model, name)
    lines = Rewrite(first.body, model, _replaced(first), layout).lines(types, first.statements, model.exits)
    additions, other_files = destination.add(name, lines, layout)
    edits, callee = list(additions), destination.callee(name)
    taken: dict[Function, set[str]] = defaultdict(set)
    for copy, interface in zip(copies, interfaces, strict=True):
        assert interface.exits is not None
        names = taken[copy.body.function]
        own = _with_own_outs(copy, interface, names)
        call = CallSite(copy.body, own, interface.exits, types, FunctionLayout(copy.body), names)
        text = call.text(callee, copy.statements[0])
        gap = layout.newline + indent_at(parsed, copy.span.start)
        edits += [Edit(_replaced(copy), gap.join((*_own_comments(copy, lines), text))), *call.declarations]
    gone = dict.fromkeys(variable for each in interfaces for variable in each.moved)
    edits += declaration_removals(parsed, gone, keeps_comment=gone.keys() - set(model.moved))
    return [FileEdits(first.body.workspace.path, parsed, tuple(sorted(edits))), *other_files]


def _replaced(copy: Copy) -> Span:
    return Span(copy.span.start, moved_end(copy.body.parsed, copy.statements[-1]))


def _with_own_outs(copy: Copy, interface: Interface, taken: set[str]) -> Interface:
    """Two calls in one function cannot both declare `result`."""
    outs = [
        each if each.variable else each._replace(name=fresh_name(copy.body, "result", taken=taken))
        for each in interface.results.outs
    ]
    return replace(interface, results=replace(interface.results, outs=outs))


def _own_comments(copy: Copy, shared: str) -> Iterator[str]:
    """Those that the shared function lacks."""
    parsed, known = copy.body.parsed, "".join(shared.split())
    for comment in filter(_replaced(copy).contains, copy.body.comments):
        text = parsed.text(comment).rstrip("\r")
        if "".join(text.split()) not in known:
            indents = (indent_at(parsed, at) for at in (comment.start, copy.span.start))
            yield reindent_text(text, parsed.language, *indents)
