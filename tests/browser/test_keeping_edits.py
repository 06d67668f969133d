"""What a person has typed or chosen survives a double click, a link, and news from elsewhere."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, browsing
from tests.support.zqk import add_change

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_double_click_a_move_up_and_a_new_diff_lose_nothing(zqk, repo):
    write = "printf '%s\\n' {} > app.txt".format
    zqk.actor(apply=[write("fixed one end two end") + "; tick", write("fixed new end one end three end")])
    for name in ("fix", "second", "third"):
        add_change(repo, name)
    with zqk.serving("--repo", repo) as served, browsing(served) as page:
        zqk("run", "fix", "--repo", repo, "--detach")

        page.goto("/projects/1/settings/")
        page.get_by_role("textbox", name="Runs at once").fill("3")
        button(page, "Save").dblclick(delay=30)
        expect(page.get_by_text("Saved zqk.toml")).to_have_count(1)
        expect(page.locator("#stale")).to_have_count(0)

        page.goto("/projects/1/queue/?change=second&change=third")
        page.get_by_text("One after another").click()
        page.get_by_role("link", name="Move up").click()
        page.wait_for_url("**change=third&change=second*")
        expect(page.get_by_role("radio", name="One after another")).to_be_checked()

        page.goto("/runs/1/files/")
        expect(page.locator("#status")).to_have_text("completed")
        lines, draft = page.locator('.file[data-path="app.txt"] .line.added'), page.locator("form.comment")
        for line, words in ((lines.nth(3), "Of two."), (lines.nth(4), "Of the last ")):
            line.get_by_role("button").click()
            page.keyboard.type(words)
        zqk("retry", "1", "--note", "Again.")
        expect(lines).to_have_count(7)
        page.keyboard.type("end.")
        expect(page.locator(".line:has(+ form.comment)")).to_have_text(["7end+"])
        page.keyboard.press("Control+Enter")
        expect(page.locator(".line:has(+ div.comment)")).to_have_text("7end+")
        expect(page.locator("div.comment")).to_contain_text("Of the last end.")
        expect(draft).to_contain_text("The line at app.txt:4 has changed", use_inner_text=True)
        expect(draft.get_by_label("Your comment")).to_have_value("Of two.")
        assert_accessible(page)
