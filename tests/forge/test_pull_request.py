import pytest

from tests.support.forges.team import edit
from tests.support.repos import commit, git
from tests.support.shop import FIX

pytestmark = pytest.mark.slow

WORKFLOW = ".gitea/workflows/ci.yml"


def lose_the_opening(team, *, has_effect):
    """The wait is so long that only the test's own clock ends it."""
    on = "POST /api/v3/repos/owner/shop/pulls"
    team.forge.fail(503, on=on, times=1, after_effect=has_effect, headers={"Retry-After": 3600})


def write_workflow(text):
    return f"mkdir -p .gitea/workflows; echo '{text}' > {WORKFLOW}"


def test_it_says_what_was_done_and_an_agents_words_stay_text(any_team):
    team = any_team
    token = team.forge.tokens["bot"]
    other = team.forge.open_issue("Another")
    said = f"Mended it for @writer. Fixes #{other} [skip ci] with {token} ![a](https://example.com/a.png)"
    team.set_up(f"echo fixed > app.txt; tick; echo '{said}'; echo 'Assumed: one cart.'", merge="approved")

    number = team.open(f"Closes #{other} for @writer")

    request = team.forge.pull_request(number)
    messages = git(team.repo, "log", "--format=%B", f"main..{team.head}")
    for words in (
        f"Closes #{team.issue}",
        "Mended it",
        "**nothing-broke.**",
        "- one cart.",
        "## Concerns",
        "1 attempt by actor",
    ):
        assert words in request["body"]
    for acts in ("@writer", f"#{other}", "[skip ci]", token):
        assert acts not in request["body"] + request["title"] + messages
    assert "![" not in request["body"]
    assert team.forge.statuses(team.head) == {"zqk/proof": "success"}
    assert git(team.repo, "diff", "--name-only", "main", team.head) == "app.txt"
    assert git(team.repo, "rev-list", "--count", f"main..{team.head}") == "1"
    assert (team.run.tip, team.run.worktree) == (team.head, "")

    team.forge.merge(number)
    team.work()
    assert team.run.disposition == "merged"
    assert team.forge.issue(other)["state"] == "open"
    assert git(team.repo, "for-each-ref", "refs/heads/zqk", "refs/zqk") == ""
    assert list((team.repo / "openspec/changes").iterdir()) == []
    assert "is merged" in team.status_comment()


@pytest.mark.exhaustive
def test_the_plan_goes_along_where_the_repository_tracks_plans(team):
    commit(team.repo, {"openspec/project.md": "A shop.\n"})
    team.set_up().open()

    files = git(team.repo, "diff", "--name-only", "main", team.head).split()
    assert {file.rpartition("/")[2] for file in files if "/archive/" in file} >= {"proposal.md", "tasks.md"}
    assert not any(file.endswith(".gitignore") for file in files)


def test_work_that_fails_or_asks_is_not_pushed_and_the_comment_says_why(team):
    team.set_up("zqk ask 'Which cart, @writer?'", "echo worse > app.txt; tick")
    team.issue = team.forge.open_issue(labelled=True)

    team.work(2)
    assert "Which cart" in team.status_comment()
    assert "@writer" not in team.status_comment()

    team.loop.act("answer", text="The first.")
    team.poll()
    assert "run has failed" in team.status_comment()
    assert (team.head, team.forge.pull_requests()) == (None, [])


def test_a_workflow_is_held_before_each_push_that_changes_it(any_team):
    team = any_team.set_up(
        f"{write_workflow('one')}; {FIX}",
        edit("more"),
        write_workflow("PLANTED"),
        write_workflow("one") + "; " + edit("last"),
    )
    team.issue = team.forge.open_issue(labelled=True)
    team.work(2)
    assert (team.run.need, team.head) == ("ci-files", None)
    assert WORKFLOW in team.status_comment()

    team.loop.act("approve")
    number = team.run.pull.number
    team.forge.comment(number, "More.")
    team.work(2)
    assert team.run.state == "completed"

    pushed = team.head
    team.forge.comment(number, "And CI.")
    team.work(2)
    assert (team.run.need, team.head) == ("ci-files", pushed)

    team.loop.act("send_comments", note="Leave CI alone.")
    assert "last" in team.forge.read(team.run.branch, "app.txt")
    assert "PLANTED" not in git(team.repo, "log", "--patch", team.head)


@pytest.mark.parametrize("has_effect", [False, True])
def test_a_forge_that_is_down_is_a_wait_and_one_pull_request_follows(team, has_effect):
    team.set_up()
    team.forge.open_issue(labelled=True)
    lose_the_opening(team, has_effect=has_effect)

    team.work()
    assert team.run.state == "waiting"
    assert "Waiting for the forge" in team.loop("status").out

    team.loop.run_to_rest()
    assert [each["html_url"] for each in team.forge.pull_requests()] == [team.run.pull_request]
    assert team.run.hand_commits == []


def test_a_discard_closes_a_pull_request_whose_opening_was_never_heard_of(team):
    team.set_up()
    team.forge.open_issue(labelled=True)
    lose_the_opening(team, has_effect=True)
    team.work()
    team.loop.act("cancel")
    team.loop.act("discard")
    team.loop.advance(3600)

    team.forge.fail(500, on="GET /api/v3/repos/owner/shop/pulls", times=1)
    team.work(2)

    assert [each["state"] for each in team.forge.pull_requests()] == ["closed"]
    assert team.run.issue.is_settled
