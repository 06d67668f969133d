"""The merge queue, watched and steered in Chromium, with the real server, worker, git and gate."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, browsing
from tests.support.merging import CHECK, DROP_TAX, FILES, USE_TAX, prepare, subjects
from tests.support.repos import commit, make_repo

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def merge(page, run_id):
    page.goto(f"/runs/{run_id}/")
    button(page, "Merge into main…").click()
    button(page, "Merge").click()


@pytest.mark.exhaustive
def test_the_queue_moves_live_and_a_run_that_it_takes_out_is_merged_anyway(zqk, tmp_path):
    hold = tmp_path / "hold"
    check = f"while [ -e '{hold}' ]; do sleep 0.1; done\n{CHECK}"
    repo = make_repo(tmp_path / "library", FILES | {"check.sh": check})
    prepare(zqk, repo, "use", USE_TAX)
    prepare(zqk, repo, "drop", DROP_TAX)
    assert zqk.run(repo, "use", "drop").code == 0
    commit(repo, {"app.txt": "two\n", ".gitignore": "openspec/\n"}, "Move on")
    hold.touch()
    with zqk.serving() as served, browsing(served) as page:
        merge(page, 1)
        expect(page.locator(".toast")).to_contain_text("Queued to merge into main, at place 1")
        page.goto("/runs/2/")
        button(page, "Merge into main…").click()
        page.get_by_label("The commit's title").fill("Drop the <tax>")
        assert_accessible(page)
        page.keyboard.press("Enter")
        expect(page.locator("#status-notice")).to_contain_text("Place 2")
        expect(page.locator(".queue li").first).to_contain_text("Being tested on main at")
        board = page.context.new_page()
        board.goto("/")
        expect(board.locator(".queue a")).to_have_text(["Do use", "Drop the <tax>"])
        assert_accessible(board)

        hold.unlink()
        expect(board.get_by_role("region", name="Needs you")).to_contain_text("there is no lib/tax")
        expect(board.locator(".queue")).to_have_count(0)
        expect(page.locator("#status-notice pre")).to_contain_text("error: there is no lib/tax")
        page.on("dialog", lambda question: question.accept())
        button(page, "Merge anyway").click()
        expect(page.locator("#status")).to_have_text("merged")
    assert subjects(repo) == ["Move on", "Do use", "Drop the <tax>"]


@pytest.mark.exhaustive
def test_a_side_is_picked_and_the_run_comes_back_for_review(zqk, tmp_path):
    repo = make_repo(tmp_path / "library", FILES)
    prepare(zqk, repo, "drop", "rm lib/cart; echo two > app.txt")
    assert zqk.run(repo, "drop").code == 0
    commit(repo, {"lib/cart": "newer\n", ".gitignore": "openspec/\n"})
    with zqk.serving() as served, browsing(served) as page:
        merge(page, 1)
        expect(page.get_by_role("form", name="Merge")).to_be_hidden()
        page.get_by_role("radiogroup", name="lib/cart").get_by_label("Keep it as on main").check()
        assert_accessible(page)
        button(page, "Update with these sides").click()
        page.get_by_role("link", name="See what changed").click()
        expect(page.locator(".file")).to_contain_text(["lib/cart"])
        merge(page, 1)
        expect(page.locator(".toast")).to_contain_text("Landed on main")
    assert [(repo / name).read_text() for name in ("app.txt", "lib/cart")] == ["two\n", "newer\n"]
