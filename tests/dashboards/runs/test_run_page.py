import re
import zlib
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import pytest
from asgiref.sync import async_to_sync
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from supervision.engine.anchors import Anchor
from supervision.models import Comment, RunDiff
from tests.support.pages import words_of
from tests.support.rows import add_output, make_attempt, make_decision, make_gate_result, make_run

TABS = ["", "prompt/", "gates/", "files/", "usage/"]
PATCH = (
    "diff --git a/cart.py b/cart.py\n--- a/cart.py\n+++ b/cart.py\n@@ -7,2 +7,2 @@\n a = 1\n-b = 2\n+b = 3\n"
)
HOSTILE = "<img src=x onerror=alert(1)>\x1b[31m"


def numbers(html):
    return [int(seq) for seq in re.findall(r'data-seq="(\d+)"', html)]


@async_to_sync
async def downloaded(response):
    return b"".join([piece async for piece in response])


@pytest.mark.parametrize("tab", TABS)
def test_a_run_that_has_not_begun_shows_on_every_tab(client, tab):
    assert "No worker can take this run" in client.get(f"/runs/{make_run().pk}/{tab}").text


@pytest.mark.parametrize("tab", TABS)
def test_a_run_stored_with_a_misspelt_ceiling_still_opens(client, tab):
    run = make_run(harness={"budget": {"maxCostUSD": 5}, "timeout": {"maxSeconds": 60}})
    assert client.get(f"/runs/{run.pk}/{tab}").status_code == 200


def test_what_belongs_to_no_such_run_is_not_found(client):
    run, other = make_run(), make_gate_result(make_attempt(make_run()))
    paths = [f"{'9' * 30}/", f"{run.pk}/prompt/?attempt={other.attempt_id}", f"{run.pk}/gates/{other.pk}/"]
    assert [client.get(f"/runs/{path}").status_code for path in paths] == [404, 404, 404]


def test_the_timeline_has_each_decision_between_its_attempts(client):
    run = make_run(state="running")
    make_decision(make_attempt(run, agent="first", outcome="failed"), action="move", to_agent="second")
    make_attempt(run, agent="second", outcome="running")
    page = client.get(f"/runs/{run.pk}/").text
    assert page.index("1. first") < page.index("Switched to second") < page.index("2. second")


def test_a_long_log_opens_at_its_end_and_every_earlier_line_can_be_reached(client):
    run = make_run()
    add_output(run, *["x" * 5000] * 30, *["short"] * 400)
    seen = numbers(client.get(f"/runs/{run.pk}/").text)
    assert len(seen) < 200
    while earlier := client.get(f"/runs/{run.pk}/events/?before={seen[0]}").text.strip():
        assert len(earlier) < 80_000
        seen = numbers(earlier) + seen
    assert seen == list(range(1, 431))


def test_choosing_an_attempt_opens_the_log_where_it_began(client):
    run = make_run()
    first, second = make_attempt(run), make_attempt(run)
    add_output(run, "a", "b", attempt=first)
    add_output(run, *["c"] * 400, attempt=second)
    assert numbers(client.get(f"/runs/{run.pk}/?attempt={second.pk}").text)[0] == 3


def test_the_whole_log_downloads(client):
    run = make_run()
    add_output(run, *map(str, range(400)))
    assert downloaded(client.get(f"/runs/{run.pk}/log.txt")).decode().split() == list(map(str, range(400)))


def test_each_attempt_shows_its_own_prompt(client):
    run = make_run()
    first = make_attempt(run, prompt="The first words")
    make_attempt(run, prompt="The second words")
    assert "The second words" in client.get(f"/runs/{run.pk}/prompt/").text
    assert "The first words" in client.get(f"/runs/{run.pk}/prompt/?attempt={first.pk}").text


def test_a_failure_shows_its_delta_and_links_to_its_line_in_the_diff(client):
    run = make_run(tree="t")
    RunDiff.objects.create(run=run, patch=PATCH)
    new, fixed = asdict(Anchor("cart.py", 8, test="test_new")), asdict(Anchor("other.py", 1, test="test_old"))
    make_gate_result(make_attempt(run, tree="t"), anchors=[new], delta={"new": [new], "fixed": [fixed]})
    page = client.get(f"/runs/{run.pk}/gates/").text
    assert "1 fixed" in page and "1 new" in page
    [(url, target)] = re.findall(r'href="([^"#]+/files/[^"#]+)#([^"]+)"', page)
    assert f'id="{target}" class="line added"' in client.get(url).text


def test_a_gates_log_is_paged_searched_and_downloaded(client):
    log = "".join(f"é line {number}\r\n" for number in range(1, 40_001)).encode() + b"\xff Boom (a+b"
    result = make_gate_result(make_attempt(make_run()), compressed_log=zlib.compress(log))
    url = f"/runs/{result.attempt.run_id}/gates/{result.pk}/"
    assert client.get(url).context["next_start"] == 501
    assert client.get(url, {"from": 30_000}).context["lines"][0] == (30_000, "é line 30000")
    found = client.get(url, {"q": "boom (a+"})
    assert found.context["lines"] == [(40_001, "\ufffd Boom (a+b")] and "<mark>Boom (a+</mark>" in found.text
    assert downloaded(client.get(f"{url}log.txt")) == log


def test_taking_over_shows_the_worktree_and_the_agents_resume_command(client):
    run = make_run(state="paused", need="taken-over", worktree="/srv/worktrees/7", tree="t")
    make_attempt(run, agent="claude-cli", session_id="abc-123")
    page = client.get(f"/runs/{run.pk}/").text
    assert "/srv/worktrees/7" in page and "--resume abc-123" in page and "Run the gates only" in page


def test_a_broken_agents_file_does_not_hide_the_run(client, zqk_home):
    (zqk_home / "agents.toml").write_text("[broken")
    assert client.get(f"/runs/{make_run(state='failed').pk}/").status_code == 200


def test_markup_and_escape_codes_stay_text_everywhere(client):
    run = make_run(title="<img src=x>", state="failed", reason=f"`{HOSTILE}`", warnings=[HOSTILE], tree="t")
    attempt = make_attempt(run, prompt=HOSTILE, denied=[HOSTILE], restored_files=[HOSTILE], tree="t")
    make_decision(attempt, evidence=HOSTILE, fix=HOSTILE, reason="`<img")
    anchor = asdict(Anchor(HOSTILE, 1, HOSTILE, HOSTILE, HOSTILE, source=HOSTILE))
    result = make_gate_result(attempt, anchors=[anchor], compressed_log=zlib.compress(HOSTILE.encode()))
    RunDiff.objects.create(run=run, patch=PATCH.replace("b = 3", HOSTILE).replace("cart", "<img src=x>"))
    for kind in ("text", "tool-call", "tool-result"):
        add_output(run, HOSTILE, kind=kind, data={"title": HOSTILE})
    for path in ["/", *(f"/runs/{run.pk}/{tab}" for tab in [*TABS, f"gates/{result.pk}/?q=<img"])]:
        page = client.get(path).text
        assert "&lt;img" in page and "<img src=x" not in page and "\x1b" not in page, path


@pytest.mark.parametrize("tab", TABS)
def test_the_number_of_queries_does_not_grow_with_the_run(client, tab):
    run = make_run(state="failed", tree="t")
    RunDiff.objects.create(run=run, patch=PATCH)

    def queries_with_more_attempts(count):
        for _ in range(count):
            attempt = make_attempt(run, prompt="Do it", tree="t")
            make_decision(attempt)
            for _ in range(count):
                make_gate_result(attempt)
            add_output(run, *["line"] * 50, attempt=attempt)
            Comment.objects.create(run=run, file="cart.py", line=8, remark="Why?", sent_with=attempt)
        with CaptureQueriesContext(connection) as queries:
            client.get(f"/runs/{run.pk}/{tab}")
        return len(queries)

    assert queries_with_more_attempts(1) == queries_with_more_attempts(8)


def test_the_gates_tab_tells_the_clean_checkout_from_the_worktree(client):
    attempt = make_attempt(make_run(state="failed"), left_out=["shop/lib/<money>.py"])
    make_gate_result(attempt, passed=True)
    make_gate_result(attempt, recipe="a recipe")
    page = words_of(client.get(f"/runs/{attempt.run_id}/gates/"))
    assert "passed tests worktree" in page and "failed tests clean checkout" in page
    assert "shop/lib/<money>.py" in page


def test_a_stages_time_is_its_agents_and_gates_work_with_no_wait_for_a_person(client):
    run = make_run(state="completed")
    make_gate_result(make_attempt(run, active_seconds=60, outcome="failed"), seconds=20)
    for seconds in (15, 5):
        make_gate_result(run.attempts.first(), seconds=seconds)
    make_attempt(run, active_seconds=80)
    run.stages.update(state="passed", started_at=timezone.now() - timedelta(hours=9), ended_at=timezone.now())
    page = words_of(client.get(f"/runs/{run.pk}/"))
    assert "apply passed in 3m " in page and "3m of work" in page


def test_a_log_lines_time_names_its_zone(client, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    run = make_run()
    add_output(
        run, "apply: started.", kind="progress", is_output=False, at=datetime(2026, 3, 1, 1, tzinfo=UTC)
    )
    assert "10:00:00 JST" in words_of(client.get(f"/runs/{run.pk}/"))
