"""A validator claims a goal's next task by inserting its row, so the database allows only one claim."""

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
def claim_token() -> Iterator[str]:
    """Yields a token to claim with. The kernel unlocks its file however the process ends."""
    token = secrets.token_hex(12)
    with _lock_path(token).open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield token
        finally:
            _lock_path(token).unlink(missing_ok=True)


def claim_task(task: CorrectiveTask, token: str) -> None:
    if task.claim_token:
        _lock_path(task.claim_token).unlink(missing_ok=True)
    task.claim_token = token
    task.claim_host = settings.ZQK_HOST_ID
    task.claimed_until = timezone.now() + _LEASE


def is_abandoned(task: CorrectiveTask) -> bool:
    """An abandoned claim shows at once on its own host, and on another once its lease has run out."""
    if task.state != CorrectiveTask.State.DRAFTING:
        return False
    if task.claimed_until is None or task.claimed_until < timezone.now():
        return True
    return task.claim_host == settings.ZQK_HOST_ID and not is_held(_lock_path(task.claim_token))


def _lock_path(token: str) -> Path:
    return home_folder("goals", "claims") / token
