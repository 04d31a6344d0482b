import os
import subprocess

import pytest

from refactorscore.git.commits import list_edits, resolve
from refactorscore.git.diffs import read_diffs
from support.past import function


def diffs_of(folder, **options):
    return list(read_diffs(folder, list_edits(folder, resolve(folder, "HEAD")), 10, **options))


@pytest.mark.parametrize("context", [0, 3])
def test_hunks_know_their_lines_whatever_the_context(repository, context):
    lines = [f"int v{number};\n" for number in range(20)]
    repository.save({"a.c": "".join(lines)})
    lines[2], lines[5], lines[15] = "int two;\nint more;\n", "", "   int   v15;\n"
    repository.save({"a.c": "".join(lines)})
    (diff,) = diffs_of(repository.folder, context=context)
    assert [(hunk.first_line, hunk.deleted, hunk.added) for hunk in diff.hunks()] == [
        (2, [b"int v2;"], [b"int two;", b"int more;"]),
        (5, [b"int v5;"], []),
    ]


@pytest.mark.parametrize(
    "name", ["a b.c", 'quo"te\t.c', "漢\n.C", os.fsdecode(b"\xff.c"), "-n.c", ":(top)*.c"]
)
def test_odd_names_and_text_that_looks_like_a_diff(repository, name):
    repository.save({name: "int a;\n"})
    text = f"++ b/other.c\ndiff --git a/x b/x\n@@ -1 +1 @@\n{'a' * 40}\n"
    repository.save({name: text})
    (diff,) = diffs_of(repository.folder)
    assert (diff.path, diff.hunks()[0].added) == (name, text.encode().splitlines())


@pytest.mark.parametrize("ref", ["--output=written", "--all", "-h", "", "HEAD\nHEAD", "HEAD:a.c"])
def test_a_ref_is_never_an_option(repository, ref):
    repository.save({"a.c": "int a;\n"})
    run = repository.run("history", f"--ref={ref}")
    assert (run.status, run.out) == (2, "")
    assert f"has no commit called {ref!r}" in run.err
    assert sorted(path.name for path in repository.folder.iterdir()) == [".git", "a.c"]


@pytest.fixture
def trap(tmp_path):
    """A program that leaves a mark, and the mark."""
    program, mark = tmp_path / "trap", tmp_path / "mark"
    program.write_text(f"#!/bin/sh\ntouch '{mark}'\n")
    program.chmod(0o755)
    return program, mark


COMMANDS = [("hotspots",), ("history",), ("history", "--every", "tag"), ("report",), ("similar", "a.c:1")]


def test_a_repositorys_settings_start_no_program(repository, trap):
    program, mark = trap
    repository.save({"a.c": function("one"), ".gitattributes": "*.c diff=ours filter=ours\n"})
    repository.save({"a.c": function("two")}, "Refactor")
    commit = subprocess.check_output(["git", "cat-file", "commit", "HEAD"])
    signature = b"\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n"
    signed = subprocess.check_output(
        ["git", "hash-object", "-tcommit", "-w", "--stdin"], input=commit.replace(b"\n\n", signature, 1)
    )
    repository.git("update-ref", "HEAD", signed.strip())
    repository.git("tag", "v1")
    drivers = (
        "diff.external",
        "diff.ours.textconv",
        "diff.ours.command",
        "filter.ours.clean",
        "filter.ours.smudge",
    )
    for key in ("core.fsmonitor", "core.pager", "gpg.program", *drivers):
        repository.git("config", key, program)
    repository.git("config", "log.showSignature", "true")

    assert [repository.run(*command).status for command in COMMANDS] == [0] * len(COMMANDS)
    assert not mark.exists()
    repository.git("log", "-p")
    assert mark.exists()


def test_a_partial_clone_fetches_nothing(repository, trap, monkeypatch):
    program, mark = trap
    repository.save({"a.c": function("one")}, date="2023-01-01")
    repository.git("tag", "v1")
    repository.save({"a.c": function("two")}, "Refactor")
    repository.git("config", "uploadpack.allowFilter", "true")
    monkeypatch.chdir(repository.clone("--filter=blob:none"))
    subprocess.run(["git", "config", "remote.origin.uploadpack", program], check=True)

    runs = {command[0]: repository.run(*command) for command in COMMANDS}
    assert not mark.exists()
    assert (runs["hotspots"].status, runs["report"].status) == (0, 0)
    assert "partial clone" in runs["hotspots"].out
    for name in ("history", "similar"):
        assert runs[name].status == 2
        assert "partial clone" in runs[name].err
    subprocess.run(["git", "show", "v1:a.c"], capture_output=True, check=False)
    assert mark.exists()
