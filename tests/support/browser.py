"""The system's Chromium, on a real `zqk serve`.

    with zqk.serving("--repo", repo) as served, browsing(served) as page:
        page.goto("/projects/")
        assert_accessible(page)

Leaving the block fails the test if a page raised an error or broke the content security policy.
Playwright runs an event loop in the test's thread, so use `zqk.python(...)`, not the ORM, inside it.
"""

import shutil
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.needs import missing

PATIENCE_MS = 40_000
_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


@contextmanager
def browsing(served, *, sign_in=True):
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None) or missing("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        page = browser.new_context(base_url=served.url, viewport={"width": 1440, "height": 900}).new_page()
        page.set_default_timeout(PATIENCE_MS)
        faults = _faults_of(page)
        if sign_in:
            page.goto(served.sign_in_link)
            page.get_by_role("navigation", name="Main").wait_for()
        yield page
        assert faults == []


def _faults_of(page):
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    return faults


def assert_accessible(page):
    """axe finds nothing, light at 1440 pixels or dark at 390, and the page never scrolls sideways."""
    for scheme, width in (("dark", 390), ("light", 1440)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 900})
        violations = Axe().run(page).response["violations"]
        found = [(each["id"], each["nodes"][0]["html"]) for each in violations]
        assert found == [], f"{page.url}, {scheme}: {found}"
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
