"""Reading and writing a remote's branches, as the user's own git would. No push is ever forced."""

import re
from dataclasses import replace

from supervision.engine.text import one_line
from supervision.workspace.git.command import Finished, GitFailed
from supervision.workspace.git.repository import Repository

_TIMEOUT_SECONDS = 600
_UNREACHABLE = re.compile(
    r"(?i)could(?: not|n't) (?:resolve|connect)|failed to connect|connection (?:refused|reset|closed)"
    r"|timed out|unreachable|no route to host|empty reply|early eof|unexpected disconnect|too slow"
    r"|(?:recv|send) failure|(?:returned error:|http) (?:408|429|5\d\d)"
)
_PASSWORD = re.compile(r"(?<=://)[^/@\s]*@")


class RemoteUnreachable(GitFailed):
    """It is down or slow, so the same command may work later."""


class PushRejected(GitFailed):
    """The remote's branch has commits that the pushed one lacks."""


def remote_tips(repository: Repository, remote: str = "origin") -> dict[str, str]:
    """Returns the commit of each of the remote's branches, by the branch's name."""
    done = _run(repository, remote, "ls-remote", "--heads", "--", remote)
    _require_success(done, f"list the branches of {remote}")
    rows = (line.partition("\trefs/heads/") for line in done.output.split("\n") if line)
    return {name: commit for commit, _, name in rows}


def fetch_branch(repository: Repository, branch: str, into: str, remote: str = "origin") -> str | None:
    """Puts the branch's commit in the ref `into`, and moves no other. Returns None for no such branch."""
    only_this = ("--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
    refspec = f"+refs/heads/{branch}:{into}"
    done = _run(repository, remote, "fetch", "--quiet", *only_this, "--", remote, refspec)
    if "couldn't find remote ref" in done.errors:
        return None
    _require_success(done, f"fetch {branch} from {remote}")
    return repository.resolve(into)


def push_branch(repository: Repository, commit: str, branch: str, remote: str = "origin") -> None:
    if (repository.git_dir / "lfs" / "objects").is_dir():  # This is a hook's job, and hooks don't run.
        _require_success(
            _run(repository, remote, "lfs", "push", remote, commit), f"push large files to {remote}"
        )
    only_this = ("--no-follow-tags", "--no-signed", "--recurse-submodules=no")
    done = _run(
        repository, remote, "push", "--quiet", *only_this, "--", remote, f"{commit}:refs/heads/{branch}"
    )
    if re.search(r"\[rejected\]|cannot lock ref|failed to update ref", done.errors) and done.code:
        raise PushRejected(
            f"{remote} has other commits on {branch}, and ZQK never forces a push. "
            "Merge them into the branch, or delete it there, then retry."
        )
    _require_success(done, f"push {branch} to {remote}")


def _run(repository: Repository, remote: str, *args: str) -> Finished:
    git = replace(repository.git, timeout=_TIMEOUT_SECONDS)
    try:
        return git.with_settings("http.lowSpeedLimit=1", "http.lowSpeedTime=120").run(*args, ok=None)
    except GitFailed as timed_out:
        raise RemoteUnreachable(f"{remote} took too long to answer git.") from timed_out


def _require_success(done: Finished, what: str) -> None:
    if done.code == 0:
        return
    problem = f"Can't {what}: {one_line(_PASSWORD.sub('', done.errors), 500).rstrip('.')}."
    if _UNREACHABLE.search(done.errors):
        raise RemoteUnreachable(problem)
    raise GitFailed(f"{problem} Check that git can do that with no prompt, then retry.")
