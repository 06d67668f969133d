"""Moving a target branch to a tested commit."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.workspace.files.paths import is_under
from supervision.workspace.git.checkout import checkout_of
from supervision.workspace.git.command import GitFailed, start_program
from supervision.workspace.git.objects import Entries
from supervision.workspace.git.plans import PLANS
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.trees import changed_paths


class TargetMoved(Exception):
    """The branch is no longer where the test began. Nothing was changed."""


def move_target(
    repository: Repository,
    branch: str,
    *,
    old: str,
    new: str,
    copied: Entries,
    reflog: str,
    confirm: Callable[[], None] = lambda: None,
) -> None:
    """Moves the branch, and any checkout of it, from `old` to `new`. It is safe to repeat after a crash.

    `confirm` is called once nobody else can move the branch, and may raise to stop the move.
    Raises TargetMoved, or Refused where the checkout is in the way.
    """
    with _prepared_update(repository, branch, old, new, reflog):
        confirm()
        # The files go first. The other way round, a crash would leave the checkout set to undo the work.
        if checkout := checkout_of(repository, branch):
            checkout.advance(old, new, copied)


def undo_unfinished_move(repository: Repository, branch: str, *, old: str, new: str) -> None:
    """Takes out of the checkout what a crash left there of a move that will now never be finished."""
    checkout = checkout_of(repository, branch)
    tip = repository.tip(branch)
    if checkout and tip:
        code = [path for path in changed_paths(repository.git, old, new) if not is_under(path, [PLANS])]
        with suppress(Refused):  # The user has edited those files since, so they are the user's now.
            checkout.take_back([*map(repository.git.from_top, code)], came_from=new, head=tip)


@contextmanager
def _prepared_update(repository: Repository, branch: str, old: str, new: str, reflog: str) -> Iterator[None]:
    """Holds git's own lock on the branch during the block, and moves the branch if the block succeeds.

    Git drops the lock when its input closes, so a worker that is killed leaves none behind.
    """
    git = repository.git
    command = git.command("update-ref", "-m", reflog, "--stdin")
    with start_program(command, git.folder, git.variables) as process:
        assert process.stdin and process.stdout and process.stderr

        def order(lines: str, answer: bytes) -> None:
            assert process.stdin and process.stdout and process.stderr
            with suppress(BrokenPipeError):
                os.write(process.stdin.fileno(), os.fsencode(lines))
            if answer in iter(process.stdout.readline, b""):
                return
            if repository.tip(branch) != old:
                raise TargetMoved
            cause = one_line(process.stderr.read().decode(errors="replace"), 600)
            raise GitFailed(f"Git can't move {branch}: {cause}")

        order(f"start\nupdate refs/heads/{branch} {new} {old}\nprepare\n", b"prepare: ok\n")
        yield
        order("commit\n", b"commit: ok\n")
