"""A landed change is closed in the checkout, and never runs twice."""

import shutil

import pytest

from supervision.engine.errors import Refused
from supervision.models import Run
from supervision.runs.merge_queue.closing import notice_merges
from tests.support.merging import complete, prepare
from tests.support.repos import commit, git, write_files
from tests.support.shop import GATE

CHANGES = "openspec/changes"


def open_changes(repo):
    return sorted(each.name for each in (repo / CHANGES).iterdir() if each.name != "archive")


def squash_code(repo, branch, *paths):
    git(repo, "checkout", branch, "--", *paths)
    git(repo, "commit", "-m", "Squashed")


@pytest.mark.parametrize("is_tracked", [False, True])
@pytest.mark.slow
def test_the_users_later_edits_to_the_plan_are_kept(loop, repo, is_tracked):
    if is_tracked:
        commit(repo, {"openspec/project.md": "Ours\n"})
    complete(loop, repo, "one")
    mine = {"tasks.md": "- [ ] A new idea\n", "notes/mine.md": "Mine\n"}
    write_files(repo / CHANGES / "one", mine)

    assert loop("merge", 1).code == 0

    [yours] = repo.glob(f"{CHANGES}/archive/*-one-yours")
    assert {str(path.relative_to(yours)): path.read_text() for path in yours.rglob("*.md")} == mine
    assert open_changes(repo) == [] and len(list(repo.glob(f"{CHANGES}/archive/*-one/proposal.md"))) == 1


@pytest.mark.slow
def test_a_change_that_was_squashed_by_hand_does_not_run_again_even_with_no_worker(loop, repo):
    complete(loop, repo, "one")
    squash_code(repo, "zqk/one", "one.txt")

    again = loop("run", "one", "--repo", repo)

    assert again.code == 2 and "has landed already, as run 1" in again.err
    assert (Run.objects.get().disposition, open_changes(repo)) == ("merged", [])


@pytest.mark.slow
def test_a_squash_of_the_last_of_a_chain_closes_all_of_it(loop, repo):
    first = complete(loop, repo, "one", "echo first > app.txt")
    complete(loop, repo, "two", "echo second > app.txt", after=first)
    assert notice_merges(first.project) == []

    git(repo, "merge", "--squash", "zqk/two")
    git(repo, "commit", "-m", "Squashed")

    assert [run.pk for run in notice_merges(first.project)] == [1, 2]
    assert (open_changes(repo), git(repo, "status", "--porcelain")) == ([], "")


@pytest.mark.slow
def test_picking_only_the_last_of_a_chain_leaves_the_first_open(loop, repo):
    first = complete(loop, repo, "one")
    complete(loop, repo, "two", after=first)
    squash_code(repo, "zqk/two", "two.txt")

    assert [run.pk for run in notice_merges(first.project)] == [2]
    assert open_changes(repo) == ["one"]


@pytest.mark.slow
def test_a_tracked_plan_that_does_not_land_is_moved_for_the_user_to_commit(loop, repo):
    prepare(loop, repo, "one", "true")
    commit(repo, {"zqk.toml": f"{GATE}[merge]\nkeep_plans = false\n"})
    complete(loop, repo, "one")

    ran = loop("merge", 1)

    assert ran.code == 0 and "commit that move" in ran.out
    assert (open_changes(repo), git(repo, "diff", "--cached")) == ([], "")


@pytest.mark.slow
def test_another_branchs_copy_of_the_plan_is_left_and_refused_until_it_is_edited(loop, repo):
    prepare(loop, repo, "one", "true")
    commit(repo, {})
    complete(loop, repo, "one")
    git(repo, "switch", "-c", "topic")

    assert loop("merge", 1).code == 0

    assert git(repo, "status", "--porcelain") == ""
    with pytest.raises(Refused, match="has landed already"):
        loop.start(repo, "one")
    write_files(repo, {f"{CHANGES}/one/tasks.md": "- [ ] 1.1 Do more\n"})
    assert loop.start(repo, "one").pk == 2


@pytest.mark.slow
def test_closing_on_another_branch_does_not_get_in_the_way_of_switching_to_the_target(loop, repo):
    commit(repo, {"openspec/project.md": "Ours\n"})
    complete(loop, repo, "one")
    git(repo, "switch", "-c", "topic")

    assert loop("merge", 1).code == 0

    git(repo, "switch", "main")
    assert (open_changes(repo), git(repo, "status", "--porcelain")) == ([], "")


@pytest.mark.slow
def test_a_plan_that_the_user_has_removed_stays_removed(loop, repo):
    complete(loop, repo, "one")
    shutil.rmtree(repo / "openspec")
    assert loop("merge", 1).code == 0
    assert not (repo / "openspec").exists()
