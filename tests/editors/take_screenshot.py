"""Retakes the README's picture: PYTHONPATH=tests python tests/editors/take_screenshot.py"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from support.checking import commit_all
from support.code_server import open_vscode
from support.editors import EXAMPLES, ROOT, SERVER, build_vsix
from support.workbench import GRADE


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        examples = shutil.copytree(EXAMPLES, folder / "examples")
        commit_all(examples)
        (programs := folder / "programs").mkdir()
        for program in (SERVER, Path(shutil.which("git"))):
            (programs / program.name).symlink_to(program)
        with open_vscode(folder / "vscode", build_vsix(folder), examples, programs, scale=1.25) as vscode:
            vscode.page.set_viewport_size({"width": 1560, "height": 860})
            vscode.open(examples / "Orders.java")
            expect(vscode.status).to_have_text(GRADE)
            vscode.run("RefactorScore: Grade the Workspace")
            row = vscode.panel("Worst Functions").locator(".monaco-list-row", has_text="invoice")
            row.click()
            expect(vscode.lenses.filter(has_text=GRADE).first).to_be_visible()
            row.get_by_label("Clean Up This Function").click()
            expect(vscode.preview).to_contain_text("invoice:")
            expect(vscode.notifications).to_have_count(0)
            vscode.page.mouse.move(0, 0)
            # The colours of the code come a moment after its text.
            vscode.page.wait_for_timeout(3000)
            vscode.page.screenshot(path=ROOT / "docs" / "images" / "vscode.png", animations="disabled")


if __name__ == "__main__":
    main()
