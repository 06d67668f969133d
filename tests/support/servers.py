"""Servers of the tests' own, on loopback."""

import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import redis

from tests.support import needs
from tests.support.zqk import wait_for


class Server:
    """Running once made. `stop` and `start` keep its port."""

    def __init__(self):
        # Not under pytest's folder, which only its owner may enter.
        self.folder = Path(tempfile.mkdtemp(prefix="zqk-server-"))
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._prepare()
        self.start()

    def _prepare(self):
        pass

    def _launch(self, command, **options):
        log = self.folder / "log"
        with log.open("a") as out:
            self.process = subprocess.Popen(command, stdout=out, stderr=out, cwd=self.folder, **options)
        wait_for(lambda: self.process.poll() is not None or self._answers())
        assert self.process.poll() is None, log.read_text()

    def stop(self):
        """As in a crash: clients are cut off, and nothing is saved on the way out."""
        self.process.send_signal(self.CRASH)
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)


class Redis(Server):
    """It comes back empty from a restart."""

    CRASH = signal.SIGKILL

    def __init__(self):
        self._program = needs.program("redis-server")
        super().__init__()

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def client(self):
        return redis.Redis.from_url(self.url, decode_responses=True)

    def start(self):
        self._launch([self._program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""])

    def _answers(self):
        try:
            return self.client().ping()
        except redis.ConnectionError:
            return False


class PostgreSQL(Server):
    CRASH = signal.SIGQUIT

    def __init__(self):
        on_debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self._programs = Path(on_debian[-1] if on_debian else needs.program("initdb")).resolve().parent
        self._numbers = itertools.count(1)
        self._account = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            self._account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        super().__init__()

    def url(self, database):
        return f"postgresql://zqk@127.0.0.1:{self.port}/{database}"

    def new_database(self, template="template0"):
        """The new database's address."""
        name = f"zqk_{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def _prepare(self):
        if self._account:
            os.chown(self.folder, self._account["user"], self._account["group"])
        options = ["--username=zqk", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        command = [self._programs / "initdb", "data", *options]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self._account)

    def start(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self._launch([self._programs / "postgres", "-D", "data", "-F", *address], **self._account)

    def _answers(self):
        try:
            return self.execute("SELECT 1")
        except psycopg.OperationalError:
            return False
