"""A window in Restricted Mode, with a real clangd beside the extension."""

import json
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from support.checking import commit_all
from support.code_server import open_vscode
from support.editors import EXTENSION, ONE_FINDING, SERVER
from support.workbench import GRADE

MANIFEST = {
    "name": "clangd",
    "publisher": "test",
    "version": "1.0.0",
    "engines": {"vscode": "^1.91.0"},
    "main": "main.js",
    "activationEvents": ["onLanguage:c"],
    "capabilities": {"untrustedWorkspaces": {"supported": True}},
}


def build_clangd_extension(folder):
    """Tests have no marketplace, so this starts clangd through the library that its own extension uses."""
    program = {"command": shutil.which("clangd"), "args": ["--background-index=false"]}
    source = f"""
        const {{ LanguageClient }} = require("vscode-languageclient/node");
        const options = {{ documentSelector: ["c"] }};
        exports.activate = () => new LanguageClient("clangd", {json.dumps(program)}, options).start();"""
    (folder / "package.json").write_text(json.dumps(MANIFEST))
    tools = EXTENSION / "node_modules" / ".bin"
    bundle = ["--bundle", "--platform=node", "--external:vscode", f"--outfile={folder / 'main.js'}"]
    subprocess.run([tools / "esbuild", *bundle], input=source, text=True, cwd=EXTENSION, check=True)
    package = ["package", "--no-dependencies", "--allow-missing-repository", "--skip-license"]
    subprocess.run([tools / "vsce", *package], cwd=folder, check=True)
    return folder / "clangd-1.0.0.vsix"


@pytest.fixture
def vscode(tmp_path, vsix):
    workspace, programs, clangd = (tmp_path / name for name in ("workspace", "programs", "clangd"))
    for folder in (workspace / ".vscode", programs, clangd):
        folder.mkdir(parents=True)
    (programs / "refactorscore").symlink_to(SERVER)
    (programs / "git").symlink_to(shutil.which("git"))
    (workspace / ".vscode" / "settings.json").write_text('{"refactorscore.changedSince": "HEAD"}')
    (workspace / "stale.c").write_text(f"{ONE_FINDING}\nint broken(void) {{ return missing; }}\n", "utf-8")
    commit_all(workspace)
    beside = [build_clangd_extension(clangd)]
    with open_vscode(tmp_path, vsix, workspace, programs, is_trusted=False, beside=beside) as opened:
        opened.open(workspace / "stale.c")
        yield opened


def test_both_servers_work_and_the_workspace_hides_findings_only_once_it_is_trusted(vscode):
    expect(vscode.page.locator(".statusbar")).to_contain_text("Restricted Mode")
    expect(vscode.squiggles("error")).to_have_count(1)
    expect(vscode.squiggles()).to_have_count(1)
    vscode.point_at("is_stale")
    expect(vscode.hover).to_contain_text(GRADE)
    expect(vscode.hover).to_contain_text("int is_stale(long age)")
    vscode.keyboard.press("Escape")
    expect(vscode.hover).to_have_count(0)
    vscode.open_actions_at("86400")
    expect(vscode.actions.first).to_contain_text("Extract 86400")
    vscode.keyboard.press("Escape")

    vscode.run("Workspaces: Manage Workspace Trust")
    vscode.page.locator(".workspace-trust-editor").get_by_role("button", name="Trust").first.click()
    expect(vscode.page.locator(".statusbar")).not_to_contain_text("Restricted Mode")
    expect(vscode.squiggles()).to_have_count(0)
