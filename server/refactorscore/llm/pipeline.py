"""Detect, advise, refactor: the steps that the editor and the command line share."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from refactorscore.analysis.analyse import analyse
from refactorscore.analysis.report import FileReport
from refactorscore.analysis.rules import REFACTOR_PRONE
from refactorscore.fixes import Plan, Proposal, select_fixes
from refactorscore.llm import prompts
from refactorscore.llm.advice import PAPER_NAMES, level_of
from refactorscore.llm.answers import read_choice, read_name, read_refactoring, read_review
from refactorscore.llm.backend import Answer, Backend, LlmError, Progress, Style, Task, plain
from refactorscore.llm.judging import Verdict, by_advice, judge
from refactorscore.llm.opinions import Opinion, opinions_on, placed
from refactorscore.llm.plans import paper_name, step_label
from refactorscore.llm.settings import HOW_TO_SET_UP, LOCAL, LlmSettings
from refactorscore.llm.subject import Subject
from refactorscore.refactor import catalog
from refactorscore.refactor.action import Action, Refusal, RefusedError
from refactorscore.refactor.compiling import CannotCheckError, new_compiler_error
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from refactorscore.refactor.naming.spelling import case_of, words_of
from refactorscore.refactor.nearby import nearest_action
from refactorscore.semantic.workspace import Workspace
from refactorscore.smells.finding import Finding
from refactorscore.syntax.parsed import ParsedFile

_MOST_NAMED = 3
_MOST_LEGAL = 8

RunWork = Callable[[Callable[[], Any]], Awaitable[Any]]
"""Runs the engine's work wherever the caller wants it, and gives its result."""


class UnusableAnswerError(LlmError):
    def __init__(self, answer: Answer, expected: str) -> None:
        why = answer.cut or (
            f"it starts “{plain(answer.text, 60)}”" if answer.text.strip() else "it is empty"
        )
        super().__init__(f"The LLM's answer is not {expected}: {why}.")


def open_backend(settings: LlmSettings) -> Backend:
    # Imported late, so that a server with no LLM never loads an HTTP client.
    if settings.url.lower() == LOCAL:
        from refactorscore.llm.local import LocalModel

        return LocalModel(settings)
    if settings.url:
        from refactorscore.llm.endpoint import Endpoint

        return Endpoint(settings)
    raise LlmError(HOW_TO_SET_UP)


def respelled(name: str, default: str) -> str:
    """In the convention of the engine's default name, which is the file's."""
    case = case_of(default)
    return case.join(words_of(name)) if case and case_of(name) is not case else name


@dataclass(frozen=True)
class Pipeline:
    """Every step raises LlmError, and changes nothing."""

    settings: LlmSettings
    backend: Backend
    run: RunWork
    progress: Progress

    async def review(self, subject: Subject) -> tuple[list[Opinion], str | None]:
        """Also says why the review may be incomplete."""
        style = self.backend.style(Task.DETECTION)
        answer = await self.backend.ask(
            prompts.detection_question(subject.code, subject.parsed.language, style), self.progress
        )
        claims = read_review(answer.text)
        if claims is None or (answer.cut and not claims):
            raise UnusableAnswerError(answer, "a review")
        opinions = opinions_on(subject, claims)
        if claims and not opinions:
            raise LlmError(
                f"The LLM's review is of `{claims[0].declaration}`, which is not in `{subject.unit.name}`."
            )
        return opinions, answer.cut

    async def refactor(
        self,
        subject: Subject,
        report: FileReport,
        opinions: Sequence[Opinion],
        workspace: Workspace,
        folder: Path | None,
    ) -> Verdict:
        """No proposal means that the model sees nothing to do. The compiler command runs in `folder`."""
        findings = [each for each in report.findings if subject.span.contains(each.span)]
        claimed = [
            opinion for opinion, unit in placed(opinions, subject.parsed) if subject.span.contains(unit.span)
        ]
        if self.settings.detection_model and not claimed:
            with suppress(UnusableAnswerError):
                claimed, _ = await self.review(subject)
        smells = [each.rule for each in findings if each.rule != REFACTOR_PRONE.id] + [
            each.smell for each in claimed
        ]
        smells = list(dict.fromkeys(smells))
        style = self.backend.style(Task.REFACTORING)
        question = prompts.refactoring_question(
            subject.code, subject.parsed.language, smells, style, subject.first_line
        )
        answer = await self.backend.ask(question, self.progress)
        if style is Style.BRIEF:
            actions = await self.run(partial(_engine_actions, subject, report, workspace, _MOST_NAMED))
            if not actions:
                raise LlmError(
                    f"The engine finds no safe refactoring in `{subject.unit.name}`, "
                    "and this small model only chooses and names."
                )
            named = by_advice(
                [each for action in actions if (each := await self._named(subject, action))], level_of(smells)
            )
            choice = read_choice(answer.text)
            return Verdict(sorted(named, key=lambda each: paper_name(each) is not choice))
        stated = read_refactoring(answer.text)
        if stated is None:
            raise UnusableAnswerError(answer, "a plan or a rewrite")

        def find_smells(parsed: ParsedFile) -> Sequence[Finding]:
            return analyse(parsed, report.settings, None).findings

        judged = partial(judge, subject, level=level_of(smells), workspace=workspace, find_smells=find_smells)
        verdict: Verdict = await self.run(partial(judged, stated))
        has_whole_plan = verdict.proposals and (len(stated.plans) > 1 or not verdict.refusals)
        if style is Style.CHAT and verdict.refusals and not has_whole_plan:
            legal = await self.run(partial(_legal_steps, subject, report, verdict.refused_plans, workspace))
            plan = "\n".join(step.as_json() for steps in stated.plans for step in steps) or "A rewrite."
            again = prompts.second_try(question, plan, verdict.refusals, legal)
            # A second answer that fails leaves the first one standing.
            with suppress(LlmError):
                if mended := read_refactoring((await self.backend.ask(again, self.progress)).text):
                    second: Verdict = await self.run(partial(judged, mended))
                    verdict = max(second, verdict, key=_worth) if second.proposals else verdict
        if verdict.refusals and not verdict.proposals:
            cut = f" The answer is not whole: {answer.cut}." if answer.cut else ""
            raise LlmError(
                f"The LLM's answer was rejected. {'. '.join(dict.fromkeys(verdict.refusals))}.{cut}"
            )
        command = self.settings.compilers.get(subject.parsed.language)
        if command and verdict.proposals and not verdict.proposals[0].is_verified:
            self.progress("compiling")
            try:
                error = await new_compiler_error(
                    command, verdict.proposals[0].files, folder, self.settings.seconds
                )
            except CannotCheckError as reason:
                raise LlmError(str(reason)) from reason
            if error:
                raise LlmError(f"The LLM's answer was rejected. The rewrite does not compile: {error}")
        return verdict

    async def _named(self, subject: Subject, action: Action) -> Proposal | None:
        """With the adapter's name if the engine takes it, else with the default."""
        names = [action.default_name]
        function = subject.parsed.function_at(action.span.start)
        if action.kind is EXTRACT_FUNCTION and function:
            question = prompts.naming_question(subject.parsed.text(action.span), function.name)
            answer = await self.backend.ask(question, self.progress)
            if not answer.cut and (name := read_name(answer.text)):
                names.insert(0, respelled(name, action.default_name))
        for name in names:
            with suppress(RefusedError):
                proposal: Proposal = await self.run(partial(Proposal.of, action, name))
                return proposal
        return None


def _worth(verdict: Verdict) -> tuple[bool, int]:
    best = next(iter(verdict.proposals), None)
    return (best.is_verified, len(best.steps) or 1) if best else (False, 0)


def _engine_actions(subject: Subject, report: FileReport, workspace: Workspace, most: int) -> list[Action]:
    """The fixes for the findings, then any extraction."""
    findings = [each for each in report.findings if subject.span.contains(each.span)]
    actions: dict[object, Action] = {}
    for action, _ in select_fixes(report, findings, workspace, (each.span for each in subject.functions)):
        actions[action.kind, action.span] = action
        if len(actions) == most:
            break
    return list(actions.values())


def _legal_steps(
    subject: Subject, report: FileReport, refused: Sequence[Plan], workspace: Workspace
) -> list[str]:
    """The ranges nearest to the refused ones, then the engine's own. Each is told by its lines alone."""
    nearest = (
        nearest_action(subject.parsed, each.kind, each.span, workspace)
        for each in refused
        if isinstance(catalog.plan(subject.parsed, each.kind, each.span, workspace), Refusal)
    )
    actions = (*filter(None, nearest), *_engine_actions(subject, report, workspace, _MOST_LEGAL))
    by_lines = (each for each in actions if each.kind is EXTRACT_FUNCTION or each.kind not in PAPER_NAMES)
    return list(dict.fromkeys(step_label(subject, each.kind, each.span) for each in by_lines))
