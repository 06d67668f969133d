import os
import secrets

import pytest

from supervision.workspace.git.repository import open_repository
from supervision.workspace.git.run_branch import RunBranch
from supervision.workspace.git.worktree import Worktree
from tests.support.repos import make_repo, write_files
from tests.support.worktrees import CHANGE, CHANGE_FILES, FILES


@pytest.fixture(autouse=True)
def no_git_configuration(monkeypatch):
    """No identity either, as on a new machine."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.delenv(f"GIT_{role}_NAME", raising=False)
        monkeypatch.delenv(f"GIT_{role}_EMAIL", raising=False)


@pytest.fixture
def repo(tmp_path):
    """A checkout with an uncommitted change and an ignored .env."""
    folder = make_repo(tmp_path.resolve() / "mon dépôt", FILES)
    write_files(folder, {**CHANGE_FILES, ".env": "KEY=secret\n"})
    return folder


@pytest.fixture
def start(tmp_path):
    def start_run(checkout, name="fix"):
        repository = open_repository(checkout)
        branch = RunBranch(repository, repository.unique_branches([name])[0], secrets.token_hex(8))
        worktree = Worktree(repository, tmp_path.resolve() / "les arbres" / name, branch)
        worktree.create(repository.resolve(), change_folder=CHANGE)
        worktree.copy([".env"])
        return worktree

    return start_run


@pytest.fixture
def run(repo, start):
    return start(repo)
