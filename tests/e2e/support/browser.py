"""The page in headless Chromium, used as a person would use it. Name this in `pytest_plugins` to get `page`."""

import json
import os
import re
import shutil
import tempfile
from contextlib import contextmanager
from urllib.parse import urljoin

import pytest
from harness import wait_until
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server""".split()
# These only cost time, about a third of each test's.
UNUSED = "BackForwardCache,RenderDocument,SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup"
FLAGS += ["--kiosk", f"--disable-features={UNUSED}"]
# Chromium itself logs each request that fails, however well the page takes it.
FAILED_REQUEST = re.compile(r"Failed to load resource: (?:the server responded with a status of (\d+)|net::)")

EDITOR = "m.EditorView.findFromDOM(document.querySelector('#editor'))"
PASTE = """const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', arguments[0]);
    const event = new ClipboardEvent('paste', {clipboardData, bubbles: true, cancelable: true});
    document.activeElement.dispatchEvent(event)"""
SET_FILES = """{
    m.workspace.choose({language: arguments[0], version: ''});
    m.workspace.update({files: arguments[1], open: arguments[1][0].name});
}"""
READ_TRANSCRIPT = """m.transcript.drawn().then(() => {
    const screen = m.transcript.xterm.buffer.active;
    const rows = Array.from({length: screen.length}, (_, y) => screen.getLine(y));
    const texts = rows.map((row) => (row.isWrapped ? '' : '\\n') + row.translateToString(true));
    return texts.join('').replace(/^\\n|\\n+$/g, '');
})"""


@contextmanager
def chromium():
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not browser or not driver:
        pytest.fail("install the packages chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        for flag in (*FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])):
            options.add_argument(flag)
        with webdriver.Chrome(service=Service(driver), options=options) as running:
            yield running


class Page:
    """Elements go by CSS selector. `failures` has the statuses that the test expects, with 0 for no reply."""

    MARKUP = "<img src=x onerror=alert(1)><b>&amp;"

    def __init__(self, driver):
        self.driver, self.failures = driver, {401}
        self.resize(1280, 800)

    def open(self, client, view="playground", path="/ui/"):
        """Loads the page as a tab would that has the client's key, and nothing else stored."""
        if not self.driver.current_url.startswith(client.url + "/"):
            self.driver.get(client.url + "/ui/icon.svg")
        stored = f"squashbox:1:{client.prefix}/ui/:key", json.dumps(client.key)
        self.script("localStorage.clear(); sessionStorage.clear(); sessionStorage.setItem(...arguments)", *stored)
        self.driver.get(f"{client.url}{path}#{view}")
        self.await_text("#key-toggle", *(["Connected"] if client.key else ["Not connected", "Anonymous"]))
        return self

    def close(self):
        """Fails if the console has an error or a warning. Staying on the origin saves starting a process."""
        self.driver.get(urljoin(self.driver.current_url, "icon.svg"))
        messages = [entry["message"] for entry in self.driver.get_log("browser")]
        assert not [text for text in messages if not self.is_expected(text)]

    def is_expected(self, message):
        failure = FAILED_REQUEST.search(message)
        if not failure or "/ui/" in message:
            return False
        # icon.svg, where the tab waits between tests, names no icon of its own.
        return int(failure[1] or 0) in self.failures or "/favicon.ico " in message

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def module(self, name, expression, *arguments):
        """The value of `expression`, in which `m` is the page's module of that name."""
        return self.script(f"return import('./{name}.js').then((m) => {expression})", *arguments)

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def click(self, selector):
        self.find(selector).click()

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)", selector)

    def text(self, selector):
        return "".join(self.texts(selector))

    def value(self, selector):
        if selector == "#source":
            return self.module("codemirror", f"{EDITOR}.state.doc.toString()")
        return self.find(selector).get_property("value")

    def pairs(self, selector):
        return dict(zip(self.texts(f"{selector} dt"), self.texts(f"{selector} dd"), strict=True))

    def await_text(self, selector, *choices):
        try:
            wait_until(lambda: any(choice in self.text(selector) for choice in choices), choices)
        except AssertionError as error:
            raise AssertionError(f"{error} in {selector}, which has {self.text(selector)[-2000:]!r}") from None

    def press(self, *keys):
        """Types wherever the focus is. A modifier is held to the end of the call."""
        self.driver.switch_to.active_element.send_keys(*keys)

    def insert(self, text):
        """As an input method would: at once, and with any character."""
        self.driver.execute_cdp_cmd("Input.insertText", {"text": text})

    def paste(self, text):
        """Into the editor, which then adds no indentation or closing bracket of its own."""
        self.script(PASTE, text)

    def fill(self, selector, text):
        if selector == "#source":
            select = "view.focus(), view.dispatch({selection: {anchor: 0, head: view.state.doc.length}})"
            self.module("codemirror", f"{{ const view = {EDITOR}; {select} }}")
            return self.paste(text) if text else self.press(Keys.BACKSPACE)
        show = "field.closest('details')?.setAttribute('open', '')"
        self.script(
            f"const field = document.querySelector(arguments[0]); {show}; field.focus(); field.select()", selector
        )
        return self.insert(text) if text else self.press(Keys.BACKSPACE)

    def go(self, view):
        if not self.texts(f"body[data-view={view}]"):
            self.click(f"nav a[href='#{view}']")
            wait_until(lambda: self.texts(f"body[data-view={view}]"), "the view")
        return self

    def has_markup(self):
        return bool(self.texts("img[src=x], main b:not(.legend b), dialog b"))

    def reload(self):
        self.driver.refresh()
        self.await_text("#key-toggle", "Connected")

    def connect(self, key):
        if not self.find("#key").is_displayed():
            self.click("#key-toggle")
        self.fill("#key", key)
        self.press(Keys.ENTER)

    def choose(self, title):
        """The newest version of a language."""
        index = next(i for i, text in enumerate(self.texts("#language option")) if text.rpartition(" ")[0] == title)
        Select(self.find("#language")).select_by_index(index)

    def answer(self, button, text):
        self.click(button)
        self.fill("#dialog-text", text)
        self.press(Keys.ENTER)

    def add_file(self, name, content):
        self.answer("#file-add", name)
        self.paste(content)

    def run(self, source=None, button="#run"):
        """Runs the playground's program to its end, and returns the verdict and the output."""
        if source is not None:
            self.fill("#source", source)
        self.click(button)
        wait_until(lambda: self.texts("#stop[aria-disabled=true]"), "the run to end")
        self.settle()
        return self.text("#verdict"), self.text("#output")

    def outcome(self):
        return self.text("#outcome-text")

    def is_in_view(self, selector):
        """Whether its start is where a click would reach it."""
        return self.script(
            """const element = document.querySelector(arguments[0]), [box] = element.getClientRects();
            return element.contains(document.elementFromPoint(box.left + 3, box.top + 8))""",
            selector,
        )

    def set_scheme(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def settle(self):
        wait_until(lambda: not self.texts("[aria-busy=true]"), "the output to be drawn")

    def enter(self, line):
        self.fill("#line", line)
        self.press(Keys.ENTER)

    def set_files(self, files, language="python3"):
        """Chooses the language, and gives it these files in place of its own. The first is the entry."""
        listed = [{"name": name, "content": content} for name, content in files.items()]
        self.module("workspace", SET_FILES, language, listed)

    def transcript(self):
        """All that the terminal holds. A line that it has wrapped is whole again."""
        return self.module("terminal", READ_TRANSCRIPT)

    def await_transcript(self, ending):
        try:
            wait_until(lambda: self.transcript().endswith(ending), repr(ending))
        except AssertionError as error:
            raise AssertionError(f"{error} at the end of {self.transcript()[-2000:]!r}") from None

    def await_prompt(self):
        wait_until(lambda: self.texts("#terminal-pane[data-state=prompt]"), "the prompt")

    def command(self, line):
        """Runs a command in the terminal to its end, and returns what it wrote."""
        self.enter(line)
        self.await_prompt()
        return self.transcript().rpartition(f"$ {line}\n")[2].removesuffix("$ ")

    def answer_to(self, line):
        """The same on one line, as the terminal breaks its own sentences wherever they reach the edge."""
        return " ".join(self.command(line).split())


@pytest.fixture(scope="session")
def driver():
    with chromium() as running:
        yield running


@pytest.fixture
def page(driver):
    made = Page(driver)
    yield made
    made.close()
