"""The git stage: push the branch, open a pull request and merge it, as far as the allowlist lets it.

Each part first asks what is there, so the stage is safe to repeat. The run loop waits out an outage.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

from django.utils import timezone

from supervision.engine.errors import Refused
from supervision.engine.forge_settings import ForgeSettings
from supervision.engine.forge_text import as_text, defuse
from supervision.models import Stage
from supervision.runs import config, states
from supervision.runs.audit import SUPERVISOR, record_action
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.execution.ci_hold import holds_ci_files
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.stages.base import pass_stage, start_stage
from supervision.runs.issues.connection import client_for
from supervision.runs.issues.public_text import PublicText
from supervision.runs.issues.target import Target, unrecorded_merge
from supervision.workspace.files.paths import listed
from supervision.workspace.forge.address import NoForge
from supervision.workspace.forge.errors import ForgeRefused
from supervision.workspace.forge.records import PullRequest
from supervision.workspace.git.remote import PushRejected, fetch_branch, push_branch

if TYPE_CHECKING:
    from supervision.workspace.forge.client import ForgeClient

_PUSHED = "pushed"
_SENT_TO_MERGE = "sent-to-merge"
_ASK_THE_FORGE_EVERY = timedelta(seconds=30)
_PATIENCE_FOR_A_FIRST_CHECK = timedelta(minutes=5)
_PATIENCE_FOR_CHECKS = timedelta(hours=6)


@dataclass(frozen=True)
class _Outcome:
    """How the stage ends, unless something changes within its patience."""

    summary: str
    passes: bool = True
    patience: timedelta = timedelta()


def run_publish(context: RunContext, stage: Stage) -> None:
    start_stage(context, stage)
    remotes = sorted(context.branch.repository.git("remote").splitlines(), key=lambda name: name != "origin")
    remote = _allowed_remote(context, remotes)
    if holds_ci_files(context, context.branch.kept(_PUSHED)):
        return None
    settings = _forge_settings(context, is_usual_remote=remote == remotes[0])
    if not context.run.base_branch:
        return _push_only(context, stage, remote, "The run did not start from a branch.")
    try:
        client = client_for(context.run.project, settings, remote)
    except NoForge as lack:
        if settings.is_set:
            raise
        return _push_only(context, stage, remote, str(lack))
    with client:
        request = _pull_request(context, stage, client, remote)
        outcome = _merge_if_allowed(context, client, request, remote)
    return _finish(context, stage, outcome)


def _allowed_remote(context: RunContext, remotes: list[str]) -> str:
    run = context.run
    if not remotes:
        raise Refused(f"{run.project.root} has no remote to push to. Add one with `git remote add`.")
    if remote := next((name for name in remotes if context.harness.allowlist.allows(name, run.branch)), None):
        return remote
    raise Refused(
        f"gitStageAllowlist does not allow pushing {run.branch} to {listed(remotes)}, so nothing was pushed. "
        "Add the remote and the branch to it in the change's harness.json, or push the branch yourself."
    )


def _forge_settings(context: RunContext, *, is_usual_remote: bool) -> ForgeSettings:
    """[forge] describes `origin` unless it names a repository, and its token is not for another remote."""
    settings = config.forge_settings_of(context.run)
    return settings if is_usual_remote or settings.repository else ForgeSettings()


def _push_only(context: RunContext, stage: Stage, remote: str, why: str) -> None:
    _push(context, remote)
    summary = f"Pushed {context.run.branch} to {remote}. No pull request was opened. {why}"
    _finish(context, stage, _Outcome(summary))


def _push(context: RunContext, remote: str) -> None:
    run = context.run
    context.lease.confirm()
    try:
        push_branch(context.branch.repository, run.tip, run.branch, remote)
    except PushRejected as rejection:  # Only an issue's run adopts what a person pushed.
        raise Refused(str(rejection)) from rejection
    context.branch.keep(_PUSHED, run.tip)


def _pull_request(context: RunContext, stage: Stage, client: "ForgeClient", remote: str) -> PullRequest:
    """An earlier run may have had the same branch, so a closed one counts only if it has this work."""
    run = context.run
    was_pushed = context.branch.kept(_PUSHED) == run.tip
    found = [
        each
        for each in client.pull_requests_of(run.branch, run.base_branch)
        if each.state == "open" or each.head == run.tip or (was_pushed and each.url == run.pull_request)
    ]
    request = min(found, key=lambda each: each.state != "open", default=None)
    # Pushing again would bring back a branch that was merged and deleted.
    is_new_work = request is None or (request.head != run.tip and not was_pushed)
    if is_new_work:
        _push(context, remote)
    request = request or _open(context, client)
    if is_new_work or request.url != run.pull_request:
        with context.fenced() as run:
            run.pull_request = request.url
            stage.started_at = timezone.now()  # The wait for checks starts now, whatever held up the push.
            stage.save(update_fields=["started_at"])
            summary = f"Pushed {run.branch} to {remote}, for {request.url}."
            record_action(run, SUPERVISOR, AuditKind.RUN_PUBLISHED, summary, {"url": request.url})
    return client.pull_request(request.number)  # Only this says whether it can be merged.


def _open(context: RunContext, client: "ForgeClient") -> PullRequest:
    run = context.run
    public = PublicText(run.project, config.masker_for(run.project, context.settings))
    title = defuse(public.clean(run.change.title or run.change.name))
    body = as_text(public.clean(context.change_files().proposal))
    return client.open_pull_request(run.branch, run.base_branch, title=title, body=body)


def _merge_if_allowed(
    context: RunContext, client: "ForgeClient", request: PullRequest, remote: str
) -> _Outcome:
    run = context.run
    url, into = request.url, run.base_branch
    if request.state == "merged":
        return _Outcome(f"{url} is merged into {into}.")
    target = Target(context.branch.repository, request, lambda: _fetch(context, into, remote))
    if context.branch.kept(_SENT_TO_MERGE) == request.head == run.tip and target.has_work_of(run):
        return _close_unrecorded_merge(context, client, request)
    if request.state == "closed":
        raise Refused(f"{url} was closed without merging. Reopen it, then retry.")
    if not context.harness.allowlist.allows(remote, into):
        return _Outcome(
            f"{url} is left for a person to merge: gitStageAllowlist.branches does not allow {into}."
        )
    if request.head != run.tip:
        if _fetch(context, run.branch, remote) != run.tip:
            return _Outcome(f"{url} is left for a person to merge: someone has pushed to it.")
        return _pending(f"{url} has yet to show the commit that was pushed.")
    if target.has_conflict:
        fix = f"Pull {into}, then run `zqk update {run.pk}`."
        return _Outcome(f"{url} is not merged: it conflicts with {into}. {fix}", passes=False)
    if held := _held_by_checks(client, request):
        return held
    if request.mergeability == "conflict":
        return _pending(f"{url} is waiting for the forge to find that it can be merged.")
    if target.has_work_of(run):  # A person's merge can go unrecorded too.
        return _close_unrecorded_merge(context, client, request)
    context.stop_if_interrupted()
    context.branch.keep(_SENT_TO_MERGE, run.tip)
    context.lease.confirm()
    try:
        merged = client.merge(request.number, head=run.tip)
    except ForgeRefused as refusal:
        return _Outcome(f"{url} is not merged. {refusal}", passes=False)
    if merged.state != "merged":
        return _pending(f"{url} is in the forge's merge queue.")
    return _Outcome(f"Merged {url} into {into}.")


def _close_unrecorded_merge(context: RunContext, client: "ForgeClient", request: PullRequest) -> _Outcome:
    if request.state == "open":
        context.lease.confirm()
        with suppress(ForgeRefused):  # The forge may have recorded it a moment ago.
            client.close_pull_request(request.number)
    return _Outcome(unrecorded_merge(context.run))


def _fetch(context: RunContext, branch: str, remote: str) -> str | None:
    return fetch_branch(context.branch.repository, branch, f"{context.branch.hidden}/fetched", remote)


def _held_by_checks(client: "ForgeClient", request: PullRequest) -> _Outcome | None:
    checks = client.checks(request.head)
    if failed := [check.name for check in checks if check.state in ("failed", "cancelled")]:
        return _Outcome(f"{request.url} is not merged: {listed(failed)} failed.", passes=False)
    if asking := [check.name for check in checks if check.state == "needs-person"]:
        return _pending(f"{request.url} is waiting for a person to attend to {listed(asking)}.")
    if pending := [check.name for check in checks if check.state == "pending"]:
        return _pending(f"{request.url} is waiting for {listed(pending)}.")
    if all(check.state != "passed" for check in checks):
        summary = f"{request.url} is not merged: that needs at least one green check."
        return _Outcome(summary, patience=_PATIENCE_FOR_A_FIRST_CHECK)
    return None


def _pending(summary: str) -> _Outcome:
    return _Outcome(summary, passes=False, patience=_PATIENCE_FOR_CHECKS)


def _finish(context: RunContext, stage: Stage, outcome: _Outcome) -> None:
    now = timezone.now()
    with context.fenced() as run:
        if now - (stage.started_at or now) < outcome.patience:
            states.wait(run, outcome.summary, until=now + _ASK_THE_FORGE_EVERY)
            return
        record_action(
            run, SUPERVISOR, AuditKind.RUN_PUBLISHED, outcome.summary, {"url": run.pull_request or None}
        )
        if outcome.passes:
            pass_stage(context, run, stage, run.tip)
        else:
            states.fail(run, outcome.summary)
