import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, browsing

pytestmark = [pytest.mark.browser, pytest.mark.slow]


@pytest.mark.exhaustive
def test_the_demos_goal_gets_a_task_and_is_met_once_that_is_merged(zqk):
    zqk.python("from supervision.demo.start import add_demo_project; add_demo_project(actor='owner')")
    with zqk.serving() as served, browsing(served) as page:
        page.goto("/goals/")
        expect(page.locator(".goal")).to_contain_text("written by a built-in rule")
        assert_accessible(page)

        page.get_by_role("button", name="Start").click()
        expect(page.locator("#status")).to_have_text("completed", timeout=120_000)
        zqk.python("actions.merge_run(run_id=1, actor='owner')")
        page.goto("/goals/1/")
        expect(page.locator(".verdict")).to_contain_text("Met: 0")
        expect(page.locator("#task-1")).to_contain_text("2 → 0")
        assert_accessible(page)

        page.get_by_role("link", name="Edit").click()
        assert_accessible(page)
        page.get_by_label("Cooldown").fill("2h")
        page.get_by_role("button", name="Save").click()
        expect(page.locator(".facts")).to_contain_text("2h")

        page.get_by_role("link", name="All lessons").click()
        expect(page.get_by_text("from 2 to 0, toward the target")).to_be_visible()
        assert_accessible(page)
