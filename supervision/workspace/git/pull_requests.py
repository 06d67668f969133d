"""The git stage: push, pull request and merge, each only where gitStageAllowlist allows it."""

import json
import shutil
from dataclasses import dataclass
from typing import Any, Literal

from supervision.engine.errors import Refused
from supervision.engine.harness import Allowlist
from supervision.engine.text import one_line, printable, shorten
from supervision.workspace.files.paths import listed
from supervision.workspace.git.command import GitFailed, run_program
from supervision.workspace.git.repository import Repository

State = Literal["pushed", "open", "checks-pending", "no-checks", "checks-failed", "merged"]

_MAX_BODY_LENGTH = 60_000  # GitHub takes 65,536
_METHODS = {
    "mergeCommitAllowed": "--merge",
    "squashMergeAllowed": "--squash",
    "rebaseMergeAllowed": "--rebase",
}
_GREEN = ("SUCCESS", "NEUTRAL", "SKIPPED")
_UNFINISHED = ("", "PENDING", "EXPECTED")


@dataclass(frozen=True)
class Published:
    """How far it got. After "checks-pending", and "no-checks" on a new pull request, ask again later."""

    state: State
    summary: str
    url: str | None = None


def publish(
    repository: Repository, branch: str, into: str | None, allowlist: Allowlist, *, title: str, body: str = ""
) -> Published:
    """Go as far as is allowed and possible now. It never waits and never forces, and is safe to repeat.

    Pushing and the pull request need the run's branch in the allowlist; merging needs `into` there too.
    """
    remote = _allowed_remote(repository, branch, allowlist)
    commit = repository.resolve(f"refs/heads/{branch}")
    pushed = f"Pushed {branch} to {remote}."
    if not into or not shutil.which("gh"):
        _push(repository, remote, branch, commit)
        lack = "`gh` is not on the PATH" if into else "the run did not start from a branch"
        return Published("pushed", f"{pushed} No pull request was opened: {lack}.")
    host = _Host(repository, repository.git("remote", "get-url", "--push", "--", remote))
    if repository.find(f"refs/remotes/{remote}/{branch}") != commit:  # else a merged branch would come back
        _push(repository, remote, branch, commit)
    url = host.pull_request(branch, into, commit) or host.open(branch, into, title, body)
    request = host.json("pr", "view", url, "--json", "state,statusCheckRollup")
    if request["state"] == "MERGED":
        return Published("merged", f"{url} is merged into {into}.", url)
    if not allowlist.allows(remote, into):
        reason = f"gitStageAllowlist.branches does not allow {into}"
        return Published("open", f"{pushed} {url} is left for a person to merge: {reason}.", url)
    return _held_by_checks(request["statusCheckRollup"] or [], url) or host.merge(url, into, commit)


def _allowed_remote(repository: Repository, branch: str, allowlist: Allowlist) -> str:
    remotes = sorted(repository.git("remote").splitlines(), key=lambda name: name != "origin")
    if not remotes:
        raise Refused(f"{repository.root} has no remote to push to. Add one with `git remote add`.")
    if remote := next((name for name in remotes if allowlist.allows(name, branch)), None):
        return remote
    raise Refused(
        f"gitStageAllowlist does not allow pushing {branch} to {listed(remotes)}, so nothing was pushed. "
        "Add the remote and the branch to it in the change's harness.json, or push the branch yourself."
    )


def _push(repository: Repository, remote: str, branch: str, commit: str) -> None:
    git = repository.git
    if (repository.git_dir / "lfs" / "objects").is_dir():
        git("lfs", "push", remote, commit)  # the pre-push hook's job, and hooks don't run
    only_this = ("--no-follow-tags", "--no-signed", "--recurse-submodules=no")
    done = git.run("push", "--quiet", *only_this, "--", remote, f"{commit}:refs/heads/{branch}", ok=None)
    if "[rejected]" in done.errors:
        raise Refused(
            f"{remote} has other commits on {branch}, and ZQK never forces a push. "
            "Merge them into the branch, or delete it there, then retry."
        )
    if done.code:
        cause = one_line(done.errors, 500)
        raise GitFailed(f"Can't push {branch} to {remote}: {cause} Check that `git push` needs no prompt.")


def _held_by_checks(checks: list[dict[str, Any]], url: str) -> Published | None:
    """A check run has a name and a conclusion; a commit status has a context and a state."""
    results = [
        (check.get("name") or check.get("context") or "", check.get("conclusion") or check.get("state") or "")
        for check in checks
    ]
    if failed := [name for name, result in results if result not in (*_GREEN, *_UNFINISHED)]:
        return Published("checks-failed", f"{url} is not merged: {listed(failed)} failed.", url)
    if pending := [name for name, result in results if result in _UNFINISHED]:
        return Published("checks-pending", f"{url} is waiting for {listed(pending)}.", url)
    if all(result != "SUCCESS" for _, result in results):
        return Published("no-checks", f"{url} is not merged: that needs at least one green check.", url)
    return None


@dataclass(frozen=True)
class _Host:
    """gh, held to the allowed remote: left alone it would prefer one named upstream."""

    repository: Repository
    address: str

    def pull_request(self, branch: str, into: str, commit: str) -> str | None:
        """The open one, or the one that merged this commit. An earlier run may have had the same branch."""
        query = (f"--head={branch}", f"--base={into}", "--state=all")
        for found in self.json("pr", "list", *query, "--json", "url,state,headRefOid,isCrossRepository"):
            same_work = found["headRefOid"] == commit
            if found["state"] == "CLOSED" and same_work:
                raise Refused(f"{found['url']} was closed without merging. Reopen it, then retry.")
            if not found["isCrossRepository"] and (found["state"] == "OPEN" or same_work):
                return str(found["url"])
        return None

    def open(self, branch: str, into: str, title: str, body: str) -> str:
        options = (f"--head={branch}", f"--base={into}", f"--title={one_line(title) or branch}")
        text = shorten(printable(body), _MAX_BODY_LENGTH)
        return self._run("pr", "create", *options, "--body-file=-", stdin=text).rpartition("\n")[2]

    def merge(self, url: str, into: str, commit: str) -> Published:
        allowed = self.json("repo", "view", url.partition("/pull/")[0], "--json", ",".join(_METHODS))
        method = next((flag for field, flag in _METHODS.items() if allowed.get(field)), "--merge")
        self._run("pr", "merge", url, method, f"--match-head-commit={commit}")
        if self.json("pr", "view", url, "--json", "state")["state"] != "MERGED":
            return Published("checks-pending", f"{url} is in the merge queue.", url)
        return Published("merged", f"Merged {url} into {into}.", url)

    def json(self, *args: str) -> Any:
        try:
            return json.loads(self._run(*args))
        except ValueError as error:
            raise GitFailed(f"`gh {args[0]} {args[1]}` did not answer in JSON. Upgrade gh.") from error

    def _run(self, *args: str, stdin: str = "") -> str:
        plain = {"GH_PROMPT_DISABLED": "1", "GH_FORCE_TTY": "", "NO_COLOR": "1", "CLICOLOR_FORCE": "0"}
        done = run_program(["gh", *args], self.repository.root, {**plain, "GH_REPO": self.address}, stdin)
        if done.code:
            cause = one_line(done.errors, 500) or f"exit status {done.code}"
            raise GitFailed(f"`gh {args[0]} {args[1]}` failed: {cause} Check `gh auth status`, then retry.")
        return done.output.strip()
