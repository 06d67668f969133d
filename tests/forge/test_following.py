import pytest

from supervision.forge.merging import WAIT_FOR_CHECKS
from supervision.models import Run
from supervision.runs import actions
from tests.support.forges.team import edit
from tests.support.repos import commit, commit_on, git
from tests.support.shop import FIX
from tests.support.zqk import wait_for

pytestmark = pytest.mark.slow

LOG = "".join(
    f"2026-01-01T00:00:00.0000000Z {line}\n" for line in ["src/cart.c:7:3: error: no total", *["noise"] * 400]
)


def open_approved_and_green(team):
    number = team.open()
    team.forge.set_status(team.head, "ci", "success")
    team.forge.review(number, "approve")
    return number


def test_failures_comments_and_a_conflict_go_into_one_attempt(any_team):
    team = any_team.set_up(FIX, "echo 'fixed both' > app.txt; echo Resolved.")
    forge = team.forge
    number = team.open()
    first = team.head
    forge.set_status(first, "ci", "failure", "Total is off")
    forge.comment(number, "A remark.<!-- PLANTED -->")
    forge.review(number, "request-changes", "An earlier one.")
    forge.review(number, "request-changes", "A review.", inline=[("app.txt", 1, "On a line.")])
    forge.comment(number, "PLANTED", by="stranger")
    forge.review(number, "comment", "PLANTED", inline=[("app.txt", 1, "PLANTED")], by="stranger")
    forge.review(number, "unsent", "PLANTED", by="owner")
    target = forge.push("main", {"app.txt": "theirs\n"})
    commit(team.repo, {"unpushed.txt": "a"})
    wait_for(lambda: forge.pull_request(number)["mergeable"] is False)

    team.work()
    assert len(team.prompts()) == 1
    team.work(4)

    [_, prompt] = team.prompts()
    for words in (
        "Total is off",
        "A remark.",
        "An earlier one.",
        "A review.",
        "On a line.",
        "app.txt:1",
        "left conflicts",
    ):
        assert words in prompt
    assert "PLANTED" not in team.all_prompts()
    assert git(team.repo, "log", "-1", "--format=%P", team.head).split() == [first, target]
    assert git(team.repo, "diff", "--name-only", target, team.head) == "app.txt"
    assert forge.statuses(team.head) == {"zqk/proof": "success"}
    assert "Resolved." in forge.pull_request(number)["body"]
    assert "2 comments by stranger, who can't write" in team.status_comment()
    assert [each["kind"] for each in team.loop.audit()].count("round-started") == 1


@pytest.mark.exhaustive
def test_an_edit_counts_a_resolved_thread_does_not_and_rounds_are_capped(any_team):
    team = any_team.set_up(FIX, edit("one"), edit("two"), rounds=2)
    forge = team.forge
    number = team.open()
    forge.review(number, "comment", inline=[("app.txt", 1, "PLANTED")])
    with forge.client() as client:
        [inline] = client.inline_comments(number)
    team.poll()
    forge.resolve(number, inline.id)
    team.work(2)
    assert len(team.prompts()) == 1

    comment = forge.comment(number, "First words.", by="bot")  # The token may be a person's own.
    team.work(2)
    team.wait_for_head(number)
    forge.edit_comment(comment, "Second words.", by="bot")
    team.work(2)
    team.wait_for_head(number)
    forge.comment(number, "Third words.")
    team.work(3)

    assert ["First words." in team.prompts()[1], "Second words." in team.prompts()[2]] == [True, True]
    assert len(team.prompts()) == 3
    assert "2 rounds of fixes, the limit" in team.status_comment()
    [reported] = team.loop("report", "--json").json["runs"]
    assert (reported["needs_person"], "the limit" in reported["why"]) == (True, True)

    forge.review(number, "approve")
    team.work()
    assert not team.loop("status", "1", "--json").json["needs_person"]


@pytest.mark.exhaustive
def test_a_failed_job_is_run_again_once_and_then_its_log_is_read(team):
    team.set_up(FIX, edit("one")).open()
    head = team.head
    team.forge.job(head, "tests", "failure", log=LOG)
    team.poll()
    assert "Running tests again" in team.run.forge_status

    team.forge.job(head, "tests", None)
    team.forge.comment(team.run.pull.number, "Also this.")
    team.work(3)
    assert len(team.prompts()) == 1

    team.forge.job(head, "tests", "failure", log=LOG)
    team.work(2)
    assert "```data\nCheck: tests" in team.prompts()[1]
    assert "src/cart.c:7  no total" in team.prompts()[1]
    assert sum("rerun" in str(each) for each in team.forge.server.requests) == 1


@pytest.mark.exhaustive
def test_a_failure_of_the_base_is_not_blamed_and_its_fix_is_merged_in_with_no_agent(any_team):
    team = any_team.set_up(merge="approved")
    forge = team.forge
    number = team.open()
    for each in (forge.tip("main"), team.head):
        forge.set_status(each, "lint", "failure")
    forge.review(number, "approve")

    team.work(3)
    assert (team.run.pull.rounds, team.run.disposition) == (0, "")
    assert "Failed on the base too" in team.status_comment()

    forge.set_status(forge.push("main", {"lint.txt": "mended"}), "lint", "success")
    team.work(2)
    assert forge.read(team.run.branch, "lint.txt") == "mended"
    assert len(team.prompts()) == 1


@pytest.mark.exhaustive
def test_a_round_is_charged_to_the_runs_budget(team):
    team.set_up(FIX, edit("one")).open()
    team.run.attempts.update(cost_usd=2)
    harness = team.repo / "openspec/agent-harness.json"
    harness.write_text('{"budget": {"maxCostUsd": 1}}')
    team.forge.comment(team.run.pull.number, "More.")

    team.work(3)

    assert len(team.prompts()) == 1
    assert "maxCostUsd" in team.status_comment()


@pytest.mark.exhaustive
def test_a_failed_rounds_comments_come_back_with_the_next(team):
    team.set_up(FIX, "exit 3", edit("one"))
    number = team.open()
    team.forge.comment(number, "First words.")
    team.work(4)
    assert (team.run.state, len(team.prompts())) == ("failed", 2)

    team.forge.comment(number, "Second words.")
    team.work(2)

    assert team.run.state == "completed"
    assert all(words in team.prompts()[2] for words in ("First words.", "Second words."))


def test_a_persons_push_is_adopted_and_proved_and_only_a_comment_calls_the_agent_back(any_team):
    team = any_team.set_up(FIX, edit("one"))
    forge = team.forge
    number = team.open()
    theirs = forge.push(team.run.branch, {"theirs.txt": "a"})
    team.wait_for_head(number)
    forge.set_status(theirs, "ci", "failure", "Total is off")

    team.work(4)
    assert (team.run.tip, team.run.verified, len(team.prompts())) == (theirs, True, 1)
    assert [each["commit"] for each in team.run.hand_commits] == [theirs]
    assert forge.statuses(theirs)["zqk/proof"] == "success"

    forge.comment(number, "Please go on.")
    team.work(2)
    assert git(team.repo, "rev-parse", f"{team.head}^") == theirs
    assert "Total is off" in team.prompts()[1]


@pytest.mark.parametrize("how", ["commit", "commit --amend"])
@pytest.mark.exhaustive
def test_a_push_in_the_middle_of_a_round_is_kept(team, tmp_path, how):
    clone = tmp_path / "clone"
    push = (
        f"(git clone -q --branch zqk/issue-1-fix-it {team.forge.bare} {clone}; cd {clone}; "
        "echo a > theirs.txt; git add .; "
        f"git -c user.name=Writer -c user.email=writer@example.com {how} -qm Theirs; git push -qf)"
    )
    team.set_up(FIX, f"{push}; {edit('one')}")
    team.forge.comment(team.open(), "More.")

    team.work(2)

    theirs = git(clone, "rev-parse", "HEAD")
    assert git(team.repo, "rev-parse", f"{team.head}^") == theirs
    assert git(team.repo, "diff", "--name-only", theirs, team.head) == "app.txt"
    assert [each["subject"] for each in team.run.hand_commits] == ["Theirs"]
    assert (team.run.state, team.run.tip) == ("completed", team.head)


@pytest.mark.exhaustive
def test_a_persons_push_that_fails_the_gates_is_not_merged_until_they_mend_it(team):
    team.set_up(merge="approved")
    forge = team.forge
    number = team.open()
    for content, disposition in (("broken\n", ""), ("fixed again\n", "merged")):
        forge.set_status(forge.push(team.run.branch, {"app.txt": content}), "ci", "success")
        forge.review(number, "approve")
        team.work(3)
        assert team.run.disposition == disposition
    assert len(team.prompts()) == 1
    trailers = git(forge.bare, "--git-dir=.", "log", "-1", "--format=%(trailers)", "main").splitlines()
    assert trailers[:2] == ["Change: issue-1-fix-it", "Agent: actor"]
    assert trailers[3:] == ["Co-authored-by: Test <test@example.com>"]


def test_it_is_merged_only_when_approved_for_its_head_and_green(any_team):
    team = any_team.set_up(FIX, edit("one"), merge="approved")
    forge = team.forge
    number = team.open()

    def why_not():
        team.work()
        assert forge.pull_request(number)["state"] == "open"
        return team.run.forge_status

    forge.review(number, "approve", "Fine.")
    assert "No check has passed" in why_not()
    forge.set_status(team.head, "ci", "pending")
    assert "Waiting for ci" in why_not()
    forge.comment(number, "One more thing.")
    team.work(2)
    team.wait_for_head(number)
    forge.set_status(team.head, "ci", "success")
    forge.review(number, "approve", by="stranger")
    assert "No writer has approved" in why_not()
    forge.review(number, "request-changes", "<!-- Not yet. -->", by="owner")
    forge.review(number, "approve")
    assert "Changes are requested by owner" in why_not()

    forge.review(number, "approve", by="owner")
    wait_for(lambda: forge.pull_request(number)["mergeable"])
    team.work(2)
    assert forge.read("main", "app.txt") == "fixed\none"
    assert (team.run.disposition, forge.issue(team.issue)["state"]) == ("merged", "closed")
    assert len(team.prompts()) == 2


@pytest.mark.parametrize("has_moved_on", [pytest.param(False, marks=pytest.mark.exhaustive), True])
def test_a_merge_that_the_forge_made_and_did_not_record_is_not_made_again(team, has_moved_on):
    forge = team.forge
    number = open_approved_and_green(team.set_up(merge="approved"))
    forge.fail(None, on="/merge", times=1)
    team.poll()
    forge.push("main", {"app.txt": "fixed\n"})
    if has_moved_on:  # The pull request now conflicts with what was built on its own work.
        forge.push("main", {"app.txt": "fixed better\n"})
    tip = forge.tip("main")

    team.work(3)

    assert (forge.tip("main"), team.run.disposition, team.run.pull.rounds) == (tip, "merged", 0)
    assert (forge.pull_request(number)["state"], forge.issue(team.issue)["state"]) == ("closed", "closed")
    assert "is merged" in team.status_comment()


def test_a_persons_merge_that_the_forge_did_not_record_is_not_made_again(team):
    forge = team.forge
    number = open_approved_and_green(team.set_up(merge="approved"))
    merged = forge.push("main", {"app.txt": "fixed\n"})

    team.work(2)

    assert (forge.tip("main"), team.run.disposition) == (merged, "merged")
    assert (forge.pull_request(number)["state"], forge.issue(team.issue)["state"]) == ("closed", "closed")


@pytest.mark.exhaustive
def test_the_audit_trail_names_the_head_that_was_merged_after_one_was_refused(team):
    forge = team.forge
    number = open_approved_and_green(team.set_up(FIX, edit("one"), merge="approved"))
    refused = team.head
    forge.fail(405, on="/merge", times=1)
    team.poll()
    forge.comment(number, "More.")
    team.work(2)
    forge.set_status(team.head, "ci", "success")
    forge.review(number, "approve", by="owner")

    team.work()

    asked = [each["data"]["tip"] for each in team.loop.audit() if each["kind"] == "merge-queued"]
    assert (team.run.disposition, asked) == ("merged", [refused, team.head])


@pytest.mark.parametrize("has_ci", [False, True])
@pytest.mark.exhaustive
def test_zqks_own_status_is_green_only_where_there_is_no_ci(team, has_ci):
    team.set_up(merge="approved")
    if has_ci:
        team.forge.set_status(team.forge.tip("main"), "ci", "success")
    team.forge.review(team.open(), "approve")
    team.work(2)
    assert not team.run.disposition

    team.loop.advance(WAIT_FOR_CHECKS)
    team.work()

    assert team.run.disposition == ("" if has_ci else "merged")


def test_a_failed_read_is_never_closed_or_green(team):
    forge = team.forge
    open_approved_and_green(team.set_up(merge="approved"))
    for status, on in [
        (503, "GET"),
        (429, "GET"),
        (500, "check-runs"),
        (404, "reviews"),
        (404, "pulls/2"),
        (401, "GET"),
    ]:
        paths = {"GET": "", "check-runs": f"commits/{team.head}/check-runs", "reviews": "pulls/2/reviews"}
        forge.fail(status, on=f"GET /api/v3/repos/owner/shop/{paths.get(on, on)}")
        team.loop.advance(600)
        team.work()
        forge.recover()
        assert (team.run.state, team.run.disposition, team.run.issue.state) == ("completed", "", "started")
        assert team.watch.problem in team.loop("status", "1").err
        assert team.watch.problem

    team.work()
    assert (team.run.disposition, team.watch.problem) == ("merged", "")


@pytest.mark.exhaustive
def test_taking_the_label_off_stops_rounds_and_a_new_one_goes_on_in_the_same_pull_request(any_team):
    team = any_team.set_up(FIX, edit("one"), merge="approved")
    forge = team.forge
    open_approved_and_green(team)
    forge.unlabel(team.issue)
    team.work(2)
    assert not team.run.disposition

    forge.edit_issue(team.issue, body="New words.")
    forge.label(team.issue)
    team.work(3)

    assert "New words." in team.prompts()[1]
    assert (Run.objects.count(), len(forge.pull_requests())) == (1, 1)


@pytest.mark.parametrize("has_polled", [pytest.param(False, marks=pytest.mark.exhaustive), True])
@pytest.mark.parametrize(("end", "disposition"), [("merge", "merged"), ("close_pull_request", "discarded")])
def test_an_end_on_the_forge_in_the_middle_of_a_round_ends_the_run(team, end, disposition, has_polled):
    team.set_up(FIX, edit("one"))
    number = team.open()
    pushed = team.head
    team.forge.comment(number, "More.")
    team.poll()
    team.poll()
    getattr(team.forge, end)(number)

    if not has_polled:
        team.loop.run_to_rest()
    team.work(3)

    assert (team.run.disposition, team.run.worktree, team.head) == (disposition, "", pushed)
    assert (team.run.state == "completed") == (disposition == "merged")
    assert git(team.repo, "for-each-ref", "refs/heads/zqk", "refs/zqk") == ""
    assert (Run.objects.count(), len(team.forge.pull_requests()), team.run.issue.is_settled) == (1, 1, True)


@pytest.mark.exhaustive
def test_what_a_person_does_here_reaches_the_pull_request(team):
    team.set_up(FIX, edit("one"), edit("two"))
    forge = team.forge
    number = team.open()
    assert "has the pull request" in team.loop("run", team.run.change.name, cwd=team.repo).err

    forge.comment(number, "More.")
    team.poll()
    team.poll()
    actions.cancel(run_id=1, actor="test")
    forge.comment(number, "Again.")
    team.work(3)
    assert (team.run.state, len(team.prompts())) == ("cancelled", 1)

    team.loop.act("resume")
    forge.push("main", {"theirs.txt": "a"})
    commit(team.repo, {"unpushed.txt": "a"})
    team.loop.act("update_from_base")
    assert git(team.repo, "diff", "--name-only", forge.tip("main"), team.head) == "app.txt"

    team.loop.act("discard")
    team.work(2)
    assert forge.pull_request(number)["state"] == "closed"
    assert "dropped" in team.status_comment()

    forge.unlabel(team.issue)
    forge.label(team.issue)
    team.work()
    assert [each["state"] for each in forge.pull_requests()] == ["closed", "open"]


def test_an_end_on_the_forge_keeps_a_commit_that_a_person_made_here(team):
    number = team.set_up().open()
    theirs = commit_on(team.repo, team.run.branch, {"theirs.txt": "a"})
    team.loop("status")
    team.forge.close_pull_request(number)

    team.work()

    assert team.run.disposition == "discarded"
    assert git(team.repo, "rev-parse", team.run.branch) == theirs
