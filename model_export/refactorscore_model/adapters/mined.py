"""Records of all three kinds from the extractions in mined commits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from refactorscore.llm.advice import Refactoring
from refactorscore.llm.subject import LARGEST_SUBJECT, Subject
from refactorscore.project.workspace.disk import DiskWorkspace
from refactorscore.refactor.action import Action, RefusedError
from refactorscore.refactor.catalog import plan
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from refactorscore.symbols.index import WorkspaceIndex
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParseLimitError, parse
from refactorscore.syntax.statements import snap_to_statements
from refactorscore.text.snapshot import Snapshot, Span
from refactorscore_model.adapters.labelling import detection_record, refactoring_record
from refactorscore_model.adapters.records import Record
from refactorscore_model.dataset import Example, Shard

_LARGEST_FILE = 80_000
_ONE_FULL_RECORD_IN = 5


def mined_records(shards: Sequence[Shard], most: int) -> list[Record]:
    """Of one project."""
    header = shards[0].header
    origin = {"source": "commits", "project": header.project, "split": header.split}
    # One function is often extracted from several places.
    by_name = {
        example.extractions[0].name: example
        for shard in shards
        for example in shard.examples()
        if example.extractions and len(example.text) <= _LARGEST_FILE
    }
    records: list[Record] = []
    for number, example in enumerate(sorted(by_name.values(), key=lambda each: each.commit)[:most]):
        with suppress(ParseLimitError, RefusedError):
            for record in _records(example, number % _ONE_FULL_RECORD_IN == 0, origin):
                records.append(record)
    return records


def _records(example: Example, in_full: bool, origin: dict[str, Any]) -> Iterator[Record]:
    parsed, (extraction, *_) = (
        parse(Snapshot.of(example.text), Language(example.language)),
        example.extractions,
    )
    first, last = (parsed.snapshot.line_span(extraction.lines[place]) for place in (0, -1))
    lines = Span(first.start, last.end).trimmed(parsed.snapshot.data)
    function = parsed.function_at(lines.start)
    if function is None or not function.name:
        return
    action = None
    if in_full or origin["split"] != "train":
        statements = snap_to_statements(parsed, lines)
        workspace = DiskWorkspace(WorkspaceIndex()).around(example.path, parsed)
        offer = plan(
            parsed, EXTRACT_FUNCTION, Span(min(lines.start, statements.start), statements.end), workspace
        )
        action = offer if isinstance(offer, Action) else None
    yield Record(
        "naming",
        language=parsed.language,
        code=parsed.text(action.span if action else lines),
        answer=extraction.name,
        declaration=function.name,
        default_name=action.default_name if action else "",
        **origin,
    )
    if not in_full or function.span.end - function.span.start > LARGEST_SUBJECT:
        return
    subject = Subject(parsed, function)
    yield detection_record(subject, {}, **origin)
    if action:
        # The commit may have done more, so the engine repeats the extraction with the developers' name.
        after = parse(action.edits(extraction.name)[0].after, parsed.language, parsed)
        names = (function.qualified_name, extraction.name)
        changed = [
            Subject(after, each)
            for each in after.functions
            if each.qualified_name == names[0] or each.name == names[1]
        ]
        yield refactoring_record(subject, Refactoring.EXTRACT_METHOD, changed, **origin)
