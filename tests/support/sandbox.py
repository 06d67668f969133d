"""A made-up user with keys, a checkout and a run's folder, for trying the sandbox on."""

import os
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from supervision.engine.settings import ProjectSettings
from supervision.processes import environment
from supervision.processes.masking import Masker
from supervision.processes.sandbox import tiers
from supervision.processes.sandbox.grants import Purpose
from supervision.workspace.commands.environment import folder_environment
from supervision.workspace.commands.sandbox import for_folder, project_sandbox
from supervision.workspace.commands.shell import Shell
from supervision.workspace.git.repository import open_repository
from supervision.workspace.git.worktree import Worktree
from tests.support.needs import missing
from tests.support.repos import make_repo, write_files

PYTHON = f"{sys.executable} -IS"


def require(tier):
    if problem := {"full": tiers.why_not_full, "files": tiers.why_not_files}.get(tier, str)():
        missing(problem)


class Machine:
    def __init__(self, folder, monkeypatch, tier):
        require(tier)
        self.folder = folder
        self.tier = tier
        self.home = folder / "user"
        self.zqk_home = folder / "zqk"
        write_files(self.home, {".ssh/id_test": "made-up key\n", "notes.txt": "private\n"})
        write_files(self.zqk_home, {"zqk.sqlite3": "rows\n", "worktrees/2/a.txt": "another run\n"})
        self.env = {"HOME": str(self.home), "PATH": os.defpath + ":/usr/local/bin"}
        monkeypatch.setattr(environment, "_remembered", self.env)
        monkeypatch.setenv("HOME", str(self.home))
        monkeypatch.setenv("ZQK_HOME", str(self.zqk_home))
        monkeypatch.setenv("ZQK_SANDBOX", tier)
        self.repo = make_repo(folder / "repo", {"a.txt": "a\n"})
        write_files(self.repo, {".env.production": "LIVE=1\n"})
        self.repository = open_repository(self.repo)
        self.worktree = self.zqk_home / "worktrees/1"
        Worktree(self.repository, self.worktree).create(self.repository.resolve())

    def shell(self, pass_env=(), **listed):
        settings = ProjectSettings.from_json({"pass_env": list(pass_env), "sandbox": listed})
        env = environment.child_environment(run_id=1, repo=self.repo)
        env = folder_environment(env, repo=self.repo, folder=self.worktree, setup=None)
        sandbox = for_folder(project_sandbox(self.repository, settings), self.worktree)
        return Shell(self.worktree, env, Masker(), sandbox=sandbox)

    def run(self, command, purpose=Purpose.GATE, **settings):
        return self.shell(**settings).run_command(command, purpose=purpose, timeout=60)

    def output(self, command, purpose=Purpose.GATE, **settings):
        result = self.run(command, purpose, **settings)
        assert result.passed, result.tail
        return result.tail.strip()


class _Echo(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"served {self.path}".encode())

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """A web server on loopback. One on 127.0.0.2 stands for a host elsewhere."""

    def __init__(self, address="127.0.0.1"):
        super().__init__((address, 0), _Echo)
        self.requests = []
        self.port = self.server_port
        self.host = f"{address}:{self.port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_bind(self):
        self.socket.bind(self.server_address)  # The usual one looks its own name up, which is slow.
        self.server_port = self.socket.getsockname()[1]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def unix_server(path):
    server = socket.socket(socket.AF_UNIX)
    server.bind(str(path))
    server.listen()
    return server
