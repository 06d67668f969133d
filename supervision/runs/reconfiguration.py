"""Bringing a run's harness and settings up to date with the user's checkout.

They are never read from the worktree, where an agent could raise its own ceilings. Where zqk.toml or
the change's folder has gone, as when the user checks out another branch, the run keeps what it had.
"""

import os
from collections.abc import Iterable
from dataclasses import replace

from django.db.models import OuterRef, Subquery

from supervision.engine.errors import Refused
from supervision.engine.harness import Harness
from supervision.engine.settings import Budget, ProjectSettings
from supervision.engine.stages import StageName
from supervision.models import Attempt, Project, Run, Stage
from supervision.runs import stages
from supervision.runs.audit import SUPERVISOR, record_action
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.config import harness_of, registry_for, settings_of
from supervision.workspace.changes.harness_files import load_harness
from supervision.workspace.changes.read import change_folder
from supervision.workspace.config.project_settings import SETTINGS_FILE, load_settings, parse_settings
from supervision.workspace.files.text import read_text

_CEILING_KEYS = ("budget", "timeout")

Configuration = tuple[Harness, ProjectSettings]


def has_begun(run: Run) -> bool:
    has_attempt = run.attempts.exclude(outcome=Attempt.Outcome.PENDING).exists()
    return has_attempt or run.stages.filter(started_at__isnull=False).exists()


def saved_configuration(run: Run) -> Configuration:
    """Returns what the checkout says now. Raises Refused where a file is there and can't be read."""
    root = run.project.root
    harness = harness_of(run)
    settings = settings_of(run)
    try:
        if change_folder(root, run.change.name).is_dir():
            harness = load_harness(root, run.change.name, registry_for(run.project).profiles)
        if os.path.lexists(root / SETTINGS_FILE):
            settings = load_settings(root)
    except Refused as refusal:
        raise Refused(
            f"Stopped, because its settings and ceilings can't be read. Fix this, then retry: {refusal}"
        ) from refusal
    return harness, settings


def saved_ceilings(run: Run) -> Configuration:
    """Returns the run's own configuration, with the checkout's ceilings in the place of its own."""
    harness, settings = saved_configuration(run)
    raw = {key: value for key, value in run.harness.items() if key not in _CEILING_KEYS}
    raw |= {key: harness.raw[key] for key in _CEILING_KEYS if key in harness.raw}
    return Harness.from_merged(raw), replace(settings_of(run), budget=settings.budget)


def differs(run: Run, saved: Configuration) -> bool:
    harness, settings = saved
    return harness.raw != run.harness or settings != settings_of(run)


def take_ceilings(run: Run, saved: Configuration) -> None:
    """Stores what `saved_ceilings` returned. The caller holds the run."""
    if differs(run, saved):
        _store(run, saved, "The ceilings were edited, and the run now uses the new ones.")


def take_configuration(run: Run, saved: Configuration) -> None:
    """Sets up a run that has not begun as if it had been queued now. The caller holds the run."""
    earlier = harness_of(run)
    _store(
        run,
        saved,
        "The harness or zqk.toml was edited while the run was queued, and it uses the new settings.",
    )
    harness = harness_of(run)
    if harness.raw == earlier.raw:
        return
    first = run.stages.first()
    for name in harness.stages_from(StageName(first.name)) if first else ():
        stage = stages.stage_of(run, name)
        if name in earlier.skipped_stages:
            run.stages.filter(pk=stage.pk).update(state=Stage.State.PENDING)
    stages.follow_harness(run)
    if waiting := run.attempts.filter(outcome=Attempt.Outcome.PENDING).select_related("stage").first():
        _reassign(run, waiting)


def daily_budgets(projects: Iterable[Project]) -> dict[int, Budget]:
    """Returns each project's daily ceilings. Where this host can't read them, they are its last run's."""
    in_checkout = {project.pk: _saved_budget(project) for project in projects}
    budgets = {pk: budget or Budget() for pk, budget in in_checkout.items()}
    latest = Run.objects.filter(project=OuterRef("pk")).order_by("-pk").values("settings")[:1]
    if unread := [pk for pk, budget in in_checkout.items() if budget is None]:
        for pk, stored in Project.objects.filter(pk__in=unread).values_list("pk", Subquery(latest)):
            if stored:
                budgets[pk] = ProjectSettings.from_json(stored).budget
    return budgets


def _saved_budget(project: Project) -> Budget | None:
    path = project.root / SETTINGS_FILE
    try:
        return parse_settings(read_text(path), path).budget
    except Refused:
        return None


def _store(run: Run, saved: Configuration, reason: str) -> None:
    harness, settings = saved
    run.harness = harness.raw
    run.settings = settings.to_json()
    data = {"harness": run.harness, "budget": run.settings["budget"]}
    record_action(run, SUPERVISOR, AuditKind.RUN_RECONFIGURED, reason, data)


def _reassign(run: Run, waiting: Attempt) -> None:
    """Gives a first attempt that is still waiting to the agent that the harness now names."""
    if waiting.delegate and not waiting.note:
        waiting.delete()  # The stage chooses its first agent again.
    elif not waiting.delegate:
        entry = stages.own_entry(run, waiting.stage)
        options = {key: value for key, value in vars(entry).items() if value is not None}
        run.attempts.filter(pk=waiting.pk).update(agent=options.pop("agent"), options=options)
