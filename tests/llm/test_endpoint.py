"""Servers as they really behave."""

import json
import socket
import time
from email.utils import formatdate

import pytest

from refactorscore.cli.main import main
from refactorscore.llm.settings import LlmSettings
from support.llm import RENAME, REVIEW, plain, rewritten, stalled, streamed

KEY = "sk-test-0123456789abcdef"
ONE_EVENT = "data: " + json.dumps({"choices": [{"delta": {"content": RENAME}, "finish_reason": "stop"}]})


@pytest.mark.parametrize(
    "reply",
    [
        RENAME,
        f"Sure!\n```json\n{RENAME}\n```\nAnything else?",
        f'<think>Maybe {{"plans": []}} or\n```c\nint x;\n```\n</think>\n{RENAME}',
        f"It needs a name.\n</think>\n{RENAME}",
        '{"refactoring": "rename_variable", "code": "t", "name": "total", "why": "short\u2028name"}',
        streamed(RENAME, done=False),
        streamed(RENAME, finish=None, done=False),
        streamed(RENAME + " And another thi", finish="length"),
        plain(200, {"choices": [{"message": {"content": RENAME}, "finish_reason": "stop"}]}),
        pytest.param(plain(200, f"{ONE_EVENT}\n\n"), id="a stream with no content type"),
        pytest.param(plain(200, ONE_EVENT, Content_Type="text/event-stream"), id="no blank line at the end"),
    ],
)
def test_an_answer_is_found_however_it_is_wrapped(ask, reply):
    assert ask(reply) == 0
    assert "return total * 37;" in ask.text
    assert len(ask.server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        ("I cannot help with that.", "it starts “I cannot help", 1),
        ("", "it is empty", 1),
        (streamed(RENAME[:30], finish="length"), "stopped at the token limit", 1),
        (streamed(rewritten("int report() {}")[:-8], finish="length"), "stopped at the token limit", 1),
        (streamed("<think>" + RENAME, finish="length"), "stopped at the token limit", 1),
        (streamed(RENAME[:30], finish=None, done=False), "ended its stream early, in 3 attempts", 3),
        (plain(503, "busy"), "503 Service Unavailable (busy), in 3 attempts", 3),
        (plain(429, "", Retry_After="3600"), "waiting 3600 s", 1),
        (
            plain(429, "", Retry_After=formatdate(time.time() + 10**6, usegmt=True)),
            "would pass the time-out",
            1,
        ),
        (plain(404, {"error": {"message": "no such model"}}), "(no such model); check the URL", 1),
        (plain(400, {"error": "too long"}), "400 Bad Request (too long)", 4),
        (plain(529, "overloaded"), "(overloaded), in 3 attempts", 3),
        (plain(307, "", Location="/elsewhere"), "307", 1),
        (plain(200, "<html>Welcome</html>"), "did not answer as an OpenAI-compatible server", 1),
        (plain(200, {"choices": [{"message": {"content": 5}}]}), "did not answer as", 1),
        (plain(200, {"error": {"message": "out of memory"}}), "reported an error (out of memory)", 1),
    ],
)
def test_a_failure_changes_nothing_and_says_why(ask, reply, cause, requests):
    assert ask(reply) == 2
    assert cause in ask.err
    assert ask.is_untouched
    assert len(ask.server.requests) == requests


def test_an_endless_line_is_not_read_into_memory(ask, monkeypatch):
    monkeypatch.setattr("refactorscore.llm.endpoint._LARGEST_RESPONSE", 2**20)
    assert ask(plain(200, "data: " + "x" * 2**20, Content_Type="text/event-stream")) == 2
    assert "sent more than 1 MiB" in ask.err


def test_a_retry_waits_as_long_as_the_server_asks(ask):
    times = []

    def noting(reply):
        return lambda handler: (times.append(time.monotonic()), reply(handler))

    assert ask(noting(plain(429, "", Retry_After="1")), noting(streamed(RENAME))) == 0
    assert times[1] - times[0] >= 1


def test_a_server_that_rejects_schemas_is_asked_without(ask):
    assert ask(plain(400, {"error": "response_format is not supported"}), RENAME) == 0
    assert ["response_format" in each for each in ask.server.requests] == [True, False]


def test_a_slow_server_is_hung_up_on(ask, monkeypatch):
    monkeypatch.setenv("REFACTORSCORE_LLM_TIMEOUT", "1")
    assert ask(stalled) == 2
    assert "no answer within 1 s" in ask.err
    assert ask.server.hung_up.wait(30)


def test_a_server_that_is_down_is_named(ask, monkeypatch):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        monkeypatch.setenv("REFACTORSCORE_LLM_URL", f"http://127.0.0.1:{bound.getsockname()[1]}")
        assert ask(RENAME) == 2
    assert "cannot be reached" in ask.err


@pytest.mark.parametrize(
    "reply", [plain(401, {"error": {"message": f"{KEY} is wrong"}}), f"Your key is {KEY}"]
)
def test_the_key_is_sent_and_never_shown(ask, monkeypatch, capsys, caplog, reply):
    monkeypatch.setenv("REFACTORSCORE_LLM_API_KEY", KEY)
    caplog.set_level("DEBUG")
    assert ask(reply) == 2
    main(["doctor"])
    shown = ask.out + ask.err + caplog.text + capsys.readouterr().out + repr(LlmSettings().with_environment())
    assert ask.server.requests[0]["key"] == f"Bearer {KEY}"
    assert "***" in shown
    assert KEY not in shown


def test_the_environments_key_goes_only_to_the_environments_url(ask, monkeypatch):
    monkeypatch.setenv("REFACTORSCORE_LLM_API_KEY", KEY)
    assert LlmSettings(url=ask.server.url + "/").with_environment().api_key == KEY
    assert LlmSettings(url=ask.server.url + "2").with_environment().api_key == ""


def test_each_task_has_its_model_and_detected_smells_reach_the_refactoring_prompt(ask, monkeypatch):
    monkeypatch.setenv("REFACTORSCORE_LLM_DETECTION_MODEL", "detector")
    monkeypatch.setenv("REFACTORSCORE_LLM_MODEL", "general")
    assert ask(REVIEW, RENAME) == 0
    assert [(each["path"], each["model"]) for each in ask.server.requests] == [
        ("/v1/chat/completions", "detector"),
        ("/v1/chat/completions", "general"),
    ]
    assert "Its smells: Magic Number. Smell level 1 suggests: Extract Method" in ask.server.prompt()
    assert "int report(" in ask.server.prompt()
    assert "untouched" not in ask.server.prompt()


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("URL", "", "No LLM is set up"),
        ("URL", "localhost:11434", "must start with http://"),
        ("TIMEOUT", "soon", "must be a number of seconds"),
        ("API_KEY", "two words", "has a space"),
    ],
)
def test_bad_settings_name_the_cause(ask, monkeypatch, variable, value, cause):
    monkeypatch.setenv(f"REFACTORSCORE_LLM_{variable}", value)
    assert ask(RENAME) == 2
    assert cause in ask.err
    assert not ask.server.requests


def test_a_project_cannot_set_up_an_llm(ask, monkeypatch):
    monkeypatch.delenv("REFACTORSCORE_LLM_URL")
    (ask.path.parent / "refactorscore.toml").write_text(f'[llm]\nurl = "{ask.server.url}"\n')
    assert ask(RENAME) == 2
    assert not ask.server.requests
