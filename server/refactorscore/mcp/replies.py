"""Renders results as short JSON, and cuts them to a budget. What is cut is always named."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from refactorscore.api.results import (
    AppliedStep,
    Change,
    ChangeReview,
    Finding,
    GradeChange,
    Hotspot,
    Listing,
    Overview,
    Rating,
    Refused,
)
from refactorscore.mcp.outlines import outline

Reply = dict[str, Any]

# Code and JSON take more tokens than prose does.
_CHARACTERS_PER_TOKEN = 3
_ROOM_FOR_THE_NOTE = 200
_MOST_FINDINGS_OF_A_FUNCTION = 4


def as_text(reply: object) -> str:
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":"))


def fitted(reply: Reply, max_tokens: int, shortened: Sequence[str]) -> Reply:
    """`shortened` names the lists and texts that may lose their ends, the most wanted first."""
    limit = max_tokens * _CHARACTERS_PER_TOKEN
    reply = _present(**reply)
    if len(as_text(reply)) <= limit:
        return reply
    keys = [key for key in shortened if key in reply]
    kept, notes = {**reply, **{key: reply[key][:0] for key in keys}}, []
    for position, key in enumerate(keys):
        is_text = isinstance(reply[key], str)
        parts = reply[key].splitlines(keepends=True) if is_text else reply[key]
        room = limit - _ROOM_FOR_THE_NOTE - len(as_text(kept))
        # A long list leaves some room for those after it.
        room -= min(room // 4, sum(len(as_text(reply[each])) for each in keys[position + 1 :]))
        count = bisect_right(list(accumulate(len(as_text(each)) + 1 for each in parts)), room)
        kept[key] = "".join(parts[:count]) if is_text else parts[:count]
        if count < len(parts):
            notes.append(f"the last {len(parts) - count:,} of {len(parts):,} {'lines of ' * is_text}`{key}`")
    left_out = f"Left out: {', '.join(notes)}. A larger max_tokens shows more."
    if notes:
        kept["left_out"] = f"{left_out} {reply.get('left_out', '')}".strip()
    return _present(**kept)


def overview_reply(overview: Overview) -> Reply:
    is_one_file = overview.digest is not None
    wanting = [
        each for each in overview.functions if each.findings or (each.rating and each.rating.grade != "A")
    ]
    functions = [
        _present(
            name=each.name,
            path=None if is_one_file else each.path,
            range=each.range,
            grade=_shown(each.rating),
            findings=_findings(each.findings) if is_one_file else _rules(each.findings),
        )
        for each in wanting
    ]
    return _present(
        grade=_shown(overview.rating) or "none",
        digest=overview.digest,
        clean_functions=len(overview.functions) - len(wanting),
        functions=functions,
        other_findings=[f"{each.path}:{_finding(each)}" for each in overview.other_findings],
        not_analysed=overview.not_analysed,
    )


def change_review_reply(review: ChangeReview) -> Reply:
    changes = [
        _present(**{**vars(each), "before": _shown(each.before), "after": _shown(each.after)})
        for each in review.changes
    ]
    findings = [f"{each.path}:{_finding(each)}{' (fails)' if each.fails else ''}" for each in review.findings]
    return {**vars(review), "changes": changes, "findings": findings}


def refusal_reply(refusals: Sequence[Refused]) -> Reply:
    return {"written": False, "refusals": [_present(**vars(each)) for each in refusals]}


def hotspots_reply(hotspots: Sequence[Hotspot]) -> Reply:
    entries = [
        _present(
            name=each.name,
            path=each.path,
            range=each.range,
            grade=_shown(each.rating),
            priority=each.priority,
            smells=each.smells,
            commits=each.commits or None,
        )
        for each in hotspots
    ]
    return {"count": len(entries), "hotspots": entries}


def listing_reply(listing: Listing) -> Reply:
    refactorings = [
        _present(**{**vars(each), "grades": [*map(_grade_change, each.grades)]})
        for each in listing.refactorings
    ]
    refusals = [_present(**vars(each)) for each in listing.refusals]
    return {
        "digest": listing.digest,
        "count": len(refactorings),
        "refactorings": refactorings,
        "refusals": refusals,
    }


def change_reply(change: Change, max_tokens: int) -> Reply:
    """The start of a long diff says little, so an outline of all of it takes its place."""
    # A new function's grade stands beside the step that makes it, so that its name is not paid for twice.
    made = {each.name for each in change.steps}
    helpers = {each.function: each for each in change.grades if each.is_new and each.function in made}
    reply = {
        "written": change.written,
        "digest": change.digest,
        "files": change.files,
        "grades": [
            _grade_change(each, with_line=True) for each in change.grades if each not in helpers.values()
        ],
        "steps": [_step(each, helpers.get(each.name)) for each in change.steps],
        "obstacles": change.obstacles,
        "diff": change.diff,
    }
    whole = len(as_text(_present(**reply))) // _CHARACTERS_PER_TOKEN + 1
    if whole > max_tokens:
        del reply["diff"]
        reply["left_out"] = f"`diff_outline` folds the code that moved. max_tokens={whole} gives the diff."
        reply["diff_outline"] = outline(change.diff)
    return fitted(reply, max_tokens, ("grades", "obstacles", "steps", "files", "diff", "diff_outline"))


def _present(**entries: Any) -> Reply:
    """A key with nothing to say only costs tokens."""
    return {key: value for key, value in entries.items() if value not in (None, "", [])}


def _shown(rating: Rating | None) -> str | None:
    return str(rating) if rating else None


def _grade_change(change: GradeChange, with_line: bool = False) -> str:
    name = change.function or "the file"
    if with_line and change.line:
        name += f" (line {change.line})"
    return f"{name}: {'new' if change.is_new else change.before or 'none'} -> {change.after or 'none'}"


def _step(step: AppliedStep, helper: GradeChange | None) -> str:
    title = f"{step.title}: {helper.after}, line {helper.line}" if helper and helper.after else step.title
    return f"{title}. {step.note}" if step.note else title


def _finding(finding: Finding) -> str:
    return f"{finding.line}: {finding.message} [{finding.rule}]"


def _findings(findings: Sequence[Finding]) -> list[str]:
    """The first of each rule comes before any second, so that a run of magic numbers hides nothing."""
    firsts = {each.rule: each for each in reversed(findings)}.values()
    ranked = sorted(findings, key=lambda each: each not in firsts)
    shown, rest = ranked[:_MOST_FINDINGS_OF_A_FUNCTION], ranked[_MOST_FINDINGS_OF_A_FUNCTION:]
    return [*map(_finding, shown), *([f"and {len(rest)} more: {', '.join(_rules(rest))}"] if rest else [])]


def _rules(findings: Sequence[Finding]) -> list[str]:
    return list(dict.fromkeys(each.rule for each in findings))
