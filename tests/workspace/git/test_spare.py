"""A run's worktree may reuse the files of an earlier one, and must be just as if it were new."""

import os
import secrets
import shutil

import pytest

from supervision.workspace.git.repository import open_repository
from supervision.workspace.git.run_branch import RunBranch
from supervision.workspace.git.worktree import Worktree
from tests.support.repos import commit, git, write_files

MORE_FILES = {f"{folder}/{name}": f"{name}\n" for folder in ("kept", "moved", "locked") for name in "ab"}


@pytest.fixture
def create(repo, tmp_path):
    shutil.rmtree(repo / "openspec")
    commit(repo, MORE_FILES)

    def create_worktree(spare=tmp_path / "spare"):
        repository, name = open_repository(repo), secrets.token_hex(4)
        worktree = Worktree(repository, tmp_path / name, RunBranch(repository, name, name), spare)
        worktree.create("main")
        return worktree

    return create_worktree


def contents(worktree):
    paths = {path.relative_to(worktree.path): path for path in worktree.path.rglob("*")}
    return {
        name: (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for name, path in paths.items()
        if name.parts[0] != ".git"
    }


def test_nothing_that_a_run_did_reaches_the_next(repo, create, tmp_path):
    first = create()
    top = first.path
    untouched = (top / "kept/a").stat()
    edited = (top / "cart.py").stat()
    write_files(top, {"cart.py": "total = 9\n", ".env": "KEY=secret\n", "src/.git/config": "", "new/x": "x"})
    os.utime(top / "cart.py", ns=(edited.st_atime_ns, edited.st_mtime_ns))
    (top / "kept/b").chmod(0o600)
    (top / "moved").rename(top / "elsewhere")
    (top / "moved").symlink_to(repo / "moved")
    (top / "locked").chmod(0o500)
    (top / "empty").mkdir()
    first.remove()
    assert not top.exists()
    assert not list((tmp_path / "spare").rglob(".env"))
    git(repo, "rm", "-q", "src/a.py")
    commit(repo, {"notes é.txt": "two\n", "added.txt": "new\n"})

    second = create()

    assert (second.path / "kept/a").stat().st_ctime_ns == untouched.st_ctime_ns
    assert contents(second) == contents(create(spare=None))
    assert second.snapshot() == git(repo, "rev-parse", "main^{tree}")
    assert git(second.path, "status", "--porcelain", "--ignored") == ""
    assert git(repo, "status", "--porcelain") == ""


@pytest.mark.parametrize("how", ["attributes", "settings"])
def test_files_are_written_again_once_git_would_write_them_differently(repo, create, how):
    create().remove()
    if how == "attributes":
        commit(repo, {".gitattributes": "*.py text eol=crlf\n"})
    else:
        git(repo, "config", "core.autocrlf", "true")
    assert (create().path / "cart.py").read_bytes() == b"total = 0\r\n"
