"""first_release/ holds code, and the baseline that commit 71faf7a wrote for it. Never write that again."""

from pathlib import Path

import pytest

from support.checking import magic

FILES = {path.name: path.read_text() for path in (Path(__file__).parent / "first_release").iterdir()}
# That release took this file for generated code, so its baseline knows nothing of it.
OVERLOOKED = {"shared.c": FILES.pop("shared.c")}
OTHER_RULES = """
preset = "designite"
[rules]
long-method = { max-lines = 2 }
blob = { max-lines = 2 }
duplicated-code = { max-tokens = 10 }
"""
GATE = ("--baseline", "baseline.json")


def test_unchanged_code_passes_with_todays_rules_and_model(project):
    project.write(FILES)
    assert project.graded().findings
    assert project.graded(*GATE).status == 0


def test_unchanged_code_passes_whatever_the_rules_have_become(project, strict_model):
    project.write(FILES | {"refactorscore.toml": OTHER_RULES})
    rules = {rule for _, rule in project.graded("--model", strict_model).findings}
    assert {"blob", "deficient-encapsulation"} <= rules
    assert project.graded(*GATE, "--model", strict_model).findings == []


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("int import_stock", magic() + "int import_stock", "magic-number"),
        ("line_number++;", "line_number++;" + " if (line_number) line_number--;" * 30, "long-method"),
    ],
    ids=["added", "grown"],
)
def test_changed_code_is_still_held_to_it(project, old, new, rule):
    assert old in FILES["inventory.c"]
    project.write(FILES | {"inventory.c": FILES["inventory.c"].replace(old, new)})
    assert ("inventory.c", rule) in project.smells(*GATE).findings


def test_git_vouches_for_a_file_that_the_release_passed_over(project):
    project.commit({name: text for name, text in (FILES | OVERLOOKED).items() if name != "baseline.json"})
    project.commit(FILES | {"with_it.c": magic("cost", 98)})
    project.commit({"later.c": magic("fee", 99)})
    assert ("shared.c", "magic-number") in project.smells().findings
    assert [path for path, _ in project.smells(*GATE).findings] == ["later.c", "with_it.c"]


@pytest.mark.parametrize("is_committed", [False, True], ids=["no git", "one commit, as in a shallow clone"])
def test_what_the_release_overlooked_passes_without_history(project, is_committed):
    overlooked = OVERLOOKED | {
        "a.tcc": magic("fee", 99),
        "gbk.c": f"//更新总数\n{magic('tax', 97)}".encode("gbk"),
    }
    (project.commit if is_committed else project.write)(FILES | overlooked | {"new.c": magic("cost", 98)})
    assert {path for path, _ in project.smells().findings} >= set(overlooked)
    assert project.smells(*GATE).findings == [("new.c", "magic-number")]


def test_an_overlooked_file_is_held_to_it_once_git_shows_a_change(project):
    project.commit(FILES | {"a.tcc": magic("fee", 99)})
    project.commit({"a.tcc": magic("fee", 98)})
    assert project.smells(*GATE).findings == [("a.tcc", "magic-number")]


def test_writing_it_for_one_file_keeps_the_others_passing(project):
    project.write(FILES | {"refactorscore.toml": OTHER_RULES, "new.c": magic()})
    assert project.smells("new.c", "--write-baseline", "baseline.json").status == 0
    assert project.smells(*GATE).findings == []


def test_a_baseline_of_this_release_does_not_excuse_a_stricter_rule(project):
    project.write(FILES)
    project.smells("--write-baseline", "baseline.json")
    project.write({"refactorscore.toml": OTHER_RULES})
    assert ("Parcel.java", "blob") in project.smells(*GATE).findings
