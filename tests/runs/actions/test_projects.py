"""A project stored by 0.1.0 has no first commit, and must still be told from another repository."""

import shutil

import pytest

from supervision import tasks
from supervision.engine.errors import Refused
from supervision.runs import actions
from tests.support.repos import make_repo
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
