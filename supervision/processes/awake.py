"""Keeping a laptop from falling asleep while there is work."""

import shutil
import subprocess
import threading

# Each holds off idle sleep for as long as `cat` runs, and `cat` ends when its owner's pipe closes.
_INHIBITORS = (
    ("caffeinate", "-i", "cat"),
    ("systemd-inhibit", "--what=idle:sleep", "--who=ZQK", "--why=A run is at work", "cat"),
)


class KeepAwake:
    """Does nothing on a machine that has no such program, or refuses it."""

    def __init__(self) -> None:
        self._inhibitor: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def set(self, wanted: bool) -> None:
        with self._lock:
            if wanted and not self._inhibitor:
                self._inhibitor = _start()
            elif self._inhibitor and not wanted:
                _stop(self._inhibitor)
                self._inhibitor = None


def _start() -> "subprocess.Popen[bytes] | None":
    command = next((command for command in _INHIBITORS if shutil.which(command[0])), None)
    if command is None:
        return None
    try:
        return subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # with no terminal, it can't ask for a password
        )
    except OSError:
        return None


def _stop(inhibitor: "subprocess.Popen[bytes]") -> None:
    try:
        inhibitor.communicate(timeout=2)
    except subprocess.TimeoutExpired:
        inhibitor.kill()
        inhibitor.wait()
