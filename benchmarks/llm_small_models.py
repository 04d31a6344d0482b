"""How well a small LLM names an extracted function, and chooses among the engine's ranges.

python benchmarks/llm_small_models.py MINED RESULTS.json --url URL

The cases are developers' extractions from the held-out projects in MINED, the folder that `mine` wrote.
With the URL `local`, the shipped adapter names them. Run it once for each model; RESULTS.json keeps the cases
and answers, so an interrupted run goes on where it stopped.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from refactorscore.llm.answers import read_name
from refactorscore.llm.backend import Backend, Question, Style, Task
from refactorscore.llm.pipeline import open_backend
from refactorscore.llm.prompts import naming_question
from refactorscore.llm.settings import LlmSettings
from refactorscore.project.workspace.disk import DiskWorkspace
from refactorscore.refactor import catalog
from refactorscore.refactor.action import Action
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from refactorscore.symbols.index import WorkspaceIndex
from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import ParseLimitError, parse
from refactorscore.syntax.statements import snap_to_statements
from refactorscore.text.snapshot import Snapshot, Span
from refactorscore_model.dataset import SUFFIX, Example, Shard
from refactorscore_model.evaluation.metrics import subtoken_f1

Case = dict[str, Any]
_PER_PROJECT = 8
_LARGEST_FILE, _LARGEST_FUNCTION = 120_000, 1100
_NAMING = """You name functions. Answer with a name of two to four words that says what the code does.

Name the function extracted from main:
for (i = 0; i < n; i++) fclose(logs[i]);
{"name": "close_logs"}

Name the function extracted from submit:
if (order.items.isEmpty()) throw new IllegalArgumentException("no items");
{"name": "validateOrder"}"""
_CHOOSING = "You review code. Choose the lines that make the best function of their own."


def cases_in(folder: Path) -> list[Case]:
    shards = [Shard.open(path) for path in sorted(folder.glob(f"*.refactor{SUFFIX}"))]
    cases = [
        case
        for shard in shards
        if shard.header.split != "train"
        for case in islice(_cases(shard), _PER_PROJECT)
    ]
    random.Random(0).shuffle(cases)
    return cases


def _cases(shard: Shard) -> Iterator[Case]:
    commits = set()
    for example in shard.examples():
        if example.extractions and len(example.text) <= _LARGEST_FILE and example.commit not in commits:
            commits.add(example.commit)
            with suppress(ParseLimitError):
                if case := _case(example):
                    yield {"project": shard.header.project, **case}


def _case(example: Example) -> Case | None:
    """None unless the engine accepts the developers' range."""
    parsed, extraction = parse(Snapshot.of(example.text), Language(example.language)), example.extractions[0]
    snapshot, workspace = parsed.snapshot, DiskWorkspace(WorkspaceIndex()).around(example.path, parsed)
    lines = Span(snapshot.line_span(extraction.lines[0]).start, snapshot.line_span(extraction.lines[-1]).end)
    action = catalog.plan(parsed, EXTRACT_FUNCTION, snap_to_statements(parsed, lines), workspace)
    if not isinstance(action, Action) or not (function := parsed.function_at(action.span.start)):
        return None
    top = snapshot.line_of(function.span.start) - 1
    offered = catalog.actions_for(parsed, "long-method", function.name_span, None, workspace)
    wanted, *ranges = (
        [snapshot.line_of(each.span.start) - top, snapshot.last_line_of(each.span) - top]
        for each in (action, *offered)
        if each.kind is EXTRACT_FUNCTION
    )
    numbered = enumerate(parsed.text(function.span).split("\n"), 1)
    listing = "\n".join(f"{number} {line.strip()}" for number, line in numbered if line.strip())
    return {
        "function": function.name,
        "code": parsed.text(action.span),
        "name": extraction.name,
        "listing": listing if len(listing) <= _LARGEST_FUNCTION and len(ranges) > 1 else None,
        "wanted": wanted,
        "ranges": ranges,
        "names": {"The engine": action.default_name},
        "choices": {"The engine": ranges[0] if ranges else None},
    }


async def _name(backend: Backend, case: Case) -> str:
    question = naming_question(case["code"], case["function"])
    if backend.style(Task.REFACTORING) is not Style.CHAT:
        return read_name((await backend.ask(question, lambda _: None)).text)
    schema = _object("name", {"type": "string", "pattern": "^[A-Za-z][A-Za-z0-9_]{2,40}$"})
    answer = await backend.ask(replace(question, system=_NAMING, schema=schema), lambda _: None)
    return "" if answer.cut else str(json.loads(answer.text)["name"])


async def _choice(backend: Backend, case: Case) -> list[int]:
    # In source order, so that the engine's ranking does not show.
    options = {f"{first}-{last}": [first, last] for first, last in sorted(case["ranges"])}
    prompt = f"{case['listing']}\nWhich lines should be extracted: {' or '.join(options)}?"
    question = Question(Task.REFACTORING, _CHOOSING, prompt, 16, _object("lines", {"enum": list(options)}))
    return options[json.loads((await backend.ask(question, lambda _: None)).text)["lines"]]


def _object(key: str, value: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": {key: value}, "required": [key], "additionalProperties": False}


async def answer_all(cases: list[Case], arguments: argparse.Namespace) -> None:
    backend, label = open_backend(LlmSettings(arguments.url, timeout=3600)), arguments.label
    chooses = backend.style(Task.REFACTORING) is Style.CHAT
    try:
        for case in cases[: arguments.cases]:
            if label not in case["names"]:
                case["names"][label] = await _name(backend, case)
                arguments.results.write_text(json.dumps(cases))
        for case in [each for each in cases if each["listing"] and chooses][: arguments.choices]:
            if label not in case["choices"]:
                case["choices"][label] = await _choice(backend, case)
                arguments.results.write_text(json.dumps(cases))
    finally:
        await backend.close()


def _overlap(one: list[int], other: list[int]) -> float:
    lines, others = (set(range(first, last + 1)) for first, last in (one, other))
    return len(lines & others) / len(lines | others)


def print_scores(cases: list[Case], key: str, title: str, score: Any) -> None:
    """On the cases that every model has answered."""
    labels = list(dict.fromkeys(label for case in cases for label in case[key]))
    done = [case for case in cases if len(case[key]) == len(labels)]
    if len(labels) < 2 or len(done) < 2:
        return
    print(f"{title}, {len(done)} cases from {len({each['project'] for each in done})} projects")
    scores = {label: [score(case, case[key][label]) for case in done] for label in labels}
    for label, own in scores.items():
        leads = [mine - first for mine, first in zip(own, scores[labels[0]], strict=True)]
        margin = 1.96 * stdev(leads) / len(leads) ** 0.5
        print(f"  {label}: {fmean(own):.3f}, a lead of {fmean(leads):+.3f} ± {margin:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("mined", type=Path, metavar="MINED")
    parser.add_argument("results", type=Path, metavar="RESULTS.json")
    parser.add_argument("--url", help="without one, it only prints the results so far")
    parser.add_argument("--label", default="The LLM", help="the model's name in the results")
    parser.add_argument("--cases", type=int, default=60, help="how many to name (default: 60)")
    parser.add_argument("--choices", type=int, default=20, help="how many to choose for (default: 20)")
    arguments = parser.parse_args()
    if not arguments.results.exists():
        arguments.results.write_text(json.dumps(cases_in(arguments.mined)))
    cases = json.loads(arguments.results.read_text())
    if arguments.url:
        asyncio.run(answer_all(cases, arguments))
    print_scores(cases, "names", "Subtoken F1 of names", lambda case, name: subtoken_f1(case["name"], name))
    print_scores(
        cases,
        "choices",
        "Overlap with the developers' lines",
        lambda case, lines: _overlap(case["wanted"], lines),
    )


if __name__ == "__main__":
    main()
