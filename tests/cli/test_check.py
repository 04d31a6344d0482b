"""What `check` reports, and its exit status."""

import shutil
import statistics
import sys
from pathlib import Path

import pytest

from refactorscore.model.bundle import DEFAULT_BUNDLE, load_bundle
from refactorscore.model.predictor import Predictor
from refactorscore.model.scorer import Scorer
from refactorscore.project import checking
from refactorscore.text import files
from support.checking import CLEAN, magic, one_step
from support.decay import plain
from support.samples import EXAMPLES, report_of

SOURCE = EXAMPLES["inventory.c"]


def test_json_holds_what_the_editor_sees(project):
    project.write({"src/a.c": SOURCE})
    report = report_of(SOURCE, scorer=Scorer(load_bundle(DEFAULT_BUNDLE)))
    run = project.graded("--line-scores")
    (file,) = run.json["files"]
    assert (run.status, run.err, run.json["version"], run.json["skipped"]) == (0, "", 1, [])
    assert (file["path"], file["language"]) == ("src/a.c", "c")
    for graded in (run.json, file):
        assert (graded["grade"], graded["score"]) == (report.grade.letter, report.grade.score)
        assert graded["median_window"] == statistics.median(report.scores.window_scores)
    assert [each["message"] for each in file["findings"]] == [each.message for each in report.findings]
    assert [each["score"] for each in file["functions"]] == [
        report.grade_of(each).score for each in report.parsed.functions
    ]
    for head, scores in file["line_scores"].items():
        assert scores == pytest.approx(getattr(report.scores, head)[: SOURCE.count("\n")], abs=1e-6)
    assert "line_scores" not in project.graded().json["files"][0]


def test_positions_count_code_points_from_one(project):
    project.write({"a.c": '\nint f(int n) {\n  g("🚀漢"); return n ? n * 4711 : 0;\n}\n'})
    (file,) = project.smells().json["files"]
    ((finding,), (function,)) = file["findings"], file["functions"]
    assert [finding[key] for key in ("start_line", "start_column", "end_line", "end_column")] == [
        3,
        27,
        3,
        31,
    ]
    assert [function[key] for key in ("name", "start_line", "end_line", "complexity")] == ["f", 2, 4, 2]


def test_a_refactor_prone_range_is_its_whole_span(project, strict_model):
    project.write({"a.c": one_step(8)})
    findings = project.graded("--model", strict_model).json["files"][0]["findings"]
    (finding,) = (each for each in findings if each["rule"] == "refactor-prone")
    assert finding["message"].startswith(f"Lines {finding['start_line']}–{finding['end_line']} are")


def test_text_only_counts_a_minor_long_method(project):
    project.write({"a.c": one_step(4, "minor") + one_step(12, "major")})
    findings = project.smells().json["files"][0]["findings"]
    assert [each["severity"] for each in findings if each["rule"] == "long-method"] == ["hint", "information"]
    text = project.check("--no-model").out
    assert ("`minor` has" in text, text.count("[long-method]")) == (False, 1)
    assert "1 minor long-method finding not listed" in text
    assert "`minor` has" in project.check("--no-model", "--all").out
    project.write({"refactorscore.toml": "version = 1\nrules = { long-method = 'warning' }\n"})
    assert "`minor` has" in project.check("--no-model").out


def test_folders_add_up_and_foreign_code_is_graded_apart(project, strict_model):
    project.write({"src/a/x.c": CLEAN, "src/b/y.c": CLEAN, "vendor/z.c": SOURCE, "src/p.pb.cc": SOURCE})
    document = project.graded("--model", strict_model).json
    one = document["files"][0]["paper_score"]
    assert document["paper_score"] == 2 * one > 0
    assert [(each["path"], each["paper_score"]) for each in document["folders"]] == [
        ("src", 2 * one),
        ("src/a", one),
        ("src/b", one),
    ]
    assert (document["vendored"]["paper_score"], document["generated"]["file_count"]) == (512, 1)
    assert not any(file["findings"] for file in document["files"] if file["origin"] != "own")


def test_a_project_is_weighted_by_the_code_in_its_functions(project):
    project.write({"a.c": SOURCE, "b.c": "void f(void) { one(); two(); three(); }"})
    document = project.graded().json
    bad, good = (file["score"] for file in document["files"])
    assert (bad + good) / 2 < 0.9 * bad < document["score"] < bad
    project.write({"c.h": "int declared(int n);\n" * 500, "d.c": CLEAN * 50})
    assert project.graded().json["score"] == document["score"]


def test_a_file_without_functions_has_nothing_to_grade_and_fails_no_gate(project):
    project.write(
        {"a.h": "int declared(int n);\n" * 50, "prose.c": "Dear all, ) this ] is = = } ( ( (\n" * 5}
    )
    run = project.check("a.h", "--fail-under", "A")
    assert (run.status, run.out.partition(":")[0]) == (0, "Nothing to grade (no functions)")
    (file,) = project.graded("a.h").json["files"]
    assert (file["grade"], file["score"], file["paper_score"] is None) == (None, None, False)
    assert project.check("--fail-under", "F").status == 1


def test_nothing_is_an_a_without_a_model_or_without_code(project):
    project.write({"a.c": CLEAN, "prose.c": "Dear all, ) this ] is no = = code } at all ( ( (\n" * 5})
    document = project.smells("a.c").json
    assert document["grade"] is document["files"][0]["functions"][0]["grade"] is None
    document = project.graded("prose.c").json
    assert document["grade"] is document["files"][0]["score"] is None
    assert document["files"][0]["not_analysed"][0]["start_line"] == 1
    text = project.check("prose.c").out
    assert text.startswith("Not analysed")
    assert "prose.c:1" in text
    assert project.check("prose.c", "--fail-under", "F").status == 1


@pytest.mark.parametrize(
    ("name", "comment", "save"),
    [
        ("a.c", "café", lambda text: text.encode("utf-8-sig")),
        ("a.c", "café", lambda text: text.encode("utf-16")),
        ("a.c", "café", lambda text: text.encode("utf-16-be")),
        ("a.c", "déjà vérifié", lambda text: text.encode("latin-1")),
        ("a.c", "在庫の一覧を表示します", lambda text: text.encode("shift_jis")),
        ("a.c", "plain", lambda text: text.replace("\n", "\r\n").encode()),
        ("a.c", "plain", lambda text: text.replace("\n", "\r").encode()),
        ("A.C", "plain", str.encode),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(project, name, comment, save):
    text = f"// {comment}\n/* {comment} */ int first(int n) {{ return n * 4711; }}\n{SOURCE}"
    project.write({"clean/a.c": text, f"saved/{name}": save(text)})
    # Each file would otherwise name the other as its copy.
    project.write({"refactorscore.toml": '[rules]\nduplicated-across-files = "off"\n'})
    clean, saved = project.graded("--line-scores").json["files"]
    assert clean["findings"]
    assert saved | {"path": ""} == clean | {"path": ""}


def test_bad_files_are_skipped_with_a_reason(project, monkeypatch):
    monkeypatch.setattr(files, "MAX_SOURCE_BYTES", 2**20)
    project.write({"a.c": CLEAN, "binary.c": bytes(range(256)) * 4, "big.c": b" " * 2**21, "locked.c": CLEAN})
    read_bytes = Path.read_bytes

    def refusing(path):
        # File modes do not stop root, who runs most CI jobs.
        if path.name == "locked.c":
            raise PermissionError(13, "Permission denied")
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", refusing)
    run = project.smells()
    assert (run.status, run.paths) == (0, ["a.c"])
    assert run.skipped == {
        "big.c": "2.0 MiB, over the limit of 1 MiB",
        "binary.c": "binary file",
        "locked.c": "cannot be read: Permission denied",
    }
    assert project.smells("a.c", "locked.c").status == 0
    alone = project.smells("locked.c")
    assert (alone.status, alone.err) == (2, "refactorscore: locked.c: cannot be read: Permission denied\n")


def test_a_crash_loses_one_file_and_is_not_cached(project, monkeypatch):
    project.write({"a.c": CLEAN, "b.java": "class B {}"})
    analyse = checking.analyse
    with monkeypatch.context() as patch:
        patch.setattr(
            checking, "analyse", lambda parsed, *rest: analyse(parsed.language == "c" and parsed, *rest)
        )
        run = project.smells()
    assert run.paths == ["a.c"]
    assert run.skipped["b.java"].startswith("internal error: AttributeError")
    assert project.smells().paths == ["a.c", "b.java"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.c", "missing.c: No such file"),
        ("--model nowhere", "there is no such folder"),
        ("--no-model --fail-under B", "need the model"),
        ("--line-scores", "needs --format json"),
        ("--diff main", "not in a git repository"),
        ("--baseline none.json", "there is no baseline file none.json"),
        ("--write-baseline a.c", "needs a file name of its own"),
        ("--write-baseline no/b.json", "there is no folder no"),
        ("--write-baseline b.json --diff main", "cannot go with --diff"),
    ],
)
def test_bad_usage_is_one_line_and_status_2(project, arguments, cause):
    project.write({"a.c": CLEAN})
    run = project.check(*arguments.split())
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert cause in run.err
    assert Path("a.c").read_text() == CLEAN


def test_a_damaged_bundle_is_one_message(project, tmp_path):
    project.write({"a.c": CLEAN, "b.c": magic()})
    bundle = shutil.copytree(DEFAULT_BUNDLE, tmp_path / "bundle")
    (bundle / "model.onnx").write_bytes(b"cut short")
    run = project.check("--model", bundle)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert "model.onnx is damaged" in run.err


def test_fail_under(project, strict_model, lenient_model):
    assert project.check("--fail-under", "F").status == 1
    project.write({"vendor/v.c": SOURCE})
    assert project.check("--fail-under", "A", "--model", strict_model).status == 0
    project.write({"a.c": SOURCE})
    assert [project.check("--fail-under", least).status for least in "BF"] == [1, 0]
    project.write({"refactorscore.toml": 'grade = "paper"'})
    assert project.check("--model", strict_model).status == 0
    assert project.check("--fail-under", "F", "--model", strict_model).status == 0
    assert project.check("--fail-under", "a", "--model", lenient_model).status == 0
    run = project.check("--fail-under", "D", "--model", strict_model)
    assert run.status == 1
    assert run.out.endswith("Gate failed: grade F (512) is worse than D\n")


def test_text_leads_with_the_grade_and_the_ten_worst_functions(project):
    project.write({"a.c": "".join(plain(f"f{size}", 50 * size) for size in range(1, 13))})
    lines = project.check().out.splitlines()
    assert lines[0].startswith("Grade F (")
    assert lines[2] == "Worst functions"
    assert [line.split()[-2] for line in lines[3:13]] == [f"f{size}" for size in range(12, 2, -1)]
    assert lines[13:14] in ([], [""])


@pytest.mark.parametrize(
    ("arguments", "listed"),
    [((), ["bad"]), (("--all",), ["checks", "bad", "good"]), (("tests",), ["checks"])],
)
def test_tests_and_a_grades_are_among_the_worst_only_when_asked_for(project, arguments, listed):
    project.write({"a.c": plain("bad", 100) + plain("good", 3), "tests/t.c": plain("checks", 300)})
    worst = project.check(*arguments).out.split("\n\n")[1].splitlines()
    assert [line.split()[-2] for line in worst[1:]] == listed


def test_colour_is_for_terminals_without_no_color(project, monkeypatch):
    project.write({"a.c": magic()})
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    plain = project.check("--no-model").out
    assert "\x1b" not in plain
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "\x1b[" in project.check("--no-model").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert project.check("--no-model").out == plain


def test_progress_shows_on_a_terminal_only(project, monkeypatch):
    project.write({"a.c": CLEAN})
    monkeypatch.setattr("refactorscore.cli.options._QUIET_SECONDS", 0)
    assert project.smells().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    run = project.smells()
    assert run.err.startswith("\r")
    assert run.paths == ["a.c"]


def test_the_model_reads_no_table_unless_the_output_has_the_papers_scores(project, monkeypatch):
    project.write({"a.c": "int table[] = {\n" + "1, 2, 3,\n" * 50 + "};\nint one() { return 1; }\n"})
    runs, predict = [], Predictor.predict
    monkeypatch.setattr(Predictor, "predict", lambda *given: runs.append(given) or predict(*given))
    assert project.check().status == 0
    assert not runs
    assert project.graded().json["paper_score"] is not None
    assert runs
