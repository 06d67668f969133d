"""Starting a run."""

from dataclasses import dataclass
from pathlib import Path

from django.db import IntegrityError, transaction
from django.db.models import Q

from supervision.agents.registry import Registry
from supervision.engine import budgets
from supervision.engine.errors import Refused
from supervision.engine.harness import EDITOR_CHAT, Harness
from supervision.engine.settings import ProjectSettings
from supervision.engine.spelling import correction
from supervision.engine.stages import StageName
from supervision.engine.tasklist import open_tasks
from supervision.engine.text import counted, one_line
from supervision.models import Change, Project, Run
from supervision.models.runs import LIVE_STATES
from supervision.runs import states
from supervision.runs.audit import record_action
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.config import registry_for
from supervision.runs.dependencies import wait_for_dependency
from supervision.runs.events import add_warning
from supervision.runs.locking import locked
from supervision.runs.stages import stage_of
from supervision.workspace.changes.harness_files import harness_warnings, load_harness
from supervision.workspace.changes.read import ChangeFiles, find_change
from supervision.workspace.config.project_settings import SETTINGS_FILE, load_settings
from supervision.workspace.files.paths import is_under, listed
from supervision.workspace.git.repository import Repository, open_repository


class AlreadyLive(Refused):
    def __init__(self, run: Run) -> None:
        super().__init__(
            f"{run.change.name} already has a live run: run {run.pk} ({run.status}). "
            f"Follow it with `zqk logs {run.pk} --follow`, or stop it with `zqk cancel {run.pk}`."
        )
        self.run = run


@dataclass(frozen=True)
class RunPlan:
    repository: Repository
    change: ChangeFiles
    harness: Harness
    settings: ProjectSettings
    stages: tuple[StageName, ...]
    base_commit: str
    base_branch: str
    warnings: list[str]


def plan_run(root: Path, change: str, registry: Registry, base: str = "HEAD") -> RunPlan:
    """What a run would do, and what to know before starting it. It changes nothing."""
    repository = open_repository(root)
    files = find_change(repository.root, change)
    harness = load_harness(repository.root, files.name, registry.profiles)
    settings = load_settings(repository.root)
    stages = harness.stages_from(files.first_stage)
    _refuse_the_editors_chat(harness, stages)
    _refuse_unknown_delegates(files, harness, registry)
    warnings = [
        *harness_warnings(repository.root, files.name, registry.profiles),
        *budgets.start_warnings(harness, registry.profiles, stages, settings.budget.daily_usd),
        *_work_left_out(repository),
    ]
    if not settings.gates:
        warnings.append("There is no gate, so nothing will check the work. `zqk init` writes a zqk.toml.")
    base_commit = repository.resolve(base)
    base_branch = repository.branch_of(base) or ""
    return RunPlan(repository, files, harness, settings, stages, base_commit, base_branch, warnings)


def start_run(
    *,
    project: Project,
    change: str,
    actor: str,
    base: str = "HEAD",
    after: Run | None = None,
    priority: int = Run.Priority.MEDIUM,
    idempotency_key: str | None = None,
) -> Run:
    """Queues a run. The same `idempotency_key` again gives the same run."""
    if earlier := _started_with(idempotency_key):
        return earlier
    plan = plan_run(project.root, change, registry_for(project), base)
    if after and after.project_id != project.pk:
        raise Refused(f"Run {after.pk} is another project's, so this run can't start from its branch.")
    try:
        return _create(project, plan, actor, after, priority, idempotency_key)
    except IntegrityError:
        if earlier := _started_with(idempotency_key):
            return earlier
        of_change = project.runs.filter(change__name=plan.change.name)
        raise AlreadyLive(of_change.filter(state__in=LIVE_STATES).first() or of_change.latest("pk")) from None


def _started_with(key: str | None) -> Run | None:
    return Run.objects.filter(idempotency_key=key).first() if key else None


def _create(
    project: Project, plan: RunPlan, actor: str, after: Run | None, priority: int, key: str | None
) -> Run:
    name = plan.change.name
    holders = project.runs.filter(Q(disposition="") | Q(needs_tidying=True), change__name=name)
    branch = plan.repository.unique_branch(name, taken=list(holders.values_list("branch", flat=True)))
    with transaction.atomic():
        change, _ = Change.objects.update_or_create(
            project=project, name=name, defaults={"title": one_line(plan.change.title)}
        )
        created = Run.objects.create(
            project=project,
            change=change,
            idempotency_key=key or None,
            started_by=actor,
            priority=priority,
            after=after,
            harness=plan.harness.raw,
            settings=plan.settings.to_json(),
            base_commit=plan.base_commit,
            base_branch=after.base_branch if after else plan.base_branch,
            branch=branch,
            stage=plan.stages[0],
        )
        with locked(created.pk) as run:
            _open(run, plan, actor)
    return run


def _open(run: Run, plan: RunPlan, actor: str) -> None:
    for name in plan.stages:
        stage_of(run, name)
    origin = f"after run {run.after_id}" if run.after else f"from {run.base_commit[:10]}"
    reason = f"{actor} started {run.change.name} as run {run.pk}, on {run.branch} {origin}."
    record_action(
        run, actor, AuditKind.RUN_STARTED, reason, {"harness": run.harness, "base": run.base_commit}
    )
    for warning in plan.warnings:
        add_warning(run, warning)
    if run.after:
        wait_for_dependency(run, run.after)
    else:
        states.queue(run)


def _refuse_the_editors_chat(harness: Harness, stages: tuple[StageName, ...]) -> None:
    for stage in stages:
        if stage in harness.agents and harness.agents[stage].agent == EDITOR_CHAT:
            raise Refused(
                f"stepAgents.{stage} is {EDITOR_CHAT}, the editor's chat, which ZQK can't start. "
                "Name an agent program there."
            )


def _refuse_unknown_delegates(files: ChangeFiles, harness: Harness, registry: Registry) -> None:
    """Now, rather than once the other tasks have been paid for."""
    for task in open_tasks(files.tasks):
        entry = harness.delegate_for(task)
        if entry and entry.agent not in registry:
            raise Refused(
                f'Line {task.line} of tasks.md is delegated to "{one_line(entry.agent)}", which is no agent. '
                f"{correction(entry.agent, registry.profiles)} A person's task is marked **Human-only**."
            )


def _work_left_out(repository: Repository) -> list[str]:
    paths = [
        path for path in repository.uncommitted_paths() if not is_under(path, ["openspec", SETTINGS_FILE])
    ]
    if not paths:
        return []
    return [f"Left out of this run: {counted(len(paths), 'uncommitted file')} ({listed(paths)})."]
