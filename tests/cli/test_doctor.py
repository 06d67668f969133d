"""The `loop` fixture's PATH holds no real agent."""

from datetime import timedelta

from django.utils import timezone

from supervision.models import AgentHealth
from tests.support.repos import commit, make_repo
from tests.support.shop import GATE, make_shop


def stand_in(loop, agent, script, **table):
    program = loop.folder / agent
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    loop.add_agent(agent, command=[str(program)], **table)


def test_with_no_agent_it_fails_and_says_how_to_install_one(loop):
    ran = loop("doctor")
    assert ran.code == 1
    assert "`claude` is not on the PATH. Install it with" in ran.out
    assert "No agent can start" in ran.out
    assert "Run this in a git repository" in ran.out


def test_it_reports_version_billing_last_failure_and_return(loop, tmp_path):
    stand_in(loop, "claude-cli", "echo 2.1.34", env={"ANTHROPIC_API_KEY": "fake-key-0123456789"})
    now = timezone.now()
    AgentHealth.objects.create(
        agent="claude-cli",
        cause="quota-exhausted",
        evidence="Limit hit",
        failed_at=now,
        back_at=now + timedelta(hours=2),
    )
    ran = loop("doctor", "--repo", make_shop(tmp_path), "--json")
    claude = next(each for each in ran.json["agents"] if each["agent"] == "claude-cli")
    assert (ran.code, claude["version"], claude["billing"]) == (0, "2.1.34", "API key")
    assert claude["last_failure"]["cause"] == "quota-exhausted"
    assert claude["back_at"] > claude["last_failure"]["at"]
    assert [gate["problem"] for gate in ran.json["gates"]] == [None]
    said = loop("doctor").out
    assert said.splitlines()[1].split()[:2] == ["claude-cli", "down"]
    assert all(words in said for words in ("ANTHROPIC_API_KEY is set", "Back at", "Limit hit"))
    assert "fake-key" not in said + ran.out


def test_a_broken_agent_is_quoted_without_its_escape_codes(loop):
    stand_in(loop, "gemini-cli", r"printf '\033[31mNo such module\n' >&2; exit 3")
    said = loop("doctor").out
    assert "exited with status 3. No such module" in said
    assert "\x1b" not in said


def test_a_gate_that_cannot_start_fails_it_and_no_gate_is_run(loop, tmp_path):
    loop.actor()
    gates = (
        '[[gates]]\nname = "a"\ncommand = "touch ran"\n[[gates]]\nname = "b"\ncommand = "no-such-linter ."\n'
    )
    repo = make_repo(tmp_path, {"zqk.toml": gates})
    ran = loop("doctor", "--json", cwd=repo)
    assert (ran.code, [bool(gate["problem"]) for gate in ran.json["gates"]]) == (1, [False, True])
    assert not (repo / "ran").exists()


def test_a_folder_that_is_no_repository_is_refused(loop, tmp_path):
    ran = loop("doctor", "--repo", tmp_path)
    assert ran.code == 2
    assert str(tmp_path) in ran.err


def test_it_checks_the_forge_only_where_one_is_set_up(loop, repo, github):
    stand_in(loop, "claude-cli", "echo 2.1.34")
    assert loop("doctor", "--repo", repo, "--json").json["forge"] is None
    assert github.server.requests == []

    commit(repo, {"zqk.toml": GATE + github.table(label="agent")})
    ran = loop("doctor", "--repo", repo)
    assert ran.code == 1 and 'has no label "agent"' in ran.out
    assert "bot, with the token from SHOP_FORGE" in ran.out

    github.add_label("agent")
    ran = loop("doctor", "--repo", repo, "--json")
    assert (ran.code, {finding["verdict"] for finding in ran.json["forge"]}) == (0, {"ok"})
