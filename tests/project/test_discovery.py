"""Which files a run finds."""

import os
import subprocess
from pathlib import Path

import pytest

from refactorscore.project.workspace.discovery import discover
from support.checking import CLEAN, magic

IGNORE_FILES = {
    ".gitignore": "build/\n*.gen.c\n/top.c\n!\nlib/*\n!lib/kept/\nout\n!out/a.c\n\\#odd.c\nx[\n",
    "src/.gitignore": "\ufefflocal.c\r\n!keep.gen.c\r\n",
}
NAMES = """
    a.c top.c #odd.c src/top.c src/local.c local.c src/x.gen.c src/keep.gen.c src/build/b.c build/b.c
    lib/a.c lib/kept/a.c lib/other/a.c out/a.c src/deep/local.c src/Upper.CPP notes.txt
"""


def names(*paths):
    return [source.name for source in discover(map(Path, paths))[0]]


def test_ignore_files_are_read_as_git_reads_them_with_or_without_git(project):
    project.write({**IGNORE_FILES, **dict.fromkeys(NAMES.split(), CLEAN)})
    without_git = names(".")
    project.git("init", "-q")
    listed = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"], text=True)
    by_git = sorted(name for name in listed.split() if name.lower().endswith((".c", ".cpp")))
    assert len(by_git) == 6
    assert without_git == names(".") == by_git
    assert names("src") == [name for name in by_git if name.startswith("src/")]
    project.write({".git/info/exclude": "a.c\n"})
    assert "a.c" not in names(".")


def test_what_is_named_is_checked_unless_the_project_excludes_it(project):
    project.write({".gitignore": "build/\n", "refactorscore.toml": 'exclude = ["old/"]\n'})
    project.write(dict.fromkeys(["a.c", "build/b.c", "old/c.c", ".hidden/d.c", "notes.txt"], CLEAN))
    assert names(".") == ["a.c"]
    assert names("build", ".hidden", "build/b.c", "./a.c", project.folder / "a.c") == [
        ".hidden/d.c",
        "a.c",
        "build/b.c",
    ]
    assert project.smells("old", "old/c.c", "notes.txt").skipped == {
        "notes.txt": "not a C, C++ or Java file",
        "old": "excluded by refactorscore.toml",
        "old/c.c": "excluded by refactorscore.toml",
    }


def test_the_nearest_configuration_counts(project):
    project.write(
        {"a/x.c": magic(), "b/x.c": magic(), "b/refactorscore.toml": "[rules]\nmagic-number = false\n"}
    )
    assert project.smells().findings == [("a/x.c", "magic-number")]
    project.write({"b/refactorscore.toml": "\ncolour = 1\n"})
    run = project.smells()
    assert run.status == 2
    assert "refactorscore.toml:2: unknown key" in run.err


def test_a_submodule_in_third_party_stays_third_party(project):
    project.write({".git/HEAD": "", "third_party/lib/.git": "gitdir: x", "third_party/lib/a.c": magic()})
    assert project.smells().findings == []
    assert project.smells("third_party/lib").findings == [("third_party/lib/a.c", "magic-number")]


def test_links_and_special_files_never_stop_a_run(project):
    project.write({"src/a.c": CLEAN})
    for link, target in {"src/up": "..", "self": "self", "gone.c": "nothing.c", "again.c": "src/a.c"}.items():
        Path(link).symlink_to(target)
    os.mkfifo("pipe.c")
    run = project.smells()
    assert (run.status, run.paths) == (0, ["src/a.c"])
    assert set(run.skipped) == {"src/up", "self", "gone.c", "again.c", "pipe.c"}
    assert (run.skipped["self"], run.skipped["pipe.c"]) == ("symbolic link loop", "not a regular file")
    assert project.smells("again.c").paths == ["again.c"]


def test_an_unreadable_folder_is_skipped(project, monkeypatch):
    project.write({"a.c": CLEAN, "locked/b.c": CLEAN})
    scandir = os.scandir
    monkeypatch.setattr(
        os, "scandir", lambda path: scandir("/no/such/folder" if str(path).endswith("locked") else path)
    )
    run = project.smells()
    assert (run.paths, list(run.skipped)) == (["a.c"], ["locked"])


@pytest.mark.parametrize(
    "name", ["a b.cpp", "-x.cpp", "new\nline.cpp", "漢.cpp", "[a]*.cpp", os.fsdecode(b"\xff.cpp")]
)
def test_odd_names_work_through_every_gate(project, name):
    project.commit({name: "struct A { void f(); };\nstruct B : A {};\n" + magic()})
    assert project.smells("--write-baseline", "b.json").paths == [name.replace("\udcff", "\\xff")]
    assert project.smells("--baseline", "b.json").status == 0
    project.write({name: CLEAN + magic()})
    assert project.smells("--diff", "HEAD").status == 0
    project.write({name: magic() + magic("cost")})
    assert len(project.smells("--diff", "HEAD").findings) == 1
