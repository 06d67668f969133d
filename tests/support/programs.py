"""Starting a program other than the checkout's `zqk`, in the environment of a test's `Zqk`."""

import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.needs import ROOT
from tests.support.zqk import Started


@contextmanager
def running(zqk, *command, env=None):
    folder = Path(tempfile.mkdtemp(dir=zqk.folder))
    with (folder / "out").open("w") as out, (folder / "err").open("w") as err:
        process = subprocess.Popen(
            command,
            cwd=zqk.folder,
            env=zqk.env | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
        )
    started = Started(process, folder / "out", folder / "err")
    try:
        yield started
    finally:
        started.stop()


def finished(zqk, *command, env=None):
    with running(zqk, *command, env=env) as started:
        return started.finish()


def manage(zqk, *args, **env):
    return finished(zqk, sys.executable, ROOT / "manage.py", *args, env=env)
