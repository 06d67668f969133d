"""A worker watches each project's branches, so that a run merged outside ZQK is marked as merged.

A poll starts no program: it reads rows and a few small files. Git is asked in the `follow_project` task,
which then lets the project's goals catch up too.
"""

import logging
import os
from pathlib import Path

from django.conf import settings

from supervision.engine.errors import Refused
from supervision.models import AuditEntry, Project
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.audit_trail import last_seq
from supervision.runs.branch import sync_project
from supervision.runs.merge_queue.closing import notice_merges
from supervision.runs.wakeups import send_task
from supervision.runs.worker_process import WorkerProcess
from supervision.workspace.config.project_settings import SETTINGS_FILE
from supervision.workspace.git.stamps import file_stamp, nearest_dot_git, refs_stamp

_RUN_ENDINGS = (AuditKind.RUN_MERGED, AuditKind.RUN_DISCARDED, AuditKind.RUN_CANCELLED)

logger = logging.getLogger(__name__)


class ProjectWatch:
    def __init__(self, worker_process: WorkerProcess) -> None:
        self._worker_process = worker_process
        self._stamps: dict[int, object] = {}
        self._audit_seq: int | None = None

    def poll(self) -> None:
        """Sends `follow_project` for each project whose branches or zqk.toml changed, or whose run ended."""
        paths_with_ended_runs = self._paths_with_ended_runs()
        earlier_stamps = self._stamps
        self._stamps = {}
        for project_id, path in Project.objects.values_list("pk", "path"):
            if is_left_to_other_hosts(path):
                continue
            self._stamps[project_id] = _repository_stamps(Path(path))
            if self._stamps[project_id] != earlier_stamps.get(project_id) or path in paths_with_ended_runs:
                send_task("follow_project", project_id, queue=self._worker_process.queue)

    def _paths_with_ended_runs(self) -> set[str]:
        seen = self._audit_seq
        self._audit_seq = last_seq()
        if seen is None or seen == self._audit_seq:
            return set()
        endings = AuditEntry.objects.filter(seq__gt=seen, kind__in=_RUN_ENDINGS)
        return set(endings.values_list("project_path", flat=True))


def is_left_to_other_hosts(path: str) -> bool:
    """With several hosts, a repository that this one can't see may be on another."""
    return bool(settings.ZQK_REDIS_URL) and not os.path.isdir(path)


def notice_outside_merges(project_id: int) -> None:
    project = Project.objects.filter(pk=project_id).first()
    if project is None:
        return
    sync_project(project, with_diffs=False)
    try:
        notice_merges(project)
    except Refused as refusal:
        logger.info("Could not look for merges in %s: %s", project.path, refusal)


def _repository_stamps(root: Path) -> object:
    """The result changes when zqk.toml does, or the tip of a branch."""
    return file_stamp(root / SETTINGS_FILE), refs_stamp(nearest_dot_git(root), "refs/heads")
