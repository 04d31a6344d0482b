import json
from pathlib import Path

import pytest

from refactorscore.cli.main import main

SOURCE = """\
int report(const int *values, int count) {
    int größe = 0, sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i] * 37;
    if (sum < 0)
        goto done;
    größe = sum / count + 1; /* count + 1 */
done:
    return größe;
}
"""


@pytest.fixture
def ask(project, capsys):
    Path("a.c").write_text(SOURCE, encoding="utf-8")

    def run(place, *flags):
        status = main(["refactor", f"a.c:{place}", "--format", "json", *flags])
        output = capsys.readouterr()
        return status, json.loads(output.out) if output.out else output.err

    return run


def saved():
    return Path("a.c").read_text(encoding="utf-8")


def test_lines_are_extracted_under_the_given_name(ask):
    status, answer = ask("3-4", "--kind", "extract-function", "--name", "total", "--write")
    change = answer["change"]
    assert (status, answer["version"], answer["refusal"], change["written"]) == (0, 1, None, True)
    assert [(each["function"], each["is_new"]) for each in change["grades"]] == [
        ("report", False),
        ("total", True),
        (None, False),
    ]
    assert change["grades"][0]["after"]["score"] < change["grades"][0]["before"]["score"]
    assert "sum = total(" in saved()


@pytest.mark.parametrize(
    "request_", [("7:13-7:24",), ("7", "--select", "sum/count"), ("1-9", "--select", "sum / count")]
)
def test_columns_count_characters_and_text_selects_the_same(ask, request_):
    status, _ = ask(*request_, "--kind", "extract-variable", "--name", "mean", "--write")
    assert (status, "mean = sum / count;\n    größe = mean + 1;" in saved()) == (0, True)


def test_a_refusal_names_a_range_that_works(ask):
    status, answer = ask("7-9", "--kind", "extract-function", "--write")
    assert (status, answer["change"], saved()) == (1, None, SOURCE)
    assert "goto" in answer["refusal"]["reason"]
    assert answer["refusal"]["nearest"] == "5-9"
    assert ask("3-9", "--kind", "extract-function")[0] == 0


@pytest.mark.parametrize("place", ["1", "2", "4", "3-4", "4:9"])
def test_all_that_is_listed_can_be_asked_for_again(ask, place):
    listed = ask(place, "--list")[1]["refactorings"]
    assert listed
    for each in listed:
        naming = ("--name", each["name"]) if each["name"] else ()
        status, answer = ask(each["range"], "--kind", each["kind"], *naming)
        assert (status, answer["change"]["steps"][0]["title"]) == (0, each["title"])


def test_the_first_listed_is_what_a_plain_request_takes(ask):
    assert ask("4", "--list")[1]["refactorings"][0]["title"] == ask("4")[1]["change"]["steps"][0]["title"]


def test_of_several_names_on_a_line_none_is_guessed(ask):
    status, answer = ask("2", "--kind", "rename-variable", "--name", "total")
    assert (status, "2:20-2:23" in answer["refusal"]["reason"]) == (1, True)
    assert ask("2:21", "--kind", "rename-variable", "--name", "total", "--write")[0] == 0
    assert "größe = 0, total = 0" in saved()


def test_an_undone_edit_is_a_refusal_and_the_build_stays_out_of_the_json(ask):
    status, answer = ask("3-4", "--write", "--verify", "echo building; exit 3")
    assert (status, answer["change"], saved()) == (1, None, SOURCE)
    assert "exited with status 3" in answer["refusal"]["reason"]


@pytest.mark.parametrize("name", ["count", "int", "two words", ""])
def test_a_bad_name_is_refused(ask, name):
    assert ask("2:21", "--kind", "rename-variable", "--name", name, "--write")[0] == 1
    assert saved() == SOURCE


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (("4-3",), "ends before it starts"),
        (("3-99",), "has no line 99"),
        (("3:1-4",), "FILE:FIRST-LAST"),
        (("3", "--kind", "extract"), "extract-function"),
        (("3", "--list", "--write"), "--list cannot be used with --write"),
        (("7", "--select", "count + 1 */"), "is not in the code"),
        (("7", "--select", "coun"), "is not in the code"),
    ],
)
def test_bad_usage_names_the_cause(ask, request_, message):
    status, error = ask(*request_)
    assert (status, message in error) == (2, True)


def test_a_later_copy_gets_the_fix_that_shares_both_and_no_rename_comes_first(ask):
    steps = "".join(
        f"    if (a[{n}] > n) total += weigh(a[{n}], n) {sign} 1;\n" for n, sign in enumerate("+-*/|")
    )
    copy = f"(const int *a, int n, int total) {{\n{steps}    return total;\n}}\n"
    Path("a.c").write_text(f"int weigh(int, int);\nint first{copy}int second{copy}")
    _, listing = ask("11:9", "--list")
    assert listing["refactorings"][0]["kind"] == "share-duplicates"
    status, _ = ask("11", "--name", "shared", "--write")
    assert (status, saved().count("shared("), saved().count("weigh(a[0]")) == (0, 3, 1)
