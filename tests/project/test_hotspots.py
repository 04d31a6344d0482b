import pytest

from support.past import function

FILE = function("one") + function("two") + function("three")


def hotspots(repository, *arguments):
    return {each["name"]: each for each in repository.json("hotspots", *arguments)["hotspots"]}


def commit_counts(repository):
    return {name: each["commits"] for name, each in hotspots(repository).items()}


def twins(repository, *names):
    """Files of one content, so that the model cannot tell them apart."""
    repository.save(dict.fromkeys(names, function("same")), date="2015-01-01")


def edit(repository, name, message="Change", date="2024-06-01"):
    """Two commits that leave the file as it was."""
    repository.save({name: function("same", "log_a_step(total);")}, message, date)
    repository.save({name: function("same")}, message, date)


def priorities(repository):
    return {each["path"]: each["priority"] for each in repository.json("hotspots")["hotspots"]}


def test_a_plain_folder_is_ranked_by_score_smells_and_weight(repository, strict_model):
    config = [
        ("core/", "weight = 4"),
        ("quiet/", "rules = { magic-number = false }"),
        ("dead/", "weight = 0"),
    ]
    overrides = "".join(f'[[overrides]]\npaths = ["{path}"]\n{setting}\n' for path, setting in config)
    names = ("core/a.c", "plain/a.c", "quiet/a.c", "dead/a.c", "vendor/a.c")
    repository.write(
        {"refactorscore.toml": overrides, **dict.fromkeys(names, function("f", "total *= 4711;"))}
    )
    found = priorities(repository)
    assert list(found) == ["core/a.c", "plain/a.c", "quiet/a.c"]
    assert (found["core/a.c"], found["plain/a.c"]) == (100, 25)
    assert found["quiet/a.c"] < 25

    assert "No function outside the tests is graded below A" in repository.run("hotspots").out
    run = repository.run("hotspots", "--all", "--top", 1, "--model", strict_model)
    assert "Ranked with no history: this is not a git repository" in run.out
    assert "The first 1 of 3 functions" in run.out
    assert "core/a.c:1\n" in run.out
    assert "magic-number; weight 4" in run.out


def test_each_kind_of_history_raises_the_priority(repository):
    twins(repository, "a/idle.c", "b/neighbour.c", "b/old.c", "c/recent.c", "d/fixed.c", "e/refactored.c")
    edit(repository, "a/idle.c", date="2020-01-01")
    edit(repository, "b/old.c", date="2023-01-01")
    edit(repository, "c/recent.c")
    edit(repository, "d/fixed.c", "Fix a crash")
    edit(repository, "e/refactored.c", "Refactor the sum")
    found = priorities(repository)
    assert list(found) == [
        "e/refactored.c",
        "d/fixed.c",
        "c/recent.c",
        "b/old.c",
        "b/neighbour.c",
        "a/idle.c",
    ]
    assert len(set(found.values())) == len(found)
    first = repository.json("hotspots")["hotspots"][0]
    assert [first[key] for key in ("commits", "fixes", "refactorings", "last_changed")] == [
        2,
        0,
        2,
        "2024-06-01",
    ]


def test_a_commit_counts_for_the_function_that_it_changed(repository):
    repository.save({"a.c": FILE + function("gone")})
    for step in ("written_first(total);", "written_over_it(total);"):
        repository.save(
            {"a.c": function("one") + function("two", step) + function("three") + function("gone")}
        )
    last = function("one") + function("gone") + function("two", "written_over_it(total);") + function("three")
    repository.save({"a.c": last})
    repository.save({"a.c": last.replace(function("gone"), "")})
    repository.save({"a.c": last.replace(function("gone"), "").replace("    ", "\t")}, "Only whitespace")
    assert commit_counts(repository) == {"one": 0, "two": 2, "three": 0}


def test_history_follows_branches_renames_and_unsaved_work(repository):
    repository.save({"a.c": FILE})
    repository.git("switch", "-qc", "side")
    repository.save({"a.c": function("one") + function("two") + function("three", "from_the_side(total);")})
    repository.git("switch", "-q", "main")
    repository.save({"a.c": function("one", "from_the_main(total);") + function("two") + function("three")})
    repository.git("merge", "-q", "--no-edit", "side")
    text = (repository.folder / "a.c").read_text()
    repository.save({"a.c": None, "src/renamed.c": text}, date="2024-07-01")
    repository.write({"src/renamed.c": (function("new") + text).replace("\n", "\r\n")})
    assert commit_counts(repository) == {"new": 0, "one": 1, "two": 0, "three": 1}
    assert commit_counts(repository) == {"new": 0, "one": 1, "two": 0, "three": 1}


def test_a_mass_edit_counts_for_nothing(repository):
    repository.save({"a.c": function("one")})
    repository.save({"a.c": function("one", "renamed_everywhere();"), **{f"{n}.txt": "" for n in range(60)}})
    assert commit_counts(repository) == {"one": 0}


@pytest.mark.parametrize(
    ("state", "note"),
    [("empty", "no commit yet"), ("shallow", "shallow clone"), ("broken", "git cat-file failed")],
)
def test_missing_history_is_explained(repository, monkeypatch, state, note):
    repository.write({"a.c": FILE})
    if state == "empty":
        repository.git("init", "-q")
    elif state == "broken":
        repository.write({".git": "gitdir: nowhere"})
    else:
        repository.save({})
        repository.save({"a.c": FILE + function("four")})
        monkeypatch.chdir(repository.clone("--depth=1"))
    answer = repository.json("hotspots")
    assert note in answer["history_note"]
    assert {each["commits"] for each in answer["hotspots"]} == {0}
