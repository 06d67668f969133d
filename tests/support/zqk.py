"""Driving the real `zqk` command, in a home of its own and with no real agent on its PATH."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psycopg
import tomlkit

from supervision.agents.programs import PROGRAMS
from tests.support.repos import write_files

ACTOR = Path(__file__).with_name("actor.sh")
STAGES = ("propose", "review", "apply", "verify")
_HIDDEN = {program.command[0] for program in PROGRAMS.values()} | {"gh", "openspec", "systemd-inhibit"}


def wait_for(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {condition}"
        time.sleep(0.05)
    return value


def add_change(
    repo, name="fix", *, agent="actor", tasks="- [ ] 1.1 Do it\n", proposal="# Fix it\n", **harness
):
    """An uncommitted change, autonomous with one attempt unless the harness keys say otherwise."""
    defaults = {"autonomyLevel": "autonomous", "stepAgents": dict.fromkeys(STAGES, agent)}
    files = {"proposal.md": proposal, "tasks.md": tasks, "harness.json": json.dumps(defaults | harness)}
    write_files(repo / "openspec/changes" / name, {file: text for file, text in files.items() if text})
    return name


def acting(*fallbacks, attempts=3, **allowances):
    """The harness keys that let the supervisor act."""
    supervisor = {"mode": "act", "allowProviderChange": True, **allowances}
    if fallbacks:
        supervisor["fallback"] = {"apply": list(fallbacks)}
    return {"maxStageAttempts": attempts, "supervisor": supervisor}


@cache
def path_without_agents(links):
    """This Python's folder, then the PATH. A folder that holds an agent is replaced by links to the rest."""
    folders = [str(Path(sys.executable).parent)]
    for number, folder in enumerate(map(Path, os.environ["PATH"].split(os.pathsep))):
        if any((folder / name).exists() for name in _HIDDEN if os.sep not in name):
            others, folder = (
                [each for each in folder.iterdir() if each.name not in _HIDDEN],
                links / str(number),
            )
            folder.mkdir(parents=True)
            for program in others:
                (folder / program.name).symlink_to(program)
        folders.append(str(folder))
    path = os.pathsep.join(folders)
    found = [name for name in _HIDDEN if os.sep not in name and shutil.which(name, path=path)]
    assert not found, f"{found} is beside {sys.executable}. Run the tests from a virtual environment."
    return path


@dataclass
class Actor:
    folder: Path

    def prompts(self, stage="apply", change="fix"):
        files = sorted(
            self.folder.glob(f"{change}.{stage}.*.prompt"), key=lambda file: int(file.suffixes[-2][1:])
        )
        return [file.read_text() for file in files]

    def note(self, name):
        """What a step wrote to $NOTES/name, once it has."""
        return wait_for(lambda: (self.folder / name).exists() and (self.folder / name).read_text().strip())


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def attempts(self):
        return [
            (each["stage"], each["agent"], each["cause"] or each["outcome"]) for each in self.json["attempts"]
        ]

    @property
    def actions(self):
        return [decision["action"] for decision in self.json["decisions"]]


@dataclass
class Started:
    process: subprocess.Popen
    out: Path
    err: Path

    def finish(self, seconds=120):
        return Ran(self.process.wait(seconds), self.out.read_text(), self.err.read_text())

    def says(self, pattern):
        def search():
            has_ended = self.process.poll() is not None
            text = self.out.read_text() + self.err.read_text()
            found = re.search(pattern, text)
            assert found or not has_ended, text
            return found

        return wait_for(search)

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.finish()


@dataclass
class Served(Started):
    url: str = ""
    sign_in_link: str = ""


class Home:
    """A ZQK home, its scripted agents, and an environment that holds nothing of the developer's."""

    def __init__(self, folder, links, **variables):
        self.folder = folder
        self.home = folder / "zqk-home"
        (folder / "user").mkdir(parents=True)
        self.home.mkdir(mode=0o700)
        kept = {
            name: os.environ[name] for name in ("LANG", "TMPDIR", "PYTHONPYCACHEPREFIX") if name in os.environ
        }
        own = {"PATH": path_without_agents(links), "HOME": str(folder / "user"), "ZQK_HOME": str(self.home)}
        own["ZQK_SANDBOX"] = "off"  # A test of the true default removes this.
        # A gate that runs pytest would spend most of its time importing this project's plugins.
        self.env = kept | own | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | variables

    def add_agent(self, name, **table):
        path = self.home / "agents.toml"
        document = tomlkit.parse(path.read_text() if path.exists() else "")
        document.setdefault("agents", {})[name] = table
        path.write_text(tomlkit.dumps(document))

    def actor(self, name="actor", *, provider="local", settings=None, **script):
        """An agent that plays a shell script, or one of a list in turn, for each stage named."""
        folder = self.folder / "actors" / name
        shutil.rmtree(folder / "steps", ignore_errors=True)
        (folder / "steps").mkdir(parents=True)
        for stage, steps in script.items():
            for turn, step in enumerate([steps] if isinstance(steps, str) else steps, 1):
                (folder / "steps" / f"{stage}.{turn}").write_text(step + "\n")
        command = ["/bin/sh", str(ACTOR), str(folder)]
        table = dict(settings or {})
        if "ZQK_SANDBOX" not in self.env:
            table.setdefault("write", [str(folder)])
        self.add_agent(name, command=command, provider=provider, protocol="text", **table)
        return Actor(folder)


class Zqk(Home):
    def __init__(self, folder, links, **variables):
        super().__init__(folder, links, **variables)
        self.program = [sys.executable, "-P", "-m", "zqk_site"]
        self._started = []

    def __call__(self, *args, **options):
        return self.start(*args, **options).finish()

    def run(self, repo, *changes):
        return self("run", *(changes or ["fix"]), "--repo", repo, "--json")

    def start(self, *args, cwd=None, stdin=subprocess.DEVNULL, env=None):
        out, err = (self.folder / f"{len(self._started)}.{name}" for name in ("out", "err"))
        with out.open("w") as stdout, err.open("w") as stderr:
            process = subprocess.Popen(
                [*self.program, *map(str, args)],
                cwd=cwd or self.folder,
                env=self.env | (env or {}),
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
            )
        self._started.append(process)
        return Started(process, out, err)

    @contextmanager
    def serving(self, *args, command="serve"):
        started = self.start(command, "--port", "0", *args)
        link, url = started.says(r"Sign in.*?((http://[^/]+)/\S+)\n").groups()
        try:
            yield Served(**vars(started), url=url, sign_in_link=link)
        finally:
            if started.process.poll() is None:
                started.stop()

    def python(self, code):
        """Runs statements against this home's database, with `actions` and the models at hand."""
        opening = (
            "from zqk_site.bootstrap import start_django; start_django()\n"
            "from supervision.models import *; from supervision.runs import actions\n"
        )
        done = subprocess.run(
            [sys.executable, "-P", "-c", opening + code], env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def connect(self):
        if url := self.env.get("ZQK_DATABASE_URL"):
            return psycopg.connect(url, autocommit=True)
        return sqlite3.connect(self.home / "zqk.sqlite3", timeout=60, isolation_level=None)

    def sql(self, statement):
        """A look at the database that is cheap enough to repeat in a wait, which `python` is not."""
        with closing(self.connect()) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def audit(self):
        return self("audit", "export").lines

    def start_from(self, database):
        """A copy of a migrated SQLite file saves each test its own migration."""
        shutil.copyfile(database, self.home / "zqk.sqlite3")

    def close(self):
        for process in self._started:
            if process.poll() is None:
                process.send_signal(signal.SIGCONT)
                process.terminate()
                try:
                    process.wait(20)
                except subprocess.TimeoutExpired:
                    process.kill()
