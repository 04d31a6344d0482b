"""Where the editors are installed, and what their tests open."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
TOOLS = Path(os.environ.get("REFACTORSCORE_TOOLS") or ROOT / ".tools").absolute()
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
EXTENSION = ROOT / "editors" / "vscode"
EXAMPLES = ROOT / "examples"
SERVER = Path(sys.executable).with_name("refactorscore")
PATIENCE_SECONDS = int(os.environ.get("REFACTORSCORE_TEST_PATIENCE", "180"))
"""Only a failing step waits this long."""

ONE_FINDING = """\
int puts(const char *text);

int is_stale(long age) {
    return puts("🚀漢é") < 0 || age > 86400;
}
"""
"""Its magic number is at a different column in bytes, UTF-16 units and code points."""


def tool(relative: str) -> Path:
    path = TOOLS / relative
    assert path.exists(), f"{path} is missing. Run scripts/install-tools."
    return path


def chromium() -> str:
    found = next(filter(None, map(shutil.which, BROWSERS)), None)
    assert found, "Chromium is not on PATH. Run scripts/install-tools."
    return found


def npm_run(script: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["npm", "run", "--silent", script, "--", *arguments],
        cwd=EXTENSION,
        env=os.environ | {"PYTHON": sys.executable},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


def build_vsix(folder: Path) -> Path:
    vsix = folder / "refactorscore.vsix"
    result = npm_run("package", str(vsix))
    assert result.returncode == 0, result.stdout
    return vsix
