"""The git stage, on the stand-in for GitHub and on a real Gitea."""

import pytest
from django.utils import timezone

from supervision.models import Run
from supervision.workspace.forge.errors import ForgeUnavailable
from supervision.workspace.forge.gitea import Gitea
from tests.support import needs
from tests.support.repos import git, write_files
from tests.support.shop import FIX, GATE
from tests.support.zqk import add_change, wait_for

pytestmark = pytest.mark.slow

# The usual first wait is two seconds, which a busy machine may spend before the test looks.
AN_HOUR = {"Retry-After": 3600}


def start(loop, repo, forge=None, *, branches=("zqk/*", "main"), apply=FIX, **change):
    """Works until the run first waits or ends."""
    if forge:
        write_files(repo, {"zqk.toml": GATE + forge.table()})
    loop.actor(apply=apply)
    allowlist = {"remotes": ["origin"], "branches": list(branches)}
    add_change(repo, reviewGate={"mode": "agent-sufficient"}, gitStageAllowlist=allowlist, **change)
    loop.start(repo)
    return after(loop, 0)


def after(loop, seconds=31):
    loop.advance(seconds)
    loop.run_to_rest(skip_waits=False)
    return Run.objects.get()


def add_program(loop, monkeypatch, name, script):
    write_files(loop.folder, {f"bin/{name}": f"#!/bin/sh\n{script}\n"})
    (loop.folder / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{loop.folder}/bin:{loop.env['PATH']}")


def test_only_green_checks_merge_the_commit_that_was_pushed(loop, repo, forge):
    run = start(loop, repo, forge, proposal="# Fix it for @writer\n\nCloses #1, with $(x).\n")
    (request,) = forge.pull_requests()
    assert (run.state, run.pull_request, forge.tip("zqk/fix")) == ("waiting", request["html_url"], run.tip)
    assert "at least one green check" in run.reason
    assert (
        "$(x)" in request["body"] and "Closes #1" not in request["body"] and "@writer" not in request["title"]
    )

    forge.set_status(run.tip, "lint", "success")
    forge.set_status(run.tip, "ci", "pending")
    assert after(loop, 600).reason.endswith("is waiting for ci.")
    forge.set_status(run.tip, "ci", "error")
    assert (after(loop).state, forge.read("main", "app.txt")) == ("failed", "broken")

    forge.set_status(run.tip, "ci", "success")
    assert loop.act("retry_run").code == 0
    assert (forge.read("main", "app.txt"), len(forge.pull_requests())) == ("fixed", 1)


def test_with_gh_signed_in_and_no_table_a_cancelled_check_and_an_outage_only_delay(
    loop, repo, github, monkeypatch
):
    host = github.url.removeprefix("http://")
    add_program(
        loop, monkeypatch, "gh", f'[ "$*" = "auth token --hostname {host}" ] && echo {github.tokens["bot"]}'
    )
    github.fail(502, on="POST", times=1, after_effect=True, headers=AN_HOUR)
    run = start(loop, repo)
    assert (run.state, run.reason) == (
        "waiting",
        f"Waiting for the forge. {host} is unavailable: it answered 502.",
    )

    github.job(run.tip, "tests", "cancelled")
    github.job(run.tip, "tests", "success")
    github.fail(200, on="check-runs", body="<html>")
    assert (after(loop, 3600).state, github.read("main", "app.txt")) == ("waiting", "broken")

    github.recover()
    github.state.methods["allow_merge_commit"] = False
    assert after(loop, 61).state == "completed"
    assert (github.read("main", "app.txt"), len(github.pull_requests())) == ("fixed", 1)


@pytest.mark.parametrize("is_closing_lost", [False, pytest.param(True, marks=pytest.mark.exhaustive)])
def test_a_merge_that_the_forge_made_and_did_not_record_is_not_made_again(
    loop, repo, github, is_closing_lost
):
    run = start(loop, repo, github)
    github.set_status(run.tip, "ci", "success")
    github.fail(503, on="/merge", times=1, headers=AN_HOUR)
    assert after(loop).reason.startswith("Waiting for the forge")
    merged = github.push("main", {"app.txt": "fixed\n"})
    if is_closing_lost:
        github.fail(None, on="PATCH", times=1, after_effect=True)

    ran = loop.finish()

    assert (github.tip("main"), github.pull_request(1)["state"]) == (merged, "closed")
    assert ran.code == 0 and "didn't record its merge" in ran.err


def test_a_persons_merge_that_the_forge_did_not_record_is_not_made_again(loop, repo, github):
    run = start(loop, repo, github)
    merged = github.push("main", {"app.txt": "fixed\n"})
    github.set_status(run.tip, "ci", "success")

    ran = loop.finish()

    assert (github.tip("main"), github.pull_request(1)["state"]) == (merged, "closed")
    assert ran.code == 0 and "didn't record its merge" in ran.err


@pytest.mark.exhaustive
def test_gitea_is_not_asked_again_once_it_has_pushed_a_merge_commit(loop, repo, gitea, monkeypatch):
    run = start(loop, repo, gitea)
    gitea.set_status(run.tip, "ci", "success")
    wait_for(lambda: gitea.pull_request(1)["mergeable"])
    merged = git(repo, "commit-tree", f"{run.tip}^{{tree}}", "-p", "main", "-p", run.tip, "-m", "Merge")

    def push_and_crash(*_):
        git(repo, "push", "-q", "origin", f"{merged}:refs/heads/main")
        monkeypatch.setattr(Gitea, "_merge", real_merge)
        raise ForgeUnavailable("It has crashed.", timezone.now())

    real_merge = Gitea._merge
    monkeypatch.setattr(Gitea, "_merge", push_and_crash)

    assert loop.finish().code == 0
    assert (gitea.tip("main"), gitea.pull_request(1)["state"]) == (merged, "closed")


def test_a_remote_with_an_ssh_host_alias_gets_its_pull_request(loop, repo, github, monkeypatch):
    """ssh reads the alias for real. The push is served here, and GitHub's API is the stand-in."""
    write_files(loop.folder, {"ssh_config": "Host work\n  HostName github.com\n"})
    ssh = f'exec {needs.program("ssh")} -F {loop.folder}/ssh_config "$@"'
    add_program(loop, monkeypatch, "ssh", f'[ "$1" = -G ] && {ssh}\nexec git receive-pack {github.bare}')
    add_program(loop, monkeypatch, "gh", f'[ "$4" = github.com ] && echo {github.tokens["bot"]}')
    monkeypatch.setattr(
        "supervision.workspace.forge.github.api_addresses",
        lambda address: {"https://github.com/owner/shop": (github.api_url, github.url)}[str(address)],
    )
    git(repo, "remote", "set-url", "origin", "git@work:owner/shop.git")

    run = start(loop, repo, branches=["zqk/*"])

    (request,) = github.pull_requests()
    assert (run.state, run.pull_request, request["state"]) == ("completed", request["html_url"], "open")


def test_a_plain_remote_gets_only_the_branch_and_a_workflow_waits_for_a_person(loop, repo, tmp_path):
    git(tmp_path, "init", "--bare", "remote.git")
    git(repo, "remote", "add", "origin", str(tmp_path / "remote.git"))
    git(repo, "tag", "-a", "-m", "Private", "private")
    git(repo, "config", "push.followTags", "true")
    write_files(repo, {".git/hooks/pre-push": "#!/bin/sh\nexit 1\n"})
    (repo / ".git/hooks/pre-push").chmod(0o755)

    run = start(
        loop, repo, apply=f"mkdir -p .github/workflows; echo 'on: push' > .github/workflows/a.yml; {FIX}"
    )
    assert (run.need, git(repo, "ls-remote", "origin")) == ("ci-files", "")

    ran = loop.act("approve")
    assert ran.code == 0 and "No pull request was opened" in ran.err
    assert git(repo, "ls-remote", "origin").split()[1:] == ["refs/heads/zqk/fix"]


def test_a_push_is_never_forced_and_an_earlier_runs_pull_request_is_not_this_ones(loop, repo, github):
    theirs = github.push("zqk/fix", {"other.txt": "An earlier run's.\n"})
    github.close_pull_request(github.open_pull_request("zqk/fix"))
    run = start(loop, repo, github)
    assert (run.state, github.tip("zqk/fix")) == ("failed", theirs) and "never forces" in run.reason

    git(github.bare, "update-ref", "-d", "refs/heads/zqk/fix")
    assert loop.act("retry_run").code == 0
    assert [each["state"] for each in github.pull_requests()] == ["closed", "open"]


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("event", "state", "words"),
    [
        ("merged and deleted", "completed", "is merged into main"),
        ("pushed to", "completed", "someone has pushed to it"),
        ("closed", "failed", "closed without merging"),
        ("in conflict", "failed", "conflicts with main"),
    ],
)
def test_what_a_person_does_on_the_forge_meanwhile_stands(loop, repo, forge, event, state, words):
    run = start(loop, repo, forge)
    if event == "merged and deleted":
        forge.push("zqk/fix", {"more.txt": "By hand.\n"})
        forge.merge(1)
        git(repo, "push", "-q", "origin", ":zqk/fix")
    elif event == "pushed to":
        forge.set_status(forge.push("zqk/fix", {"more.txt": "By hand.\n"}), "ci", "success")
    elif event == "closed":
        forge.close_pull_request(1)
    else:
        forge.push("main", {"app.txt": "other\n"})
    forge.set_status(run.tip, "ci", "success")
    tips = forge.tip("main"), forge.tip("zqk/fix")

    ran = loop.finish()

    assert ran.json["outcome"] == state and words in ran.err
    assert (forge.tip("main"), forge.tip("zqk/fix"), len(forge.pull_requests())) == (*tips, 1)


@pytest.mark.exhaustive
def test_a_branch_is_not_pushed_without_its_large_files(loop, repo, github, monkeypatch):
    (repo / ".git/lfs/objects").mkdir(parents=True)
    add_program(loop, monkeypatch, "git-lfs", "echo over quota >&2; exit 1")
    run = start(loop, repo, github)
    assert (run.state, github.tip("zqk/fix")) == ("failed", None) and "over quota" in run.reason
