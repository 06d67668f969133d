"""How many git processes a passing run starts, and how many a person's commit sets off.

    python -m tests.benchmarks.git_processes

A script named `git`, first on the PATH, counts them. A run is counted from `zqk run` to the command's exit,
in a new project. A commit is made under `zqk serve`, to the very file that each unmerged run has changed.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.project import LANDS_BY_ITSELF, check_proven, make_project, sandboxed_home
from tests.support.repos import git, write_files
from tests.support.zqk import add_change

AIM = 70
QUIET_SECONDS = 5  # A worker looks at a project's branches every three.


class Counter:
    def __init__(self, zqk):
        self._log = zqk.folder / "git-processes"
        shim = zqk.folder / "counting/git"
        write_files(
            shim.parent, {"git": f'#!/bin/sh\necho >> {self._log}\nexec {shutil.which("git")} "$@"\n'}
        )
        shim.chmod(0o755)
        zqk.env["PATH"] = f"{shim.parent}{os.pathsep}{zqk.env['PATH']}"
        self._log.touch()

    def take(self):
        """Returns how many have started since it was last asked."""
        count = self._log.stat().st_size
        self._log.write_text("")
        return count

    def take_once_quiet(self):
        count = self.take()
        while True:
            time.sleep(QUIET_SECONDS)
            if not (more := self.take()):
                return count
            count += more


def of_a_run(zqk, counter, repo):
    counter.take()
    check_proven(zqk.run(repo, add_change(repo)))
    return counter.take()


def of_a_commit(zqk, counter, repo, text):
    with zqk.serving():
        counter.take_once_quiet()
        write_files(repo, {"app.sh": f"TOTAL=1  # {text}\n"})
        git(repo, "commit", "-q", "-m", "Edit", "app.sh")
        return counter.take_once_quiet()


def main(folder):
    repo = make_project(folder / "repo")
    with sandboxed_home(folder) as zqk:
        counter = Counter(zqk)
        completed = of_a_run(zqk, counter, repo)
        landed = of_a_run(zqk, counter, make_project(folder / "landing", settings=LANDS_BY_ITSELF))
        with_one = of_a_commit(zqk, counter, repo, "one")
        check_proven(zqk.run(repo, *(add_change(repo, f"more-{number}") for number in range(9))))
        with_ten = of_a_commit(zqk, counter, repo, "ten")
    print(f"a passing run: {completed} git processes, and {landed} with its landing, against an aim of {AIM}")
    print(f"a person's commit: {with_one} with 1 unmerged run, and {with_ten} with 10")
    # The process that reads objects is renewed now and then, which may fall in either count.
    return landed <= AIM and with_ten <= with_one + 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else 1)
