"""Every rule that can be configured, suppressed or explained."""

from __future__ import annotations

from collections.abc import Mapping

from refactorscore.smells.registry import RULES
from refactorscore.smells.rule import Rule

REFACTOR_PRONE = Rule(
    id="refactor-prone",
    title="Refactor-prone code",
    what="""
        Statements that resemble code which developers later changed in refactoring commits, or moved into
        a new function. A model trained on the history of open-source projects scores every subtoken.
        Flagged lines form a span with those neighbours that are likely to be extracted, and a function's
        strongest span is reported if its strength reaches the limit. The strength is the number of the
        span's subtokens that the model expects to be extracted.

        The `sensitivity` setting chooses the limit: `low`, `medium` (the default) or `high`.
        """,
    why="""
        It points to where a refactoring is likeliest to be wanted, which a fixed limit on length or depth
        cannot. It is a statistical hint, not a defect, and the model gives no reason: hover for what was
        measured there, and judge for yourself.
        """,
)

DECAY = Rule(
    id="review",
    title="Decay",
    what="""
        A change added a function that grades badly, or made one clearly worse so that it does. The limits
        are under `[review]` in refactorscore.toml. Only `refactorscore review` reports it.
        """,
    why="Code is cheapest to tidy while its author still has it in mind.",
)
"""It is about a change and not a file, so it is not among the rules. A comment can still name it."""

ALL_RULES: Mapping[str, Rule] = {REFACTOR_PRONE.id: REFACTOR_PRONE, **RULES}
