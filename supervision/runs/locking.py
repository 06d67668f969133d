"""The one way that a run changes: inside a transaction that holds its row."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from supervision.engine.errors import Refused
from supervision.models import Run
from supervision.runs.announcements import announce_runs


@contextmanager
def locked(run_id: int) -> Iterator[Run]:
    """The run as it is now. What the block sets on it is saved, with all else that the block writes."""
    with transaction.atomic():
        rows = Run.objects.select_for_update(of=["self"], no_key=True).select_related("project", "change")
        try:
            run = rows.get(pk=run_id)
        except Run.DoesNotExist:
            raise Refused(f"There is no run {run_id}. `zqk status` lists the runs.") from None
        before = _values(run)
        yield run
        if changed := [name for name, value in _values(run).items() if value != before[name]]:
            run.save(update_fields=changed)
            announce_runs()


def _values(run: Run) -> dict[str, object]:
    values = ((field.attname, getattr(run, field.attname)) for field in Run._meta.concrete_fields)
    return {name: value.copy() if isinstance(value, list | dict) else value for name, value in values}
