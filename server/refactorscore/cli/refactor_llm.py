"""`refactorscore refactor --llm`."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from refactorscore.api.files import SavedFile
from refactorscore.api.refactorings import Proposal
from refactorscore.api.results import Refused
from refactorscore.cli.options import tell
from refactorscore.llm.opinions import placed
from refactorscore.llm.pipeline import Pipeline, open_backend
from refactorscore.llm.settings import LlmSettings
from refactorscore.llm.subject import subject_at
from refactorscore.syntax.parsed import ParsedFile

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class PlacedOpinion:
    rule: str
    line: int
    column: int
    message: str


def review(parsed: ParsedFile, offset: int) -> list[PlacedOpinion]:
    subject = subject_at(parsed, offset, prefer_class=True)
    opinions, cut = run_with_llm(lambda pipeline: pipeline.review(subject))
    found = []
    for opinion, unit in placed(opinions, parsed):
        line, column = parsed.snapshot.position(unit.name_span.start)
        found.append(PlacedOpinion(opinion.smell, line + 1, column + 1, opinion.message))
    if not opinions:
        tell(f"The LLM sees no smell in {subject.unit.name}.")
    if cut:
        tell(f"The answer is not whole: {cut}.")
    return found


def propose(file: SavedFile, offset: int) -> Proposal | Refused:
    report, subject = file.report, subject_at(file.parsed, offset)
    verdict = run_with_llm(
        lambda pipeline: pipeline.refactor(subject, report, (), file.workspace, file.root.folder)
    )
    for refusal in verdict.refusals:
        tell(f"Left out of the LLM's answer: {refusal}.")
    for other in verdict.proposals[1:]:
        tell(f"Also verified, and not shown: {other.title}")
    if not verdict.proposals:
        return Refused(None, f"The LLM sees nothing to refactor in {subject.unit.name}")
    return verdict.proposals[0]


def run_with_llm(step: Callable[[Pipeline], Awaitable[_Result]]) -> _Result:
    settings = LlmSettings().with_environment()

    async def at_once(work: Callable[[], Any]) -> Any:
        return work()

    async def main() -> _Result:
        backend = open_backend(settings)
        try:
            return await step(Pipeline(settings, backend, at_once, _show_progress))
        finally:
            _show_progress("")
            await backend.close()

    return asyncio.run(main())


def _show_progress(message: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{message and f'LLM: {message}'}", end="", file=sys.stderr, flush=True)
