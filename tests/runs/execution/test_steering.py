"""A person's message to a live run."""

import pytest

from supervision.models import Message, Run
from supervision.runs import actions
from supervision.runs.execution import steering
from tests.support.pages import signed_in, words_of
from tests.support.repos import git
from tests.support.shop import FIX, failing_with
from tests.support.zqk import add_change, wait_for

WAIT = 'echo $$ > "$NOTES/pid"; while [ ! -e "$NOTES/go" ]; do sleep 0.05; done'


@pytest.mark.slow
def test_a_message_sent_now_stops_the_agent_and_keeps_its_work(loop, repo, monkeypatch):
    monkeypatch.setattr(steering, "_SECONDS_AT_WORK", 0)
    actor = loop.actor(apply=[f"echo half > notes.txt; {WAIT}", f"echo Reading.; {WAIT}; {FIX}"])
    add_change(repo, maxStageAttempts=1)
    loop.start(repo)
    working = loop.in_background()
    actor.note("pid")

    client = signed_in("operator")
    client.post("/runs/1/actions/say/", {"text": "Use <i>tabs</i>.", "now": "true"})
    wait_for(lambda: Message.objects.get().delivered_at)
    assert "actor got it" in words_of(client.get("/runs/1/"))
    (actor.folder / "go").touch()
    working.result()

    ran = loop.result()
    assert (ran.code, [end for _, _, end in ran.attempts]) == (0, ["cancelled", "completed", "completed"])
    assert ["Use <i>tabs</i>." in prompt for prompt in actor.prompts()] == [False, True]
    assert git(repo, "show", f"{ran.json['branch']}:notes.txt").strip() == "half"
    assert loop("status", 1, "--json").json["attempts_spent"] == 1
    refused = loop("say", 1, "Too late.")
    assert refused.code == 2 and "zqk retry 1 --note" in refused.err


@pytest.mark.slow
def test_a_run_does_not_complete_past_a_message_that_no_agent_has_had(loop, repo):
    actor = loop.actor(apply=[FIX, failing_with("No such model"), "echo more > notes.txt"], verify=WAIT)
    add_change(repo, maxStageAttempts=1)
    loop.start(repo)
    working = loop.in_background()
    actor.note("pid")

    actions.say(run_id=1, actor="test", text="Add notes.")
    (actor.folder / "go").touch()
    working.result()

    assert Run.objects.get().state == "failed"
    assert "Not delivered to an agent yet." in loop("status", 1).out

    assert loop.act("retry_run").code == 0
    assert "Add notes." in actor.prompts()[2] and "Add notes." in actor.prompts("verify")[1]
    assert "This is new" in actor.prompts()[2] and "This is new" not in actor.prompts("verify")[1]
    assert "in attempt 3." in loop("status", 1).out
    kinds = [entry["kind"] for entry in loop.audit()]
    assert (kinds.count("message-sent"), kinds.count("message-delivered")) == (1, 1)
