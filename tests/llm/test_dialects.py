"""Servers that take only some options, have little context, or are slow."""

import asyncio
import time
from contextlib import suppress

import pytest

from refactorscore.llm.backend import LlmError, Question, Task
from refactorscore.llm.endpoint import Endpoint
from refactorscore.llm.settings import LlmSettings
from support.llm import plain, streamed

SCHEMA = {"type": "object"}
LINE = "total += weight[index] * price(item, 3);\n"
"""About 12 tokens."""
WHOLE = plain(200, {"choices": [{"message": {"content": "{}"}, "finish_reason": "stop"}]})
EVERY_OPTION = {"stream", "stream_options", "temperature", "max_tokens", "response_format"}


def answers(server, reply, *prompts, timeout=0):
    """`reply` picks the server's reply from the request."""
    server.replies[:] = [lambda handler: reply(server.requests[-1])(handler)]
    endpoint = Endpoint(LlmSettings(server.url, timeout=timeout))
    questions = (Question(Task.REFACTORING, "You review code.", each, 1842, SCHEMA) for each in prompts)
    return [asyncio.run(endpoint.ask(each, lambda _: None)).text for each in questions]


def rejection(message):
    return plain(400, {"error": {"message": message}})


@pytest.mark.parametrize(
    ("key", "message", "lost", "gained"),
    [
        (
            "max_tokens",
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            {"max_tokens"},
            {"max_completion_tokens"},
        ),
        ("temperature", "'temperature' does not support 0.2 with this model.", {"temperature"}, set()),
        ("stream", "Streaming is not supported for this model", {"stream", "stream_options"}, set()),
        ("stream_options", "Bad request", {"stream_options"}, set()),
    ],
)
def test_only_the_rejected_option_changes_and_only_once(llm_server, key, message, lost, gained):
    def reply(request):
        return rejection(message) if key in request else WHOLE

    assert answers(llm_server, reply, "one", "two") == ["{}", "{}"]
    sent = [each.keys() - {"path", "key", "messages"} for each in llm_server.requests]
    assert sent == [EVERY_OPTION, *[EVERY_OPTION - lost | gained] * 2]


@pytest.mark.parametrize(
    "wording",
    [
        "This model's maximum context length is 4096 tokens. However, you requested {both} tokens "
        "({prompt} in the messages, {cap} in the completion).",
        "'max_tokens' or 'max_completion_tokens' is too large: {cap}. This model's maximum context length "
        "is 4096 tokens and your request has {prompt} input tokens",
    ],
)
def test_the_cap_fits_a_small_context_and_the_schema_stays(llm_server, wording):
    def reply(request):
        prompt, cap = 12 * request["messages"][1]["content"].count("\n"), request.get("max_tokens", 1)
        message = wording.format(prompt=prompt, cap=cap, both=prompt + cap)
        return rejection(message) if prompt + cap > 4096 else WHOLE

    assert answers(llm_server, reply, LINE * 80, LINE * 160) == ["{}", "{}"]
    _, first, second = llm_server.requests
    assert (first["max_tokens"], "response_format" in first) == (4096 - 960, True)
    assert (second["max_tokens"] > 1000, "response_format" in second) == (True, True)
    with pytest.raises(LlmError, match="--max-model-len"):
        answers(llm_server, reply, LINE * 400)


def ollama(tokens_read):
    def reply(handler):
        streamed("clean", done=False)(handler)
        usage = {"prompt_tokens": tokens_read}
        handler.event({"choices": [], "system_fingerprint": "fp_ollama", "usage": usage})

    return lambda request: reply if request.get("stream_options") else streamed("clean")


@pytest.mark.parametrize(("lines", "tokens_read"), [(360, 4096), (360, 2050), (600, 3000)])
def test_a_silently_shortened_question_is_noticed(llm_server, lines, tokens_read):
    with pytest.raises(LlmError, match="OLLAMA_CONTEXT_LENGTH"):
        answers(llm_server, ollama(tokens_read), LINE * lines)


@pytest.mark.parametrize("tokens_read", [4350, 12])
def test_a_long_question_that_was_read_or_cached_is_answered(llm_server, tokens_read):
    assert answers(llm_server, ollama(tokens_read), LINE * 360) == ["clean"]


def trickle(delta):
    def reply(handler):
        handler.begin(200, {"Content-Type": "text/event-stream"})
        with suppress(OSError):
            for _ in range(12):
                handler.event({"choices": [{"delta": delta}]})
                time.sleep(0.15)
            handler.event({"choices": [{"delta": {"content": "done"}, "finish_reason": "stop"}]})

    return lambda _: reply


@pytest.mark.parametrize("delta", [{"content": " "}, {"reasoning_content": "hm"}])
def test_a_slow_model_runs_on_while_tokens_come(llm_server, delta):
    assert answers(llm_server, trickle(delta), "one", timeout=1.2)[0].strip() == "done"


def test_empty_events_do_not_keep_a_request_alive(llm_server):
    with pytest.raises(LlmError, match="no answer within"):
        answers(llm_server, trickle({}), "one", timeout=1.2)
