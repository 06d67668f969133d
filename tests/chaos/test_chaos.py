import subprocess
import sys

import pytest

from tests.support.needs import ROOT, TOOLS, missing


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    "set_up", ["embedded", pytest.param("scale-out", marks=[pytest.mark.scale_out, pytest.mark.exhaustive])]
)
def test_the_invariants_hold_through_each_kind_of_fault(request, set_up):
    if not (TOOLS / "gitea").exists():
        missing("Gitea is not installed for the tests; .ci/install does that")
    if set_up == "scale-out":
        for server in ("postgresql", "redis_server"):
            request.getfixturevalue(server)  # skips, with the reason, where it is not installed

    command = [sys.executable, "-m", "tests.chaos", "--setup", set_up, "--changes", "12"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
