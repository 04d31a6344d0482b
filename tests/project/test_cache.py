"""The cache, and the index of declarations that findings depend on."""

import os
import shutil
from pathlib import Path

import pytest

from refactorscore.analysis.analyse import analyse
from refactorscore.project import checking
from refactorscore.project.runner.cache import Cache, open_cache
from refactorscore.project.workspace import indexing
from refactorscore.project.workspace.discovery import discover
from refactorscore.project.workspace.roots import find_root
from refactorscore.project.workspace.sources import parse_content
from support.checking import CLEAN, HIERARCHY, magic

# The finding in Shape.java holds only while Circle.java says that a circle is a shape.
JAVA = {
    "Shape.java": "class Shape {\n  Circle inner;\n  int size() { return inner.size(); }\n}\n",
    "Circle.java": "class /* round */ Circle extends Shape { int size() { return 1; } }\n",
    **HIERARCHY,
}
CPP = {
    "shape.cpp": "class Shape {\n  Circle *inner;\n  int size() { return inner->size(); }\n};\n",
    "circle.h": "class Circle : public Shape { int size(); };\n",
    **HIERARCHY,
}
BYSTANDERS = {f"Other{n}.java": f"class Other{n} {{ String name() {{ return null; }} }}\n" for n in range(12)}


@pytest.fixture
def parses(monkeypatch):
    """The contents that were parsed."""
    seen = []
    parse_content = checking.parse_content
    for module in (checking, indexing):
        monkeypatch.setattr(
            module,
            "parse_content",
            lambda suffix, raw, *more: seen.append(raw.decode()) or parse_content(suffix, raw, *more),
        )
    return seen


def entries():
    return sorted(open_cache().folder.glob("??/*"))


def test_only_changed_content_is_analysed_again(project, parses):
    project.write({"a.c": CLEAN, "b.c": magic(), **JAVA})
    first = project.graded().out
    parses.clear()
    assert (project.graded().out, parses) == (first, [])
    before = Path("a.c").stat()
    project.write({"a.c": CLEAN.replace("same", "tame"), "b.c": None, "moved/c.c": magic()})
    os.utime("a.c", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "tame" in project.graded().out
    assert set(parses) == {CLEAN.replace("same", "tame")}


def test_a_checkout_elsewhere_hits_the_cache(project, parses, tmp_path):
    project.write(JAVA)
    project.smells()
    parses.clear()
    assert project.smells(shutil.copytree(project.folder, tmp_path / "copy")).findings
    assert parses == []


def test_settings_model_and_release_are_part_of_the_key(
    project, parses, strict_model, lenient_model, monkeypatch
):
    project.write({"a.c": magic()})
    assert project.graded("--model", strict_model).json["paper_score"] > 0
    assert project.graded("--model", lenient_model).json["paper_score"] == 0
    assert project.smells().findings
    project.write({"refactorscore.toml": "[rules]\nmagic-number = false\n"})
    assert not project.smells().findings
    parses.clear()
    monkeypatch.setattr("refactorscore.project.runner.cache.code_digest", lambda: "the next release")
    project.smells()
    assert parses == [magic()]


@pytest.mark.parametrize("bystanders", [{}, BYSTANDERS], ids=["whole index", "lazy index"])
@pytest.mark.parametrize("files", [JAVA, CPP], ids=["java", "cpp"])
def test_a_finding_follows_the_other_file_that_it_depends_on(project, files, bystanders):
    (name, _), (other, text), _ = files.items()
    project.write(files | bystanders)
    for content, expected in [
        (text, True),
        (text.replace("Shape", "Thing"), False),
        (text, True),
        (None, False),
    ]:
        project.write({other: content})
        assert ((name, "cyclic-hierarchy") in project.smells(name).findings) is expected


def test_one_file_gets_the_findings_of_the_project_and_the_editor_cheaply(project, parses):
    project.write({**JAVA, **CPP, **BYSTANDERS, "a.c": magic()})
    alone = project.smells("Shape.java", "--no-cache")
    assert alone.findings
    assert set(parses) & {*BYSTANDERS.values(), magic()} == set()
    whole = project.smells("--no-cache").json["files"]
    assert alone.json["files"][0] in whole
    index = indexing.project_index(find_root(project.folder), Cache())
    for source, file in zip(discover([Path()])[0], whole, strict=True):
        findings = analyse(
            parse_content(source.path.suffix, source.read()), source.settings, None, index
        ).findings
        assert [each.message for each in findings] == [each["message"] for each in file["findings"]]


def test_a_file_is_parsed_twice_only_if_a_later_one_changes_what_it_saw(project, parses):
    files = {"box.h": "class Box { int size(); };\n", "box.cpp": "int Box::size() { return 1; }\n"}
    project.write(files | BYSTANDERS)
    project.smells("--no-cache", "--jobs", 1)
    assert sorted(parses) == sorted((files | BYSTANDERS).values())
    parses.clear()
    project.write({"other.cpp": "class Box { int m; };\n"})
    project.smells("--no-cache", "--jobs", 1)
    assert {text for text in parses if parses.count(text) > 1} == {files["box.cpp"]}


def test_c_files_are_never_indexed(project, parses):
    project.write({"a.c": magic(), "a.h": CLEAN})
    project.smells()
    assert sorted(parses) == sorted([magic(), CLEAN])


def test_past_the_limit_each_file_is_judged_alone(project, monkeypatch):
    project.write(JAVA)
    assert project.smells().findings
    monkeypatch.setattr(indexing, "MOST_FILES", 1)
    assert not project.smells().findings
    assert not indexing.project_index(find_root(project.folder), Cache()).complete


@pytest.mark.parametrize(
    "damage",
    [
        lambda own, other: b"",
        lambda own, other: own[:-5],
        lambda own, other: own[:60] + bytes([own[60] ^ 1]) + own[61:],
        lambda own, other: other,
    ],
)
def test_a_damaged_cache_is_rebuilt(project, damage):
    project.write({"a.c": CLEAN, "b.c": magic(), **JAVA})
    first = project.smells()
    sound = [path.read_bytes() for path in entries()]
    for number, path in enumerate(entries()):
        path.write_bytes(damage(sound[number], sound[number - 1]))
    assert project.smells() == first
    assert [path.read_bytes() for path in entries()] == sound


def test_no_cache_and_an_unwritable_cache_change_nothing(project, tmp_path):
    project.write({"a.c": magic()})
    first = project.smells("--no-cache")
    assert not (tmp_path / "cache").exists()
    (tmp_path / "cache").write_text("in the way")
    assert project.smells() == first


@pytest.mark.parametrize("through_a_link", [False, True])
def test_a_cache_that_came_with_the_checkout_is_not_trusted(project, parses, monkeypatch, through_a_link):
    monkeypatch.setenv("REFACTORSCORE_CACHE_DIR", ".cache")
    project.commit({"a.c": magic()})
    project.smells()
    assert (project.smells().err, len(parses)) == ("", 1)
    if through_a_link:
        Path(".cache").rename("data")
        Path(".cache").symlink_to("data")
    project.commit({})
    assert "is not used" in project.smells().err
    assert len(parses) == 2


def test_entries_unused_for_a_month_are_removed(project):
    project.write({"a.c": CLEAN, "b.c": magic()})
    project.smells()
    for path in open_cache().folder.rglob("*"):
        os.utime(path, (0, 0))
    project.smells("a.c")
    assert len(entries()) == 1
