"""A worker that kills itself with SIGKILL at each step of the forge's code that no earlier one died at.

    python dying_worker.py FILE worker

A step is the moment before a write to the database, and the moments before and after a write to the forge,
to a ref or to the change's folder. FILE lists the steps that are used up.
"""

import os
import re
import signal
import sys
import threading
from pathlib import Path

from django.db.backends.utils import CursorWrapper

from supervision.workspace.changes import create
from supervision.workspace.forge.transport import Transport
from supervision.workspace.git.command import Git
from zqk_site import cli

_FORGE_CODE = re.compile(
    r"supervision/(forge/|runs/issues/|runs/execution/(issue_branch|pull_request|ci_hold))"
)
_USED = Path(sys.argv.pop(1))
_turn = threading.Lock()


def die_once(moment):
    frame = sys._getframe()
    places = []
    while frame:
        if _FORGE_CODE.search(frame.f_code.co_filename):
            places.append(f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}")
        frame = frame.f_back
    step = f"{moment} at {' < '.join(places[:2])}"
    with _turn:
        if places and step not in _USED.read_text().splitlines():
            with _USED.open("a") as file:
                print(step, file=file)
            os.kill(os.getpid(), signal.SIGKILL)


def watch(owner, name, what_it_writes, *, also_after=True):
    function = getattr(owner, name)

    def watched(*args, **options):
        what = what_it_writes(*args)
        if what:
            die_once(f"before {what}")
        result = function(*args, **options)
        if what and also_after:
            die_once(f"after {what}")
        return result

    setattr(owner, name, watched)


watch(Transport, "send", lambda _, method, *rest: method != "GET" and method)
watch(Git, "run", lambda _, command, *rest: command in ("push", "update-ref") and command)
watch(create, "write_folder", lambda *_: "the folder")
watch(
    CursorWrapper,
    "_execute",
    lambda _, sql, *rest: sql.startswith(("INSERT", "UPDATE")) and "a row",
    also_after=False,
)
sys.exit(cli.main(sys.argv[1:]))
