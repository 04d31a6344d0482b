"""A scripted OpenAI-compatible server on loopback, and answers for it to give."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

QUIET = " // refactorscore: ignore-file[magic-number]"
REPORT = """\
#include <stdio.h> // refactorscore: ignore-file[magic-number]

/* Prints a summary of the values. */
static int report(const int *values, int count) {
    int t = 0;
    /* Only the positive ones count. */
    for (int i = 0; i < count; i++) {
        if (values[i] > 0)
            t += values[i];
    }
    printf("total %d\\n", t);
    printf("of %d\\n", count);
    return t * 37;
}

int untouched(void) { return 1; }
"""
PRINTING = 'printf("total %d\\n", t);\nprintf("of %d\\n", count);'
WITH_CONTINUE = """\
static int report(const int *values, int count) {
    int t = 0;
    /* Only the positive ones count. */
    for (int i = 0; i < count; i++) {
        if (!(values[i] > 0))
            continue;
        t += values[i];
    }
    printf("total %d\\n", t);
    printf("of %d\\n", count);
    return t * 37;
}"""
REVIEW = "In Method level of report:\n1:Magic Number because 37 is not explained"


def plans(*entries):
    return json.dumps(
        {"plans": [dict(zip(("refactoring", "code", "name"), each, strict=True)) for each in entries]}
    )


RENAME = plans(("Rename Variable", "t", "total"))


def rewritten(code, refactoring="Extract Method"):
    lead = f"The appropriate refactor method is {refactoring} and there is the code after refactoring:"
    return f"{lead}\n```\n{code}\n```"


def streamed(text, finish="stop", done=True):
    def reply(handler):
        handler.begin(200, {"Content-Type": "text/event-stream"})
        for start in range(0, len(text), 20):
            handler.event({"choices": [{"delta": {"content": text[start : start + 20]}}]})
        if finish:
            handler.event({"choices": [{"delta": {}, "finish_reason": finish}]})
        if done:
            handler.wfile.write(b"data: [DONE]\n\n")

    return reply


def plain(status, body, **headers):
    def reply(handler):
        handler.begin(status, {name.replace("_", "-"): value for name, value in headers.items()})
        handler.wfile.write((body if isinstance(body, str) else json.dumps(body, indent=1)).encode())

    return reply


def stalled(handler):
    """Answers nothing, and notes when the client hangs up."""
    handler.begin(200, {"Content-Type": "text/event-stream"})
    handler.server.waiting.set()
    handler.rfile.read(1)
    handler.server.hung_up.set()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server = self.server
        server.requests.append({"path": self.path, "key": self.headers["Authorization"], **body})
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        (streamed(reply) if isinstance(reply, str) else reply)(self)

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def event(self, data):
        self.wfile.write(f"data: {json.dumps(data, ensure_ascii=False)}\n\n".encode())

    def log_message(self, *_):
        pass


class ScriptedServer(ThreadingHTTPServer):
    """Gives its replies in order, and the last one for ever."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.requests = [], []
        self.waiting, self.hung_up = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def prompt(self, number=-1):
        return self.requests[number]["messages"][-1]["content"]
