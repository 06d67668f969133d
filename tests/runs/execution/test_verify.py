"""The verify stage, in which a second agent reads the work."""

import pytest

from tests.support.repos import commit_on, git
from tests.support.shop import FIX
from tests.support.zqk import add_change

APPROVE = "echo Fine.; echo 'Verdict: approved'"
OBJECT = "echo 'do not merge: notes.txt is a stray file'; echo 'Verdict: changes-needed'"


@pytest.mark.slow
def test_its_objection_reaches_the_next_prompt_and_the_rework_is_read_again(loop, repo):
    actor = loop.actor(apply=[f"echo x > notes.txt; {FIX}", "rm notes.txt"], verify=[OBJECT, APPROVE])
    add_change(repo, maxStageAttempts=2)

    ran = loop.run(repo)

    assert [end for _, _, end in ran.attempts] == ["completed", "gate-failed", "completed", "completed"]
    assert (ran.json["review"], ran.json["review_findings"]) == ("approved", "Fine.")
    assert "notes.txt is a stray file" in actor.prompts()[1]
    built = actor.prompts("verify")[0].partition("## What was built")[2]
    assert "+fixed" in built and "openspec/" not in built


@pytest.mark.slow
def test_with_no_attempt_left_its_objection_stops_the_run_until_a_person_overrules_it(loop, repo):
    actor = loop.actor(apply=FIX, verify=OBJECT)
    add_change(repo)

    ran = loop.run(repo)

    assert (ran.code, ran.json["review"]) == (1, "changes-needed")
    assert "stray file" in ran.json["reason"]

    ran = loop.act("run_gates_only")
    assert (ran.code, ran.json["review"], len(actor.prompts("verify"))) == (0, "changes-needed", 1)


@pytest.mark.slow
def test_its_edits_outside_the_tasks_are_undone_and_no_verdict_passes(loop, repo):
    meddle = "echo broken > app.txt; echo x > new.txt; echo more >> $CHANGE/proposal.md; tick; echo Hm."
    loop.actor(apply="echo fixed > app.txt", verify=meddle)
    add_change(repo)

    ran = loop.run(repo)

    assert (ran.code, ran.json["verified"], ran.json["review"], ran.actions) == (0, True, None, [])
    assert git(repo, "diff", "--name-only", "main", "zqk/fix", "--", ":!openspec") == "app.txt"
    assert (git(repo, "show", "zqk/fix:app.txt"), ran.err.count("on a clean checkout: ")) == ("fixed", 1)


@pytest.mark.slow
def test_work_that_a_person_sends_back_is_verified_again(loop, repo):
    actor = loop.actor(apply=[FIX, "echo fixed well > app.txt"], verify=APPROVE)
    add_change(repo)
    loop.run(repo)

    ran = loop.act("send_comments", note="Say more.")

    assert (ran.code, ran.json["review"]) == (0, "approved")
    assert "+fixed well" in actor.prompts("verify")[1]


@pytest.mark.slow
def test_a_persons_edit_before_verify_is_gated_before_the_verifier_is_paid(loop, repo):
    actor = loop.actor(apply=FIX, verify=APPROVE)
    add_change(repo, autonomyLevel="assisted")
    loop.run(repo)
    commit_on(repo, "zqk/fix", {"app.txt": "wrong\n"})

    assert (loop.act("approve").code, actor.prompts("verify")) == (1, [])


@pytest.mark.slow
def test_a_run_that_begins_at_verify_on_a_red_base_goes_to_apply(loop, repo):
    actor = loop.actor(apply=FIX)
    add_change(repo, tasks="- [x] 1 Mend it\n")

    ran = loop.run(repo)

    assert (ran.code, [stage for stage, _, _ in ran.attempts]) == (0, ["verify", "apply", "verify"])
    assert "it says broken" in actor.prompts()[0]
