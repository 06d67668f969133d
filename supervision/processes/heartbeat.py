"""A child's word to the watchdog that quiet work is going on: a file that holds a deadline."""

import math
import os
import time
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.processes.atomic import PRIVATE, atomic_write

VARIABLE = "SUPERVISED_HEARTBEAT"


def file_in(scratch: Path) -> Path:
    """It is in the program's temporary folder, which an agent's own sandbox lets it write too."""
    return scratch / "tmp" / "zqk-heartbeat"


def announce(file: Path, seconds: float) -> None:
    """The latest word stands, so a short one ends a long one early."""
    try:
        with atomic_write(file, PRIVATE) as draft:
            draft.write_text(str(time.monotonic() + seconds))
    except OSError as error:
        raise Refused(
            f"Can't write the heartbeat to {file}: {error.strerror}. "
            "Let this command write there, or print a line now and then instead."
        ) from error


def announced_until(file: Path) -> float:
    """The deadline on the monotonic clock, which all of a host's processes share."""
    try:
        with open(os.open(file, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as stream:
            return float(stream.read(64) or b"")
    except (OSError, ValueError):
        return -math.inf
