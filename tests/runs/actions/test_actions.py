from pathlib import Path

import pytest

from supervision.engine.errors import Refused
from supervision.models import Run
from supervision.runs import actions
from tests.support.repos import commit, git, write_files
from tests.support.scripted_model import Call, Say, ScriptedModel
from tests.support.shop import FIX, GATE
from tests.support.zqk import add_change, wait_for

HANG = "echo started > half.txt; echo $$ > $NOTES/pid; exec sleep 600"


def refusal(action):
    """The words with which the action on run 1 is refused, or nothing."""
    try:
        action(run_id=1, actor="test")
    except Refused as refused:
        return str(refused)
    return ""


@pytest.mark.slow
def test_a_person_takes_over_edits_and_runs_the_gates_only(loop, repo):
    actor = loop.actor(apply=HANG, verify="tick; echo Confirmed.")
    add_change(repo, maxStageAttempts=3)
    loop.start(repo)
    working = loop.in_background()
    actor.note("pid")

    actions.take_over(run_id=1, actor="test")
    working.result()

    assert loop.result().json["need"] == "taken-over"
    worktree = Path(Run.objects.get(pk=1).worktree)
    assert loop.act("run_gates_only").json["outcome"] == "failed"

    (worktree / "app.txt").write_text("fixed by hand\n")
    assert loop.act("run_gates_only").code == 0
    assert len(actor.prompts()) == 1
    assert git(repo, "show", "zqk/fix:app.txt") == "fixed by hand"


@pytest.mark.slow
def test_edits_made_at_the_last_checkpoint_are_gated_before_they_are_committed(loop, repo):
    loop.actor()
    commit(repo, {"app.txt": "fixed\n"})
    add_change(repo, tasks="- [x] 1.1 Done already\n", autonomyLevel="assisted")
    loop.run(repo)

    Path(Run.objects.get(pk=1).worktree, "app.txt").write_text("spoilt\n")
    ran = loop.act("approve")

    assert ran.json["outcome"] == "failed" and "spoilt" in ran.json["reason"]
    assert git(repo, "show", "zqk/fix:app.txt") == "fixed"


@pytest.mark.slow
def test_comments_on_a_completed_run_go_back_to_the_agent_and_the_result_merges(loop, repo):
    actor = loop.actor(apply=[FIX, "echo 'fixed, politely' > app.txt"])
    add_change(repo)
    loop.run(repo)
    write_files(repo, {"notes.txt": "unrelated\n"})

    loop.act("add_comment", file="app.txt", line=1, code="fixed", remark="Say it politely.")

    assert loop.act("send_comments").code == 0
    assert "Say it politely." in actor.prompts()[1]
    assert refusal(actions.merge_run) == ""
    assert "Can't merge" in refusal(actions.merge_run)
    assert (repo / "app.txt").read_text() == "fixed, politely\n"
    assert git(repo, "status", "--porcelain") == "?? notes.txt\n?? openspec/"


@pytest.mark.slow
def test_an_update_hands_conflicts_to_the_agent_and_leaves_the_bases_protected_edits(loop, repo):
    commit(repo, {"zqk.toml": f'protected = ["check.sh"]\n{GATE}'})
    actor = loop.actor(apply=[FIX, "echo Looks fine.", "echo 'fixed and renamed' > app.txt"])
    add_change(repo, maxStageAttempts=3)
    commit(repo, {})
    loop.run(repo)
    commit(repo, {"app.txt": "renamed\n", "check.sh": "grep -q fixed app.txt\n"})

    ran = loop.act("update_from_base")

    assert ran.code == 0, ran.err
    assert "left conflict markers" in ran.json["decisions"][0]["reason"]
    assert all("app.txt" in prompt and "onflict" in prompt for prompt in actor.prompts()[1:])
    assert refusal(actions.merge_run) == ""
    assert (repo / "app.txt").read_text() == "fixed and renamed\n"


@pytest.mark.slow
def test_failed_work_is_kept_until_it_is_discarded(loop, repo):
    loop.actor(apply="echo attempt > app.txt")
    add_change(repo)
    loop.run(repo)
    worktree = Path(Run.objects.get(pk=1).worktree)
    assert (worktree / "app.txt").read_text() == "attempt\n"

    loop.act("discard")

    assert git(repo, "for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert not worktree.exists()


@pytest.mark.slow
def test_an_agents_request_waits_for_a_person_unless_the_run_is_autonomous(loop, repo):
    def step(request):
        return (
            Say("Done.") if request.holds_a_tool_result else Call("run", {"command": "echo fixed > app.txt"})
        )

    loop.actor(verify="tick; echo Confirmed.")
    agents = {"apply": "local-llm-acp", "verify": "actor"}
    add_change(repo, "asking", stepAgents=agents, autonomyLevel="assisted")
    add_change(repo, "free", stepAgents=agents)
    with ScriptedModel(step) as model:
        loop.add_agent("local-llm-acp", base_url=model.url, model="scripted")
        loop.start(repo, "asking")
        working = loop.in_background()
        wait_for(lambda: Run.objects.get().need)
        asking = loop.result()
        actions.answer_permission(run_id=1, actor="test", granted=False)
        working.result()
        free = loop.run(repo, "free")

    assert Run.objects.get(pk=1).need == "no-change"
    assert (asking.code, asking.json["need"], free.code) == (3, "permission", 0)
    answers = [
        (entry["agent"], entry["kind"]) for entry in loop.audit() if entry["kind"].startswith("permission")
    ]
    assert answers == [("test", "permission-denied"), ("supervisor", "permission-granted")]


@pytest.mark.slow
def test_the_same_idempotency_key_gives_the_same_run_and_an_old_run_cannot_rise_beside_a_live_one(loop, repo):
    loop.actor(apply="exit 3")
    add_change(repo)
    loop.run(repo)

    assert [loop.start(repo, idempotency_key="k").pk for _ in range(2)] == [2, 2]
    assert "another live run" in refusal(actions.retry_run)
