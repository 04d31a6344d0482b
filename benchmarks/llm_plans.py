"""What becomes of an LLM's plans for flagged functions, beside the clean-up with no LLM.

python benchmarks/llm_plans.py EXCHANGE FOLDER...

It writes the product's prompts to EXCHANGE as NN.prompt.txt. Have a model write each NN.answer.txt, and run
it again: a loopback server then replays the answers through the product. A second try appears as
NN.again.prompt.txt, and is answered in the same way.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import random
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

from refactorscore import api
from refactorscore.api.cleanup import clean_up_saved
from refactorscore.api.describing import function_grades
from refactorscore.api.files import SavedFile
from refactorscore.api.refactorings import function_on
from refactorscore.fixes import Proposal
from refactorscore.llm.answers import read_refactoring
from refactorscore.llm.backend import LlmError
from refactorscore.llm.judging import Verdict
from refactorscore.llm.pipeline import Pipeline, open_backend
from refactorscore.llm.settings import LlmSettings
from refactorscore.llm.subject import LARGEST_SUBJECT, Subject

_FLAGS = {"long-method", "complex-method", "deep-nesting"}


class Replay(HTTPServer):
    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.case, self.asked = folder, "", list[Path]()
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    server: Replay

    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        stem = self.server.folder / (self.server.case + (".again" if self.server.asked else ""))
        self.server.asked.append(answer := Path(f"{stem}.answer.txt"))
        if not answer.exists():
            Path(f"{stem}.prompt.txt").write_text("\n\n".join(each["content"] for each in messages), "utf-8")
            self.send_error(404)
            return
        self.send_response(200)
        self.end_headers()
        choice = {"message": {"content": answer.read_text("utf-8")}, "finish_reason": "stop"}
        self.wfile.write(json.dumps({"choices": [choice]}).encode())

    def log_message(self, *_: Any) -> None:
        pass


def sample(folders: Sequence[Path], count: int) -> list[tuple[str, int]]:
    """As many from each project, among its flagged functions that are graded below A."""
    cases = []
    for folder in folders:
        flagged = [
            (each.path, int(each.range.partition("-")[0]))
            for each in api.review(folder.absolute()).functions
            if each.rating and each.rating.grade != "A" and _FLAGS & {found.rule for found in each.findings}
        ]
        random.Random(0).shuffle(flagged := sorted(flagged))
        askable = (
            each
            for each in flagged
            if len(_subject(SavedFile(Path(each[0])), each[1]).code) < LARGEST_SUBJECT
        )
        cases += sorted(islice(askable, count // len(folders)))
    return cases


def _subject(file: SavedFile, line: int) -> Subject:
    function = function_on(file.parsed, file.line(line))
    assert function is not None
    return Subject(file.parsed, function)


async def _ask(file: SavedFile, line: int, url: str) -> Verdict:
    async def at_once(work: Callable[[], Any]) -> Any:
        return work()

    settings = LlmSettings(url)
    pipeline = Pipeline(settings, open_backend(settings), at_once, lambda _: None)
    try:
        return await pipeline.refactor(_subject(file, line), file.report, (), file.workspace, None)
    except LlmError as error:
        return Verdict([], [str(error)])


def _outcome(file: SavedFile, line: int, proposal: Proposal | None) -> dict[str, float]:
    """The score afterwards is the worst among the function and its new helpers."""
    before = file.report.grade_of(_subject(file, line).unit)
    assert before is not None
    changes = function_grades(file.report, file.report_after(proposal)) if proposal else []
    scores = [each.after.score for each in changes if each.after]
    after = replace(before, exact=max(scores, default=before.score))
    return {
        "A verified edit": bool(proposal),
        "A better score": after.score < before.score,
        "A better letter": after.rank < before.rank,
        "A or B afterwards": after.rank <= 1,
        "Mean score before": before.score,
        "Mean score afterwards": after.score,
        "Mean new functions": sum(each.is_new for each in changes),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("exchange", type=Path, metavar="EXCHANGE")
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--count", type=int, default=60, help="functions in all (default: 60)")
    parser.add_argument("--no-baseline", action="store_true", help="leave out the clean-up, which is slow")
    arguments = parser.parse_args()
    arguments.exchange.mkdir(exist_ok=True)
    if not (chosen := arguments.exchange / "cases.json").exists():
        chosen.write_text(json.dumps(sample(arguments.folders, arguments.count)))
    server, counts, open_file = Replay(arguments.exchange), Counter[str](), lru_cache(1)(SavedFile)
    outcomes: dict[str, list[dict[str, float]]] = defaultdict(list)
    for number, (path, line) in enumerate(json.loads(chosen.read_text()), 1):
        server.case, server.asked, file = f"{number:02}", [], open_file(Path(path))
        verdict = asyncio.run(_ask(file, line, f"http://127.0.0.1:{server.server_port}"))
        counts["Prompts with no answer yet"] += sum(not each.exists() for each in server.asked)
        if not server.asked[0].exists():
            continue
        best = next((each for each in verdict.proposals if each.is_verified), None)
        counts["Answers"] += 1
        counts["First answers that parse"] += bool(read_refactoring(server.asked[0].read_text("utf-8")))
        counts["Answers that would change nothing"] += not verdict.proposals and not verdict.refusals
        counts["Accepted whole at once"] += bool(best) and len(server.asked) == 1
        counts["Accepted whole in the end"] += bool(best) and not verdict.refusals
        counts["Steps made"] += len(best.steps or [best]) if best else 0
        counts["Steps refused in the end"] += len(verdict.refusals)
        for refusal in verdict.refusals:
            print(f"{server.case}: {refusal}")
        outcomes["The LLM"].append(_outcome(file, line, best))
        if not arguments.no_baseline:
            plan = clean_up_saved(file, line)
            outcomes["No LLM"].append(_outcome(file, line, plan.proposal if plan.steps else None))
    for label, count in counts.items():
        print(f"{label}: {count}")
    for source, own in outcomes.items():
        for key in own[0]:
            values = [each[key] for each in own]
            print(f"{source}, {key}: {f'{fmean(values):.1f}' if key.startswith('Mean') else sum(values)}")


if __name__ == "__main__":
    main()
