"""The harness's await-change steps: a run waits until another change has landed."""

from datetime import datetime, timedelta

from django.utils import timezone

from supervision.engine.durations import format_duration
from supervision.engine.harness import AwaitStep
from supervision.engine.stages import StageName
from supervision.models import Run, Stage
from supervision.runs import states
from supervision.runs.audit import SUPERVISOR, record_action
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.execution.context import RunContext
from supervision.workspace.changes.read import archived_folder, change_folder

_LOOK_EVERY = timedelta(seconds=10)
_ORDER = list(StageName)


def wait_for_other_changes(context: RunContext, stage: Stage | None) -> bool:
    """Makes the run wait, or fails it, for a step before `stage` (None: the end). Says whether it did."""
    reached = _ORDER.index(StageName(stage.name)) if stage else len(_ORDER)
    for step in context.harness.steps:
        key = f"{step.position} {step.stage}: {step.change}"
        is_due = _ORDER.index(step.stage) + (step.position == "after") <= reached
        if is_due and context.run.awaited.get(key, "") is not None and _wait_for(context, step, key):
            return True
    return False


def _wait_for(context: RunContext, step: AwaitStep, key: str) -> bool:
    has_landed = _has_landed(context, step.change)
    now = timezone.now()
    with context.fenced() as run:
        if has_landed:
            run.awaited[key] = None
            return False
        reason = f"Waiting for the change {step.change} to be merged or archived."
        if key not in run.awaited:
            run.awaited[key] = now.isoformat()
            record_action(run, SUPERVISOR, AuditKind.RUN_WAITING, reason)
        waited = (now - datetime.fromisoformat(run.awaited[key])).total_seconds()
        left = _LOOK_EVERY
        if step.max_wait_seconds:
            left = timedelta(seconds=min(step.max_wait_seconds - waited, 86_400))
        if left > timedelta():
            states.wait(run, reason, until=now + min(left, _LOOK_EVERY))
        else:
            del run.awaited[key]
            states.fail(
                run,
                f"{step.change} did not land within maxWaitSeconds ({format_duration(waited)}).",
            )
    return True


def _has_landed(context: RunContext, change: str) -> bool:
    project = context.run.project
    if archived_folder(project.root, change) and not change_folder(project.root, change).exists():
        return True
    return project.runs.filter(change__name=change, disposition=Run.Disposition.MERGED).exists()
