"""Puts the id of the run that a thread works on into each of its log lines."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_current_run: ContextVar[int | None] = ContextVar("run", default=None)


@contextmanager
def logging_for(run_id: int) -> Iterator[None]:
    reset = _current_run.set(run_id)
    try:
        yield
    finally:
        _current_run.reset(reset)


class RunFilter(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.run = _current_run.get() or "-"
        return True
