"""The commands that act on a run, in this process."""

import re
import shlex
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.db import transaction

from supervision.models import PermissionRequest, Run
from supervision.runs.actions import RUN_ACTIONS, Act, NotAvailable
from tests.support.repos import commit, git, write_files
from tests.support.rows import add_output, make_decision, make_project, make_run
from tests.support.shop import FIX
from tests.support.zqk import add_change
from zqk_site.cli.running import perform
from zqk_site.cli.running.tail import LogTail

TASKS = ["1.1 **Human-only** Sign 'it' for $USER; `now`!", "--help", "Post\tit"]


def printed_commands(text):
    return [shlex.split(line)[1:] for line in re.findall(r"(?:You can: |^ {9})(zqk .*)", text, re.MULTILINE)]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"state": "completed"}, "run_gates_only send_comments update_from_base take_over discard"),
        ({"state": "failed"}, "retry retry run_gates_only update_from_base take_over discard"),
        ({"state": "cancelled", "tree": ""}, "resume retry retry discard"),
        ({"state": "paused", "need": "checkpoint", "tree": ""}, "approve reject cancel discard"),
        ({"state": "running", "need": "permission"}, "answer_permission answer_permission cancel take_over"),
        ({"state": "running"}, "cancel take_over say"),
        (
            {"state": "paused", "need": "human-tasks", "human_tasks": TASKS, "tree": ""},
            "tick_task tick_task tick_task approve cancel discard",
        ),
    ],
    ids=["completed", "failed", "cancelled", "checkpoint", "permission", "running", "human-tasks"],
)
@pytest.mark.slow
def test_each_printed_command_does_its_action(loop, repo, monkeypatch, fields, expected):
    loop.actor(apply=FIX)
    loop.actor("spare")
    loop.run(repo, add_change(repo))
    attempt = Run.objects.get().attempts.last()
    make_decision(attempt, explanation={"offer": "spare"})
    PermissionRequest.objects.create(run_id=1, attempt=attempt, title="Run ls")
    Run.objects.update(**fields)
    done = []
    real_perform = perform.perform

    def perform_and_note(run, act, arguments=None):
        acted = real_perform(run, act, arguments)
        done.append(act)
        return acted

    monkeypatch.setattr(perform, "perform", perform_and_note)
    monkeypatch.setattr(perform, "is_attended", lambda _: True)
    # No worker can start inside the transactions that let each command begin from the same state.
    monkeypatch.setattr(LogTail, "follow", lambda _: 0)

    for command in printed_commands(loop("status", 1).out):
        with transaction.atomic():
            ran = loop(*command)
            is_queued = command[0] == "merge" and Run.objects.get().merge_state == "queued"
            assert not ran.err and (ran.out or is_queued), (command, ran)
            transaction.set_rollback(True)

    assert done == expected.split()


def test_every_action_has_a_row_and_a_command(loop):
    assert list(RUN_ACTIONS) == list(Act)
    for action in RUN_ACTIONS.values():
        usage = loop(*shlex.split(action.command.format(run=1))[1:], "--help")
        assert usage.code == 0 and ("--follow" in usage.out or not action.wakes_run)


def test_a_refusal_prints_commands(loop):
    make_run(state="paused", need="checkpoint")
    refused = loop("merge", 1)
    assert refused.code == 2
    assert printed_commands(refused.err)[:2] == [["approve", "1", "--follow"], ["approve", "1", "--deny"]]


@pytest.mark.slow
def test_a_completed_run_goes_back_with_a_note_and_its_comments(loop, repo):
    actor = loop.actor(apply=[FIX, "echo 'fixed well' > app.txt"])
    loop.run(repo, add_change(repo))
    assert loop("retry", 1).code == 2
    loop.act("add_comment", file="app.txt", line=1, remark="Say how.")
    assert "--agent" in loop("retry", 1, "--note", "Better.", "--agent", "actor").err

    ran = loop("retry", 1, "--note", "Better \udcff.", "--follow")

    assert ran.code == 0 and "zqk merge 1" in ran.out
    assert "Better \ufffd." in actor.prompts()[1] and "Say how." in actor.prompts()[1]
    assert "+fixed well\n" in loop("diff", "fix").out


@pytest.mark.slow
def test_a_person_takes_over_and_finishes_the_work(loop, repo):
    loop.actor(apply="tick; exit 3")
    loop.run(repo, add_change(repo))

    taken = loop("take-over", "fix")
    worktree = Run.objects.get().worktree
    assert taken.code == 0 and worktree in taken.out
    write_files(Path(worktree), {"app.txt": "fixed\n"})

    assert loop(*printed_commands(taken.out)[0]).code == 0
    assert loop("merge", 1).code == 0
    assert (repo / "app.txt").read_text() == "fixed\n"


def test_a_task_is_ticked_by_its_number(loop):
    run = make_run(state="paused", need="human-tasks", human_tasks=["1.1 Sign", "1.10 Post", "2 A", "2 B"])
    assert [loop("tick", 1, task).code for task in ("1.1", "2", "1")] == [0, 2, 2]
    run.refresh_from_db()
    assert run.ticked_tasks == ["1.1 Sign"]


@pytest.mark.slow
def test_a_diff_shows_what_would_drive_the_terminal(loop, repo):
    loop.actor(apply=rf"printf 'a\033]0;hidden\007\rb\n' > odd.txt; {FIX}")
    loop.run(repo, add_change(repo))
    assert "+a␛]0;hidden\ufffd␍b\n" in loop("diff", 1).out


@pytest.mark.slow
def test_merging_all_goes_on_past_a_conflict_which_an_update_resolves(loop, repo):
    commit(repo, {"app.txt": "fixed\n"})
    for name, file in [("one", "same"), ("two", "same"), ("three", "other")]:
        loop.actor(name, apply=[f"echo {name} > {file}; tick", f"echo both > {file}"])
        loop.run(repo, add_change(repo, name, agent=name))
    make_run(state="completed", project=make_project("elsewhere"))

    ran = loop("merge", "--all", "--repo", repo, "--json")

    assert ran.code == 3
    assert [(each["run"], each["merged"]) for each in ran.lines] == [(1, True), (2, False), (3, True)]
    assert git(repo, "branch", "--list", "zqk/*").split() == ["zqk/two"]
    assert "`zqk update 2`" in ran.err and loop("update", 2, "--follow").code == 0
    assert loop("merge", "two").code == 0
    assert (repo / "same").read_text() == "both\n"


@pytest.mark.slow
def test_a_merge_that_cannot_begin_changes_nothing(loop, repo):
    loop.actor(apply=FIX)
    loop.run(repo, add_change(repo))
    make_run(state="failed")
    before = git(repo, "rev-parse", "main")

    assert [loop("merge", *words).code for words in ([], [1, "--all"], [1, 2], [1, 99])] == [2, 2, 2, 2]
    write_files(repo, {"app.txt": "mine\n"})
    in_the_way = loop("merge", 1)

    assert in_the_way.code == 3 and "app.txt" in in_the_way.out
    assert git(repo, "rev-parse", "main") == before


def test_discard_needs_no_worker_and_asks_nothing_without_a_terminal(loop, repo):
    loop.actor(apply="echo half > half.txt; exit 3")
    loop.run(repo, add_change(repo))
    worktree = Path(Run.objects.get().worktree)
    assert (worktree / "half.txt").exists()

    assert loop("discard", "fix").code == 0

    assert not worktree.exists()
    assert git(repo, "branch", "--list", "zqk/*") == ""


def test_the_log_gives_each_time_its_zone(loop, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    noon = datetime(2026, 3, 10, 12, tzinfo=UTC)
    run = make_run()
    add_output(run, "It began.", kind="progress", is_output=False, at=noon)

    assert loop("logs", run.pk).out == "21:00:00 JST  It began.\n"


def test_status_says_how_many_runs_it_leaves_out(loop):
    for _ in range(22):
        make_run(state="failed")

    assert "Not shown: 2 older runs." in loop("status").err
    assert loop("status", "--all").err == ""


@pytest.mark.parametrize(
    ("fields", "act", "message"),
    [
        (
            {"state": "queued"},
            Act.LEAVE_QUEUE,
            "take run 1 of fix out of the merge queue (queued). You can: cancel it, send a message to it.",
        ),
        (
            {"state": "completed", "disposition": "merged"},
            Act.RUN_GATES_ONLY,
            "run the gates on run 1 of fix (merged). Its work has landed. For more work, write a new change.",
        ),
        (
            {"state": "running", "order": "cancel"},
            Act.RETRY,
            "retry run 1 of fix (being cancelled). Try again once it has stopped.",
        ),
    ],
)
def test_a_refusal_says_what_can_be_done_instead(loop, fields, act, message):
    assert str(NotAvailable(make_run("fix", **fields), act)) == f"Can't {message}"


def test_every_action_can_be_refused_in_words(loop):
    run = make_run(state="failed", disposition="discarded")
    for act in Act:
        assert f"run {run.pk} of {run.change.name}" in NotAvailable(run, act).problem
