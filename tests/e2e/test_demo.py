import json

import httpx
import pytest

from supervision.processes.sandbox.tiers import choose_tier
from tests.support.repos import write_files
from tests.support.zqk import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("set_up", ["embedded"])]


def test_the_demo_moves_fails_a_gate_catches_a_cheat_and_is_proven_without_starting_the_users_agents(
    zqk, tmp_path
):
    started = tmp_path / "started"
    write_files(
        tmp_path / "bin", dict.fromkeys(["gemini", "copilot", "claude"], f"#!/bin/sh\ntouch {started}\n")
    )
    for program in (tmp_path / "bin").iterdir():
        program.chmod(0o755)
    zqk.env |= {"PATH": f"{tmp_path / 'bin'}:{zqk.env['PATH']}", "TMPDIR": str(tmp_path)}
    del zqk.env["ZQK_SANDBOX"]

    with zqk.serving(command="demo") as server:
        assert httpx.get(f"{server.url}/healthz", trust_env=False).status_code == 200
        (home,) = tmp_path.glob("zqk-demo-*")
        zqk.env = {name: value for name, value in zqk.env.items() if not name.startswith("ZQK_")} | {
            "ZQK_HOME": str(home)
        }
        zqk.home = home
        wait_for(lambda: zqk.sql("SELECT id FROM supervision_run WHERE state IN ('completed', 'failed')"))
        story = zqk.python(
            "import json; print(json.dumps([[a.agent, a.cause] for a in Attempt.objects.all()]))"
        )
        run = zqk("status", 1, "--json").json
        held_by = zqk.sql("SELECT DISTINCT sandbox FROM supervision_attempt")

    assert json.loads(story) == [
        ["gemini-cli", "agent-not-installed"],
        ["local-llm-acp", "gate-failed"],
        ["local-llm-acp", "gate-failed"],
        ["local-llm-acp", ""],
        ["local-llm-acp", ""],
    ]
    assert (run["state"], run["verified"], run["review"]) == ("completed", True, "approved")
    assert (run["proof"]["level"], run["proof"]["concerns"]) == ("proven", [])
    assert held_by == [(choose_tier("auto"),)]
    assert server.finish().code == 0
    assert not started.exists() and not home.exists()
