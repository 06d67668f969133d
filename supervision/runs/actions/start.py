"""Starting runs. Each change is planned first, which changes nothing, and then all are created at once."""

from collections.abc import Iterable, Mapping, Sequence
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
from supervision.models import Change, ForgeWatch, Issue, Project, Run
from supervision.models.runs import LIVE_STATES
from supervision.runs import states
from supervision.runs.audit import record_action
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.config import registry_for
from supervision.runs.dependencies import wait_for_dependency
from supervision.runs.events import add_warning
from supervision.runs.locking import locked
from supervision.runs.merge_queue.closing import notice_merges, refuse_if_landed
from supervision.runs.stages import stage_of
from supervision.workspace.changes.harness_files import harness_warnings, load_harness
from supervision.workspace.changes.openspec_config import guidance_warnings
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

    @property
    def agent_stages(self) -> list[StageName]:
        return [stage for stage in self.stages if stage in self.harness.agents]


def plan_run(root: Path, change: str, registry: Registry, base: str = "HEAD") -> RunPlan:
    """Checks a change, and returns what its run would do and what to know before starting it."""
    return plan_runs(root, [change], registry, base)[0]


def plan_runs(root: Path, changes: Iterable[str], registry: Registry, base: str = "HEAD") -> list[RunPlan]:
    """Plans the changes in the order given. One that is named twice gets one plan."""
    repository = open_repository(root)
    found = {files.name: files for files in (find_change(repository.root, change) for change in changes)}
    if not found:
        raise Refused("No change is chosen. Tick the ones to start.")
    settings = load_settings(repository.root)
    base_commit = repository.resolve(base)
    base_branch = repository.branch_of(base) or ""
    for_all = [*guidance_warnings(repository.root), *_uncommitted_work_warnings(repository)]
    if not settings.gates:
        for_all.append("There is no gate, so nothing will check the work. `zqk init` writes a zqk.toml.")
    plans = []
    for files in found.values():
        harness = load_harness(repository.root, files.name, registry.profiles)
        stages = harness.stages_from(files.first_stage)
        _refuse_the_editors_chat(harness, stages)
        _refuse_unknown_delegates(files, harness, registry)
        warnings = [
            *harness_warnings(repository.root, files.name, registry.profiles),
            *budgets.start_warnings(harness, registry.profiles, stages, settings.budget.daily_usd),
            *for_all,
        ]
        plans.append(
            RunPlan(repository, files, harness, settings, stages, base_commit, base_branch, warnings)
        )
    return plans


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
    """Plans and queues one run. The same `idempotency_key` again gives the same run."""
    if idempotency_key and (earlier := Run.objects.filter(idempotency_key=idempotency_key).first()):
        return earlier
    plan = plan_run(project.root, change, registry_for(project), base)
    keys = {plan.change.name: idempotency_key} if idempotency_key else {}
    [run] = start_runs(
        project=project, plans=[plan], actor=actor, after=after, priority=priority, idempotency_keys=keys
    )
    return run


def start_runs(
    *,
    project: Project,
    plans: Sequence[RunPlan],
    actor: str,
    after: Run | None = None,
    in_order: bool = False,
    priority: int = Run.Priority.MEDIUM,
    idempotency_keys: Mapping[str, str] | None = None,
) -> list[Run]:
    """Queues a run for each plan, or for none. With `in_order`, each starts from the one before.

    `idempotency_keys` has a key for each change's name. The same keys again give the same runs.
    """
    if after and after.project_id != project.pk:
        raise Refused(f"Run {after.pk} is another project's, so this run can't start from its branch.")
    _refuse_landed_changes(project, plans)
    keys = idempotency_keys or {}
    names = [plan.change.name for plan in plans]
    issues = {issue.change: issue for issue in project.issues.filter(change__in=names)}
    if issues and (after or (in_order and len(plans) > 1)):
        raise Refused(
            f"{listed(issues)} is an issue's change, which starts from the forge's default branch "
            "and follows no other run. Start it by itself."
        )
    branches = _choose_branches(project, plans)
    runs: list[Run] = []
    try:
        with transaction.atomic():
            changes = _save_changes(project, plans)
            for plan in plans:
                name = plan.change.name
                if in_order and runs:
                    after = runs[-1]
                run = Run.objects.create(
                    project=project,
                    change=changes[name],
                    idempotency_key=keys.get(name),
                    started_by=actor,
                    priority=priority,
                    after=after,
                    harness=plan.harness.raw,
                    settings=plan.settings.to_json(),
                    base_commit=plan.base_commit,
                    base_branch=after.base_branch if after else plan.base_branch,
                    branch=branches[name],
                    stage=plan.stages[0],
                )
                if issue := issues.get(name):
                    _tie_to_issue(run, issue)
                runs.append(run)
            return [_queue_new_run(run.pk, plan, actor) for run, plan in zip(runs, plans, strict=True)]
    except IntegrityError:
        # The database refuses a key that was used, and a second live run of a change.
        earlier = Run.objects.filter(idempotency_key__in=keys.values()).order_by("pk")
        if len(earlier) == len(plans):
            return list(earlier)
        others = project.runs.filter(change__name__in=names)
        raise AlreadyLive(others.filter(state__in=LIVE_STATES).first() or others.latest("pk")) from None


def _refuse_landed_changes(project: Project, plans: Sequence[RunPlan]) -> None:
    """There may be no worker to have seen that a person merged an earlier run by hand."""
    unmerged = project.runs.filter(state=Run.State.COMPLETED, disposition="")
    if unmerged.filter(change__name__in=[plan.change.name for plan in plans]).exists():
        notice_merges(project)
    for plan in plans:
        refuse_if_landed(project, plan.change)


def _choose_branches(project: Project, plans: Sequence[RunPlan]) -> dict[str, str]:
    """Names each run's branch. A queued run has no branch in git yet, so the database is asked too."""
    holders = project.runs.filter(Q(disposition="") | Q(needs_tidying=True))
    taken = list(holders.values_list("branch", flat=True))
    names = [plan.change.name for plan in plans]
    return dict(zip(names, plans[0].repository.unique_branches(names, taken), strict=True)) if plans else {}


def _save_changes(project: Project, plans: Sequence[RunPlan]) -> dict[str, Change]:
    """Locks the changes' rows in the order of their names, so that two starts can't deadlock."""
    changes = {}
    for plan in sorted(plans, key=lambda plan: plan.change.name):
        changes[plan.change.name], _ = Change.objects.update_or_create(
            project=project, name=plan.change.name, defaults={"title": one_line(plan.change.title)}
        )
    return changes


def _tie_to_issue(run: Run, issue: Issue) -> None:
    """The run learns its base from the forge once a worker has it."""
    unsettled = issue.runs.filter(disposition="", pull__state__in=["unopened", "open"])
    if earlier := unsettled.exclude(state__in=LIVE_STATES).first():
        raise Refused(
            f"Run {earlier.pk} has the pull request of issue {issue.number}. Send that run back with "
            f"`zqk retry {earlier.pk} --note TEXT`, or drop it with `zqk discard {earlier.pk}`."
        )
    Run.objects.filter(pk=run.pk).update(issue=issue, issue_url=issue.url, base_branch="")
    if issue.state in (Issue.State.REFUSED, Issue.State.STOPPED):
        issue.label = ""  # A person has started it, so it needs no label to go on.
    issue.state = Issue.State.STARTED
    issue.reason = ""
    issue.is_settled = False
    issue.save(update_fields=["label", "state", "reason", "is_settled"])
    ForgeWatch.objects.get_or_create(project=run.project)


def _queue_new_run(run_id: int, plan: RunPlan, actor: str) -> Run:
    with locked(run_id) as run:
        for name in plan.stages:
            stage_of(run, name)
        origin = f"after run {run.after_id}" if run.after else f"from {run.base_commit[:10]}"
        if run.issue_id:
            origin = f"for {run.issue_url}"
        reason = f"{actor} started {run.change.name} as run {run.pk}, on {run.branch} {origin}."
        data = {"harness": run.harness, "base": run.base_commit}
        record_action(run, actor, AuditKind.RUN_STARTED, reason, data)
        for warning in plan.warnings:
            add_warning(run, warning)
        if run.after:
            wait_for_dependency(run, run.after)
        else:
            states.queue(run)
    return run


def _refuse_the_editors_chat(harness: Harness, stages: tuple[StageName, ...]) -> None:
    for stage in stages:
        if stage in harness.agents and harness.agents[stage].agent == EDITOR_CHAT:
            raise Refused(
                f"stepAgents.{stage} is {EDITOR_CHAT}, the editor's chat, which ZQK can't start. "
                "Name an agent program there."
            )


def _refuse_unknown_delegates(files: ChangeFiles, harness: Harness, registry: Registry) -> None:
    """Refuses an unknown delegate now, before the other tasks have been paid for."""
    for task in open_tasks(files.tasks):
        entry = harness.delegate_for(task)
        if entry and entry.agent not in registry:
            raise Refused(
                f'Line {task.line} of tasks.md is delegated to "{one_line(entry.agent)}", which is no agent. '
                f"{correction(entry.agent, registry.profiles)} A task for a person is marked **Human-only**."
            )


def _uncommitted_work_warnings(repository: Repository) -> list[str]:
    paths = [
        path for path in repository.uncommitted_paths() if not is_under(path, ["openspec", SETTINGS_FILE])
    ]
    if not paths:
        return []
    return [f"Left out of this run: {counted(len(paths), 'uncommitted file')} ({listed(paths)})."]
