"""The annotation that tells Clang's thread safety analysis which mutexes a new C++ method is called with."""

from __future__ import annotations

import re
from collections.abc import Iterable

from refactorscore.semantic.flow.body import AnalysedBody
from refactorscore.syntax.declarators import text_of
from refactorscore.syntax.parse import ParsedFile
from refactorscore.syntax.units import Class, span_of
from refactorscore.text.snapshot import Span

_REQUIRED = re.compile(rb"\b(\w*(?:EXCLUSIVE_LOCKS_REQUIRED|REQUIRES))\s*\(([^()]*)\)")
_GUARDED = re.compile(rb"\w*GUARDED_BY\s*\(\s*(\w+)\s*\)")
_SCOPED_LOCK = re.compile(
    r"[\w:]*(?:(?<!Reader)MutexLock|lock_guard|scoped_lock)(?:<.*>)? \w+ ?[({]&?(\w+)[)}];"
)
_OPERATION = re.compile(r"(\w+)(?:\.|->)(Lock|lock|AssertHeld|Unlock|unlock)")


def lock_annotation(body: AnalysedBody, span: Span, file: ParsedFile, owner: Class) -> str:
    """With a space before it. Empty unless the class annotates its members, and a mutex is held at `span`."""
    code = file.lexed.skeleton[slice(*owner.span)]
    guards = {each.decode() for each in _GUARDED.findall(code)}
    if not guards:
        return ""
    known = (
        each
        for each in ("ABSL_EXCLUSIVE_LOCKS_REQUIRED", "EXCLUSIVE_LOCKS_REQUIRED")
        if body.macros.definitions(each)
    )
    used = _REQUIRED.search(code)
    macro = used[1].decode() if used else next(known, "")
    held = sorted(guards & _held(body, span.start, _required(body, file, owner)))
    return f" {macro}({', '.join(held)})" if macro and held else ""


def _required(body: AnalysedBody, file: ParsedFile, owner: Class) -> set[str]:
    """The mutexes that the old method's own declaration asks for."""
    function, names = body.function, set[str]()
    for method in owner.methods:
        if method.name == function.name and len(method.parameters) == len(function.parameters):
            end = method.function.body_span.start if method.function else method.span.end
            for _, listed in _REQUIRED.findall(file.lexed.skeleton, method.span.start, end):
                names.update(each.strip() for each in listed.decode().split(","))
    return names


def _held(body: AnalysedBody, offset: int, on_entry: Iterable[str]) -> set[str]:
    """The analysis itself demands that an inner block leaves each mutex as it found it."""
    held = set(on_entry)
    around = [run for run in body.flow.runs if run[0].start_byte <= offset < run[-1].end_byte]
    for statement in sorted((each for run in around for each in run if each.end_byte <= offset), key=span_of):
        text = text_of(statement) if statement.type in ("declaration", "expression_statement") else ""
        if scoped := _SCOPED_LOCK.fullmatch(text):
            held.add(scoped[1])
        elif operation := _OPERATION.match(text):
            (held.discard if operation[2].lower() == "unlock" else held.add)(operation[1])
    return held
