"""From a model's answer to the edits that may be offered. Nothing here asks a model or waits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from refactorscore.cleanup.series import Series, inner_first
from refactorscore.fixes import Plan, Proposal
from refactorscore.llm.advice import ADVISED, Level
from refactorscore.llm.answers import RefactoringAnswer
from refactorscore.llm.mapping import plans_behind
from refactorscore.llm.plans import carry_out, locate, paper_name, step_label
from refactorscore.llm.prompts import MOST_STEPS
from refactorscore.llm.rewrite_checks import FindSmells, check_rewrite
from refactorscore.llm.splicing import splice
from refactorscore.llm.subject import LARGEST_SUBJECT, Subject
from refactorscore.refactor.action import FileEdits, RefusedError
from refactorscore.semantic.workspace import Workspace
from refactorscore.syntax.parse import ParsedFile, ParseLimitError, parse
from refactorscore.text.snapshot import Snapshot

_MOST_PLANS = 6
_LARGEST_REWRITE = 8 * LARGEST_SUBJECT


@dataclass
class Verdict:
    proposals: list[Proposal] = field(default_factory=list)
    """Best first. One that is not verified stands alone."""
    refusals: list[str] = field(default_factory=list)
    refused_plans: list[Plan] = field(default_factory=list)
    """The steps that were found in the code, and that the engine then refused."""

    def add(self, proposal: Proposal) -> None:
        if all(each.files != proposal.files for each in self.proposals):
            self.proposals.append(proposal)


def judge(
    subject: Subject, answer: RefactoringAnswer, level: Level, workspace: Workspace, find_smells: FindSmells
) -> Verdict:
    verdict = Verdict()
    for steps in answer.plans[:_MOST_PLANS]:
        located = []
        for stated in steps[:MOST_STEPS]:
            try:
                located.append(locate(subject, stated, workspace))
            except RefusedError as error:
                verdict.refusals.append(str(error))
        _judge_steps(subject, located, workspace, verdict)
    if answer.rewrite and not verdict.proposals:
        _judge_rewrite(subject, answer.rewrite, workspace, find_smells, verdict)
    verdict.proposals = by_advice(verdict.proposals, level)
    return verdict


def by_advice(proposals: Sequence[Proposal], level: Level) -> list[Proposal]:
    """Puts first the refactorings that the paper advises for this smell level. It drops none."""
    return sorted(proposals, key=lambda each: paper_name(each) not in ADVISED[level])


def _judge_steps(subject: Subject, plans: Sequence[Plan], workspace: Workspace, verdict: Verdict) -> None:
    """Each step is safe by itself, so those that the engine takes are offered without the rest."""
    series = Series.on(subject.parsed, workspace)
    for plan in sorted(plans, key=lambda each: inner_first(subject.parsed, each.span)):
        try:
            series = carry_out(series, plan)
        except RefusedError as error:
            verdict.refusals.append(f"{step_label(subject, plan.kind, plan.span)}: {error}")
            verdict.refused_plans.append(plan)
    if series.steps:
        verdict.add(series.proposal)


def _judge_rewrite(
    subject: Subject, code: str, workspace: Workspace, find_smells: FindSmells, verdict: Verdict
) -> None:
    try:
        rewrite = _parsed(subject, code)
    except RefusedError as error:
        verdict.refusals.append(str(error))
        return
    # A rewrite whose plan the engine refuses is known to be doubtful, so it is not offered as unverified.
    if plans := plans_behind(subject, rewrite):
        _judge_steps(subject, plans[:MOST_STEPS], workspace, verdict)
        return
    try:
        verdict.add(_unverified(subject, rewrite, workspace, find_smells))
    except RefusedError as error:
        verdict.refusals.append(str(error))


def _parsed(subject: Subject, code: str) -> ParsedFile:
    if len(code) > _LARGEST_REWRITE or "\0" in code:
        raise RefusedError("The rewrite is not source code of a sensible size")
    try:
        return parse(Snapshot.of(code), subject.parsed.language)
    except ParseLimitError as error:
        raise RefusedError(f"The rewrite cannot be checked: {error}") from error


def _unverified(
    subject: Subject, rewrite: ParsedFile, workspace: Workspace, find_smells: FindSmells
) -> Proposal:
    if subject.unit.has_error:
        raise RefusedError(f"`{subject.unit.name}` has a syntax error, so a rewrite of it cannot be checked")
    if rewrite.unparsed or any(each.has_error for each in rewrite.functions):
        raise RefusedError("The rewrite does not parse")
    edit = splice(subject, rewrite, workspace)
    check_rewrite(subject, edit, find_smells)
    files = [FileEdits(workspace.path, subject.parsed, (edit,))]
    return Proposal(f"Unverified rewrite of {subject.unit.name}", files, None)
