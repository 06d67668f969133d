import pytest

from supervision.models import Run
from tests.support.repos import commit, git, write_files
from tests.support.shop import FIX, GATE
from tests.support.zqk import add_change


def test_an_assisted_run_does_one_stage_then_needs_a_person(loop, repo):
    actor = loop.actor(apply=FIX)
    add_change(repo, autonomyLevel="assisted")

    ran = loop.run(repo)

    assert (ran.code, ran.json["outcome"], ran.json["need"]) == (3, "waiting", "checkpoint")
    assert actor.prompts("verify") == []
    assert loop("run", "fix", cwd=repo).code == 2


def test_spec_deltas_and_the_projects_context_reach_the_agents(loop, repo):
    actor = loop.actor(apply=FIX)
    commit(repo, {"openspec/config.yaml": "context: Prices are in cents."})
    add_change(repo)
    write_files(repo, {"openspec/changes/fix/specs/app/spec.md": "The app SHALL be fixed."})

    assert loop.run(repo).code == 0

    [apply], [verify] = actor.prompts("apply"), actor.prompts("verify")
    for words in ("Prices are in cents.", "The app SHALL be fixed."):
        assert words in apply and words in verify


def test_verify_sends_open_tasks_back_to_apply(loop, repo):
    actor = loop.actor(apply=["echo fixed > app.txt", "tick"])
    add_change(repo, tasks="- [ ] 1.1 Mend the app\n", maxStageAttempts=2)

    ran = loop.run(repo)

    assert ran.code == 0
    assert [(stage, end) for stage, _, end in ran.attempts] == [
        ("apply", "completed"),
        ("verify", "gate-failed"),
        ("apply", "completed"),
        ("verify", "completed"),
    ]
    assert actor.prompts()[1].count("Mend the app") > actor.prompts()[0].count("Mend the app")


def test_a_failed_check_goes_back_without_starting_the_verifying_agent(loop, repo):
    actor = loop.actor(apply=f"echo '# mine' >> check.sh; {FIX}")
    add_change(repo, tasks="- [ ] 1.1 Leave the check alone `check(path-unchanged, check.sh)`\n")

    ran = loop.run(repo)

    assert ran.code == 1
    assert "The run changed check.sh" in ran.json["reason"]
    assert actor.prompts("verify") == []


def test_an_apply_that_changes_nothing_goes_to_a_person_with_its_last_words(loop, repo):
    actor = loop.actor(apply=["tick; echo I found no such app.", FIX])
    add_change(repo)

    ran = loop.run(repo)

    assert (ran.code, ran.json["need"]) == (3, "no-change")
    assert "I found no such app." in ran.json["reason"]

    assert loop.act("retry_run", note="The one in app.txt.").code == 0
    assert "The one in app.txt." in actor.prompts()[1]


def test_human_only_tasks_wait_for_a_person_and_delegated_ones_go_to_their_agent(loop, repo):
    loop.actor(
        apply="echo fixed > app.txt; sed '1s/\\[ \\]/[x]/' $CHANGE/tasks.md > t; mv t $CHANGE/tasks.md"
    )
    writer = loop.actor("writer", apply="echo words > docs.txt; tick")
    tasks = (
        "- [ ] 1 Mend it\n- [ ] 2 **Delegated to writer** Document it\n- [ ] 3 **Human-only** Tell support\n"
    )
    add_change(repo, tasks=tasks)

    ran = loop.run(repo)

    assert (ran.code, ran.json["need"]) == (3, "human-tasks")
    assert [agent for _, agent, _ in ran.attempts] == ["actor", "writer", "actor"]
    assert "Do these, and no other" in writer.prompts()[0]

    assert loop.act("tick_task", task=Run.objects.get().human_tasks[0]).code == 0
    assert git(repo, "grep", "-h", "Tell support", "zqk/fix").startswith("- [x]")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (f'setup = "echo no registry >&2; exit 7"\n{GATE}', "no registry"),
        ('[[gates]]\nname = "tests"\ncommand = "no-such-runner"\n', "can't start on the base"),
    ],
    ids=["setup", "gate"],
)
def test_the_machines_fault_spends_no_attempt_and_a_retry_reads_the_mended_file(loop, repo, settings, words):
    commit(repo, {"zqk.toml": settings})
    loop.actor(apply=FIX)
    add_change(repo)

    ran = loop.run(repo)

    assert (ran.code, ran.attempts, ran.actions) == (1, [], [])
    assert words in ran.json["reason"]

    (repo / "zqk.toml").write_text(GATE)
    assert loop.act("retry_run").json["verified"]


@pytest.mark.slow
def test_what_setup_and_gates_leave_is_not_committed_and_the_base_is_gated_once(loop, repo, tmp_path):
    log = tmp_path / "log"
    settings = (
        f'setup = "echo setup >> {log}; echo x > installed"\nteardown = "echo teardown >> {log}"\n'
        f'[[gates]]\nname = "tests"\ncommand = "cat - installed && cat app.txt >> {log}; date > x"\n'
    )
    commit(repo, {"zqk.toml": settings})
    loop.actor(apply=FIX)
    add_change(repo, "first")
    add_change(repo, "second")

    assert (loop.run(repo, "first").code, loop.run(repo, "second").code) == (0, 0)

    on_base = ["setup", "broken", "teardown"]
    gated = ["fixed", "setup", "fixed", "teardown", "teardown"]  # in the worktree, then on a clean checkout
    same_code = ["fixed", "teardown"]  # The first run's pass stands for the second's.
    assert log.read_text().split() == ["setup", *on_base, *gated, "setup", *same_code]
    assert git(repo, "diff", "--name-only", "main", "zqk/first", "--", ":!openspec") == "app.txt"


@pytest.mark.slow
def test_a_night_of_work_is_queued_and_a_follower_starts_from_its_leaders_branch(loop, repo):
    loop.actor(apply=f"echo $CHANGE >> done.txt; case $CHANGE in *doomed) exit 3;; esac; {FIX}")
    for name in ("first", "second", "doomed", "held"):
        add_change(repo, name)

    queued = loop("run", "first", "doomed", "--detach", cwd=repo)
    second = loop("run", "second", "--after", "first", "--json", cwd=repo)
    held = loop("run", "held", "--after", "doomed", "--json", cwd=repo)

    assert queued.code == 0 and "No worker is running" in queued.err
    assert second.code == 0
    assert git(repo, "show", "zqk/second:done.txt").split() == [
        "openspec/changes/first",
        "openspec/changes/second",
    ]
    assert (held.code, held.json["need"], held.attempts) == (3, "held", [])


def test_an_await_change_step_holds_a_stage_back_up_to_its_limit(loop, repo):
    actor = loop.actor(apply=FIX)
    add_change(
        repo, steps=[{"step": "await-change", "param": "other", "after": "apply", "maxWaitSeconds": 1}]
    )

    ran = loop.run(repo)

    assert (ran.code, actor.prompts("verify")) == (1, [])
    assert "other did not land" in ran.json["reason"]

    commit(repo, {"openspec/changes/archive/2026-01-01-other/proposal.md": "# Other\n"})
    assert loop.act("retry_run").code == 0


@pytest.mark.parametrize(("branches", "code"), [(["zqk/*"], 0), (["release/*"], 1)])
def test_the_git_stage_pushes_only_where_the_harness_allows(loop, repo, tmp_path, branches, code):
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    git(repo, "remote", "add", "origin", str(tmp_path / "remote.git"))
    loop.actor(apply=FIX)
    allowlist = {"remotes": ["origin"], "branches": branches}
    add_change(repo, reviewGate={"mode": "agent-sufficient"}, gitStageAllowlist=allowlist)

    assert loop.run(repo).code == code
    assert ("zqk/fix" in git(repo, "ls-remote", "origin")) == (code == 0)


def test_with_no_gates_a_run_is_completed_unverified(loop, repo):
    commit(repo, {"zqk.toml": ""})
    loop.actor(apply=FIX)
    add_change(repo)

    ran = loop.run(repo)

    assert (ran.code, ran.json["verified"]) == (0, False)
    assert "Completed, unverified" in ran.err


def test_a_change_with_only_a_proposal_is_planned_reviewed_and_revised_once(loop, repo):
    actor = loop.actor(
        propose="echo '- [ ] 1.1 Fix app.txt' > $CHANGE/tasks.md; echo Planned.",
        review=[
            "echo meddled > app.txt; echo 'Add a task to check it.'; echo 'Verdict: changes-needed'",
            "echo '- [ ] 1.2 Check it' >> $CHANGE/tasks.md; echo Revised.",
        ],
        apply=f"cp app.txt $NOTES/found; {FIX}",
    )
    add_change(repo, tasks="")

    ran = loop.run(repo)

    assert [stage for stage, _, _ in ran.attempts] == ["propose", "review", "review", "apply", "verify"]
    assert "Add a task to check it." in actor.prompts("review")[1]
    assert "1.2 Check it" in actor.prompts("apply")[0]
    assert actor.note("found") == "broken"


def test_an_openspec_config_that_cannot_be_read_is_named_when_the_run_starts(loop, repo):
    actor = loop.actor(apply=FIX)
    commit(repo, {"openspec/config.yaml": "context: ["})
    add_change(repo)

    assert "openspec/config.yaml, line 1: this is not valid YAML" in loop.run(repo).err
    assert "Read `openspec/config.yaml`" in actor.prompts()[0]
