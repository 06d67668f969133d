"""A validator's claim on a goal's next task. It is the task's own row, so the database allows only one."""

import fcntl
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from supervision.models import CorrectiveTask
from supervision.processes.locks import is_held
from supervision.workspace.home import home_folder

_LEASE = timedelta(minutes=15)  # longer than both questions to the model may take


@contextmanager
def claimant() -> Iterator[str]:
    """A token to claim with. The kernel frees its file however the process ends, `kill -9` included."""
    token = secrets.token_hex(12)
    with _file_of(token).open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield token
        finally:
            _file_of(token).unlink(missing_ok=True)


def take(task: CorrectiveTask, token: str) -> None:
    if task.claim_token:
        _file_of(task.claim_token).unlink(missing_ok=True)
    task.claim_token = token
    task.claim_host = settings.ZQK_HOST_ID
    task.claimed_until = timezone.now() + _LEASE


def is_abandoned(task: CorrectiveTask) -> bool:
    """On this host that shows at once; from another, once the lease has run out."""
    if task.state != CorrectiveTask.State.DRAFTING:
        return False
    if task.claimed_until is None or task.claimed_until < timezone.now():
        return True
    return task.claim_host == settings.ZQK_HOST_ID and not is_held(_file_of(task.claim_token))


def _file_of(token: str) -> Path:
    return home_folder("goals", "claims") / token
