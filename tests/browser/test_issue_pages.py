import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, browsing
from tests.support.repos import commit, git
from tests.support.shop import FIX, GATE

pytestmark = [pytest.mark.browser, pytest.mark.slow, pytest.mark.exhaustive, pytest.mark.timeout(400)]


def test_an_issues_run_is_approved_on_its_page_and_followed_there(zqk, repo, github):
    zqk.env[github.TOKEN_ENV] = github.tokens["bot"]
    zqk.actor(apply=f"mkdir -p .github/workflows; echo a > .github/workflows/ci.yml; {FIX}")
    commit(repo, {"zqk.toml": GATE + github.table(label="zqk", agent="actor", every="1s")})
    git(repo, "push", "-q", "origin", "main")
    issue = github.open_issue(labelled=True)
    github.label(github.open_issue("Not a writer's", by="stranger"), by="stranger")

    with zqk.serving("--repo", repo) as served, browsing(served) as page:
        page.goto("/projects/1/")
        expect(page.locator("#issues")).to_contain_text("stranger, who can't write")
        page.locator("#recent").get_by_role("link").last.wait_for()
        page.goto("/runs/1/")
        page.get_by_role("button", name="Approve, and push them").click()
        expect(page.locator("#forge")).to_contain_text("It is a person's to merge.")
        [request] = github.pull_requests()
        expect(page.get_by_role("link", name="Pull request")).to_have_attribute("href", request["html_url"])

        github.comment(request["number"], "A word.", by="stranger")
        expect(page.locator("#forge")).to_contain_text("1 comment by stranger")
        github.fail(503)
        expect(page.locator("#forge")).to_contain_text("Waiting for the forge")
        for path in ("/runs/1/", "/projects/1/", "/report/"):
            page.goto(path)
            assert_accessible(page)
        github.recover()
        link = page.get_by_role("link", name="Issue", exact=True)
        expect(link).to_have_attribute("href", github.issue(issue)["html_url"])
