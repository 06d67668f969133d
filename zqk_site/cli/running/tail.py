"""Following runs in a terminal, with a worker of the command's own where they have none."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import DatabaseError, InterfaceError, connection
from django.db.models import Q

from supervision.engine.errors import Refused
from supervision.models import Run
from supervision.models.merges import OPEN_STATES
from supervision.notifications.sender import send_before_exit
from supervision.runs import actions, presence
from supervision.runs.dependencies import with_dependencies
from supervision.runs.merge_queue.order import blocker_of
from supervision.runs.reports import report
from zqk_site.cli.log_printer import LogPrinter
from zqk_site.cli.running.exits import EXIT_FAILED, exit_code
from zqk_site.cli.running.next_steps import you_can
from zqk_site.cli.running.questions import TerminalQuestions
from zqk_site.cli.terminal import local_actor, say, say_json, warn
from zqk_site.workers.command import CommandWorker

_POLL_SECONDS = 0.05
_QUIET_POLL_SECONDS = 0.25
_POLL_SECONDS_FOR_EACH_RUN = 0.01
_WORKER_CHECK_SECONDS = 2.0
# The result waits this long for the clean-up. After that it is printed, and the clean-up goes on.
_CLEAN_UP_SECONDS = 10.0
# The worker's last tasks get this long before the command mentions them, or leaves them after a signal.
_LAST_TASKS_SECONDS = 2.0
_COMMANDS_FOR_EACH_OF_SEVERAL = 2


class LogTail:
    """Prints the runs' logs as they grow, asks their questions, and reports how they end."""

    def __init__(
        self, runs: list[Run], *, as_json: bool = False, with_output: bool = False, after_seq: int = 0
    ) -> None:
        ids = [run.pk for run in runs]
        self._runs = Run.objects.filter(pk__in=ids).select_related("change").order_by("pk")
        self._as_json = as_json
        self._write = warn if as_json else say
        self._printers = []
        for run in runs:
            label = f"[{run.change.name}] " if len(runs) > 1 else ""
            self._printers.append(LogPrinter(run.pk, self._write, with_output, label, cursor=after_seq))
        self._questions = TerminalQuestions()
        self._polled_states: list[tuple[str, str, str]] = []
        self._signals: list[int] = []
        self._worker: CommandWorker | None = None
        self._checked_worker_at = float("-inf")

    def follow(self) -> int:
        """Follows until each run has ended or needs a person who isn't here, and returns the exit status.

        Ctrl-C cancels the runs. SIGTERM, or a second Ctrl-C, only leaves them.
        """
        status = EXIT_FAILED
        with self._recording_signals():
            try:
                has_more = True
                while has_more and not self._must_leave():
                    has_more = self._poll_through_outages()
                self._wait_for_clean_up()
                if self._worker:
                    self._worker.release_runs()
                status = self._report()
            finally:
                self._close_worker(status)
        return status

    @contextmanager
    def _recording_signals(self) -> Iterator[None]:
        before = {}
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            before[number] = signal.signal(number, lambda received, _: self._signals.append(received))
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _must_leave(self) -> bool:
        return len(self._signals) > 1 or any(number != signal.SIGINT for number in self._signals)

    def _poll_through_outages(self) -> bool:
        try:
            has_more = self._poll()
            if has_more:
                self._wait_for_news()
            return has_more
        except (DatabaseError, InterfaceError):
            connection.close()
            time.sleep(1)
            return True

    def _poll(self) -> bool:
        """Prints what is new, and returns whether there is more to wait for."""
        runs = list(self._runs.all())
        self._polled_states = [(run.state, run.need, run.merge_state) for run in runs]
        live = [run for run in runs if run.is_live]
        queued = [run for run in runs if run.merge_state in OPEN_STATES]
        is_merging = any(blocker_of(run) is None for run in queued)
        self._print_logs()
        if signal.SIGINT in self._signals:
            for run in queued:
                with suppress(Refused):  # It is landing, or has just left.
                    actions.leave_queue(run_id=run.pk, actor=local_actor())
            for run in live:
                with suppress(Refused):  # It is already being cancelled, or has just ended.
                    actions.cancel(run_id=run.pk, actor=local_actor())
            return bool(live) or is_merging
        awaited = with_dependencies(live)
        if awaited or is_merging:
            # The worker is for all the runs, since the merge queue may send any back to its agent.
            self._start_worker_if_needed(list({*awaited, *runs}))
        self._questions.ask(awaited)
        return is_merging or not all(self._is_blocked(run) for run in live)

    def _wait_for_news(self) -> None:
        """A poll loads every run, which would slow the worker beside it. A look at their states is cheap."""
        pause = min(max(_POLL_SECONDS, _POLL_SECONDS_FOR_EACH_RUN * len(self._printers)), 1.0)
        deadline = time.monotonic() + _QUIET_POLL_SECONDS
        time.sleep(pause)
        while time.monotonic() < deadline and not self._signals and self._states() == self._polled_states:
            time.sleep(pause)

    def _states(self) -> list[tuple[str, str, str]]:
        return list(self._runs.values_list("state", "need", "merge_state"))

    def _is_blocked(self, run: Run) -> bool:
        return any(self._questions.is_unanswerable(each) for each in with_dependencies([run]))

    def _print_logs(self) -> None:
        """Only a run with new events costs a query, since there may be hundreds that wait their turn."""
        last_seqs = dict(self._runs.values_list("pk", "last_seq"))
        for printer in self._printers:
            last_seq = last_seqs.get(printer.run_id, 0)
            if printer.cursor < last_seq:
                printer.catch_up()
                printer.cursor = max(printer.cursor, last_seq)  # What was skipped is agents' output.

    def _start_worker_if_needed(self, live: list[Run]) -> None:
        if self._worker or time.monotonic() - self._checked_worker_at < _WORKER_CHECK_SECONDS:
            return
        self._checked_worker_at = time.monotonic()
        if not all(map(presence.is_attended, live)):
            self._worker = CommandWorker([run.pk for run in live])

    def _wait_for_clean_up(self) -> None:
        """Gives the clean-up a moment, so that the branch can be checked out once the result is printed."""
        pending = self._runs.filter(needs_tidying=True)
        if self._worker and not self._must_leave():
            # A run that was cancelled or merged while no worker held it would wait for the schedule.
            for run in pending.filter(Q(state=Run.State.CANCELLED) | ~Q(disposition="")):
                self._worker.submit("tidy_run", run.pk)
        deadline = time.monotonic() + _CLEAN_UP_SECONDS
        while not self._signals and time.monotonic() < deadline and pending.exists():
            time.sleep(_POLL_SECONDS / 4)

    def _report(self) -> int:
        self._print_logs()
        runs = list(self._runs.all())
        shown = with_dependencies(runs)
        most = _COMMANDS_FOR_EACH_OF_SEVERAL if len(shown) > 1 else None
        for run in shown:
            if run.is_live and not run.need:
                self._write(f"Run {run.pk} has not ended. Continue it with `zqk run` again, or `zqk serve`.")
            elif advice := you_can(run, most=most):
                self._write(advice)
        if self._as_json:
            for run in runs:
                say_json(report(run))
        return exit_code(runs)

    def _close_worker(self, status: int) -> None:
        """Waits for a slow teardown, which would die with this process. The exit status is already fixed."""
        if self._worker is None:
            return
        earlier_signals = len(self._signals)
        has_explained = False

        def keep_waiting(seconds: float) -> bool:
            nonlocal has_explained
            if seconds < _LAST_TASKS_SECONDS:
                return True
            if self._must_leave() or len(self._signals) > earlier_signals:
                return False
            if not has_explained:
                warn("Waiting for teardown to end. Ctrl-C leaves it to the next worker.")
                has_explained = True
            return True

        if not self._worker.close(keep_waiting):
            os._exit(status)  # An ordinary exit would wait for the worker's threads.
        send_before_exit()
        if has_explained:
            self._print_logs()  # The teardown may have left a warning.
