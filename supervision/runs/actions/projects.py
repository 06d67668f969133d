"""Registering repositories."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from django.db import IntegrityError, transaction

from supervision.engine.errors import Refused
from supervision.engine.text import one_line, printable
from supervision.models import Measurement, NotificationTarget, Project
from supervision.models.runs import LIVE_STATES
from supervision.runs.audit import record, record_on_target
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.config import checkout_folders
from supervision.workspace.commands.sandbox import cache_folder
from supervision.workspace.files.remove import remove_path
from supervision.workspace.git.repository import open_project, open_repository

_BASES_TRIED = 50


def add_project(*, path: Path | str, actor: str, demo_agents_file: str = "") -> Project:
    """Returns the project of the repository that holds `path`, and registers it if it is new."""
    root = _root(path)
    if known := Project.objects.filter(path=str(root)).first():
        _note_first_commit(known)
        return known
    first_commit = _first_commit(root)
    with transaction.atomic():
        project, is_new = Project.objects.get_or_create(
            path=str(root),
            defaults={
                "name": one_line(root.name),
                "first_commit": first_commit,
                "demo_agents_file": demo_agents_file,
            },
        )
        if is_new:
            record(actor, AuditKind.PROJECT_ADDED, f"{actor} added the project {root}.", project=project)
    return project


def move_project(*, project: Project, path: Path | str, actor: str) -> None:
    """Follows a repository that was moved, so that its runs can be retried."""
    before = project.path
    root = _root(path)
    _note_first_commit(project)
    _refuse_another_repository(project, root)
    project.path = str(root)
    project.first_commit = project.first_commit or _first_commit(root)
    try:
        with transaction.atomic():
            project.save(update_fields=["path", "first_commit"])
            reason = f"{actor} pointed the project at {project.path}."
            record(actor, AuditKind.PROJECT_MOVED, reason, project=project, data={"before": before})
    except IntegrityError as error:
        raise Refused(f"{project.path} is another project already. Remove that one first.") from error


def identify_repository(project_id: int) -> None:
    """A project stored by 0.1.0 has no first commit. A worker notes it, before the folder can move."""
    for project in Project.objects.filter(pk=project_id):
        _note_first_commit(project)


def targets_of(project: Project) -> list[NotificationTarget]:
    """Returns the notification targets that serve this project alone, and so go with it."""
    return list(NotificationTarget.objects.filter(project=project))


@transaction.atomic
def remove_project(*, project: Project, actor: str) -> list[NotificationTarget]:
    """Forgets the project and its runs, and returns the targets that went with it.

    The repository, its branches and the audit trail stay.
    """
    runs = project.runs.all()
    if run := (runs.filter(state__in=LIVE_STATES) | runs.exclude(worktree="")).first():
        raise Refused(
            f"Run {run.pk} of {run.change.name} is live or still has a worktree. "
            "Merge or discard it, then remove the project."
        )
    targets = targets_of(project)
    for target in targets:
        record_on_target(target, actor, AuditKind.NOTIFICATION_TARGET_REMOVED)
    record(actor, AuditKind.PROJECT_REMOVED, f"{actor} removed the project {project.path}.", project=project)
    folders = [*checkout_folders(project.pk), cache_folder(project.root)]
    project.delete()
    for folder in folders:
        transaction.on_commit(partial(remove_path, folder))
    return targets


def _note_first_commit(project: Project) -> None:
    if project.first_commit:
        return
    with suppress(Refused):  # The folder has gone, or is on another host.
        project.first_commit = _first_commit(open_project(project.root).root)
        Project.objects.filter(pk=project.pk, first_commit="").update(first_commit=project.first_commit)


def _first_commit(root: Path) -> str:
    return open_repository(root).git("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--").strip()


def _refuse_another_repository(project: Project, root: Path) -> None:
    """One commit in common is enough, since a fresh clone lacks those that were never pushed."""
    bases = project.runs.order_by("-pk").values_list("base_commit", flat=True)[:_BASES_TRIED]
    measurements = Measurement.objects.filter(goal__project=project).exclude(commit="").order_by("-pk")
    known = {project.first_commit, *bases, *measurements.values_list("commit", flat=True)[:1]} - {""}
    if known and not any(map(open_repository(root).find, known)):
        raise Refused(
            f"{root} is a different repository: it shares no commit with {project.name}. "
            f"Give the folder that {project.path} moved to, or add this one as a project of its own."
        )


def _root(path: Path | str) -> Path:
    root = open_repository(path).root
    if printable(str(root)) != str(root):
        raise Refused(f"{one_line(str(root))} has characters that can't be stored. Rename that folder.")
    return root
