"""Following runs in a terminal, with a worker of its own where they have none."""

import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from django.db import DatabaseError, InterfaceError, connection

from supervision.engine.errors import Refused
from supervision.models import Run
from supervision.notifications.sender import send_before_exit
from supervision.runs import actions, presence
from supervision.runs.dependencies import with_dependencies
from zqk_site.cli.log_printer import LogPrinter
from zqk_site.cli.running import questions
from zqk_site.cli.terminal import local_actor
from zqk_site.worker import working

_POLL_SECONDS = 0.1
_LOOK_FOR_A_WORKER_SECONDS = 2.0
_TIDYING_SECONDS = 10.0


class Follower:
    def __init__(self, runs: list[Run], *, write: Callable[[str], None], with_output: bool) -> None:
        self._runs = (
            Run.objects.filter(pk__in=[run.pk for run in runs]).select_related("change").order_by("pk")
        )
        self._write = write
        self._stories = [
            LogPrinter(run.pk, write, with_output, label=f"[{run.change.name}] " if len(runs) > 1 else "")
            for run in runs
        ]
        self._asker = questions.Asker()
        self._signals: list[int] = []
        self._has_own_worker = False
        self._looked_at = float("-inf")

    def follow(self) -> None:
        """Until each run has ended or needs a person who isn't here. Ctrl-C cancels; SIGTERM only leaves."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda number, _: self._signals.append(number))
        with ExitStack() as worker:
            while not self._is_told_to_leave() and self._look_patiently(worker):
                time.sleep(_POLL_SECONDS)
            self._await_tidying()
        for story in self._stories:
            story.catch_up()
        for run in with_dependencies(self._runs.all()):
            if advice := questions.what_next(run):
                self._write(advice)
        if self._has_own_worker:
            send_before_exit()

    def _is_told_to_leave(self) -> bool:
        return len(self._signals) > 1 or any(number != signal.SIGINT for number in self._signals)

    def _look_patiently(self, worker: ExitStack) -> bool:
        try:
            return self._look(worker)
        except (DatabaseError, InterfaceError):
            connection.close()
            time.sleep(1)
            return True

    def _look(self, worker: ExitStack) -> bool:
        """Whether there is more to wait for."""
        live = [run for run in self._runs.all() if run.is_live]
        for story in self._stories:
            story.catch_up()
        if signal.SIGINT in self._signals:
            for run in live:
                with suppress(Refused):  # it is already being cancelled, or has just ended
                    actions.cancel(run_id=run.pk, actor=local_actor())
            return bool(live)
        awaited = with_dependencies(live)
        self._find_a_worker(awaited, worker)
        self._asker.ask(awaited)
        return not all(any(map(self._asker.is_stuck, with_dependencies([run]))) for run in live)

    def _find_a_worker(self, live: list[Run], worker: ExitStack) -> None:
        if self._has_own_worker or time.monotonic() - self._looked_at < _LOOK_FOR_A_WORKER_SECONDS:
            return
        self._looked_at = time.monotonic()
        if not all(map(presence.is_attended, live)):
            worker.enter_context(working(only_runs=[run.pk for run in live]))
            self._has_own_worker = True

    def _await_tidying(self) -> None:
        """So that the branch can be checked out as soon as the command returns."""
        deadline = time.monotonic() + _TIDYING_SECONDS
        while (
            not self._signals
            and time.monotonic() < deadline
            and self._runs.filter(needs_tidying=True).exists()
        ):
            time.sleep(_POLL_SECONDS / 4)
