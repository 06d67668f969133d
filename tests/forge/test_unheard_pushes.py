"""A push moves the branch before a hook tells Gitea. If Gitea crashes in between, it never hears of it."""

import pytest

from supervision.forge.merging import WAIT_FOR_CHECKS
from tests.support.forges.team import Team, edit
from tests.support.shop import FIX
from tests.support.zqk import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.exhaustive]

SILENT = "#!/bin/sh\ncat > /dev/null\n"


@pytest.fixture
def team(gitea, loop, monkeypatch):
    return Team(loop, gitea, monkeypatch).set_up(FIX, edit("one"), merge="approved")


def open_and_fix(team, unheard):
    """Returns the pull request's number. `unheard` says which of its two pushes Gitea misses."""
    hook = team.forge.bare / "hooks/post-receive"
    script = hook.read_text()
    hook.write_text(SILENT if "first" in unheard else script)
    number = team.open()
    team.forge.review(number, "request-changes", "More.")
    hook.write_text(SILENT if "second" in unheard else script)
    team.work(2)
    hook.write_text(script)
    return number


def assert_it_is_merged_whole(team, number):
    forge = team.forge
    team.wait_for_head(number)
    forge.set_status(team.head, "ci", "success")
    forge.review(number, "approve")
    wait_for(lambda: team.work() or team.run.disposition)
    assert (team.run.disposition, forge.read("main", "app.txt")) == ("merged", "fixed\none")


@pytest.mark.parametrize("unheard", ["first", "second"])
def test_one_makes_no_difference(team, unheard):
    assert_it_is_merged_whole(team, open_and_fix(team, [unheard]))


def test_where_gitea_keeps_the_old_head_the_run_says_so_and_its_advice_works(team):
    number = open_and_fix(team, ["first", "second"])
    team.work()
    assert "Push any commit" not in team.run.forge_status

    team.loop.advance(WAIT_FOR_CHECKS.total_seconds())
    team.work()

    assert "Push any commit" in team.run.forge_status
    team.forge.push(team.run.branch, {"notes.txt": "Look again.\n"})
    assert_it_is_merged_whole(team, number)
