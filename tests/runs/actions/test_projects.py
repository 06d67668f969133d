"""Moving and removing a project. One stored by 0.1.0 has no first commit to tell its repository by."""

import shutil

import pytest

from supervision import tasks
from supervision.engine.errors import Refused
from supervision.runs import actions
from tests.support.repos import make_repo, write_files
from tests.support.rows import make_project


@pytest.fixture
def stored(loop, repo):
    return make_project(path=str(repo))


@pytest.fixture
def other(tmp_path):
    return make_repo(tmp_path / "other", {"other.txt": ""})


def move(project, path):
    project.refresh_from_db()
    actions.move_project(project=project, path=path, actor="test")


def test_its_old_folder_says_which_repository_it_is(stored, other):
    with pytest.raises(Refused, match="is a different repository"):
        move(stored, other)


@pytest.mark.parametrize("seen_by", ["a worker", "a command", "an earlier move"])
def test_it_is_known_after_its_folder_has_gone(stored, repo, other, tmp_path, seen_by):
    if seen_by == "a worker":
        tasks.TASKS["follow_project"](stored.pk, None)
    elif seen_by == "a command":
        actions.add_project(path=repo, actor="test")
    else:
        repo = shutil.move(repo, tmp_path / "between")
        move(stored, repo)
    moved = shutil.move(repo, tmp_path / "moved")

    with pytest.raises(Refused, match="is a different repository"):
        move(stored, other)
    move(stored, moved)
    assert stored.root == moved


def test_its_clean_checkouts_go_with_it_even_one_that_a_killed_worker_left(loop, stored):
    own, neighbours = stored.pk, f"{stored.pk}0"
    names = [own, f"{own}.zqk", f"{own}-2", f"{own}-2.zqk", neighbours, f"{neighbours}-2"]
    write_files(loop.home / "checkouts", {f"{name}/file": "" for name in names})

    actions.remove_project(project=stored, actor="test")

    assert {each.name for each in (loop.home / "checkouts").iterdir()} == {neighbours, f"{neighbours}-2"}
