"""Prefect's zero-delay retries on its own local server, from a virtual environment of its own."""

import json
import os
import subprocess
import venv

import httpx

from supervision.processes.environment import free_port
from tests.support.needs import TOOLS
from tests.support.zqk import wait_for

VENV = TOOLS / "prefect"
QUIET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_UI_ENABLED": "false",
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
}
TIMING = """
import json, statistics, sys, time
from prefect import flow, task

marks = []

def fail_once():
    marks.append(time.perf_counter())
    if len(marks) % 2:
        raise RuntimeError("once")

def median_gap(call):
    marks.clear()
    for _ in range(int(sys.argv[1]) + 1):
        call()
    return 1000 * statistics.median([after - before for before, after in zip(marks[2::2], marks[3::2])])

retried = {"retries": 1, "retry_delay_seconds": 0}
in_flow = median_gap(flow(fail_once, **retried))
print(json.dumps([in_flow, flow(lambda: median_gap(task(fail_once, **retried)), name="tasks")()]))
"""


def retry_gaps(home, repeats):
    """Median milliseconds from a failure to its retry: of a flow, and of a task."""
    _install()
    home.mkdir()
    (home / "timing.py").write_text(TIMING)
    port = free_port()
    api = f"http://127.0.0.1:{port}/api"
    env = QUIET | {"PATH": os.defpath, "HOME": str(home), "PREFECT_HOME": str(home), "PREFECT_API_URL": api}
    command = [VENV / "bin/prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: _answers(f"{api}/health"), 180)
            timing = [VENV / "bin/python", home / "timing.py", str(repeats)]
            return json.loads(subprocess.check_output(timing, env=env))
        finally:
            server.terminate()


def _install():
    if not (VENV / "bin/prefect").exists():
        print("Installing Prefect, the reference, into .tools/prefect.")
        venv.create(VENV, with_pip=True)
        subprocess.run([VENV / "bin/pip", "install", "--quiet", "prefect>=3.9,<4"], check=True)


def _answers(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False
