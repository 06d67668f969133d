"""What the benchmarks of whole runs share: a home with the sandbox on, and a change that can be proven."""

from contextlib import closing, contextmanager

from tests.support.repos import make_repo
from tests.support.zqk import Zqk

# The gate is one test, which takes no time and reports in TAP.
CHECK = """\
echo 1..1
. ./app.sh
if [ "$TOTAL" = 2 ]; then echo "ok 1 - total"; else echo "not ok 1 - total"; exit 1; fi
"""
SETTINGS = '[[gates]]\nname = "tests"\ncommand = "sh tests/check.sh"\n'
LANDS_BY_ITSELF = '[merge]\nauto = "proven"\n'
BROKEN = {"app.sh": "TOTAL=1\n"}
FIX = "echo TOTAL=2 > app.sh; tick; echo Done."


def make_project(folder, files=0, settings=""):
    modules = {f"src/part_{each // 50}/module_{each}.py": f"VALUE = {each}\n" for each in range(files)}
    return make_repo(folder, modules | BROKEN | {"tests/check.sh": CHECK, "zqk.toml": settings + SETTINGS})


@contextmanager
def sandboxed_home(folder):
    """Its agent fixes the project, and approves as the verifier. Making the database is no part of a run."""
    with closing(Zqk(folder / "zqk", folder / "links")) as zqk:
        del zqk.env["ZQK_SANDBOX"]
        zqk.actor(apply=FIX, verify="echo 'Verdict: approved'")
        zqk("status")
        yield zqk


def check_proven(ran):
    """A run that skipped the sandbox or the proof would flatter the figure."""
    assert ran.code == 0, ran.err
    for run in ran.lines:
        assert run["proof"]["level"] == "proven", run["proof"]
        assert "off" not in {attempt["sandbox"] for attempt in run["attempts"]}
