"""Every test here also fails on an error in the console, and on a request to another host."""

import pytest
from benchmarks.cluster import needs
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 60_000  # WebGL in software, on a machine that may be busy
FLAGS = ["--disable-background-networking", "--disable-component-update", "--enable-unsafe-swiftshader"]

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=needs("chromium"), args=FLAGS)


class Workbench:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.errors, self.requests = [], []
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.context.on("request", lambda request: self.requests.append(request.url))

    def __call__(self, selector):
        return self.page.locator(selector)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def choose(self, button, files):
        with self.page.expect_file_chooser() as chooser:
            self.button(button).click()
        chooser.value.set_files(files)

    def download(self, name):
        self("main:visible .menu summary").click()
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).click()
        assert download.value.suggested_filename == name
        return download.value.path().read_bytes()

    def forgive(self, status):
        """Chromium logs each refusal as an error, whatever the page makes of it."""
        self.errors[:] = [error for error in self.errors if f"status of {status}" not in error]

    @property
    def id(self):
        """Of the job or the collection that is open."""
        return self.page.evaluate("location.hash").partition("/")[2]

    def overflows(self):
        return self.page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.fixture
def visit(browser):
    opened = []

    def open_page(url, view="assemble", width=1100, height=640):
        page = browser.new_context(viewport={"width": width, "height": height}, reduced_motion="reduce").new_page()
        opened.append(Workbench(page, url))
        page.goto(f"{url}/#{view}")
        return opened[-1]

    yield open_page
    for bench in opened:
        bench.page.context.close()
        assert bench.errors == []
        assert [
            url for url in bench.requests if not url.removeprefix("blob:").startswith((f"{bench.url}/", "data:"))
        ] == []
