import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, browsing
from tests.support.shop import FIX, failing_with, make_shop
from tests.support.zqk import acting, add_change


@pytest.mark.browser
@pytest.mark.slow
@pytest.mark.exhaustive
def test_advice_is_taken_with_one_click_and_shows_in_audit_and_insights(zqk, tmp_path):
    repo = make_shop(tmp_path)
    zqk.actor("locked-out", apply=failing_with("Not logged in. Please run /login"))
    zqk.actor("spare", apply=FIX)
    add_change(repo, agent="locked-out", **acting("spare", mode="advise"))
    assert zqk.run(repo).actions == ["none"]
    with zqk.serving("--repo", repo) as served, browsing(served) as page:
        page.goto("/agents/")
        expect(page.locator("#agent-locked-out .badge")).to_have_text("failing")
        expect(page.locator("#probes")).to_have_count(0)
        expect(page.locator("#agent-claude-cli .badge")).to_have_text("not installed")
        assert_accessible(page)

        page.goto("/audit/")
        page.get_by_label("Kind").select_option("decision")
        expect(page.locator("#entries > li")).to_have_count(1)
        assert page.url.endswith("/audit/?kind=decision")
        page.get_by_role("button", name="Verify the whole chain").click()
        expect(page.locator("#verdict")).to_contain_text("The trail is intact")
        assert_accessible(page)

        page.get_by_role("link", name="how this was decided").click()
        assert_accessible(page)
        page.get_by_role("button", name="Retry with spare").click()
        expect(page.locator("#outcome")).to_contain_text("The run is now completed")

        page.goto("/insights/")
        expect(page.get_by_role("row", name="not-signed-in")).to_contain_text("100%")
        assert_accessible(page)
        page.goto("/workers/")
        expect(page.locator(".member .badge")).to_have_text("idle")
        assert_accessible(page)

        page.goto("/audit/")
        zqk.python("from supervision.runs.audit import record; record('owner', 'noted', 'Written just now.')")
        expect(page.locator("#entries > li").first).to_contain_text("Written just now.")
