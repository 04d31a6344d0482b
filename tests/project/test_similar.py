import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from refactorscore.lsp.documents import path_of
from refactorscore.project.similar import index
from support.lsp import ResponseError, between
from support.samples import EXAMPLES

READ = """\
    FILE *stream = fopen(path, "rb");
    if (stream == NULL) {
        report_failure(path, errno);
        return -1;
    }
    size_t count = fread(buffer, 1, capacity, stream);
    fclose(stream);
"""
SORT = """\
    for (int outer = 1; outer < length; outer++) {
        while (values[outer - 1] > values[outer]) {
            swap_values(&values[outer - 1], &values[outer]);
        }
    }
"""
PADDING = "".join(f"int unrelated{number};\n" for number in range(9))
TODAY = (
    f"int load_theme(char *path) {{\n{READ.replace('buffer', 'theme')}}}\n\nvoid order(void) {{\n{SORT}}}\n\n"
)
# Every function is too long, so that each has a finding whatever the model says.
FLAGGED = "[rules.long-method]\nmax-lines = 2\n"


def extract(repository, name, body, message, **when):
    repository.save({f"{name}.c": f"{PADDING}int {name}(char *path) {{\n{body}}}\n"}, **when)
    helper = f"static int helper(char *path) {{\n{body}}}\n"
    after = f"{helper}{PADDING}int {name}(char *path) {{\n    helper(path);\n}}\n"
    return repository.save({f"{name}.c": after}, message, **when)


@pytest.fixture(autouse=True)
def _no_flagged_spans(monkeypatch, lenient_model):
    monkeypatch.setenv("REFACTORSCORE_MODEL", lenient_model)


@pytest.fixture
def past(repository):
    commits = {
        "read": extract(
            repository, "settings", READ, "Refactor reading\n\nIt is needed twice.", date="2021-02-03"
        ),
        "sort": extract(repository, "ranks", SORT, "Extract a helper for sorting"),
        "feature": extract(repository, "fonts", READ, "Add fonts"),
    }
    repository.write({"today.c": TODAY})
    return commits


def found(repository, line=1):
    return [match["commit"] for match in repository.json("similar", f"today.c:{line}")["matches"]]


def index_file(repository):
    (file,) = repository.folder.parent.glob("cache/similar-v*/*.sqlite3")
    return file


def test_the_closest_refactoring_comes_with_its_message_and_diff(repository, past):
    assert (found(repository, 1), found(repository, 11)) == ([past["read"]], [past["sort"]])
    text = repository.run("similar", "today.c:2:5:").out
    assert text.startswith(
        "Code like today.c:1-9 in past refactorings (the closest 1 of 2 refactoring commits)"
    )
    for expected in (past["read"], "2021-02-03", "    It is needed twice.", "--- a/settings.c"):
        assert expected in text
    assert "-    fclose(stream);\n+    helper(path);" in text
    assert "+static int helper(char *path) {" in text


def test_a_flagged_span_is_searched_rather_than_its_function(repository, past, strict_model):
    repository.write({"a.cpp": EXAMPLES["report.cpp"], "refactorscore.toml": 'sensitivity = "high"'})
    (file,) = repository.json("check", "a.cpp", "--model", strict_model)["files"]
    span = next(each for each in file["findings"] if each["rule"] == "refactor-prone")
    answer = repository.json("similar", f"a.cpp:{span['end_line']}", "--model", strict_model)
    assert (answer["start_line"], answer["end_line"]) == (span["start_line"], span["end_line"])


def test_search_syntax_and_escapes_stay_text(repository, past):
    commit = extract(
        repository, "odd", READ + '    NEAR("a" OR b*, NOT ^c:); /* \x1b[2J */\n', "Refactor \x1b[31m"
    )
    repository.write({"today.c": TODAY.replace("fclose(stream);", 'NEAR("a" OR b*, NOT ^c:);')})
    text = repository.run("similar", "today.c:1").out
    assert commit in text
    assert "\x1b" not in text


def test_the_index_reads_new_commits_only_and_forgets_lost_ones(repository, past, monkeypatch):
    found(repository)
    read, read_changes = [], index.read_changes
    monkeypatch.setattr(index, "read_changes", lambda *args: read.extend(args[1]) or read_changes(*args))
    newer = extract(repository, "icons", READ, "Refactor icons")
    assert found(repository) == [newer, past["read"]]
    repository.git("update-ref", "HEAD", past["feature"])
    assert found(repository) == [past["read"]]
    assert [commit.id for commit in read] == [newer]


def set_version(file):
    with closing(sqlite3.connect(file)) as database:
        database.executescript("DELETE FROM changes; PRAGMA user_version = 999")


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b"not a database" * 99),
        lambda file: file.write_bytes(file.read_bytes()[:5000]),
        lambda file: file.write_bytes(file.read_bytes()[:8192].ljust(file.stat().st_size, b"\xff")),
        set_version,
    ],
)
def test_a_damaged_or_outdated_index_is_rebuilt(repository, past, damage):
    found(repository)
    damage(index_file(repository))
    assert found(repository) == [past["read"]]
    with closing(sqlite3.connect(index_file(repository))) as database:
        assert database.execute("SELECT count(*) FROM changes").fetchone() == (2,)


def test_it_works_without_a_cache_folder(repository, past, monkeypatch):
    monkeypatch.setenv("REFACTORSCORE_CACHE_DIR", str(repository.folder / "today.c"))
    assert found(repository) == [past["read"]]


def test_no_match_is_no_error(repository, past, monkeypatch):
    repository.save({"other.c": "enum colour { RED, GREEN };\n"})
    run = repository.run("similar", "other.c:1")
    assert (run.status, run.out) == (0, "Nothing like other.c:1 in this repository's 2 refactoring commits\n")
    monkeypatch.chdir(repository.clone("--depth=1"))
    assert "shallow clone" in repository.run("similar", "today.c:1").out


@pytest.mark.parametrize(
    ("location", "message"),
    [
        ("today.c", "is not FILE:LINE"),
        ("today.c:0", "is not FILE:LINE"),
        ("today.c:10", "has no code at line 10"),
        ("today.c:999", "has no code at line 999"),
        ("gone.c:1", "gone.c: cannot be read"),
        ("../outside.c:1", "not in a git repository"),
    ],
)
def test_bad_input_names_its_cause(repository, location, message):
    repository.save({"today.c": TODAY, "../outside.c": TODAY})
    run = repository.run("similar", location)
    assert run.status == 2
    assert message in run.err


def test_the_code_action_opens_the_diffs_or_names_the_commits(repository, past, start_editor):
    repository.write({"refactorscore.toml": FLAGGED})
    editor = start_editor()
    editor.initialize(
        repository.folder, {"window": {"showDocument": {"support": True}, "workDoneProgress": True}}
    )
    uri = editor.open((repository.folder / "today.c").as_uri(), TODAY)
    outside = editor.open((repository.folder.parent / "outside.c").as_uri(), TODAY)
    assert "long-method" in editor.codes(uri)

    actions = editor.actions(uri, between((0, 5)))
    assert [action["title"] for action in actions[-2:]] == [
        "Show similar past refactorings",
        "Ignore long-method here",
    ]
    assert not list(repository.folder.parent.glob("cache/similar-v*"))
    command = {key: actions[-2]["command"][key] for key in ("command", "arguments")}
    assert command["command"] in editor.capabilities["executeCommandProvider"]["commands"]

    editor.answers["window/showDocument"] = {"success": True}
    editor.request("workspace/executeCommand", command)
    (shown,) = editor.params_of("window/showDocument")
    assert past["read"] in Path(path_of(shown["uri"])).read_text()
    assert "Searching past refactorings" in [
        each["value"].get("title") for each in editor.params_of("$/progress")
    ]
    assert editor.warnings() == []

    editor.answers["window/showDocument"] = {"success": False}
    editor.request("workspace/executeCommand", command)
    assert f"{past['read'][:10]} Refactor reading" in editor.warnings()[-1]
    with pytest.raises(ResponseError, match="not in a git repository"):
        editor.command("showSimilar", outside, 0)
