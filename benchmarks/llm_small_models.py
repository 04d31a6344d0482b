"""How well a small LLM names an extracted function, and chooses among the engine's ranges.

python benchmarks/llm_small_models.py MINED ANSWERS.json --url URL --label NAME

The cases are developers' extractions from the held-out projects in MINED, the folder that `mine` wrote. With
the URL `local`, the shipped adapter names them. Run it once for each model. ANSWERS.json keeps the answers,
so an interrupted run goes on where it stopped, and a run without a URL compares them with today's engine.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import random
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from statistics import fmean, stdev

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.config import Config
from refactorscore.llm.answers import read_name
from refactorscore.llm.backend import Backend, Question, Style, Task
from refactorscore.llm.pipeline import open_backend, respelled
from refactorscore.llm.prompts import naming_question
from refactorscore.llm.settings import LlmSettings
from refactorscore.model.bundle import load_bundle
from refactorscore.project.checking import scorer_for
from refactorscore.project.user import bundle_folder
from refactorscore.project.workspace.disk import DiskWorkspace
from refactorscore.refactor import catalog
from refactorscore.refactor.action import Action, RefusedError
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from refactorscore.symbols.index import WorkspaceIndex
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParsedFile, ParseLimitError, parse
from refactorscore.syntax.statements import snap_to_statements
from refactorscore.syntax.units import Function
from refactorscore.text.snapshot import Snapshot, Span
from refactorscore_model.dataset import SUFFIX, Example, Shard
from refactorscore_model.evaluation.metrics import subtoken_f1

_PER_PROJECT = 8
_LARGEST_FILE, _LARGEST_LISTING = 60_000, 2200
_ENGINE = "The engine"
_NAMING = """You name functions. Answer with a new name of two to four words that says what the code does.

Name the function extracted from main:
for (i = 0; i < n; i++) fclose(logs[i]);
"close_logs"

Name the function extracted from submit:
if (order.items.isEmpty()) throw new IllegalArgumentException("no items");
"validateOrder"
"""
_CHOOSING = "You review code. Choose the lines that make the best function of their own."


@dataclass(frozen=True)
class Case:
    """A developer's extraction that the engine also accepts."""

    parsed: ParsedFile
    workspace: DiskWorkspace
    function: Function
    action: Action
    name: str

    def lines(self, span: Span) -> range:
        """Counted from the function's first, to save tokens."""
        snapshot = self.parsed.snapshot
        top = snapshot.line_of(self.function.span.start) - 1
        return range(snapshot.line_of(span.start) - top, snapshot.last_line_of(span) - top + 1)


def cases_in(folder: Path) -> Iterator[Case]:
    examples: list[Example] = []
    for shard in map(Shard.open, sorted(folder.glob(f"*.refactor{SUFFIX}"))):
        if shard.header.split != "train":
            fitting = (each for each in shard.examples() if each.extractions)
            by_commit = {each.commit: each for each in fitting if len(each.text) <= _LARGEST_FILE}
            examples += islice(by_commit.values(), _PER_PROJECT)
    random.Random(0).shuffle(examples)
    for example in examples:
        with suppress(ParseLimitError):
            if case := _case(example):
                yield case


def _case(example: Example) -> Case | None:
    parsed, extraction = parse(Snapshot.of(example.text), Language(example.language)), example.extractions[0]
    snapshot, workspace = parsed.snapshot, DiskWorkspace(WorkspaceIndex()).around(example.path, parsed)
    lines = Span(snapshot.line_span(extraction.lines[0]).start, snapshot.line_span(extraction.lines[-1]).end)
    action = catalog.plan(parsed, EXTRACT_FUNCTION, snap_to_statements(parsed, lines), workspace)
    if isinstance(action, Action) and (function := parsed.function_at(action.span.start)):
        return Case(parsed, workspace, function, action, extraction.name)
    return None


class Models:
    """One model that can be asked, and what each has answered before."""

    def __init__(self, path: Path, label: str, backend: Backend | None) -> None:
        self._path, self._label, self._backend = path, label, backend
        self._answers: dict[str, dict[str, str]] = json.loads(path.read_text()) if path.exists() else {}

    async def answers(self, brief: Question | None, chat: Question) -> dict[str, str]:
        """By model. An adapter is asked as it was trained, and a chat model must give a JSON string."""
        known = self._answers.setdefault(chat.prompt, {})
        if self._backend and self._label not in known:
            question = chat if self._backend.style(Task.REFACTORING) is Style.CHAT else brief
            if question:
                answer = await self._backend.ask(question, lambda _: None)
                text = "" if answer.cut else answer.text
                known[self._label] = json.loads(text) if text and question.schema else text
                self._path.write_text(json.dumps(self._answers))
        return known


async def naming_scores(case: Case, models: Models) -> dict[str, float]:
    """As in the product, the default takes the place of a name that the engine refuses."""
    brief = naming_question(case.parsed.text(case.action.span), case.function.name)
    default = case.action.default_name
    schema = {"type": "string", "pattern": "^[A-Za-z][A-Za-z0-9_]{2,40}$"}
    chat = replace(brief, system=_NAMING, schema=schema, most_tokens=24)
    names = {_ENGINE: default}
    for label, text in (await models.answers(brief, chat)).items():
        names[label] = default
        with suppress(RefusedError):
            if name := respelled(read_name(text), default):
                case.action.edits(name)
                names[label] = name
    return {label: subtoken_f1(case.name, name) for label, name in names.items()}


async def choosing_scores(case: Case, models: Models) -> dict[str, float]:
    """Empty for a long function, which is too costly to ask about, or one with no choice to make."""
    numbered = enumerate(case.parsed.text(case.function.span).split("\n"), 1)
    listing = "\n".join(f"{number} {line.strip()}" for number, line in numbered if line.strip())
    if len(listing) > _LARGEST_LISTING:
        return {}
    scorer = scorer_for(load_bundle(bundle_folder(None)))
    ranking = analyse(case.parsed, Config().settings_for(case.workspace.path), scorer).ranking
    found = catalog.actions_for(
        case.parsed, "long-method", case.function.name_span, None, case.workspace, ranking
    )
    offered = [case.lines(each.span) for each in found if each.kind is EXTRACT_FUNCTION]
    if len(offered) < 2:
        return {}
    # In source order, so that the engine's ranking does not show.
    options = {f"{each[0]}-{each[-1]}": each for each in sorted(offered, key=lambda each: each.start)}
    prompt = f"{listing}\nWhich lines should be extracted: {' or '.join(options)}?"
    chat = Question(Task.REFACTORING, _CHOOSING, prompt, 24, {"enum": list(options)})
    wanted = set(case.lines(case.action.span))
    overlaps = {each: len(wanted & set(each)) / len(wanted | set(each)) for each in offered}
    answers = await models.answers(None, chat)
    return {
        _ENGINE: overlaps[offered[0]],
        "At random": fmean(overlaps.values()),
        **{label: overlaps.get(options.get(text, range(0)), 0.0) for label, text in answers.items()},
    }


def print_scores(title: str, rows: list[dict[str, float]]) -> None:
    """On the cases that every model has answered."""
    labels = list(dict.fromkeys(label for row in rows for label in row))
    done = [row for row in rows if len(row) == len(labels)]
    print(f"{title}, {len(done)} cases")
    for label in labels if len(done) > 1 else ():
        leads = [row[label] - row[_ENGINE] for row in done]
        margin = 1.96 * stdev(leads) / len(leads) ** 0.5
        mean = fmean(row[label] for row in done)
        print(f"  {label}: {mean:.3f}, leads by {fmean(leads):+.3f} ± {margin:.3f}")


async def compare(arguments: argparse.Namespace) -> None:
    backend = open_backend(LlmSettings(arguments.url, timeout=3600)) if arguments.url else None
    models = Models(arguments.answers, arguments.label, backend)
    tasks = {
        "Subtoken F1 of names": (naming_scores, arguments.names),
        "Overlap with the developers' lines": (choosing_scores, arguments.choices),
    }
    rows: dict[str, list[dict[str, float]]] = defaultdict(list)
    try:
        for case in cases_in(arguments.mined):
            unfinished = {title: task for title, (task, most) in tasks.items() if len(rows[title]) < most}
            if not unfinished:
                break
            for title, task in unfinished.items():
                rows[title] += filter(None, [await task(case, models)])
    finally:
        if backend:
            await backend.close()
    for title, own in rows.items():
        print_scores(title, own)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("mined", type=Path, metavar="MINED")
    parser.add_argument("answers", type=Path, metavar="ANSWERS.json")
    parser.add_argument("--url", help="without one, it only scores the answers so far")
    parser.add_argument("--label", default="The LLM", help="the model's name in the results")
    parser.add_argument("--names", type=int, default=60, help="how many cases to name (default: 60)")
    parser.add_argument("--choices", type=int, default=20, help="how many to choose for (default: 20)")
    asyncio.run(compare(parser.parse_args()))


if __name__ == "__main__":
    main()
