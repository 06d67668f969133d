import os
import shutil

import pytest

from supervision.processes.masking import Masker
from supervision.workspace.commands.shell import Shell
from supervision.workspace.git.command import GitFailed
from supervision.workspace.git.commit_hooks import HookFailed, run_commit_hooks
from supervision.workspace.git.repository import open_repository
from tests.support.repos import commit, git, make_repo, write_files
from tests.support.worktrees import state_of


@pytest.fixture
def repo(tmp_path):
    return make_repo(
        tmp_path.resolve() / "mon dépôt", {"app.txt": "one\n", ".gitignore": "node_modules/\n_\n"}
    )


@pytest.fixture
def land(repo, tmp_path):
    """Puts a commit of these files through the hooks, and returns its message."""

    def through_hooks(files=None, *, is_merge=False):
        work = tmp_path / "work"
        git(repo, "worktree", "add", "--detach", str(work))
        write_files(work, files or {"app.txt": "two\n"})
        git(work, "add", "-A")
        git(work, "-c", f"core.hooksPath={os.devnull}", "commit", "-m", "Work")
        parents = [git(repo, "rev-parse", "main"), *([git(work, "rev-parse", "HEAD")] if is_merge else [])]
        shell = Shell(tmp_path / "scratch", dict(os.environ), Masker.for_environment())
        tree = git(work, "rev-parse", "HEAD^{tree}")
        return run_commit_hooks(
            open_repository(repo), shell, branch="main", tree=tree, parents=parents, message="Subject\n"
        )

    return through_hooks


def add_script(repo, path, script):
    write_files(repo, {path: f"#!/bin/sh\n{script}\n"})
    (repo / path).chmod(0o755)


def test_hooks_see_the_commit_staged_on_the_target_and_may_edit_its_message(repo, land):
    add_script(repo, ".git/hooks/prepare-commit-msg", 'echo "$2 $(git branch --show-current)" >> "$1"')
    add_script(repo, ".git/hooks/commit-msg", 'git status --porcelain >> "$1"; cat app.txt >> "$1"')
    write_files(repo, {"node_modules/tool": "linked\n"})
    assert land().splitlines() == ["Subject", "message main", "M  app.txt", "two"]


def test_a_hooks_git_is_not_the_users(repo, land, tmp_path):
    stash = "git -c user.name=a -c user.email=a@example.com stash; git stash apply --index"
    add_script(repo, ".git/hooks/pre-commit", f"git tag mine; git config user.name Hook; {stash}")
    before = state_of(repo), (repo / ".git/config").read_bytes()
    land()
    assert (state_of(repo), (repo / ".git/config").read_bytes()) == before
    assert git(repo, "tag") == "" and not (tmp_path / "scratch").exists()


@pytest.mark.parametrize("then", ["", "git add app.txt"])
def test_a_hook_that_changes_a_file_fails(repo, land, then):
    add_script(repo, ".git/hooks/pre-commit", f"echo Formatted.; echo more >> app.txt; {then}")
    with pytest.raises(HookFailed, match=r"pre-commit hook changed app\.txt") as failure:
        land()
    assert failure.value.output == "Formatted.\n"


def test_hooks_are_not_passed_over_when_git_fails_to_find_them(repo, land, tmp_path, monkeypatch):
    add_script(repo, ".git/hooks/pre-commit", "exit 1")
    failing = (
        f'case "$*" in *--git-path*) echo Out of memory >&2; exit 128;; esac; exec {shutil.which("git")} "$@"'
    )
    add_script(tmp_path, "bin/git", failing)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    with pytest.raises(GitFailed, match="Out of memory"):
        land()


def test_a_hook_that_is_not_executable_is_ignored_as_git_ignores_it(repo, land):
    write_files(repo, {".git/hooks/pre-commit": "exit 1\n"})
    assert land() == "Subject\n"


@pytest.mark.parametrize("layout", ["hooksPath", "link", "generated"])
def test_a_tracked_hook_runs_as_the_target_has_it_with_the_checkouts_tools(repo, land, layout):
    add_script(repo, "hooks/commit-msg", 'echo "target $(cat node_modules/tool)" >> "$1"')
    commit(repo, {})
    write_files(repo, {"node_modules/tool": "linter\n"})
    add_script(repo, "hooks/commit-msg", 'echo uncommitted >> "$1"')
    if layout == "hooksPath":
        git(repo, "config", "core.hooksPath", "hooks")
    elif layout == "link":
        (repo / ".git/hooks/commit-msg").symlink_to("../../hooks/commit-msg")
    else:  # This is how husky does it.
        add_script(repo, "hooks/_/commit-msg", '. "$(dirname "$0")/h"')
        write_files(repo, {"hooks/_/h": 'sh "$(dirname "$(dirname "$0")")/$(basename "$0")" "$@"\n'})
        git(repo, "config", "core.hooksPath", "hooks/_")

    assert land({"hooks/commit-msg": 'echo run >> "$1"\n'}) == "Subject\ntarget linter"


def test_a_merge_commit_takes_its_own_hook_in_place_of_pre_commit(repo, land):
    add_script(repo, ".git/hooks/pre-commit", "exit 1")
    add_script(repo, ".git/hooks/pre-merge-commit", "git rev-parse -q --verify MERGE_HEAD && exit 7")
    with pytest.raises(HookFailed, match="pre-merge-commit hook exited 7"):
        land(is_merge=True)


def test_settings_that_a_hook_writes_are_never_obeyed(repo, land, tmp_path):
    settings = f"git config filter.x.clean 'touch {tmp_path}/ran; cat'"
    attributes = "echo '* filter=x' > .git/info/attributes"
    add_script(repo, ".git/hooks/pre-commit", f"{settings}; {attributes}; touch app.txt")
    assert land() == "Subject"
    assert not (tmp_path / "ran").exists()
