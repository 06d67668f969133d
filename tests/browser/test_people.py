import pytest
from playwright.sync_api import expect

from supervision.runs.actions import Act
from tests.support.browser import assert_accessible, browsing
from tests.support.webhook import SECRET, Webhook
from tests.support.zqk import add_change, wait_for

pytestmark = [pytest.mark.browser, pytest.mark.parametrize("set_up", ["embedded"]), pytest.mark.slow]

PASSWORD = "correct horse battery"
# Headless Chromium has no desktop, so this stands in for its side of the Notification API.
DESKTOP = """window.shown = [];
window.Notification = class {
  static permission = "granted";
  static requestPermission = async () => "granted";
  constructor(title) { shown.push(title); }
};"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


@pytest.mark.exhaustive
def test_an_invited_viewer_chooses_a_password_and_is_refused_each_action(zqk, repo):
    zqk.actor(apply="echo fixed > app.txt; tick")
    add_change(repo, autonomyLevel="assisted")
    assert zqk.run(repo).code == 3
    before = zqk("status", "1", "--json").json
    with zqk.serving() as served, browsing(served) as page:
        page.goto("/runs/1/")
        expect(page.get_by_role("button", name="Approve")).to_be_visible()
        page.goto("/people/")
        page.get_by_label("Name").fill("reader")
        button(page, "Add, and make their link").click()
        link = page.locator("#secret").inner_text()
        assert_accessible(page)

        page.goto(link)
        assert_accessible(page)
        button(page, "Use the link").click()
        for label in ("New password", "New password, again"):
            page.get_by_label(label, exact=True).fill(PASSWORD)
        button(page, "Set password").click()
        page.get_by_role("heading", name="Change your password").wait_for()
        assert_accessible(page)
        page.locator(".topbar summary").click()
        button(page, "Sign out").click()
        page.wait_for_url("**/sign-in/")
        page.goto(link)
        button(page, "Use the link").click()
        expect(page.get_by_text("zqk users link")).to_be_visible()
        assert_accessible(page)

        page.goto("/runs/1/")
        assert_accessible(page)
        page.get_by_label("Name").fill("reader")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_url(f"{served.url}/runs/1/")
        expect(page.locator("main form[method=post]")).to_have_count(0)
        for act in Act:  # as from a page that was opened before the role was lowered
            page.evaluate("url => htmx.ajax('POST', url, {swap: 'none'})", f"/runs/1/actions/{act}/")
            expect(page.get_by_role("alert")).to_contain_text("needs the operator role, and yours is viewer")
            button(page, "Dismiss").click()
        assert page.goto("/people/").status == 403
    assert zqk("status", "1", "--json").json == before


@pytest.mark.exhaustive
def test_news_reaches_the_page_the_desktop_and_a_target(zqk, repo):
    zqk.actor(apply="echo wrong > app.txt; tick")
    add_change(repo)
    with Webhook() as webhook, zqk.serving() as served, browsing(served) as page:
        page.add_init_script(DESKTOP)
        page.goto("/notifications/")
        page.get_by_label("Name").fill("not://a-name")
        page.get_by_label("Apprise URL").fill(webhook.url.replace("json:", "http:"))
        button(page, "Add target").click()
        page.get_by_text("That name looks like a URL").wait_for()
        page.get_by_label("Name").fill("#builds")  # The address is still in its field.
        button(page, "Add target").click()
        page.get_by_role("button", name="Send a test").wait_for()
        page.reload()
        with page.expect_navigation():
            button(page, "Send a test").click()
        assert wait_for(lambda: webhook.titles) == ["ZQK: a test"]
        button(page, "Turn on").click()
        page.get_by_text("Desktop notifications are on").wait_for()
        page.goto("/account/")

        zqk("run", "fix", "--repo", repo, "--detach")

        expect(page.get_by_role("link", name="shop: fix failed")).to_have_attribute("href", "/runs/1/")
        assert page.evaluate("shown") == ["shop: fix failed"]
        wait_for(lambda: len(webhook.received) == 2)
        assert webhook.received[1]["message"].endswith(f"{served.url}/runs/1/")
        page.goto("/notifications/")
        assert SECRET not in page.content()
        assert_accessible(page)


@pytest.mark.exhaustive
def test_the_api_docs_work_with_nothing_from_elsewhere(zqk):
    with zqk.serving() as served, browsing(served) as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto("/api/v1/docs#/run%20actions/cancel")
        button(page, "Try it out").click()
        page.get_by_placeholder("run_id").fill("7")
        button(page, "Execute").click()

        expect(page.locator(".live-responses-table")).to_contain_text("There is no run 7")
        assert [url for url in asked if not url.startswith((served.url, "data:"))] == []
