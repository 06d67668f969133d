"""Faults that can only be put into a ZQK process from inside, as it starts."""

import tempfile
from pathlib import Path

# Of the messages that it sends, a fifth are lost and a fifth go twice.
UNRELIABLE_MESSAGES = """
import os, random, celery
chance, send = random.Random(os.environ["MESSAGES_SEED"]), celery.Celery.send_task

def send_unreliably(*args, **options):
    copies = chance.choice([0, 1, 1, 1, 2])
    with open(os.environ["MESSAGES_LOG"], "a") as log:
        log.write(str(copies))
    for _ in range(copies):
        send(*args, **options)

celery.Celery.send_task = send_unreliably
"""

# SIGUSR1 moves the wall clock, and not the monotonic one, two hours on: as a laptop's sleep does.
SLEEPING_LAPTOP = """
import signal, time, time_machine
signal.signal(signal.SIGUSR1, lambda *_: time_machine.travel(time.time() + 7200).start())
"""


def hooked(zqk, code):
    """The variables under which Python runs `code` first."""
    folder = tempfile.mkdtemp(dir=zqk.folder)
    Path(folder, "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": folder}
