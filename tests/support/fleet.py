"""Workers on short leases, and quick looks at their database."""

import signal
import sqlite3
from contextlib import closing

import redis

from tests.support.zqk import wait_for

LEASE_SECONDS = 3
FIX = "echo fixed > app.txt; tick; echo Done."


def held_until_released(script):
    """An actor's step that notes `held`, and goes on after `Fleet.release`."""
    return f"echo $ZQK_RUN_ID >> $NOTES/held; until [ -e $NOTES/released ]; do sleep 0.2; done; {script}"


class Fleet:
    def __init__(self, zqk):
        self._zqk = zqk
        self.connect = zqk.connect
        self.sql = zqk.sql
        zqk.env["ZQK_LEASE_SECONDS"] = str(LEASE_SECONDS)

    def worker(self, *args, env=None):
        started = self._zqk.start("worker", *args, env=env)
        started.says("is ready")
        return started

    def start(self, repo, *changes):
        """The id of the first change's run."""
        return self._zqk("run", *changes, "--repo", repo, "--detach", "--json").lines[0]["run"]

    def release(self, actor):
        (actor.folder / "released").touch()

    def pause(self, worker):
        """Never while it holds SQLite's write lock, which no other process can take from it."""
        with closing(self.connect()) as connection:
            if isinstance(connection, sqlite3.Connection):
                connection.execute("BEGIN IMMEDIATE")
            worker.process.send_signal(signal.SIGSTOP)

    def field(self, run, name):
        return self.sql(f"SELECT {name} FROM supervision_run WHERE id = {run}")[0][0]

    def ending(self, run):
        wait_for(lambda: self.field(run, "state") in ("completed", "failed", "cancelled"), 120)
        return self.field(run, "state")

    def attempts(self, run):
        rows = self.sql(
            "SELECT name, cause, outcome FROM supervision_attempt a JOIN supervision_stage s "
            f"ON s.id = stage_id WHERE a.run_id = {run} ORDER BY a.id"
        )
        return [(stage, cause or outcome) for stage, cause, outcome in rows]

    def await_renewals(self, run, count):
        """A lease is renewed four times in its length."""
        seen = set()
        wait_for(lambda: seen.add(self.field(run, "lease_until")) or len(seen) > count)

    def private_queues(self):
        if url := self._zqk.env.get("ZQK_REDIS_URL"):
            return list({key.partition(b"worker-")[2] for key in redis.Redis.from_url(url).keys("*worker-*")})
        return list(self._zqk.home.glob("queues/worker-*"))
