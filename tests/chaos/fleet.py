"""ZQK's processes in the chaos run, and what is done to them."""

import signal
import time
from typing import NamedTuple

from django.conf import settings
from django.db import connection

from supervision.models import MergeQueue, Run, Worker
from tests.support.hooks import UNRELIABLE_MESSAGES, hooked
from tests.support.servers import Server

WORKERS, SLOTS, WEB_PROCESSES = 3, 5, 2


def merging_processes():
    """A queue's holder is named `merge-PID-RANDOM`."""
    holders = MergeQueue.objects.exclude(holder="").values_list("holder", flat=True)
    return {int(holder.split("-")[1]) for holder in holders}


class Servers(NamedTuple):
    gitea: Server
    postgresql: Server | None
    redis: Server | None


class Fleet:
    def __init__(self, zqk, chance, servers):
        self._zqk, self._chance = zqk, chance
        self._gitea, self._postgresql, self._redis = servers
        self.hits_on_a_queue = 0
        self.messages = zqk.folder / "messages"
        self._hook = hooked(zqk, UNRELIABLE_MESSAGES) | {"MESSAGES_LOG": str(self.messages)}
        self.workers = [self._start_worker() for _ in range(WORKERS)]
        self.web = [self._start_web() for _ in range(WEB_PROCESSES)]

    @property
    def faults(self):
        of_servers = [self.restart_redis, self.restart_postgresql] if self._redis else []
        of_processes = [self.kill_worker, self.pause_worker, self.kill_web, self.stop_worker]
        return [*of_processes, self.restart_gitea, *of_servers]

    @property
    def processes(self):
        return [started.process for started in self.workers + self.web]

    def kill_worker(self):
        self._replace_worker(signal.SIGKILL)

    def stop_worker(self):
        self._replace_worker(signal.SIGTERM)

    def pause_worker(self):
        """For its lease, the half lease of grace, and two looks of another worker's."""
        worker = self._busy_worker().process
        worker.send_signal(signal.SIGSTOP)
        time.sleep(settings.ZQK_LEASE_SECONDS * 1.5 + 4 + self._chance.random())
        worker.send_signal(signal.SIGCONT)

    def kill_web(self):
        self.web[0].stop(signal.SIGKILL)  # the one that the visitors use
        self.web = [*self.web[1:], self._start_web()]

    def restart_gitea(self):
        self._restart(self._gitea)

    def restart_redis(self):
        self._restart(self._redis)

    def restart_postgresql(self):
        # A process that starts while the database is down refuses to, and nothing here would start it again.
        for started in self.workers + self.web:
            started.says("is ready|Sign in")
        self._restart(self._postgresql)
        connection.close()

    def _restart(self, server):
        server.stop()
        time.sleep(self._chance.uniform(0, 2 * settings.ZQK_LEASE_SECONDS))
        server.start()

    def _replace_worker(self, number):
        worker = self._busy_worker()
        self.workers.remove(worker)
        worker.stop(number)
        self.workers.append(self._start_worker())

    def _busy_worker(self):
        """One that works a merge queue comes first, since that is the rarer sight."""
        holders = Run.objects.filter(state=Run.State.RUNNING).values("worker")
        busy = set(Worker.objects.filter(name__in=holders).values_list("pid", flat=True))
        merging = merging_processes()
        worker = max(
            self.workers,
            key=lambda each: (each.process.pid in merging, each.process.pid in busy, self._chance.random()),
        )
        self.hits_on_a_queue += worker.process.pid in merging
        return worker

    def _start_worker(self):
        return self._start("worker", "--slots", SLOTS)

    def _start_web(self):
        return self._start("serve", "--port", 0, "--no-worker")

    def _start(self, *args):
        return self._zqk.start(*args, env=self._hook | {"MESSAGES_SEED": str(self._chance.random())})
