"""What a review says about a change, and when it fails."""

import re
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
from markdown_it import MarkdownIt

from refactorscore.analysis.grading.formula import FORMULA
from refactorscore.api.checks import open_checker
from refactorscore.api.reviews import review
from refactorscore.errors import UsageError
from support.checking import CLEAN, HOSTILE, magic, sarif_schema
from support.decay import plain, steps, tangle

BAD = tangle()
WARNINGS = '[rules]\nmagic-number = "warning"\nlong-method = "warning"\nrefactor-prone = "warning"\n'


@pytest.fixture
def reviewed(project):
    def run(before, after, *options):
        project.commit({"other.c": CLEAN} | before)
        project.write(after)
        result = project.review("--format", "json", *options)
        assert result.status == (result.json["verdict"] == "failed")
        return result.json

    return run


def told(document):
    """Each function's direction, old and new name, and whether it fails."""
    return [
        (each["direction"], *((each[side] or {}).get("name") for side in ("before", "after")), each["fails"])
        for each in document["changes"]
        if each["kind"] == "function"
    ]


@pytest.fixture
def borderline(project):
    """The length of a plain function in the middle of grade C."""
    counts = range(10, int(FORMULA.band_edges[2]), 5)
    # The model reads names, so each probe has the very text that the tests use.
    project.write({f"probes/{each}.c": plain("flat", each) for each in counts})
    grades = {each["path"]: each["functions"][0]["grade"] for each in project.graded("probes").json["files"]}
    project.write(dict.fromkeys(grades))
    graded_c = [each for each in counts if grades[f"probes/{each}.c"] == "C"]
    return graded_c[len(graded_c) // 3]


@pytest.mark.parametrize(
    "after",
    [
        {"a.c": tangle("sum_up", word="entry")},
        {"a.c": re.sub(r"( +total \+= .*)", r"{\n\1 /* why */\n}", BAD).replace(", ", ",\n  ")},
        {"a.c": None, "lib/b.c": BAD},
        {"a.c": CLEAN, "b.c": tangle("sum_up")},
    ],
    ids=["renamed", "reformatted", "file renamed", "moved and renamed"],
)
def test_names_layout_and_place_change_nothing(reviewed, after):
    document = reviewed({"a.c": BAD, "refactorscore.toml": WARNINGS}, after)
    assert (document["verdict"], document["changes"], document["findings"]) == ("passed", [], [])


def test_a_small_addition_to_bad_code_is_told_but_passes(reviewed):
    grown = BAD.replace("    return", "    if (total) total--;\n" * 3 + "    return")
    document = reviewed({"a.c": BAD, "refactorscore.toml": WARNINGS}, {"a.c": grown})
    assert (document["verdict"], told(document)) == ("passed", [("worse", "tangle", "tangle", False)])
    assert document["changes"][0]["detail"] == "lines 73 to 79, complexity 120 to 123"


def test_a_renamed_and_shortened_function_is_better(reviewed):
    document = reviewed({"a.c": BAD}, {"a.c": tangle("sum_up", range(8))})
    assert told(document) == [("better", "tangle", "sum_up", False)]
    (change,), (file,) = document["changes"], document["files"]
    assert change["after"]["score"] < change["before"]["score"]
    assert file["after"]["score"] < file["before"]["score"]


def test_splitting_passes_though_the_parts_are_bad(reviewed):
    halves = tangle("first", range(6)) + tangle("second", range(6, 12)).replace("total +=", "*total +=")
    caller = "int tangle(int *item, int total) {\n    return second(item, first(item, total));\n}\n"
    document = reviewed({"a.c": BAD, "refactorscore.toml": WARNINGS}, {"a.c": caller, "b.c": halves})
    assert document["verdict"] == "passed"
    assert sorted(told(document)) == [
        ("better", "tangle", "tangle", False),
        ("extracted", "tangle", "first", False),
        ("extracted", "tangle", "second", False),
    ]
    assert all(
        each["after"]["grade"] in "CDF" for each in document["changes"] if each["direction"] != "better"
    )


@pytest.mark.parametrize(
    ("after", "failing"),
    [
        ({"b.c": tangle("fresh", range(20, 32))}, "fresh"),
        ({"a.c": BAD + tangle("copy")}, "copy"),
        ({"b.c": BAD}, "tangle"),
        ({"a.c": tangle(parts=range(16))}, "tangle"),
        ({"a.c": tangle("fresh", range(20, 32)).replace("return", "total++; return")}, "fresh"),
        ({"a.c": tangle("moved") + tangle("copy")}, "copy"),
    ],
    ids=["new", "copied", "copied to a file", "grown", "in place of another", "moved and copied"],
)
def test_decay_fails(reviewed, after, failing):
    (change,) = (each for each in reviewed({"a.c": BAD}, after)["changes"] if each["fails"])
    place = change["after"]
    assert place["name"] == failing
    assert change["fix"] == f"refactorscore refactor {place['path']}:{place['line']} --clean"


def test_at_grade_c_only_nesting_and_copies_fail(reviewed, project, borderline):
    flat = plain("flat", borderline)
    assert told(reviewed({}, {"a.c": flat})) == [("new", None, "flat", False)]
    nested = flat.replace("step_3();", "if (a) if (b) if (c) step_3();")
    assert "3 new levels of nesting" in reviewed({"a.c": flat}, {"a.c": nested})["changes"][0]["reason"]
    project.write({"a.c": nested.replace("if (c) ", "")})
    assert project.review().status == 0
    project.write({"a.c": flat, "b.c": flat.replace("flat", "again").replace("step_3();", "")})
    assert "mostly a copy of `flat`" in project.review().out


def test_long_but_plain_code_fails_only_at_f_or_as_a_copy(reviewed, project):
    lengths = range(10, int(FORMULA.band_edges[-1]) + 20, 10)
    project.write({f"f{each}.c": plain("flat", each) for each in lengths})
    graded = {file["functions"][0]["grade"]: file["path"] for file in project.graded(".").json["files"]}
    at_d, at_f = (Path(graded[letter]).read_text() for letter in "DF")
    project.write({f"f{each}.c": None for each in lengths})
    assert told(reviewed({}, {"a.c": at_d})) == [("new", None, "flat", False)]
    assert "It is new, and grades F." in reviewed({"a.c": CLEAN}, {"a.c": at_f})["changes"][0]["reason"]
    copied = reviewed({"a.c": at_d}, {"b.c": at_d.replace("flat", "again")})
    assert "mostly a copy of `flat`" in copied["changes"][0]["reason"]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("".join(f"if (due_{each}) go_{each}();" for each in range(36)), "has a complexity of 36"),
        ("if (a) if (b) if (c) if (d) if (e) if (f) go();", "nests 6 deep"),
    ],
)
def test_a_new_function_fails_for_its_tangle_before_it_is_f(reviewed, body, reason):
    (change,) = reviewed({}, {"a.c": plain("fresh", 25).replace("step_3();", body)})["changes"]
    assert change["after"]["grade"] in "CD"
    assert reason in change["reason"]


LOOP = "if (wanted) { begin(); while (more()) { next(); if (last()) end(); } }"


@pytest.mark.parametrize(
    ("old", "new", "fails"),
    [
        ("", LOOP, True),
        ("if (x) if (y) go();", LOOP, False),
        ("if (x) if (y) go();", "if (a) if (b) if (c) stop();", True),
        ("if (x) if (y) if (z) go();", "if (a) { one(); if (b) { two(); if (c) step_4(); } }", True),
    ],
    ids=["much deeper", "an ordinary loop", "a pyramid", "old code buried"],
)
def test_which_three_new_levels_fail(reviewed, borderline, old, new, fails):
    before = plain("flat", borderline).replace("step_3();", old)
    after = before.replace("step_4();", new if "step_4" in new else f"step_4(); {new}")
    assert told(reviewed({"a.c": before}, {"a.c": after})) == [("worse", "flat", "flat", fails)]


def test_a_huge_function_may_gain_one_more_case(reviewed, project):
    huge = tangle(parts=range(40))
    more = huge.replace("    return", "".join(f"    case_{each}();\n" for each in range(60)) + "    return")
    assert told(reviewed({"a.c": huge}, {"a.c": more})) == [("worse", "tangle", "tangle", False)]
    project.write({"a.c": tangle(parts=range(50))})
    assert project.review().status == 1


def test_only_a_new_finding_of_a_warning_rule_fails(reviewed, project):
    document = reviewed({"a.c": CLEAN}, {"a.c": CLEAN + magic()})
    assert (document["verdict"], [each["fails"] for each in document["findings"]]) == ("passed", [False])
    project.write({"refactorscore.toml": WARNINGS})
    (finding,) = project.review("--format", "json").json["findings"]
    assert (finding["fails"], finding["fix"]) == (True, "refactorscore refactor a.c:5")


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"refactorscore.toml": "[review]\nmax-growth = 500\nmax-new-levels = 9\n"}, 0),
        ({"refactorscore.toml": '[[overrides]]\npaths = ["a.c"]\nreview.enabled = false\n'}, 0),
        ({"refactorscore.toml": '[[overrides]]\npaths = ["a.c"]\ntest = true\n'}, 0),
        ({"refactorscore.toml": 'review.tests = true\n[[overrides]]\npaths = ["a.c"]\ntest = true\n'}, 1),
        ({"a.c": "// refactorscore: ignore[review] a table of cases\n" + tangle(parts=range(16))}, 0),
        ({"refactorscore.toml": '[review]\nbad-grade = "E"\n'}, 2),
    ],
)
def test_the_project_sets_the_limits(project, files, status):
    project.commit({"a.c": BAD})
    project.write({"a.c": tangle(parts=range(16))} | files)
    assert project.review().status == status


def test_a_renamed_class_is_matched_and_never_fails(reviewed):
    document = reviewed(
        {"A.java": f"class A {{\n{BAD.replace('*', '')}}}\n"},
        {"A.java": None, "B.java": f"class B {{\n{tangle(parts=range(1)).replace('*', '')}}}\n"},
    )
    (change,) = (each for each in document["changes"] if each["kind"] == "class")
    assert (change["direction"], change["before"]["name"], change["after"]["name"]) == ("better", "A", "B")


@pytest.mark.parametrize(
    ("after", "verdict", "reasons"),
    [
        ({"notes.txt": "text"}, "nothing-checked", []),
        ({"a.c": b"\0\1\2" * 9}, "nothing-checked", ["binary file"]),
        ({"vendor/v.c": BAD}, "nothing-checked", ["third-party code"]),
        ({"a.c": "// note\n" + CLEAN}, "passed", []),
        ({"a.c": CLEAN.replace("return", "n++; ) return")}, "passed", ["this code does not parse"]),
    ],
)
def test_nothing_worse_differs_from_nothing_checked(reviewed, after, verdict, reasons):
    document = reviewed({"a.c": CLEAN}, after)
    assert (document["verdict"], [each["reason"] for each in document["not_analysed"]]) == (verdict, reasons)


@pytest.mark.parametrize("after", [f"// @generated\n{BAD}", b"\0\1\2" * 9], ids=["generated", "binary"])
def test_code_that_is_no_longer_analysed_is_not_praised_as_removed(reviewed, after):
    document = reviewed({"a.c": BAD}, {"a.c": after, "other.c": CLEAN + magic()})
    assert (document["changes"], len(document["not_analysed"])) == ([], 1)


def test_hints_are_only_in_the_json(reviewed, project):
    document = reviewed({"refactorscore.toml": '[rules]\nmagic-number = "hint"\n'}, {"a.c": magic()})
    assert [each["rule"] for each in document["findings"]] == ["magic-number"]
    assert "4711" not in project.review().out


def test_it_covers_the_checkout_from_any_folder_or_one_commit(project, monkeypatch):
    project.commit({"docs/a.txt": "text"})
    project.commit({"src/a.c": BAD})
    project.write({"src/a.c": CLEAN})
    monkeypatch.chdir("docs")
    assert project.review("HEAD~").status == 0
    assert "refactor ../src/a.c:1 --clean" in project.review("HEAD~", "--to", "HEAD").out
    assert project.review("HEAD", ".").out.startswith("Nothing was checked")
    assert project.review("HEAD~..HEAD").status == project.review("HEAD~...").status == 1
    assert "name a ref, such as HEAD, before any path" in project.review("../src").err
    assert "no such commit" in project.review("--to", "nothing").err


def test_the_facade_gives_plain_data(project):
    project.commit({"a.c": CLEAN})
    project.write({"a.c": BAD})
    with open_checker() as checker:
        result = review([], checker)
        assert (result.passed, result.changes[0].after.file) == (False, str(Path("a.c").absolute()))
        with pytest.raises(UsageError, match="needs the model"):
            review([], replace(checker, bundle=None))


def test_the_ci_formats_carry_the_decay_and_what_was_not_analysed(project):
    project.commit({"a.c": BAD, "half.c": CLEAN})
    grown = BAD.replace("    return", steps(range(20, 24)) + "    return")
    project.write({"a.c": magic() + grown, "half.c": "int f() { ) ; }"})
    github = project.review("--format", "github").out.splitlines()
    assert re.match(r"::warning file=a\.c,line=4,.*::a\.c:4: `tangle`: F .* --clean`\.$", github[0])
    assert "::warning::Not analysed half.c:1: this code does not parse" in github
    assert github[-2].startswith("::error::Review failed: 1 thing to fix")
    gitlab = [(each["check_name"], each["severity"]) for each in project.review("--format", "gitlab").json]
    assert (gitlab[0], gitlab[-1]) == (("review", "major"), ("not-analysed", "info"))
    sarif = project.review("--format", "sarif").json
    jsonschema.validate(sarif, sarif_schema())
    (run,) = sarif["runs"]
    assert run["tool"]["driver"]["rules"][run["results"][0]["ruleIndex"]]["id"] == "review"


def test_names_stay_text_in_every_format(project):
    names = [*HOSTILE, "`` <img src=x> [a](b) @team.c", "**a** | #1 :smile:.c"]
    project.commit({"a.c": CLEAN})
    project.write(dict.fromkeys(names, tangle("__a__") + magic("_b_")) | {f"{names[-2]}.h": b"\0\1\2" * 9})
    for form in ("text", "markdown", "json", "sarif", "github", "gitlab"):
        run = project.review("--format", form)
        assert run.status == 1
        assert not re.search(r"[\x1b\x9b\u202e]|##\[", run.out + run.err)
        assert form == "github" or not re.search(r"^\s*::", run.out, re.M)
    blocks = MarkdownIt().parse(project.review("--format", "markdown").out)
    parts = [part for block in blocks[3:] for part in block.children or ()]
    assert {part.type for part in parts} == {"text", "code_inline"}
    assert not re.search(
        r"img|team|smile|_a_|_b_", "".join(part.content for part in parts if part.type == "text")
    )
    assert f"{names[-2]}:1" in [part.content for part in parts]
