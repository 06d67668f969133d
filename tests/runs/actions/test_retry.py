"""What Retry and "Start without it" go on with."""

import pytest

from supervision.runs import actions
from supervision.runs.config import settings_of
from tests.support.repos import commit, git, write_files
from tests.support.shop import FIX, GATE
from tests.support.zqk import add_change


@pytest.mark.slow
def test_retry_does_copy_and_setup_again_once_they_are_edited(loop, repo):
    settings = f'copy = [".env"]\nsetup = "echo old > made"\n{GATE}'
    commit(repo, {".gitignore": ".env\nmade\n", "zqk.toml": settings})
    write_files(repo, {".env": "old\n"})
    actor = loop.actor(apply=["touch half.txt; exit 3", f"cat .env made > $NOTES/seen; {FIX}"])
    add_change(repo)
    loop.run(repo)
    write_files(repo, {".env": "new\n", "zqk.toml": (repo / "zqk.toml").read_text().replace("old", "new")})

    assert loop.act("retry_run").json["verified"]

    assert actor.note("seen") == "new\nnew"


@pytest.mark.slow
def test_retry_on_the_stages_own_agent_forgets_the_last_agent_and_note(loop, repo):
    loop.actor(apply="exit 3")
    loop.actor("other", apply="exit 3")
    edited = loop.actor("edited", apply=FIX)
    add_change(repo)
    loop.run(repo)
    loop.act("retry_run", agent="other", note="Try the other way.")
    add_change(repo, agent="edited")

    assert loop.act("retry_run").json["verified"]

    assert "the other way" not in edited.prompts()[0]


@pytest.mark.slow
def test_retry_keeps_its_harness_where_the_change_has_left_the_checkout(loop, repo):
    loop.actor(apply=["exit 3", FIX])
    add_change(repo)
    loop.run(repo)
    git(repo, "clean", "-fd")

    ran = loop.act("retry_run")

    assert ran.json["verified"] and {agent for _, agent, _ in ran.attempts} == {"actor"}


@pytest.mark.slow
def test_starting_without_a_failed_run_keeps_the_work_of_those_before_it(loop, repo):
    loop.actor(apply=FIX)
    loop.actor("failing", apply="echo x > second.txt; exit 3")
    loop.actor("third", apply="echo x > third.txt; tick")
    add_change(repo)
    add_change(repo, "second", agent="failing")
    add_change(repo, "third", agent="third")
    second = loop.start(repo, "second", after=loop.start(repo))
    assert loop.run(repo, "third", after=second).json["need"] == "held"

    actions.approve(run_id=3, actor="test")

    assert loop.finish(3).json["verified"]
    assert git(repo, "show", "zqk/third:app.txt") == "fixed"
    assert "second.txt" not in git(repo, "ls-tree", "--name-only", "zqk/third")


@pytest.mark.parametrize("first_try", ["touch half.txt; exit 3", FIX], ids=["failed", "completed"])
@pytest.mark.slow
def test_the_retry_command_sends_the_unsent_comments(loop, repo, first_try):
    actor = loop.actor(apply=[first_try, f"touch more.txt; {FIX}"])
    add_change(repo)
    loop.run(repo)
    comment = actions.add_comment(run_id=1, actor="test", file="app.txt", line=1, remark="Mind the cents.")

    assert loop("retry", 1).code == 0

    assert loop.finish().json["verified"]
    assert "Mind the cents." in actor.prompts()[1]
    comment.refresh_from_db()
    assert comment.sent_with.stage.name == "apply"


@pytest.mark.slow
def test_a_retry_of_the_verifier_leaves_comments_unsent(loop, repo):
    loop.actor(apply=FIX, verify=["exit 3", "true"])
    add_change(repo)
    assert loop.run(repo).json["outcome"] == "failed"
    comment = actions.add_comment(run_id=1, actor="test", file="app.txt", line=1, remark="Mind the cents.")

    assert loop.act("retry_run").json["outcome"] == "completed"

    comment.refresh_from_db()
    assert comment.sent_with is None


def test_a_retry_keeps_its_limits_while_the_checkout_has_no_settings(loop, repo):
    commit(repo, {"zqk.toml": f'protected = ["check.sh"]\n{GATE}\n[budget]\ndaily_usd = 5\n'})
    loop.actor(apply=FIX)
    add_change(repo)
    run = loop.start(repo)
    actions.cancel(run_id=run.pk, actor="test")
    git(repo, "switch", "-c", "older")
    git(repo, "rm", "zqk.toml")

    settings = settings_of(actions.retry_run(run_id=run.pk, actor="test"))

    assert (settings.budget.daily_usd, list(settings.protected)) == (5, ["check.sh"])
