"""SmolLM2 behind a real llama-server, and in the local back end. It is downloaded on first use."""

import asyncio
import json
import re
from dataclasses import replace

import psutil
import pytest

from refactorscore.llm import prompts
from refactorscore.llm.adapter import SHIPPED_ADAPTER
from refactorscore.llm.backend import TOKEN_LIMIT, LlmError, Question, Style, Task
from refactorscore.llm.local import SMALL_MODEL
from refactorscore.llm.pipeline import open_backend
from refactorscore.llm.prompts import naming_question, refactoring_question
from refactorscore.llm.settings import LlmSettings
from support.llama import llama_server, write_gguf
from support.llm import PRINTING, RENAME

CAPITAL = Question(Task.DETECTION, "Be brief.", "What is the capital of France?", 12)


def ignore(_):
    pass


def only_a_rename(*arguments):
    return replace(refactoring_question(*arguments), schema={"const": json.loads(RENAME)})


def test_a_real_server_streams_follows_a_schema_and_checks_the_key(tmp_path, ask, monkeypatch):
    def answer(question, key="right"):
        return asyncio.run(open_backend(LlmSettings(url, api_key=key)).ask(question, ignore))

    write_gguf(SMALL_MODEL, tmp_path / "model.gguf")
    monkeypatch.setattr("refactorscore.llm.dialect._ROOM_TO_REASON", 0)
    with llama_server(tmp_path / "model.gguf", "--api-key", "right") as url:
        assert "Paris" in answer(CAPITAL).text
        assert answer(Question(Task.DETECTION, "", "Tell a long story.", 3)).cut == TOKEN_LIMIT
        schema = {
            "type": "object",
            "properties": {"city": {"enum": ["Lyon"]}},
            "required": ["city"],
            "additionalProperties": False,
        }
        assert json.loads(answer(Question(Task.DETECTION, "", "A city, as JSON.", 40, schema)).text) == {
            "city": "Lyon"
        }
        with pytest.raises(LlmError, match=r"401.*check the API key"):
            answer(CAPITAL, "wrong")

        monkeypatch.setenv("REFACTORSCORE_LLM_URL", url)
        monkeypatch.setenv("REFACTORSCORE_LLM_API_KEY", "right")
        # This model is too weak to plan, so the schema leaves it one answer, which must become an edit.
        monkeypatch.setattr(prompts, "refactoring_question", only_a_rename)
        assert ask() == 0, ask.err
    assert ask.text == re.sub(r"\bt\b", "total", ask.original.decode())


def workers():
    return [each for each in psutil.Process().children() if "refactorscore.llm.worker" in each.cmdline()]


def test_one_local_process_switches_adapters_and_ends_when_cancelled():
    async def scenario():
        backend, naming = open_backend(LlmSettings("local", timeout=600)), naming_question(PRINTING, "report")
        assert [backend.style(task) for task in Task] == [Style.CHAT, Style.BRIEF]
        untuned = Question(Task.DETECTION, naming.system, naming.prompt, naming.most_tokens)
        first, base, again = [await backend.ask(each, ignore) for each in (naming, untuned, naming)]
        assert first == again != base
        assert first.text.isidentifier()
        assert "Paris" in (await backend.ask(CAPITAL, ignore)).text
        assert len(workers()) == 1

        story = Question(Task.DETECTION, "", "Tell a long story.", 500)
        asking = asyncio.ensure_future(backend.ask(story, lambda _: asking.cancel()))
        with pytest.raises(asyncio.CancelledError):
            await asking
        assert workers() == []

    asyncio.run(scenario())


def test_the_local_back_end_needs_only_its_url(ask, monkeypatch):
    monkeypatch.setenv("REFACTORSCORE_LLM_URL", "local")
    # A project's own files must not be taken for modules.
    (ask.path.parent / "peft.py").write_text("raise SystemExit('the project ran code')")
    assert ask() == 0, ask.err
    assert ask.out.startswith("Extract")
    assert not ask.is_untouched
    assert sum(each.stat().st_size for each in SHIPPED_ADAPTER.iterdir()) < 10 * 10**6


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("MODEL", "./missing", "is no folder"),
        ("DETECTION_MODEL", str(SHIPPED_ADAPTER), "is a refactoring adapter, not a detection one"),
        ("MODEL", ".", "cannot be loaded"),
    ],
)
def test_a_wrong_local_model_is_named(ask, monkeypatch, variable, value, cause):
    monkeypatch.setenv("REFACTORSCORE_LLM_URL", "local")
    monkeypatch.setenv(f"REFACTORSCORE_LLM_{variable}", value)
    assert ask() == 2
    assert cause in ask.err
