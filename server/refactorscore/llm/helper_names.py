"""Lets the LLM name the helpers of a clean-up. The engine checks each name, and makes every edit."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import partial

from refactorscore.cleanup.result import CleanUp
from refactorscore.llm import prompts
from refactorscore.llm.answers import read_name, read_names
from refactorscore.llm.backend import Style, Task
from refactorscore.llm.pipeline import Pipeline, UnusableAnswerError, respelled
from refactorscore.refactor.action import RefusedError
from refactorscore.refactor.naming.checks import check_function_name


async def with_llm_names(pipeline: Pipeline, clean_up: CleanUp, keep: Collection[str] = ()) -> CleanUp:
    """A helper keeps its default name where the LLM's is missing or refused. Raises LlmError."""
    helpers = {each.name: each for each in clean_up.steps if each.name and each.name not in keep}
    if not helpers:
        return clean_up
    ask = partial(pipeline.backend.ask, progress=pipeline.progress)
    if pipeline.backend.style(Task.REFACTORING) is Style.CHAT:
        codes = {name: step.code for name, step in helpers.items()}
        language = clean_up.subject.start.current.language
        answer = await ask(prompts.helper_names_question(clean_up.before.name, codes, language))
        if not (proposed := read_names(answer.text)):
            raise UnusableAnswerError(answer, "a list of names")
    else:
        answers = {
            name: await ask(prompts.naming_question(step.code, step.function))
            for name, step in helpers.items()
        }
        proposed = {
            old: new for old, each in answers.items() if not each.cut and (new := read_name(each.text))
        }
    wanted = {old: respelled(new, old) for old, new in proposed.items() if old in helpers}
    renamed: CleanUp = await pipeline.run(partial(_renamed_where_free, clean_up, wanted))
    return renamed


def _renamed_where_free(clean_up: CleanUp, wanted: Mapping[str, str]) -> CleanUp:
    start, taken = clean_up.subject.start, {each.name for each in clean_up.steps}
    owner, names = clean_up.subject.key.find(start.current).owner, {}
    for old, new in wanted.items():
        with suppress(RefusedError):
            check_function_name(new, start.current, owner, start, may_repeat_static=True)
            if new not in taken:
                names[old] = new
                taken.add(new)
    with suppress(RefusedError):
        return clean_up.renamed(names)
    return clean_up
