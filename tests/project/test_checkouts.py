"""The gates in checkouts as people really have them."""

import os
import subprocess
from pathlib import Path

import pytest

from refactorscore.project.gates.baseline import read_baseline
from refactorscore.project.gates.changes import Change
from support.checking import CLEAN, GIT, magic
from support.decay import tangle

BAD = tangle()


@pytest.fixture(params=["review", "diff"])
def gate(request, project):
    """Gives the exit status, and the files that it checked."""

    def run(ref="HEAD", *paths):
        if request.param == "diff":
            result = project.smells("--diff", ref, *paths)
        else:
            result = project.review("--format", "json", ref, *paths)
        return result.status, result.paths

    return run


def test_a_tracked_file_in_an_ignored_folder_is_checked(project, gate):
    project.commit({".gitignore": "build/\n", "src/build/a.c": CLEAN})
    project.write({"src/build/a.c": BAD, "src/build/made.c": BAD})
    assert gate() == (1, ["src/build/a.c"])


def test_what_git_ignores_by_its_own_settings_is_ignored(project, gate, tmp_path, monkeypatch):
    project.commit({"a.c": CLEAN})
    project.write({"../ignored": "mine.c\n", ".git/info/exclude": "local.c\n"})
    project.git("config", "core.excludesFile", tmp_path / "ignored")
    project.git("worktree", "add", "../linked")
    project.write(dict.fromkeys(["../linked/mine.c", "../linked/local.c"], BAD) | {"../linked/new.c": CLEAN})
    monkeypatch.chdir(tmp_path / "linked")
    assert gate() == (0, ["new.c"])


@pytest.mark.parametrize("options", [(), ("--filter=blob:none",)])
def test_files_that_a_sparse_checkout_lacks_excuse_nothing(project, gate, tmp_path, monkeypatch, options):
    project.commit({"in/a.c": CLEAN, "out/b.c": BAD})
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "--sparse", *options, project.folder.as_uri(), tmp_path / "sparse")
    project.git("-C", tmp_path / "sparse", "sparse-checkout", "set", "in")
    monkeypatch.chdir(tmp_path / "sparse")
    Path("in/a.c").write_text(BAD)
    assert gate() == (1, ["in/a.c"])


def test_a_sparse_checkout_checks_a_branchs_commits_outside_it(project, gate):
    project.commit({"in/a.c": CLEAN, "out/b.c": CLEAN})
    project.commit({"out/b.c": BAD})
    project.git("sparse-checkout", "set", "in")
    assert not Path("out").exists()
    assert gate("HEAD~") == (1, ["out/b.c"])


def test_a_sparse_checkout_keeps_the_baseline_of_absent_files(project):
    project.commit({"in/a.c": CLEAN, "out/b.c": magic()})
    project.smells("--write-baseline", "b.json")
    project.git("sparse-checkout", "set", "in")
    project.smells("--write-baseline", "b.json")
    assert read_baseline(Path("b.json")).files["out/b.c"].findings
    project.write({"in/a.c": magic()})
    assert project.smells("--baseline", "b.json").status == 1


def test_concluding_a_merge_is_blamed_only_for_what_it_adds(project, gate):
    theirs = tangle("theirs", range(20, 32))
    project.commit({"both.c": CLEAN})
    project.git("checkout", "-qb", "topic")
    project.commit({"both.c": theirs, "only_theirs.c": magic()})
    project.git("checkout", "-q", "main")
    project.commit({"both.c": BAD})
    assert subprocess.run([*GIT, "merge", "topic"], capture_output=True).returncode == 1
    project.write({"both.c": BAD + theirs})
    assert gate() == (0, ["both.c"])
    project.write({"both.c": BAD + theirs + tangle("fresh", range(40, 52))})
    assert gate() == (1, ["both.c"])


def test_a_linked_folder_is_the_folder_that_it_leads_to(project, gate, tmp_path):
    project.write({"src/a.c": BAD, "src/b.c": CLEAN})
    Path("link").symlink_to("src")
    (tmp_path / "outside").symlink_to(project.folder / "src")
    project.commit({})
    project.smells("--write-baseline", "b.json")
    assert gate("HEAD", "link") == gate("HEAD", "../outside") == gate() == (0, [])
    assert project.smells("link", "--baseline", "b.json").status == 0
    assert "link" not in project.review().out
    project.write({"src/b.c": BAD})
    assert gate("HEAD", "link") == (1, ["src/b.c"])


SPELLINGS = pytest.mark.parametrize(
    ("known", "other"), [("Name", "name"), ("caf\u00e9", "cafe\u0301")], ids=["case", "Unicode form"]
)


def add_spelling(known, other):
    """Gives a folder's files second names, as a disk of macOS or Windows does."""
    Path(other).mkdir()
    for each in Path(known).iterdir():
        os.link(each, Path(other, each.name))


@SPELLINGS
def test_a_name_that_the_disk_spells_differently_keeps_its_past(project, gate, known, other):
    project.commit({f"{known}/a.c": BAD})
    add_spelling(known, other)
    assert gate() == (0, [])
    Path(other, "a.c").write_text(CLEAN + BAD)
    assert gate("HEAD", other) == (0, [f"{other}/a.c"])


@SPELLINGS
def test_a_different_file_with_a_like_name_is_new(project, gate, known, other):
    project.commit({f"{known}/a.c": BAD})
    project.write({f"{other}/a.c": BAD})
    assert gate() == (1, [f"{other}/a.c"])


@SPELLINGS
def test_a_commit_is_reviewed_under_any_spelling_of_a_folder(project, known, other):
    project.commit({"a.c": CLEAN})
    project.commit({f"{known}/a.c": BAD})
    Path(other).symlink_to(known)
    change = Change(project.folder, [Path(other)], "HEAD~", "HEAD")
    assert [source.name for source in change.sources] == [f"{known}/a.c"]


@SPELLINGS
def test_a_baseline_knows_a_file_under_any_spelling(project, known, other):
    project.commit({f"{known}/a.c": magic()})
    project.smells("--write-baseline", "b.json")
    add_spelling(known, other)
    assert project.smells(other, "--baseline", "b.json").status == 0
    project.smells(other, "--write-baseline", "b.json")
    assert list(read_baseline(Path("b.json")).files) == [f"{known}/a.c"]


def test_gits_advice_about_another_owner_is_shown(project, monkeypatch):
    project.commit({"a.c": CLEAN})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for run in (project.review(), project.smells("--diff", "HEAD")):
        assert run.status == 2
        assert "--add safe.directory" in run.err
    assert project.smells().paths == ["a.c"]
