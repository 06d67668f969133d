"""Which sandbox works on this machine. Each is tried for real, once in a process."""

import os
import shutil
import subprocess
import sys
from enum import StrEnum
from functools import cache
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.engine.text import one_line

MODE_VARIABLE = "ZQK_SANDBOX"
MODES = ("auto", "full", "files", "off")
# Root would otherwise keep its capabilities inside, and could undo the mounts.
ISOLATION = ("--unshare-all", "--cap-drop", "ALL")
INSIDE = (sys.executable, "-I", "-S", str(Path(__file__).with_name("inside.py")))

_TRIAL = (*ISOLATION, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp")
_NOTHING = ("/bin/sh", "-c", ":")
_APPARMOR_RESTRICTION = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_TURN_OFF = f'If this machine is itself a sandbox, set {MODE_VARIABLE}=off, or mode = "off" under [sandbox].'


class Tier(StrEnum):
    FULL = "full"
    FILES = "files"
    OFF = "off"


def choose_tier(mode: str | None) -> Tier:
    """Never gives less than was asked for: it raises Refused, with the fix."""
    mode = mode or default_mode()
    if mode == "off":
        return Tier.OFF
    if mode != "files" and not why_not_full():
        return Tier.FULL
    if mode == "full":
        raise Refused(f'The sandbox is set to "full", which doesn\'t work here. {why_not_full()}')
    if why_not_files():
        problems = " ".join(filter(None, [why_not_files(), why_not_full()]))
        raise Refused(f"The sandbox doesn't work here, so nothing was started. {problems} {_TURN_OFF}")
    return Tier.FILES


def default_mode() -> str:
    written = os.environ.get(MODE_VARIABLE, "")
    mode = written.strip().lower() or "auto"
    if mode not in MODES:
        raise Refused(
            f'{MODE_VARIABLE} is "{one_line(written, 40)}". Set it to {", ".join(MODES)}, or unset it.'
        )
    return mode


def bubblewrap() -> str | None:
    return shutil.which("bwrap")


def why_not_full() -> str:
    """Says what stops the full tier and how to get it. It is empty where that tier works."""
    if sys.platform != "linux":
        return "The full tier needs Linux."
    if not (program := bubblewrap()):
        return "For the full tier, install bubblewrap, as in `sudo apt install bubblewrap`."
    if not (complaint := _complaint_of((program, *_TRIAL, *_NOTHING))):
        return ""
    fix = "For the full tier it needs user namespaces, which Docker's defaults and some kernels withhold."
    if _APPARMOR_RESTRICTION.exists() and _APPARMOR_RESTRICTION.read_text().strip() == "1":
        fix = "For the full tier, load AppArmor's profile bwrap-userns-restrict, from apparmor-profiles."
    return f'bubblewrap says "{complaint}". {fix}'


def why_not_files() -> str:
    if not (complaint := _complaint_of((*INSIDE, "--try", *library_folders()))):
        return ""
    return f'The files tier needs Landlock (Linux 5.13 or later) or macOS, and says "{complaint}".'


def allows_nesting(tier: Tier) -> bool:
    """Says whether an agent's own sandbox can start inside ours."""
    if tier is not Tier.FULL:
        return tier is Tier.OFF
    layer = (bubblewrap() or "bwrap", *_TRIAL)
    return not _complaint_of((*layer, *layer, *_NOTHING))


@cache
def library_folders() -> tuple[str, ...]:
    """Finds the files tier's library for `inside.py`, which starts with no site-packages."""
    from importlib.util import find_spec

    spec = find_spec("nono_py")
    return tuple(spec.submodule_search_locations or ()) if spec else ()


@cache
def _complaint_of(argv: tuple[str, ...]) -> str:
    try:
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, cwd="/", check=False)
    except OSError as error:
        return str(error)
    last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return one_line(last_line or f"exit {done.returncode}", 200) if done.returncode else ""
