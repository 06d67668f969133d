"""An agent asks and says what it assumed."""

import pytest

from supervision.engine.errors import Refused
from supervision.models import Run
from supervision.processes.stopping import Stopped
from supervision.runs import actions
from supervision.runs.execution import asking, attempt
from tests.support.pages import signed_in, words_of
from tests.support.repos import git, write_files
from tests.support.sandbox import require
from tests.support.shop import FIX
from tests.support.zqk import add_change

SECRET = "made-up-7f3a9c1d2e"


@pytest.mark.slow
def test_a_question_spends_no_attempt_and_stays_in_the_prompts_with_its_answer(loop, repo, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", SECRET)
    actor = loop.actor(
        apply=[
            "echo half > notes.txt; echo 'Assumed: one app.'; zqk ask 'Cents or <b>euros</b>?'",
            "echo wrong > app.txt; echo 'Assumed: any word will do.'",
            f"{FIX}; echo 'Assumed: lower case.'; echo Anything else?",
        ]
    )
    add_change(repo, maxStageAttempts=2)

    ran = loop.run(repo)

    assert (ran.code, ran.json["need"], ran.json["question"]) == (3, "question", "Cents or <b>euros</b>?")
    status = loop("status", 1).out
    assert "You can: zqk answer 1 'Your answer' --follow" in status and "approve" not in status
    assert any("Cents or <b>euros</b>?" in entry["reason"] for entry in loop.audit())
    page = signed_in("operator").get("/runs/1/")
    assert "Cents or <b>euros</b>?" in words_of(page) and "/runs/1/actions/answer/" in page.text
    assert (loop("answer", 1, " ").code, loop("answer", 1, "x" * 20_001).code) == (2, 2)
    with pytest.raises(Refused, match="moved on"):
        actions.answer(run_id=1, actor="test", text="Late.", seen=0)

    assert loop("answer", 1, f"Cents, as {SECRET} says.", "--follow").code == 0

    for prompt in (*actor.prompts()[1:], *actor.prompts("verify")):
        assert "Cents or <b>euros</b>?" in prompt and "Cents, as " in prompt and SECRET not in prompt
    assert SECRET not in str(loop.audit())
    run = loop("status", 1, "--json").json
    assert (run["attempts_spent"], run["question"]) == (2, None)
    assert run["assumptions"] == ["one app.", "lower case."]
    assert "lower case." in actor.prompts("verify")[0]
    assert loop("answer", 1, "Again.").code == 2

    assert loop("merge", 1).code == 0
    message = git(repo, "log", "-1", "--format=%B")
    assert [message.count(text) for text in ("one app.", "lower case.", "any word")] == [1, 1, 0]
    assert (repo / "notes.txt").exists()


@pytest.mark.slow
def test_a_turn_that_only_asks_is_a_question_up_to_a_limit(loop, repo, monkeypatch):
    monkeypatch.setattr(asking, "MAX_QUESTIONS", 2)
    actor = loop.actor(apply=["tick; echo Which app?", "echo Are you sure?"])
    add_change(repo, maxStageAttempts=1)

    assert loop.run(repo).json["question"] == "Which app?"
    assert loop.act("retry_run", note="The one in app.txt.").json["question"] == "Are you sure?"
    assert loop.act("retry_run").json["need"] == "no-change"

    assert "Which app?" in actor.prompts()[1] and actor.prompts()[1].count("The one in app.txt.") == 1
    assert "It got no answer" in actor.prompts()[2] and "zqk ask" not in actor.prompts()[2]
    assert [each.answer for each in Run.objects.get().questions.all()] == ["The one in app.txt.", ""]


@pytest.mark.slow
def test_a_readers_question_outlives_its_workers_shutdown(loop, repo, monkeypatch):
    finish_attempt = attempt.finish_attempt

    def shut_down_before_pausing(context, ended, outcome):
        if isinstance(outcome, attempt.Asked):
            raise Stopped
        finish_attempt(context, ended, outcome)

    monkeypatch.setattr(attempt, "finish_attempt", shut_down_before_pausing)
    actor = loop.actor(apply=FIX, verify=["echo Is the word final?", "echo 'Verdict: approved'; echo More?"])
    add_change(repo, maxStageAttempts=1)

    assert loop.run(repo).json["question"] == "Is the word final?"
    ran = loop.act("answer", text="It is.")

    assert (ran.code, ran.json["review"], len(actor.prompts())) == (0, "approved", 1)


@pytest.mark.parametrize("tier", ["full", "files"])
@pytest.mark.slow
def test_an_agent_can_ask_from_inside_the_sandbox(loop, repo, monkeypatch, tier):
    require(tier)
    del loop.env["ZQK_SANDBOX"]
    monkeypatch.setenv("ZQK_SANDBOX", tier)
    write_files(repo, {"zqk.toml": ""})
    loop.actor(apply='zqk ask Which app; PATH= "$SUPERVISED_ZQK" ask Why; exit 3')
    add_change(repo)

    ran = loop.run(repo)

    assert (ran.json["question"], ran.json["attempts"][0]["sandbox"]) == ("Which app\n\nWhy", tier)
