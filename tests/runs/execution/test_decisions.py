import json
import time

import pytest

from supervision.models import Attempt, Run
from tests.support.repos import commit, git
from tests.support.shop import FIX, GATE, failing_with
from tests.support.zqk import acting, add_change

SIGNED_OUT = failing_with("Error: 401 Unauthorized: invalid API key")
OFFLINE = failing_with("Error: connect ECONNREFUSED 127.0.0.1:9")


def rate_limited(seconds):
    return failing_with(f"Error: 429 Too Many Requests. Please retry after {seconds} seconds.")


def out_of_quota(hours):
    return failing_with(f"Claude AI usage limit reached|{int(time.time() + hours * 3600)}")


def spending(dollars):
    result = {"type": "result", "subtype": "success", "result": "Done.", "total_cost_usd": dollars}
    return f"echo '{json.dumps(result)}'"


@pytest.mark.slow
def test_under_advise_nothing_starts_and_the_offer_is_one_command(loop, repo):
    loop.actor(apply=SIGNED_OUT)
    spare = loop.actor("spare", apply=FIX)
    add_change(repo, supervisor={"mode": "advise", "fallback": {"apply": ["spare"]}})

    ran = loop("run", "fix", "--json", cwd=repo)

    (decision,) = ran.json["decisions"]
    assert (ran.code, decision["action"], decision["would"]["agent"]) == (1, "none", "spare")
    assert "401 Unauthorized" in ran.err and "zqk retry 1 --agent spare" in ran.err
    assert spare.prompts() == []

    again = loop.act("retry_run", agent="spare")

    assert (again.code, again.json["run"]) == (0, 1)
    assert again.attempts[:2] == [("apply", "actor", "not-signed-in"), ("apply", "spare", "completed")]


def test_an_unknown_cause_is_never_guessed_and_what_the_agent_said_is_shown(loop, repo):
    loop.actor(apply="echo 'bad flag --frobnicate' >&2; exit 2")
    loop.actor("spare", apply=FIX)
    add_change(repo, **acting("spare"))

    ran = loop.run(repo)

    assert (ran.code, ran.actions, ran.attempts) == (1, ["none"], [("apply", "actor", "unknown")])
    assert "bad flag --frobnicate" in ran.err


def test_a_stated_wait_is_kept_then_the_agent_goes_again(loop, repo):
    loop.actor(apply=[rate_limited(2), FIX])
    add_change(repo, **acting())

    ran = loop.run(repo)

    assert (ran.code, ran.actions) == (0, ["repeat"])
    first, second, _ = Attempt.objects.all()
    assert (second.started_at - first.ended_at).total_seconds() >= 2


def test_the_last_attempt_does_not_wait_for_a_repeat_that_cannot_come(loop, repo):
    loop.actor(apply=[rate_limited(1), rate_limited(3000)])
    add_change(repo, **acting(attempts=2))

    ran = loop.run(repo)

    assert (ran.code, ran.actions) == (1, ["repeat", "none"])
    assert Run.objects.get().due_at is None


@pytest.mark.slow
def test_one_run_learns_of_a_spent_quota_for_all(loop, repo):
    paid = loop.actor("paid", provider="acme", apply=out_of_quota(hours=3))
    loop.actor(apply=FIX)
    for name in ("first", "second"):
        add_change(repo, name, stepAgents={"apply": "paid", "verify": "actor"}, **acting("actor", attempts=2))

    first, second = loop.run(repo, "first"), loop.run(repo, "second")

    assert first.attempts[0] == ("apply", "paid", "quota-exhausted")
    assert (second.code, second.actions) == (0, ["move"])
    assert second.attempts[0] == ("apply", "actor", "completed")
    assert paid.prompts(change="second") == []


def test_a_context_overflow_is_repeated_once_with_a_smaller_prompt_then_moves(loop, repo):
    actor = loop.actor(apply=failing_with("Error: prompt is too long: 250000 tokens > 200000 maximum"))
    loop.actor("spare", apply=FIX)
    add_change(repo, proposal="# Fix it\n" + "Some background.\n" * 500, **acting("spare"))

    ran = loop.run(repo)

    assert (ran.code, ran.actions) == (0, ["repeat", "move"])
    first, second = actor.prompts()
    assert len(second) < len(first) / 2


@pytest.mark.slow
def test_with_wait_for_network_an_outage_spends_no_attempt(loop, repo):
    commit(repo, {"zqk.toml": f'wait_for_network = "2s"\n{GATE}'})
    loop.actor(apply=[OFFLINE, "echo nearly > app.txt", FIX])
    add_change(repo, **acting(attempts=2))

    ran = loop.run(repo)

    assert ran.code == 0
    assert [cause for _, _, cause in ran.attempts[:3]] == ["network-unreachable", "gate-failed", "completed"]


def test_no_repeat_starts_past_a_ceiling_and_the_stop_names_it(loop, repo):
    actor = loop.actor(apply=f"date +%s%N > app.txt; {spending(0.5)}")
    add_change(repo, maxStageAttempts=5, budget={"maxCostUsd": 1})

    ran = loop.run(repo)

    assert (ran.code, ran.actions, ran.json["cost_usd"]) == (1, ["repeat", "none"], 1.0)
    assert "budget.maxCostUsd is $1.00, and the change has spent $1.00" in ran.json["reason"]
    assert len(actor.prompts()) == 2
    assert loop.audit()[-1]["kind"] == "run-over-budget"


def test_the_daily_ceiling_counts_every_run_of_the_project(loop, repo):
    commit(repo, {"zqk.toml": f"{GATE}[budget]\ndaily_usd = 3\n"})
    actor = loop.actor(apply=f"echo fixed > app.txt; tick; {spending(2)}", verify=spending(1))
    add_change(repo, "first")
    add_change(repo, "second")

    first, second = loop.run(repo, "first"), loop.run(repo, "second")

    assert (first.code, second.code, second.attempts) == (0, 1, [])
    assert "today the project has spent $3.00" in second.json["reason"]
    assert actor.prompts(change="second") == []


def test_a_harness_timeout_sends_the_work_back_in_any_mode_and_keeps_the_tree(loop, repo):
    actor = loop.actor(apply=["echo half > half.txt; exec sleep 600", FIX])
    add_change(repo, maxStageAttempts=2, timeout={"maxStageSeconds": 2}, supervisor={"mode": "off"})

    ran = loop.run(repo)

    assert (ran.code, ran.actions) == (0, ["repeat"])
    assert "timeout.maxStageSeconds" in ran.json["decisions"][0]["reason"]
    assert "time limit" in actor.prompts()[1]
    assert git(repo, "show", "zqk/fix:half.txt") == "half"


@pytest.mark.slow
def test_a_busy_silent_agent_outlives_the_idle_limit_and_a_sleeping_one_does_not(loop, repo):
    commit(repo, {"zqk.toml": f'{GATE}[watchdog]\nidle = "1.5s"\n'})
    busy = "python -c 'import time\nend = time.time() + 4\nwhile time.time() < end: pass'"
    loop.actor(apply=["exec sleep 600", f"{busy}; {FIX}"])
    add_change(repo, **acting())

    ran = loop.run(repo)

    assert ran.attempts[:2] == [("apply", "actor", "stalled"), ("apply", "actor", "completed")]
    assert "watchdog.idle" in ran.json["attempts"][0]["evidence"]


def test_a_missing_agent_still_starts_and_a_missing_fallback_uses_no_attempt(loop, repo):
    loop.actor("spare", apply=FIX)
    harness = acting("codex-cli", "spare", attempts=2, allowCostIncrease=True)
    add_change(repo, agent="spare", **harness, stepAgents={"apply": "gemini-cli", "verify": "spare"})

    ran = loop("run", "fix", "--json", cwd=repo)

    assert ran.code == 0 and "Warning: gemini-cli can't start here" in ran.err
    assert ran.attempts[:2] == [
        ("apply", "gemini-cli", "agent-not-installed"),
        ("apply", "spare", "completed"),
    ]
    assert ran.json["decisions"][0]["passed_over"] == [{"agent": "codex-cli", "rule": "not-installed"}]
