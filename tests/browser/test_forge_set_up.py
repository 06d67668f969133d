import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, browsing

pytestmark = [pytest.mark.browser, pytest.mark.slow, pytest.mark.exhaustive]


def test_the_project_page_sets_up_a_real_gitea_and_tests_the_connection(zqk, repo, gitea):
    zqk.env[gitea.TOKEN_ENV] = gitea.tokens["bot"]
    with zqk.serving("--repo", repo) as served, browsing(served) as page:
        page.goto("/projects/1/")
        card = page.locator("#forge")
        card.get_by_role("link", name="Set up").click()
        card.get_by_role("combobox", name="Kind").select_option(label="Gitea or Forgejo")
        card.get_by_role("textbox", name="Variable that holds the token").fill(gitea.TOKEN_ENV)
        card.get_by_role("textbox", name="Label").fill("zqkk")
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.get_by_text("Saved zqk.toml")).to_be_visible()

        page.goto("/projects/1/")
        page.get_by_role("button", name="Test the connection").click()
        expect(card).to_contain_text("bot, with the token from SHOP_FORGE")
        expect(card).to_contain_text('Did you mean "zqk"?')
        assert_accessible(page)
        assert gitea.tokens["bot"] not in page.content()
