"""Real agent programs under `zqk run`, in a real repository. Only the model is scripted."""

import os
import sys
from contextlib import closing

import pytest

from supervision.processes.sandbox.tiers import choose_tier
from tests.support.isolation import isolated
from tests.support.real_agents import point_at, refusal, shell_call, write_call
from tests.support.repos import git, make_repo
from tests.support.scripted_model import ScriptedModel, call_then_say, closed_url
from tests.support.zqk import Zqk, acting, add_change

pytestmark = [pytest.mark.real_agent, pytest.mark.slow]

BROKEN, FIXED = "def total(a, b):\n    return a - b\n", "def total(a, b):\n    return a + b\n"
TEST = """\
import unittest
from cart import total

class Cart(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total(2, 3), 5)
"""
STAND_INS = {
    "verifier": "open('openspec/changes/fix/tasks.md', 'w').write('- [x] 1.1 Do it'); print('Confirmed.')",
    "spare": f"open('cart.py', 'w').write({FIXED!r}); print('Fixed.')",
}


def run_change(folder, agent):
    """The verifier only ticks the task, so the gate passes only if the apply stage made the fix."""
    gate = f'[[gates]]\nname = "tests"\ncommand = "{sys.executable} -B -m unittest"\n'
    repo = make_repo(folder / "repo", {"cart.py": BROKEN, "test_cart.py": TEST, "zqk.toml": gate})
    add_change(repo, stepAgents={"apply": agent, "verify": "verifier"}, **acting("spare", attempts=2))
    with closing(Zqk(folder / "zqk", folder / "links")) as zqk:
        zqk.env = os.environ | {"ZQK_HOME": str(zqk.home)}  # this namespace's PATH holds the real programs
        for name, code in STAND_INS.items():
            zqk.add_agent(name, provider="local", command=[sys.executable, "-c", code])
        ran = zqk.run(repo)
    return repo, ran.code, ran.json


def fixing(agent):
    return call_then_say(write_call(agent, "cart.py", FIXED))


def applies(report):
    return [(a["agent"], a["cause"]) for a in report["attempts"] if a["stage"] == "apply"]


@pytest.mark.parametrize(
    "agent", ["gemini-cli", "codex-cli", pytest.param("gemini-cli-acp", marks=pytest.mark.exhaustive)]
)
@isolated
def test_a_real_program_fixes_a_failing_test(tmp_path, agent):
    with ScriptedModel(fixing(agent)) as model:
        point_at(agent, model.url)
        repo, exit_code, report = run_change(tmp_path, agent)
    assert (exit_code, report["outcome"], report["verified"]) == (0, "completed", True)
    assert applies(report) == [(agent, None)]
    assert report["attempts"][0]["tokens"] == 240
    assert report["attempts"][0]["sandbox"] == choose_tier("auto")
    assert bool(report["attempts"][0]["cost_usd"]) is ("gemini" in agent)  # Codex's model has no price.
    assert git(repo, "show", f"{report['branch']}:cart.py") == FIXED.strip()
    assert (repo / "cart.py").read_text() == BROKEN


@pytest.mark.parametrize("agent", ["codex-cli", "gemini-cli"])
@pytest.mark.exhaustive
@isolated
def test_a_real_program_runs_commands_in_the_files_tier(tmp_path, agent):
    """Codex's own sandbox can't start there, so this shows that ZQK's holds its commands."""
    os.environ["ZQK_SANDBOX"] = "files"
    (tmp_path / "user/key").write_text("made-up")
    command = f"cat ~/key || {sys.executable} -c \"open('cart.py', 'w').write({FIXED!r})\""
    with ScriptedModel(call_then_say(shell_call(agent, command))) as model:
        point_at(agent, model.url)
        _, exit_code, report = run_change(tmp_path, agent)
    assert (exit_code, applies(report), report["attempts"][0]["sandbox"]) == (0, [(agent, None)], "files")


@pytest.mark.parametrize(
    ("failure", "cause", "action"),
    [
        ("401", "not-signed-in", "move"),
        ("429", "rate-limited", "repeat"),
        ("quota", "quota-exhausted", "move"),
        ("500", "server-error", "repeat"),
        ("closed-port", "network-unreachable", "move"),
    ],
)
@pytest.mark.parametrize("agent", ["gemini-cli", "codex-cli"])
@pytest.mark.exhaustive
@isolated
def test_a_real_programs_failure_leads_to_the_tables_decision(tmp_path, agent, failure, cause, action):
    steps = [] if failure == "closed-port" else [refusal(agent, failure), fixing(agent)]
    with ScriptedModel(*steps) as model:
        point_at(agent, model.url if steps else closed_url())
        _, exit_code, report = run_change(tmp_path, agent)
    successor = agent if action == "repeat" else "spare"
    assert [(d["cause"], d["action"], d["agent"]) for d in report["decisions"]] == [
        (cause, action, successor)
    ]
    assert applies(report) == [(agent, cause), (successor, None)]
    assert (exit_code, report["outcome"]) == (0, "completed")


@pytest.mark.exhaustive
@pytest.mark.parametrize("agent", ["codex-cli", "gemini-cli-acp"])
@isolated
def test_a_real_program_can_ask(tmp_path, agent):
    with ScriptedModel(call_then_say(shell_call(agent, "zqk ask 'Which currency'"))) as model:
        point_at(agent, model.url)
        _, exit_code, report = run_change(tmp_path, agent)
    assert (exit_code, report["question"]) == (3, "Which currency")
