"""The clean checkout holds one commit, and keeps only what `setup` would make again."""

import os
from pathlib import Path

import pytest

from supervision.engine.settings import ProjectSettings
from supervision.processes.masking import Masker
from supervision.workspace.gates.clean_checkout import CleanCheckout
from supervision.workspace.gates.recipes import setup_inputs
from supervision.workspace.git.repository import open_repository
from tests.support.repos import commit, git, make_repo, write_files

FILES = {"app.js": "one\n", "package.json": "{}\n", ".gitignore": "node_modules\n.env\n"}


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Its `npm` notes each call, and installs a copy of the manifest."""
    npm = f"#!/bin/sh\necho >> '{tmp_path}/installs'; mkdir node_modules; cp package.json node_modules\n"
    write_files(tmp_path, {"bin/npm": npm})
    (tmp_path / "bin/npm").chmod(0o755)
    monkeypatch.setattr("supervision.processes.environment._remembered", None)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin", prepend=":")
    return make_repo(tmp_path / "project", FILES)


def checkout_of(project, **settings):
    return CleanCheckout(
        open_repository(project), project.parent / "clean", ProjectSettings(**settings), Masker()
    )


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(path): (folder / path).read_text() for path in paths if path.parts[0] != ".git"}


def test_nothing_that_a_gate_did_is_there_for_the_next(project):
    write_files(project, {".env": "KEY=1\n"})
    checkout = checkout_of(project, copy=(".env",))
    with checkout.load("HEAD") as shell:
        write_files(shell.worktree, {"app.js": "two\n", ".env": "x", "node_modules/a": "x", "new/file": "x"})
        (shell.worktree / "package.json").unlink()
        git(shell.worktree, "tag", "mine")

    with checkout.load("HEAD") as shell:
        assert files_in(shell.worktree) == FILES | {".env": "KEY=1\n"}
        assert git(shell.worktree, "tag") == git(shell.worktree, "status", "--porcelain") == ""


def test_an_install_is_kept_until_a_manifest_changes(project, tmp_path):
    checkout = checkout_of(project, setup="npm ci")
    installed = []
    for files in ({}, {"app.js": "two\n"}, {"package.json": '{"name": "b"}\n'}):
        with checkout.load(commit(project, files)) as shell:
            installed.append((shell.worktree / "node_modules/package.json").read_text())

    assert installed == ["{}\n", "{}\n", '{"name": "b"}\n']
    assert len((tmp_path / "installs").read_text()) == 2


@pytest.mark.parametrize(
    ("settings", "files"),
    [
        ({"setup": "npm ci && npm run build"}, {}),
        ({"setup": "make generate"}, {}),
        ({"setup": "pip install ."}, {}),
        ({"setup": "npm ci", "teardown": "dropdb test"}, {}),
        ({"setup": "npm ci"}, {"package.json": '{"scripts": {"prepare": "tsc"}}'}),
        ({"setup": "uv sync --frozen"}, {"setup.py": ""}),
        ({"setup": "pip install -r requirements.txt"}, {"requirements.txt": "six\n.\n"}),
    ],
)
def test_a_setup_that_may_read_the_code_is_never_reused(project, settings, files):
    assert (
        setup_inputs(open_repository(project).git, commit(project, files), ProjectSettings(**settings))
        is None
    )


def test_a_tree_is_loaded_on_top_of_its_parent(project):
    parent = git(project, "rev-parse", "HEAD")
    tree = git(project, "rev-parse", commit(project, {"app.js": "two\n"}) + "^{tree}")

    with checkout_of(project).load(tree, parent=parent) as shell:
        assert git(shell.worktree, "rev-parse", "HEAD^", "HEAD^{tree}").split() == [parent, tree]


@pytest.mark.skipif(not hasattr(os, "O_NOATIME"), reason="Only Linux can read a file and leave no trace")
def test_on_a_disk_that_keeps_no_access_times_the_plans_count_as_read(project, monkeypatch):
    def read_without_a_trace(path):
        with open(os.open(path, os.O_RDONLY | os.O_NOATIME), "rb") as file:
            return file.read()

    checkout = checkout_of(project)
    with checkout.load(commit(project, {"openspec/a.md": "plan\n"})) as shell:
        monkeypatch.setattr(Path, "read_bytes", read_without_a_trace)
        with checkout.watching_plans() as was_read:
            (shell.worktree / "openspec/a.md").read_bytes()

            assert was_read()


def test_asking_git_for_the_status_is_no_reading_of_the_plans(project):
    checkout = checkout_of(project)
    with (
        checkout.load(commit(project, {"openspec/a.md": "plan\n"})) as shell,
        checkout.watching_plans() as was_read,
    ):
        git(shell.worktree, "status")
        assert not was_read()
        (shell.worktree / "openspec/a.md").read_text()
        assert was_read()
