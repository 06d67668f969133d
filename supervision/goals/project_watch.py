"""A worker's watch over projects. A look starts no program: it reads rows and a few small files."""

import os
import threading
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db.models import Max
from django.utils import timezone

from supervision.engine.errors import Refused
from supervision.engine.goals.verdict import Action
from supervision.goals import rows
from supervision.goals.check import check_goals, due_goals, fail_goals
from supervision.goals.context import Context
from supervision.goals.task_status import follow_tasks
from supervision.models import AuditEntry, Project
from supervision.processes.spawn import Stopped
from supervision.runs import actions
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.wakeups import send_task
from supervision.runs.worker_process import WorkerProcess
from supervision.workspace.config.project_settings import SETTINGS_FILE

_CHECKS_AT_ONCE = 3  # the worker's other spare threads stay free for tidying and notifications
_RUN_ENDINGS = (AuditKind.RUN_MERGED, AuditKind.RUN_DISCARDED, AuditKind.RUN_CANCELLED)

_being_checked: set[int] = set()
_guard = threading.Lock()


class ProjectWatch:
    def __init__(self, worker_process: WorkerProcess) -> None:
        self.worker_process = worker_process
        self._marks: dict[int, object] = {}
        self._audit_seq: int | None = None

    def look(self) -> None:
        """Sends a task for each project in which something has moved, or a goal is due."""
        if self.worker_process.worker.only_runs:
            return
        with_news = self._paths_with_ended_runs()
        due = set(due_goals().values_list("project_id", flat=True))
        before, self._marks = self._marks, {}
        for project_id, path in Project.objects.values_list("pk", "path"):
            if settings.ZQK_REDIS_URL and not os.path.isdir(path):  # another host may see it
                continue
            self._marks[project_id] = marks = _marks_of(Path(path))
            if marks != before.get(project_id) or path in with_news:
                send_task("follow_project", project_id, queue=self.worker_process.queue)
            if project_id in due and _has_room_for(project_id):
                send_task("check_due_goals", project_id, queue=self.worker_process.queue)

    def _paths_with_ended_runs(self) -> set[str]:
        seen, self._audit_seq = self._audit_seq, AuditEntry.objects.aggregate(last=Max("seq"))["last"] or 0
        if seen is None or seen == self._audit_seq:
            return set()
        news = AuditEntry.objects.filter(seq__gt=seen, kind__in=_RUN_ENDINGS)
        return set(news.values_list("project_path", flat=True))


def follow_project(project_id: int) -> None:
    """Catches up with the repository: merges made outside ZQK, zqk.toml, and the open tasks."""
    project = Project.objects.filter(pk=project_id).first()
    if project is None:
        return
    try:
        actions.notice_merges(project)
        context = Context(project)
        if rows.sync(project, context.settings):
            follow_tasks(context)
            # A commit or a new setting may have mended them.
            project.goals.filter(action=Action.ERROR).update(due_at=timezone.now())
    except Refused as refusal:
        fail_goals(project, str(refusal))


def check_due_goals(project_id: int, worker_process: WorkerProcess) -> None:
    """Never waits for a thread: what stays due is offered again at the next look."""
    project = Project.objects.filter(pk=project_id).first()
    with _guard:
        if project is None or not _has_room_for(project_id):
            return
        _being_checked.add(project_id)
    try:
        with suppress(Stopped):
            list(check_goals(Context(project, should_stop=worker_process.stopping.is_set), only_due=True))
    except Refused as refusal:
        fail_goals(project, str(refusal))
    finally:
        _being_checked.discard(project_id)


def _has_room_for(project_id: int) -> bool:
    return project_id not in _being_checked and len(_being_checked) < _CHECKS_AT_ONCE


def _marks_of(root: Path) -> object:
    """Changes when zqk.toml does, or the tip of a branch that is not a run's."""
    git_dir = _shared_git_dir(root)
    files = [root / SETTINGS_FILE, git_dir / "packed-refs", git_dir / "reftable/tables.list"]
    heads = git_dir / "refs/heads"
    for folder, folders, names in os.walk(heads):
        if folder == str(heads) and "zqk" in folders:
            folders.remove("zqk")
        files += [Path(folder, name) for name in names if not name.endswith(".lock")]
    return {_stamp(file) for file in files}


def _shared_git_dir(root: Path) -> Path:
    """In a linked worktree or a submodule, .git is a file that points there."""
    git_dir = root / ".git"
    with suppress(OSError):
        git_dir = root / os.fsdecode(git_dir.read_bytes()).removeprefix("gitdir:").strip()
        git_dir /= os.fsdecode((git_dir / "commondir").read_bytes()).strip()
    return git_dir


def _stamp(file: Path) -> tuple[int, ...] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
