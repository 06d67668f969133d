import os
from datetime import timedelta

import pytest
from django.utils import timezone

from supervision.models import AgentHealth, AuditEntry
from tests.support.rows import make_attempt, make_run, make_user

pytestmark = pytest.mark.django_db
HOUR = timedelta(hours=1)


@pytest.fixture(autouse=True)
def program(tmp_path, monkeypatch, client):
    """A stand-in for Claude Code, alone on the PATH, that leaves a mark when it is started."""
    program = tmp_path / "claude"
    program.write_text(f"#!/bin/sh\n: > {tmp_path}/started\necho 2.1.34\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "fake-key-0123456789")
    client.force_login(make_user())
    return program


def listed(client, agent="claude-cli"):
    context = client.get("/agents/").context
    return next(each for each in context["present"] + context["absent"] if each.agent.id == agent)


def failed(cause, **fields):
    return AgentHealth.objects.create(agent="claude-cli", cause=cause, failed_at=timezone.now(), **fields)


def test_opening_the_page_starts_no_program_and_a_viewer_can_ask_for_none(client, program):
    assert "/agents/claude-cli/probe/" in client.get("/agents/").text
    client.force_login(make_user("viewer"))
    assert "/agents/claude-cli/" not in client.get("/agents/").text
    assert {client.post(f"/agents/claude-cli/{name}/").status_code for name in ("probe", "check")} == {403}
    assert not program.with_name("started").exists()


def test_a_probe_is_stored_and_shown_without_the_key(client, program):
    client.post("/agents/claude-cli/probe/")
    client.post("/agents/codex-cli/probe/")
    page = client.get("/agents/").text
    assert program.with_name("started").exists()
    assert all(words in page for words in ("2.1.34", "API key", "<code>codex</code> is not on the PATH"))
    assert "fake-key" not in page
    assert (listed(client).state, listed(client, "codex-cli").state) == ("ready", "not installed")


def test_a_probe_goes_out_of_date_with_age_or_an_edit(client, zqk_home):
    client.post("/agents/claude-cli/probe/")
    assert not listed(client).needs_probe
    AgentHealth.objects.update(probed_at=timezone.now() - 2 * HOUR)
    assert listed(client).needs_probe
    AgentHealth.objects.update(probed_at=timezone.now() - HOUR / 2)
    (zqk_home / "agents.toml").touch()
    assert listed(client).needs_probe
    os.utime(zqk_home / "agents.toml", (0, 0))
    assert not listed(client).needs_probe


def test_only_a_persons_check_lifts_an_outage_and_it_is_audited(client):
    failed("quota-exhausted", evidence="<b>Limit hit", back_at=timezone.now() + HOUR)
    client.post("/agents/claude-cli/probe/")
    assert listed(client).state == "down"
    assert "&lt;b&gt;Limit hit" in client.get("/agents/").text
    assert client.post("/agents/claude-cli/check/").url == "/agents/"
    assert listed(client).state == "ready"
    assert AuditEntry.objects.get().kind == "agent-checked"


@pytest.mark.parametrize(
    ("cause", "worked_since", "state"),
    [
        ("not-signed-in", False, "failing"),
        ("not-signed-in", True, "ready"),
        ("agent-not-installed", False, "ready"),
        ("server-error", False, "ready"),
    ],
)
def test_a_failure_stands_while_nothing_shows_it_to_be_over(client, cause, worked_since, state):
    failed(cause, succeeded_at=timezone.now() + HOUR if worked_since else None)
    client.post("/agents/claude-cli/probe/")
    assert listed(client).state == state


def test_it_counts_the_runs_that_an_agent_is_on(client):
    for state, attempt in (("running", {}), ("running", {"agent_finished": True}), ("completed", {})):
        make_attempt(make_run(state=state, agent="claude-cli"), outcome="running", prompt="Do it.", **attempt)
    assert listed(client).working == 1


def test_a_bad_agents_file_is_explained_on_the_page(client, zqk_home):
    (zqk_home / "agents.toml").write_text("[agents.claude-cli]\ncomand = 1\n")
    response = client.get("/agents/")
    assert response.status_code == 200
    assert "comand" in response.text


def test_an_unknown_agent_is_refused_with_the_nearest(client):
    response = client.post("/agents/claud-cli/check/")
    assert (response.status_code, AgentHealth.objects.count()) == (422, 0)
    assert "claude-cli" in response.text
