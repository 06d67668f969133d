"""An evening's work: changes from a list, and what it takes to start them all."""

from collections.abc import Sequence

from django.db import transaction

from supervision.engine.harness.presets import Preset
from supervision.engine.night_ceilings import night_ceilings
from supervision.engine.work_list import Item
from supervision.models import Change, CorrectiveTask, Project, Run
from supervision.runs.actions.settings import record_new_change
from supervision.runs.actions.start import RunPlan
from supervision.runs.config import registry_for
from supervision.runs.ledgers import ledger_of
from supervision.workspace.changes.defaults import with_defaults
from supervision.workspace.changes.listed import ListedChange, in_written_order, match_items, write_changes
from supervision.workspace.changes.read import change_names
from supervision.workspace.git.repository import open_project


def preview_changes(project: Project, items: Sequence[Item]) -> list[ListedChange]:
    """Says which items are new, and writes nothing."""
    return match_items(project.root, items, _landed(project))


def create_changes(
    *,
    project: Project,
    items: Sequence[Item],
    actor: str,
    agent: str | None = None,
    preset: Preset | None = None,
) -> list[ListedChange]:
    """Writes a change for each item that has none. The project need not be saved."""
    root = open_project(project.root).root
    registry = registry_for(project)
    chosen = with_defaults(root, registry.profiles, agent, preset, usual=Preset.OVERNIGHT)
    harness = chosen.preset.harness(chosen.agent, registry.overnight)
    listed = write_changes(
        root, items, harness, registry.profiles, started=_started(project), landed=_landed(project)
    )
    with transaction.atomic():
        for each in listed:
            if each.is_new:
                record_new_change(root=root, change=each.name, harness=harness, actor=actor)
    return listed


def never_run(project: Project) -> list[str]:
    """Names the open changes that have had no run, oldest first. A goal starts its own tasks."""
    of_goals = CorrectiveTask.objects.filter(goal__project__path=project.path).values_list(
        "change", flat=True
    )
    names = set(change_names(project.root))
    open_changes = Change.objects.filter(project__path=project.path, name__in=names)
    started = open_changes.filter(runs__isnull=False).values_list("name", flat=True)
    return in_written_order(project.root, names.difference(started, of_goals))


def ceilings_of(project: Project, plans: Sequence[RunPlan]) -> list[str]:
    """Says in sentences what these runs may spend."""
    if not plans:
        return []
    spent = ledger_of(project.pk).spent
    return night_ceilings([plan.harness for plan in plans], plans[0].settings.budget, spent)


def _started(project: Project) -> set[str]:
    return set(Run.objects.filter(project__path=project.path).values_list("change__name", flat=True))


def _landed(project: Project) -> dict[str, str]:
    merged = Run.objects.filter(project__path=project.path, disposition=Run.Disposition.MERGED)
    return dict(merged.values_list("change__name", "change__title"))
