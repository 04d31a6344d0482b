"""A small LSP client that drives a real server process with plain JSON."""

import itertools
import json
import queue
import subprocess
import sys
import tempfile
import threading

from refactorscore.text.snapshot import ColumnUnit, Edit, Snapshot, Span

SERVE = [sys.executable, "-m", "refactorscore", "serve", "--stdio"]
PATIENCE = 120


class ResponseError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


def at(line, character):
    return {"line": line, "character": character}


def between(start, end=None):
    return {"start": at(*start), "end": at(*(end or start))}


def applied(text, edits):
    snapshot = Snapshot.of(text)

    def span(where):
        return Span(
            *(
                snapshot.offset(where[end]["line"], where[end]["character"], ColumnUnit.UTF16)
                for end in ("start", "end")
            )
        )

    return snapshot.apply(Edit(span(edit["range"]), edit["newText"]) for edit in edits).data.decode()


class Editor:
    def __init__(self, command=SERVE):
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.log
        )
        self.received = []
        self.answers = {"workspace/applyEdit": {"applied": True}}
        """What to answer to the server's requests, by method."""
        self.versions = {}
        self._ids = itertools.count(1)
        self._inbox = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        """Strict on purpose: any stray byte on stdout ends the conversation."""
        try:
            while line := self.process.stdout.readline():
                assert line.startswith(b"Content-Length: "), line
                while self.process.stdout.readline() != b"\r\n":
                    pass
                self._inbox.put(json.loads(self.process.stdout.read(int(line.split()[1]))))
        finally:
            self._inbox.put(None)

    def stderr(self):
        self.log.seek(0)
        return self.log.read().decode()

    def send_bytes(self, body, header=b"Content-Length"):
        self.process.stdin.write(b"%s: %d\r\n\r\n%s" % (header, len(body), body))
        self.process.stdin.flush()

    def send(self, **message):
        self.send_bytes(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def notify(self, method, params=None):
        self.send(method=method, params=params)

    def wait_for(self, wanted, since=0):
        """The first message from position `since` of `received` that `wanted` accepts."""
        for position in itertools.count(since):
            while position >= len(self.received):
                message = self._inbox.get(timeout=PATIENCE)
                assert message is not None, f"the server ended: {self.stderr()}"
                self.received.append(message)
                if "method" in message and "id" in message:
                    self.send(id=message["id"], result=self.answers.get(message["method"]))
            if wanted(self.received[position]):
                return self.received[position]
        raise AssertionError

    def drain(self):
        """Takes in what has arrived, and answers the server's requests."""
        while not self._inbox.empty():
            self.wait_for(lambda _: True, len(self.received))

    def start(self, method, params=None):
        self.send(id=(request := next(self._ids)), method=method, params=params)
        return request

    def result(self, request):
        response = self.wait_for(lambda message: message.get("id") == request and "method" not in message)
        if "error" in response:
            raise ResponseError(response["error"])
        return response["result"]

    def request(self, method, params=None):
        return self.result(self.start(method, params))

    def command(self, name, *arguments):
        return self.request(
            "workspace/executeCommand", {"command": f"refactorscore.{name}", "arguments": arguments}
        )

    def params_of(self, method):
        return [message.get("params") for message in self.received if message.get("method") == method]

    def initialize(self, root=None, capabilities=None, settings=None, process_id=None):
        params = {
            "processId": process_id,
            "rootUri": root and root.as_uri(),
            "capabilities": capabilities or {},
            "initializationOptions": settings,
        }
        self.capabilities = self.request("initialize", params)["capabilities"]
        self.notify("initialized", {})
        return self

    def configure(self, **settings):
        self.notify("workspace/didChangeConfiguration", {"settings": {"refactorscore": settings}})

    def open(self, uri, text, language="c"):
        self.versions[uri] = version = self.versions.get(uri, 0) + 1
        item = {"uri": uri, "languageId": language, "version": version, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})
        return uri

    def change(self, uri, text, where=None):
        self.versions[uri] += 1
        change = {"text": text, "range": where} if where else {"text": text}
        document = {"uri": uri, "version": self.versions[uri]}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def close(self, uri):
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri}})

    def diagnostics(self, uri):
        """The pushed diagnostics, once the server has dealt with all that was sent so far."""
        self.command("fileReport", uri)
        last = [each for each in self.params_of("textDocument/publishDiagnostics") if each["uri"] == uri][-1]
        assert last["version"] == self.versions[uri]
        return last["diagnostics"]

    def codes(self, uri):
        return [each.get("code") for each in self.diagnostics(uri)]

    def wait_for_codes(self, uri, wanted, since):
        """For changes that the server finds out about in the background."""

        def matches(message):
            params = message["params"] if message.get("method") == "textDocument/publishDiagnostics" else {}
            return params.get("uri") == uri and wanted([each.get("code") for each in params["diagnostics"]])

        return self.wait_for(matches, since)

    def hover(self, uri, line, character):
        found = self.request(
            "textDocument/hover", {"textDocument": {"uri": uri}, "position": at(line, character)}
        )
        return found and found["contents"]["value"]

    def actions(self, uri, where, **context):
        params = {"textDocument": {"uri": uri}, "range": where, "context": {"diagnostics": [], **context}}
        return self.request("textDocument/codeAction", params)

    def warnings(self):
        return [each["message"] for each in self.params_of("window/showMessage")]

    def stop(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        self.log.close()
