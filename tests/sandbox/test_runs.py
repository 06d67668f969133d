"""Whole runs inside the sandbox, and what a person is told when it refuses something."""

import sys

import pytest

from supervision.models import Attempt
from supervision.processes.locks import hold_lock
from supervision.processes.sandbox import tiers
from supervision.runs import config
from tests.support.repos import git, make_repo, write_files
from tests.support.sandbox import Site, require
from tests.support.shop import CHECK, FIX, GATE
from tests.support.zqk import add_change, wait_for

CART_TEST = """\
import unittest
from cart import total

class Cart(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total(2, 3), 5)
"""


@pytest.fixture
def held(loop, monkeypatch):
    """The loop with no mode set, as a user has it."""
    require("full")
    monkeypatch.delenv("ZQK_SANDBOX")
    del loop.env["ZQK_SANDBOX"]
    return loop


def shop(folder, check=CHECK, settings=GATE):
    repo = make_repo(folder / "shop", {"app.txt": "broken\n", "check.sh": check, "zqk.toml": settings})
    add_change(repo)
    return repo


@pytest.mark.slow
@pytest.mark.parametrize("tier", ["full", pytest.param("files", marks=pytest.mark.exhaustive)])
def test_a_whole_job_is_proven_merged_and_measured_inside_it(zqk, tmp_path, tier):
    require(tier)
    del zqk.env["ZQK_SANDBOX"]
    if tier == "files":  # This is how a machine looks that has bubblewrap, but may not use it.
        write_files(
            tmp_path, {"bin/bwrap": "#!/bin/sh\necho 'No permissions to create namespace' >&2; exit 1"}
        )
        (tmp_path / "bin/bwrap").chmod(0o755)
        zqk.env["PATH"] = f"{tmp_path}/bin:{zqk.env['PATH']}"
    zqk.env["DEPLOY_TOKEN"] = "made-up-token"
    write_files(zqk.folder, {"user/key": "made-up"})
    is_held = 'test -z "$DEPLOY_TOKEN" && ! cat ~/key 2>/dev/null'
    settings = (
        f"setup = '{is_held}'\n[[gates]]\ncommand = '{is_held} && {sys.executable} -m unittest'\n"
        f"[[goals]]\nname = 'one'\ntarget = 1\ncommand = '{is_held} && echo 1'\n"
    )
    files = {
        "cart.py": "def total(a, b):\n    return a - b\n",
        "test_cart.py": CART_TEST,
        "zqk.toml": settings,
    }
    repo = make_repo(tmp_path / "shop", files)
    write_files(repo, {".git/hooks/commit-msg": f'#!/bin/sh\n{is_held} && echo "Hooked: yes" >> "$1"\n'})
    (repo / ".git/hooks/commit-msg").chmod(0o755)
    add_change(repo)
    zqk.actor(apply=f"{is_held} && zqk heartbeat --for 1m && sed -i s/-/+/ cart.py; tick")

    ran = zqk.run(repo)
    assert (ran.code, ran.json["proof"]["level"]) == (0, "proven"), ran.err
    assert {attempt["sandbox"] for attempt in ran.json["attempts"]} == {tier}
    assert zqk("merge", 1).code == 0
    assert "Hooked: yes" in git(repo, "log", "-1")
    assert zqk("prove", "--base", "HEAD~", "--repo", repo, "--json").json["proof"]["level"] == "proven"
    assert zqk("goals", "check", "--repo", repo, "--json").json["value"] == 1


@pytest.mark.slow
def test_a_refusal_on_the_base_pauses_before_any_agent_with_the_line_to_add(held, tmp_path):
    write_files(held.folder, {"user/data/prices.txt": "1\n"})
    repo = shop(tmp_path, f"cat ~/data/prices.txt || exit 1\n{CHECK}")
    actor = held.actor(apply=FIX)
    line = 'read = ["~/data/prices.txt"]'

    rehearsed = held("doctor", "--rehearse", "--repo", repo)
    assert rehearsed.code == 1 and f"`{line}` under [sandbox]" in rehearsed.out
    assert "Sandbox: full" in rehearsed.out
    paused = held.run(repo).json
    assert (paused["need"], paused["attempts"], actor.prompts()) == ("set-up", [], [])
    assert f"`{line}` under [sandbox] in zqk.toml" in paused["reason"]

    write_files(repo, {"zqk.toml": f"{GATE}[sandbox]\n{line}\n"})
    assert held.act("retry_run").json["outcome"] == "completed"


@pytest.mark.slow
def test_a_refusal_after_the_work_costs_no_attempt_and_is_on_the_page(held, tmp_path, admin_client):
    with Site("127.0.0.2") as site:
        repo = shop(tmp_path, f"{CHECK}curl -sS --fail {site.url}")
        held.actor(apply=FIX)
        paused = held.run(repo).json
        assert (paused["need"], paused["attempts"][0]["refused_hosts"]) == ("set-up", [site.host])
        assert f'`hosts = ["{site.host}"]`' in paused["reason"]
        assert not Attempt.objects.get().counted
        page = admin_client.get("/runs/1/usage/").text
        assert f"<code>{site.host}</code>" in page and "<td>full</td>" in page

        write_files(repo, {"zqk.toml": f'{GATE}[sandbox]\nhosts = ["{site.host}"]\n'})
        assert held.act("retry_run").json["outcome"] == "completed"


@pytest.mark.slow
def test_a_refusal_that_did_no_harm_is_only_noted(held, tmp_path):
    with Site("127.0.0.2") as site:
        repo = shop(tmp_path, f"curl -s {site.url} > /dev/null\n{CHECK}")
        held.actor(apply="echo wrong > app.txt; tick")
        failed = held.run(repo).json
    assert [(each["cause"], each["refused_hosts"]) for each in failed["attempts"]] == [
        ("gate-failed", [site.host])
    ]


@pytest.mark.slow
def test_an_agent_that_is_refused_its_state_is_told_of_its_own_entry(held, tmp_path):
    repo = shop(tmp_path)
    held.actor(apply=f"mkdir -p ~/.actor || exit 1; {FIX}")
    failed = held.run(repo).json
    assert failed["attempts"][0]["cause"] == "blocked-by-the-machine"
    assert '`write = ["~/.actor"]` under [agents.actor] in agents.toml' in Attempt.objects.get().fix
    assert not Attempt.objects.get().counted


def test_a_mode_that_cannot_be_had_starts_nothing(loop, tmp_path, monkeypatch):
    monkeypatch.setattr(tiers, "bubblewrap", lambda: None)
    repo = shop(tmp_path, settings=f'{GATE}[sandbox]\nmode = "full"\n')
    actor = loop.actor(apply=FIX)
    failed = loop.run(repo).json
    assert (failed["outcome"], failed["attempts"], actor.prompts()) == ("failed", [], [])
    assert "install bubblewrap" in failed["reason"]
    doctor = loop("doctor", "--repo", repo)
    assert doctor.code == 1 and "install bubblewrap" in doctor.out


@pytest.mark.slow
def test_a_worktrees_gates_wait_for_no_other_run_where_nothing_is_shared(held, tmp_path):
    repo = shop(tmp_path)
    actor = held.actor(
        apply=f'echo yes > "$NOTES/began"; until [ -e "$NOTES/go" ]; do sleep 0.02; done; {FIX}'
    )
    run = held.start(repo)
    working = held.in_background()
    actor.note("began")
    with hold_lock(config.gate_lock(run.project_id)):
        (actor.folder / "go").touch()
        wait_for(lambda: Attempt.objects.filter(gate_results__passed=True).exists())
    working.result()
    assert held.result().json["verified"]
