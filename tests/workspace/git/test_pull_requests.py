import json
import shutil
import sys

import pytest

from supervision.engine.errors import Refused
from supervision.engine.harness import Allowlist
from supervision.workspace.git.pull_requests import publish
from tests.support import stand_in_gh
from tests.support.repos import git
from tests.support.worktrees import work

EVERYTHING = Allowlist(("origin",), ("zqk/*", "main"))
GREEN = {"name": "tests", "status": "COMPLETED", "conclusion": "SUCCESS"}


class Host:
    """A bare remote, and a PATH that holds only git and a stand-in gh."""

    def __init__(self, folder):
        self.remote, self.programs, self.file = folder / "remote.git", folder / "bin", folder / "gh.json"
        git(folder, "init", "--bare", str(self.remote))
        self.programs.mkdir()
        (self.programs / "git").symlink_to(shutil.which("git"))
        self.add_program("gh", f'exec "{sys.executable}" -S "{stand_in_gh.__file__}" "$@"')
        self.file.write_text(json.dumps({"requests": [], "checks": [GREEN], "calls": []}))

    def add_program(self, name, script):
        (self.programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.programs / name).chmod(0o755)

    def read(self):
        return json.loads(self.file.read_text())

    def set(self, **values):
        self.file.write_text(json.dumps({**self.read(), **values}))

    def calls(self, verb):
        return [call for call in self.read()["calls"] if call[1] == verb]

    def refs(self):
        return git(self.remote, "for-each-ref", "--format=%(refname)").split()


@pytest.fixture
def host(repo, run, tmp_path, monkeypatch):
    host = Host(tmp_path)
    git(repo, "remote", "add", "origin", str(host.remote))
    monkeypatch.setenv("PATH", str(host.programs))
    monkeypatch.setenv("STAND_IN_GH", str(host.file))
    work(run, {"cart.py": "fixed\n"})
    return host


def published(run, allowlist=EVERYTHING):
    return publish(run.repository, run.branch.name, "main", allowlist, title="--fix $(x)", body="Why\n")


def test_green_checks_merge_the_commit_that_was_pushed_and_only_once(run, host):
    assert [published(run).state, published(run).state] == ["merged", "merged"]
    tip = git(host.remote, "rev-parse", "zqk/fix")
    assert host.calls("merge") == [["pr", "merge", stand_in_gh.URL, "--squash", f"--match-head-commit={tip}"]]
    assert ["--title=--fix $(x)" in call for call in host.calls("create")] == [True]
    assert host.read()["body"] == "Why\n"


@pytest.mark.parametrize("allowed", [((), ()), (("fork",), ("*",)), (("*",), ("main",))])
def test_nothing_leaves_the_machine_outside_the_allowlist(run, host, allowed):
    with pytest.raises(Refused, match="gitStageAllowlist"):
        published(run, Allowlist(*allowed))
    assert host.refs() == host.read()["calls"] == []


def test_merging_needs_the_base_in_the_allowlist(run, host):
    assert published(run, Allowlist(("origin",), ("zqk/*",))).state == "open"
    assert host.calls("merge") == []


@pytest.mark.parametrize(
    ("checks", "state"),
    [
        ([], "no-checks"),
        ([{"name": "docs", "conclusion": "SKIPPED"}], "no-checks"),
        ([GREEN, {"name": "lint", "status": "IN_PROGRESS", "conclusion": ""}], "checks-pending"),
        ([GREEN, {"context": "ci", "state": "PENDING"}], "checks-pending"),
        ([GREEN, {"context": "ci", "state": "ERROR"}], "checks-failed"),
    ],
)
def test_only_green_checks_merge(run, host, checks, state):
    host.set(checks=checks)
    assert (published(run).state, host.calls("merge")) == (state, [])


def test_without_gh_only_the_branch_is_pushed_and_no_hook_runs(repo, run, host):
    (host.programs / "gh").unlink()
    git(repo, "tag", "-a", "-m", "Private", "private")
    git(repo, "config", "push.followTags", "true")
    host.add_program("pre-push", "exit 1")
    git(repo, "config", "core.hooksPath", str(host.programs))
    assert (published(run).state, host.refs()) == ("pushed", ["refs/heads/zqk/fix"])


def test_a_branch_is_not_pushed_without_its_large_files(repo, run, host):
    (repo / ".git/lfs/objects").mkdir(parents=True)
    host.add_program("git-lfs", "echo over quota >&2; exit 1")
    with pytest.raises(Refused, match="lfs"):
        published(run)
    assert host.refs() == []


def test_a_push_is_never_forced(repo, run, host):
    git(repo, "commit", "--allow-empty", "-m", "Someone else's")
    git(repo, "push", "origin", "main:zqk/fix")
    with pytest.raises(Refused, match="never forces"):
        published(run)
    assert git(host.remote, "rev-parse", "zqk/fix") == git(repo, "rev-parse", "main")


def test_an_earlier_runs_pull_request_is_not_taken_for_this_one(run, host):
    host.set(requests=[{"url": "old", "state": "MERGED", "headRefOid": "0", "isCrossRepository": False}])
    assert published(run).url == stand_in_gh.URL


def test_what_gh_says_is_shown(run, host):
    host.set(error="To get started, run gh auth login")
    with pytest.raises(Refused, match="gh auth login"):
        published(run)
