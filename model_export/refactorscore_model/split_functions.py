"""The functions that developers extracted code from, cut out of their files and kept on disk between runs."""

from __future__ import annotations

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from refactorscore.analysis.grading.formula import needs_model
from refactorscore.analysis.grading.measures import RUN_STEPS, measure
from refactorscore.smells.body import Body, count_statements
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParseLimitError, parse
from refactorscore.syntax.parsed import ParsedFile
from refactorscore.syntax.units import Function
from refactorscore.text.files import write_atomically
from refactorscore.text.snapshot import Snapshot, Span
from refactorscore_model.dataset import Example, Shard

_KEPT_OTHERS = 4
_LARGEST_FILE = 60_000
"""In characters. Larger files hold few of the extractions, and take much of the time to parse."""
_STATEMENT_END = re.compile(rb"[;{}]")
_LAYOUT = 1
"""Part of the cache's key. Raise it when the standard text or these records change."""


@dataclass(frozen=True)
class SplitFunction:
    language: Language
    source: bytes
    ranges: list[Span]
    """What was extracted, as offsets in `source`."""
    text: bytes
    """What the model reads of it."""
    extracted_steps: list[int]
    repeated_steps: list[int]
    others: list[bytes]
    """What the model reads of some of the file's other functions."""
    others_total: int
    steps_total: int
    """About how many statements the file's functions have."""

    def alone(self) -> tuple[ParsedFile, Function, list[Span]] | None:
        """Parsing it without its file is many times faster. None if it means something else there."""
        opening, closing = (b"class C {\n", b"\n}") if self.language is Language.JAVA else (b"", b"")
        parsed = parse(Snapshot(opening + self.source + closing), self.language)
        ranges = [Span(start + len(opening), end + len(opening)) for start, end in self.ranges]
        function = parsed.function_at(ranges[0].start)
        return (parsed, function, ranges) if function else None


def real_ranges(parsed: ParsedFile, example: Example) -> dict[Function, list[Span]]:
    """From the first line of each extraction to its last, by the function that it left."""
    found = defaultdict(list)
    for extraction in example.extractions:
        first, last = (parsed.snapshot.line_span(extraction.lines[place]) for place in (0, -1))
        span = Span(first.start, last.end).trimmed(parsed.lexed.uncommented)
        if (function := parsed.function_at(span.start)) and function.body_span.contains(span):
            found[function].append(span)
    return found


def parse_example(example: Example) -> ParsedFile | None:
    try:
        return parse(Snapshot.of(example.text), Language(example.language))
    except ParseLimitError:
        return None


def split_functions_of(examples: Iterable[Example]) -> Iterator[SplitFunction]:
    for example in examples:
        if example.extractions and len(example.text) <= _LARGEST_FILE and (parsed := parse_example(example)):
            yield from _split_functions(parsed, real_ranges(parsed, example), random.Random(example.commit))


def load_split_functions(shard: Shard, folder: Path) -> list[SplitFunction]:
    path = folder / f"functions-{_LAYOUT}-{shard.header.selection[:24]}.msgpack"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(path, msgspec.msgpack.encode(list(split_functions_of(shard.examples()))))
    return msgspec.msgpack.decode(path.read_bytes(), type=list[SplitFunction])


def _split_functions(
    parsed: ParsedFile, ranges: dict[Function, list[Span]], chance: random.Random
) -> Iterator[SplitFunction]:
    """Measuring is slow, so a count of statements says which other functions the model would read."""
    bodies = {each: Body(parsed, each) for each in parsed.functions} if ranges else {}
    measured = cache(lambda function: measure(bodies[function]))
    sizes = {function: count_statements(body.own) for function, body in bodies.items()}
    others = [each for each in bodies if needs_model(sizes[each]) and each not in ranges]
    statements = {function: _statements(body) for function, body in bodies.items()}
    for function, spans in ranges.items():
        own, (start, end) = measured(function), function.span
        alike = (each for each in bodies if len(statements[each] & statements[function]) >= RUN_STEPS - 1)
        runs = Counter(run for each in alike for run, _ in measured(each).runs)
        offsets = [function.body_span.start + offset for offset in own.step_offsets]
        yield SplitFunction(
            parsed.language,
            parsed.snapshot.data[start:end],
            [Span(span.start - start, span.end - start) for span in spans],
            own.text,
            [place for place, at in enumerate(offsets) if any(span.start <= at < span.end for span in spans)],
            sorted({place for run, places in own.runs if runs[run] > 1 for place in places}),
            [measured(each).text for each in chance.sample(others, min(len(others), _KEPT_OTHERS))],
            len(others),
            sum(sizes.values()),
        )


def _statements(body: Body) -> set[bytes]:
    return set(_STATEMENT_END.split(body.own.translate(None, b" \t\r\n"))) - {b""}
