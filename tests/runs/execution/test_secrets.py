"""A secret that ZQK knows is never stored, shown to an agent or committed."""

import pytest
from django.apps import apps

from supervision.models import Project
from tests.support.repos import commit, git, make_repo, write_files
from tests.support.shop import FIX, GATE
from tests.support.zqk import acting, add_change

TOKEN = "q7Lw2Xv9Rt4m8Zc3Hd"
DSN_KEY = "5f1c9e07ab34d2"
COPIED = {
    "api/deep/.env": f"API_TOKEN={TOKEN}\nDB_PASSWORD=sunshine\nCACHE_KEY=product_list\n",
    "local.json": f'{{"sentryDsn": "https://{DSN_KEY}@o1.example.com/7"}}',
}


def with_copies(repo, gate=GATE, **files):
    commit(
        repo, {".gitignore": ".env\nlocal.json\n", "zqk.toml": f'copy = [".env", "*.json"]\n{gate}', **files}
    )
    write_files(repo, COPIED)


def every_row():
    return str(
        [list(model.objects.values_list()) for model in apps.get_app_config("supervision").get_models()]
    )


def held_by_a_ref(repo, text):
    objects = git(repo, "for-each-ref", "--format=%(objectname)").split()
    return any(text in git(repo, "archive", each) for each in set(objects))


@pytest.mark.slow
def test_copied_secrets_are_masked_at_any_depth(loop, repo):
    with_copies(repo, GATE.replace("sh check.sh", "cat api/deep/.env local.json; exit 1"))
    actor = loop.actor(apply=f"cat api/deep/.env local.json; {FIX}")
    add_change(repo, **acting(attempts=2))

    ran = loop.run(repo)

    assert "API_TOKEN=[masked]" in ran.err and "CACHE_KEY=product_list" in ran.err
    assert "[masked]" in actor.prompts()[1]
    for text in (ran.err, every_row(), *actor.prompts()):
        assert TOKEN not in text and DSN_KEY not in text and "sunshine" not in text


@pytest.mark.slow
def test_a_secret_in_the_work_fails_the_attempt_and_reaches_no_ref(loop, repo):
    with_copies(repo)
    leak = f"cp api/deep/.env .env.bak; echo 'dsn = {DSN_KEY}' > app.cfg; git add -A; git commit -qm x"
    actor = loop.actor(apply=[f"{leak}; {FIX}", "true"])
    add_change(repo, **acting(attempts=2))

    ran = loop.run(repo)

    assert ran.attempts[:2] == [("apply", "actor", "gate-failed"), ("apply", "actor", "completed")]
    assert ran.json["verified"]
    assert "API_TOKEN in .env.bak" in actor.prompts()[1] and "sentryDsn in app.cfg" in actor.prompts()[1]
    assert not held_by_a_ref(repo, TOKEN) and not held_by_a_ref(repo, DSN_KEY)


@pytest.mark.slow
def test_ordinary_words_and_what_the_base_holds_are_no_leak(loop, repo):
    with_copies(repo, **{"fixture.txt": f"{TOKEN}\n"})
    loop.actor(apply=f"cp fixture.txt second.txt; echo 'sunshine on the product_list' > notes.txt; {FIX}")
    add_change(repo)

    assert loop.run(repo).json["outcome"] == "completed"


@pytest.mark.slow
def test_a_persons_own_leak_is_left_in_place_and_not_committed(loop, repo):
    with_copies(repo)
    loop.actor(apply=["touch half; exit 3", FIX])
    add_change(repo)
    edited = loop.home / "worktrees/1/compose.yml"
    loop.run(repo)
    edited.write_text("DB_PASSWORD: sunshine\n")

    assert "DB_PASSWORD in compose.yml" in loop.act("retry_run").json["reason"]
    assert "sunshine" in edited.read_text() and "sunshine" not in git(repo, "archive", "zqk/fix")

    edited.unlink()
    assert loop.act("retry_run").json["outcome"] == "completed"


@pytest.mark.slow
def test_no_program_gets_a_forges_token_whatever_lists_it(loop, repo, tmp_path, monkeypatch):
    """One token is another project's, whose zqk.toml has a fault. Ours is named once the run is queued."""
    ours, theirs = "our-plain-words", "their-plain-words"
    for name, value in {"SHOP": ours, "COPY": f"Bearer {ours}", "OTHER": theirs, "KEPT_KEY": TOKEN}.items():
        monkeypatch.setenv(name, value)
    check = 'test -z "$SHOP$COPY$OTHER" && test -n "$KEPT_KEY" || exit 9'
    keys = f"pass_env = ['*']\nsetup = '{check}'\n[[gates]]\ncommand = '{check}; sh check.sh'\n"
    commit(repo, {"zqk.toml": keys})
    write_files(repo, {".git/hooks/pre-commit": f"#!/bin/sh\n{check}\ntouch {tmp_path}/hook-ran\n"})
    (repo / ".git/hooks/pre-commit").chmod(0o755)
    other = make_repo(tmp_path / "other", {"zqk.toml": 'oops\n[forge]\ntoken_env = "OTHER"\n'})
    Project.objects.create(name="other", path=str(other))
    leak = f"echo {ours} | tee notes.txt"
    actor = loop.actor(apply=[f"{check}; {leak}; {FIX}", f"{check}; rm -f notes.txt; {FIX}"])
    add_change(repo, **acting(attempts=2))
    loop.start(repo)
    write_files(repo, {"zqk.toml": f'{keys}[forge]\ntoken_env = "SHOP"\n'})

    ran = loop.finish()

    assert ran.attempts[:2] == [("apply", "actor", "gate-failed"), ("apply", "actor", "completed")], ran.err
    assert "SHOP in notes.txt" in actor.prompts()[1]
    assert loop("merge", 1).code == 0 and (tmp_path / "hook-ran").exists()
    assert ours not in ran.err + every_row() + str(actor.prompts()) and not held_by_a_ref(repo, ours)
