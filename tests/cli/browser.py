"""Headless Chromium. A page may neither log an error nor ask for anything but itself."""
import json
import os
import shutil

import pytest
from needs import NEEDS, need, slow

if NEEDS["selenium"].is_met:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.common.action_chains import ActionChains
    from selenium.webdriver.common.keys import Keys
    from selenium.webdriver.support.ui import Select, WebDriverWait
else:
    ActionChains = (
        Keys
    ) = Select = None  # tests use these on a page, and are skipped before they have one

QUIET = "headless disable-gpu no-first-run disable-background-networking disable-component-update"

# The characters of each element that no box around them cuts off or scrolls away, less those that
# lie under a source line's gutter.
VISIBLE_TEXTS = """
const shows = (node, box) => {
  const gutter = node.closest(".code")?.parentElement.querySelector(".gutter");
  for (let parent = node; parent !== document.body; parent = parent.parentElement) {
    const { left, right, top, bottom } = parent.getBoundingClientRect();
    const beyond = Math.max(left - box.left, box.right - right, top - box.top, box.bottom - bottom);
    if (getComputedStyle(parent).overflowX !== "visible" && beyond > 1) return false;
  }
  const start = gutter ? gutter.getBoundingClientRect().right : 0;
  return box.width > 0 && box.right <= innerWidth && box.left >= start;
};
return [...document.querySelectorAll(arguments[0])].map((element) => {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
  let seen = "";
  for (let text; (text = texts.nextNode());)
    for (let i = 0; i < text.length; i++) {
      range.setStart(text, i), range.setEnd(text, i + 1);
      if (shows(text.parentElement, range.getBoundingClientRect())) seen += text.data[i];
    }
  return seen;
}).filter(Boolean);
"""


class Page:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(x => x.textContent)"
        return self.driver.execute_script(script, selector)

    def visible(self, selector):
        return self.run(VISIBLE_TEXTS, selector)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def click(self, selector, text):
        node = self.driver.find_elements("css selector", selector)[self.texts(selector).index(text)]
        self.run("arguments[0].scrollIntoView({block: 'nearest'})", node)  # from under a header
        node.click()

    def choose_formula(self, name):
        Select(self.find("#formula")).select_by_visible_text(name)

    def scroll(self, selector, left=0, top=0):
        script = """const [node, left, top, done] = arguments;
                    node.scrollIntoView(), node.scrollTo(left, top);
                    requestAnimationFrame(() => requestAnimationFrame(done));"""
        self.driver.execute_async_script(script, self.find(selector), left, top)

    def wait(self, condition):
        WebDriverWait(self.driver, 20, 0.05).until(lambda _: condition())

    def open(self, url, width, theme):
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        features = [{"name": "prefers-color-scheme", "value": theme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.driver.get("about:blank")
        self.driver.get(url)
        self.wait(lambda: self.texts("main > *"))
        return self


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    downloads, options = tmp_path_factory.mktemp("downloads"), webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in [*QUIET.split(), "disable-sync", "window-size=1300,900"] + ["no-sandbox"] * (
        os.geteuid() == 0
    ):
        options.add_argument(f"--{flag}")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    yield Page(driver, downloads)
    driver.quit()


@pytest.fixture
def browser(request):
    """Opens a page. What a test checks before that is checked even where there is no browser."""
    chromium = None

    def open_page(path, width=1280, theme="light", address=""):
        nonlocal chromium
        if not chromium:
            slow("slow from where it opens a browser", sanitize=False)
            need("browser")
            chromium = request.getfixturevalue("chromium")
            chromium.driver.get("about:blank")
            chromium.driver.get_log("performance")
        return chromium.open(path.as_uri() + address, width, theme)

    yield open_page
    if not chromium:
        return
    assert chromium.driver.get_log("browser") == []
    events = [
        json.loads(entry["message"])["message"] for entry in chromium.driver.get_log("performance")
    ]
    asked = [
        e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"
    ]
    files = {url.partition("#")[0] for url in asked if not url.startswith(("data:", "blob:"))}
    assert [url[:5] for url in files] == ["file:"]
