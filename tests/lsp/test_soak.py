"""A day's work at random, in 50 buffers.

For the long run: `SOAK_EDITS=20000 SOAK_SOURCES=FOLDER pytest -s tests/lsp/test_soak.py`.
"""

import os
import random
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from refactorscore.syntax.languages import language_of_name
from refactorscore.text.files import read_source
from support.lsp import PATIENCE, ResponseError, applied, at, between
from support.samples import EXAMPLES

EDITS, BUFFERS = int(os.environ.get("SOAK_EDITS", 400)), 50
TYPED = [
    *"{}();\"'#,<x1 ",
    "\n",
    "\n",
    "",
    "",
    "/*",
    "*/",
    "//",
    "🚀",
    "if (a && b) ",
    " * 4711",
    "#if 0\n",
    "#endif\n",
]
CONFIGS = ["", 'preset = "designite"\n', "[rules]\nmagic-number = false\n", "not toml"]
CANCELLED, REFUSED = -32800, -32803
PLUG_IN = {"experimental": {"refactorscore": {"preview": True}}, "workspace": {"applyEdit": True}}


def sources(chance):
    if folder := os.environ.get("SOAK_SOURCES"):
        found = sorted(
            each
            for each in Path(folder).rglob("*.*")
            if language_of_name(each.name) and 3_000 < each.stat().st_size < 30_000
        )
        return [
            (each.name, read_source(each).snapshot.data.decode().replace("\r", ""))
            for each in chance.sample(found, BUFFERS)
        ]
    return chance.choices(list(EXAMPLES.items()), k=BUFFERS)


class Day:
    def __init__(self, editor, root, chance):
        self.editor, self.root, self.chance = editor, root, chance
        self.saved, self.texts, self.settings = {}, {}, {}
        self.line_counts, self.requests, self.commands, self.done = {}, [], [], Counter()
        for number, (name, text) in enumerate(sources(chance)):
            (path := root / f"{number}{name}").write_text(text, encoding="utf-8")
            self.saved[path.as_uri()] = text
        for uri in self.saved:
            self.open(uri)

    def note(self, uri, text):
        self.texts[uri], self.line_counts[uri, self.editor.versions[uri]] = text, text.count("\n")

    def open(self, uri):
        self.note(self.editor.open(uri, self.saved[uri], language_of_name(uri)), self.saved[uri])

    def place(self, uri, offset):
        before = self.texts[uri][:offset]
        return before.count("\n"), len(before.rpartition("\n")[2].encode("utf-16-le")) // 2

    def edit(self, uri):
        text, chance = self.texts[uri], self.chance
        start = chance.randrange(len(text) + 1)
        end = min(start + chance.choice([0, 0, 1, 5, 60]), len(text))
        typed = chance.choice([*TYPED, *chance.sample(text.splitlines(keepends=True) or [""], 1) * 8])
        if chance.random() < 0.1:
            # As undoing it all would, so that the code does not decay into noise.
            start, end, typed = 0, len(text), self.saved[uri]
        self.editor.change(uri, typed, between(self.place(uri, start), self.place(uri, end)))
        self.note(uri, text[:start] + typed + text[end:])

    def ask(self, uri):
        place = self.place(uri, self.chance.randrange(len(self.texts[uri]) + 1))
        method = self.chance.choice(["hover", "codeLens", "codeAction", "diagnostic"])
        params = {
            "textDocument": {"uri": uri},
            "position": at(*place),
            "range": between(place),
            "context": {"diagnostics": []},
        }
        self.requests.append(self.editor.start(f"textDocument/{method}", params))
        if self.chance.random() < 0.3:
            self.editor.notify("$/cancelRequest", {"id": self.requests[-1]})
            self.done["cancel"] += 1

    def refactor(self, uri):
        first = self.chance.randrange(self.texts[uri].count("\n") + 1)
        lines = between((first, 0), (first + self.chance.choice([0, 1, 3, 8]), 0))
        commands = [
            each.get("command") or {} for each in self.editor.actions(uri, lines, triggerKind=1) or []
        ]
        if offers := [each for each in commands if each.get("command") == "refactorscore.choose"]:
            choice = self.chance.choice(offers[0]["arguments"][0]["choices"])
            plan, name = choice["plan"], choice["name"] or ""
            with self.refusals():
                assert self.editor.command("preview", plan, name)["files"]
                self.apply("refactor", plan, name)

    def clean_up(self, uri):
        if functions := self.editor.command("fileReport", uri)["functions"]:
            line = functions[0]["range"]["start"]["line"]
            with self.refusals():
                self.apply("applyCleanUp", self.editor.command("planCleanUp", uri, line, {})["plan"])

    @contextmanager
    def refusals(self):
        try:
            yield
        except ResponseError as error:
            assert error.code == REFUSED, error
            self.done["refused"] += 1

    def apply(self, command, *arguments):
        self.editor.command(command, *arguments)
        for uri, edits in self.editor.params_of("workspace/applyEdit")[-1]["edit"]["changes"].items():
            if uri in self.texts:
                self.editor.change(uri, text := applied(self.texts[uri], edits))
                self.note(uri, text)
        self.done[f"applied by {command}"] += 1

    def abandon(self, uri):
        """The work goes on while a clean-up or one of the panel's lists is still being made."""
        line = self.chance.randrange(self.texts[uri].count("\n") + 1)
        name, *arguments = self.chance.choice(
            [("planCleanUp", uri, line, {})] * 8 + [("gradeWorkspace",), ("hotspots",)]
        )
        params = {"command": f"refactorscore.{name}", "arguments": arguments}
        self.commands.append(self.editor.start("workspace/executeCommand", params))
        if self.chance.random() < 0.5:
            self.editor.notify("$/cancelRequest", {"id": self.commands[-1]})

    def reopen(self, uri):
        self.editor.close(uri)
        self.open(uri)

    def configure(self, _):
        self.settings = {"sensitivity": self.chance.choice(["low", "medium", "high"])}
        self.editor.configure(**self.settings)
        self.write_config(self.chance.choice(CONFIGS))

    def write_config(self, text):
        (path := self.root / "refactorscore.toml").write_text(text)
        self.editor.notify(
            "workspace/didChangeWatchedFiles", {"changes": [{"uri": path.as_uri(), "type": 2}]}
        )

    def pause(self, uri):
        """Long enough for the parse, but not for the wait that half-typed code gets."""
        self.editor.actions(uri, between((0, 0)), only=["quickfix"])

    def work(self, edits):
        steps = {self.edit: 100, self.pause: 25, self.ask: 20, self.reopen: 2, self.configure: 0.3}
        steps |= {self.refactor: 10, self.clean_up: 1.5, self.abandon: 1.5}
        uri = next(iter(self.saved))
        while self.done["edit"] < edits:
            uri = self.chance.choice(list(self.saved)) if self.chance.random() < 0.25 else uri
            (step,) = self.chance.choices(list(steps), list(steps.values()))
            step(uri)
            self.done[step.__name__] += 1


def results(editor, uris):
    """Without the findings that are held for half-typed code, which a cold start never saw."""
    return {
        uri: (
            [each for each in editor.diagnostics(uri) if not each.get("data", {}).get("held")],
            {**editor.command("fileReport", uri), "version": None},
        )
        for uri in uris
    }


@pytest.mark.slow
def test_a_long_day_ends_as_a_cold_start_would(tmp_path, start_editor):
    editor = start_editor().initialize(tmp_path, PLUG_IN)
    day, memory = Day(editor, tmp_path, random.Random(0)), []
    for quarter in range(1, 5):
        day.work(EDITS * quarter // 4)
        results(editor, day.texts)
        memory.append(psutil.Process(editor.process.pid).memory_info().rss // 10**6)
    day.write_config(CONFIGS[1])

    cold = start_editor().initialize(tmp_path, PLUG_IN, day.settings)
    for uri, text in day.texts.items():
        cold.open(uri, text, language_of_name(uri))
    # Both servers bring their indexes up to date in the background.
    deadline = time.monotonic() + PATIENCE
    while (warm := results(editor, day.texts)) != (
        fresh := results(cold, day.texts)
    ) and time.monotonic() < deadline:
        time.sleep(0.5)
    assert warm == fresh
    assert sum(len(diagnostics) for diagnostics, _ in warm.values()) > BUFFERS

    for request in day.commands:
        editor.wait_for(
            lambda message, request=request: message.get("id") == request and "method" not in message
        )
    answers = {
        each["id"]: each.get("error", {}).get("code") for each in editor.received if "method" not in each
    }
    assert {answers[request] for request in day.requests} == {None, CANCELLED}
    assert {answers[request] for request in day.commands} <= {None, CANCELLED, REFUSED}
    assert day.done["applied by refactor"] and day.done["applied by applyCleanUp"]
    published, newest = editor.params_of("textDocument/publishDiagnostics"), {}
    for each in published:
        if each["uri"] not in day.texts:
            assert each["uri"].endswith("refactorscore.toml")
            continue
        if (version := each.get("version")) is None:
            assert each["diagnostics"] == []
            continue
        assert version >= newest.get(each["uri"], 0)
        newest[each["uri"]] = version
        assert all(
            found["range"]["end"]["line"] <= day.line_counts[each["uri"], version]
            for found in each["diagnostics"]
        )
    assert editor.stderr() == ""
    assert memory[-1] < 1.15 * memory[1]
    print(f"\n{dict(day.done)}, {len(published)} publications; MB after each quarter: {memory}")
