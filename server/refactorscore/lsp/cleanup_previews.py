"""What an editor shows of a clean-up: the whole diff, and for each step its code and its new function."""

from __future__ import annotations

from pathlib import Path

from refactorscore.api.cleanup import CleanUp
from refactorscore.api.grade_changes import GradeChange
from refactorscore.api.step_places import helpers_of, spans_of_steps
from refactorscore.lsp.connection import Json
from refactorscore.lsp.previews import preview_of
from refactorscore.lsp.refactoring import EditContext
from refactorscore.lsp.session import Session
from refactorscore.text.quotes import with_plain_quotes

_MOST_OBSTACLES = 2


async def previews_of(session: Session, context: EditContext, clean_up: CleanUp) -> tuple[Json, list[Json]]:
    """Of the whole, and of each step."""
    itself, *helpers = clean_up.results
    grades = {each.name: GradeChange(each.name, None, each.grade) for each in helpers}
    moved = GradeChange(itself.name, clean_up.before.grade, itself.grade)
    whole = await preview_of(session, context, clean_up.proposal, [moved, *grades.values()])
    if clean_up.obstacles:
        reasons = (with_plain_quotes(f"- {each}.") for each in clean_up.obstacles[:_MOST_OBSTACLES])
        whole["notes"] += ["Why it goes no further:", *reasons]
    spans, made = await session.planner.run(lambda: (spans_of_steps(clean_up), helpers_of(clean_up)))
    whole["ranges"] = [session.client.plain_range(context.current.snapshot, each) for each in spans]
    steps = []
    for step, place in zip(clean_up.steps, whole["ranges"], strict=True):
        title = step.title.replace(f" of `{itself.name}`", "").replace("`", "")
        steps.append({**whole, "title": title, "ranges": [place]})
        if step.name in made:
            name, (line, lines) = Path(context.path).name, made[step.name]
            head = [f"--- a/{name}", f"+++ b/{name}", f"@@ -{line},0 +{line},{len(lines)} @@"]
            diff = "".join(f"{each}\n" for each in (*head, *(f"+{each}" for each in lines)))
            steps[-1] |= {
                "grades": [str(grades[step.name])],
                "notes": [],
                "files": [{"name": name, "diff": diff}],
            }
    return whole, steps


def obstacles_of(clean_up: CleanUp) -> str:
    return " ".join(f"{each}." for each in clean_up.obstacles[:_MOST_OBSTACLES])
