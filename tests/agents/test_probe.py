import pytest

from supervision.agents.billing import Billing
from supervision.agents.probe import probe, probe_all
from supervision.agents.registry import load_registry
from tests.support.agents import registry_of, stand_in
from tests.support.repos import write_files
from tests.support.scripted_model import ScriptedModel, closed_url

CLAUDE_PLAN = {".claude/.credentials.json": '{"claudeAiOauth": {"subscriptionType": "max"}}'}
GEMINI_PLAN = {".gemini/settings.json": '{"security": {"auth": {"selectedType": "oauth-personal"}}}'}


def test_on_a_bare_machine_every_agent_has_a_fix(tmp_path):
    probes = probe_all(load_registry(), {"PATH": str(tmp_path)})
    assert probes and all(not found.installed and found.problem and found.fix for found in probes)


def test_a_built_in_program_tells_its_version(tmp_path):
    agent = stand_in(
        tmp_path, "assert sys.argv[1:] == ['--version']; print('codex-cli 0.7.3')", agent="codex-cli"
    )
    found = probe(agent, {})
    assert (found.installed, found.is_ready, found.version) == (True, True, "0.7.3")


def test_a_broken_install_is_not_ready(tmp_path):
    found = probe(stand_in(tmp_path, "sys.exit('Cannot find module x')", agent="codex-cli"), {})
    assert found.installed and not found.is_ready and "Cannot find module x" in found.problem


def test_a_users_own_program_is_never_started(tmp_path):
    assert probe(stand_in(tmp_path, f"open({str(tmp_path / 'started')!r}, 'w')"), {}).is_ready
    assert not (tmp_path / "started").exists()


@pytest.mark.parametrize(
    ("agent", "files", "variables", "toml", "billing", "reason"),
    [
        ("claude-cli", CLAUDE_PLAN, {}, "", Billing.SUBSCRIPTION, ".credentials.json"),
        ("claude-cli", CLAUDE_PLAN, {"ANTHROPIC_API_KEY": "k9"}, "", Billing.API_KEY, "unset_env"),
        (
            "claude-cli",
            CLAUDE_PLAN,
            {"ANTHROPIC_API_KEY": "k9"},
            'unset_env = ["ANTHROPIC_API_KEY"]',
            Billing.SUBSCRIPTION,
            "",
        ),
        ("gemini-cli", GEMINI_PLAN, {"GEMINI_API_KEY": "k9"}, "", Billing.SUBSCRIPTION, "oauth-personal"),
        ("codex-cli", {".codex/auth.json": '{"OPENAI_API_KEY": "k9"}'}, {}, "", Billing.API_KEY, "auth.json"),
        ("codex-cli", {".codex/auth.json": "{"}, {}, "", Billing.UNKNOWN, ""),
    ],
)
def test_what_will_be_billed(tmp_path, agent, files, variables, toml, billing, reason):
    write_files(tmp_path, files)
    found = probe(stand_in(tmp_path, "", agent=agent, toml=toml), {"HOME": str(tmp_path), **variables})
    assert found.billing is billing
    assert reason in found.billing_reason and "k9" not in found.billing_reason


def test_the_local_agent_is_ready_only_while_its_server_is_up(tmp_path):
    def probed(url):
        return probe(registry_of(tmp_path, f'agents.local-llm.base_url = "{url}"')["local-llm"], {})

    with ScriptedModel() as model:
        up, down = probed(model.url), probed(closed_url())
    assert (up.is_ready, up.billing) == (True, Billing.FREE)
    assert "can't be reached" in down.problem
