"""The branch is the truth: what a person commits or edits is kept, shown and put to the gates."""

import json
from pathlib import Path

import pytest

from supervision.models import Run
from supervision.runs import actions
from tests.support.repos import commit, commit_on, git, write_files
from tests.support.shop import FIX
from tests.support.zqk import acting, add_change, wait_for


def files_shown(loop):
    return {
        line.split(" b/")[-1] for line in loop("diff", 1).out.splitlines() if line.startswith("diff --git")
    }


def status(loop):
    return json.loads(loop("status", 1, "--json").out)


@pytest.fixture
def completed(loop, repo):
    actor = loop.actor(apply=[FIX, "echo more > more.txt"])
    add_change(repo)
    assert loop.run(repo).json["verified"]
    return actor


def take_over(loop):
    loop.act("take_over")
    return Path(Run.objects.get().worktree)


@pytest.mark.parametrize(
    ("action", "arguments"),
    [("send_comments", {"note": "More."}), ("update_from_base", {}), ("run_gates_only", {})],
)
@pytest.mark.slow
def test_a_commit_on_a_completed_runs_branch_outlasts_the_next_action(
    loop, repo, completed, action, arguments
):
    theirs = commit_on(repo, "zqk/fix", {"mine.txt": "mine\n"})
    write_files(repo, {"later.txt": "later\n"})
    git(repo, "add", "later.txt")
    git(repo, "commit", "-m", "Later")

    assert loop.act(action, **arguments).json["verified"]

    assert git(repo, "show", "zqk/fix:mine.txt") == "mine"
    assert git(repo, "merge-base", theirs, "zqk/fix") == theirs
    assert [each["commit"] for each in Run.objects.get().hand_commits] == [theirs]
    assert "mine.txt" in files_shown(loop) and "later.txt" not in files_shown(loop)


@pytest.mark.slow
def test_a_commit_is_shown_at_once_and_is_not_verified(loop, repo, completed):
    commit_on(repo, "zqk/fix", {"mine.txt": "mine\n"})

    assert files_shown(loop) == {"app.txt", "mine.txt"}
    assert not status(loop)["verified"]
    assert [entry["kind"] for entry in loop.audit()].count("commits-adopted") == 1


@pytest.mark.slow
def test_going_back_to_code_that_has_passed_is_verified_again(loop, repo, completed):
    passed = git(repo, "rev-parse", "zqk/fix")
    commit_on(repo, "zqk/fix", {"app.txt": "broken again\n"})
    assert not status(loop)["verified"]

    git(repo, "branch", "-f", "zqk/fix", passed)

    assert status(loop)["verified"]
    assert Run.objects.get().hand_commits == []


@pytest.mark.parametrize("command", [("merge", "--no-edit", "main"), ("rebase", "main")])
@pytest.mark.slow
def test_an_update_by_hand_is_not_the_runs_own_work(loop, repo, completed, tmp_path, command):
    write_files(repo, {"later.txt": "later\n"})
    git(repo, "add", "later.txt")
    git(repo, "commit", "-m", "Later")
    git(repo, "worktree", "add", str(tmp_path / "mine"), "zqk/fix")
    git(tmp_path / "mine", *command)
    git(repo, "reset", "--hard", "HEAD^")

    assert files_shown(loop) == {"app.txt"}


@pytest.mark.slow
def test_an_edit_after_taking_over_is_gated_and_committed(loop, repo, completed):
    write_files(take_over(loop), {"mine.txt": "mine\n"})

    ran = loop.act("resume")

    assert ran.json["verified"]
    assert git(repo, "show", "zqk/fix:mine.txt") == "mine"
    assert len(completed.prompts()) == 1


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.slow
def test_broken_code_after_taking_over_is_never_verified(loop, repo, completed, is_committed):
    folder = take_over(loop)
    write_files(folder, {"app.txt": "broken again\n"})
    theirs = commit(folder, {}) if is_committed else None

    ran = loop.act("resume")

    assert (ran.json["outcome"], ran.json["verified"]) == ("failed", False)
    assert [each["commit"] for each in Run.objects.get().hand_commits] == [theirs] * is_committed
    assert "+broken again" in loop("diff", 1).out


@pytest.mark.slow
def test_a_commit_made_while_the_agent_works_is_kept_and_gated_with_its_work(loop, repo):
    actor = loop.actor(apply=f"echo x > $NOTES/began; until [ -e $NOTES/go ]; do sleep 0.05; done; {FIX}")
    add_change(repo)
    loop.start(repo)
    working = loop.in_background()
    actor.note("began")
    theirs = commit_on(repo, "zqk/fix", {"mine.txt": "mine\n"})
    (actor.folder / "go").touch()
    working.result()

    assert loop.result().json["verified"]
    assert git(repo, "show", "zqk/fix:mine.txt", "zqk/fix:app.txt") == "mine\nfixed"
    assert git(repo, "merge-base", theirs, "zqk/fix") == theirs


@pytest.mark.slow
def test_an_agents_commit_is_never_taken_for_a_persons(loop, repo):
    git(repo, "config", "user.name", "Dev")
    git(repo, "config", "user.email", "dev@example.com")
    loop.actor(apply=["echo half > half.txt; git add -A; git commit -qm Mine || exit 0; exit 3", FIX])
    add_change(repo)
    assert loop.run(repo).json["outcome"] == "failed"

    assert loop.act("retry_run").json["verified"]

    assert Run.objects.get().hand_commits == []
    assert "Mine" not in git(repo, "log", "--format=%s", "zqk/fix")


@pytest.mark.slow
def test_going_back_to_the_best_attempt_never_undoes_a_persons_edit(loop, repo):
    loop.actor(apply=["echo a > app.txt", "echo b > app.txt", "echo a > app.txt", "echo b > app.txt"])
    add_change(repo, **acting(attempts=2))
    loop.run(repo)
    commit_on(repo, "zqk/fix", {"mine.txt": "mine\n"})

    for _ in range(3):
        loop.act("retry_run")

    assert "mine.txt" in files_shown(loop)


@pytest.mark.slow
def test_the_branch_may_be_checked_out_to_try_it(loop, repo, completed):
    git(repo, "checkout", "zqk/fix")

    assert loop.act("send_comments", note="More.").json["verified"]

    assert (repo / "more.txt").read_text() == "more\n"
    assert git(repo, "status", "--porcelain", "--untracked-files=no") == ""


@pytest.mark.slow
def test_edits_in_a_checkout_of_the_branch_make_the_run_wait(loop, repo, completed):
    git(repo, "checkout", "zqk/fix")
    write_files(repo, {"more.txt": "trying something\n"})
    actions.send_comments(run_id=1, actor="test", note="More.")

    loop.run_to_rest(skip_waits=False)

    run = Run.objects.get()
    assert run.state == "waiting" and "more.txt" in run.reason
    (repo / "more.txt").unlink()
    assert loop.finish().json["verified"]
    assert git(repo, "show", "zqk/fix:more.txt") == "more"


@pytest.mark.slow
def test_comments_that_no_agent_finished_with_are_unsent_again(loop, repo):
    actor = loop.actor(apply=[FIX, "echo x > $NOTES/began; exec sleep 600", "echo more > more.txt"])
    add_change(repo)
    loop.run(repo)
    actions.add_comment(run_id=1, actor="test", file="app.txt", line=1, remark="Say why.")
    actions.send_comments(run_id=1, actor="test", note="And hurry.")
    working = loop.in_background()
    actor.note("began")
    actions.cancel(run_id=1, actor="test")
    wait_for(working.done)

    updated = loop.act("update_from_base")

    assert Run.objects.get().comments.get().sent_with is None
    assert any("And hurry." in warning for warning in updated.json["warnings"])
    loop.act("send_comments")
    assert "Say why." in actor.prompts()[-1]
