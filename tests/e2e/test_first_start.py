"""A new user's way through the pages, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, browsing
from tests.support.repos import git
from tests.support.scripted_model import Call, Say, ScriptedModel
from tests.support.zqk import add_change

pytestmark = pytest.mark.browser


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def save(page):
    with page.expect_navigation():
        press(page, "Save")
    expect(page.get_by_text("No unsaved changes")).to_be_visible()


@pytest.mark.slow
@pytest.mark.exhaustive
def test_act_set_in_the_form_moves_a_missing_agent_to_the_local_model(zqk, repo):
    add_change(repo, autonomyLevel="assisted", stepAgents={"apply": "gemini-cli", "verify": "local-llm-acp"})
    steps = [
        Call("write", {"path": "app.txt", "content": "fixed\n"}),
        Call("edit", {"path": "openspec/changes/fix/tasks.md", "old": "[ ]", "new": "[x]"}),
        Say("Done."),
    ]
    with ScriptedModel(*steps) as model:
        zqk.add_agent("local-llm-acp", base_url=model.url + "/v1", model="scripted")
        with zqk.serving("--repo", repo) as served, browsing(served) as page:
            page.goto("/projects/1/changes/fix/harness/")
            act = page.get_by_role("radio", name="Act", exact=True)
            expect(act).to_have_count(0)
            press(page, "Autonomous", "radio")
            act.check()
            expect(page.get_by_text("Act can spend money without asking")).to_be_visible()
            expect(page.get_by_role("textbox", name="Attempts per stage")).to_have_value("2")
            page.get_by_label("Fallbacks for apply, 1st").select_option("copilot-cli-acp")
            page.get_by_label("Fallbacks for apply, 2nd").select_option("local-llm-acp")
            press(page, "Allow a change of provider", "checkbox")
            expect(page.get_by_role("row", name="Not installed")).to_contain_text("Switch to local-llm-acp")
            assert_accessible(page)
            save(page)

            press(page, "Overview", "link")
            press(page, "Start run")
            page.wait_for_url("**/runs/1/")
            page.evaluate("window.neverReloaded = true")
            for words in (
                "gemini-cli is not installed",
                "Skipped the fallback copilot-cli-acp: it may cost money",
                "Switching to local-llm-acp",
                "apply completed",
            ):
                expect(page.get_by_role("main")).to_contain_text(words)
            assert page.evaluate("window.neverReloaded")

    assert json.loads((repo / "openspec/changes/fix/harness.json").read_text())["supervisor"] == {
        "mode": "act",
        "fallback": {"apply": ["copilot-cli-acp", "local-llm-acp"]},
        "allowProviderChange": True,
    }


@pytest.mark.slow
def test_from_the_first_start_to_a_merged_change(zqk, repo):
    zqk.actor(apply="echo fixed > app.txt; tick; echo Done.")
    with zqk.serving() as served, browsing(served) as page:
        press(page, "Add a project", "link")
        page.get_by_label("Folder of the repository").fill(str(repo))
        press(page, "Add project")

        press(page, "Settings", "link")
        press(page, "Add a gate")
        page.get_by_role("group", name="gate 2").get_by_label("Command").fill("test -s app.txt")
        page.get_by_role("textbox", name="Runs at once").fill("two")
        page.keyboard.press("Enter")
        expect(page.get_by_role("main").get_by_role("status")).to_contain_text("Not saved")
        page.get_by_role("textbox", name="Runs at once").fill("2")
        save(page)

        press(page, "New change", "link")
        page.get_by_label("Title").fill("Fix the app")
        page.get_by_label("Agent", exact=True).select_option("actor")
        press(page, "Create change")
        expect(page.get_by_role("heading", level=1)).to_have_text("Fix the app")
        assert_accessible(page)
        press(page, "Start run")
        press(page, "Merge into main…")
        press(page, "Merge")
        expect(page.locator(".badge", has_text="merged").first).to_be_visible()

        page.goto("/projects/1/")
        expect(page.get_by_text("No open changes")).to_be_visible()
        assert_accessible(page)

    assert git(repo, "show", "main:app.txt") == "fixed"
    assert "test -s app.txt" in (repo / "zqk.toml").read_text()
