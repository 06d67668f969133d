"""The forge's token reaches no program, in any tier."""

import pytest

from supervision.agents.access import agent_sandbox
from supervision.engine.profiles import AgentEntry
from supervision.processes.sandbox.grants import Purpose, Sandbox
from supervision.processes.sandbox.variables import filtered
from supervision.workspace.config.project_settings import load_settings
from tests.support.agents import registry_of
from tests.support.repos import write_files


def test_it_is_withheld_for_every_purpose_and_no_line_is_offered_to_pass_it(machine):
    machine.env |= {
        "NPM_FORGE": "made-up-for-this-test",
        "NPM_OTHER": "kept",
    }  # `setup` gets npm's variables.
    write_files(machine.repo, {"zqk.toml": '[forge]\ntoken_env = "NPM_FORGE"\n'})
    load_settings(machine.repo)

    for purpose in (Purpose.SETUP, Purpose.GATE, Purpose.GOAL, Purpose.HOOK):
        assert machine.output('echo "$NPM_FORGE$NPM_OTHER"', purpose, pass_env=["NPM_*"]) == "kept"
    (refusal,) = machine.run("set -u; echo $NPM_FORGE").refusals
    assert "the forge's token, which no program gets" in refusal.fix


@pytest.mark.parametrize(
    ("table", "gets"),
    [
        ("", {"GITHUB_TOKEN", "GH_TOKEN"}),
        ('[forge]\ntoken_env = "GITHUB_TOKEN"', {"GH_TOKEN"}),
        ('[forge]\nlabel = "zqk"', set()),
    ],
)
def test_copilot_does_not_get_the_forges_variable_as_its_key(tmp_path, monkeypatch, table, gets):
    env = {"GITHUB_TOKEN": "made-up-first", "GH_TOKEN": "made-up-second"}
    monkeypatch.setattr("supervision.processes.environment._remembered", env)
    write_files(tmp_path, {"zqk.toml": f"gates = []\n{table}"})
    load_settings(tmp_path)

    agent = registry_of(tmp_path, "")["copilot-cli"]
    sandbox = agent_sandbox(Sandbox(), agent, AgentEntry("copilot-cli"), env | {"HOME": str(tmp_path)})
    assert set(filtered(env, Purpose.AGENT, sandbox.pass_env)) == gets
