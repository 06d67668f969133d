"""A run, watched and steered in Chromium, with the real server, worker, git and gate."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, browsing
from tests.support.shop import make_shop
from tests.support.zqk import add_change

pytestmark = [pytest.mark.browser, pytest.mark.slow]

FIX = "echo fixed > app.txt; tick"
AWAIT = 'await() { until [ -e "$NOTES/$1" ]; do sleep 0.1; done; }; '


@pytest.fixture
def repo(tmp_path):
    return make_shop(tmp_path / "shop")


@contextmanager
def started(zqk, repo, **change):
    """The board, which was open and empty before the run began."""
    add_change(repo, **change)
    with zqk.serving("--repo", repo) as served, browsing(served) as page:
        page.goto("/")
        expect(page.get_by_role("heading", name="No runs yet")).to_be_visible()
        zqk.python("actions.start_run(project=Project.objects.get(), change='fix', actor='owner')")
        yield page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def numbered_lines(page):
    return [int(number) for number in re.findall(r"^line (\d+)$", page.locator("#events").inner_text(), re.M)]


@pytest.mark.exhaustive
def test_a_failed_run_is_understood_and_retried(zqk, repo):
    actor = zqk.actor(apply=["echo wrong > app.txt; tick", FIX])
    with started(zqk, repo, proposal=f"# Fix it{', and the total too' * 6}\n") as page:
        card = page.get_by_role("region", name="Needs you").get_by_role("article")
        expect(card).to_contain_text("it says wrong")
        assert_accessible(page)
        card.get_by_role("link", name="Fix it").click()
        expect(page.locator("#status-notice")).to_contain_text("Why it stopped")
        assert_accessible(page)
        page.get_by_role("link", name="See what failed").click()
        expect(page.locator(".failure").first).to_contain_text("it says wrong")
        assert_accessible(page)
        page.get_by_role("link", name="app.txt:1", exact=True).first.click()
        expect(page.locator(".line:target")).to_contain_text("wrong")

        page.set_viewport_size({"width": 1280, "height": 800})
        page.get_by_role("link", name="Gates", exact=True).click()
        page.get_by_role("link", name=re.compile("full log", re.I)).first.click()
        page.get_by_text("More", exact=True).click()
        expect(page.locator("#more .menu-items")).to_be_in_viewport(ratio=1)
        button(page, "Retry with a note or another agent…").click()
        page.keyboard.type("The word is fixed.")
        button(page, "Start the attempt").click()
        expect(page.locator("#status")).to_have_text("completed")
        expect(page.locator("#gate-log")).to_contain_text("it says wrong")
        page.get_by_role("link", name="Prompt").click()
        page.get_by_role("link", name="2. actor").first.click()
        expect(page.locator("#prompt")).to_contain_text("The word is fixed.")
        assert page.locator("#prompt").text_content() == actor.prompts()[1]


def test_a_line_comment_made_by_keyboard_reaches_the_agent_and_the_work_is_merged(zqk, repo):
    actor = zqk.actor(apply=[FIX, "echo fixed, politely > app.txt"])
    with started(zqk, repo) as page:
        page.get_by_role("link", name="Review").click()
        button(page, "Comment on removed line 1").first.focus()
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        page.keyboard.type("Say it ")
        # News from someone else redraws the page under the draft.
        zqk.python("actions.add_comment(run_id=1, actor='other', file='check.sh', line=1, remark='Terse.')")
        expect(page.locator("#other-comments")).to_contain_text("Terse.")
        page.keyboard.type("politely.")
        assert_accessible(page)
        page.keyboard.press("Control+Enter")
        expect(page.locator(".file div.comment")).to_contain_text("Say it politely.")
        expect(page.locator("form.comment")).to_have_count(0)
        button(page, "Finish the review…").click()
        button(page, "Send to the agent").click()
        expect(page.locator(".line.added").first).to_contain_text("fixed, politely")
        assert "app.txt:1" in actor.prompts()[1] and "Say it politely." in actor.prompts()[1]

        button(page, "Merge into main…").click()
        (repo / "app.txt").write_text("my own edit\n")
        button(page, "Merge").click()
        expect(page.locator("#status")).to_have_text("waiting to land")
        expect(page.get_by_role("list", name="The files concerned")).to_have_text("app.txt")
        (repo / "app.txt").write_text("broken\n")
        expect(page.locator("#status")).to_have_text("merged")
    assert (repo / "app.txt").read_text() == "fixed, politely\n"


@pytest.mark.exhaustive
def test_a_dropped_socket_is_announced_and_loses_no_line(zqk, repo):
    script = "seq -f 'line %g' 1 50; await down; seq -f 'line %g' 51 100; echo 1 > $NOTES/said; await up; "
    actor = zqk.actor(apply=AWAIT + script + "seq -f 'line %g' 101 150; await never")
    with started(zqk, repo) as page:
        network = {"is_up": True}

        def relay(socket):
            network["socket"] = socket
            socket.connect_to_server() if network["is_up"] else socket.close()

        page.route_web_socket(re.compile("/ws/"), relay)
        page.goto("/runs/1/")
        expect(page.locator("#events")).to_contain_text("line 50")
        expect(page.locator("#connection")).to_have_text("Live")
        network["is_up"] = False
        network["socket"].close()
        expect(page.locator("#connection")).to_contain_text("Disconnected")
        (actor.folder / "down").touch()
        actor.note("said")
        network["is_up"] = True
        expect(page.locator("#connection")).to_have_text("Live")
        (actor.folder / "up").touch()
        expect(page.locator("#events")).to_contain_text("line 150")
        assert numbered_lines(page) == list(range(1, 151))
        button(page, "Cancel").click()
        expect(page.locator("#status")).to_have_text("cancelled")


@pytest.mark.exhaustive
def test_a_long_log_stays_bounded_holds_still_when_scrolled_and_reaches_back(zqk, repo):
    script = "await one; seq -f 'line %g' 1 60000; await two; seq -f 'line %.0f' 60001 120000; await never"
    actor = zqk.actor(apply=AWAIT + script)
    with started(zqk, repo) as page:
        page.goto("/runs/1/")
        (actor.folder / "one").touch()
        expect(page.locator("#events > :last-child")).to_contain_text("line 60000")
        log, first = page.locator("#log"), numbered_lines(page)[0]
        assert first > 30_000
        assert log.evaluate("log => log.scrollHeight - log.scrollTop - log.clientHeight") < 24

        button(page, "Show earlier lines").click()
        expect(page.locator("#events > :first-child")).not_to_contain_text(f"line {first}\n")
        place, lines = log.evaluate("log => log.scrollTop"), numbered_lines(page)
        assert lines[0] < first and lines == list(range(lines[0], lines[-1] + 1))
        (actor.folder / "two").touch()
        board = page.context.new_page()
        board.goto("/")
        expect(board.locator(".last-line")).to_have_text("line 120000")
        assert (log.evaluate("log => log.scrollTop"), numbered_lines(page)[0]) == (place, lines[0])
        assert len(numbered_lines(page)) < 35_000

        button(page, "Jump to the latest").click()
        expect(page.locator("#events > :last-child")).to_contain_text("line 120000")


def test_markup_and_escape_codes_stay_text_and_the_search_is_kept_in_the_address(zqk, repo):
    markup = "<img src=x onerror=document.title=1>"
    zqk.actor(
        apply=AWAIT
        + f"await go; printf '\\033[31m{markup}\\033[0m\\n'; echo '{markup} fixed' > app.txt; tick"
    )
    with started(zqk, repo, proposal=f"# {markup}\n") as page:
        expect(page.get_by_role("article")).to_contain_text(markup)
        page.keyboard.press("/")
        page.keyboard.type("absent")
        expect(page.get_by_role("article")).to_have_count(0)
        assert page.url.endswith("/?q=absent")

        page.goto("/runs/1/")
        (zqk.folder / "actors/actor/go").touch()
        expect(page.locator(".is-text").first).to_have_text(markup)
        expect(page.locator("#status")).to_have_text("completed")
        assert page.locator("main img").count() == 0
        page.get_by_role("link", name="Files").click()
        expect(page.locator(".line.added").first).to_contain_text(markup)
        assert page.locator("main img").count() == 0
