"""Database rows for tests of pages, made directly: no repository and no worker."""

from itertools import count

from django.contrib.auth.models import Group, User
from django.utils import timezone

from supervision.engine.settings import ProjectSettings
from supervision.models import (
    Attempt,
    Change,
    Decision,
    Event,
    GateResult,
    MergeEntry,
    MergeQueue,
    Project,
    Run,
    Stage,
)

_numbers = count(1)


def make_user(role="operator", name=None):
    user = User.objects.create_user(name or f"{role}-{next(_numbers)}")
    user.groups.add(Group.objects.get_or_create(name=role)[0])
    return user


def make_project(name="shop", **fields):
    return Project.objects.create(name=name, **{"path": f"/srv/{name}-{next(_numbers)}"} | fields)


def make_run(name=None, *, project=None, title="", **fields):
    project = project or Project.objects.first() or make_project()
    name = name or f"change-{next(_numbers)}"
    change, _ = Change.objects.get_or_create(project=project, name=name, defaults={"title": title})
    defaults = {
        "started_by": "owner",
        "harness": {},
        "settings": ProjectSettings().to_json(),
        "base_commit": "0" * 40,
        "base_branch": "main",
        "branch": f"zqk/{name}",
        "stage": "apply",
    }
    return Run.objects.create(project=project, change=change, **defaults | fields)


def make_stage(run, name="apply", **fields):
    defaults = {"position": run.stages.count(), "state": "running"} | fields
    return Stage.objects.get_or_create(run=run, name=name, defaults=defaults)[0]


def make_attempt(run, stage="apply", **fields):
    stage = make_stage(run, stage)
    defaults = {
        "number": stage.attempts.count() + 1,
        "agent": "claude-cli",
        "outcome": "completed",
        "started_at": timezone.now(),
        "uses_agent": "prompt" in fields,
    }
    return Attempt.objects.create(run=run, stage=stage, **defaults | fields)


def make_decision(attempt, **fields):
    defaults = {
        "action": "none",
        "cause": attempt.cause or "unknown",
        "from_agent": attempt.agent,
        "reason": attempt.run.reason or "It stopped.",
        "explanation": {},
    }
    return Decision.objects.create(run=attempt.run, stage=attempt.stage, attempt=attempt, **defaults | fields)


def make_gate_result(attempt, **fields):
    defaults = {"name": "tests", "kind": "full", "command": "pytest -q", "seconds": 1, "passed": False}
    return GateResult.objects.create(attempt=attempt, **defaults | fields)


def add_output(run, *texts, kind="text", **fields):
    """An event for each text, numbered on from the run's last."""
    first, fields = run.last_seq + 1, {"is_output": True} | fields
    Event.objects.bulk_create(
        Event(run=run, seq=seq, kind=kind, text=text, **fields) for seq, text in enumerate(texts, first)
    )
    run.last_seq, run.last_line = run.last_seq + len(texts), texts[-1].rpartition("\n")[2]
    run.save(update_fields=["last_seq", "last_line"])


def make_entry(run=None, *, state="queued", **fields):
    """The run's latest entry in the merge queue of its base branch."""
    run = run or make_run(state="completed", tree="t", tip="a" * 40)
    queue, _ = MergeQueue.objects.get_or_create(project=run.project, target=run.base_branch)
    run.merge_state = state
    run.save(update_fields=["merge_state"])
    defaults = {"queued_by": "owner", "base": run.base_commit, "tip": run.tip}
    return MergeEntry.objects.create(queue=queue, run=run, state=state, **defaults | fields)
