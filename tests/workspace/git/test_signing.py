import os
import subprocess
import tempfile

import pytest

from supervision.workspace.git.repository import open_repository
from supervision.workspace.git.signing import SigningFailed, commit_as_user
from tests.support.needs import program
from tests.support.repos import git

USER = "Test <test@example.com>"


@pytest.fixture
def keyring(monkeypatch, repo, tmp_path):
    """An empty keyring, whose way to ask for a passphrase only leaves a mark."""
    program("gpg")
    pinentry = tmp_path / "pinentry"
    pinentry.write_text(f"#!/bin/sh\ntouch {tmp_path}/prompted\n")
    pinentry.chmod(0o755)
    for name, value in {"user.name": "Test", "user.email": "test@example.com", "commit.gpgSign": "1"}.items():
        git(repo, "config", name, value)
    with tempfile.TemporaryDirectory() as home:  # The path of a socket must be short.
        monkeypatch.setenv("GNUPGHOME", home)
        with open(os.path.join(home, "gpg-agent.conf"), "w") as settings:
            settings.write(f"pinentry-program {pinentry}\ns2k-count 65536\ndefault-cache-ttl 0\n")
        yield
        subprocess.run(["gpgconf", "--kill", "gpg-agent"], check=True)


def make_key(passphrase):
    unattended = ["--batch", "--pinentry-mode", "loopback", "--passphrase", passphrase]
    subprocess.run(["gpg", *unattended, "--quick-gen-key", USER, "ed25519"], check=True, capture_output=True)


def sign(repo):
    return commit_as_user(open_repository(repo).git, "main^{tree}", ["main"], "Subject")


def test_a_commit_is_signed_with_the_users_key(repo, keyring):
    make_key("")
    assert git(repo, "log", "-1", "--format=%G? %GS", sign(repo)) == f"G {USER}"


def test_a_locked_key_fails_without_a_prompt(repo, keyring, tmp_path):
    make_key("a secret")
    with pytest.raises(SigningFailed):
        sign(repo)
    assert not (tmp_path / "prompted").exists()
