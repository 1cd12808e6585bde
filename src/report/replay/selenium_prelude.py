"""Usage: python3 THIS URL [SCREENSHOT.png]. It needs `pip install selenium`, and chromedriver on PATH.

At the end it prints the page's text and its console. PAUSE sets the seconds after each step, and WINDOW=1 shows the browser.
"""

import os
import shutil
import sys
import time
from collections.abc import Callable

from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.keys import Keys

WIDTH, HEIGHT = 1280, 800
SCROLL_TO = """const [y, height] = arguments, old = scrollY;
if (y < 0 || y >= height) scrollBy({top: y - height / 2, behavior: "instant"});
return Math.round(y + old - scrollY);"""
SELECT_ALL = """const field = document.activeElement;
if (field.select) field.select(); else getSelection().selectAllChildren(field);"""


class App:
    def __init__(self, browser: webdriver.Chrome, url: str) -> None:
        self.browser, self.url = browser, url

    def pause(self) -> None:
        time.sleep(float(os.environ.get("PAUSE", "0.5")))

    def in_view(self, y: int) -> int:
        return int(self.browser.execute_script(SCROLL_TO, y, HEIGHT))

    def open(self) -> None:
        self.browser.get("about:blank")
        self.browser.get(self.url)
        self.pause()

    def click(self, x: int, y: int, times: int = 1, hold: float = 0, button: int = 0, held: str = "") -> None:
        if held:
            webdriver.ActionChains(self.browser).key_down(held).perform()
        actions = ActionBuilder(self.browser, duration=0)
        mouse = actions.pointer_action
        # The pause lets a control come up that shows only on hover.
        mouse.move_to_location(x, self.in_view(y)).pause(0.1)
        for _ in range(times):
            mouse.pointer_down(button).pause(hold).pointer_up(button)
        mouse.move_to_location(WIDTH - 1, HEIGHT - 1)
        actions.perform()
        if held:
            webdriver.ActionChains(self.browser).key_up(held).perform()
        self.pause()

    def hover(self, x: int, y: int) -> None:
        actions = ActionBuilder(self.browser, duration=0)
        actions.pointer_action.move_to_location(x, self.in_view(y))
        actions.perform()
        self.pause()

    def drag(self, x: int, y: int, to_x: int, to_y: int) -> None:
        shift = self.in_view(y) - y
        actions = ActionBuilder(self.browser, duration=50)
        mouse = actions.pointer_action
        mouse.move_to_location(x, y + shift).pointer_down()
        end = (min(max(to_x, 0), WIDTH - 1), min(max(to_y + shift, 0), HEIGHT - 1))
        # A target takes a drop only once something has moved over it.
        for point in [((x + end[0]) // 2, (y + shift + end[1]) // 2), end, end]:
            mouse.move_to_location(*point)
        mouse.pointer_up().move_to_location(WIDTH - 1, HEIGHT - 1)
        actions.perform()
        self.pause()

    def focus(self, x: int, y: int) -> None:
        self.browser.execute_script("document.elementFromPoint(...arguments).focus()", x, self.in_view(y))

    def type(self, text: str) -> None:
        self.browser.execute_script(SELECT_ALL)
        self.browser.execute_cdp_cmd("Input.insertText", {"text": text})
        # Some pages read a field only after a key.
        self.press(Keys.SHIFT if text else Keys.BACKSPACE)

    def press(self, *keys: str) -> None:
        actions = webdriver.ActionChains(self.browser)
        for key in keys:
            actions.key_down(key)
        for key in reversed(keys):
            actions.key_up(key)
        actions.perform()
        self.pause()

    def back(self) -> None:
        self.browser.back()
        self.pause()

    def scroll(self, x: int, y: int, across: int, down: int) -> None:
        actions = ActionBuilder(self.browser)
        actions.wheel_action.scroll(x, min(max(y, 0), HEIGHT - 1), across * WIDTH * 3 // 4, down * HEIGHT * 3 // 4)
        actions.perform()
        self.pause()


def run(steps: Callable[[App], None]) -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    options = webdriver.ChromeOptions()
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    options.add_argument("--hide-scrollbars")
    options.add_argument(f"--window-size={WIDTH + 100},{HEIGHT + 300}")
    if not os.environ.get("WINDOW"):
        options.add_argument("--headless")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    service = webdriver.ChromeService(os.environ.get("CHROMEDRIVER") or shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as browser:
        size = {"width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        steps(App(browser, sys.argv[1]))
        print(browser.execute_script("return document.body.innerText"))
        for entry in browser.execute("getLog", {"type": "browser"})["value"]:
            print("console:", entry["message"])
        if len(sys.argv) > 2:
            browser.save_screenshot(sys.argv[2])
