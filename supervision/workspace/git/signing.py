"""Making a commit that is signed if the user's own commits are. Nothing here ever prompts."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from supervision.engine.errors import Refused
from supervision.workspace.git.command import Git, GitFailed
from supervision.workspace.git.trees import as_message, commit_command, make_commit

SIGNING_SECONDS = 60

# By `gpg.format`: the settings that name the signing program, and the program that git uses without them.
_GNUPG_PROGRAMS = {
    "openpgp": (("gpg.openpgp.program", "gpg.program"), "gpg"),
    "x509": (("gpg.x509.program",), "gpgsm"),
}


class SigningFailed(Refused):
    def __init__(self, output: str) -> None:
        super().__init__(
            "Your commits are signed, and git could not sign this one without asking. "
            "Unlock your key, for example with `ssh-add` or by signing something, then merge again."
        )
        self.output = output


def commit_as_user(git: Git, tree: str, parents: Sequence[str], message: str) -> str:
    """Returns a commit that is on no branch yet. Raises SigningFailed."""
    if git.ask("config", "--bool", "commit.gpgSign") != "true":
        return make_commit(git, tree, parents, message)
    command = commit_command(tree, parents, signed=True)
    with _without_prompts(replace(git, timeout=SIGNING_SECONDS)) as quiet_git:
        try:
            done = quiet_git.run(*command, stdin=as_message(message), ok=None)
        except GitFailed as timed_out:  # A hardware key waits for a touch.
            raise SigningFailed(f"Signing did not finish within {SIGNING_SECONDS} seconds.") from timed_out
    if done.code:
        raise SigningFailed(done.errors)
    return done.output.strip()


@contextmanager
def _without_prompts(git: Git) -> Iterator[Git]:
    """GnuPG's agent opens a window of its own for a passphrase, unless the program tells it not to.

    Git passes no options on, so a script stands in for the program. SSH needs none: it has no terminal,
    and its environment forbids a window.
    """
    keys, program = _GNUPG_PROGRAMS.get(git.ask("config", "gpg.format") or "openpgp", ((), ""))
    for key in reversed(keys):
        program = git.ask("config", "--path", key) or program
    if Path(program).name not in ("gpg", "gpg2", "gpgsm"):
        yield git
        return
    with TemporaryDirectory(prefix="zqk-") as folder:
        script = Path(folder, "sign")
        script.write_text(f'#!/bin/sh\nexec {shlex.quote(program)} --batch --pinentry-mode error "$@"\n')
        script.chmod(0o700)
        yield git.with_settings(f"{keys[0]}={script}")
