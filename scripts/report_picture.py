"""Takes docs/report.png: the top of an HTML report, as the system's Chromium draws it."""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("picture", type=Path)
    options = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1160, "height": 800})
        page.goto(options.report.resolve().as_uri())
        bottom = page.locator("#case-1").evaluate("card => card.getBoundingClientRect().bottom")
        page.set_viewport_size({"width": 1160, "height": int(bottom) + 11})
        page.screenshot(path=options.picture)


if __name__ == "__main__":
    main()
