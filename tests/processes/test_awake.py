import shutil

from supervision.processes.awake import KeepAwake
from tests.support.processes import is_alive
from tests.support.zqk import wait_for


def test_one_inhibitor_runs_for_as_long_as_it_is_wanted(tmp_path, monkeypatch):
    pids, program = tmp_path / "pids", tmp_path / "caffeinate"
    pids.touch()
    program.write_text(f"#!/bin/sh\necho $$ >> {pids}\nexec {shutil.which('cat')}\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    awake = KeepAwake()
    awake.set(True)
    awake.set(True)
    assert is_alive(pid := int(wait_for(pids.read_text)))
    awake.set(False)
    assert not is_alive(pid) and pids.read_text() == f"{pid}\n"
