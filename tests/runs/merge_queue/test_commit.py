"""A landed commit is made as the user's own are."""

import subprocess

import pytest

from tests.support.merging import complete, entry_of, subjects
from tests.support.needs import program
from tests.support.repos import commit, git, write_files


def add_hook(repo, name, script, folder=".git/hooks"):
    write_files(repo, {f"{folder}/{name}": f"#!/bin/sh\n{script}\n"})
    (repo / folder / name).chmod(0o755)


@pytest.mark.slow
def test_a_failing_hook_takes_the_entry_out_with_its_output_until_it_is_satisfied(loop, repo):
    run = complete(loop, repo, "one")
    add_hook(repo, "commit-msg", 'grep -q ^feat: "$1" || { echo Start with a type.; exit 1; }')

    ran = loop("merge", 1)

    assert (ran.code, subjects(repo)) == (1, [])
    assert (entry_of(run).problem, entry_of(run).output) == ("hook", "Start with a type.")
    assert loop("merge", 1, "--title", "feat: one").code == 0


@pytest.mark.slow
def test_a_run_cannot_switch_a_tracked_hook_off(loop, repo):
    add_hook(repo, "pre-commit", "echo No.; exit 1", "hooks")
    commit(repo, {}, "Hooks")
    git(repo, "config", "core.hooksPath", "hooks")
    run = complete(loop, repo, "one", "echo exit 0 > hooks/pre-commit")

    assert (loop("merge", 1).code, entry_of(run).output, subjects(repo)) == (1, "No.", ["Hooks"])


@pytest.mark.parametrize("passphrase", ["", "a secret"])
@pytest.mark.slow
def test_the_commit_is_signed_if_the_users_are_or_does_not_land(loop, repo, tmp_path, passphrase):
    run = complete(loop, repo, "one")
    key = tmp_path / "key"
    subprocess.run([program("ssh-keygen"), "-q", "-t", "ed25519", "-N", passphrase, "-f", key], check=True)
    settings = {"user.name": "Test", "user.email": "test@example.com", "user.signingKey": str(key)}
    for name, value in (settings | {"gpg.format": "ssh", "commit.gpgSign": "true"}).items():
        git(repo, "config", name, value)

    ran = loop("merge", 1)

    if passphrase:
        assert (ran.code, entry_of(run).problem, subjects(repo)) == (1, "signing", [])
        assert "passphrase" in entry_of(run).output
    else:
        assert ran.code == 0 and "BEGIN SSH SIGNATURE" in git(repo, "cat-file", "commit", "main")
