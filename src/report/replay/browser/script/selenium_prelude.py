"""Usage: python3 THIS [URL [SCREENSHOT.png]]. It needs `pip install selenium`, and chromedriver on PATH.

It exits with 1 if the test fails. At the end it prints the page's text and its console. URL defaults to BASE_URL, and
then to the recorded address. PAUSE adds seconds after each step, and WINDOW=1 shows the browser.
"""

import base64
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

from selenium import webdriver
from selenium.common.exceptions import NoAlertPresentException, WebDriverException
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select

T = TypeVar("T")
Text = str | re.Pattern[str]

WIDTH, HEIGHT = 1280, 800
TIMEOUT_SECONDS = 10
# A script, since the keys for a date depend on the locale. React watches the element's own property.
SET_VALUE = """const [field, text] = arguments;
Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, text);
for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, {bubbles: true}));"""
SELECT_ALL = """const [field] = arguments;
field.focus();
if (field.select) field.select(); else getSelection().selectAllChildren(field);"""
IS_CHECKED = """const box = arguments[0].control ?? arguments[0];
return box.checked ?? box.ariaChecked === "true";"""
FUNCTIONS = r""""""


def wait_for(
    what: str, probe: Callable[[], T], holds: Callable[[T], object] = bool, seconds: int = TIMEOUT_SECONDS
) -> T:
    """Asks until the answer is right, and fails with the last answer."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if holds(answer := probe()):
                return answer
            got = repr(answer)
        except (WebDriverException, LookupError) as error:
            got = str(error).partition("\n")[0]
        if time.monotonic() > deadline:
            raise AssertionError(f"{what}; got {got}")
        time.sleep(0.05)


def expect(probe: Callable[[], T], holds: Callable[[T], object]) -> None:
    wait_for("the assertion does not hold", probe, holds)


def just(name: str) -> re.Pattern[str]:
    """Matches this name and no longer one, though an icon font may add a character to it."""
    return re.compile(rf"^\W*{re.escape(name)}\W*$")


def wanted(text: Text, exact: bool) -> dict[str, object]:
    return {"text": text, "exact": exact} if isinstance(text, str) else {"pattern": text.pattern}


@dataclass(frozen=True)
class Locator:
    """A way to some elements, which is followed anew each time that they are needed."""

    app: "App"
    chain: tuple[tuple[object, ...], ...] = ()

    def then(self, *step: object) -> "Locator":
        return Locator(self.app, (*self.chain, step))

    def role(self, role: str, name: Text = "", exact: bool = False) -> "Locator":
        return self.then("role", role.split(), name and wanted(name, exact))

    def field(self, name: Text = "", exact: bool = False) -> "Locator":
        return self.role("textbox searchbox combobox listbox spinbutton", name, exact)

    def modal(self) -> "Locator":
        return self.role("dialog alertdialog")

    def text(self, text: Text, exact: bool = False) -> "Locator":
        return self.then("text", wanted(text, exact))

    def titled(self, tag: str, name: str) -> "Locator":
        return self.then("titled", tag, name)

    def named(self, name: str, tag: str = "") -> "Locator":
        return self.then("named", name, tag)

    def css(self, selector: str) -> "Locator":
        return self.then("css", selector)

    def children(self) -> "Locator":
        return self.then("children")

    def has_text(self, text: Text, exact: bool = False) -> "Locator":
        return self.then("has_text", wanted(text, exact))

    def has(self, text: str) -> "Locator":
        return self.then("has", wanted(text, True))

    def seen(self) -> "Locator":
        return self.then("seen")

    def nth(self, nth: int) -> "Locator":
        return self.then("nth", nth)

    def frame(self) -> "Locator":
        return self.then("frame")

    def all(self) -> list[WebElement]:
        """Leaves the browser in their frame."""
        self.app.browser.switch_to.default_content()
        start = 0
        for end, step in enumerate(self.chain):
            if step == ("frame",):
                self.app.browser.switch_to.frame(self.app.call("findAll", self.chain[start:end])[0])
                start = end + 1
        return list(self.app.call("findAll", self.chain[start:]))

    def only(self) -> WebElement:
        if len(found := self.all()) != 1:
            raise LookupError(f"{len(found)} elements")
        return found[0]

    def one(self) -> WebElement:
        def in_view() -> WebElement:
            element = self.only()
            self.app.browser.execute_script("arguments[0].scrollIntoViewIfNeeded()", element)
            return element

        # The page may replace the element at any time.
        return wait_for(f"expected one element for {self.chain}", in_view)

    def click(self, times: int = 1, hold: float = 0, button: int = 0, held: str = "", at: Sequence[int] = ()) -> None:
        element, actions = self.one(), self.app.actions()
        if at:
            size = element.size
            actions.move_to_element_with_offset(element, at[0] - size["width"] // 2, at[1] - size["height"] // 2)
        else:
            actions.move_to_element(element)
        if held:
            actions.key_down(key(held))
        for _ in range(times):
            if button:
                actions.context_click()
            else:
                actions.click_and_hold().pause(hold).release()
        if held:
            actions.key_up(key(held))
        actions.perform()

    def set_checked(self, is_checked: bool) -> None:
        self.one()
        if self.is_checked() != is_checked:
            self.click()

    def select(self, *labels: str) -> None:
        select = Select(self.one())
        for option in select.options:
            is_wanted = " ".join(str(option.get_property("label")).split()) in labels
            if is_wanted != option.is_selected() and (is_wanted or select.is_multiple):
                option.click()

    def focus(self) -> None:
        self.app.browser.execute_script("arguments[0].focus()", self.one())

    def hover(self) -> None:
        self.app.actions().move_to_element(self.one()).perform()

    def drag(self, to: "Locator | tuple[int, int]") -> None:
        source = self.one()
        if isinstance(to, Locator):
            start, end = source.rect, wait_for(f"expected one element for {to.chain}", to.only).rect
            across = round(end["x"] + end["width"] / 2 - start["x"] - start["width"] / 2)
            to = (across, round(end["y"] + end["height"] / 2 - start["y"] - start["height"] / 2))
        actions = self.app.actions().click_and_hold(source)
        for _ in range(4):
            actions.move_by_offset(to[0] // 4, to[1] // 4)
        # A target takes a drop only once something has moved over it.
        actions.move_by_offset(to[0] % 4, to[1] % 4).move_by_offset(0, 0).release().perform()

    def retype(self, text: str) -> None:
        self.app.browser.execute_script(SELECT_ALL, self.one())
        self.app.actions().send_keys(text or Keys.BACKSPACE).perform()

    def fill(self, text: str) -> None:
        element = self.one()
        if element.get_attribute("type") in ("date", "time", "datetime-local", "month", "week", "color", "range"):
            self.app.browser.execute_script(SET_VALUE, element, text)
        else:
            self.app.browser.execute_script(SELECT_ALL, element)
            self.app.browser.execute_cdp_cmd("Input.insertText", {"text": text})

    def upload(self, path: str) -> None:
        self.one().send_keys(path) if path else self.one().clear()

    def press(self, *keys: str) -> None:
        self.focus()
        self.app.press(*keys)

    def scroll(self, across: int, down: int) -> None:
        actions = self.app.actions()
        actions.w3c_actions.wheel_action.scroll(origin=self.one(), delta_x=across, delta_y=down)
        actions.perform()

    def count(self) -> int:
        return len(self.all())

    def value(self) -> str:
        return str(self.only().get_property("value"))

    def selected_labels(self) -> str:
        return str(self.app.call("selectedLabels", self.only()))

    def is_checked(self) -> bool:
        return bool(self.app.browser.execute_script(IS_CHECKED, self.only()))

    def is_enabled(self) -> bool:
        return bool(self.app.call("isEnabled", self.only()))

    def shown_text(self) -> str:
        return str(self.app.call("readTexts", self.all())["whole"])

    def times_shown(self, text: str) -> int:
        found = self.app.call("readTexts", self.all())
        return int(max(found["texts"].count(text), found["labels"].count(text)))

    def shows_just(self, texts: list[str], others: Sequence[str] = ()) -> bool:
        """Whether it shows these texts in this order, and no more besides than the others."""
        shown = rest = "".join(self.shown_text().split())
        for text in texts:
            _, found, rest = rest.partition("".join(text.split()))
            if not found:
                return False
        return len(shown) <= len("".join("".join([*texts, *others]).split()))


def key(name: str) -> str:
    """Selenium's key for a name such as `ArrowUp`."""
    return name if len(name) == 1 else str(getattr(Keys, re.sub("(?<=[a-z])(?=[A-Z])", "_", name).upper()))


class App:
    def __init__(self, browser: webdriver.Chrome, url: str, scratch: Path) -> None:
        self.browser, self.url, self.scratch = browser, url, scratch
        self.page = Locator(self)
        self.tabs: list[str] = []
        self.answers: list[tuple[bool, str | None]] = []
        self.chosen_file = ""
        self.messages: list[str] = []
        self.log: list[str] = []
        self.go_to_newest_tab()

    def call(self, function: str, *args: object) -> Any:
        return self.browser.execute_script(f"{FUNCTIONS}\nreturn {function}(...arguments);", *args)

    def actions(self) -> webdriver.ActionChains:
        return webdriver.ActionChains(self.browser, duration=0)

    def go_to_newest_tab(self) -> None:
        known, handles = self.tabs, self.browser.window_handles
        self.tabs = [tab for tab in known if tab in handles] + [tab for tab in handles if tab not in known]
        if self.tabs != known:
            self.browser.switch_to.window(self.tabs[-1])
        if self.tabs[-1] not in known:
            size = {"width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
            self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
            script = {"source": f"(() => {{ {FUNCTIONS}\ntrackWork(); logErrors(); }})()", "runImmediately": True}
            self.browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", script)

    def answer_dialog(self) -> bool:
        try:
            dialog = self.browser.switch_to.alert
        except NoAlertPresentException:
            return False
        self.messages.append(" ".join(dialog.text.split()))
        accepts, text = self.answers.pop(0) if self.answers else (False, None)
        if text is not None:
            dialog.send_keys(text)
        dialog.accept() if accepts else dialog.dismiss()
        return True

    def settle(self, keep_mouse: bool = False) -> None:
        """Answers dialogs, moves the mouse aside, and waits until the newest tab has nothing left to do."""
        start = time.monotonic()

        def is_settled() -> bool:
            nonlocal keep_mouse
            self.go_to_newest_tab()
            if self.answer_dialog():
                return False
            if self.chosen_file:
                self.browser.execute_script("return fileChooser").send_keys(self.chosen_file)
                self.chosen_file = ""
            self.browser.switch_to.default_content()
            if not keep_mouse:
                keep_mouse = True
                self.move_to(WIDTH - 1, HEIGHT - 1).perform()
            waited = (time.monotonic() - start) * 1000
            return bool(self.browser.execute_script("return window.isSettled?.(arguments[0]) ?? true", waited))

        wait_for("expected the page to settle", is_settled, seconds=30)
        time.sleep(float(os.environ.get("PAUSE", "0")))

    def open(self) -> None:
        for tab in self.tabs[1:]:
            self.browser.switch_to.window(tab)
            self.browser.close()
        self.go_to_newest_tab()
        self.browser.get("about:blank")
        self.browser.get(self.url)

    def back(self) -> None:
        """Goes back, or closes a pop-up tab that has no earlier page."""
        is_first_page = len(self.tabs) > 1 and self.browser.execute_script("return history.length === 1")
        self.browser.close() if is_first_page else self.browser.back()

    def move_to(self, x: int, y: int) -> webdriver.ActionChains:
        actions = self.actions()
        actions.w3c_actions.pointer_action.move_to_location(x, y)
        return actions

    def scroll_at(self, x: int, y: int, across: int, down: int) -> None:
        actions = self.actions()
        actions.w3c_actions.wheel_action.scroll(x, y, across, down)
        actions.perform()

    def press(self, *keys: str) -> None:
        actions = self.actions()
        for name in keys:
            actions.key_down(key(name))
        for name in reversed(keys):
            actions.key_up(key(name))
        actions.perform()

    def will_accept(self, text: str | None = None) -> None:
        self.answers.append((True, text))

    def will_dismiss(self) -> None:
        self.answers.append((False, None))

    def will_choose(self, path: str) -> None:
        self.call("catchFileChooser")
        self.chosen_file = path

    def file(self, name: str, sample: str) -> str:
        """The file of this name in the folder UPLOADS, or else a sample, which is given in Base64."""
        if folder := os.environ.get("UPLOADS"):
            return str(Path(folder, name).resolve())
        (self.scratch / name).write_bytes(base64.b64decode(sample))
        return str(self.scratch / name)

    def console(self) -> list[str]:
        self.log += [entry["message"] for entry in self.browser.execute("getLog", {"type": "browser"})["value"]]
        return self.log

    def errors(self) -> list[str]:
        logged = [re.search('"uncaught:(.*)"', line) for line in self.console()]
        return [" ".join(unquote(error[1]).split()) for error in logged if error]

    def server_errors(self) -> list[str]:
        """The addresses that answered with a status of 5xx."""
        return [line.split()[0] for line in self.console() if re.search(r"responded with a status of 5\d\d", line)]


def run(steps: Callable[[App], None], recorded_url: str) -> None:
    url = sys.argv[1] if len(sys.argv) > 1 else os.environ.get("BASE_URL") or recorded_url
    if not url or url.startswith("-"):
        sys.exit(__doc__)
    options = webdriver.ChromeOptions()
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    options.unhandled_prompt_behavior = "ignore"
    options.add_argument("--hide-scrollbars")
    options.add_argument("--enable-blink-features=ComputedAccessibilityInfo")
    options.add_argument(f"--window-size={WIDTH + 100},{HEIGHT + 300}")
    if not os.environ.get("WINDOW"):
        options.add_argument("--headless")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    service = webdriver.ChromeService(os.environ.get("CHROMEDRIVER") or shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as browser, tempfile.TemporaryDirectory() as scratch:
        app = App(browser, url, Path(scratch))
        try:
            steps(app)
        finally:
            browser.switch_to.default_content()
            print(browser.execute_script("return document.body.innerText"))
            for line in app.console():
                if '"uncaught:' not in line:
                    print("console:", line)
            if len(sys.argv) > 2:
                browser.save_screenshot(sys.argv[2])
