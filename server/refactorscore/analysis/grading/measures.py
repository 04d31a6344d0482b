"""What is measurably in one function. Nothing here depends on comments or formatting."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from refactorscore.analysis.grading.formula import FREE_PARAMETERS
from refactorscore.analysis.grading.lengths import length_of, lengths_together
from refactorscore.model.function_text import standard_text, steps_of
from refactorscore.smells.body import Body, own_lines
from refactorscore.smells.classes import is_override
from refactorscore.smells.rules.complex_method import cognitive_complexity
from refactorscore.syntax.standard_lines import StandardLine
from refactorscore.syntax.units import Function, FunctionKind

RUN_STEPS = 4
"""Code counts as repeated from this many different statements in a row."""
_LONGEST_ONE_LINER = 2


class Measures(NamedTuple):
    length: float
    """In lines of ordinary density: a long statement counts as several, and one of many alike as less."""
    complexity: int
    """Cognitive complexity."""
    nesting: float
    """The sum of each line's length times its depth."""
    parameters: int
    """0 if the function cannot choose them."""
    weight: float
    """Its say in the grade of its file: the length of its steps, or 0 for an accessor and the like.

    An `if` adds nothing, or else one more in a good function would lower the mean of a bad file.
    """
    text: bytes
    """What the model reads."""
    step_lengths: tuple[float, ...]
    """The length of each line of `text` within its braces."""
    step_offsets: tuple[int, ...]
    """Where each of them starts, from the body's opening brace."""
    runs: tuple[tuple[int, tuple[int, ...]], ...]
    """For each run of statements: its hash, and their places in `step_lengths`."""


def measure(body: Body) -> Measures:
    lines = own_lines(body)
    steps, parameters = steps_of(lines), _own_parameters(body.function)
    lengths = lengths_together(lines)
    step_lengths = tuple(length for length, line in zip(lengths, lines, strict=True) if not line.is_branching)
    return Measures(
        length=sum(lengths),
        complexity=cognitive_complexity(body),
        nesting=sum(length * line.depth for length, line in zip(lengths, lines, strict=True)),
        parameters=parameters,
        # A one-line function is trivial unless its signature is long, and then that is what one reads.
        weight=parameters * (parameters > FREE_PARAMETERS) if _is_one_liner(steps) else sum(step_lengths),
        text=standard_text(steps),
        step_lengths=step_lengths,
        step_offsets=tuple(step.offset for step in steps),
        runs=tuple(_runs(steps)),
    )


def _is_one_liner(steps: Sequence[StandardLine]) -> bool:
    """A setter that goes on to return its object still is one."""
    statements = [step for step in steps if step.text not in (b"return this;", b"return *this;")]
    return len(statements) <= 1 and sum(map(length_of, statements)) <= _LONGEST_ONE_LINER


def _own_parameters(function: Function) -> int:
    if is_override(function.modifiers) or function.kind is FunctionKind.MACRO:
        return 0
    return sum(each.type != "..." for each in function.signature.parameters)


def _runs(steps: Sequence[StandardLine]) -> Iterator[tuple[int, tuple[int, ...]]]:
    """A run whose statements are not all different is a list of like ones, and no copy of itself."""
    places = [place for place, step in enumerate(steps) if step.tokens]
    for first in range(len(places) - RUN_STEPS + 1):
        run = tuple(places[first : first + RUN_STEPS])
        texts = tuple(steps[place].text for place in run)
        if len(set(texts)) == RUN_STEPS:
            yield hash(texts), run
