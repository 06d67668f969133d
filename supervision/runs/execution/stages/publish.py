"""The git stage: push the branch, open a pull request and merge it, as far as the allowlist lets it."""

from datetime import timedelta

from django.utils import timezone

from supervision.models import Stage
from supervision.runs import states
from supervision.runs.audit import SUPERVISOR, record_action
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.stages.base import pass_stage, start_stage
from supervision.workspace.git import pull_requests

_ASK_THE_HOST_EVERY = timedelta(seconds=30)
_PATIENCE_FOR_CHECKS = {"no-checks": timedelta(minutes=5), "checks-pending": timedelta(hours=6)}


def run_publish(context: RunContext, stage: Stage) -> None:
    start_stage(context, stage)
    run = context.run
    change = run.change
    published = pull_requests.publish(
        context.worktree.repository,
        run.branch,
        run.base_branch or None,
        context.harness.allowlist,
        title=change.title or change.name,
        body=context.change_files().proposal,
    )
    waited = timezone.now() - (stage.started_at or timezone.now())
    with context.fenced() as run:
        is_news = published.url != run.pull_request
        run.pull_request = published.url or ""
        may_wait = waited < _PATIENCE_FOR_CHECKS.get(published.state, timedelta())
        if is_news or not may_wait:
            record_action(run, SUPERVISOR, AuditKind.RUN_PUBLISHED, published.summary, {"url": published.url})
        if may_wait:
            states.wait(run, published.summary, until=timezone.now() + _ASK_THE_HOST_EVERY)
        elif published.state in ("checks-failed", "checks-pending"):
            states.fail(run, published.summary)
        else:
            pass_stage(context, run, stage, run.tip)
