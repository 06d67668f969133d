"""The `loop` fixture keeps the promises that other tests lean on."""

import os
from datetime import timedelta

import pytest
from django.utils import timezone

from supervision.models import Run
from supervision.runs import actions
from tests.support.shop import FIX, failing_with
from tests.support.zqk import acting, add_change


def test_a_run_completes_and_is_cleaned_up(loop, repo):
    loop.actor(apply=FIX)
    add_change(repo)

    ran = loop.run(repo)

    assert (ran.code, ran.json["run"], ran.json["verified"]) == (0, 1, True)
    assert Run.objects.get().worktree == ""
    assert loop.act("merge_run").code == 0
    assert (repo / "app.txt").read_text() == "fixed\n"


def test_the_clock_jumps_over_a_wait_unless_told_not_to(loop, repo):
    loop.actor(apply=[failing_with("Error: 429 Too Many Requests. Please retry after 600 seconds."), FIX])
    add_change(repo, **acting())
    started = timezone.now()

    loop.start(repo)
    loop.run_to_rest(skip_waits=False)

    assert Run.objects.get().state == "waiting"
    assert loop.finish().code == 0
    assert timezone.now() - started > timedelta(seconds=600)


def test_a_working_agent_can_be_cancelled(loop, repo):
    actor = loop.actor(apply="echo $$ > $NOTES/pid; exec sleep 600")
    add_change(repo)
    loop.start(repo)
    working = loop.in_background()
    actor.note("pid")

    actions.cancel(run_id=1, actor="test")
    working.result()

    assert loop.result().json["outcome"] == "cancelled"


@pytest.fixture
def path_links(tmp_path, monkeypatch):
    """The developer's PATH has a `gemini`, and their environment has its key."""
    program = tmp_path / "bin/gemini"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/started\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    monkeypatch.setenv("GEMINI_API_KEY", "the-developers")
    return tmp_path / "links"


def test_no_agent_or_key_of_the_machine_is_in_reach(loop, repo, tmp_path):
    add_change(repo, agent="gemini-cli")

    ran = loop.run(repo)

    assert "gemini-cli is not installed" in ran.json["reason"]
    assert not (tmp_path / "started").exists()
    assert "GEMINI_API_KEY" not in os.environ
