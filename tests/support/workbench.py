"""The VS Code window, worked with the keyboard and the mouse."""

import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import Locator, Page, TimeoutError, expect

from support.editors import PATIENCE_SECONDS

GRADE = re.compile(r"Grade\s[A-F]\s\(\d+\)")

_BOX_OF_TEXT = """(line, text) => {
    // A line that was redrawn meanwhile has no place.
    if (!line.isConnected) return;
    const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const start = walker.currentNode.data.indexOf(text);
        if (start < 0) continue;
        const range = new Range();
        range.setStart(walker.currentNode, start);
        range.setEnd(walker.currentNode, start + text.length);
        return range.getBoundingClientRect().toJSON();
    }
}"""


class Workbench:
    def __init__(self, page: Page, user_data: Path) -> None:
        self.page = page
        self.keyboard = page.keyboard
        self.user_data = user_data
        self.editor = page.locator(".editor-instance .monaco-editor")
        self.lenses = self.editor.locator(".codelens-decoration a")
        # Tooltips have the same class, and one opens whenever the mouse rests on the status bar.
        self.hover = page.locator(".monaco-hover:not(.hidden, .workbench-hover)").filter(visible=True)
        self.status = page.locator('.statusbar-item[id="refactorscore.refactorscore.grade"]')
        self.picker = page.locator(".quick-input-widget")
        self.choices = self.picker.locator(".monaco-list-row")
        self.actions = page.locator(".action-widget .monaco-list-row.action")
        self.notifications = page.locator(".notifications-toasts .notification-list-item")
        self.preview = page.locator('.monaco-editor[data-uri^="refactorscore-preview:"] .view-lines')
        self.tabs = page.locator(".tab")

    def panel(self, title: str) -> Locator:
        return self.page.locator(".pane", has=self.page.locator(".pane-header", has_text=title))

    def type_name(self, name: str) -> None:
        expect(self.picker.locator(".quick-input-title")).to_contain_text("name")
        self.picker.locator("input[type=text]").fill(name)
        self.keyboard.press("Enter")

    def squiggles(self, severity: str = "info") -> Locator:
        return self.editor.locator(f".squiggly-{severity}")

    def line(self, text: str) -> Locator:
        return self.editor.locator(".view-line", has_text=text).first

    def notification(self, text: str) -> Locator:
        return self.notifications.filter(has_text=text)

    def press(self, button: str, in_notification: str) -> None:
        self.notification(in_notification).get_by_role("button", name=button).click()

    def choose(self, typed: str, label: str) -> None:
        self.picker.locator("input[type=text]").fill(typed)
        self.choices.filter(has=self.page.get_by_text(label, exact=True)).first.click()

    def run(self, command: str) -> None:
        self.keyboard.press("F1")
        self.choose(f">{command}", command)

    def open(self, file: Path) -> None:
        self.keyboard.press("F1")
        self.choose(str(file), file.name)
        expect(self.page.locator(".tab.active")).to_contain_text(file.name)

    def go_to_line(self, number: int) -> None:
        self.keyboard.press("Control+g")
        self.picker.locator("input[type=text]").fill(f":{number}")
        expect(self.choices.first).to_contain_text(str(number))
        self.keyboard.press("Enter")

    def box_of(self, text: str, on_line: str = "") -> dict[str, float]:
        """Of the first place in view where that word stands."""
        return self.wait_for(lambda: self.line(on_line or text).evaluate(_BOX_OF_TEXT, text))

    def centre_of(self, text: str, on_line: str = "") -> tuple[float, float]:
        box = self.box_of(text, on_line)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def point_at(self, text: str, on_line: str = "") -> None:
        self.page.mouse.move(*self.centre_of(text, on_line), steps=5)

    def hover_text(self, text: str) -> str:
        self.keyboard.press("Escape")
        self.page.mouse.click(*self.centre_of(text))
        self.run("Show or Focus Hover")
        expect(self.hover).to_contain_text(re.compile("Grade|analysed"))
        return self.hover.inner_text()

    def open_actions_at(self, text: str, on_line: str = "") -> None:
        self.page.mouse.click(*self.centre_of(text, on_line))

        def opens_the_menu() -> bool:
            # The light bulb's own request, shortly after the click, cancels an earlier one.
            self.keyboard.press("Control+.")
            with suppress(TimeoutError):
                self.actions.first.wait_for(timeout=5000)
            return self.actions.count() > 0

        self.editor.locator(".lightBulbWidget, [class*=codicon-gutter-lightbulb]").first.wait_for()
        self.wait_for(opens_the_menu)

    def configure(self, settings: dict[str, object]) -> None:
        """Replaces the user's settings for this remote, which code-server watches."""
        own = {f"refactorscore.{key}": value for key, value in settings.items()}
        (self.user_data / "Machine" / "settings.json").write_text(json.dumps(own))

    def wait_for(self, condition: Callable[[], object]):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (result := condition()):
            assert time.monotonic() < deadline, "it did not happen"
            self.page.wait_for_timeout(200)
        return result

    def reset(self) -> None:
        self.keyboard.press("Escape")
        self.page.mouse.move(0, 0)
        self.configure({})
        expect(self.preview).to_have_count(0)
        for left in reversed(range(self.tabs.count())):
            self.run("View: Revert and Close Editor")
            expect(self.tabs).to_have_count(left)
        if self.notifications.count():
            self.run("Notifications: Clear All Notifications")
