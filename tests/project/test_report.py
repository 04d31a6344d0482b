"""The page, in real Chromium."""

import base64
import os
import zlib
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from refactorscore.model.bundle import DEFAULT_BUNDLE, load_bundle
from refactorscore.project.checker import Checker
from refactorscore.project.hotspots.ranking import rank
from refactorscore.project.hotspots.survey import survey
from refactorscore.project.html.page import render_page
from refactorscore.project.html.trend import Trend
from refactorscore.project.results import Detail, FileResult, ProjectResult
from refactorscore.project.workspace.tasks import no_progress
from support.editors import PATIENCE_SECONDS, chromium
from support.past import function
from support.samples import EXAMPLES

REPORT = "refactorscore-report.html"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=chromium(), args=flags, timeout=0)


@pytest.fixture
def show(browser, repository):
    """Opens the report offline. Any error, dialog or request for another file fails the test."""
    page, problems = browser.new_page(offline=True, viewport={"width": 1400, "height": 900}), []
    address = (repository.folder / REPORT).as_uri()
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda problem: problems.append(str(problem)))
    page.on("request", lambda request: request.url.startswith(address) or problems.append(request.url))

    def open_report(fragment=""):
        page.goto(address + fragment)
        expect(page.locator("footer")).to_contain_text("Made by")
        return page

    yield open_report
    page.close()
    assert problems == []


def write_report(repository, *arguments):
    run = repository.run("report", *arguments)
    assert run.status == 0, run.err
    return run


def column(page, section, position):
    return page.locator(f"#{section} tbody td:nth-child({position})").all_text_contents()


def label(graded):
    return f"{graded['grade']} ({int(graded['score'])})"


def test_the_overview_agrees_with_the_command_line(repository, show):
    repository.save({"src/inventory.c": EXAMPLES["inventory.c"]}, date="2024-01-01")
    repository.save({"src/report.cpp": EXAMPLES["report.cpp"], "app/Orders.java": EXAMPLES["Orders.java"]})
    repository.write({"vendor/v.c": function("v"), "binary.c": b"\0\1\2\xff" * 50})
    assert "Skipped binary.c: binary file" in write_report(repository).err
    check, page = repository.graded().json, show()

    expect(page.locator(".medal")).to_have_text(f"{check['grade']}score {int(check['score'])}")
    expect(page.locator("#summary")).to_contain_text("Third-party code, graded apart")
    own = [file for file in check["files"] if file["origin"] == "own"]
    counts = [int(cell.split()[0]) for cell in column(page, "distribution", 2)]
    assert counts == [sum(file["grade"] == letter for file in own) for letter in "ABCDF"]
    past = repository.json("history", "--every", "month")["points"]
    titles = page.locator("#trend circle title").all_text_contents()
    assert sorted(title.split(",")[0] for title in titles) == [
        f"{each['label']}: {label(each)}" for each in past
    ]
    assert column(page, "skipped", 1) == ["binary.c"]

    tiles = page.locator("a.tile")
    expect(tiles).to_have_count(3)
    areas = {}
    for file in own:
        tile = tiles.filter(has_text=file["path"].split("/")[1])
        expect(tile).to_contain_text(label(file))
        areas[file["lines"]] = tile.evaluate("tile => tile.offsetWidth * tile.offsetHeight")
    assert max(area / lines for lines, area in areas.items()) < 1.05 * min(a / n for n, a in areas.items())
    page.locator("button.tile", has_text="src/").click(position={"x": 20, "y": 8})
    expect(tiles).to_have_count(2)
    (folder,) = (each for each in check["folders"] if each["path"] == "src")
    expect(page.locator(".crumbs .badge")).to_have_text(label(folder))

    listed = repository.json("hotspots", "--top", 15)["hotspots"]
    assert page.locator("#hotspots tbody a").all_text_contents() == [
        each["qualified_name"] for each in listed if each["grade"] != "A"
    ]
    for descending in (True, False):
        page.locator("#hotspots").get_by_role("button", name="Lines").click()
        lengths = [*map(int, column(page, "hotspots", 4))]
        assert lengths == sorted(lengths, reverse=descending) != sorted(lengths, reverse=not descending)
    page.locator("#files input").fill("ORDERS")
    assert column(page, "files", 1) == ["app/Orders.java"]
    assert str(repository.folder) not in page.content()


def test_choosing_a_rule_counts_only_its_findings(repository, show):
    catch = "void g() { try { f(); } catch (int e) {} }\n"
    repository.save({"a.cpp": "int f(int n) { return n * 4711; }\n" + catch})
    write_report(repository)
    page = show()
    assert column(page, "files", 4) == ["2"]
    page.locator("#rules").get_by_role("button", name="Empty Catch").click()
    assert column(page, "files", 4) == ["1"]
    page.locator("#files tbody a").click()
    expect(page.locator(".finding").first).to_be_visible()
    assert "`" not in page.locator(".code").inner_text()


def test_source_shows_shaded_lines_and_smells(repository, show, strict_model):
    text = "// café \f \u2028 one line\n" + function("price", "total *= 4711;")
    repository.write({"a.c": text.replace("\n", "\r\n").encode("utf-16")})
    write_report(repository, "--all", "--model", strict_model)
    page = show()
    expect(page.locator("#trend")).to_contain_text("not a git repository")
    page.locator("#hotspots tbody a").click()
    expect(page.locator(".row.target")).to_have_text("int price(int total) {")
    assert page.locator(".row").all_text_contents() == text.split("\n")[:-1]
    shaded = page.locator(".row.shaded").evaluate_all("rows => rows.map(row => Number(row.dataset.line))")
    assert shaded == [2, 3, 4, 5, 6, 7]
    expect(page.locator('[data-line="4"] + .finding')).to_contain_text("magic-number")
    page.go_back()
    expect(page.locator("#hotspots")).to_be_visible()


def test_source_and_file_names_stay_text(repository, show):
    markup = "</script><img src=x onerror=alert(1)><!--<script>$data ${data}"
    names = ["<img src=x onerror=alert(1)>/<!--<script>'\"&#%.c", "__proto__/constructor.c", "a</script>.c"]
    text = f'/* {markup} */\nint f(void) {{ return g("{markup}", 4711); }}'
    repository.write(dict.fromkeys([*names, os.fsdecode(b"\xff.c")], text))
    write_report(repository)
    page = show()
    for name in [*names, "\\xff.c"]:
        page.locator("#files").get_by_role("link", name=name).click()
        expect(page.locator("#viewer h1")).to_have_text(name)
        assert page.locator(".row").all_text_contents() == text.split("\n")
        page.get_by_role("link", name="Overview").click()
    assert page.locator("img").count() == 0


def test_source_can_be_left_out(repository, show):
    repository.save({"a.c": function("price", "total *= 4711; /* a secret */")})
    write_report(repository, "--no-source", "--no-trend")
    page = show("#file=a.c&line=3")
    expect(page.locator(".code")).to_contain_text("left out")
    expect(page.locator(".code")).to_contain_text("magic-number")
    packed = zlib.decompress(base64.b64decode(page.locator("#chunk-0").text_content()))
    assert b"magic-number" in packed
    assert "secret" not in packed.decode() + page.content()


@pytest.mark.parametrize(
    "files", [{}, {"empty.c": ""}, {"prose.c": "this is ) not ( code at all }\n", "a.c": "int a;\n"}]
)
def test_a_project_with_little_to_grade_still_gets_its_page(repository, show, files):
    repository.save(files)
    write_report(repository)
    assert sorted(column(show(), "files", 1)) == sorted(files)


def test_ten_thousand_files_keep_the_page_small_and_every_file_in_reach(repository, show):
    repository.write({"a.c": function("f")})
    found = survey(repository.folder, Checker(load_bundle(DEFAULT_BUNDLE), detail=Detail.LINE_SCORES))
    (file,), content = found.result.files, function("f").encode()
    names = [f"flat/f{n}.c" for n in range(5000)] + [f"deep/{n % 40}/{n % 7}/g{n}.c" for n in range(5000)]
    sources = (
        replace(file.source, path=repository.folder / name, name=name, load=lambda: content) for name in names
    )
    files = [FileResult(source, file.analysis) for source in sources]
    found = replace(found, result=ProjectResult(files, []), hotspots=rank(files[:1500], None))
    (repository.folder / REPORT).write_bytes(render_page(found, Trend(()), True, no_progress))

    page = show()
    expect(page.locator("#summary")).to_contain_text("10,000")
    page.locator(".tile").first.wait_for()
    assert page.locator("#overview *").count() < 5000
    page.locator("button.tile", has_text="flat/").click(position={"x": 20, "y": 8})
    page.locator("button.tile", has_text="more").first.click()
    page.locator("a.tile").first.click()
    expect(page.locator("#viewer h1")).to_contain_text("flat/f")
    page.go_back()
    page.locator("#files input").fill("g4999.c")
    page.locator("#files tbody a").click()
    expect(page.locator(".row").first).to_have_text("int f(int total) {")


def test_ctrl_c_leaves_the_old_report_and_nothing_else(repository, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    repository.write({"a.c": function("f"), REPORT: "the old report"})
    # The last moment: the new page is on the disk, under another name.
    monkeypatch.setattr("pathlib.Path.replace", interrupt)
    assert repository.run("report", "--no-cache").status == 130
    assert sorted(path.name for path in repository.folder.iterdir()) == ["a.c", REPORT]
    assert (repository.folder / REPORT).read_text() == "the old report"


@pytest.mark.parametrize(
    ("output", "message"),
    [("a.c", "named like a source file"), (".", "not a regular file"), ("no/r.html", "not a folder")],
)
def test_a_bad_output_path_is_refused(repository, output, message):
    repository.write({"a.c": "int a;\n"})
    run = repository.run("report", "-o", output)
    assert (run.status, message in run.err) == (2, True)
    assert (repository.folder / "a.c").read_text() == "int a;\n"
