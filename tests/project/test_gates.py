"""Baselines and `--diff`, which share one notion of new and worse, and the editor's views of both."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refactorscore.api import focus
from refactorscore.errors import UsageError
from refactorscore.project.gates.baseline import read_baseline
from support.checking import CLEAN, HIERARCHY, magic, many_parameters, one_step
from support.decay import tangle
from support.samples import EXAMPLES, report_of

OLD = magic() + many_parameters()
OTHER_RULES = ("long-method", "complex-method", "duplicated-across-files")
ONLY_PRONE = {
    "refactorscore.toml": "version = 1\n[rules]\n" + "".join(f"{each} = false\n" for each in OTHER_RULES)
}


@pytest.fixture(params=["baseline", "diff"])
def gate(request, project):
    """Accepts one state of the project, moves to another, and checks that."""

    def run(before, after, *options):
        options = options or ("--no-model",)
        project.commit(before)
        project.check("--write-baseline", "b.json", *options)
        project.write(after)
        result = project.graded(
            f"--{request.param}", "b.json" if request.param == "baseline" else "HEAD", *options
        )
        assert result.status == bool(result.findings)
        return result

    return run


@pytest.mark.parametrize(
    "after",
    [
        {"a.c": "\n\n" + many_parameters() + CLEAN + magic()},
        {"a.c": OLD.replace("\n", "\r\n")},
        {"a.c": OLD.replace("    ", "\t/* why */\n\t").replace(" * ", "*").encode("utf-16")},
        {"a.c": magic("cost") + many_parameters("broad")},
        {"a.c": OLD.replace("return n *", "return n + n *").replace("p0 + p1", "p2")},
        {"a.c": magic() + many_parameters(count=8)},
        {"a.c": magic(), "b.c": many_parameters()},
        {"a.c": None, "lib/renamed.c": OLD},
        {"a.c": None, "lib/renamed.c": OLD.replace("p0 + p1", "p2")},
        {"a.c": CLEAN},
    ],
    ids=[
        "moved",
        "crlf",
        "reformatted",
        "renamed",
        "edited",
        "improved",
        "split",
        "file-renamed",
        "renamed-and-edited",
        "fixed",
    ],
)
def test_what_is_not_new_passes(gate, after):
    assert gate({"a.c": OLD}, after).findings == []


@pytest.mark.parametrize(
    ("after", "new"),
    [
        ({"a.c": OLD + magic("cost")}, [("a.c", "magic-number")]),
        ({"a.c": OLD.replace("4711", "4712")}, [("a.c", "magic-number")]),
        ({"a.c": OLD.replace("    return n", "    n *= 4711;\n    return n")}, [("a.c", "magic-number")]),
        ({"copy.c": magic()}, [("copy.c", "magic-number")]),
        (
            {"a.c": many_parameters() + "int other(int k) {\n  return k / 4711;\n}\n"},
            [("a.c", "magic-number")],
        ),
    ],
    ids=["another function", "another number", "once more", "copied", "one fixed and one added"],
)
def test_what_is_new_fails(gate, after, new):
    assert gate({"a.c": OLD}, after).findings == new


def test_each_magic_number_of_a_function_is_accepted_by_itself(gate):
    both = "int f(int n) {\n    n *= 71;\n    return n * 72;\n}\n"
    assert (
        gate({"a.c": both}, {"a.c": magic("g", 71).replace("return n *", "n *=") + magic("f", 72)}).findings
        == []
    )
    assert "New in this function: 73." in gate({"a.c": both + "\n"}, {"a.c": both.replace("72", "73")}).out


def test_naming_one_of_many_numbers_does_not_make_the_next_one_new(gate):
    many = "int f(int n) {\n" + "".join(f"    n = n * {number};\n" for number in range(71, 80)) + "}\n"
    assert gate({"a.c": many}, {"a.c": many.replace("71", "RATE")}).findings == []


def test_a_worsened_finding_says_what_it_was(gate):
    (finding,) = gate({"a.c": OLD}, {"a.c": magic() + many_parameters(count=12)}).json["files"][0]["findings"]
    assert finding["rule"] == "long-parameter-list"
    assert "Worse than before" in finding["message"]


def test_a_class_defined_elsewhere_keeps_its_finding_when_its_methods_change_places(gate, project):
    methods = [f"int Shape::{name}() {{ return Circle().size(); }}\n" for name in ("area", "edge")]
    header = "class Shape { int area(); int edge(); };\nclass Circle : public Shape { int size(); };\n"
    before, after = {"s.h": header, "s.cpp": "".join(methods)}, {"s.cpp": "".join(reversed(methods))}
    assert gate(before | HIERARCHY, after).findings == []
    assert ("s.cpp", "cyclic-hierarchy") in project.smells().findings


def test_refactor_prone_is_new_when_it_grows(gate, strict_model):
    before = {"a.c": one_step(8), **ONLY_PRONE}
    assert gate(before, {"a.c": one_step(20)}, "--model", strict_model).findings == [
        ("a.c", "refactor-prone")
    ]


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("line_number", "lineno"),
        lambda text: text.replace("import_stock", "load").replace(", ", ",\n"),
        lambda text: re.sub(r"(\bif \(.*\)\n)(.*;\n)", r"\1{\n\2}\n", text),
    ],
    ids=["variable renamed", "function renamed and wrapped", "braces added"],
)
def test_names_and_layout_change_no_finding(gate, strict_model, edit):
    before = EXAMPLES["inventory.c"]
    assert edit(before) != before
    assert gate({"a.c": before}, {"a.c": edit(before)}, "--model", strict_model).findings == []


def test_a_string_that_a_formatter_breaks_worsens_nothing(gate):
    method = tangle(parts=range(40)).replace("*", "").replace("item, i)", 'item, i, total, "some text")')
    before = f'class Big {{\nString note = "some text";\n{method}}}\n'
    assert (
        gate({"Big.java": before}, {"Big.java": before.replace("some text", 'some "\n+ "text')}).findings
        == []
    )
    assert "blob" in Path("b.json").read_text()


@pytest.mark.parametrize("head", ["if", "while"])
def test_braces_after_a_condition_with_a_lambda_worsen_nothing(gate, head):
    def big(body):
        statement = f"{head} (any(x -> {{ return x.due(); }}, y -> {{ return y.paid(); }})) {body}\n"
        method = tangle(parts=range(40)).replace("*", "").replace("    return", f"{statement}    return")
        return {"Big.java": f"class Big {{\n{method}}}\n"}

    assert gate(big("total++;"), big("{\ntotal++;\n}")).findings == []
    assert "blob" in Path("b.json").read_text()


def test_longer_names_do_not_worsen_a_blob(gate):
    before = f"class Big {{\n{tangle(parts=range(40)).replace('*', '')}}}\n"
    assert gate({"Big.java": before}, {"Big.java": before.replace("item", "item_of_stock")}).findings == []
    assert "blob" in Path("b.json").read_text()


def test_a_renamed_and_shortened_function_is_matched_with_its_old_self(gate):
    assert gate({"a.c": tangle()}, {"a.c": tangle("shorter", range(8))}).findings == []


def test_an_unrelated_function_does_not_inherit_from_a_removed_one(gate):
    assert gate({"a.c": tangle()}, {"a.c": tangle("other", range(20, 28))}).findings


@pytest.mark.parametrize("text", ["all:\n\tcc a.c\n", '{"version": 1, "files": {}}', b"\0\1\2"])
def test_writing_a_baseline_replaces_no_other_file(project, text):
    project.write({"Makefile": text, "a.c": magic()})
    before = Path("Makefile").read_bytes()
    run = project.smells("--write-baseline", "Makefile", "a.c")
    assert (run.status, Path("Makefile").read_bytes()) == (2, before)
    assert "Makefile is not a baseline" in run.err


def test_a_baseline_with_a_conflict_is_written_only_whole(project):
    project.write({"a.c": magic(), "b.c": magic()})
    project.smells("--write-baseline", "b.json")
    sound = Path("b.json").read_text()
    conflict = sound.replace('  "b.c"', '<<<<<<< HEAD\n=======\n>>>>>>> topic\n  "b.c"')
    project.write({"b.json": conflict})
    run = project.smells("a.c", "--write-baseline", "b.json")
    assert (run.status, Path("b.json").read_text()) == (2, conflict)
    assert "refactorscore check . --write-baseline b.json" in run.err
    assert project.smells("--write-baseline", "b.json").status == 0
    assert Path("b.json").read_text() == sound


def test_after_a_model_upgrade_only_changed_functions_are_new(project, strict_model, lenient_model):
    steps = one_step(8)
    other = steps.replace("run", "walk").replace("show", "tell").replace("rest", "idle")
    project.write({"a.c": steps + other, **ONLY_PRONE})
    assert project.graded("--write-baseline", "b.json", "--model", lenient_model).findings == []
    upgraded = ("--baseline", "b.json", "--model", strict_model)
    project.write({"a.c": "// note\n" + other.replace("    ", "\t"), "b.c": steps})
    assert len(project.graded("--model", strict_model).findings) == 2
    assert project.graded(*upgraded).findings == []
    project.write({"b.c": steps.replace("skip(i)", "third(i, 1)"), "copy.c": other})
    assert project.graded(*upgraded).findings == [("b.c", "refactor-prone"), ("copy.c", "refactor-prone")]


def test_the_baseline_is_sorted_and_free_of_line_numbers(project):
    project.write({"b.c": OLD, "a.c": magic(), **EXAMPLES})
    project.smells("--write-baseline", "b.json")
    text = Path("b.json").read_text()
    document = json.loads(text)
    assert (document["version"], list(document["files"])) == (1, sorted(document["files"]))
    assert text.count('\n      {"scope": ') == sum(
        len(each["findings"]) for each in document["files"].values()
    )
    project.write({"b.c": "\r\n" + many_parameters() + magic()})
    project.smells("--write-baseline", "b.json")
    assert Path("b.json").read_text() == text


def test_a_baseline_serves_any_folder_and_any_part(project, monkeypatch):
    project.commit({"src/a.c": magic(), "lib/b.c": magic()})
    project.smells("--write-baseline", "b.json")
    monkeypatch.chdir("src")
    assert project.smells("a.c", "--baseline", "../b.json").status == 0
    project.write({"src/copy.c": magic()})
    assert project.smells("copy.c", "--baseline", "../b.json").status == 1
    project.smells("--write-baseline", "../b.json")
    assert list(read_baseline(Path("../b.json")).files) == ["lib/b.c", "src/a.c", "src/copy.c"]


def test_both_baseline_flags_tighten_but_never_loosen(project):
    project.write({"a.c": OLD})
    project.smells("--write-baseline", "b.json")
    for text, status in [(magic(), 0), (OLD, 1)]:
        project.write({"a.c": text})
        assert project.smells("--baseline", "b.json", "--write-baseline", "b.json").status == status
        assert len(read_baseline(Path("b.json")).files["a.c"].findings) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_saved_on_windows_is_read(project, encoding):
    project.write({"a.c": OLD})
    project.smells("--write-baseline", "b.json")
    project.write({"b.json": Path("b.json").read_text().replace("\n", "\r\n").encode(encoding)})
    assert project.smells("--baseline", "b.json").status == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "b.json:1: the baseline is not valid JSON"),
        ('{"version": 1,\n<<<<<<< HEAD\n', "b.json:2: the baseline has a merge conflict"),
        ('{"version": 2}', "format version 2"),
        ('{"version": 1, "grade": "A", "files": []}', "is not a refactorscore baseline"),
        ('{"version": 1, "model": null, "files": {"a.c": 3}}', "is damaged"),
        ("[" * 100_000, "is damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_baseline_names_the_cause(project, text, cause):
    project.write({"b.json": text})
    run = project.smells("--baseline", "b.json")
    assert run.status == 2
    assert cause in run.err


_SOUND = (
    b'{"version": 1, "model": null, "files": {"a.c": {'
    b'"findings": [{"scope": "f", "rule": "r", "subject": "", "code": "0", "value": 1}], "functions": "0"}}}'
)


@given(
    st.integers(0, len(_SOUND)),
    st.integers(0, 12),
    st.binary(max_size=4) | st.sampled_from([b"NaN", b"[]", b"\\ud800"]),
)
def test_no_baseline_raises_anything_but_a_usage_error(tmp_path_factory, place, length, insert):
    path = tmp_path_factory.getbasetemp() / "fuzzed.json"
    path.write_bytes(_SOUND[:place] + insert + _SOUND[place + length :])
    try:
        assert isinstance(read_baseline(path).files, dict)
    except UsageError as error:
        assert str(path) in str(error)


def test_diff_compares_with_the_fork_point_and_checks_changed_files_only(project):
    project.commit({"a.c": OLD, "b.c": magic(), "crlf.c": magic()})
    project.git("checkout", "-qb", "topic")
    project.commit({"a.c": OLD + magic("cost", 99)})
    project.git("checkout", "-q", "main")
    project.commit({"b.c": CLEAN})
    project.git("checkout", "-q", "topic")
    project.write({"untracked.c": CLEAN, "crlf.c": magic().replace("\n", "\r\n")})
    run = project.smells("--diff", "main")
    assert (run.status, run.paths, run.findings) == (1, ["a.c", "untracked.c"], [("a.c", "magic-number")])


def test_diff_judges_old_files_by_their_old_neighbours(project):
    shape = "class Shape { Circle inner; }\n"
    project.commit({"Shape.java": shape, "Circle.java": "class Circle {}\n", **HIERARCHY})
    project.write({"Shape.java": f"\n{shape}", "Circle.java": "class Circle extends Shape {}\n"})
    assert ("Shape.java", "cyclic-hierarchy") in project.smells("--diff", "HEAD").findings


def test_diff_before_the_first_commit_with_a_bad_ref_and_in_a_shallow_clone(project, tmp_path):
    project.write({"a.c": magic()})
    project.git("init", "-q", "-b", "main")
    assert project.smells("--diff", "HEAD").status == 1
    project.commit({})
    project.commit({"b.c": CLEAN})
    assert project.check("--diff", "HEAD", "--fail-under", "A").status == 0
    for ref in ("nothing", "--output=x", ""):
        assert "no such commit" in project.smells(f"--diff={ref}").err
    project.git("clone", "--depth=1", project.folder.as_uri(), str(tmp_path / "shallow"))
    assert "git fetch --unshallow" in project.smells("--diff", "HEAD~1", tmp_path / "shallow").err


def shown(report, findings):
    return [report.parsed.text(each.span) for each in findings]


def test_the_editor_shows_the_new_findings_of_an_unsaved_buffer(project):
    def new_findings(name, ref="main"):
        return focus.ChangeFilter(Path(name), ref).new_findings(report)

    project.commit({"a.c": magic("a", 71) + magic("b", 72)})
    report = report_of(
        "// moved\n" + magic("b", 72) + magic("a", 71).replace("return", "return n +") + magic("c", 73)
    )
    assert shown(report, new_findings("a.c")) == ["73"]
    assert new_findings("new.c") == report.findings
    with pytest.raises(UsageError, match="no such commit"):
        new_findings("a.c", "nothing")
    project.commit({"a.c": report.parsed.snapshot.data})
    assert new_findings("a.c") == ()


def test_the_editor_hides_what_the_baseline_holds(project):
    report, baseline = report_of(magic("b", 72) + magic("a", 71)), Path("b.json").absolute()
    with pytest.raises(UsageError, match="there is no baseline file"):
        focus.findings_beyond_baseline(report, Path("a.c"), baseline, None)
    for accepted, left in [(magic("a", 71), ["72"]), (report.parsed.snapshot.data, [])]:
        project.write({"a.c": accepted})
        project.smells("--write-baseline", baseline)
        assert shown(report, focus.findings_beyond_baseline(report, Path("a.c"), baseline, None)) == left
