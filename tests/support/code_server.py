"""Starts real VS Code (code-server) on loopback, with the extension installed, in a headless browser."""

import json
import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect, sync_playwright

from support.editors import PATIENCE_SECONDS, chromium, tool
from support.workbench import Workbench

_SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.hover.above": False,
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "editor.stickyScroll.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "window.title": "${activeEditorShort}",
    "workbench.enableExperiments": False,
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
}
_SERVER_FLAGS = (
    "--bind-addr=127.0.0.1:0",
    "--auth=none",
    "--disable-getting-started-override",
    "--disable-proxy",
    "--disable-telemetry",
    "--disable-update-check",
)
_BROWSER_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]


@contextmanager
def open_vscode(
    home: Path,
    vsix: Path,
    workspace: Path,
    programs: Path,
    scale: float = 1,
    is_trusted: bool = True,
    beside: Sequence[Path] = (),
) -> Iterator[Workbench]:
    """`programs` is all of the extension's PATH. `workspace` is a folder or a .code-workspace file.

    `beside` are more extensions to install.
    """
    for scope, settings in (("User", _SETTINGS), ("Machine", {})):
        (home / "data" / scope).mkdir(parents=True)
        (home / "data" / scope / "settings.json").write_text(json.dumps(settings))
    with _serve(home, [vsix, *beside], programs, is_trusted) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=_BROWSER_FLAGS, timeout=0)
        page = browser.new_page(viewport={"width": 1200, "height": 720}, device_scale_factor=scale)
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        expect.set_options(timeout=PATIENCE_SECONDS * 1000)
        page.context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
        page.goto(f"{address}?{urlencode({'folder' if workspace.is_dir() else 'workspace': workspace})}")
        page.locator(".explorer-folders-view .monaco-list-row").first.wait_for()
        yield Workbench(page, home / "data")


@contextmanager
def _serve(home: Path, extensions: list[Path], programs: Path, is_trusted: bool) -> Iterator[str]:
    # Not its launcher, which runs whichever `node` is on PATH.
    command = [
        tool("code-server/bin/node"),
        tool("code-server/share/code-server/out/node/entry.js"),
        f"--config={home / 'config.yaml'}",
        f"--user-data-dir={home / 'data'}",
        f"--extensions-dir={home / 'extensions'}",
    ]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("VSCODE_")} | {
        "EXTENSIONS_GALLERY": "{}",
        "PATH": str(programs),
        "REFACTORSCORE_CACHE_DIR": str(home / "cache"),
        # Keeps VS Code from asking the login shell for its PATH.
        "VSCODE_CLI": "1",
        "XDG_DATA_HOME": str(home / "xdg"),
    }
    subprocess.run(
        [*command, *(f"--install-extension={each}" for each in extensions)], env=environment, check=True
    )
    log = home / "code-server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, *_SERVER_FLAGS, *(["--disable-workspace-trust"] if is_trusted else [])],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield _address_of(process, log)
    finally:
        # Extension hosts and their servers would outlive the browser by hours.
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _address_of(process: subprocess.Popen, log: Path) -> str:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (listening := re.search(r"listening on (http://127\.0\.0\.1:\d+/)", log.read_text())):
        assert process.poll() is None and time.monotonic() < deadline, log.read_text()
        time.sleep(0.2)
    return listening[1]
