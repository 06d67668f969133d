import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from supervision.processes import tree
from supervision.processes.guard import evict
from supervision.processes.locks import LockBusy, hold_lock
from supervision.processes.output import pump
from supervision.processes.spawn import supervised_process
from supervision.processes.stopping import Stopped
from tests.support.needs import ROOT
from tests.support.processes import is_alive, shell
from tests.support.zqk import wait_for

NOTE_AND_SLEEP = "import os, time; print(os.getpid(), file=open('pids', 'a'), flush=True); time.sleep(120)"
DAEMON = f"import os; os.fork() and os._exit(0); os.setsid(); os.fork() and os._exit(0); {NOTE_AND_SLEEP}"
FAMILY = f"""
sleep 120 & echo $! >> pids
{sys.executable} -S -c "{DAEMON}"
env -i {sys.executable} -S -c "{DAEMON}"
until [ $(wc -l < pids) -eq 3 ]; do sleep 0.02; done; echo ready
"""
STUBBORN = "trap '' TERM; echo $$ > pids; echo ready; while :; do echo x >> work; sleep 0.02; done"
WORKER = """
import pathlib, sys, time
from tests.support.processes import shell
folder = pathlib.Path(sys.argv[2])
with shell(sys.argv[1], folder, lock=folder / "lock") as child:
    print(child.process.stdout.readline(), flush=True)
    time.sleep(120)
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can follow `env -i`")


def living(folder):
    return [pid for pid in map(int, (folder / "pids").read_text().split()) if is_alive(pid)]


@contextmanager
def worker_running(script, folder):
    with subprocess.Popen(
        [sys.executable, "-c", WORKER, script, folder], cwd=ROOT, stdout=subprocess.PIPE
    ) as worker:
        try:
            assert b"ready" in worker.stdout.readline()
            yield worker
        finally:
            worker.kill()


@linux_only
def test_descendants_end_when_the_program_exits(tmp_path):
    with shell(FAMILY, tmp_path) as child:
        assert pump(child, on_output=lambda *_: None) == 0
    assert living(tmp_path) == []


@linux_only
def test_descendants_end_when_the_caller_fails(tmp_path):
    with pytest.raises(KeyError), shell(FAMILY + "sleep 120", tmp_path) as child:
        child.process.stdout.readline()
        assert len(living(tmp_path)) == 3
        raise KeyError
    assert living(tmp_path) == []


@linux_only
def test_descendants_end_when_the_worker_is_killed(tmp_path):
    with worker_running(FAMILY + "sleep 120", tmp_path):
        assert len(living(tmp_path)) == 3
    with hold_lock(tmp_path / "lock"):
        assert living(tmp_path) == []


def test_a_daemon_is_found_without_proc(tmp_path, monkeypatch):
    monkeypatch.setattr(tree, "_HAS_PROC", False)
    with shell(f'{sys.executable} -S -c "{DAEMON}"', tmp_path):
        wait_for(lambda: (tmp_path / "pids").exists() and living(tmp_path))
    assert living(tmp_path) == []


def test_a_program_that_ignores_sigterm_is_dead_before_the_next_starts(tmp_path):
    with worker_running(STUBBORN, tmp_path):
        assert living(tmp_path)
    with shell("true", tmp_path, lock=tmp_path / "lock"):
        assert living(tmp_path) == []


def test_a_paused_worker_loses_its_program_and_lock(tmp_path):
    with worker_running("echo $$ > pids; echo ready; sleep 120", tmp_path) as worker:
        assert not evict(tmp_path / "lock", only_if_paused=True)
        worker.send_signal(signal.SIGSTOP)
        wait_for(lambda: evict(tmp_path / "lock", only_if_paused=True))
        with hold_lock(tmp_path / "lock", lock_wait=10):
            assert living(tmp_path) == []
        assert is_alive(worker.pid)


def test_ending_one_tree_spares_its_neighbour(tmp_path):
    with shell("sleep 120", tmp_path) as first, shell("sleep 120", tmp_path) as second:
        first.end()
        assert (is_alive(first.process.pid), is_alive(second.process.pid)) == (False, True)


def test_nothing_starts_while_the_lock_is_held(tmp_path):
    lock = tmp_path / "lock"
    with hold_lock(lock):
        with (
            pytest.raises(LockBusy, match="nothing was started"),
            shell("touch ran", tmp_path, lock=lock, lock_wait=0),
        ):
            pass
        with pytest.raises(Stopped), shell("touch ran", tmp_path, lock=lock, should_stop=lambda: True):
            pass
    assert not (tmp_path / "ran").exists()


def test_a_missing_program_frees_the_lock_and_leaks_no_file(tmp_path):
    lock, before = tmp_path / "lock", len(os.listdir("/dev/fd"))
    with (
        pytest.raises(FileNotFoundError),
        supervised_process(["no-such-program"], cwd=tmp_path, env={}, lock=lock),
    ):
        pass
    with shell("true", tmp_path, lock=lock, lock_wait=0):
        pass
    assert len(os.listdir("/dev/fd")) <= before
