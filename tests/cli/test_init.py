from dataclasses import replace

import pytest

from supervision.engine.settings import WatchdogSettings
from supervision.workspace.config.project_settings import load_settings
from tests.support.repos import make_repo
from tests.support.zqk import path_without_agents
from zqk_site.cli import main


def test_the_starter_file_says_what_was_detected_and_sets_an_idle_limit(tmp_path, monkeypatch):
    package = {'web "é"/package.json': '{"scripts": {"test": "jest"}}', 'web "é"/package-lock.json': ""}
    repo = make_repo(tmp_path, package | {"api/go.mod": "", ".gitignore": ".env", ".env": ""})
    detected = load_settings(repo)
    monkeypatch.chdir(repo / "api")
    assert main(["init"]) == 0
    assert (len(detected.gates), detected.copy) == (2, (".env",))
    written = load_settings(repo)
    assert written.defaults.preset == "overnight"
    assert written == replace(
        detected, gates_detected=False, watchdog=WatchdogSettings(idle=1200), defaults=written.defaults
    )


def test_a_repository_without_tests_is_told_so(tmp_path, capsys):
    assert main(["init", "--repo", str(make_repo(tmp_path, {}))]) == 0
    assert "unverified" in capsys.readouterr().out
    assert load_settings(tmp_path).gates == ()


@pytest.mark.parametrize(
    ("files", "agent"),
    [({}, "mine"), ({"openspec/agent-harness.json": '{"stepAgents": {"apply": "codex-cli"}}'}, None)],
)
def test_the_default_agent_is_an_installed_one_unless_the_harness_names_its_own(
    tmp_path, zqk_home, monkeypatch, path_links, files, agent
):
    monkeypatch.setenv("PATH", path_without_agents(path_links))
    (zqk_home / "agents.toml").write_text(
        '[agents.mine]\ncommand = ["/bin/true"]\nprovider = "local"\nprotocol = "text"\n'
    )
    assert main(["init", "--repo", str(make_repo(tmp_path, files))]) == 0
    assert load_settings(tmp_path).defaults.agent == agent


def test_an_existing_file_is_never_overwritten(tmp_path, capsys):
    assert main(["init", "--repo", str(make_repo(tmp_path, {"zqk.toml": "# mine"}))]) == 2
    assert "left as it is" in capsys.readouterr().err
    assert (tmp_path / "zqk.toml").read_text() == "# mine"
