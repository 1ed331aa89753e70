"""Takes the docs' two pictures of the workbench again: python -m benchmarks.screenshots [URL of a running server]."""

import shutil
import sys
from io import BytesIO

from benchmarks.cluster import ROOT
from PIL import Image
from playwright.sync_api import Page, sync_playwright


def save(page: Page, name: str) -> None:
    page.evaluate("document.activeElement.blur()")
    page.mouse.move(0, 0)
    page.wait_for_timeout(2000)  # for the thumbnails and the last frame
    Image.open(BytesIO(page.screenshot())).save(ROOT / f"docs/images/workbench-{name}.webp", quality=85, method=6)


def main(url: str = "http://127.0.0.1:8000") -> None:
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--enable-unsafe-swiftshader"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": 1280, "height": 840}, device_scale_factor=1.25)
        page.set_default_timeout(120_000)

        page.goto(url)
        page.click("#try-chair")
        page.get_by_label("Explode").fill("0.2")
        save(page, "assemble")

        page.click("#reassemble-tab")
        page.click("#try-fragments")
        for _ in range(4):
            page.click("#accept")
        page.wait_for_selector("#accept")
        page.click("#pile-home")
        save(page, "reassemble")


if __name__ == "__main__":
    main(*sys.argv[1:])
