import json
import signal
from pathlib import Path

import pytest

from tests.support.repos import commit, git, write_files
from tests.support.scripted_model import Call, Say, ScriptedModel
from tests.support.shop import FIX, GATE
from tests.support.zqk import add_change, wait_for

pytestmark = [pytest.mark.slow]

HANG = "echo started > half.txt; echo $$ > $NOTES/pid; exec sleep 600"


def act(zqk, name, **arguments):
    """The refusal's words, or nothing."""
    call = f"actions.{name}(run_id=1, actor='test', **{arguments!r})"
    return zqk.python(
        f"from supervision.engine.errors import Refused\ntry: {call}\nexcept Refused as e: print(e)"
    )


def field(zqk, name):
    return json.loads(zqk.python(f"import json; print(json.dumps(Run.objects.get(pk=1).{name}))"))


def test_ctrl_c_cancels_and_resume_goes_on_from_the_same_tree_at_no_cost(zqk, repo):
    actor = zqk.actor(apply=[HANG, FIX])
    add_change(repo)
    started = zqk.start("run", "fix", "--json", cwd=repo)
    actor.note("pid")

    ran = started.stop(signal.SIGINT)

    assert (ran.code, ran.json["outcome"], ran.attempts) == (
        1,
        "cancelled",
        [("apply", "actor", "cancelled")],
    )
    assert Path(field(zqk, "worktree"), "half.txt").exists()
    assert act(zqk, "resume") == ""
    assert "Can't resume" in act(zqk, "resume")
    assert zqk.run(repo).code == 0
    assert git(repo, "show", "zqk/fix:half.txt") == "started"


def test_a_person_takes_over_edits_and_runs_the_gates_only(zqk, repo):
    actor = zqk.actor(apply=HANG, verify="tick; echo Confirmed.")
    add_change(repo, maxStageAttempts=3)
    started = zqk.start("run", "fix", "--json", cwd=repo)
    actor.note("pid")

    act(zqk, "take_over")

    assert started.finish().json["need"] == "taken-over"
    worktree = Path(field(zqk, "worktree"))
    act(zqk, "run_gates_only")
    assert zqk.run(repo).json["outcome"] == "failed"

    (worktree / "app.txt").write_text("fixed by hand\n")
    act(zqk, "run_gates_only")
    assert zqk.run(repo).code == 0
    assert len(actor.prompts()) == 1
    assert git(repo, "show", "zqk/fix:app.txt") == "fixed by hand"


def test_edits_made_at_the_last_checkpoint_are_gated_before_they_are_committed(zqk, repo):
    zqk.actor()
    commit(repo, {"app.txt": "fixed\n"})
    add_change(repo, tasks="- [x] 1.1 Done already\n", autonomyLevel="assisted")
    zqk.run(repo)

    Path(field(zqk, "worktree"), "app.txt").write_text("spoilt\n")
    act(zqk, "approve")
    ran = zqk.run(repo)

    assert ran.json["outcome"] == "failed" and "spoilt" in ran.json["reason"]
    assert git(repo, "show", "zqk/fix:app.txt") == "fixed"


def test_comments_on_a_completed_run_go_back_to_the_agent_and_the_result_merges(zqk, repo):
    actor = zqk.actor(apply=[FIX, "echo 'fixed, politely' > app.txt"])
    add_change(repo)
    zqk.run(repo)
    write_files(repo, {"notes.txt": "unrelated\n"})

    act(zqk, "add_comment", file="app.txt", line=1, code="fixed", remark="Say it politely.")
    act(zqk, "send_comments")

    assert zqk.run(repo).code == 0
    assert "Say it politely." in actor.prompts()[1]
    assert act(zqk, "merge") == ""
    assert "Can't merge" in act(zqk, "merge")
    assert (repo / "app.txt").read_text() == "fixed, politely\n"
    assert git(repo, "status", "--porcelain") == "?? notes.txt"


def test_an_update_hands_conflicts_to_the_agent_and_leaves_the_bases_protected_edits(zqk, repo):
    commit(repo, {"zqk.toml": f'protected = ["check.sh"]\n{GATE}'})
    actor = zqk.actor(apply=[FIX, "echo Looks fine.", "echo 'fixed and renamed' > app.txt"])
    add_change(repo, maxStageAttempts=3)
    commit(repo, {})
    zqk.run(repo)
    commit(repo, {"app.txt": "renamed\n", "check.sh": "grep -q fixed app.txt\n"})

    assert "conflicts with main in app.txt" in act(zqk, "merge")
    act(zqk, "update_from_base")
    ran = zqk.run(repo)

    assert ran.code == 0, ran.err
    assert "left conflict markers" in ran.json["decisions"][0]["reason"]
    assert all("app.txt" in prompt and "onflict" in prompt for prompt in actor.prompts()[1:])
    assert act(zqk, "merge") == ""
    assert (repo / "app.txt").read_text() == "fixed and renamed\n"


def test_failed_work_is_kept_until_it_is_discarded(zqk, repo):
    zqk.actor(apply="echo attempt > app.txt")
    add_change(repo)
    zqk.run(repo)
    worktree = Path(field(zqk, "worktree"))
    assert (worktree / "app.txt").read_text() == "attempt\n"

    act(zqk, "discard")
    zqk.start("worker")

    wait_for(lambda: git(repo, "for-each-ref", "--format=%(refname)") == "refs/heads/main")
    assert not worktree.exists()


def test_a_squash_made_outside_counts_as_merged(zqk, repo):
    zqk.actor(apply=FIX)
    add_change(repo)
    zqk.run(repo)
    notice = "print(len(actions.notice_merges(Project.objects.get())))"
    assert zqk.python(notice) == "0"

    git(repo, "merge", "--squash", "zqk/fix")
    git(repo, "commit", "-m", "Squashed")

    assert zqk.python(notice) == "1"
    assert field(zqk, "disposition") == "merged"


def test_an_agents_request_waits_for_a_person_unless_the_run_is_autonomous(zqk, repo):
    def step(request):
        return (
            Say("Done.") if request.holds_a_tool_result else Call("run", {"command": "echo fixed > app.txt"})
        )

    zqk.actor(verify="tick; echo Confirmed.")
    agents = {"apply": "local-llm-acp", "verify": "actor"}
    add_change(repo, "asking", stepAgents=agents, autonomyLevel="assisted")
    add_change(repo, "free", stepAgents=agents)
    with ScriptedModel(step) as model:
        zqk.add_agent("local-llm-acp", base_url=model.url, model="scripted")
        zqk.start("worker").says("ready")
        asking = zqk.run(repo, "asking")
        act(zqk, "answer_permission", granted=False)
        free = zqk.run(repo, "free")
        wait_for(lambda: field(zqk, "need") == "no-change")

    assert (asking.code, asking.json["need"], free.code) == (3, "permission", 0)
    answers = [
        (entry["agent"], entry["kind"]) for entry in zqk.audit() if entry["kind"].startswith("permission")
    ]
    assert answers == [("test", "permission-denied"), ("supervisor", "permission-granted")]


def test_the_same_idempotency_key_gives_the_same_run_and_an_old_run_cannot_rise_beside_a_live_one(zqk, repo):
    zqk.actor(apply="exit 3")
    add_change(repo)
    zqk.run(repo)
    start = (
        "actions.start_run(project=Project.objects.get(), change='fix', actor='test', idempotency_key='k').pk"
    )

    assert zqk.python(f"print({start}, {start})") == "2 2"
    assert "another live run" in act(zqk, "retry")
