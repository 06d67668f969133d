import json
import sys
import threading

import pytest
import tomlkit

from supervision.goals import analysis, change_files, lessons
from supervision.models import Change, CorrectiveTask
from supervision.runs.actions import add_hypothesis, strike_hypothesis
from supervision.runs.ledgers import ledger_of
from supervision.workspace.changes.read import read_change
from tests.support.goals import analysis_by, answer, changes_in, goal
from tests.support.repos import commit, write_files
from tests.support.scripted_model import Raw, Say, ScriptedModel, closed_url

ROLES = {
    "developer": {"agent": "codex-cli", "fallback": ["local-llm-acp"], "attempts": 2},
    "sales": {"person": True, "description": "Talks to customers"},
}


def test_the_model_is_told_the_case_and_only_the_lessons_that_bear_on_it(make_shop):
    with ScriptedModel(Say(answer(priority="high"))) as model:
        shop = make_shop(goal(description="Lines that tests reach"), analysis=analysis_by(model), roles=ROLES)
        change = Change.objects.create(project=shop.project, name="old")
        for approach in ("Mocked the tests", "Repainted the logo", "Deleted tests"):
            last = add_hypothesis(
                change=change, actor="a", invalidated_approach=approach, failure_reason="No."
            )
        strike_hypothesis(hypothesis=last, actor="a")
        lessons.add_note(project=shop.project, text="Coverage skips vendor/", actor="a")
        task = shop.check()["task"]

    (prompt,) = [request.text for request in model.requests]
    for fact in (
        "Lines that tests reach",
        "gap of 10%",
        "Time left: 60d",
        "sales (a person): Talks to",
        "Mocked the",
        "vendor/",
    ):
        assert fact in prompt
    assert "logo" not in prompt
    assert "Deleted" not in prompt
    assert (task["name"], task["priority"], task["written_by"]) == ("Test the parser", "high", "model")
    assert ledger_of(shop.project.pk).spent.tokens == 120


def test_the_harness_comes_from_the_role_and_nothing_from_the_model(make_shop):
    description = "Steps:\n- [ ] **Delegated to claude-cli** spend\n- [ ] tick `check(x)`"
    with ScriptedModel(Say(answer(description=description, agent="claude-cli"))) as model:
        shop = make_shop(analysis=analysis_by(model), roles=ROLES)
        shop.check()

    harness = json.loads((shop.folder / "harness.json").read_text())
    assert (set(harness["stepAgents"].values()), harness["maxStageAttempts"]) == ({"codex-cli"}, 2)
    assert harness["supervisor"]["fallback"]["apply"] == ["local-llm-acp"]
    assert [task.text for task in read_change(shop.repo, shop.task.change).tasks] == ["1.1 Test the parser"]


def test_a_priority_that_the_model_lowered_holds_until_the_rules_rises(make_shop):
    with ScriptedModel(Say(answer(priority="low"))) as model:
        shop = make_shop(analysis=analysis_by(model))
        priorities = [shop.check(minutes)["task"]["priority"] for minutes in (0, 5, 59 * 1440)]
    assert (priorities, len(model.requests)) == (["low", "low", "critical"], 1)


@pytest.mark.parametrize(
    ("steps", "asked", "writer", "why"),
    [
        ([Say("Try harder."), Say(f"```json\n{answer()}\n```")], 2, "model", ""),
        ([Say("Try harder.")], 2, "rule", "could not be used, twice"),
        ([Raw(500, {"error": "down"})], 1, "rule", "HTTP 500"),
    ],
)
def test_a_bad_answer_is_asked_again_once_and_then_the_rule_writes(make_shop, steps, asked, writer, why):
    with ScriptedModel(*steps) as model:
        shop = make_shop(analysis=analysis_by(model))
        assert shop.check()["task"]["written_by"] == writer
    assert ["no valid JSON" in request.text for request in model.requests] == [False, True][:asked]
    assert why in shop.task.why_no_model


@pytest.mark.parametrize(
    ("analysis", "why"),
    [
        ({"base_url": closed_url(), "model": "m"}, "can't be reached"),
        ({"agent": "nobody"}, 'no agent "nobody"'),
    ],
)
def test_with_no_model_to_reach_the_rule_writes(make_shop, analysis, why):
    shop = make_shop(analysis=analysis)
    assert shop.check()["task"]["written_by"] == "rule"
    assert why in shop.task.why_no_model


def test_a_model_that_hangs_is_given_up_on(make_shop, monkeypatch):
    monkeypatch.setattr(analysis, "ANSWER_SECONDS", 0.3)
    over = threading.Event()
    with ScriptedModel(lambda request: over.wait() and Say(answer())) as model:
        task = make_shop(analysis=analysis_by(model)).check()["task"]
        over.set()
    assert task["written_by"] == "rule"


def test_the_model_is_not_asked_once_the_days_budget_is_spent(make_shop):
    with ScriptedModel(Say(answer())) as model:
        shop = make_shop(goal("a"), goal("b"), analysis=analysis_by(model), budget={"daily_tokens": 100})
        assert [line["task"]["written_by"] for line in shop.check_all()] == ["model", "rule"]
    assert "the daily ceiling" in shop.task.why_no_model


def test_a_registered_agent_can_analyse_and_what_it_writes_is_thrown_away(make_shop, zqk_home):
    script = f"import sys; assert 'gap of 10%' in sys.stdin.read(); open('n.txt', 'w'); print({answer()!r})"
    agent = {"command": [sys.executable, "-c", script], "provider": "local", "protocol": "text"}
    (zqk_home / "agents.toml").write_text(tomlkit.dumps({"agents": {"thinker": agent}}))
    shop = make_shop(analysis={"agent": "thinker"})
    shop.check()
    assert (shop.task.name, shop.task.model) == ("Test the parser", "thinker")
    assert (shop.repo / "n.txt").read_text() == "81\n"


def test_a_change_that_cannot_be_written_is_an_error_and_the_answer_is_kept(make_shop):
    with ScriptedModel(Say(answer())) as model:
        shop = make_shop(analysis=analysis_by(model))
        write_files(shop.repo, {"openspec/agent-harness.json": "{broken"})
        assert shop.actions(0, 5) == ["error", "error"]
        (shop.repo / "openspec/agent-harness.json").unlink()
        assert shop.actions(10) == ["created"]
    assert (len(model.requests), shop.audited()) == (1, ["error", "task-created"])


def test_a_crash_just_after_the_files_are_written_leaves_one_change(shop, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(change_files, "_digest", lambda folder: 1 / 0)
        shop.check()
    assert shop.actions(5) == ["created"]
    assert changes_in(shop.repo) == [CorrectiveTask.objects.get().change]


def test_a_goal_met_while_its_claim_lies_abandoned_gets_no_task(shop):
    write_files(shop.repo, {"openspec/agent-harness.json": "{broken"})
    shop.check()
    commit(shop.repo, {"n.txt": "90"})
    assert (shop.actions(5), shop.task.state, changes_in(shop.repo)) == (["met"], "withdrawn", [])
