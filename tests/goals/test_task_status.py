import shutil

import pytest

from supervision.goals import actions
from supervision.models import Lesson, Run
from supervision.runs.actions import discard
from tests.support.repos import commit, git


def work_on(shop, branch, files=None):
    git(shop.repo, "switch", "-qc", branch)
    (shop.repo / "n.txt").write_text("85")
    git(shop.repo, "add", "n.txt", *(files or []))
    tip = git(shop.repo, "commit", "-qm", "Work") or git(shop.repo, "rev-parse", "HEAD")
    git(shop.repo, "switch", "-q", "main")
    return tip


def squash(shop, branch):
    git(shop.repo, "merge", "--squash", branch)
    git(shop.repo, "commit", "-qm", "Squashed")


def ended_run(shop, state):
    shop.check()
    run = actions.start_task(task=shop.task, actor="owner")
    Run.objects.update(state=state, tip=work_on(shop, run.branch), reason="It broke the build.")
    return run


@pytest.mark.parametrize("state", ["completed", "failed", "cancelled"])
@pytest.mark.slow
def test_a_task_is_open_until_its_work_is_merged_by_a_squash_outside_zqk(shop, state):
    run = ended_run(shop, state)
    assert shop.actions(600) == ["open-task"]

    squash(shop, run.branch)

    assert shop.actions(700, 729, 730) == ["cooldown", "cooldown", "created"]
    assert "moved coverage from 81 to 85, toward the target" in Lesson.objects.get().text


def test_a_discarded_run_ends_its_task_and_its_failure_is_a_lesson(shop):
    discard(run_id=ended_run(shop, "failed").pk, actor="owner")
    assert shop.actions(600, 630) == ["cooldown", "created"]
    assert "It broke the build." in (shop.folder / "proposal.md").read_text()


def test_work_merged_into_another_branch_has_not_landed(shop):
    ended_run(shop, "completed")
    Run.objects.update(base_branch="release", disposition="merged")
    assert shop.actions(600) == ["open-task"]


def test_a_change_that_was_never_run_counts_once_it_is_ticked_on_main(shop):
    shop.check()
    commit(shop.repo, {})
    assert shop.actions(60) == ["open-task"]

    commit(shop.repo, {shop.folder / "tasks.md": "- [x] 1.1 Done\n"})
    assert (shop.actions(120), shop.task.state) == (["cooldown"], "merged")


def test_a_change_that_was_never_run_counts_once_it_is_archived_on_main(shop):
    shop.check()
    shutil.move(shop.folder, shop.folder.parent / f"archive/2026-01-01-{shop.task.change}")
    assert shop.actions(60) == ["open-task"]

    commit(shop.repo, {})
    assert (shop.actions(120), shop.task.state) == (["cooldown"], "merged")


def test_a_persons_branch_of_the_changes_name_counts_once_it_has_work_that_is_merged(shop):
    shop.check()
    git(shop.repo, "branch", shop.task.change)
    work_on(shop, f"zqk/{shop.task.change}", files=["openspec"])
    assert (shop.actions(60), shop.folder.exists()) == (["open-task"], False)

    squash(shop, f"zqk/{shop.task.change}")
    assert (shop.actions(120), shop.task.state) == (["cooldown"], "merged")


def test_deleting_a_pending_change_discards_its_task(shop):
    shop.check()
    shutil.rmtree(shop.folder)
    assert shop.actions(60, 90) == ["cooldown", "created"]
