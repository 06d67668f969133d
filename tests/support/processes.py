"""Starting and watching real processes."""

import os
from contextlib import suppress

import psutil

from supervision.processes.spawn import supervised_process


def shell(script, folder, *, lock=None, env=None, **options):
    return supervised_process(["sh", "-c", script], cwd=folder, env=env or os.environ, lock=lock, **options)


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False
