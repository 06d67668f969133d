"""What the queue does with an entry that can't land as it is."""

import pytest

from supervision.engine.errors import Refused
from supervision.models import MergeEntry, Run
from supervision.runs import actions
from supervision.runs.merge_queue.closing import notice_merges
from tests.support.merging import (
    CHECK,
    DROP_TAX,
    USE_TAX,
    added_to,
    complete,
    entry_of,
    files_on,
    full_gate_runs,
    subjects,
)
from tests.support.repos import git, write_files
from tests.support.shop import GATE
from tests.support.zqk import Actor, wait_for


def commit_by_hand(repo, files, message="By hand"):
    """Commits only these files, and so none of the plans."""
    write_files(repo, files)
    git(repo, "add", *files)
    git(repo, "commit", "-m", message)


@pytest.mark.slow
def test_of_two_runs_that_break_together_only_the_first_lands_and_the_queue_goes_on(loop, repo):
    complete(loop, repo, "drop", DROP_TAX)
    complete(loop, repo, "use", USE_TAX)
    complete(loop, repo, "other")

    ran = loop("merge", "--all", "--repo", repo, "--json")

    assert (ran.code, [each["merged"] for each in ran.lines]) == (3, [True, False, True])
    assert subjects(repo) == ["Do drop", "Do other"]
    entry = ran.lines[1]["merge"]
    assert (entry["state"], entry["problem"], entry["needs_person"]) == ("taken-out", "red-gates", True)
    assert "there is no lib/tax" in entry["reason"] and "there is no lib/tax" in entry["output"]
    assert [each["change"] for each in loop.audit() if each["kind"] == "run-needs-person"] == ["use"]


@pytest.mark.slow
def test_anyway_lands_despite_red_gates_and_says_so(loop, repo):
    complete(loop, repo, "use", USE_TAX)
    git(repo, "rm", "lib/tax")
    git(repo, "commit", "-m", "Drop")

    assert loop("merge", 1, "--anyway").code == 0

    assert "tests" in git(repo, "log", "-1", "--format=%(trailers:key=Merged-anyway)")
    assert [each["change"] for each in loop.audit() if each["kind"] == "merged-anyway"] == ["use"]


@pytest.mark.slow
def test_anyway_claims_no_failure_where_the_gates_pass(loop, repo):
    complete(loop, repo, "one")
    assert loop("merge", 1, "--anyway").code == 0
    assert "anyway" not in git(repo, "log", "-1")


@pytest.mark.slow
def test_a_conflict_goes_back_to_the_agent_and_then_to_review(loop, repo):
    run = complete(loop, repo, "one", "echo ours > app.txt", "echo both > app.txt", maxStageAttempts=3)
    commit_by_hand(repo, {"app.txt": "theirs\n", "unrelated.txt": "new\n"}, "Reword the app")

    ran = loop("merge", 1)

    assert ran.code == 1 and "zqk diff 1 --since-queued" in ran.out
    assert (entry_of(run).sent_back, subjects(repo)) == (True, ["Reword the app"])
    assert "Reword the app" in Actor(loop.folder / "actors/one").prompts(change="one")[1]
    since = loop("diff", 1, "--since-queued").out
    assert "+both" in since and "-theirs" in since and "unrelated" not in since
    assert [each["kind"] for each in loop.audit()[-2:]] == ["run-completed", "run-needs-person"]

    assert loop("merge", 1).code == 0
    assert (subjects(repo), (repo / "app.txt").read_text()) == (["Reword the app", "Do one"], "both\n")


@pytest.mark.slow
def test_red_gates_go_back_to_the_agent_with_the_failure(loop, repo):
    complete(loop, repo, "use", USE_TAX, "echo tax > lib/tax", maxStageAttempts=3)
    git(repo, "rm", "lib/tax")
    git(repo, "commit", "-m", "Drop the tax")

    assert loop("merge", 1).code == 1

    prompt = Actor(loop.folder / "actors/use").prompts(change="use")[1]
    assert "there is no lib/tax" in prompt and "Drop the tax" in prompt
    assert loop("merge", 1).code == 0 and "lib/tax" in files_on(repo)


@pytest.mark.slow
def test_a_run_goes_back_twice_at_most(loop, repo):
    run = complete(loop, repo, "one", "echo $$ > app.txt", maxStageAttempts=9)
    codes = []
    for turn in range(3):
        commit_by_hand(repo, {"app.txt": f"theirs {turn}\n"})
        codes.append(loop("merge", 1).code)
    assert codes == [1, 1, 3]
    assert [each.sent_back for each in run.merge_entries.all()] == [True, True, False]


@pytest.mark.parametrize("limit", ["no attempt left", "not autonomous", "no budget left"])
@pytest.mark.slow
def test_a_run_that_may_not_go_back_needs_a_person(loop, repo, limit):
    run = complete(loop, repo, "one", "echo ours > app.txt", maxStageAttempts=2)
    change = {
        "no attempt left": {"maxStageAttempts": 1},
        "not autonomous": {"autonomyLevel": "assisted"},
        "no budget left": {"budget": {"maxCostUsd": 1}},
    }
    Run.objects.update(harness=run.harness | change[limit])
    run.attempts.update(cost_usd=2)
    commit_by_hand(repo, {"app.txt": "theirs\n"})

    with pytest.raises(Refused, match=r"conflicts with main in app\.txt.*zqk update 1"):
        actions.merge_run(run_id=1, actor="test")

    assert (entry_of(run).needs_person, entry_of(run).files) == (True, ["app.txt"])
    assert loop.finish().json["outcome"] == "completed"


@pytest.mark.slow
def test_a_conflict_with_no_markers_needs_a_person_to_pick_a_side(loop, repo):
    run = complete(loop, repo, "one", "rm app.txt", maxStageAttempts=3)
    commit_by_hand(repo, {"app.txt": "newer\n"})

    ran = loop("merge", 1)

    assert ran.code == 3 and "zqk update 1 --keep run|target" in ran.out
    assert (entry_of(run).problem, (repo / "app.txt").read_text()) == ("unmarked-conflict", "newer\n")
    assert loop("update", 1, "--keep", "run", "app.txt", "--follow").code == 0
    assert loop("merge", 1).code == 0 and "app.txt" not in files_on(repo)


@pytest.mark.slow
def test_on_a_red_target_only_what_makes_nothing_worse_lands(loop, repo):
    complete(loop, repo, "one")
    worse = complete(loop, repo, "use", USE_TAX)
    git(repo, "rm", "lib/tax")
    commit_by_hand(repo, {"uses/missing": "\n"})

    ran = loop("merge", 1, 2)

    assert (ran.code, subjects(repo)) == (3, ["By hand", "Do one"]), ran.out
    assert "main fails tests by itself" in ran.out and "anyway" not in git(repo, "log", "-1")
    assert "lib/tax" in entry_of(worse).reason and "lib/missing" not in entry_of(worse).reason


@pytest.mark.slow
def test_a_red_target_that_may_hide_failures_blames_no_run(loop, repo):
    run = complete(loop, repo, "one", maxStageAttempts=3)
    commit_by_hand(repo, {"check.sh": "exit 1\n"})

    assert loop("merge", 1).code == 3

    entry = entry_of(run)
    assert (entry.problem, entry.sent_back, subjects(repo)) == ("red-target", False, ["By hand"])


@pytest.mark.slow
def test_an_entry_waits_for_the_checkout_and_lands_by_itself_once_it_is_clear(loop, repo):
    run = complete(loop, repo, "one", "echo ours > app.txt")
    write_files(repo, {"app.txt": "mine\n"})

    ran = loop("merge", 1)

    assert ran.code == 3 and "app.txt" in ran.out
    assert (entry_of(run).state, entry_of(run).files) == ("waiting", ["app.txt"])
    loop.advance(6)
    loop.run_to_rest()
    assert (repo / "app.txt").read_text() == "mine\n" and not subjects(repo)
    assert sum(each["kind"] == "run-needs-person" for each in loop.audit()) == 1

    git(repo, "stash")
    loop.advance(6)
    loop.run_to_rest()
    assert subjects(repo) == ["Do one"]


@pytest.mark.slow
def test_an_entry_that_has_waited_meets_a_gate_that_was_added_meanwhile(loop, repo):
    run = complete(loop, repo, "one")
    (repo / ".git/index.lock").touch()
    assert loop("merge", 1).code == 3
    write_files(repo, {"zqk.toml": f'{GATE}[[gates]]\ncommand = "! test -e one.txt"\n'})
    (repo / ".git/index.lock").unlink()

    loop.advance(6)
    loop.run_to_rest()

    assert (entry_of(run).problem, subjects(repo)) == ("red-gates", [])


@pytest.mark.slow
def test_a_lock_on_the_target_is_named_once_and_left(loop, repo):
    complete(loop, repo, "one")
    (repo / ".git/refs/heads/main.lock").touch()

    ran = loop("merge", 1)
    loop.advance(6)
    loop.run_to_rest()

    assert ran.code == 3 and "main.lock" in ran.out and not (repo / "one.txt").exists()
    assert sum(each["kind"] == "run-needs-person" for each in loop.audit()) == 1


@pytest.mark.slow
def test_an_entry_keeps_its_commit_when_a_holder_that_was_paused_lands_it_late(loop, repo):
    run = complete(loop, repo, "one")
    lock = repo / ".git/refs/heads/main.lock"
    lock.touch()
    assert loop("merge", 1).code == 3
    tested = entry_of(run).commit

    lock.unlink()
    git(repo, "merge", "--ff-only", tested)

    assert notice_merges(run.project) == [run]
    assert (entry_of(run).state, entry_of(run).commit) == ("landed", tested)


@pytest.fixture
def queued(loop, repo):
    """A run whose entry is in the queue, since its target has moved and no worker has worked yet."""
    run = complete(loop, repo, "one")
    commit_by_hand(repo, {"app.txt": "two\n"})
    actions.merge_run(run_id=run.pk, actor="test")
    return run


@pytest.mark.parametrize("action", ["discard", "take_over", "leave_queue"])
@pytest.mark.slow
def test_another_action_takes_the_entry_out(loop, repo, queued, action):
    loop.act(action)
    assert (entry_of(queued).problem, subjects(repo)) == ("withdrawn", ["By hand"])


@pytest.mark.slow
def test_a_new_commit_takes_the_entry_out(loop, repo, queued, tmp_path):
    git(repo, "worktree", "add", str(tmp_path / "mine"), "zqk/one")
    commit_by_hand(tmp_path / "mine", {"unseen.txt": "new\n"})
    loop.run_to_rest()
    assert (entry_of(queued).problem, subjects(repo)) == ("new-commit", ["By hand"])
    assert loop.audit()[-1]["kind"] == "run-needs-person"


@pytest.mark.slow
def test_merging_a_queued_run_again_keeps_its_one_entry(loop, repo, queued):
    assert loop.act("merge_run", title="Better").json["merge"]["state"] == "landed"
    assert (MergeEntry.objects.count(), subjects(repo)) == (1, ["By hand", "Better"])


@pytest.mark.slow
def test_a_target_deleted_meanwhile_takes_the_entry_out(loop, repo, queued):
    git(repo, "branch", "-m", "main", "trunk")
    loop.run_to_rest()
    assert entry_of(queued).problem == "target-gone"


class TestDuringTheGates:
    @pytest.fixture
    def working(self, loop, repo, queued, tmp_path):
        """The queue's gate has started, and goes on once the file `go` is there."""
        hold = f"touch {tmp_path}/started; until [ -e {tmp_path}/go ]; do sleep 0.05; done\n"
        commit_by_hand(repo, {"check.sh": hold + CHECK}, "Slow")
        working = loop.in_background()
        wait_for((tmp_path / "started").exists)
        return working

    @pytest.mark.slow
    def test_a_target_that_moves_is_tested_again(self, loop, repo, queued, working, tmp_path):
        assert loop.result().json["merge"]["tested_against"] == git(repo, "rev-parse", "main")
        before = full_gate_runs()
        commit_by_hand(repo, {"late.txt": "late\n"}, "Late")
        (tmp_path / "go").touch()
        working.result()

        assert (subjects(repo)[-2:], added_to(repo)) == (["Late", "Do one"], {"late.txt", "one.txt"})
        assert full_gate_runs() == before + 2

    @pytest.mark.slow
    def test_a_discard_stops_the_gate(self, repo, queued, working):
        actions.discard(run_id=1, actor="test")
        working.result()
        assert "Do one" not in subjects(repo)

    @pytest.mark.slow
    def test_a_worker_that_stops_leaves_the_entry_for_the_next(self, loop, queued, working):
        loop.worker_process.stop()
        working.result()
        assert (entry_of(queued).state, entry_of(queued).queue.holder) == ("queued", "")
