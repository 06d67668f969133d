"""Moving a target branch to a tested commit, and seeing that someone else has merged a run's work."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.workspace.files.paths import is_under
from supervision.workspace.git.checkout import checkout_of
from supervision.workspace.git.command import Git, GitFailed, start_program
from supervision.workspace.git.plans import PLANS, result_on
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.trees import Entries, changed_paths, tree_of

_MOST_COMMITS_TRIED = 50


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


def is_merged(repository: Repository, ref: str, into: str, *, base: str | None = None) -> bool:
    """Says whether a branch's or commit's work is in `into`, by a merge, a squash or a rebase.

    The work is counted from `base`, and else from where the two parted. Plans need not have landed.
    """
    work = repository.tip(ref) or repository.find(ref)
    target = repository.tip(into)
    start = repository.find(base or "")
    if not work or not target or work == start:
        return False
    if repository.is_ancestor(work, target):
        return True
    git = repository.git
    fork = git.ask("merge-base", target, work)
    if not fork:
        return False
    return any(_has_landed(git, target, fork, each, work) for each in {start or fork, fork})


def _has_landed(git: Git, target: str, fork: str, base: str, work: str) -> bool:
    paths = changed_paths(git, base, work)
    code = {path for path in paths if not is_under(path, [PLANS])}
    for commit in _commits_that_complete(git, f"{fork}..{target}", code or paths):
        result = result_on(git, commit, base=base, work=work, start_tree="", keep_plans=not code)
        if not result.conflicts and result.tree == tree_of(git, commit):
            return True
    return False


def _commits_that_complete(git: Git, span: str, paths: set[str]) -> list[str]:
    """Lists where a squash or a rebase may have ended: at a change to the paths, once all had changed."""
    commits = git("rev-list", "--first-parent", "--reverse", "--parents", span).splitlines()
    pairs = [line.split()[:2] for line in commits]
    ids = {pair[0] for pair in pairs}
    waiting = set(paths)
    commit = ""
    found: dict[str, None] = {}
    listing = ("diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-renames")
    for word in git.at_top(*listing, stdin="".join(" ".join(pair) + "\n" for pair in pairs)).split("\0"):
        if word in ids:
            commit = word
        elif (path := git.from_project(word)) in paths:
            waiting.discard(path)
            if not waiting:
                found[commit] = None
    ordered = list(found)
    return ordered[:_MOST_COMMITS_TRIED] + ordered[_MOST_COMMITS_TRIED:][-1:]
