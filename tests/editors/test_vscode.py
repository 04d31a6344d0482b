"""The built VSIX in one VS Code window: two workspace folders, and the server on PATH."""

import json
import os
import re
import shlex
import shutil
import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.checking import commit_all
from support.code_server import open_vscode
from support.editors import EXAMPLES, ONE_FINDING, SERVER
from support.llm import plans, rewritten, stalled
from support.workbench import GRADE

FROM_WORKSPACE = "chosen-by-the-workspace"


class RecordedServer:
    """The real server, behind a script that notes its process id and all that it is sent."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        script = folder / "refactorscore"
        script.write_text(
            f"#!{shutil.which('bash')}\n"
            f"echo $$ >>{shlex.quote(str(folder / 'ids'))}\n"
            f'exec {shlex.quote(str(SERVER))} "$@" '
            f"< <({shutil.which('tee')} -a {shlex.quote(str(folder / 'received'))} 2>/dev/null)\n"
        )
        script.chmod(0o755)
        (folder / "git").symlink_to(shutil.which("git"))

    def process_ids(self) -> list[int]:
        return list(map(int, (self.folder / "ids").read_text().split()))

    def completed_starts(self) -> int:
        return self.received().count('"method":"initialized"')

    def received(self) -> str:
        return (self.folder / "received").read_text(errors="replace")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    return RecordedServer(tmp_path_factory.mktemp("programs"))


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    root = tmp_path_factory.mktemp("workspace")
    shutil.copytree(EXAMPLES, root / "shop")
    (root / "shop" / "stale.c").write_text(ONE_FINDING, encoding="utf-8")
    commit_all(root / "shop")
    (root / "strict").mkdir()
    (root / "strict" / "strict.c").write_text(ONE_FINDING, encoding="utf-8")
    (root / "strict" / "refactorscore.toml").write_text('[rules]\nmagic-number = "warning"\n')
    forbidden = str(root / FROM_WORKSPACE)
    settings = {
        # VS Code itself drops these,
        **{f"refactorscore.{key}": forbidden for key in ("server.path", "model", "llm.url")},
        # but not the same ones written as objects.
        "refactorscore": {"server": {"path": forbidden}, "model": forbidden, "llm": {"url": forbidden}},
        "refactorscore.sensitivity": "low",
    }
    folders = [{"path": "shop"}, {"path": "strict"}]
    (root / "two.code-workspace").write_text(json.dumps({"folders": folders, "settings": settings}))
    return root


@pytest.fixture(scope="module")
def window(tmp_path_factory, vsix, workspace, server):
    home = tmp_path_factory.mktemp("vscode")
    with open_vscode(home, vsix, workspace / "two.code-workspace", server.folder) as opened:
        yield opened


@pytest.fixture
def vscode(window, workspace):
    """Showing the file with one finding."""
    window.open(workspace / "shop" / "stale.c")
    expect(window.status).to_have_text(GRADE)
    expect(window.squiggles()).to_have_count(1)
    yield window
    window.reset()


def test_squiggle_lies_under_the_finding_after_non_ascii_text(vscode):
    squiggle, number = vscode.squiggles().bounding_box(), vscode.box_of("86400")
    assert (squiggle["x"], squiggle["width"]) == pytest.approx((number["x"], number["width"]), abs=2)


def test_hover_gives_the_finding_and_the_grade_and_links_to_the_rule(vscode):
    vscode.point_at("86400")
    expect(vscode.hover).to_contain_text(GRADE)
    expect(vscode.hover).to_contain_text("is_stale")
    vscode.hover.get_by_text("magic-number", exact=True).click()
    # Only a rendered page has this title. Playwright cannot read the web view's text.
    vscode.tabs.filter(has_text="Preview magic-number").locator(".codicon-close").click()
    expect(vscode.tabs).to_have_count(1)


def test_edit_clears_the_finding(vscode):
    vscode.page.mouse.dblclick(*vscode.centre_of("86400"))
    vscode.keyboard.type("0")
    expect(vscode.line("age > 0;")).to_be_visible()
    expect(vscode.squiggles()).to_have_count(0)


def test_fix_comes_before_ignore_and_is_applied_with_a_typed_name(vscode):
    vscode.open_actions_at("86400")
    expect(vscode.actions.nth(0)).to_contain_text("Extract 86400")
    expect(vscode.actions.filter(has_text="Ignore magic-number")).to_be_visible()
    vscode.keyboard.press("Enter")
    expect(vscode.preview).to_contain_text("86400")
    vscode.wait_for(
        lambda: (
            "name" in vscode.picker.locator(".quick-input-title").inner_text()
            or vscode.keyboard.press("Enter")
        )
    )
    vscode.type_name("not a name")
    expect(vscode.picker.locator(".monaco-inputbox.error")).to_be_visible()
    vscode.picker.locator("input[type=text]").fill("SECONDS_PER_DAY")
    expect(vscode.preview).to_contain_text("SECONDS_PER_DAY")
    # A click on the code must not lose the name.
    vscode.editor.first.click()
    vscode.picker.locator("input[type=text]").press("Enter")
    expect(vscode.preview).to_have_count(0)
    expect(vscode.line('puts("🚀漢é") < 0 || age > SECONDS_PER_DAY;')).to_be_visible()
    expect(vscode.picker).to_be_hidden()
    expect(vscode.squiggles()).to_have_count(0)


def test_hover_offers_the_fix(vscode):
    vscode.point_at("86400")
    vscode.hover.get_by_text("Quick Fix...").click()
    expect(vscode.actions.first).to_contain_text("Extract 86400")


def test_lens_and_status_bar_lead_to_the_worst_function(vscode, workspace):
    vscode.open(workspace / "shop" / "inventory.c")
    expect(vscode.status).to_have_text(GRADE)
    vscode.status.click()
    expect(vscode.choices).to_have_count(3)
    expect(vscode.choices.first).to_contain_text(re.compile(r"import_stock.*Grade [B-F] \(\d+\)"))
    vscode.keyboard.press("Enter")
    expect(vscode.page.locator('[id="status.editor.selection"]')).to_contain_text("(12 selected)")
    expect(vscode.lenses.first).to_contain_text(GRADE)
    vscode.lenses.first.click()
    expect(vscode.hover).to_contain_text("lower is better")
    vscode.configure({"display.codeLens": False})
    expect(vscode.lenses).to_have_count(0)


def test_findings_stay_during_a_pause_in_typing(vscode):
    vscode.go_to_line(3)
    vscode.keyboard.press("End")
    vscode.keyboard.insert_text("\n    int x = age->")
    # This hover comes from the analysis of the broken text.
    vscode.wait_for(lambda: "parse" in vscode.hover_text("is_stale"))
    vscode.page.wait_for_timeout(1500)
    expect(vscode.squiggles()).to_have_count(1)
    assert vscode.squiggles().bounding_box()["y"] == pytest.approx(vscode.box_of("86400")["y"], abs=5)


def test_choices_are_previewed_and_a_clean_up_is_renamed_applied_and_undone_at_once(vscode, workspace):
    vscode.open(workspace / "shop" / "Orders.java")
    expect(vscode.status).to_have_text(GRADE)
    before = vscode.status.inner_text()
    vscode.go_to_line(40)
    vscode.run("RefactorScore: Refactor Here…")
    expect(vscode.choices.first).to_contain_text(re.compile(r"invoice: [C-F] \(\d+\) → "))
    expect(vscode.preview).to_contain_text("invoice:")
    expect(vscode.choices.filter(has_text="…")).to_have_count(0)
    first = vscode.preview.inner_text()
    vscode.keyboard.press("ArrowDown")
    vscode.wait_for(lambda: vscode.preview.inner_text() != first)
    vscode.keyboard.press("Escape")
    expect(vscode.preview).to_have_count(0)
    expect(vscode.page.locator('[id="status.editor.selection"]')).to_contain_text("Ln 40,")

    vscode.go_to_line(21)
    vscode.open_actions_at("invoice", on_line="double invoice")
    expect(vscode.actions.first).to_contain_text("Clean up invoice")
    vscode.keyboard.press("Enter")
    vscode.choices.filter(has_text="Extract").first.click()
    vscode.type_name("myOwnStep")
    expect(vscode.choices.filter(has_text="myOwnStep").first).to_be_visible()
    expect(vscode.preview).to_contain_text("myOwnStep(")
    vscode.choices.filter(has_text="One Undo").click()
    expect(vscode.preview).to_have_count(0)
    expect(vscode.status).not_to_have_text(before)
    expect(vscode.lenses.first).to_contain_text("better than")
    vscode.keyboard.press("Control+z")
    expect(vscode.page.locator(".tab.dirty")).to_have_count(0)


@pytest.mark.parametrize("suffix", ["cu", "ino", "tcc"])
def test_other_suffixes_of_cpp_are_analysed(vscode, workspace, suffix):
    file = workspace / f"other.{suffix}"
    file.write_text(ONE_FINDING + ONE_FINDING.replace("is_stale", "is_old").replace("86400", "4711"), "utf-8")
    vscode.open(file)
    expect(vscode.squiggles()).to_have_count(2)


def test_untitled_buffer_is_analysed(vscode):
    vscode.run("File: New Untitled Text File")
    expect(vscode.status).to_be_hidden()
    vscode.run("Change Language Mode")
    vscode.choose("Java", "Java")
    vscode.editor.click()
    vscode.keyboard.insert_text("class Age { boolean isStale(long age) { return age > 86400; } }")
    expect(vscode.squiggles()).to_have_count(1)
    expect(vscode.status).to_have_text(GRADE)


def test_each_folder_has_its_own_configuration_which_reloads(vscode, workspace):
    vscode.open(workspace / "strict" / "strict.c")
    expect(vscode.squiggles("warning")).to_have_count(1)
    configuration = workspace / "strict" / "refactorscore.toml"
    configuration.write_text("[rules]\nmagic-number = false\n")
    expect(vscode.squiggles("warning")).to_have_count(0)

    vscode.open(configuration)
    configuration.write_text("[rules]\nmagic-numbr = false\n")
    expect(vscode.squiggles("warning")).to_have_count(1)
    configuration.write_text("")
    expect(vscode.squiggles("warning")).to_have_count(0)
    expect(vscode.notifications).to_have_count(0)


def test_panel_stays_offers_a_fix_and_follows_a_save_and_a_commit(vscode, workspace):
    vscode.run("RefactorScore: Grade the Workspace")
    worst, change = vscode.panel("Worst Functions"), vscode.panel("Uncommitted Change")
    expect(worst).to_contain_text(re.compile(f"Workspace: {GRADE.pattern} · 5 files"))
    expect(vscode.panel("Hotspots")).to_contain_text("import_stock")
    expect(change).to_contain_text("No C, C++ or Java file has changed")
    row = worst.locator(".monaco-list-row", has_text="invoice")
    row.click()
    expect(vscode.page.locator(".tab.active")).to_contain_text("Orders.java")
    row.get_by_label("Clean Up This Function").click()
    vscode.choices.filter(has_text="One Undo").click()
    expect(vscode.preview).to_have_count(0)
    expect(vscode.page.locator(".tab.dirty")).to_have_count(1)
    vscode.run("File: Save")
    expect(change.locator(".monaco-list-row", has_text="→").filter(has_text="invoice")).to_be_visible()
    commit_all(workspace / "shop")
    expect(change).to_contain_text("No C, C++ or Java file has changed")
    vscode.run("View: Show Explorer")
    shutil.copy(EXAMPLES / "Orders.java", workspace / "shop")
    commit_all(workspace / "shop")


def test_walkthrough_opens(vscode):
    vscode.run("RefactorScore: Open the Walkthrough")
    expect(vscode.page.get_by_text("See a fix before you take it")).to_be_visible()
    # The command asks for the page a second time, which would open it again.
    vscode.page.wait_for_timeout(2000)
    vscode.tabs.filter(has_not_text="stale.c").locator(".codicon-close").click()
    expect(vscode.tabs).to_have_count(1)


def test_settings_apply_without_a_restart(vscode, server):
    started = server.process_ids()
    vscode.configure({"severity": "warning", "display.statusBar": False})
    expect(vscode.squiggles("warning")).to_have_count(1)
    expect(vscode.status).to_be_hidden()
    assert server.process_ids() == started


def test_workspace_cannot_choose_a_program_a_model_or_an_endpoint(vscode, server):
    assert '"sensitivity":"low"' in server.received()
    assert FROM_WORKSPACE not in server.received()


def test_api_key_reaches_the_server_and_no_settings_file(vscode, server):
    vscode.configure({"llm.url": "set-by-the-user"})
    vscode.run("RefactorScore: Set or Clear the LLM API Key")
    vscode.picker.locator("input[type=password]").fill("the-secret")
    vscode.keyboard.press("Enter")
    vscode.wait_for(lambda: '"apiKey":"the-secret"' in server.received())
    assert "the-secret" not in "".join(file.read_text() for file in vscode.user_data.glob("*/settings.json"))


def test_llm_can_be_cancelled_and_its_plan_is_shown_first(vscode, server, llm_server):
    llm_server.replies += [stalled, plans(("Rename Parameter", "age", "seconds"))]
    vscode.configure({"llm.url": llm_server.url})
    vscode.wait_for(lambda: llm_server.url in server.received())
    vscode.go_to_line(4)
    vscode.run("RefactorScore: Refactor with the LLM…")
    vscode.wait_for(llm_server.waiting.is_set)
    vscode.press("Cancel", "The LLM is planning")
    vscode.wait_for(llm_server.hung_up.is_set)

    vscode.run("RefactorScore: Refactor with the LLM…")
    expect(vscode.preview).to_contain_text(re.compile(r"seconds\s>\s86400"))
    expect(vscode.page.locator(".tab.dirty")).to_have_count(0)
    vscode.keyboard.press("Enter")
    expect(vscode.preview).to_have_count(0)
    expect(vscode.line("seconds > 86400")).to_be_visible()


def test_llm_rewrite_is_applied_to_a_preview_tab(vscode, server, llm_server):
    rewrite = (
        "int is_stale(long age) {\n    enum { DAY = (86400) };\n    long limit;\n    limit = DAY;\n"
        '    return puts("🚀漢é") < 0 || age > limit;\n}'
    )
    llm_server.replies.append(rewritten(rewrite))
    vscode.configure({"llm.url": llm_server.url})
    vscode.wait_for(lambda: llm_server.url in server.received())
    vscode.run("View: Close Editor")
    vscode.page.locator(".explorer-folders-view .monaco-list-row", has_text="stale.c").click()
    expect(vscode.page.locator(".tab.active .italic")).to_contain_text("stale.c")
    vscode.page.mouse.click(*vscode.centre_of("86400"))
    vscode.run("RefactorScore: Refactor with the LLM…")
    expect(vscode.preview).to_contain_text("Unverified")
    expect(vscode.picker.locator(".monaco-list-row.focused")).to_contain_text("Discard")
    vscode.choices.filter(has_text="Apply unverified").click()
    expect(vscode.tabs).to_have_text(["stale.c"])
    expect(vscode.line("age > limit")).to_be_visible()


def test_server_is_restarted_after_a_crash_until_it_keeps_crashing(vscode, server):
    def crash_and_wait_for_another():
        starts = server.completed_starts()
        os.kill(server.process_ids()[-1], signal.SIGKILL)
        vscode.wait_for(lambda: server.completed_starts() > starts)

    crash_and_wait_for_another()
    crash_and_wait_for_another()
    expect(vscode.notifications).to_have_count(0)
    os.kill(server.process_ids()[-1], signal.SIGKILL)
    expect(vscode.notifications).to_contain_text(["crashed 3 times"])
    vscode.press("Try Again", "crashed 3 times")
    expect(vscode.status).to_have_text(GRADE)
    expect(vscode.squiggles()).to_have_count(1)


def test_setting_comes_before_path_and_a_wrong_one_says_what_to_do(vscode):
    vscode.configure({"server.path": "bin/refactorscore"})
    vscode.press("Open Setting", "is not an absolute path")
    expect(vscode.page.get_by_label("refactorscore.server.path", exact=True)).to_have_value(
        "bin/refactorscore"
    )
    vscode.page.locator(".monaco-modal-editor-block .codicon-close").first.click()
    vscode.configure({"server.path": shutil.which("false")})
    vscode.press("Show Log", "could not start")
    expect(vscode.page.locator(".output-view")).to_contain_text(re.compile(r"could\snot\sstart"))
    vscode.run("View: Toggle Panel Visibility")
    vscode.configure({"server.path": str(SERVER)})
    vscode.editor.click()
    expect(vscode.status).to_have_text(GRADE)
