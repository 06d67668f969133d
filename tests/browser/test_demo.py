import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, browsing

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_the_empty_board_runs_the_demo_and_its_story_arrives_without_a_reload(zqk):
    with zqk.serving() as served, browsing(served) as page:
        page.goto("/")
        assert_accessible(page)
        page.get_by_role("button", name="Run the demo").click()
        expect(page.get_by_text("demo, with a scripted model")).to_be_visible()
        timeline = page.get_by_role("navigation", name="Stages and attempts")
        for words in ("gemini-cli is not installed", "Moved to local-llm-acp", "gate-failed", "Tried again"):
            expect(timeline).to_contain_text(words)
        expect(page.locator("#status")).to_have_text("completed")
        expect(timeline).to_contain_text("not by the measure that the base had")
        expect(page.locator("#proof")).to_contain_text("test_discount_leaves_shipping_alone")
        expect(page.locator("#events")).to_contain_text("decision, by supervisor")

        result = page.locator(".is-tool-result").first
        expect(result.locator("pre")).to_be_hidden()
        result.locator("summary").click()
        expect(result.locator("pre")).to_contain_text("def total")
