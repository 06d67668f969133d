import sys
import time

import pytest

from supervision.processes.environment import child_environment
from supervision.processes.watchdog import Watchdog
from tests.support.processes import shell

PYTHON = f"{sys.executable} -S -c"
SLOW_WRITER = "import time\nprint(flush=True)\nwhile 1: open('log', 'a').write('x' * 200); time.sleep(.05)"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="I/O is counted on Linux only")


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def stalls(script, folder, *, within):
    """The script prints a line once it is set up."""
    with shell(script, folder, env=child_environment(run_id=1, repo=folder)) as child:
        assert child.process.stdout.readline()
        watchdog, deadline = Watchdog(child, idle=0.6), time.monotonic() + within
        while time.monotonic() < deadline:
            if (alarm := watchdog.check()) and alarm.stalled:
                return True
            time.sleep(0.03)
    return False


@pytest.mark.parametrize(
    "script",
    [
        "(echo; while :; do :; done) & wait",
        "zqk heartbeat --for 30m && echo && sleep 120",
        pytest.param(f'{PYTHON} "{SLOW_WRITER}"', marks=linux_only),
    ],
    ids=["cpu", "heartbeat", "slow writes"],
)
def test_a_silent_child_with_a_sign_of_life_outlives_the_limit(script, tmp_path):
    assert not stalls(script, tmp_path, within=1.5)


@pytest.mark.parametrize(
    "script",
    [
        "echo; sleep 120",
        "echo; while :; do sleep 1; done",
        "zqk heartbeat --for 30m; zqk heartbeat; echo; sleep 120",
    ],
)
def test_a_sleeping_child_stalls(script, tmp_path):
    assert stalls(script, tmp_path, within=20)


def test_silence_alone_warns_once_until_there_is_output():
    watchdog = Watchdog(idle=None, clock=(clock := Clock()))
    clock.now = 300
    warning = watchdog.check()
    assert not warning.stalled and "No output for 5m" in warning.message
    clock.now = 90_000
    assert watchdog.check() is None
    watchdog.saw_output()
    clock.now += 300
    assert watchdog.check() == warning


def test_an_open_tool_call_is_life():
    watchdog = Watchdog(idle=60, clock=(clock := Clock()))
    watchdog.saw_output(has_open_tool_call=True)
    clock.now = 600
    assert watchdog.check().busy
    watchdog.saw_output()
    clock.now = 660
    alarm = watchdog.check()
    assert alarm.stalled and "watchdog.idle" in alarm.message


def test_waiting_for_a_person_is_not_idleness():
    watchdog = Watchdog(idle=60, clock=(clock := Clock()))
    with watchdog.paused():
        clock.now = 600
        assert watchdog.check() is None
    assert watchdog.check() is None


def test_a_jump_of_the_wall_clock_is_not_a_stall(monkeypatch):
    watchdog, later = Watchdog(idle=600), time.time() + 7200
    monkeypatch.setattr(time, "time", lambda: later)
    assert watchdog.check() is None
