import pytest
from playwright.sync_api import expect

from supervision.processes.sandbox.tiers import choose_tier
from tests.support.browser import assert_accessible, browsing
from tests.support.repos import git, write_files

pytestmark = [pytest.mark.browser, pytest.mark.slow, pytest.mark.parametrize("set_up", ["embedded"])]


@pytest.mark.timeout(420)
def test_the_demos_night_ends_in_a_report_and_starts_none_of_the_users_agents(zqk, tmp_path):
    started = tmp_path / "started"
    programs = dict.fromkeys(["gemini", "copilot", "claude"], f"#!/bin/sh\ntouch {started}\n")
    write_files(tmp_path / "bin", programs)
    for program in (tmp_path / "bin").iterdir():
        program.chmod(0o755)
    zqk.env |= {"PATH": f"{tmp_path / 'bin'}:{zqk.env['PATH']}", "TMPDIR": str(tmp_path)}
    del zqk.env["ZQK_SANDBOX"]

    with zqk.serving(command="demo") as served, browsing(served) as page:
        expect(page.get_by_role("heading", level=1)).to_have_text("Report")
        discount = page.locator("#landed #run-1")
        expect(discount).to_contain_text("test_discount_leaves_shipping_alone", timeout=180_000)
        for words in (
            "Switched to local-llm-acp",
            "1 attempt failed the gates",
            "1 attempt passed the gates, but not with the original tests",
        ):
            expect(discount).to_contain_text(words)
        expect(page.locator("#landed #run-2")).to_contain_text("half a cent of tax is rounded up")
        expect(page.locator("#review #run-4")).to_contain_text("nothing-broke")
        assert_accessible(page)

        page.keyboard.type("ja")
        page.keyboard.type("Just 250.")
        page.keyboard.press("Control+Enter")
        expect(page.locator("#run-4")).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.locator(".file")).to_contain_text(["README.md"])
        expect(page.get_by_role("link", name="Next run")).to_be_visible()
        page.keyboard.press("j")
        page.wait_for_url("**/runs/1/files/")
        page.get_by_role("link", name="Log", exact=True).click()
        result = page.locator(".is-tool-result").first
        expect(result.locator("pre")).to_be_hidden()
        result.locator("summary").click()
        expect(result.locator("pre")).to_contain_text("def total")
        expect(page.get_by_role("link", name="Next run")).to_be_visible()
        page.keyboard.press("u")
        expect(page.locator("#landed #run-3")).to_contain_text("proven", timeout=180_000)

        (zqk.home,) = tmp_path.glob("zqk-demo-*")
        (shop,) = zqk.home.glob("demo/*/demo-shop")
        assert "= 250" in git(shop, "show", "main:shop/gift_wrap.py")
        zqk.env = {name: value for name, value in zqk.env.items() if not name.startswith("ZQK_")}
        assert zqk.sql("SELECT DISTINCT sandbox FROM supervision_attempt") == [(choose_tier("auto"),)]

    assert served.finish().code == 0
    assert not started.exists() and not zqk.home.exists()
