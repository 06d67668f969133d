"""A run goes by what the user's checkout says when it begins, and by its ceilings at each attempt."""

import json

import pytest

from supervision.models import Run
from tests.support.money import WORK, costing, held, release, set_daily
from tests.support.repos import commit, write_files
from tests.support.shop import FIX, GATE
from tests.support.zqk import add_change

FAILS = f"date +%s%N > app.txt; {costing(0.8)}"
HARNESS = "openspec/changes/fix/harness.json"


def ceiling_in(file, dollars):
    if file == "zqk.toml":
        return f"{GATE}[budget]\ndaily_usd = {dollars}\n"
    return json.dumps({"budget": {"maxCostUsd": dollars}})


@pytest.mark.parametrize("file", ["zqk.toml", "openspec/agent-harness.json"])
def test_a_queued_run_takes_a_ceiling_that_was_saved_before_it_began(loop, repo, file):
    loop.actor(provider="acme", apply=FAILS)
    loop.start(repo, add_change(repo, maxStageAttempts=4))
    write_files(repo, {file: ceiling_in(file, 0.5)})

    result = loop.finish().json

    assert result["cost_usd"] == 0.8 and "is $0.50" in result["reason"]
    assert [entry["kind"] for entry in loop.audit()].count("run-reconfigured") == 1


@pytest.mark.slow
def test_a_held_run_takes_the_gates_and_the_agent_that_were_saved_before_it_began(loop, repo):
    loop.actor(apply="exit 3")
    loop.actor("other", apply=FIX)
    first = loop.start(repo, add_change(repo, "first"))
    loop.start(repo, add_change(repo), after=first)
    assert loop.finish(2).json["need"] == "held"
    add_change(repo, agent="other")
    write_files(repo, {"zqk.toml": GATE + '[[gates]]\nname = "docs"\ncommand = "test -e NOTES.md"\n'})

    ran = loop.act("approve", run_id=2)

    assert ran.attempts == [("apply", "other", "gate-failed")]
    assert "docs" in ran.json["attempts"][0]["evidence"]


@pytest.mark.slow
def test_a_first_attempt_that_waits_goes_to_the_agent_that_is_named_meanwhile(loop, repo):
    set_daily(repo, usd=10)
    actor = loop.actor(provider="acme", apply=held(WORK))
    loop.actor("free", apply=WORK)
    loop.start(repo, add_change(repo, "first"))
    loop.in_background(skip_waits=False)
    actor.note("held")
    loop.work_on(loop.start(repo, add_change(repo)).pk)
    assert Run.objects.get(pk=2).state == "waiting"

    add_change(repo, agent="free")
    loop.advance(1)
    loop.work_on(2)

    assert loop.result(2).attempts == [("apply", "free", "completed"), ("verify", "free", "completed")]


@pytest.mark.parametrize(("before", "after", "attempts"), [(10, 0.5, 1), (0.5, 1.5, 2)])
def test_a_ceiling_that_changes_during_an_attempt_holds_for_the_next(loop, repo, before, after, attempts):
    actor = loop.actor(provider="acme", apply=held(FAILS))
    loop.start(repo, add_change(repo, maxStageAttempts=4, budget={"maxCostUsd": before}))
    working = loop.in_background()
    actor.note("held")

    add_change(repo, agent="claude-cli", budget={"maxCostUsd": after})
    release(actor, 1)
    working.result()

    assert loop.result().attempts == [("apply", "actor", "gate-failed")] * attempts


def test_an_agent_cannot_raise_a_ceiling_from_its_worktree(loop, repo):
    commit(repo, {"zqk.toml": ceiling_in("zqk.toml", 0.5)})
    loop.actor(provider="acme", apply=f"sed -i.old s/0.5/99/ zqk.toml $CHANGE/harness.json; {FAILS}")
    add_change(repo, maxStageAttempts=4, budget={"maxCostUsd": 0.5})

    ran = loop.run(repo)

    assert len(ran.attempts) == 1 and "is $0.50" in ran.json["reason"]


@pytest.mark.parametrize(("file", "has_begun"), [("zqk.toml", False), ("zqk.toml", True), (HARNESS, True)])
@pytest.mark.slow
def test_a_file_that_cannot_be_read_stops_the_run_until_it_is_mended(loop, repo, file, has_begun):
    actor = loop.actor(apply=held(FIX))
    loop.start(repo, add_change(repo))
    good = (repo / file).read_text()
    if has_begun:
        working = loop.in_background()
        actor.note("held")
    write_files(repo, {file: "[budget"})
    release(actor, 1)
    if has_begun:
        working.result()

    ran = loop.finish()

    assert (ran.code, len(ran.attempts)) == (1, int(has_begun))
    assert "ceilings can't be read" in ran.json["reason"] and file in ran.json["reason"]
    write_files(repo, {file: good})
    assert loop.act("retry_run").code == 0


@pytest.mark.slow
def test_a_zqk_toml_that_has_gone_takes_no_ceiling_away(loop, repo):
    commit(repo, {"zqk.toml": ceiling_in("zqk.toml", 0.5)})
    loop.actor(provider="acme", apply=FAILS)
    loop.start(repo, add_change(repo, maxStageAttempts=4))
    (repo / "zqk.toml").unlink()

    assert loop.finish().json["cost_usd"] == 0.8


@pytest.mark.slow
def test_a_run_whose_files_have_not_changed_is_not_reconfigured(loop, repo):
    write_files(repo, {"zqk.toml": f'copy = [".env"]\n{ceiling_in("zqk.toml", 5)}[watchdog]\nidle = "9m"\n'})
    loop.actor(apply=FIX)

    assert loop.run(repo, add_change(repo, timeout={"maxRunSeconds": 500})).code == 0
    assert "run-reconfigured" not in [entry["kind"] for entry in loop.audit()]
