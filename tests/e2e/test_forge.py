"""From a labelled issue to a merged pull request, on a real Gitea and with real workers."""

import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support import forges
from tests.support.repos import commit, git
from tests.support.shop import FIX, GATE
from tests.support.zqk import wait_for

pytestmark = pytest.mark.slow

BRANCH = "zqk/issue-1-fix-it"


def set_up_project(zqk, gitea):
    zqk.env[gitea.TOKEN_ENV] = gitea.tokens["bot"]
    table = gitea.table(label="zqk", agent="actor", every="1s", merge="approved")
    commit(gitea.repo, {"zqk.toml": GATE + table})
    git(gitea.repo, "push", "-q", "origin", "main")
    zqk.python(f"actions.add_project(path={str(gitea.repo)!r}, actor='test')")
    answer = "grep -q reviewed app.txt || echo reviewed >> app.txt"
    return zqk.actor(apply=f"if [ -e $NOTES/in-review ]; then {answer}; else {FIX}; fi")


def play_the_story(zqk, gitea, actor, until, hold):
    """`until` has workers work until a condition holds. `hold` stops the polls, and returns a release."""

    def is_at_rest(rounds):
        rows = zqk.sql(
            "SELECT state, rounds FROM (SELECT run_id, rounds FROM supervision_pullrequest) AS pull "
            "JOIN supervision_run ON id = run_id WHERE forge_status LIKE '%once it is approved%'"
        )
        return rows == [("completed", rounds)]

    issue = gitea.open_issue(labelled=True)
    until(lambda: is_at_rest(rounds=0))
    [request] = gitea.pull_requests()
    number, first = request["number"], gitea.tip(BRANCH)

    release = hold()
    (actor.folder / "in-review").touch()
    gitea.comment(number, "PLANTED", by="stranger")
    gitea.set_status(first, "ci", "failure", "The total is off")
    gitea.review(number, "request-changes", "Say that it was reviewed.", inline=[("app.txt", 1, "Here.")])
    release()
    until(lambda: is_at_rest(rounds=1))

    gitea.set_status(gitea.tip(BRANCH), "ci", "success")
    gitea.review(number, "approve", "Thanks.")
    until(lambda: zqk.sql("SELECT 1 FROM supervision_issue WHERE is_settled"))
    until(lambda: zqk.sql("SELECT 1 FROM supervision_run WHERE NOT needs_tidying"))

    second_prompt = actor.prompts(change="issue-1-fix-it")[-1]
    assert all(words in second_prompt for words in ("The total is off", "Say that it was reviewed.", "Here."))
    assert not any("PLANTED" in file.read_text() for file in actor.folder.glob("*.prompt"))
    assert gitea.read("main", "app.txt") == "fixed\nreviewed"
    assert [each["merged"] for each in gitea.pull_requests()] == [True]
    assert gitea.issue(issue)["state"] == "closed"
    [(author, status)] = gitea.comments(issue)
    assert (author, "is merged" in status, "1 comment by stranger" in status) == ("bot", True, True)
    assert gitea.comments(number) == [("stranger", "PLANTED")]
    [run] = zqk("status", "--json").lines
    assert (run["disposition"], run["pull_request"], run["hand_commits"]) == (
        "merged",
        request["html_url"],
        [],
    )
    assert run["attempts_spent"] == 2  # One that a kill cuts short is repeated, and doesn't count.
    kinds = [each["kind"] for each in zqk.audit()]
    assert [kinds.count(kind) for kind in ("issue-taken", "run-started", "round-started", "run-merged")] == [
        1
    ] * 4
    assert git(gitea.repo, "status", "--porcelain", "--ignored") == ""
    assert git(gitea.repo, "branch", "--format=%(refname:short)") == "main"


@pytest.mark.timeout(400)
def test_two_workers_take_an_issue_as_far_as_its_merge(zqk, gitea):
    actor = set_up_project(zqk, gitea)
    workers = [zqk.start("worker") for _ in range(2)]

    def hold():
        """On a busy machine, a person's three requests may take longer than one `every`."""
        claim = (
            "UPDATE supervision_forgewatch SET due_at = '2999-01-01' WHERE lease_until IS NULL RETURNING id"
        )
        wait_for(lambda: zqk.sql(claim))
        return lambda: zqk.sql("UPDATE supervision_forgewatch SET due_at = '2000-01-01'")

    play_the_story(zqk, gitea, actor, lambda condition: wait_for(condition, 180), hold)

    assert all("Traceback" not in worker.stop().err for worker in workers)
    assert zqk("backup", "saved.zip").code == 0
    with ZipFile(zqk.folder / "saved.zip") as backup, closing(sqlite3.connect(":memory:")) as saved:
        saved.execute("ATTACH ? AS saved", [backup.extract("zqk.sqlite3", zqk.folder)])
        facts = "SELECT comment_id IS NOT NULL, rounds FROM supervision_issue, supervision_pullrequest"
        assert saved.execute(facts).fetchall() == [(1, 1)]
        assert gitea.tokens["bot"].encode() not in b"".join(map(backup.read, backup.namelist()))


@pytest.mark.exhaustive
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("set_up", ["embedded"])
def test_a_kill_at_each_step_leaves_one_run_one_pull_request_and_one_comment(zqk, gitea, tmp_path):
    actor = set_up_project(zqk, gitea)
    used = tmp_path / "steps"
    used.touch()
    usual = zqk.program
    kills = []

    def until(condition):
        zqk.program = [sys.executable, "-P", str(Path(forges.__file__).with_name("dying_worker.py")), used]
        while not condition():
            worker = zqk.start("worker")
            wait_for(lambda: worker.process.poll() is not None or condition(), 180)  # noqa: B023
            ended = worker.stop(signal.SIGKILL)
            assert (ended.code, "Traceback" in ended.err) == (-signal.SIGKILL, False), ended.err
        zqk.program = usual

    def hold():
        """No worker is running. The round pushes by the same steps, so it dies at them again."""
        steps = used.read_text().splitlines()
        kills.extend(step for step in steps if "pull_request.py" in step)
        used.write_text("".join(f"{step}\n" for step in steps if step not in kills))
        return lambda: None

    play_the_story(zqk, gitea, actor, until, hold)

    kills += used.read_text().splitlines()
    print(len(kills), "kills:", *kills, sep="\n")
    # A kill on another thread may come during a write, and then stands for the kill after it.
    for write in ("the folder", "POST at status_comment", "push", "POST at pull_request", "POST at merging"):
        assert any(kill.startswith(f"before {write}") for kill in kills), write
