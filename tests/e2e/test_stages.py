import os
import pty

import pytest

from tests.support.repos import commit, git
from tests.support.shop import FIX, GATE
from tests.support.zqk import add_change


def test_an_assisted_run_does_one_stage_then_needs_a_person(zqk, repo):
    actor = zqk.actor(apply=FIX)
    add_change(repo, autonomyLevel="assisted")

    ran = zqk.run(repo)

    assert (ran.code, ran.json["outcome"], ran.json["need"]) == (3, "waiting", "checkpoint")
    assert actor.prompts("verify") == []
    assert zqk.run(repo).code == 2


def test_a_person_at_a_terminal_answers_checkpoints(zqk, repo):
    zqk.actor(apply=FIX)
    add_change(repo, autonomyLevel="semi-autonomous")
    keyboard, terminal = pty.openpty()

    started = zqk.start("run", "fix", "--json", cwd=repo, stdin=terminal)
    started.says(r"Start verify\?")
    os.write(keyboard, b"y\n")
    started.says(r"Start archive\?")
    os.write(keyboard, b"n\n")
    ran = started.finish()

    assert (ran.code, ran.json["outcome"], len(ran.attempts)) == (1, "cancelled", 2)
    assert "Rejected" in ran.json["reason"]


def test_verify_sends_open_tasks_back_to_apply(zqk, repo):
    actor = zqk.actor(apply=["echo fixed > app.txt", "tick"])
    add_change(repo, tasks="- [ ] 1.1 Mend the app\n", maxStageAttempts=2)

    ran = zqk.run(repo)

    assert ran.code == 0
    assert [(stage, end) for stage, _, end in ran.attempts] == [
        ("apply", "completed"),
        ("verify", "gate-failed"),
        ("apply", "completed"),
        ("verify", "completed"),
    ]
    assert actor.prompts()[1].count("Mend the app") > actor.prompts()[0].count("Mend the app")


def test_a_failed_check_goes_back_without_starting_the_verifying_agent(zqk, repo):
    actor = zqk.actor(apply=f"echo '# mine' >> check.sh; {FIX}")
    add_change(repo, tasks="- [ ] 1.1 Leave the check alone `check(path-unchanged, check.sh)`\n")

    ran = zqk.run(repo)

    assert ran.code == 1
    assert "The run changed check.sh" in ran.json["reason"]
    assert actor.prompts("verify") == []


def test_an_apply_that_changes_nothing_goes_to_a_person_with_its_last_words(zqk, repo):
    actor = zqk.actor(apply=["tick; echo Which app do you mean?", FIX])
    add_change(repo)

    ran = zqk.run(repo)

    assert (ran.code, ran.json["need"]) == (3, "no-change")
    assert "Which app do you mean?" in ran.json["reason"]

    zqk.python("actions.retry_run(run_id=1, actor='test', note='The one in app.txt.')")
    assert zqk.run(repo).code == 0
    assert "The one in app.txt." in actor.prompts()[1]


def test_human_only_tasks_wait_for_a_person_and_delegated_ones_go_to_their_agent(zqk, repo):
    zqk.actor(apply="echo fixed > app.txt; sed '1s/\\[ \\]/[x]/' $CHANGE/tasks.md > t; mv t $CHANGE/tasks.md")
    writer = zqk.actor("writer", apply="echo words > docs.txt; tick")
    tasks = (
        "- [ ] 1 Mend it\n- [ ] 2 **Delegated to writer** Document it\n- [ ] 3 **Human-only** Tell support\n"
    )
    add_change(repo, tasks=tasks)

    ran = zqk.run(repo)

    assert (ran.code, ran.json["need"]) == (3, "human-tasks")
    assert [agent for _, agent, _ in ran.attempts] == ["actor", "writer", "actor"]
    assert "Do these, and no other" in writer.prompts()[0]

    zqk.python("actions.tick_task(run_id=1, actor='test', task=Run.objects.get().human_tasks[0])")
    assert zqk.run(repo).code == 0
    assert git(repo, "grep", "-h", "Tell support", "zqk/fix").startswith("- [x]")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (f'setup = "echo no registry >&2; exit 7"\n{GATE}', "no registry"),
        ('[[gates]]\nname = "tests"\ncommand = "no-such-runner"\n', "can't start on the base"),
    ],
    ids=["setup", "gate"],
)
def test_the_machines_fault_spends_no_attempt_and_a_retry_reads_the_mended_file(zqk, repo, settings, words):
    commit(repo, {"zqk.toml": settings})
    zqk.actor(apply=FIX)
    add_change(repo)

    ran = zqk.run(repo)

    assert (ran.code, ran.attempts, ran.actions) == (1, [], [])
    assert words in ran.json["reason"]

    (repo / "zqk.toml").write_text(GATE)
    zqk.python("actions.retry_run(run_id=1, actor='test')")
    assert zqk.run(repo).json["verified"]


def test_what_setup_and_gates_leave_is_not_committed_and_the_base_is_gated_once(zqk, repo, tmp_path):
    log = tmp_path / "log"
    settings = (
        f'setup = "echo setup >> {log}; echo x > installed"\nteardown = "echo teardown >> {log}"\n'
        f'[[gates]]\nname = "tests"\ncommand = "cat - installed && cat app.txt >> {log}; date > x"\n'
    )
    commit(repo, {"zqk.toml": settings})
    zqk.actor(apply=FIX)
    add_change(repo, "first")
    add_change(repo, "second")

    assert (zqk.run(repo, "first").code, zqk.run(repo, "second").code) == (0, 0)

    gated = ["fixed", "fixed", "teardown"]
    assert log.read_text().split() == ["setup", "broken", *gated, "setup", *gated]
    assert git(repo, "diff", "--name-only", "main", "zqk/first", "--", ":!openspec") == "app.txt"


def test_a_night_of_work_is_queued_and_a_follower_starts_from_its_leaders_branch(zqk, repo):
    zqk.actor(apply=f"echo $CHANGE >> done.txt; case $CHANGE in *doomed) exit 3;; esac; {FIX}")
    for name in ("first", "second", "doomed", "held"):
        add_change(repo, name)

    queued = zqk("run", "first", "doomed", "--detach", cwd=repo)
    second = zqk("run", "second", "--after", "first", "--json", cwd=repo)
    held = zqk("run", "held", "--after", "doomed", "--json", cwd=repo)

    assert queued.code == 0 and "No worker is running" in queued.err
    assert second.code == 0
    assert git(repo, "show", "zqk/second:done.txt").split() == [
        "openspec/changes/first",
        "openspec/changes/second",
    ]
    assert (held.code, held.json["need"], held.attempts) == (3, "held", [])


def test_an_await_change_step_holds_a_stage_back_up_to_its_limit(zqk, repo):
    actor = zqk.actor(apply=FIX)
    add_change(
        repo, steps=[{"step": "await-change", "param": "other", "after": "apply", "maxWaitSeconds": 1}]
    )

    ran = zqk.run(repo)

    assert (ran.code, actor.prompts("verify")) == (1, [])
    assert "other did not land" in ran.json["reason"]

    commit(repo, {"openspec/changes/archive/2026-01-01-other/proposal.md": "# Other\n"})
    zqk.python("actions.retry_run(run_id=1, actor='test')")
    assert zqk.run(repo).code == 0


@pytest.mark.parametrize(("branches", "code"), [(["zqk/*"], 0), (["release/*"], 1)])
def test_the_git_stage_pushes_only_where_the_harness_allows(zqk, repo, tmp_path, branches, code):
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    git(repo, "remote", "add", "origin", str(tmp_path / "remote.git"))
    zqk.actor(apply=FIX)
    allowlist = {"remotes": ["origin"], "branches": branches}
    add_change(repo, reviewGate={"mode": "agent-sufficient"}, gitStageAllowlist=allowlist)

    assert zqk.run(repo).code == code
    assert ("zqk/fix" in git(repo, "ls-remote", "origin")) == (code == 0)
