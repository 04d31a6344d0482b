"""Retakes the README's picture: PYTHONPATH=tests python tests/editors/take_screenshot.py"""

import re
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from support.code_server import open_vscode
from support.editors import EXAMPLES, ROOT, SERVER, build_vsix
from support.workbench import GRADE


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        examples = shutil.copytree(EXAMPLES, folder / "examples")
        with open_vscode(folder / "vscode", build_vsix(folder), examples, SERVER.parent, scale=1.5) as vscode:
            vscode.open(examples / "Orders.java")
            expect(vscode.status).to_have_text(GRADE)
            vscode.run("View: Toggle Primary Side Bar Visibility")
            vscode.go_to_line(32)
            expect(vscode.lenses.first).to_contain_text(GRADE)
            vscode.point_at("invoice", on_line="double invoice")
            expect(vscode.hover).to_contain_text(re.compile(f"{GRADE.pattern}.*Quick Fix"))
            vscode.page.screenshot(path=ROOT / "docs" / "images" / "vscode.png", animations="disabled")


if __name__ == "__main__":
    main()
