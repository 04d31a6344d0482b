"""The MCP server, as the SDK's own client sees it over stdio."""

import json
import os
import re
import sys

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from support.checking import Project
from support.editors import ROOT

SOURCE = """\
int total(const int *values, int count) {
    int t = 0;
    for (int i = 0; i < count; i++) {
        if (values[i] < 0)
            goto done;
        t += values[i];
        t *= 3;
    }
done:
    return t;
}
"""
INVENTORY = (ROOT / "examples/inventory.c").read_text()


class Agent:
    def __init__(self, portal, client, folder):
        self.portal, self.client, self.folder = portal, client, folder

    def __call__(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        self.text, self.failed = result.content[0].text, result.is_error
        if result.structured_content is not None:
            assert json.loads(self.text) == result.structured_content
        return result.structured_content

    def save(self, name, text):
        (self.folder / name).write_text(text)
        return self("review", path=name)["digest"]

    def read(self, name):
        return (self.folder / name).read_text()


@pytest.fixture(scope="module")
def connected(tmp_path_factory, _private_environment):
    # The project's root lies above the workspace, as in a monorepo.
    top = tmp_path_factory.mktemp("top")
    (folder := top / "workspace").mkdir()
    Project(top, None).git("init", "-q")
    launch = "import sys; from refactorscore.cli.main import main; sys.exit(main())"
    server = StdioServerParameters(
        command=sys.executable, args=["-c", launch, "mcp", str(folder)], env=dict(os.environ)
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client, folder)


@pytest.fixture
def agent(connected):
    for old in connected.folder.parent.glob("**/*.[ch]*"):
        if ".git" not in old.parts:
            old.unlink()
    return connected


def test_the_tools_are_listed_and_none_takes_a_command(agent):
    tools = {each.name: each for each in agent.portal.call(agent.client.list_tools).tools}
    editing = {name for name, each in tools.items() if not each.annotations.read_only_hint}
    assert editing == {"refactor", "clean_up"}
    assert tools.keys() - editing == {"review", "review_changes", "hotspots", "list_refactorings"}
    assert {name for each in tools.values() for name in each.input_schema["properties"]} == {
        *("path", "ref", "range", "kind", "select", "steps", "function", "names", "write", "digest"),
        "max_tokens",
    }


def test_a_batch_is_shown_and_then_written_with_ranges_of_the_original(agent):
    agent.save("a.c", SOURCE)
    steps = [
        {"range": "2-10", "kind": "extract-function", "name": "weighted_sum"},
        {"range": "6-7", "kind": "extract-function", "name": "add_value"},
        {"range": 6, "select": "t", "kind": "rename-variable", "name": "sum"},
    ]
    shown = agent("refactor", path="a.c", steps=steps)
    assert (shown["written"], agent.read("a.c")) == (False, SOURCE)
    written = agent("refactor", path="a.c", steps=steps, write=True, digest=shown["digest"])
    assert (written["written"], written["diff"]) == (True, shown["diff"])
    assert "sum = add_value(" in agent.read("a.c")
    assert "return weighted_sum(values, count);" in agent.read("a.c")
    assert written["digest"] == agent("review", path="a.c")["digest"] != shown["digest"]


def test_one_refused_step_stops_them_all_and_each_refusal_is_told(agent):
    digest = agent.save("a.c", SOURCE)
    steps = [
        {"range": "2", "select": "t", "name": "sum"},
        {"range": "3-10", "kind": "extract-variable"},
        {"range": "6-7", "kind": "extract-function", "name": "total"},
        {"range": "6-8", "kind": "extract-function"},
    ]
    refusals = agent("refactor", path="a.c", steps=steps, write=True, digest=digest)["refusals"]
    assert (agent.failed, agent.read("a.c")) == (True, SOURCE)
    assert [each["step"] for each in refusals] == [2, 3, 4]
    assert [each.get("nearest") for each in refusals[1:]] == [None, "6-7"]


def test_a_file_that_changed_since_it_was_read_is_refused(agent):
    digest, steps = agent.save("a.c", SOURCE), [{"range": "6-7"}]
    agent.save("a.c", "\n" + SOURCE)
    agent("refactor", path="a.c", steps=steps, write=True, digest=digest)
    assert (agent.failed, "has changed since it was read" in agent.text) == (True, True)
    agent("refactor", path="a.c", steps=steps, write=True)
    assert (agent.failed, "needs `digest`" in agent.text) == (True, True)
    assert agent.read("a.c") == "\n" + SOURCE


@pytest.mark.parametrize("way", ["parent", "absolute", "symbolic link", "linked folder", "hard link"])
def test_nothing_outside_the_workspace_is_changed(agent, way):
    digest, outside, link = agent.save("a.c", SOURCE), agent.folder.parent / "b.c", agent.folder / "link.c"
    outside.write_text(SOURCE)
    if way == "hard link":
        link.hardlink_to(outside)
    else:
        link.symlink_to(outside.parent if way == "linked folder" else outside)
    path = {"parent": "../b.c", "absolute": str(outside), "linked folder": "link.c/b.c"}.get(way, "link.c")
    agent("refactor", path=path, steps=[{"range": "6-7"}], write=True, digest=digest)
    link.unlink()
    assert (agent.failed, "outside" in agent.text, outside.read_text()) == (True, True, SOURCE)


def test_a_rename_that_reaches_a_caller_outside_is_refused(agent):
    (agent.folder.parent / "b.c").write_text(
        "int total(const int *, int);\nint f(void) { return total(0, 0); }\n"
    )
    digest, steps = agent.save("a.c", SOURCE), [{"range": "1", "select": "total", "name": "sum_up"}]
    agent("refactor", path="a.c", steps=steps, write=True, digest=digest)
    assert (agent.failed, "b.c, which lies outside" in agent.text, agent.read("a.c")) == (True, True, SOURCE)


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("review", {"path": "gone.c"}, "gone.c"),
        ("review", {"path": "a\0.c"}, "no usable path"),
        ("review_changes", {"ref": "--output=x"}, "--output=x"),
        ("list_refactorings", {"path": "a.c", "range": "six"}, "FIRST-LAST"),
        ("refactor", {"path": "a.c", "steps": [{"range": "6-7", "new_name": "x"}]}, "new_name"),
        ("refactor", {"path": "a.c", "steps": [{"range": "6-7", "kind": "inline"}]}, "extract-function"),
        ("clean_up", {"path": "a.c", "function": "missing"}, "defines no function"),
    ],
)
def test_bad_input_names_the_cause(agent, tool, arguments, message):
    agent.save("a.c", SOURCE)
    agent(tool, **arguments)
    assert (agent.failed, message in agent.text) == (True, True), agent.text


def test_a_long_result_keeps_the_worst_and_says_what_it_left_out(agent):
    for number in range(40):
        (agent.folder / f"copy{number}.c").write_text(INVENTORY)
    for tool, key in (("review", "functions"), ("hotspots", "hotspots")):
        whole, short = agent(tool, max_tokens=100_000), agent(tool, max_tokens=500)
        kept = len(short[key])
        assert (len(agent.text) <= 1500, "left_out" in whole) == (True, False)
        assert kept and short[key] == whole[key][:kept]
        assert f"the last {len(whole[key]) - kept} of {len(whole[key])}" in short["left_out"]


def test_an_agent_finds_cleans_up_and_reviews_a_function(agent):
    agent.save("inventory.c", INVENTORY)
    project = Project(agent.folder.parent, None)
    project.git("add", "--all")
    project.git("commit", "-qm", "Start")
    worst = agent("hotspots")["hotspots"][0]
    listed = agent("list_refactorings", path=worst["path"], range=worst["range"].partition("-")[0])
    assert listed["refactorings"][0]["grades"][0].startswith(f"{worst['name']}: {worst['grade']} -> ")
    plan = agent("clean_up", path=worst["path"], function=worst["name"])
    helper = re.search(r"into `?(\w+)`?: [A-F] \(", " ".join(plan["steps"]))[1]
    arguments = {"names": {helper: "first_step"}, "write": True, "digest": plan["digest"]}
    agent("clean_up", path=worst["path"], function=worst["name"], **arguments)
    assert "first_step(" in agent.read("inventory.c")
    review = agent("review_changes")
    assert review["passed"]
    assert (worst["name"], "better") in [(each["name"], each["direction"]) for each in review["changes"]]


def test_a_diff_that_does_not_fit_gives_way_to_an_outline_of_all_of_it(agent):
    body = "".join(f"        t = t * {number} + values[{number}];\n" for number in range(60))
    head = "int mix(const int *values, int t) {\n    while (t < 9) {\n"
    agent.save("long.c", f"{head}{body}    }}\n    return t;\n}}\n")
    steps = [
        {"range": lines, "kind": "extract-function", "name": name}
        for lines, name in (("3-32", "mix_low"), ("33-62", "mix_high"))
    ]
    short = agent("refactor", path="long.c", steps=steps, max_tokens=500)
    assert ("diff" in short, len(agent.text) <= 1500) == (False, True)
    for line in ("static int mix_high(const int *values, int t) {", "t = mix_high(values, t);", "more moved"):
        assert line in short["diff_outline"]
    enough = int(re.search(r"max_tokens=(\d+)", short["left_out"])[1])
    whole = agent("refactor", path="long.c", steps=steps, max_tokens=enough)
    assert ("values[45]" in whole["diff"], "left_out" in whole) == (True, False)


def test_a_listing_says_why_a_function_has_no_range_to_extract(agent):
    agent.save("one.c", "int one(void) {\n    return 1;\n}\n")
    first = agent("list_refactorings", path="one.c", range=1)["refusals"][0]
    assert (first["kind"], first["reason"][:20]) == ("extract-function", "No range is offered.")
