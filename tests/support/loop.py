"""The run loop in this process: real git, the real database, scripted agents and a clock that jumps.

    def test_a_retry_mends_it(loop, repo):
        actor = loop.actor(apply=["exit 3", FIX])
        add_change(repo)
        assert loop.run(repo).json["outcome"] == "failed"

        assert loop.act("retry_run", note="Try harder.").code == 0
        assert "Try harder." in actor.prompts()[1]

Only the wall clock jumps. Limits on a running program (time-outs, the watchdog) still take real time.
"""

import gc
import io
import json
import os
import signal
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, redirect_stderr, redirect_stdout
from datetime import timedelta

import django
import time_machine
from django.db import connection
from django.db.models import Min
from django.utils import timezone

from supervision.models import Run
from supervision.processes import environment
from supervision.runs import actions, wakeups
from supervision.runs.leases import due_runs
from supervision.runs.merge_queue.work import wake_due_queues
from supervision.runs.reconciler import Reconciler
from supervision.runs.reports import report
from supervision.runs.worker_process import WorkerProcess
from supervision.tasks import TASKS
from tests.support.zqk import Home, Ran
from zqk_site import bootstrap, cli, schema
from zqk_site.celery import app
from zqk_site.cli.running.exits import exit_code

_MAX_ROUNDS = 200
_KEPT_VARIABLES = ("PYTEST_", "ZQK_TEST_")


def keep_django_as_it_is(patch):
    """Django is running already, and the test's process must not be set up as a command's is."""
    patch.setattr(bootstrap, "claim_environment", lambda: None)
    patch.setattr(django, "setup", lambda: None)
    patch.setattr(schema, "migrate_database", lambda: None)
    patch.setattr(gc, "freeze", lambda: None)


class Loop(Home):
    """Does a worker's job when asked to. Between calls nothing happens, so a test can look and act."""

    def __init__(self, folder, links, monkeypatch):
        super().__init__(folder, links)
        self.worker_process = WorkerProcess(slots=4)
        self._reconciler = Reconciler(self.worker_process)
        self._messages = deque()
        self._monkeypatch = monkeypatch
        self._replace_environment()
        monkeypatch.setattr(wakeups, "_has_reader", lambda: True)
        monkeypatch.setattr(app, "send_task", lambda name, args, **_: self._messages.append((name, *args)))

        self._travel = time_machine.travel(time.time(), tick=True)
        self._clock = self._travel.start()
        self._closed = threading.Event()
        self._background = ThreadPoolExecutor()
        self._keeper = self._background.submit(self.worker_process.keep_leases, self._closed)

    # Runs

    def start(self, repo, change="fix", **options):
        """Queues a run and returns it. The options are `start_run`'s, such as `after` and `base`."""
        project = actions.add_project(path=repo, actor="test")
        return actions.start_run(project=project, change=change, actor="test", **options)

    def run(self, repo, change="fix", **options):
        """Starts a run, works until all is at rest, and returns the run's result."""
        run = self.start(repo, change, **options)
        return self.finish(run.pk)

    def act(self, action, run_id=1, **arguments):
        """Calls one of `runs.actions`, works until all is at rest, and returns the run's result."""
        getattr(actions, action)(run_id=run_id, actor="test", **arguments)
        return self.finish(run_id)

    def finish(self, run_id=1):
        self.run_to_rest()
        return self.result(run_id)

    def result(self, run_id=1):
        """The exit code and the JSON of `zqk run --json`, with the run's log as `err`."""
        run = Run.objects.get(pk=run_id)
        return Ran(exit_code([run]), json.dumps(report(run), default=str), self("logs", run_id).out)

    # The worker

    def run_to_rest(self, *, skip_waits=True):
        """Works until every run has ended or needs a person, moving the clock over each wait.

        With `skip_waits=False` the clock is left alone, and a run that waits stays waiting.
        """
        for _ in range(_MAX_ROUNDS):
            if self._do_due_work():
                continue
            next_due = self._next_due()
            if next_due is None or not skip_waits:
                return
            self.advance(max(next_due - timezone.now(), timedelta()))
        runs = list(Run.objects.values_list("pk", "state", "reason"))
        raise AssertionError(f"No rest after {_MAX_ROUNDS} rounds. Is a wait endless? {runs}")

    def in_background(self, **options):
        """`run_to_rest` on a thread, so that a test can act on a working agent. Returns its future."""

        def work():
            with closing(connection):
                self.run_to_rest(**options)

        return self._background.submit(work)

    def work_on(self, run_id):
        """Gives one run a turn if it is due, on this thread, and leaves the others and the clock alone."""
        self.do_task("drive_run", run_id)

    def do_task(self, name, row_id):
        TASKS[name](row_id, self.worker_process)

    def advance(self, duration):
        """Moves the clock on by a timedelta or a number of seconds."""
        self._clock.shift(duration)

    def _do_due_work(self):
        """Runs one Celery task, if any is due. Every task that the code sends is delivered here."""
        if self.worker_process.stopping.is_set():
            return False
        if not self._messages:
            self._send_due_tasks()
        try:
            name, row_id = self._messages.popleft()
        except IndexError:
            return False
        self.do_task(name, row_id)
        return True

    def _send_due_tasks(self):
        """The worker's periodic jobs that move runs on. Add a new kind of due work here."""
        self._reconciler.reclaim_lost_runs()
        self._reconciler.release_dependents()
        self._reconciler.clean_up_ended_runs()
        for run in due_runs():
            self._messages.append(("drive_run", run.pk))
        # An entry that waits for the checkout is at rest. It is due again after `advance`, or a new merge.
        wake_due_queues(self.worker_process)

    def _next_due(self):
        """When the clock next brings work, or None. Add a new kind of wait here."""
        if self.worker_process.stopping.is_set():
            return None
        return self._scheduled_runs().aggregate(first=Min("due_at"))["first"]

    def _scheduled_runs(self):
        return Run.objects.filter(state__in=[Run.State.QUEUED, Run.State.WAITING])

    # The command

    def __call__(self, *args, cwd=None):
        """A `zqk` command in this process. Signals, a terminal and `serve` need the `zqk` fixture."""
        out = io.StringIO()
        err = io.StringIO()
        with self._monkeypatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
            keep_django_as_it_is(patch)
            patch.setattr(signal, "signal", lambda *_: None)
            patch.setattr("zqk_site.cli.running.tail.CommandWorker", lambda _: _CommandWorker(self))
            patch.chdir(cwd or self.folder)
            try:
                code = cli.main([str(arg) for arg in args])
            except SystemExit as stop:
                code = stop.code
        return Ran(code, out.getvalue(), err.getvalue())

    def audit(self):
        return self("audit", "export").lines

    def _replace_environment(self):
        """No real agent is on this PATH, and no key or configuration of the developer's is in reach."""
        self._monkeypatch.setattr(environment, "_remembered", None)
        for name in list(os.environ):
            if name != "CI" and not name.startswith(_KEPT_VARIABLES):
                self._monkeypatch.delenv(name)
        for name, value in self.env.items():
            self._monkeypatch.setenv(name, value)

    def close(self):
        self.worker_process.stop()
        self._closed.set()
        self._background.shutdown()
        self._travel.stop()
        self._keeper.result()


class _CommandWorker:
    """Takes the place of the worker that a command starts when it follows a run."""

    def __init__(self, loop):
        self._loop = loop
        self._has_left = threading.Event()
        self._working = loop._background.submit(self._work)

    def _work(self):
        with closing(connection):
            self._loop.run_to_rest()
            while not self._has_left.wait(0.05):
                self._loop.run_to_rest()

    def submit(self, task, row_id):
        self._loop._messages.append((task, row_id))

    def release_runs(self):
        self._has_left.set()
        self._working.result()

    def close(self, keep_waiting):
        self.release_runs()
        return True
